"""Where each id is in a long list, kept through edits without hashing every id again."""

from bisect import insort
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, filterfalse
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Key = TypeVar("_Key")
_IDS_PER_ADDED = 20
"""With fewer ids than this to each that has been added since the last plain dict, it makes a new one."""


def kept_positions(count_before: int, removed: Sequence[int], inserted: Sequence[int]) -> NDArray[np.int64]:
    """After those `changed_positions`: where each item was before, or -1 for the inserted ones."""
    kept = np.delete(np.arange(count_before), removed)
    return np.insert(kept, np.array(inserted, dtype=np.int64) - np.arange(len(inserted)), -1)


def spliced_positions(
    old: Mapping[str, int], removed: Sequence[int], inserted: Mapping[str, int]
) -> Mapping[str, int]:
    """After those `changed_positions`."""
    if len(removed) == len(inserted) and list(map(old.get, inserted)) == [*removed] == [*inserted.values()]:
        return old
    return moved_positions(old, kept_positions(len(old), removed, list(inserted.values())), inserted)


def moved_positions(
    old: Mapping[str, int], was: NDArray[np.int64], added: Mapping[str, int]
) -> Mapping[str, int]:
    """`was` holds each id's position in `old`, or -1 for those that are `added`. It iterates in order."""
    now, kept = np.full(len(old) + 1, -1), np.flatnonzero(was >= 0)  # the last is so that -1 stays
    now[was[kept]] = kept
    if isinstance(old, _Moved):
        earlier = {name: now.item(number) for name, number in old.added.items() if now[number] >= 0}
        moved = _Moved(old.base, now[old.now], earlier | dict(added), len(was))
    else:
        moved = _Moved(old, now[:-1], added, len(was))
    return moved if len(moved.added) * _IDS_PER_ADDED < len(was) else dict(zip(moved, count()))


def regrouped(
    groups: Mapping[_Key, list[str]],
    gone: Mapping[_Key, list[str]],
    come: Mapping[_Key, list[str]],
    positions: Mapping[str, int],
) -> dict[_Key, list[str]]:
    """Ids are in order of position, and groups in that of their first. It shares the unchanged groups."""
    new = dict(groups)
    for key in {*gone, *come}:
        new[key] = names = list(filterfalse(set(gone.get(key, ())).__contains__, groups.get(key, ())))
        for name in come.get(key, ()):
            insort(names, name, key=positions.__getitem__)
    return {key: new[key] for key in sorted(filter(new.get, new), key=lambda key: positions[new[key][0]])}


class _Moved(Mapping[str, int]):
    def __init__(
        self, base: Mapping[str, int], now: NDArray[np.int64], added: Mapping[str, int], length: int
    ) -> None:
        self.base, self.now, self.added, self._length = base, now, added, length

    def get(self, name: str, default: Any = None) -> Any:
        if (before := self.base.get(name)) is not None and (number := self.now.item(before)) >= 0:
            return number
        return self.added.get(name, default)

    def __getitem__(self, name: str) -> int:
        if (number := self.get(name)) is None:
            raise KeyError(name)
        return int(number)

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        ids = np.empty(self._length + 1, dtype=object)  # the last takes those that have gone
        for names, numbers in ((self.base, self.now), (self.added, list(self.added.values()))):
            ids[numbers] = np.fromiter(names, dtype=object, count=len(names))
        yield from ids[:-1].tolist()

    def __len__(self) -> int:
        return self._length
