"""Writing MSPDI's elements: any one, and a calendar."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from xml.sax.saxutils import escape

from npi.formats.plan_export import storable
from npi.formats.plans.mspdi.codes import DAY_TYPES, DAYS_OFF_NAME
from npi.model.plan.calendar import CalendarException, Weekday, clock_time, shift_minutes
from npi.model.plan.resources import DaysOff

_Hours = tuple[str, ...]
_Special = tuple[_Hours, str | None]
"""A day's hours, and the name of its exception."""


def element(tag: str, *children: str, **values: object) -> str:
    """Its values in their order, which MS Project insists on, and then its children. None is left out."""
    return f"<{tag}>{_values(**values)}{''.join(children)}</{tag}>\n"


def _values(**values: object) -> str:
    return "".join(f"<{key}>{_text(value)}</{key}>" for key, value in values.items() if value is not None)


def span(minutes: int) -> str:
    return f"PT{minutes // 60}H{minutes % 60}M0S"


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return str(int(value)) if isinstance(value, bool) else escape(storable(str(value)))


def calendar_element(
    uid: int,
    name: str,
    week: Mapping[Weekday, _Hours],
    exceptions: Iterable[CalendarException],
    days_off: Sequence[DaysOff],
    base: int = -1,
) -> str:
    """One that has a base states only the weekdays that differ from it."""
    days = [_weekday(n, week.get(day, ())) for n, day in DAY_TYPES.items() if day in week or base < 0]
    special = [_exception(*run) for run in _special_runs(exceptions, days_off)]
    children = (element(tag, *each) for tag, each in (("WeekDays", days), ("Exceptions", special)) if each)
    return element("Calendar", *children, UID=uid, Name=name, IsBaseCalendar=base < 0, BaseCalendarUID=base)


def _weekday(number: int, hours: _Hours) -> str:
    return element("WeekDay", _shifts(hours), DayType=number, DayWorking=bool(hours))


def _special_runs(
    exceptions: Iterable[CalendarException], days_off: Sequence[DaysOff]
) -> list[tuple[date, date, _Special]]:
    """Laid out day by day and joined again, since MS Project refuses exceptions that overlap."""
    periods: list[tuple[date, date, _Special]] = [
        *((each.first, each.last or each.first, (each.hours, None)) for each in exceptions),
        *((each.first, each.until, ((), DAYS_OFF_NAME)) for each in days_off),
    ]
    special = {
        first + timedelta(n): kind for first, last, kind in periods for n in range((last - first).days + 1)
    }
    runs: list[tuple[date, date, _Special]] = []
    for day, kind in sorted(special.items()):
        first = day
        if special.get(day - timedelta(1)) == kind:
            first, _, _ = runs.pop()
        runs.append((first, day, kind))
    return runs


def _exception(first: date, last: date, kind: _Special) -> str:
    begins, ends = datetime.combine(first, time()), datetime.combine(last, time(23, 59))
    period, (hours, name) = element("TimePeriod", FromDate=begins, ToDate=ends), kind
    # The schema puts these values after the period.
    rest = _values(Occurrences=1, Name=name, Type=1, DayWorking=bool(hours))
    return element("Exception", period, rest, _shifts(hours), EnteredByOccurrences=False)


def _shifts(hours: _Hours) -> str:
    shifts = [
        element("WorkingTime", FromTime=f"{clock_time(start)}:00", ToTime=f"{clock_time(end % 1440)}:00")
        for start, end in map(shift_minutes, hours)
    ]
    return element("WorkingTimes", *shifts) if shifts else ""
