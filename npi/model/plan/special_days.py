"""The days on which a calendar departs from its week."""

from datetime import date

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.calendar import Calendar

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
