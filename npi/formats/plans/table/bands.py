"""Puts a chart's band on the calendar, and asks if it cannot."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from npi.formats.plans.table.periods import DAY_KINDS, Period, Periods, ends_of, kind_of, month_of, numbered
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.sheet_periods import (
    ambiguous,
    band_titles,
    period_unit_in,
    periods_for,
)
from npi.formats.plans.table.timeline import Scale, Timeline, running_on
from npi.formats.plans.table.years import in_year_of_weekdays, weekday_in
from npi.model.dates import AmbiguousDateError, Dates, date_of
from npi.model.formatting import format_date, truncated_list

_OTHER_UNIT = re.compile(r"(?i)(?:time )?\(?(?:in )?(seconds|minutes|mins|hours|quarters|years)\)?")
_MAX_WEEKS = 14
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")


def band_periods(sheet: Sheet, timeline: Timeline, year: int | None = None) -> Periods | None:
    """None if the band is unclear. It then asks, unless the user has said what a column stands for."""
    line = timeline.scales[0].line
    try:
        periods = periods_for(sheet, timeline.labels, band_titles(sheet, timeline), line, year)
        periods = periods if year else _in_year_of_weekdays(sheet, timeline, periods)
        found = periods.in_order(timeline.labels)
    except AmbiguousDateError as error:
        sheet.builder.diagnostics += ambiguous(sheet, error, line).diagnostics
        return None
    if _is_unclear(sheet, timeline, found):
        return None
    _warn_of_labels(sheet, timeline, found)
    return periods


def _in_year_of_weekdays(sheet: Sheet, timeline: Timeline, periods: Periods) -> Periods:
    weekdays = _weekdays(sheet, timeline)
    ranges = {label: ends_of(label) for label in timeline.scales[0].labels.values() if not kind_of(label)}

    def named(each: Periods) -> list[tuple[Period | None, int]]:
        days = timeline.days(each)
        return [(days[n], weekday) for n, weekday in weekdays.items() if n in days]

    def mondays(each: Periods) -> list[tuple[Period | None, int]]:
        """A range of five days, such as Oct 8-12, is a working week."""
        ends = each.in_order([end for pair in ranges.values() for end in pair or ()])
        pairs = zip(ends[::2], ends[1::2], strict=True)
        weeks = [first for first, last in pairs if first and last and (last.last - first.first).days == 4]
        # Some countries work from Sunday, but that is no reason to go back years.
        begins = 6 if abs(each.year - periods.year) < 2 and weeks and weeks[0].first.weekday() == 6 else 0
        return [(week, begins) for week in weeks] if 2 * len(weeks) > len(timeline.labels) else []

    if weekdays or any(ranges.values()):
        return in_year_of_weekdays(sheet, periods, timeline.labels, named if weekdays else mondays)
    return periods


def _weekdays(sheet: Sheet, timeline: Timeline) -> dict[int, int]:
    """By column."""
    rows = (enumerate(cells) for line, cells in sheet.top if line in timeline.lines)
    found = ((n, weekday_in(cell)) for row in rows for n, cell in row if n in timeline.columns)
    return {n: weekday for n, weekday in found if weekday is not None}


def with_months(sheet: Sheet, timeline: Timeline) -> Timeline:
    """Numbers such as 30, 31, 1, 2 are days of months that the band does not name."""
    scale, options, titles = timeline.scales[0], sheet.builder.options, band_titles(sheet, timeline)
    if timeline.of_weekdays:
        return _from_first_weekday(sheet, timeline)
    named = _month_above(sheet, timeline)
    if scale.kind != "number" or options.unit or not (named or period_unit_in(titles) in (None, "day")):
        return timeline
    numbers = list(scale.numbers.values())
    origin = date_of(options.start or options.today)
    stated: list[date] = []
    for text in _DATE.findall(titles):
        with suppress(ValueError):
            stated.append(Dates([text], options.date_order).parse(text))
    if named:
        month = periods_for(sheet, [named], "", scale.line).of(named)
        stated[:0] = [month.first + timedelta(days=numbers[0] - 1)] if month else []
    turns = any(before >= 28 and number == 1 for before, number in pairwise(numbers))
    months = (month_of(origin.year, origin.month + n).first for n in range(24 if turns else 0))
    for first in (*stated, *(month + timedelta(days=numbers[0] - 1) for month in months)):
        days = [first + timedelta(days=n) for n in range(len(numbers))]
        if [day.day for day in days] == numbers and (turns or named or numbers[0] > 1):
            if not (named and first in stated):
                message = f"Its band names no month, and is taken to begin on {format_date(first)}"
                remedy = "" if first in stated else "To begin in another month, give --start."
                sheet.builder.note(scale.line, "assumed-month", message, remedy)
            labels = dict(zip(scale.labels, map(date.isoformat, days), strict=True))
            return replace(timeline, scales=[Scale(scale.line, "date", labels), scale])
    return timeline


def _from_first_weekday(sheet: Sheet, timeline: Timeline) -> Timeline:
    scale, options = timeline.scales[0], sheet.builder.options
    origin, first = date_of(options.start or options.today), min(scale.numbers.values())
    begins = origin + timedelta(days=(first - 1 - origin.weekday()) % 7)
    message = f"Its band names only weekdays, and is taken to begin on {format_date(begins)}"
    sheet.builder.note(scale.line, "assumed-month", message, "To begin in another week, give --start.")
    labels = {n: (begins + timedelta(days=number - first)).isoformat() for n, number in scale.numbers.items()}
    return replace(timeline, scales=[Scale(scale.line, "date", labels)])


def _month_above(sheet: Sheet, timeline: Timeline) -> str:
    """Of a chart that has only one. Fewer numbers could be the weeks of a month or a quarter."""
    above = sheet.top_row(timeline.scales[0].line - 1)
    titles = list(filter(None, above[timeline.columns.start : timeline.columns.stop]))
    is_month = len(titles) == 1 and kind_of(titles[0]) == "month" and len(timeline.labels) > _MAX_WEEKS
    return titles[0] if is_month else ""


def date_by_band(sheet: Sheet) -> None:
    """Starts and lengths may count the columns of a band that also says what each stands for."""
    timeline, starts = sheet.timeline, [numbered(text) for text in sheet["start"] if text]
    if not timeline or sheet.is_dated or sheet.builder.options.unit or "duration" not in sheet:
        return
    if not starts or not all(each and not each.unit for each in starts):
        return
    timeline = with_months(sheet, timeline) if _month_above(sheet, timeline) else timeline
    if not (counted := next((scale for scale in timeline.scales[1:] if scale.kind == "number"), None)):
        return
    numbers = list(counted.numbers.values())
    if timeline.scales[0].kind in ("number", "numbered") and len(timeline.labels) == len(numbers):
        return
    if len(set(numbers)) < len(numbers) or not (periods := band_periods(sheet, timeline)):
        return
    days = timeline.days(periods)
    day_of = {number: days[n] for n, number in counted.numbers.items() if n in days}
    ends, is_daily = [], all(first == last for first, last in days.values())
    for start, length in zip(sheet["start"], sheet["duration"], strict=True):
        first, count = (found.number if (found := numbered(text)) else 0 for text in (start, length))
        if not (first and count):
            ends.append((day_of[first].first.isoformat() if first in day_of else "", ""))
        elif {first, first + count - 1} <= day_of.keys():
            ends.append((day_of[first].first.isoformat(), day_of[first + count - 1].last.isoformat()))
        elif first in day_of and is_daily:  # it outruns the band
            begins = day_of[first].first
            ends.append((begins.isoformat(), (begins + timedelta(days=count - 1)).isoformat()))
        else:
            return  # its numbers are not the band's
    message = f'"{sheet.title("start")}" and "{sheet.title("duration")}" count the columns of this band'
    sheet.builder.note(
        counted.line, "numbered-periods", message, "If they count working days, give --unit 1d."
    )
    sheet.rewrite("start", [first for first, _ in ends])
    sheet.add("finish", sheet.title("duration"), [last for _, last in ends])
    sheet.from_periods = not is_daily
    sheet.rewrite("duration", [""] * len(ends))


def _is_unclear(sheet: Sheet, timeline: Timeline, found: list[Period | None]) -> bool:
    scale = timeline.scales[0]
    rows = (cells for line, cells in sheet.top if scale.line - 2 <= line <= scale.line)
    titles = (cell for cells in rows for cell in cells[timeline.columns.start :])
    unit = next(filter(None, map(_OTHER_UNIT.fullmatch, titles)), None)
    read = [(n, period) for n, period in zip(scale.labels, found, strict=True) if period]
    backs = [n for (_, before), (n, period) in pairwise(read) if period.first < before.first]
    is_answered, days = bool(sheet.builder.options.unit), [period.first for _, period in read]
    is_even = len({following - day for day, following in pairwise(running_on(days))}) == 1
    if len(backs) > 1 and not (is_even and scale.kind in DAY_KINDS):
        columns = truncated_list([str(n + 1) for n in backs])
        message = f"The band above its bars goes back in time, in the columns {columns}"
    elif timeline.is_counted and not is_answered:
        message = "It has painted bars, but no row of dates, weeks or months above them that can be read"
    elif unit and scale.kind == "number" and not is_answered:
        message = f"The band above its bars counts in {unit[1].lower()}"
    else:
        return False
    if not is_answered:
        remedy = "What does one column stand for? Give --unit 1d, 1w, 1mo or 12mo, or add Start and End."
        sheet.builder.error(scale.line, "unclear-band", message, remedy)
    return True


def _warn_of_labels(sheet: Sheet, timeline: Timeline, found: list[Period | None]) -> None:
    if lost := next((label for label, period in zip(timeline.labels, found, strict=True) if not period), ""):
        message = f'"{lost}" cannot be read as the other dates of this row are, so its days are a guess'
        sheet.builder.warn(timeline.scales[0].line, "mistyped-date", message, "Write it like 2027-03-01.")
    read = [period.first for period in found if period]
    for typed, day in zip(read, running_on(read), strict=True):
        if typed != day:
            message = f"The dates of this row run on, so {format_date(typed)} is read as {format_date(day)}"
            sheet.builder.warn(timeline.scales[0].line, "mistyped-date", message, "Correct it in the file.")
            return
