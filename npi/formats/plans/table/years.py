"""Finds the year of dates that have none: from the rest of the sheet, or from their weekdays."""

import re
from collections.abc import Callable, Sequence

from npi.formats.plans.table.periods import ISO_DATE, Period, Periods
from npi.formats.plans.table.sheet import Sheet
from npi.model.date_words import month_number, weekday_number

_YEAR = re.compile(r"(?:(?<!\d)20|\bFY ?)([0-4]\d)(?!\d)")
_SHORT_YEAR = re.compile(r"(?<![\d/.-])\d\d?[/.]\d\d?[/.]([0-4]\d)\b")
_SHORT_WEEKDAYS = {"mo": 0, "f": 4, "fr": 4}
"""Other letters, such as M and S, may be either of two."""
_YEARS_BACK = 11
"""Within them, a date falls on each weekday."""

Named = Callable[[Periods], list[tuple[Period | None, int]]]
"""Each date that has a weekday, as those periods read it, with that weekday."""


def stated_year(sheet: Sheet, labels: Sequence[str]) -> int | None:
    """That of the table's own whole dates, or one in its title or its sheet's name."""
    titles = (cell for cells in sheet.titles for cell in cells)
    others = (cell for row in range(min(20, len(sheet.lines))) for cell in sheet.cells_of(row))
    short = (f"20{found[1]}" for found in map(_SHORT_YEAR.search, labels) if found)
    texts = (*labels, *short, *titles, *sheet.header, sheet.table.grid.sheet, *filter(ISO_DATE.match, others))
    return next((2000 + int(year[1]) for year in map(_YEAR.search, texts) if year), None)


def weekday_in(text: str) -> int | None:
    """Monday is 0."""
    words = (word for word in re.findall(r"[^\W\d]+", text[:40].lower()) if not month_number(word))
    found = (_SHORT_WEEKDAYS.get(word, weekday_number(word)) for word in words)
    return next((weekday for weekday in found if weekday is not None), None)


def in_year_of_weekdays(sheet: Sheet, periods: Periods, labels: Sequence[str], named: Named) -> Periods:
    """The nearest year in which the dates fall on their weekdays. It corrects the note about the year."""
    builder = sheet.builder
    assumed = [each for each in builder.diagnostics if each.code == "assumed-year"]
    if not assumed or builder.options.start or stated_year(sheet, labels):
        return periods  # the weekdays may be left over from last year's sheet

    def fits(year: int) -> bool:
        days = named(periods.in_year(year))
        right = sum(bool(day and day.first == day.last and day.first.weekday() == own) for day, own in days)
        return 5 * right > 4 * len(days) > 4

    years = sorted(
        range(periods.year - _YEARS_BACK, periods.year + 2), key=lambda year: abs(year - periods.year)
    )
    if (year := next(filter(fits, years), periods.year)) == periods.year:
        return periods
    builder.diagnostics.remove(assumed[-1])
    message = f"It has dates with no year, and the first is taken to be in {year}, which fits its weekdays"
    builder.note(assumed[-1].line, "assumed-year", message, assumed[-1].remedy)
    return periods.in_year(year)
