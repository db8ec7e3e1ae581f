"""Rewrites a typed table's weeks, months, ranges and dates without a year as whole dates."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from itertools import islice, pairwise

from npi.formats.plans.table.cells import unit_in
from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.periods import (
    ISO_DATE,
    WEEK_OF,
    Period,
    Periods,
    ends_of,
    is_span,
    is_week_and_day,
    kind_of,
    near_finish,
    numbered,
    without_remark,
)
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.sheet_periods import (
    DATE_ORDER_REMEDY,
    ambiguous,
    band_titles,
    period_unit_in,
    periods_for,
    quiet_periods,
    stated_start,
)
from npi.formats.plans.table.years import in_year_of_weekdays, weekday_in
from npi.model.dates import AmbiguousDateError, Dates, date_of
from npi.model.formatting import format_date
from npi.model.plan.duration import Duration
from npi.model.plan.worktime import WorkTime, wall_time

AWAITED = re.compile(r"(?i)tb[acd]\.?|\?+|undecided|unknown|pending|on ?going|not (yet|started|set)|none yet")
_NOT_YET = re.compile(rf"{AWAITED.pattern}|date|0|-1|00:00:00|dd\W+m+\W+y+|mm\W+dd\W+y+")
_REMARK = re.compile(r"(?i)on.?going\b\D+|[^\W\d]+(?: [^\W\d]+){2}\D*")
_TWO_WORDS = re.compile(r"[^\W\d]+ [^\W\d]+")
_RELATIVE = re.compile(r"(?i)now|today|asap|soon|later|daily|weekly|monthly|continuous|present|done")
_DASHED = re.compile(r"(\d\d?)-(\d\d?)")
_OFFSET = re.compile(r"\b(since|offset|(days|weeks) (from|after))\b")
_HOURS = re.compile(r"[0-9]{1,4}(\.[0-9]{1,2})?")
_YEAR_FIRST = re.compile(r"\d\d[/.]\d\d?[/.]\d")
_OTHER_CALENDAR = re.compile(r"(?:1[34]|25)\d\d(?:[-/.]\d\d?){2}|(?:\d\d?[-/.]){2}(?:1[34]|25)\d\d")
_FIELDS = ("start", "finish", "due", "deadline")
_SAMPLE = 50
_MONDAY, _FRIDAY, _SUNDAY = 0, 4, 6
_RECORDED = ("baseline_finish", "actual_start", "actual_finish")


def rewrite_dates(sheet: Sheet) -> None:
    weeks = {field: _weeks_and_days(sheet, field) for field in _FIELDS}
    _strip_remarks(sheet)
    typed = {text for field in _FIELDS for text in sheet[field]}
    _rewrite_planned_dates(sheet)
    _fill_weeks(sheet, weeks)
    _rewrite_recorded_dates(sheet, typed)


def _weeks_and_days(sheet: Sheet, field: str) -> dict[int, str]:
    """By row. A milestone's `WW9 (3/1)` means that day."""
    texts = (
        text for text in set(sheet[field]) if WEEK_OF.match(text) or (sheet.is_dated and text[-1:] == ")")
    )
    weeks = set(filter(is_week_and_day, texts))
    return {n: text for n, text in enumerate(sheet[field]) if text in weeks} if weeks else {}


def _fill_weeks(sheet: Sheet, typed: dict[str, dict[int, str]]) -> None:
    """Days in brackets name whole weeks if most are the same first or last day of one."""
    if not any(typed.values()):
        return
    dates = Dates(
        filter(None, (text for field in typed for text in sheet[field])), sheet.builder.options.date_order
    )
    days = {}
    for field, texts in typed.items():
        for n in texts:
            with suppress(ValueError):  # it is reported later
                days[field, n] = date_of(dates.parse(sheet[field][n]))
    counts = Counter(day.weekday() for day in days.values())
    usual = [
        each for each, count in counts.items() if 3 * count > 2 * len(days) and not _MONDAY < each < _FRIDAY
    ]
    for field, texts in typed.items():
        column, moved = list(sheet[field]), []
        for n, text in texts.items():
            if (day := days.get((field, n))) and (WEEK_OF.match(text) or day.weekday() in usual):
                meant = _end_of_week(text, day, field == "start")
                if meant != day:
                    column[n] = meant.isoformat()
                    moved.append(n)
        if moved:
            sheet.rewrite(field, column)
            end = "Monday" if field == "start" else "Friday"
            message = (
                f'"{texts[moved[0]]}" under "{sheet.title(field)}" names a week, and is read as its {end}'
            )
            sheet.builder.note(sheet.lines[moved[0]], "whole-weeks", message, "For one day, write only that.")


