"""Working time as integers, so that a pass over a plan needs no calendar look-ups.

A *wall* time is local minutes since 1970. A *tick* is a wall time as one calendar sees it: the working
minutes since the plan's first day in the high bits, and in the low bits how far it lies into the break that
follows. Friday 17:00 and Monday 08:00 differ only in the low bits, so adding work is an addition, and
`tick | GAP` moves on to when work resumes.
"""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.calendar import WEEKDAYS, Calendar, shift_minutes, special_days

EPOCH = datetime(1970, 1, 1)

Ints = NDArray[np.int64]

BITS = 22
GAP = (1 << BITS) - 1
NEVER = 1 << 60
ROUND_THE_CLOCK = Calendar(week=dict.fromkeys(WEEKDAYS, ("00:00-24:00",)))
OUT_OF_RANGE = Diagnostic(
    "out-of-range", "The schedule runs outside the years 2 to 9998", "Check the longest estimates and lags."
)


def day_number(day: date) -> int:
    return day.toordinal() - EPOCH.toordinal()


_FIRST_DAY, _LAST_DAY = day_number(date(2, 1, 1)), day_number(date(9999, 1, 1))


def shifts_between(calendar: Calendar, days: range) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """When each shift of those day numbers starts and ends, in minutes since 1970."""
    numbers = np.arange(days.start, days.stop)
    patterns = [calendar.week.get(weekday, ()) for weekday in WEEKDAYS]
    pattern_of_day = (numbers + EPOCH.weekday()) % 7
    first_year, last_year = ((EPOCH + timedelta(days=day)).year for day in (days.start, days.stop))
    for first, last, hours in special_days(calendar, first_year, last_year):
        if hours not in patterns:
            patterns.append(hours)
        begin, end = day_number(first) - days.start, day_number(last) + 1 - days.start
        pattern_of_day[max(0, begin) : max(0, end)] = patterns.index(hours)
    table = np.zeros((len(patterns), max(map(len, patterns)), 2), dtype=np.int16)
    for row, hours in zip(table, patterns, strict=True):
        row[: len(hours)] = np.reshape([shift_minutes(shift) for shift in hours], (-1, 2))
    starts, ends = table[pattern_of_day, :, 0], table[pattern_of_day, :, 1]
    worked = ends > starts
    midnights = np.repeat(numbers * 1440, worked.sum(axis=1))
    return midnights + starts[worked], midnights + ends[worked]


def wall_minutes(moment: date) -> int:
    minutes = moment.hour * 60 + moment.minute if isinstance(moment, datetime) else 0
    return day_number(moment) * 1440 + minutes


def wall_time(minutes: int | np.int64) -> datetime:
    return EPOCH + timedelta(minutes=int(minutes))


def shifted(ticks: Ints, by: Ints) -> Ints:
    """Adds work, given in ticks. Adding none keeps a time within a break."""
    return np.where(by != 0, (ticks & ~GAP) + by, ticks)


