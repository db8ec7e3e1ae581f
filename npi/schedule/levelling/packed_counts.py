"""Counts for several pools in one integer, so that one addition checks them all."""

from collections.abc import Iterable


class PackedCounts:
    """Each pool has a lane of bits. Adding a need to `taken` sets a bit of `overflow` if it does not fit."""

    def __init__(self, pools: int, most: int) -> None:
        self._lane = most.bit_length() + 1
        self._full = (1 << most.bit_length()) - 1
        self.width = max(1, pools) * self._lane
        self.overflow = self.packed([self._full + 1] * pools)

    def packed(self, counts: Iterable[int]) -> int:
        return sum(count << (pool * self._lane) for pool, count in enumerate(counts))

    def taken(self, free: Iterable[int]) -> int:
        return self.packed(max(0, self._full - count) for count in free)
