"""A calendar as MSPDI."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby

from npi.formats.plans.mspdi.codes import DAY_TYPES
from npi.formats.plans.mspdi.elements import element
from npi.model.calendar import Calendar, shift_minutes


def calendar_element(uid: int, name: str, calendar: Calendar, public_holidays: Iterable[date]) -> str:
    week = (
        element("WeekDay", _shifts(hours), DayType=number, DayWorking=bool(hours))
        for number, weekday in DAY_TYPES.items()
        for hours in [calendar.week.get(weekday, ())]
    )
    exceptions = "".join(_exceptions(calendar, public_holidays))
    children = element("WeekDays", *week), exceptions and element("Exceptions", exceptions)
    return element("Calendar", *children, UID=uid, Name=name, IsBaseCalendar=True, BaseCalendarUID=-1)


def _exceptions(calendar: Calendar, public_holidays: Iterable[date]) -> Iterator[str]:
    """Laid out day by day and joined again, since MS Project refuses exceptions that overlap."""
    special: dict[date, tuple[str, ...]] = dict.fromkeys((*public_holidays, *calendar.holidays), ())
    for each in calendar.exceptions:
        length = ((each.last or each.first) - each.first).days + 1
        special |= {each.first + timedelta(n): each.hours for n in range(length)}
    days = enumerate(sorted(special))
    for (_, hours), pairs in groupby(
        days, key=lambda pair: (pair[1].toordinal() - pair[0], special[pair[1]])
    ):
        run = [day for _, day in pairs]
        first, last = datetime.combine(run[0], time()), datetime.combine(run[-1], time(23, 59))
        period = element("TimePeriod", FromDate=first, ToDate=last)
        rest = f"<Occurrences>1</Occurrences><Type>1</Type><DayWorking>{int(bool(hours))}</DayWorking>"
        yield element("Exception", period, rest, _shifts(hours), EnteredByOccurrences=False)


def _shifts(hours: tuple[str, ...]) -> str:
    times = ([f"{m // 60 % 24:02}:{m % 60:02}:00" for m in shift_minutes(shift)] for shift in hours)
    shifts = [element("WorkingTime", FromTime=start, ToTime=end) for start, end in times]
    return element("WorkingTimes", *shifts) if shifts else ""