def _end_of_week(text: str, day: date, is_start: bool) -> date:
    """The first or last working day of the week that `day` stands for."""
    if WEEK_OF.match(text):
        return day if is_start else day + timedelta(days=(_FRIDAY - day.weekday()) % 7)
    monday, week = day - timedelta(days=day.weekday()), numbered(text)
    if day.weekday() == _SUNDAY and week and week.number != day.isocalendar().week:
        monday += timedelta(weeks=1)  # its week begins on Sunday
    return monday + timedelta(days=_MONDAY if is_start else _FRIDAY)


def _rewrite_recorded_dates(sheet: Sheet, planned: set[str]) -> None:
    """An actual date or a baseline with no year lies near its row's own date."""
    for field in _RECORDED:
        written = set(filter(_lacks_its_year, set(sheet[field])))
        if not written:
            continue
        periods = quiet_periods(sheet, filter(kind_of, written | planned))
        days = [
            _recorded_day(sheet, periods, field, n) if text in written else text
            for n, text in enumerate(sheet[field])
        ]
        if read := [n for n, text in enumerate(sheet[field]) if text != days[n]]:
            message = f'"{sheet[field][read[0]]}" under "{sheet.title(field)}" is read as {days[read[0]]}'
            remedy = "Each such date takes the year nearest to its row's. If that is wrong, write the year."
            sheet.builder.note(sheet.lines[read[0]], "recorded-year", message, remedy)
        sheet.rewrite(field, days)


def _recorded_day(sheet: Sheet, periods: Periods, field: str, row: int) -> str:
    """Its own text, if no year can be found for it."""
    text = sheet[field][row]
    ends = ("start", "finish", "due") if field == "actual_start" else ("finish", "due", "start")
    near = next((sheet[end][row] for end in ends if kind_of(sheet[end][row]) == "date"), "")
    with suppress(AmbiguousDateError):  # it is then reported as no date
        if (planned := periods.of(near)) and (period := periods.of(text, planned.first)):
            if field == "actual_finish" and near == sheet["start"][row]:
                period = periods.of(text, near_finish(planned)) or period
            return (period.first if field == "actual_start" else periods.last_working_day(period)).isoformat()
    return text


def _lacks_its_year(text: str) -> bool:
    week = numbered(text)
    return kind_of(text) == "day and month" or bool(week and week.unit == "calendar week")


def _rewrite_planned_dates(sheet: Sheet) -> None:
    fields = [field for field in _FIELDS if field in sheet]
    if sheet.is_dated and any(max(map(int, found.groups())) > 12 for found in _dashed(sheet, fields)):
        for field in fields:  # as a start, 13-9 is a day and no range
            sheet.rewrite(
                field, [text.replace("-", "/") if _DASHED.fullmatch(text) else text for text in sheet[field]]
            )
    texts = {text for field in fields for text in sheet[field]} - {""}
    _refuse_other_calendars(sheet, texts)
    if all(map(ISO_DATE.fullmatch, texts)):
        return
    _ask_if_year_is_first(sheet, texts)
    if ranges := {text: ends for text in texts if not kind_of(text) and (ends := _span_ends(text))}:
        for field in fields:
            sheet.rewrite(field, [ranges.get(text, (text, text))[field != "start"] for text in sheet[field]])
        texts = {text for field in fields for text in sheet[field]} - {""}
    _clear_remarks(sheet, fields)
    if all(map(_HOURS.fullmatch, texts)) and _starts_are_hours(sheet):
        _rewrite_hours(sheet, fields)
        return
    counts = sum(kind_of(text) == "number" for text in texts) > sum(kind_of(text) == "date" for text in texts)
    from_zero = counts and not _zero_is_unfilled(sheet)
    blank = {text for text in texts if _NOT_YET.fullmatch(text) and not (from_zero and text == "0")}
    for field in fields if blank else ():
        sheet.rewrite(field, ["" if text in blank else text for text in sheet[field]])
    usual = (None, "date") if counts else (None, "date", "number")
    if written := {text for text in texts - blank if kind_of(text) not in usual}:
        try:
            _rewrite(sheet, fields, written)
        except AmbiguousDateError as error:
            raise ambiguous(sheet, error, sheet.table.header_line) from None


