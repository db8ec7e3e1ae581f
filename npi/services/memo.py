"""Work that is done once, however many viewers ask for it at the same time."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from cachetools import LRUCache

_Value = TypeVar("_Value")


class Memo:
    """The key must name all that the value depends on. Check the caller's role before asking."""

    def __init__(self, size: int) -> None:
        self._cells: LRUCache[Hashable, tuple[threading.Lock, list[Any]]] = LRUCache(size)
        self._lock = threading.Lock()

    def once(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        with self._lock:
            working, cell = self._cells.setdefault(key, (threading.Lock(), []))
        with working:
            if not cell:
                cell.append(compute())
            return cast(_Value, cell[0])
