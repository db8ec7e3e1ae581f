"""A calendar as MSPDI."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from npi.formats.plans.mspdi.codes import DAY_TYPES
from npi.formats.plans.mspdi.elements import element
from npi.model.plan.calendar import Calendar, clock_time, shift_minutes

_Hours = tuple[str, ...]


def calendar_element(uid: int, name: str, calendar: Calendar, public_holidays: Iterable[date]) -> str:
    week = (_weekday(number, calendar.week.get(weekday, ())) for number, weekday in DAY_TYPES.items())
    exceptions = [_exception(*run) for run in _special_runs(calendar, public_holidays)]
    children = element("WeekDays", *week), element("Exceptions", *exceptions) if exceptions else ""
    return element("Calendar", *children, UID=uid, Name=name, IsBaseCalendar=True, BaseCalendarUID=-1)


def _weekday(number: int, hours: _Hours) -> str:
    return element("WeekDay", _shifts(hours), DayType=number, DayWorking=bool(hours))


def _special_runs(calendar: Calendar, public_holidays: Iterable[date]) -> list[tuple[date, date, _Hours]]:
    """Laid out day by day and joined again, since MS Project refuses exceptions that overlap."""
    special: dict[date, _Hours] = dict.fromkeys((*public_holidays, *calendar.holidays), ())
    for each in calendar.exceptions:
        length = ((each.last or each.first) - each.first).days + 1
        special |= {each.first + timedelta(n): each.hours for n in range(length)}
    runs: list[tuple[date, date, _Hours]] = []
    for day, hours in sorted(special.items()):
        first = day
        if special.get(day - timedelta(1)) == hours:
            first, _, _ = runs.pop()
        runs.append((first, day, hours))
    return runs


def _exception(first: date, last: date, hours: _Hours) -> str:
    begins, ends = datetime.combine(first, time()), datetime.combine(last, time(23, 59))
    period = element("TimePeriod", FromDate=begins, ToDate=ends)
    # The schema puts these values after the period.
    rest = f"<Occurrences>1</Occurrences><Type>1</Type><DayWorking>{int(bool(hours))}</DayWorking>"
    return element("Exception", period, rest, _shifts(hours), EnteredByOccurrences=False)


def _shifts(hours: _Hours) -> str:
    shifts = [
        element("WorkingTime", FromTime=f"{clock_time(start)}:00", ToTime=f"{clock_time(end % 1440)}:00")
        for start, end in map(shift_minutes, hours)
    ]
    return element("WorkingTimes", *shifts) if shifts else ""
