"""Working time between dates, for readers: a plan cannot be scheduled until it has been read."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from npi.model.dates import date_of
from npi.model.plan.calendar import WEEKDAYS, Calendar, shift_minutes, special_days
from npi.model.plan.duration import MAX_YEARS, Duration, parse_duration

_Shifts = list[tuple[int, int]]
_MINUTE = timedelta(minutes=1)


class _Year(NamedTuple):
    shifts: list[_Shifts]
    """Of each day."""
    worked_before: list[int]
    """The working minutes before each day, and last those of the whole year."""


class Spans:
    """Raises ValueError for a span of over `MAX_YEARS`."""

    def __init__(self, calendar: Calendar, minutes_per_day: int) -> None:
        self._calendar, self._minutes_per_day = calendar, minutes_per_day
        self._year = cache(self._lay_out)

    def length(self, start: date, finish: date) -> Duration:
        """A finish day is included. Work that lies wholly on days off takes elapsed time."""
        minutes = self.minutes_between(start, finish)
        length = Duration.of_minutes(minutes, self._minutes_per_day)
        if not minutes and not isinstance(finish, datetime):
            begins = start if isinstance(start, datetime) else datetime.combine(start, time(8))
            elapsed = (datetime.combine(finish, time(17)) - begins) // _MINUTE
            length = Duration.of_minutes(max(0, elapsed), elapsed=True)
        return parse_duration(str(length))

    def minutes_between(self, start: date, finish: date) -> int:
        if abs(finish.year - start.year) > MAX_YEARS:
            raise ValueError(f"It is over {MAX_YEARS} years.")
        if finish.year < start.year:
            return 0
        whole_years = sum(self._year(year).worked_before[-1] for year in range(start.year, finish.year))
        return max(0, whole_years + self._worked_by(finish, 1440) - self._worked_by(start, 0))

    def finish(self, start: datetime, minutes: int) -> datetime:
        """When that much work, begun then, is done."""
        left = self._worked_by(start, 0) + minutes
        for number in range(start.year, start.year + MAX_YEARS):
            year = self._year(number)
            if left <= year.worked_before[-1]:
                day = bisect_left(year.worked_before, left) - 1
                minute = _minute_by_which(year.shifts[day], left - year.worked_before[day])
                return datetime(number, 1, 1) + timedelta(days=day, minutes=minute)
            left -= year.worked_before[-1]
        raise ValueError(f"It is over {MAX_YEARS} years.")

    def _worked_by(self, moment: date, minute_of_a_whole_day: int) -> int:
        """Working minutes since its year began."""
        shifts, worked_before = self._year(moment.year)
        day = (date_of(moment) - date(moment.year, 1, 1)).days
        minute = moment.hour * 60 + moment.minute if isinstance(moment, datetime) else minute_of_a_whole_day
        return worked_before[day] + sum(max(0, min(end, minute) - begin) for begin, end in shifts[day])

    def _lay_out(self, year: int) -> _Year:
        first, last = date(year, 1, 1), date(year, 12, 31)
        weekdays = (WEEKDAYS[(first.weekday() + n) % 7] for n in range((last - first).days + 1))
        days = [self._calendar.week.get(weekday, ()) for weekday in weekdays]
        for since, until, hours in special_days(self._calendar, year, year):
            for n in range((max(since, first) - first).days, (min(until, last) - first).days + 1):
                days[n] = hours
        shifts = [list(map(shift_minutes, hours)) for hours in days]
        worked = (sum(end - begin for begin, end in day) for day in shifts)
        return _Year(shifts, list(accumulate(worked, initial=0)))


def _minute_by_which(shifts: _Shifts, work: int) -> int:
    """The minute of a day by which that much of its work is done."""
    *earlier, (last_begins, _) = shifts
    for begin, end in earlier:
        if work <= end - begin:
            return begin + work
        work -= end - begin
    return last_begins + work