class ShiftTable:
    """The shifts of a range of days. It never changes, so threads can share a calendar."""

    def __init__(self, days: range, starts: Ints, ends: Ints, origin: int) -> None:
        self.days = days
        lengths = ends - starts
        self.unit = int(np.gcd.reduce(lengths))
        worked = np.cumsum(lengths) - lengths[starts < origin].sum()
        # Python reads single values from an `array` several times faster than from numpy.
        self.scalars = tuple(array("q", column.tobytes()) for column in (starts, ends, worked))
        self.starts, self.ends, self.worked = (np.frombuffer(each, dtype=np.int64) for each in self.scalars)

    def shifts_reaching(self, work: Ints, least: int, most: int) -> Ints:
        """The first shift by whose end that much work is done."""
        first, last = least // self.unit, most // self.unit + 1
        if last - first > work.size:
            return self.worked.searchsorted(work)
        # Shifts end only on multiples of the unit, so one search for each multiple serves every value.
        by_unit = self.worked.searchsorted(np.arange(first, last + 1) * self.unit)
        shifts: Ints = by_unit.take((work + (self.unit * (1 - first) - 1)) // self.unit)
        return shifts


class WorkTime:
    """One calendar's shifts, laid out over as many days as have been asked about."""

    def __init__(self, calendar: Calendar, origin: date) -> None:
        self.calendar = calendar
        self._origin = day_number(origin)
        self._day_starts: dict[date, int] = {}
        self._day_ends: dict[date, int] = {}
        self._lay_out(range(self._origin - 60, self._origin + 800))

    def shifts(self, days: range, *, usual: bool = False) -> tuple[Ints, Ints]:
        """As `shifts_between`. The `usual` ones leave out holidays and exceptions."""
        return shifts_between(Calendar(week=self.calendar.week) if usual else self.calendar, days)

    def _shifts_from_table(self, days: range) -> tuple[Ints, Ints]:
        """The same, for the many combinations that one calendar may be part of."""
        table = self.table
        if days.start < table.days.start or days.stop > table.days.stop:
            table = self._lay_out(range(min(days.start, table.days.start), max(days.stop, table.days.stop)))
        within = slice(*table.starts.searchsorted([days.start * 1440, days.stop * 1440]))
        return table.starts[within], table.ends[within]

    def ticks(self, wall: ArrayLike) -> Ints:
        walls, table = np.asarray(wall, dtype=np.int64), self.table
        while walls.size and ((earlier := walls.min() <= table.starts[0]) or walls.max() >= table.starts[-1]):
            table = self._grow(table, bool(earlier))
        shift = table.starts.searchsorted(walls) - 1
        past_end = walls - table.ends.take(shift)
        work = table.worked.take(shift) + np.minimum(past_end, 0)
        ticks: Ints = (work << BITS) + np.minimum(np.maximum(past_end, 0), GAP)
        return ticks

    def walls(self, tick: ArrayLike) -> Ints:
        ticks, table = np.asarray(tick, dtype=np.int64), self.table
        if not ticks.size:
            return ticks.copy()
        work = ticks >> BITS
        least, most = int(work.min()), int(work.max())
        while (earlier := least <= table.worked[0]) or most >= table.worked[-2]:
            table = self._grow(table, bool(earlier))
        shift = table.shifts_reaching(work, least, most)
        work -= table.worked.take(shift)
        # Within a shift the low bits mean nothing. At its end they count, up to the start of the next.
        walls: Ints = (ticks & GAP) * (work == 0)
        walls += work
        walls += table.ends.take(shift)
        return np.minimum(walls, table.starts[1:].take(shift))

    def tick(self, wall: int) -> int:
        """`ticks` for one value."""
        starts, ends, worked = self.table.scalars
        shift = bisect_left(starts, wall)
        if not 0 < shift < len(starts):
            return int(self.ticks(wall))
        past_end, work = wall - ends[shift - 1], worked[shift - 1]
        return (work + past_end) << BITS if past_end <= 0 else (work << BITS) + min(past_end, GAP)

    def wall(self, tick: int) -> int:
        """`walls` for one value."""
        starts, ends, worked = self.table.scalars
        work = tick >> BITS
        shift = bisect_left(worked, work)
        if not 0 < shift < len(starts) - 1:
            return int(self.walls(tick))
        short = worked[shift] - work
        return ends[shift] - short if short else min(ends[shift] + (tick & GAP), starts[shift + 1])

    def as_start(self, moment: date) -> int:
        """The wall time of a start. A bare date is its first working minute, or 08:00 on a day off."""
        if isinstance(moment, datetime):
            return wall_minutes(moment)
        if moment not in self._day_starts:
            midnight = wall_minutes(moment)
            resumes = self.wall(self.tick(midnight) | GAP)
            self._day_starts[moment] = resumes if resumes < midnight + 1440 else midnight + 8 * 60
        return self._day_starts[moment]

    def as_finish(self, moment: date) -> int:
        """The wall time of a finish. A bare date is its last working minute, or 17:00 on a day off."""
        if isinstance(moment, datetime):
            return wall_minutes(moment)
        if moment not in self._day_ends:
            midnight = wall_minutes(moment)
            stops = self.wall(self.tick(midnight + 1440) & ~GAP)
            self._day_ends[moment] = stops if stops > midnight else midnight + 17 * 60
        return self._day_ends[moment]

    def work_between(self, start: ArrayLike, finish: ArrayLike) -> Ints:
        """Working minutes from one wall time to another."""
        return (self.ticks(finish) >> BITS) - (self.ticks(start) >> BITS)

    def after_work(self, wall: int, minutes: int) -> int:
        """The wall time at which that much work, begun then, is done."""
        return self.wall((self.tick(wall) & ~GAP) + (minutes << BITS))

    def _grow(self, table: ShiftTable, earlier: bool) -> ShiftTable:
        first, last, span = table.days.start, table.days.stop, len(table.days)
        if (earlier and first == _FIRST_DAY) or (not earlier and last == _LAST_DAY):
            raise InputError(OUT_OF_RANGE)
        if earlier:
            return self._lay_out(range(max(_FIRST_DAY, first - span), last))
        return self._lay_out(range(first, min(_LAST_DAY, last + span)))

    def _lay_out(self, days: range) -> ShiftTable:
        starts, ends = self.shifts(days)
        while len(starts) < 3:
            if days.stop == _LAST_DAY:
                raise InputError(OUT_OF_RANGE)
            days = range(days.start, min(_LAST_DAY, days.stop + len(days)))
            starts, ends = self.shifts(days)
        self.table = table = ShiftTable(days, starts, ends, self._origin * 1440)
        return table


class CombinedWorkTime(WorkTime):
    """The hours in which at least `needed` of the calendars work. Its `calendar` is that of the first."""

    def __init__(self, parts: Sequence[WorkTime], needed: int, origin: date) -> None:
        self._parts, self._needed = parts, needed
        super().__init__(parts[0].calendar, origin)

    def shifts(self, days: range, *, usual: bool = False) -> tuple[Ints, Ints]:
        found = [p.shifts(days, usual=True) if usual else p._shifts_from_table(days) for p in self._parts]
        return _overlap(found, self._needed)


def share_hours(calendars: Sequence[WorkTime]) -> bool:
    """Whether a usual week has a time at which they all work."""
    starts, _ = _overlap([each.shifts(range(7), usual=True) for each in calendars], len(calendars))
    return bool(starts.size)


def _overlap(shifts: Sequence[tuple[Ints, Ints]], needed: int) -> tuple[Ints, Ints]:
    starts, ends = map(np.concatenate, zip(*shifts, strict=True))
    order = (edges := np.concatenate([starts, ends])).argsort(kind="stable")
    times, at_work = edges[order], np.where(order < len(starts), 1, -1).cumsum()
    spans = np.flatnonzero((at_work[:-1] >= needed) & (times[:-1] < times[1:]))
    return times[spans], times[spans + 1]
