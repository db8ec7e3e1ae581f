"""MSPDI's calendars, with what each inherits filled in and recurring exceptions expanded."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from itertools import islice
from typing import Any, Literal

from npi.formats.plans.mspdi.codes import DAY_TYPES, DAYS_OFF_NAME
from npi.formats.plans.mspdi.records import BadValueError, Record
from npi.model.plan.calendar import OFFICE_HOURS, WEEKDAYS, Calendar, CalendarException, Weekday, clock_time

MAX_SPECIAL_DAYS = 200_000
MAX_BASES = 20
HORIZON = timedelta(days=30 * 365)
"""Patterns that repeat, often until 2149, are laid out this far either side of the plan's start."""

_Week = dict[Weekday, tuple[str, ...]]

_YEARLY: Literal[0] = 0  # dateutil's numbers. It is imported only for a file that needs it.
_MONTHLY: Literal[1] = 1
_WEEKLY: Literal[2] = 2
_DAILY: Literal[3] = 3


class Calendars:
    def __init__(self, root: Record, start: date) -> None:
        self.records = {record.text("UID"): record for record in root.all("Calendars", "Calendar")}
        self._earliest, self._latest = start - HORIZON, start + HORIZON
        self._read: dict[str, tuple[_Week, list[CalendarException]]] = {}
        self._special_days = 0
        self.undated: list[Record] = []
        """Entries of the calendars read so far that name no day, and are left out."""

    def get(self, uid: str) -> Calendar | None:
        """None if there is no such calendar, or if its week has no working time."""
        if uid not in self.records:
            return None
        week, exceptions = self._resolved(uid, MAX_BASES)
        working = {day: week[day] for day in WEEKDAYS if week.get(day)}
        return Calendar(week=working, exceptions=tuple(exceptions)) if working else None

    def _resolved(self, uid: str, bases_left: int) -> tuple[_Week, list[CalendarException]]:
        if uid not in self._read:
            record = self.records[uid]
            if not bases_left:
                raise BadValueError("This calendar is based on itself", record.line)
            base = record.text("BaseCalendarUID")
            derived = base in self.records and base != uid
            week, inherited = self._resolved(base, bases_left - 1) if derived else (Calendar().week, [])
            week = week | _week(record, week)
            # Holidays win over work weeks, and a calendar's own over its base's.
            special = [*self._work_weeks(record, week), *inherited, *self._exceptions(record)]
            self._special_days += len(special) - len(inherited)
            last_of_each = dict.fromkeys(reversed(special))
            self._read[uid] = week, list(reversed(last_of_each))
        return self._read[uid]

    def _work_weeks(self, calendar: Record, usual: _Week) -> Iterator[CalendarException]:
        for record in self._dated(calendar.all("WorkWeeks", "WorkWeek")):
            week, (first, last) = _week(record, usual), self._clipped(record)
            days = [first + timedelta(n) for n in range((last - first).days + 1)]
            for day in self._counted(days, record):
                weekday = WEEKDAYS[day.weekday()]
                if weekday in week and week[weekday] != usual.get(weekday, ()):
                    yield CalendarException(first=day, hours=week[weekday])

    def _exceptions(self, calendar: Record) -> Iterator[CalendarException]:
        listed = self._dated(calendar.all("Exceptions", "Exception"))
        listed = [record for record in listed if record.text("Name") != DAYS_OFF_NAME]
        series = [record for record in listed if recurs(record)]
        for record in series:
            days = recurring_days(record, _period(record)[0], self._clipped(record)[1])
            hours = _hours(record, OFFICE_HOURS)
            for day in self._counted([day for day in days if day >= self._earliest], record):
                yield CalendarException(first=day, hours=hours)
        # The old form cannot recur, so it may repeat a whole series as one long holiday.
        spans = set(map(_period, series))
        old_style = [day for day in calendar.all("WeekDays", "WeekDay") if day.number("DayType", -1) == 0]
        old_style = [day for day in self._dated(old_style) if _period(day) not in spans]
        for record in (*old_style, *(record for record in listed if not recurs(record))):
            first, last = _period(record)
            hours = _hours(record, OFFICE_HOURS)
            yield CalendarException(first=first, last=None if last == first else last, hours=hours)

    def _dated(self, records: list[Record]) -> list[Record]:
        dated = []
        for record in records:
            if any(period.moment("FromDate") for period in record.all("TimePeriod")):
                dated.append(record)
            else:
                self.undated.append(record)
        return dated

    def _clipped(self, record: Record) -> tuple[date, date]:
        first, last = _period(record)
        return max(first, self._earliest), min(last, self._latest)

    def _counted(self, days: list[date], record: Record) -> list[date]:
        self._special_days += len(days)
        if self._special_days > MAX_SPECIAL_DAYS:
            raise BadValueError(f"The calendars hold over {MAX_SPECIAL_DAYS:,} special days", record.line)
        return days


