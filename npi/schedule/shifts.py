"""A calendar's week, holidays and exceptions, laid out as shifts."""

from datetime import date, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from npi.model.calendar import WEEKDAYS, Calendar, shift_minutes
from npi.model.diagnostics import Diagnostic, InputError

EPOCH = datetime(1970, 1, 1)
HOLIDAY_YEARS = range(1950, 2101)


def day_number(day: date) -> int:
    return day.toordinal() - EPOCH.toordinal()


def shifts_between(calendar: Calendar, days: range) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """When each shift of those day numbers starts and ends, in minutes since 1970."""
    numbers = np.arange(days.start, days.stop)
    patterns = [calendar.week.get(weekday, ()) for weekday in WEEKDAYS]
    pattern_of_day = (numbers + EPOCH.weekday()) % 7
    for first, last, hours in _special_days(calendar, days):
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


def _special_days(calendar: Calendar, days: range) -> list[tuple[date, date, tuple[str, ...]]]:
    first, last = ((EPOCH + timedelta(days=day)).year for day in (days.start, days.stop))
    days_off = [*public_holidays(calendar, first, last), *calendar.holidays]
    exceptions = [(each.first, each.last or each.first, each.hours) for each in calendar.exceptions]
    return [*((day, day, ()) for day in days_off), *exceptions]


def public_holidays(calendar: Calendar, first_year: int, last_year: int) -> dict[date, str]:
    """The names of the holidays of the calendar's country, if it names one."""
    if not calendar.country:
        return {}
    import holidays

    country, _, region = calendar.country.strip().upper().partition("-")
    years = [year for year in HOLIDAY_YEARS if first_year <= year <= last_year]
    try:
        return dict(holidays.country_holidays(country, subdiv=region or None, years=years, language="en_US"))
    except NotImplementedError:
        remedy = "Use an ISO 3166 code such as US, TW or DE-BY."
        message = f'No public holidays are known for "{calendar.country}"'
        raise InputError(Diagnostic("unknown-country", message, remedy)) from None
