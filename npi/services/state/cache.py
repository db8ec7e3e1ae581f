"""The process's cache of all that is derived from programs. Emptying it costs only time.

Each value is stored with a version that names all it depends on, so nothing is ever invalidated by hand.
The cache knows no permissions: check the caller's role before reading it.
"""

import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from npi.store.database import Store

MAX_CACHED_PROGRAMS = 200
"""Any more are served, but slowly."""
_MAX_VALUES_PER_PROGRAM = 128
_MAX_HISTORY_TASKS = 400_000

_Value = TypeVar("_Value")


@dataclass
class _Slot:
    weight: int
    computing: threading.Lock = field(default_factory=threading.Lock)
    held: tuple[Hashable, Any] | None = None
    """The version and the value."""


class Cache:
    """An LRU cache with one version of each key. Threads that miss together share one computation."""

    def __init__(self, size: int) -> None:
        self._slots: LRUCache[Hashable, _Slot] = LRUCache(size, getsizeof=lambda slot: slot.weight)
        self._lock = threading.Lock()

    def get_or_compute(
        self,
        key: Hashable,
        compute: Callable[[], _Value],
        *,
        version: Hashable = None,
        weight: int = 1,
        waiting: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> _Value:
        """Another version replaces the key's value. `waiting` is entered only on a miss."""
        with self._lock:
            slot = self._slots.setdefault(key, _Slot(min(weight, int(self._slots.maxsize))))
        if (held := slot.held) is None or held[0] != version:
            with waiting(), slot.computing:
                if (held := slot.held) is None or held[0] != version:
                    held = slot.held = version, compute()
        return cast(_Value, held[1])

    def peek(self, key: Hashable) -> Any:
        """The key's value whatever its version, or None. A new version is often made from the last."""
        with self._lock:
            slot = self._slots.get(key)
        return held[1] if slot and (held := slot.held) else None

    def put(self, key: Hashable, value: object, *, version: Hashable = None, weight: int = 1) -> None:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot(min(weight, int(self._slots.maxsize))))
            slot.held = version, value

    def discard(self, outdated: Callable[[Hashable], bool]) -> None:
        """Frees the values whose version is outdated."""
        with self._lock:
            for key in [key for key, slot in self._slots.items() if slot.held and outdated(slot.held[0])]:
                del self._slots[key]


_programs = Cache(MAX_CACHED_PROGRAMS)

history = Cache(_MAX_HISTORY_TASKS)
"""Old revisions and assessments of all programs. It has its own limit, so they never evict the present."""


def program_cache(store: Store, program_id: str) -> Cache:
    """One program's present state, and what pages and routes derive from it."""
    return _programs.get_or_compute((store, program_id), lambda: Cache(_MAX_VALUES_PER_PROGRAM))


def clear_cache() -> None:
    for cache in (_programs, history):
        cache.discard(lambda _: True)
