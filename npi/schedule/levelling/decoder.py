"""Turns an order of jobs into start slots, thousands of times a second.

All slots of all pools are lanes of one long integer, so that one addition tries a job over its whole length.
"""

from functools import cache

from npi.model.plan.worktime import Ints
from npi.schedule.levelling.model import Lags, Model
from npi.schedule.levelling.timeline import PackedCounts


class Decoder:
    """Past the model's last slot, servers are no limit."""

    def __init__(self, model: Model, lags: Lags, floors: list[int], free: Ints) -> None:
        self.lengths, self._lags, self._floors = model.lengths, lags, floors
        needs = model.needs
        lanes = PackedCounts(
            free.shape[1], max(max(map(max, needs)), min(int(free.max()), sum(map(sum, needs))))
        )
        self._width = width = lanes.width
        self._empty = sum(lanes.taken(row) << (slot * width) for slot, row in enumerate(free.tolist()))

        @cache
        def stretched(value: int, slots: int) -> int:
            return value * ((1 << (slots * width)) - 1) // ((1 << width) - 1)

        self._needs = [stretched(lanes.packed(row), n) for row, n in zip(needs, self.lengths, strict=True)]
        self._overflows = [stretched(lanes.overflow, length) for length in self.lengths]
        self._leads = any(lag < 0 for row in lags for _, lag in row)

    @classmethod
    def backward(cls, model: Model, end: int) -> "Decoder":
        """The mirror image, in which time runs back from `end`. It only ever proposes orders."""
        lengths = model.lengths
        lags: Lags = [[] for _ in lengths]
        for job, row in enumerate(model.lags):
            for before, lag in row:
                lags[before].append((job, lag + lengths[job] - lengths[before]))
        floors = [max(0, end - model.ceilings.get(job, end) - length) for job, length in enumerate(lengths)]
        free = model.free.copy()
        free[:end], free[end:] = model.free[:end][::-1], model.free.max(axis=0)
        return cls(model, lags, floors, free)

    def starts(self, order: list[int]) -> list[int]:
        starts, taken = self._floors.copy(), self._empty
        lags, needs, overflows, width = self._lags, self._needs, self._overflows, self._width
        for job in order:
            start = starts[job]
            for before, lag in lags[job]:
                if starts[before] + lag > start:
                    start = starts[before] + lag
            if need := needs[job]:
                overflow, shift = overflows[job], start * width
                while clash := ((taken >> shift) + need) & overflow:
                    shift += (clash.bit_length() + width - 1) // width * width
                taken += need << shift
                start = shift // width
            starts[job] = start
        return starts

    def tightened(self, starts: list[int], order: list[int]) -> list[int]:
        """Moves each job as early as it can go while the others stay. No job gets later."""
        width, starts = self._width, starts.copy()
        taken = self._empty + sum(
            need << (start * width) for need, start in zip(self._needs, starts, strict=True)
        )
        for job in order:
            need = self._needs[job]
            taken -= need << (starts[job] * width)
            start = max([self._floors[job], *(starts[before] + lag for before, lag in self._lags[job])])
            while clash := ((taken >> (start * width)) + need) & self._overflows[job]:
                start += -(-clash.bit_length() // width)
            taken += need << (start * width)
            starts[job] = start
        return starts

    def ordered(self, order: list[int], keys: list[int], *, shuffled: bool = False) -> list[int]:
        """Sorts a valid order by key, but keeps each job after those that it waits for.

        Keys that are a schedule's starts do that by themselves unless a link leads; `shuffled` ones do not.
        """
        if shuffled or self._leads:
            keys = keys.copy()
            for job in order:
                for before, _ in self._lags[job]:
                    keys[job] = max(keys[job], keys[before])
        return sorted(order, key=keys.__getitem__)