def _strip_remarks(sheet: Sheet) -> None:
    for field in (*_FIELDS, *_RECORDED):
        marked = (text for text in set(sheet[field]) if text[:1] in "~wW" or text[-1:] in ")*?")
        plain = {text: day for text in marked if (day := without_remark(text)) != text}
        if remarks := {text for text in plain if not WEEK_OF.match(text)}:
            row = next(n for n, text in enumerate(sheet[field]) if text in remarks)
            text = sheet[field][row]
            message = (
                f'"{text}" under "{sheet.title(field)}" is read as {plain[text]}. No such remark is kept'
            )
            sheet.builder.note(sheet.lines[row], "remark-in-date", message)
        if plain:
            sheet.rewrite(field, [plain.get(text, text) for text in sheet[field]])


def _span_ends(text: str) -> tuple[str, str] | None:
    """Of `Dec 10-12`, which would pass for a day in 2012."""
    return ends_of(text) if is_span(text) else None


def _refuse_other_calendars(sheet: Sheet, texts: set[str]) -> None:
    if 2 * len(found := list(filter(_OTHER_CALENDAR.fullmatch, texts))) > len(texts):
        message = f'Its dates, such as "{min(found)}", seem to be of the Persian, Islamic or Thai calendar'
        remedy = "Which days are they in the Gregorian calendar? Write them like 2027-03-01."
        raise sheet.builder.refusal("other-calendar", message, remedy, sheet.table.header_line)


def _ask_if_year_is_first(sheet: Sheet, texts: set[str]) -> None:
    found = list(filter(_YEAR_FIRST.fullmatch, texts))
    if len(found) > max(1, len(texts) / 10) and not sheet.builder.options.date_order:
        message = f'Its dates, such as "{min(found)}", may have the year first'
        raise sheet.builder.refusal("ambiguous-date", message, DATE_ORDER_REMEDY, sheet.table.header_line)


def _clear_remarks(sheet: Sheet, fields: list[str]) -> None:
    """A phrase such as "at the end of term" is no mistyped date, and its row awaits one."""
    twice = {start for start, end in zip(sheet["start"], sheet["finish"], strict=True) if start == end}
    words = {text for text in twice if text.isalpha() and not (kind_of(text) or _NOT_YET.fullmatch(text))}
    for field in fields:
        remarks = {text for text in set(sheet[field]) if text in words or _REMARK.fullmatch(text[:500])}
        remarks = {text for text in remarks if not kind_of(text)}  # "end of May"
        if sheet.is_dated:
            remarks |= {text for text in set(sheet[field]) if _RELATIVE.fullmatch(text)}
        if field != "start":  # such as "en cours", beside a start that places its row
            ends = {text for start, text in zip(sheet["start"], sheet[field], strict=True) if kind_of(start)}
            words_only = filter(_TWO_WORDS.fullmatch, ends)
            remarks |= {text for text in words_only if not (kind_of(text) or _NOT_YET.fullmatch(text))}
        if remarks and any(kind_of(text) == "date" for text in sheet[field]):
            for line, text in zip(sheet.lines, sheet[field], strict=True):
                if text in remarks:
                    message = f'"{text[:60]}" under "{sheet.title(field)}" is not a date'
                    sheet.builder.warn(line, "bad-value", message, "It is not used.")
            sheet.rewrite(field, ["" if text in remarks else text for text in sheet[field]])


def _zero_is_unfilled(sheet: Sheet) -> bool:
    """Under a band that counts from 1, a row with a start of 0 and no length."""
    rows = zip(sheet["start"], sheet["duration"], sheet["finish"], strict=True)
    unfilled = all({length, end} <= {"", "0"} for start, length, end in rows if start == "0")
    return unfilled and sheet.timeline is not None and sheet.timeline.labels[0] == "1"


def _dashed(sheet: Sheet, fields: list[str]) -> Iterable[re.Match[str]]:
    return filter(None, map(_DASHED.fullmatch, {text for field in fields for text in sheet[field]}))


def _starts_are_hours(sheet: Sheet) -> bool:
    """By their header, or since each row starts when the hours of the row above are over."""
    if unit := unit_in(sheet.title("start")):
        return unit == "h"
    rows = [
        row for row in zip(sheet["start"], sheet["duration"], strict=True) if all(map(_HOURS.fullmatch, row))
    ]
    following = sum(
        float(start) + float(length) == float(then) for (start, length), (then, _) in pairwise(rows)
    )
    return unit_in(sheet.title("duration")) == "h" and 2 * following > len(rows)


