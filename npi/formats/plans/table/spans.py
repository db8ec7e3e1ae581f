"""The length of a row that has a start and a finish, but no estimate."""

from datetime import date, datetime, time, timedelta

from npi.formats.plans.draft import Draft
from npi.model.calendar import WEEKDAYS, Calendar, shift_minutes
from npi.model.duration import Duration, parse_duration
from npi.model.moments import date_of


def length_between(start: date, finish: date, draft: Draft) -> Duration:
    """A finish day is included. Work that lies wholly on days off takes elapsed time."""
    minutes = _working_minutes(start, finish, draft.calendar)
    length = Duration.of_minutes(minutes, draft.minutes_per_day)
    if not minutes and not isinstance(finish, datetime):
        begins = start if isinstance(start, datetime) else datetime.combine(start, time(8))
        elapsed = (datetime.combine(finish, time(17)) - begins) // timedelta(minutes=1)
        length = Duration.of_minutes(max(0, elapsed), elapsed=True)
    return parse_duration(str(length))


def _working_minutes(start: date, finish: date, calendar: Calendar) -> int:
    def worked(day: date, since: int = 0, until: int = 1440) -> int:
        shifts = map(shift_minutes, calendar.week.get(WEEKDAYS[day.weekday()], ()))
        return sum(max(0, min(end, until) - max(begin, since)) for begin, end in shifts)

    first, last = date_of(start), date_of(finish)
    weeks, days = divmod((last - first).days + 1, 7)
    week = [worked(first + timedelta(n)) for n in range(7)]
    outside = worked(first, until=_minute(start, 0)) + worked(last, since=_minute(finish, 1440))
    holidays = sum(worked(day) for day in set(calendar.holidays) if first <= day <= last)
    return max(0, weeks * sum(week) + sum(week[:days]) - outside - holidays)


def _minute(moment: date, of_a_whole_day: int) -> int:
    return moment.hour * 60 + moment.minute if isinstance(moment, datetime) else of_a_whole_day
