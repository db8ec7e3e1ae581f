"""Which objects a long list holds, as an array, so that two versions compare without a loop."""

import threading
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

_Item = TypeVar("_Item")
_MIN_REMEMBERED_LENGTH = 1000
_recent: LRUCache[int, tuple[Sequence[object], NDArray[np.uintp]]] = LRUCache(6)
"""An edit compares the same few tuples many times. They are held, so no other object can take their ids."""
_lock = threading.Lock()


def identities(items: Sequence[object]) -> NDArray[np.uintp]:
    """The `id` of each, which is what an array of objects holds."""
    with _lock:
        if known := _recent.get(id(items)):
            return known[1]
    found = np.frombuffer(np.fromiter(items, dtype=object, count=len(items)).tobytes(), dtype=np.uintp)
    _remember(items, found)
    return found


def joined(first: tuple[_Item, ...], second: tuple[_Item, ...]) -> tuple[_Item, ...]:
    """Their sum, whose identities need not be read again."""
    both = first + second
    _remember(both, np.concatenate([identities(first), identities(second)]))
    return both


def _remember(items: Sequence[object], found: NDArray[np.uintp]) -> None:
    if isinstance(items, tuple) and len(items) >= _MIN_REMEMBERED_LENGTH:
        with _lock:
            _recent[id(items)] = items, found


def differing(old: Sequence[object], new: Sequence[object]) -> list[int]:
    """The positions at which two lists of one length hold different objects."""
    return [] if old is new else list(np.flatnonzero(identities(old) != identities(new)).tolist())
