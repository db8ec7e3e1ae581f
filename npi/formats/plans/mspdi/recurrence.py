"""The days of a recurring calendar exception."""

from datetime import date, datetime, time
from enum import IntEnum
from itertools import islice
from typing import Any, Literal

from npi.formats.plans.mspdi.records import BadValueError, Record

_YEARLY: Literal[0] = 0  # dateutil's numbers. It is imported only for a file that needs it.
_MONTHLY: Literal[1] = 1
_WEEKLY: Literal[2] = 2
_DAILY: Literal[3] = 3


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
