"""Work that is done once, however many viewers ask for it at the same time."""

import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from cachetools import LRUCache

_Value = TypeVar("_Value")


@dataclass
class _Cell:
    weight: int
    working: threading.Lock = field(default_factory=threading.Lock)
    held: tuple[Hashable, Any] | None = None
    """The version and the value."""


class Cache:
    """The key and version must name all that the value depends on. Check the caller's role before asking."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._cells: LRUCache[Hashable, _Cell] = LRUCache(size, getsizeof=lambda cell: cell.weight)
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
        """Another version replaces the key's value. `waiting` is entered only if the value is not there."""
        with self._lock:
            cell = self._cells.setdefault(key, _Cell(min(weight, self._size)))
        if (held := cell.held) is None or held[0] != version:
            with waiting(), cell.working:
                if (held := cell.held) is None or held[0] != version:
                    held = cell.held = version, compute()
        return cast(_Value, held[1])