def _rewrite_hours(sheet: Sheet, fields: list[str]) -> None:
    """A chart that numbers its working hours."""
    builder = sheet.builder
    origin = date_of(stated_start(sheet) or builder.options.start or builder.options.today)
    worktime, first = WorkTime(builder.calendar, origin), 0 if "0" in sheet["start"] else 1

    def moment(field: str, hours: float) -> str:
        # Work begins as its first minute does, and not at the close of the day before.
        minutes = 60 * (hours - first) + 1 if field == "start" else 60 * hours
        end = worktime.after_work(worktime.as_start(origin), round(minutes))
        return wall_time(end - (field == "start")).isoformat()

    for field in fields:
        sheet.rewrite(field, [text and moment(field, float(text)) for text in sheet[field]])
    builder.settings.setdefault("start", origin)
    sheet.unit, sheet.from_periods = Duration(1, "h"), True
    message = f"It counts in working hours, and the first is taken to begin on {format_date(origin)}"
    builder.note(sheet.table.header_line, "numbered-periods", message)


def _rewrite(sheet: Sheet, fields: list[str], written: set[str]) -> None:
    headers = " ".join(map(sheet.title, (*fields, "duration")))
    if not period_unit_in(headers) and sheet.timeline:
        headers = band_titles(sheet, sheet.timeline)
    labels = [text for field in fields for text in sheet[field] if text in written or kind_of(text) == "date"]
    periods = periods_for(sheet, labels, headers, sheet.table.header_line)
    periods = in_year_of_weekdays(sheet, periods, labels, partial(_with_weekdays, sheet, fields))
    periods.from_zero |= bool(_OFFSET.search(header_words(sheet.title("start"))))
    starts = periods.in_order(sheet["start"])
    ends_before = _ends_are_exclusive(sheet, periods)
    for field in fields:
        column = sheet[field]
        if field == "start" or "start" not in sheet:
            found = starts if field == "start" else periods.in_order(column)
        else:
            found = [periods.of(text, near_finish(start)) for text, start in zip(column, starts, strict=True)]
        if "start" not in sheet:  # a milestone in a week or a month falls within its work
            found = [period and Period(period.first, periods.last_working_day(period)) for period in found]
        days = [
            period and _day(period, field, ends_before and numbered(text) is not None, start)
            for text, period, start in zip(column, found, starts, strict=True)
        ]
        cells = zip(column, days, strict=True)
        sheet.rewrite(field, [day.isoformat() if day and text in written else text for text, day in cells])
    sheet.from_periods = any(kind_of(text) != "day and month" for text in written)


def _with_weekdays(sheet: Sheet, fields: list[str], periods: Periods) -> list[tuple[Period | None, int]]:
    texts = [
        text for row in islice(zip(*(sheet[field] for field in fields), strict=True), _SAMPLE) for text in row
    ]
    named = zip(periods.in_order(texts), map(weekday_in, texts), strict=True)
    return [(period, weekday) for period, weekday in named if period and weekday is not None]


def _day(period: Period, field: str, exclusive: bool, start: Period | None) -> date:
    if field == "start":
        return period.first
    if exclusive and start:
        return max(start.first, period.first - timedelta(days=1))
    return period.last


def _ends_are_exclusive(sheet: Sheet, periods: Periods) -> bool:
    """Start 2, duration 2, end 4: the task is over when period 4 begins."""
    rows = zip(sheet["start"], sheet["duration"], sheet["finish"], strict=True)
    whole = [[found.number for found in map(numbered, row) if found] for row in rows]
    fits = [start + length == end for start, length, end in (row for row in whole if len(row) == 3)]
    if fits:
        return 2 * sum(fits) > len(fits)
    return periods.from_zero and all(row[0] != row[1] for row in whole if len(row) == 2)


def split_ranges(sheet: Sheet, place: int) -> None:
    """One column that holds both ends, or the one period that a task takes."""
    column = sheet.column(place)
    ends = [
        (text, "" if kind_of(text) in ("date", "day and month", None) and not is_week_and_day(text) else text)
        if kind_of(text) not in (None, "numbered") or not (pair := ends_of(text))
        else pair
        for text in column
    ]
    sheet.assign("start", [place])
    sheet.rewrite("start", [first for first, _ in ends])
    sheet.add("finish", sheet.header[place], [last for _, last in ends])
