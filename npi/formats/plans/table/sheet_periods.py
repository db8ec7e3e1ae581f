"""Decides what a sheet's numbered periods count, from which day, and in which year its dates lie."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from itertools import chain, pairwise

from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.periods import (
    UNITS,
    Periods,
    Unit,
    kind_of,
    numbered,
)
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.timeline import Timeline
from npi.formats.plans.table.years import stated_year
from npi.model.dates import AmbiguousDateError, Dates, date_of
from npi.model.diagnostics import InputError, cause_and_remedy
from npi.model.formatting import format_date
from npi.model.plan.duration import Duration

DATE_ORDER_REMEDY = "Give the order of day, month and year with --date-order dmy, mdy or ymd."
_PROJECT_START = re.compile(r"(?i)((project|program(me)?|plan) )?(start|begin|kick.?off)(ing)?( date)?:?")
_LENGTHS: dict[Unit, Duration] = {
    "day": Duration(1),
    "week": Duration(1, "w"),
    "calendar week": Duration(1, "w"),
    "month": Duration(1, "mo"),
    "year": Duration(12, "mo"),
}


def periods_for(
    sheet: Sheet, labels: Sequence[str], headers: str, line: int, year: int | None = None
) -> Periods:
    """Says what it had to assume. `headers` may name the unit of bare numbers."""
    builder, options = sheet.builder, sheet.builder.options
    stated = stated_start(sheet)
    origin = date_of(stated or options.start or options.today)
    numbers = [found for found in map(numbered, labels) if found]
    given = next((unit for unit, length in _LENGTHS.items() if length == options.unit), None)
    unit = (
        given
        or next((found.unit for found in numbers if found.unit), None)
        or period_unit_in(headers)
        or "day"
    )
    weeks = [found.number for found in numbers] if unit == "week" and not (given or stated) else []
    if _are_calendar_weeks(weeks, options.start):
        unit = "calendar week"
        message = f"Its weeks begin with {weeks[0]}, so they are read as weeks of the year"
        builder.note(line, "calendar-weeks", message, "If they count from the plan's start, give --unit 1w.")
    periods = partial(Periods, labels, origin, calendar=builder.calendar, order=options.date_order, unit=unit)
    has_year = year is not None
    if not (year := year or stated_year(sheet, labels)):
        nearest = periods(origin.year).of(next(iter(labels), ""), origin)
        year = (nearest.first + timedelta(days=3 * (unit == "calendar week")) if nearest else origin).year
    remedy = "" if stated or options.joins else "To begin on another day, give --start."
    if numbers and unit != "calendar week":
        builder.settings.setdefault("start", origin)
        sheet.unit = sheet.unit or _LENGTHS[unit]
        first = f"{unit} 1" if min(found.number for found in numbers) > 1 else "the first"
        message = f"It counts in {unit}s, and {first} is taken to begin on {format_date(origin)}"
        if not any(found.unit for found in numbers) and not (given or period_unit_in(headers)):
            remedy = f"If it counts weeks, give --unit 1w. {remedy}".strip()
        builder.note(line, "numbered-periods", message, remedy)
    elif (
        not has_year
        and any(kind_of(label) != "date" and not re.search(r"20\d\d|'\d\d", label) for label in labels)
        and not (numbers and all(found.year for found in numbers))
    ):
        message = f"It has dates with no year, and the first is taken to be in {year}"
        builder.note(line, "assumed-year", message, "If it is not, write the year in the first of them.")
    return periods(year)


def quiet_periods(sheet: Sheet, labels: Iterable[str], year: int | None = None) -> Periods:
    """For comparing dates. It leaves no note, and changes no setting."""
    builder, today = sheet.builder, sheet.builder.options.today
    return Periods(labels, today, year or today.year, builder.calendar, builder.options.date_order, "day")


def _are_calendar_weeks(weeks: list[int], start: date | None) -> bool:
    """A plan seldom has nothing in its first half year, unless it is part of one that starts long before."""
    if not weeks or weeks[0] <= 26 or max(weeks) > 53:
        return False
    passed = [(week - weeks[0] + 8) % 52 for week in weeks]
    if min(weeks) <= 26:  # they must run on into the next year
        steps = [b - a for a, b in pairwise(passed)]
        if max(weeks) < 50 or 2 * sum(step < 0 for step in steps) > len(steps) or max(passed) > 44:
            return False
        if set(steps) <= {0, 1}:
            return True
    first = min(week for week in weeks if week > 26)
    return not start or (start.isocalendar().week - first + 8) % 52 <= 16  # within eight weeks


def ambiguous(sheet: Sheet, error: AmbiguousDateError, line: int) -> InputError:
    return sheet.builder.refusal("ambiguous-date", cause_and_remedy(error)[0], DATE_ORDER_REMEDY, line)


def period_unit_in(headers: str) -> Unit | None:
    words = [word for word in header_words(headers).split() if len(word) > 1 and word in UNITS]
    return UNITS[words[0]] if words else None


def stated_start(sheet: Sheet) -> date | None:
    rows = [*sheet.titles, sheet.header[:1]]
    in_one_cell = (cell.partition(":")[::2] for cells in rows for cell in cells)
    for label, text in chain(*map(pairwise, rows), in_one_cell):
        with suppress(ValueError):
            if _PROJECT_START.fullmatch(label):
                return Dates([text.strip()], sheet.builder.options.date_order).parse(text.strip())
    return None


def band_titles(sheet: Sheet, timeline: Timeline) -> str:
    """The text above and in a band, which may name its unit. The nearest comes first."""
    rows = [(line, cells) for line, cells in sheet.top if line <= max(timeline.lines)]
    over = (
        cells[timeline.columns.start :][:1] for line, cells in rows if line == timeline.scales[0].line - 1
    )
    own = (cells for line, cells in rows if line == timeline.scales[0].line)
    return " ".join(cell for cells in (*over, *own, *(cells for _, cells in rows)) for cell in cells)
