"""The days of a recurring calendar exception."""

from datetime import date, datetime, time
from itertools import islice
from typing import Any, Literal

from npi.formats.plans.mspdi.records import BadValueError, Record

_YEARLY: Literal[0] = 0
_MONTHLY: Literal[1] = 1
_WEEKLY: Literal[2] = 2
_DAILY: Literal[3] = 3
_FREQUENCIES: dict[int, Literal[0, 1, 2, 3]] = {
    2: _YEARLY,
    3: _YEARLY,
    4: _MONTHLY,
    5: _MONTHLY,
    6: _WEEKLY,
    7: _DAILY,
    8: _DAILY,
}
_MONTH_ITEMS = {0: range(7), 1: range(5), 2: (5, 6)} | {item: ((item - 4) % 7,) for item in range(3, 10)}
"""Any day, a weekday, a weekend day, then Sunday to Saturday. Monday is 0."""


def recurs(exception: Record) -> bool:
    kind = exception.number("Type", 1)
    return kind in _FREQUENCIES and (kind != 7 or exception.number("Period", 1) > 1)


def recurring_days(exception: Record, first: date, last: date) -> list[date]:
    from dateutil.rrule import rrule

    kind = exception.number("Type")
    begin, end = (datetime.combine(day, time()) for day in (first, last))
    interval = 1 if kind in (2, 3) else min(max(1, exception.number("Period", 1)), 999)
    rule = rrule(_FREQUENCIES[kind], begin, interval, wkst=6, until=end, **_pattern(exception, kind, first))
    most = exception.number("Occurrences") if exception.flag("EnteredByOccurrences") else 0
    return [moment.date() for moment in islice(rule, most if most > 0 else None)]


def _pattern(exception: Record, kind: int, first: date) -> dict[str, Any]:
    pattern: dict[str, Any] = {}
    if kind in (2, 3):
        pattern["bymonth"] = _within(exception, "Month", range(12), first.month - 1) + 1
    if kind in (2, 4):
        # The 31st of a shorter month is its last day.
        day = _within(exception, "MonthDay", range(1, 32), first.day)
        pattern |= {"bymonthday": range(min(day, 28), day + 1), "bysetpos": -1}
    if kind in (3, 5):
        position = _within(exception, "MonthPosition", range(5), 0)
        weekdays = _MONTH_ITEMS[_within(exception, "MonthItem", range(10), 0)]
        pattern |= {"byweekday": weekdays, "bysetpos": -1 if position == 4 else position + 1}
    if kind == 6:
        bits = exception.number("DaysOfWeek")
        pattern["byweekday"] = [(bit - 1) % 7 for bit in range(7) if bits >> bit & 1] or None
    if kind == 8:
        pattern |= {"byweekday": range(5)}
    return pattern


def _within(exception: Record, tag: str, allowed: range, default: int) -> int:
    if (number := exception.number(tag, default)) not in allowed:
        raise BadValueError(f"{tag} is {number}, not from {allowed[0]} to {allowed[-1]}", exception.line)
    return number
