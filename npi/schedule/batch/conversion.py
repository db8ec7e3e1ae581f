"""Carrying many times from one calendar to another."""

import numpy as np

from npi.model.plan.worktime import BITS, GAP, Ints, WorkTime
from npi.schedule.calendars.conversion import converted

_MAX_TABLE = 4_000_000
"""Working minutes: over thirty years of office hours."""


class Conversion:
    """Nearly every time is the end of a working minute. Once enough of those have been converted to pay for
    it, they are looked up in a table instead."""

    def __init__(self, source: WorkTime, target: WorkTime) -> None:
        self._source, self._target = source, target
        self._table, self._converted = np.empty(0, dtype=np.int64), 0

    def __call__(self, ticks: Ints) -> Ints:
        if self._source is self._target:
            return ticks
        work = ticks >> BITS
        least, most = int(work.min()), int(work.max())
        self._converted += ticks.size
        if least < 0 or most >= _MAX_TABLE:
            return self._computed(ticks)
        if most >= len(self._table):
            if most > self._converted:
                return self._computed(ticks)
            further = np.arange(len(self._table), most + most // 4 + 1) << BITS
            self._table = np.concatenate([self._table, self._computed(further)])
        found: Ints = self._table.take(work)
        if (in_breaks := ticks & GAP != 0).any():
            found[in_breaks] = self._computed(ticks[in_breaks])
        return found

    def _computed(self, ticks: Ints) -> Ints:
        return converted(ticks, self._source, self._target)
