"""Works out what a typed column of durations counts: working days, calendar days, hours or points."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from math import ceil

from npi.formats.plans.builder import Row, described
from npi.formats.plans.table.cells import unit_in
from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.row_names import listed_lines
from npi.formats.plans.table.sheet import Sheet
from npi.model.dates import date_of
from npi.model.plan.duration import Duration

Span = tuple[Row, date, date]
Measure = Callable[[date, date], int]
"""The working minutes from a start to a finish."""

CALENDAR_DAYS = "counts calendar days"
_WORKING = re.compile(r"\b(work\w*|business|net\w*|wd)\b")
_KEEP_THEM = "To go by it as working days, give --unit 1d."


def calendar_days(length: Duration) -> float | None:
    days = {"d": 1, "w": 7}.get(length.unit)
    return length.amount * days if days else None


def overruled_by_dates(sheet: Sheet, spans: Sequence[Span], measure: Measure, tolerated: float) -> str:
    """How the rows' own dates show that their durations are not working time, if they do. It says so.

    `tolerated` is the share of the rows whose dates may be out of date.
    """
    per_day, working, calendar, weeks, rows = sheet.builder.minutes_per_day, 0, 0, 0, 0
    for row, start, finish in spans:
        if not row["estimate"].amount and start == finish:
            continue
        apart, rows = finish.toordinal() - start.toordinal(), rows + 1
        working += row["estimate"].minutes(per_day) == measure(start, finish)
        calendar += calendar_days(row["estimate"]) in (apart, apart + 1)
        weeks += row["estimate"].unit == "d" and abs(7 * row["estimate"].amount - apart) <= 3
    if calendar > working and 2 * calendar >= rows:
        cause = CALENDAR_DAYS
        _warn_of_misfits(sheet, spans)
    elif weeks > working and 2 * weeks >= rows:
        cause = "counts weeks"
    elif rows - working > max(3 * tolerated, rows * tolerated):
        cause = "is not the working time between the dates"
    else:
        return ""
    message = f'"{sheet.title("duration")}" {cause}, so a row with two dates takes its length from them'
    sheet.builder.note(sheet.table.header_line, "length-from-dates", message, _KEEP_THEM)
    return cause


def keep_own_dates(sheet: Sheet, spans: Sequence[Span], measure: Measure) -> None:
    """With no links, nothing but a row's dates draws its bar. Its days may leave out holidays."""
    per_day, line_of = sheet.builder.minutes_per_day, _lines(sheet)
    off = [
        row
        for row, start, finish in spans
        if row["estimate"].amount
        and date_of(start) <= date_of(finish)
        and abs(row["estimate"].minutes(per_day) - measure(start, finish)) >= per_day
        and row["estimate"].unit in ("d", "w", "mo")
    ]
    for row in off:
        del row["estimate"]
    if lines := [line_of[id(row)] for row in off]:
        rows = listed_lines(lines)
        message = (
            f'Where "{sheet.title("duration")}" does not fit a row\'s dates, the dates are used ({rows})'
        )
        sheet.builder.note(lines[0], "length-from-dates", message, _KEEP_THEM)


def _lines(sheet: Sheet) -> dict[int, int]:
    return {id(row): line for row, line in zip(sheet.builder.rows, sheet.lines, strict=True)}


def _warn_of_misfits(sheet: Sheet, spans: Sequence[Span]) -> None:
    """Where the other rows agree, one of this row's cells is probably mistyped."""
    line_of = _lines(sheet)
    for row, start, finish in spans:
        apart, stated = finish.toordinal() - start.toordinal(), calendar_days(row["estimate"])
        if stated and apart > 2 * stated + 7:
            message = f"{described(row)} lasts {row['estimate']}, but its dates are {apart:,} days apart"
            sheet.builder.warn(line_of[id(row)], "dates-apart", message, "The dates are used. Check them.")


def counts_weeks(sheet: Sheet, starts: Sequence[tuple[Row, date]]) -> bool:
    """Most rows start that many weeks after the row above. If so, it says so."""
    weeks = sum(
        row["estimate"].unit == "d"
        and 0 < 7 * row["estimate"].amount == following.toordinal() - start.toordinal()
        for (row, start), (_, following) in pairwise(starts)
    )
    is_bare = not unit_in(sheet.title("duration")) and not any(map(str.isalpha, "".join(sheet["duration"])))
    if found := is_bare and sheet.timeline is not None and 2 * weeks > max(4, len(starts)):
        message = f'"{sheet.title("duration")}" is read as weeks, since its rows follow one another by them'
        sheet.builder.note(sheet.table.header_line, "weeks", message, _KEEP_THEM)
    return found


def counts_calendar_days(
    sheet: Sheet, starts: Sequence[tuple[Row, date]], measure: Measure, linked: bool
) -> bool:
    """With no finishes, its bars or the start of each next row may show it. It says which it took."""
    if _WORKING.search(header_words(sheet.title("duration"))) or any(
        row["estimate"].unit != "d" for row, _ in starts
    ):
        return False
    per_day, working, calendar = sheet.builder.minutes_per_day, 0, 0
    for (row, start), (_, following) in pairwise(starts):
        if start.toordinal() < following.toordinal() and not isinstance(following, datetime):
            working += row["estimate"].minutes(per_day) == measure(start, following - timedelta(days=1))
            calendar += row["estimate"].amount == following.toordinal() - start.toordinal()
    days_off = {date_of(day) for _, day in starts if not measure(date_of(day), date_of(day))}
    if calendar > working + 1:
        cause = "its rows follow one another by them"
    elif linked:
        return False
    elif len(days_off) > 2 and _shows_weekends(sheet):
        cause = "its rows start on days off too"
    elif working <= calendar + 1 and (_shows_weekends(sheet) or sheet.styles.has_bar_chart):
        cause = "its bars run through weekends"
    else:
        if _shows_weekends(sheet) or any(
            _meets_a_day_off(row["estimate"], day, measure) for row, day in starts
        ):
            since = ", since its rows follow by them" if working > calendar + 1 else ""
            message = f'"{sheet.title("duration")}" is read as working days{since}'
            remedy = "If it counts calendar days, give --unit 1ed."
            sheet.builder.note(sheet.table.header_line, "working-days", message, remedy)
        return False
    message = f'"{sheet.title("duration")}" is read as calendar days, since {cause}'
    sheet.builder.note(sheet.table.header_line, "calendar-days", message, _KEEP_THEM)
    return True


def _meets_a_day_off(length: Duration, start: date, measure: Measure) -> bool:
    days = (date_of(start) + timedelta(days=n) for n in range(min(7, ceil(length.amount))))
    return any(not measure(day, day) for day in days)


def _shows_weekends(sheet: Sheet) -> bool:
    """Its band has Saturdays, or whole weeks to a column."""
    if not (timeline := sheet.timeline):
        return False
    band = (cells[timeline.columns.start :] for line, cells in sheet.top if line in timeline.lines)
    if any(sum(cell.lower() in ("s", "sa", "sat", "sun") for cell in cells) > 1 for cells in band):
        return True
    days = [date.fromisoformat(text) for text in timeline.labels if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
    by_week = timeline.scales[0].kind == "date" and len(days) == len(timeline.columns)
    return len({day.weekday() for day in days}) in ((1, 7) if by_week else (7,))
