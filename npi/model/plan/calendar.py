"""Working hours, holidays and other exceptions to the week."""

import re
from datetime import date
from itertools import pairwise
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from npi.model.base import Frozen, OneOrMany
from npi.model.dates import Day
from npi.model.diagnostics import Diagnostic, InputError

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
OFFICE_HOURS: tuple[str, ...] = ("08:00-12:00", "13:00-17:00")

_SHIFT = re.compile(r"(\d{1,2}):([0-5]\d)\s*-\s*(\d{1,2}):([0-5]\d)")


def shift_minutes(shift: str) -> tuple[int, int]:
    """A shift's start and end, in minutes from midnight."""
    if match := _SHIFT.fullmatch(shift.strip()):
        start, end = int(match[1]) * 60 + int(match[2]), int(match[3]) * 60 + int(match[4]) or 1440
        if start < end <= 1440:
            return start, end
    raise ValueError(f'"{shift}" is not a shift. Write it like 08:00-12:00; split a night shift at 24:00.')


def clock_time(minute: int) -> str:
    """Minutes from midnight as a shift spells them: 08:00, or 24:00."""
    return f"{minute // 60:02}:{minute % 60:02}"


def _in_order(shifts: tuple[str, ...]) -> tuple[str, ...]:
    ordered = sorted(shifts, key=shift_minutes)
    for first, second in pairwise(ordered):
        if shift_minutes(second)[0] < shift_minutes(first)[1]:
            raise ValueError(f"The shifts {first} and {second} overlap. Join them into one.")
    return tuple(ordered)


Shifts = Annotated[tuple[str, ...], OneOrMany, AfterValidator(_in_order)]


class CalendarException(Frozen):
    """Days whose hours differ from the week's. With no hours they are days off."""

    first: Day = Field(alias="from")
    last: Day | None = Field(default=None, alias="to")
    hours: Shifts = ()

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.last and self.last < self.first:
            raise ValueError(f"It ends on {self.last}, before it begins. Swap the dates.")
        return self


class Calendar(Frozen):
    """Later entries win: `week`, then `country`, `holidays` and `exceptions`."""

    week: dict[Weekday, Shifts] = Field(default_factory=lambda: dict.fromkeys(WEEKDAYS[:5], OFFICE_HOURS))
    country: str | None = None
    holidays: Annotated[tuple[Day, ...], OneOrMany] = ()
    exceptions: tuple[CalendarException, ...] = ()

    @model_validator(mode="after")
    def _has_working_time(self) -> Self:
        if not any(self.week.values()):
            raise ValueError("The week has no working time. Give a day some hours, such as mon: 08:00-17:00.")
        return self


HOLIDAY_YEARS = range(1950, 2101)


def special_days(
    calendar: Calendar, first_year: int, last_year: int
) -> list[tuple[date, date, tuple[str, ...]]]:
    """The first day, last day and shifts of each. Later ones win. The years limit only public holidays."""
    days_off = [*public_holidays(calendar, first_year, last_year), *calendar.holidays]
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
