"""The series of one check or metric, with caches of what is computed for each."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import count, pairwise
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from npi.model.evidence.results import Series

Array = NDArray[Any]
_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class SeriesKeys(Generic[_Key]):
    """The keys of each series, such as its hosts. A key's code is its position in `names`."""

    def __init__(self) -> None:
        self._numbering: dict[_Key, int] = defaultdict(count().__next__)
        self._codes, self._bounds = array("i"), array("i", [0])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def append(self, keys: Iterable[_Key]) -> None:
        self._codes.extend(map(self._numbering.__getitem__, keys))
        self._bounds.append(len(self._codes))

    @property
    def names(self) -> list[_Key]:
        return list(self._numbering)

    def first(self, series: Array) -> Array:
        """The code of the first key of each of those series."""
        return np.array(self._codes).take(np.array(self._bounds).take(series))

    def counts(self, series: Array) -> Array:
        return np.diff(self._bounds).take(series)

    def pairs(self, series: Array) -> tuple[Array, Array]:
        """A row of `series` and a code, for each key of each of them. Every series must have a key."""
        rows, codes = np.arange(len(series), dtype=np.int32), np.array(self._codes)
        if len(codes) == len(self):
            return rows, codes.take(series)
        counts = self.counts(series)
        ends = counts.cumsum(dtype=np.int32)
        positions = (np.array(self._bounds).take(series) - ends + counts).repeat(counts)
        positions += np.arange(len(positions), dtype=np.int32)
        return rows.repeat(counts), codes.take(positions)

    def rows(self, series: Array) -> dict[_Key, Array]:
        """The rows of `series` that have each key, in order."""
        (rows, codes), names, bits = self.pairs(series), self.names, len(series).bit_length()
        # Sorting each pair packed into one number is several times faster than `argsort`.
        kind: Any = np.int32 if len(names) << bits < 2**31 else np.int64
        packed = codes.astype(kind, copy=False) << bits
        packed |= rows
        packed.sort()
        bounds = packed.searchsorted(np.arange(len(names) + 1, dtype=kind) << bits).tolist()
        packed &= 2**bits - 1
        rows, spans = packed.astype(np.intp), zip(names, pairwise(bounds), strict=True)
        return {name: rows[first:end] for name, (first, end) in spans if first < end}


class SeriesIndex(list[Series]):
    """Nearly every job is a series of its own. The list only grows, so each is classified only once.

    A cache's `name` must hold all that its function depends on.
    """

    def __init__(self, series: Iterable[Series] = ()) -> None:
        self.ids = array("q")
        self.positions: dict[int, int] = {}
        self.begins = array("q")
        """If not empty: for each series, the tick before which the time that a run took does not count."""
        self._caches: dict[Hashable, Any] = {}
        self.add(series)

    def add(self, series: Iterable[Series]) -> None:
        """Skips those that it has."""
        for each in series:
            if each.id not in self.positions:
                self.positions[each.id] = len(self)
                self.ids.append(each.id)
                self.append(each)

    def keys(self, name: Hashable, keys_of: Callable[[Series], Iterable[_Key]]) -> SeriesKeys[_Key]:
        keys: SeriesKeys[_Key] = self._caches.setdefault(name, SeriesKeys())
        for each in self[len(keys) :]:
            keys.append(keys_of(each))
        return keys

    def groups(self, name: Hashable, group_of: Callable[[Series], _Key]) -> dict[_Key, dict[int, Series]]:
        """The series of each group, by id."""
        groups: dict[_Key, dict[int, Series]] = self._caches.setdefault(name, defaultdict(dict))
        for each in self[sum(map(len, groups.values())) :]:
            groups[group_of(each)][each.id] = each
        return groups

    def cached(self, name: Hashable, create: Callable[[], _Value]) -> _Value:
        if name not in self._caches:
            self._caches[name] = create()
        found: _Value = self._caches[name]
        return found

    def clear_caches(self) -> None:
        self._caches.clear()