def _week(holder: Record, inherited: _Week) -> _Week:
    days = (*holder.all("WeekDays", "WeekDay"), *holder.all("WeekDay"))
    return {
        weekday: _hours(day, inherited.get(weekday) or OFFICE_HOURS)
        for day in days
        if (weekday := DAY_TYPES.get(day.number("DayType"))) and day.text("DayWorking")
    }


def _period(record: Record) -> tuple[date, date]:
    for period in record.all("TimePeriod"):
        first, last = period.moment("FromDate"), period.moment("ToDate")
        if first and (last or first).date() >= first.date():
            return first.date(), (last or first).date()
    raise BadValueError("This calendar entry ends before it begins", record.line)


def _hours(day: Record, default: tuple[str, ...]) -> tuple[str, ...]:
    if not day.flag("DayWorking"):
        return ()
    spans: list[tuple[int, int]] = []
    for shift in day.all("WorkingTimes", "WorkingTime"):
        start, end = _minute(shift, "FromTime") % 1440, _minute(shift, "ToTime") or 1440
        spans += [(start, end)] if start <= end else [(0, end), (start, 1440)]
    joined: list[list[int]] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if joined and start < joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return tuple(f"{clock_time(start)}-{clock_time(end)}" for start, end in joined) or default


def _minute(shift: Record, tag: str) -> int:
    match = re.match(r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])", shift.text(tag))
    if not match:
        raise BadValueError(f'{tag} is "{shift.text(tag)[:80]}", not a time of day', shift.line)
    return int(match[1]) * 60 + int(match[2])


class _Type(IntEnum):
    YEARLY_BY_DATE = 2
    YEARLY_BY_POSITION = 3
    MONTHLY_BY_DATE = 4
    MONTHLY_BY_POSITION = 5
    WEEKLY = 6
    EVERY_FEW_DAYS = 7
    WEEKDAYS = 8


_FREQUENCIES: dict[int, Literal[0, 1, 2, 3]] = {
    _Type.YEARLY_BY_DATE: _YEARLY,
    _Type.YEARLY_BY_POSITION: _YEARLY,
    _Type.MONTHLY_BY_DATE: _MONTHLY,
    _Type.MONTHLY_BY_POSITION: _MONTHLY,
    _Type.WEEKLY: _WEEKLY,
    _Type.EVERY_FEW_DAYS: _DAILY,
    _Type.WEEKDAYS: _DAILY,
}
_MONTH_ITEMS = {0: range(7), 1: range(5), 2: (5, 6)} | {item: ((item - 4) % 7,) for item in range(3, 10)}
"""Any day, a weekday, a weekend day, then Sunday to Saturday. Monday is 0."""
_SUNDAY, _LAST_POSITION = 6, 4


def recurs(exception: Record) -> bool:
    kind = exception.number("Type", 1)
    return kind in _FREQUENCIES and (kind != _Type.EVERY_FEW_DAYS or exception.number("Period", 1) > 1)


def recurring_days(exception: Record, first: date, last: date) -> list[date]:
    from dateutil.rrule import rrule

    kind = exception.number("Type")
    frequency, pattern = _FREQUENCIES[kind], _pattern(exception, kind, first)
    begin, end = (datetime.combine(day, time()) for day in (first, last))
    interval = 1 if frequency == _YEARLY else min(max(1, exception.number("Period", 1)), 999)
    rule = rrule(frequency, begin, interval, wkst=_SUNDAY, until=end, **pattern)
    limit = exception.number("Occurrences") if exception.flag("EnteredByOccurrences") else 0
    return [moment.date() for moment in islice(rule, limit if limit > 0 else None)]


def _pattern(exception: Record, kind: int, first: date) -> dict[str, Any]:
    pattern: dict[str, Any] = {}
    if _FREQUENCIES[kind] == _YEARLY:
        pattern["bymonth"] = _within(exception, "Month", range(12), first.month - 1) + 1
    match kind:
        case _Type.YEARLY_BY_DATE | _Type.MONTHLY_BY_DATE:
            # The 31st of a shorter month is its last day.
            day = _within(exception, "MonthDay", range(1, 32), first.day)
            pattern |= {"bymonthday": range(min(day, 28), day + 1), "bysetpos": -1}
        case _Type.YEARLY_BY_POSITION | _Type.MONTHLY_BY_POSITION:
            position = _within(exception, "MonthPosition", range(5), 0)
            weekdays = _MONTH_ITEMS[_within(exception, "MonthItem", range(10), 0)]
            pattern |= {"byweekday": weekdays, "bysetpos": -1 if position == _LAST_POSITION else position + 1}
        case _Type.WEEKLY:
            bits = exception.number("DaysOfWeek")  # the lowest is Sunday
            pattern["byweekday"] = [(bit - 1) % 7 for bit in range(7) if bits >> bit & 1] or None
        case _Type.WEEKDAYS:
            pattern["byweekday"] = range(5)
    return pattern


def _within(exception: Record, tag: str, allowed: range, default: int) -> int:
    if (number := exception.number(tag, default)) not in allowed:
        raise BadValueError(f"{tag} is {number}, not from {allowed[0]} to {allowed[-1]}", exception.line)
    return number
