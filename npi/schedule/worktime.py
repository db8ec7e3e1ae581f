"""Working time as integers, so that a pass over a plan needs no calendar look-ups.

A *wall* time is local minutes since 1970. A *tick* is a wall time as one calendar sees it: the working
minutes since the plan's first day in the high bits, and in the low bits how far it lies into the break that
follows. Friday 17:00 and Monday 08:00 differ only in the low bits, so adding work is an addition, and
`tick | GAP` moves on to when work resumes.
"""

from datetime import date, datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

from npi.model.calendar import WEEKDAYS, Calendar, shift_minutes
from npi.model.diagnostics import Diagnostic, InputError

Ints = NDArray[np.int64]

BITS = 22
GAP = (1 << BITS) - 1
NEVER = 1 << 60
ROUND_THE_CLOCK = Calendar(week=dict.fromkeys(WEEKDAYS, ("00:00-24:00",)))

_EPOCH = datetime(1970, 1, 1)
_FIRST_DAY, _LAST_DAY = (date(year, 1, 1).toordinal() - _EPOCH.toordinal() for year in (2, 9999))


def wall_minutes(moment: date) -> int:
    minutes = moment.hour * 60 + moment.minute if isinstance(moment, datetime) else 0
    return (moment.toordinal() - _EPOCH.toordinal()) * 1440 + minutes


def wall_time(minutes: int | np.int64) -> datetime:
    return _EPOCH + timedelta(minutes=int(minutes))


class WorkTime:
    """One calendar's shifts, laid out over as many days as have been asked about."""

    def __init__(self, calendar: Calendar, origin: date) -> None:
        self._calendar = calendar
        self._origin = wall_minutes(origin) // 1440
        self._first_day, self._last_day = self._origin - 60, self._origin + 800
        self._lay_out()

    def ticks(self, wall: ArrayLike) -> Ints:
        walls = np.asarray(wall, dtype=np.int64)
        while walls.size and (walls.min() <= self._starts[0] or walls.max() >= self._starts[-1]):
            self._grow(earlier=walls.min() <= self._starts[0])
        shift = np.searchsorted(self._starts, walls) - 1
        past_end = walls - self._ends[shift]
        ticks: Ints = ((self._worked[shift] + np.minimum(past_end, 0)) << BITS) + np.clip(past_end, 0, GAP)
        return ticks

    def walls(self, tick: ArrayLike) -> Ints:
        ticks = np.asarray(tick, dtype=np.int64)
        work = ticks >> BITS
        while work.size and (work.min() <= self._worked[0] or work.max() >= self._worked[-2]):
            self._grow(earlier=work.min() <= self._worked[0])
        shift = np.searchsorted(self._worked, work)
        short = work - self._worked[shift]
        pause = np.minimum(ticks & GAP, self._starts[shift + 1] - self._ends[shift])
        walls: Ints = self._ends[shift] + np.where(short == 0, pause, short)
        return walls

    def as_start(self, moment: date) -> int:
        """The wall time of a start. A bare date is its first working minute, or 08:00 on a day off."""
        midnight = wall_minutes(moment)
        if isinstance(moment, datetime):
            return midnight
        resumes = int(self.walls(self.ticks(midnight) | GAP))
        return resumes if resumes < midnight + 1440 else midnight + 8 * 60

    def as_finish(self, moment: date) -> int:
        """The wall time of a finish. A bare date is its last working minute, or 17:00 on a day off."""
        midnight = wall_minutes(moment)
        if isinstance(moment, datetime):
            return midnight
        stops = int(self.walls(self.ticks(midnight + 1440) & ~GAP))
        return stops if stops > midnight else midnight + 17 * 60

    def work_between(self, start: ArrayLike, finish: ArrayLike) -> Ints:
        """Working minutes from one wall time to another."""
        return (self.ticks(finish) >> BITS) - (self.ticks(start) >> BITS)

    def _grow(self, earlier: bool | np.bool_) -> None:
        if self._first_day == _FIRST_DAY if earlier else self._last_day == _LAST_DAY:
            message = "The schedule runs outside the years 2 to 9998"
            raise InputError(Diagnostic("out-of-range", message, "Check the longest estimates and lags."))
        span = self._last_day - self._first_day
        if earlier:
            self._first_day = max(_FIRST_DAY, self._first_day - span)
        else:
            self._last_day = min(_LAST_DAY, self._last_day + 3 * span)
        self._lay_out()

    def _lay_out(self) -> None:
        days = np.arange(self._first_day, self._last_day)
        patterns = [self._calendar.week.get(weekday, ()) for weekday in WEEKDAYS]
        pattern_of_day = (days + _EPOCH.weekday()) % 7
        for first, last, hours in self._special_days():
            if hours not in patterns:
                patterns.append(hours)
            begin, end = (
                max(0, wall_minutes(day) // 1440 - self._first_day + n) for day, n in ((first, 0), (last, 1))
            )
            pattern_of_day[begin:end] = patterns.index(hours)
        table = np.zeros((len(patterns), max(map(len, patterns)), 2), dtype=np.int64)
        for row, hours in zip(table, patterns, strict=True):
            row[: len(hours)] = np.reshape([shift_minutes(shift) for shift in hours], (-1, 2))
        shifts = (table[pattern_of_day] + days[:, None, None] * 1440).reshape(-1, 2)
        shifts = shifts[shifts[:, 1] > shifts[:, 0]]
        if len(shifts) < 3:
            self._grow(earlier=False)
            return
        self._starts, self._ends = shifts[:, 0].copy(), shifts[:, 1].copy()
        lengths = self._ends - self._starts
        self._worked: Ints = np.cumsum(lengths) - lengths[self._starts < self._origin * 1440].sum()

    def _special_days(self) -> list[tuple[date, date, tuple[str, ...]]]:
        days_off = [*self._public_holidays(), *self._calendar.holidays]
        exceptions = [(each.first, each.last or each.first, each.hours) for each in self._calendar.exceptions]
        return [*((day, day, ()) for day in days_off), *exceptions]

    def _public_holidays(self) -> list[date]:
        if not self._calendar.country:
            return []
        import holidays

        country, _, region = self._calendar.country.upper().partition("-")
        first, last = (wall_time(day * 1440).year for day in (self._first_day, self._last_day))
        try:
            years = range(max(first, 1950), min(last, 2100) + 1)
            return list(holidays.country_holidays(country, subdiv=region or None, years=years))
        except NotImplementedError:
            remedy = "Use an ISO 3166 code such as US, TW or DE-BY."
            message = f'No public holidays are known for "{self._calendar.country}"'
            raise InputError(Diagnostic("unknown-country", message, remedy)) from None
