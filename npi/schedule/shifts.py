"""A calendar's week, holidays and exceptions, laid out as shifts."""

from datetime import date, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from npi.model.calendar import WEEKDAYS, Calendar, shift_minutes
from npi.model.special_days import special_days

EPOCH = datetime(1970, 1, 1)


def day_number(day: date) -> int:
    return day.toordinal() - EPOCH.toordinal()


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
