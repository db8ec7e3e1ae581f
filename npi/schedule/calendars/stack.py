"""Converting times that are each on a calendar of their own, as where hundreds of people have days off."""

from collections.abc import Callable, Sequence

import numpy as np

from npi.model.plan.worktime import BITS, GAP, Ints, WorkTime
from npi.schedule.network.network import batches

_LANE = 1 << 40
"""More minutes than any calendar spans. Each has a lane of that width, so that one search serves all."""


class _Tables:
    """The calendars' shifts as far as they are laid out, in a row. `starts` and `worked` are in lanes."""

    def __init__(self, calendars: Sequence[WorkTime]) -> None:
        tables = [each.table for each in calendars]
        lengths = np.array([len(table.starts) for table in tables])
        self.last = np.cumsum(lengths) - 1
        self.first = self.last - lengths + 1
        self.starts = np.concatenate([table.starts + n * _LANE for n, table in enumerate(tables)])
        self.ends = np.concatenate([table.ends for table in tables])
        self.worked = np.concatenate([table.worked + n * _LANE for n, table in enumerate(tables)])


class CalendarStack:
    """As `WorkTime.ticks` and `WorkTime.walls`, with the number of a calendar for each value."""

    def __init__(self, calendars: Sequence[WorkTime]) -> None:
        self._calendars, self._misses = calendars, 0
        self._tables: _Tables | None = None

    def _current(self) -> _Tables:
        """They are stacked when first needed, and again once enough calendars have been found too short."""
        if self._tables is None or self._misses >= len(self._calendars):
            self._tables, self._misses = _Tables(self._calendars), 0
        return self._tables

    def ticks(self, walls: Ints, numbers: Ints) -> Ints:
        tables, lanes = self._current(), numbers * _LANE
        shift = tables.starts.searchsorted(walls + lanes) - 1
        past_end = walls - tables.ends[shift]
        ticks = ((tables.worked[shift] - lanes + np.minimum(past_end, 0)) << BITS) + past_end.clip(0, GAP)
        beyond = (shift < tables.first[numbers]) | (shift >= tables.last[numbers])
        return self._mended(ticks, np.flatnonzero(beyond), WorkTime.ticks, walls, numbers)

    def walls(self, ticks: Ints, numbers: Ints) -> Ints:
        tables, lanes = self._current(), numbers * _LANE
        work = (ticks >> BITS) + lanes
        shift = tables.worked.searchsorted(work)
        beyond = (shift <= tables.first[numbers]) | (shift >= tables.last[numbers])
        shift[beyond] = 0
        work -= tables.worked[shift]
        walls = tables.ends[shift] + work + (ticks & GAP) * (work == 0)
        walls = np.minimum(walls, tables.starts[shift + 1] - lanes)
        return self._mended(walls, np.flatnonzero(beyond), WorkTime.walls, ticks, numbers)

    def _mended(
        self, found: Ints, beyond: Ints, convert: Callable[[WorkTime, Ints], Ints], given: Ints, numbers: Ints
    ) -> Ints:
        """What lies beyond the tables is left to its own calendar, which lays out more days."""
        if beyond.size:
            for batch in map(beyond.take, batches(numbers[beyond])):
                found[batch] = convert(self._calendars[numbers[batch[0]]], given[batch])
                self._misses += 1
        return found
