"""What a table's dates do: they start the plan, hold tasks back, give lengths, or are only compared."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from math import ceil

from npi.formats.parsed_plan import StoredDates
from npi.formats.plans.builder import PlanBuilder, Row, described
from npi.formats.plans.outline import with_descendants
from npi.formats.plans.table import cells
from npi.formats.plans.table.dated_links import fit_links
from npi.formats.plans.table.dialects import ASANA, OWN, PLAIN, SMARTSHEET
from npi.formats.plans.table.lengths import (
    CALENDAR_DAYS,
    Measure,
    counts_calendar_days,
    counts_weeks,
    keep_own_dates,
    overruled_by_dates,
)
from npi.formats.plans.table.row_names import listed_lines
from npi.formats.plans.table.values import Values
from npi.model.dates import Dates, date_of
from npi.model.formatting import format_date, pluralize
from npi.model.plan.calendar import clock_time, shift_minutes
from npi.model.plan.duration import MAX_YEARS, ZERO, Duration, parse_duration
from npi.model.plan.worktime import BITS, WorkTime, wall_minutes, wall_time

_DIRECT = ("deadline", "actual_start", "actual_finish", "resume", "baseline_finish", "promised")
_DATE_FIELDS = ("start", "finish", "due", "constraint_date", "forecast_start", "forecast_finish", *_DIRECT)

_MAX_DEPTH = 20
_EARLY = timedelta(days=240)

_Columns = dict[str, list[date | None]]


@dataclass
class _Dated:
    row: Row
    line: int
    start: date | None
    finish: date | None
    due: date | None
    manual: bool
    summary: bool
    linked: bool
    """It, or a summary above it, has a predecessor."""
    on_day_off: bool = False


def read_dates(values: Values) -> None:
    builder, sheet = values.builder, values.sheet
    if not any(field in sheet for field in (*_DATE_FIELDS, "constraint")):
        return
    dates = Dates(
        (cell for field in _DATE_FIELDS for cell in set(sheet[field]) if cell), builder.options.date_order
    )
    read = {field: values.of(field, partial(_moment, dates)) for field in _DATE_FIELDS}
    if values.dialect.schedules:
        read = in_our_hours(builder, read)
    if sheet.mostly_dated:
        _drop_early_actual_finishes(builder, read)
        _note_actual_starts(builder, read)
    for field in _DIRECT:
        values.put(field, read[field])
    _read_constraints(values, read["constraint_date"])
    summaries, linked = {row.get("parent") for row in builder.rows}, _linked(builder.rows)
    columns = zip(
        builder.rows, builder.lines, read["start"], read["finish"], read["due"], sheet["mode"], strict=True
    )
    rows = [
        _Dated(
            row, line, start, finish, due, cells.is_manual(mode), row["id"] in summaries, row["id"] in linked
        )
        for row, line, start, finish, due, mode in columns
    ]
    worktime = WorkTime(builder.calendar, builder.options.today)
    measure = cache(partial(_working_minutes, worktime))
    if values.dialect in (PLAIN, SMARTSHEET) and "start" in sheet and not builder.options.unit:
        _go_by_dates(values, rows, measure)
    if sheet.mostly_dated:
        _make_milestones(values, rows)
        _free_from_headings(values, rows)
    if values.dialect.typed_dates or (values.dialect is PLAIN and not sheet.from_periods):
        _note_days_off(values, rows, measure)
    for each in rows:
        _settle_finish(values, each, worktime)
    if values.dialect is PLAIN and sheet.mostly_dated:
        _compare_rows(builder, rows, worktime, measure)
    if values.dialect.typed_dates:
        _free_from_headings(values, rows)  # only now, since a parent's dates may give its tasks a length
    _settle_plan_start(values, rows)
    for each in rows:
        _place(values, each)
    _keep_stored_dates(values, rows, read)


def _drop_early_actual_finishes(builder: PlanBuilder, read: _Columns) -> None:
    """The row's own dates place it."""
    for n, (start, finish) in enumerate(zip(read["actual_start"], read["actual_finish"], strict=True)):
        if start and finish and date_of(finish) < date_of(start):
            message = (
                f"{described(builder.rows[n])} actually finishes on {finish}, before its start on {start}"
            )
            builder.warn(builder.lines[n], "bad-value", message, "That finish is not used.")
            read["actual_finish"][n] = None


def _note_actual_starts(builder: PlanBuilder, read: _Columns) -> None:
    starts = zip(builder.lines, read["start"], read["actual_start"], strict=True)
    if moved := [line for line, start, actual in starts if start and actual and start != actual]:
        lines = listed_lines(moved)
        message = f"A row with an actual start begins then, and not on its planned start ({lines})"
        remedy = "To go by the plan alone, give --column actual_start= --column actual_finish=."
        builder.note(moved[0], "actual-dates", message, remedy)


def _go_by_dates(values: Values, rows: list[_Dated], measure: Measure) -> None:
    """Where the durations are not working time, the dates give the lengths."""
    sheet = values.sheet
    tasks = [each for each in rows if "estimate" in each.row and not each.summary]
    starts = [(each, each.start) for each in tasks if each.start]
    ends = [(each, start, end) for each, start in starts if (end := each.finish or each.due)]
    spans = [(each.row, start, end) for each, start, end in ends if 0 <= end.year - start.year <= MAX_YEARS]
    linked = any(each.linked for each in rows)
    tolerated = 1 if values.dialect is not PLAIN or "finish" not in sheet else 2 / 3 if linked else 1 / 3
    if spans and (cause := overruled_by_dates(sheet, spans, measure, tolerated)):
        zero_is_a_day = any(
            row["estimate"].amount == (end - start).days > 0
            for row, start, end in spans
            if type(start) is type(end)
        )
        for row, start, end in spans:
            if row["estimate"].amount or start != end or zero_is_a_day:
                del row["estimate"]
        if cause == CALENDAR_DAYS and values.dialect is PLAIN:
            _end_by_calendar_days([each for each, _ in starts if not (each.finish or each.due)])
    elif spans and not linked and values.dialect is PLAIN and ("finish" in sheet or sheet.timeline):
        keep_own_dates(sheet, spans, measure)
    elif spans or sheet.unit or values.dialect is not PLAIN or (linked and not sheet.mostly_dated):
        return
    elif counts_weeks(sheet, begun := [(each.row, start) for each, start in starts]):
        for each in tasks:
            each.row["estimate"] = Duration(each.row["estimate"].amount, "w")
    elif starts and counts_calendar_days(sheet, begun, measure, linked):
        _end_by_calendar_days([each for each, _ in starts])


def _end_by_calendar_days(rows: list[_Dated]) -> None:
    for each in rows:
        if each.start and each.row["estimate"].amount >= 1 and each.row["estimate"].unit == "d":
            each.finish = date_of(each.start) + timedelta(days=ceil(each.row.pop("estimate").amount) - 1)


def _make_milestones(values: Values, rows: list[_Dated]) -> None:
    """Of the rows that have one date and no length."""
    sheet, found = values.sheet, []
    for n, each in enumerate(rows):
        if "estimate" in each.row or each.summary or each.manual or sheet["duration"][n][:1].isalnum():
            continue
        if (each.start is None) != ((each.finish or each.due) is None) and "kind" not in each.row:
            each.row["kind"], each.finish, each.due = "milestone", each.finish or each.due, None
            found.append(each)
    if found:
        count = pluralize(len(found), "row has", "rows have")
        lines = listed_lines(each.line for each in found)
        message = f"{count} one date and no length, which makes a milestone ({lines})"
        values.builder.note(found[0].line, "one-date", message, "For a task, add its other date.")


def _free_from_headings(values: Values, rows: list[_Dated]) -> None:
    """A heading's start would hold back a row under it that is typed to start earlier."""
    headings = {each.row["id"]: each for each in rows if each.summary}
    for each in rows if headings and (values.dialect is PLAIN or values.dialect.typed_dates) else ():
        above = headings.get(each.row.get("parent"))
        for _ in range(_MAX_DEPTH):  # the parents may form a cycle, which is reported later
            if not (above and each.start):
                break
            if above.start and date_of(each.start) < date_of(above.start):
                message = f"{described(above.row)} starts after a row under it, so its start is not used"
                values.builder.note(above.line, "heading-start", message)
                above.start = None
            above = headings.get(above.row.get("parent"))


def _note_days_off(values: Values, rows: list[_Dated], measure: Measure) -> None:
    """Work that lies wholly on days off keeps its dates."""
    moved = []
    for each in rows:
        own = (("starts", each.start), ("finishes", None if "estimate" in each.row else each.finish))
        days = [(verb, day) for verb, day in own if day and not measure(date_of(day), date_of(day))]
        if not days or each.summary or each.manual or each.row.get("kind"):
            continue
        if "estimate" in each.row or (each.start and each.finish and measure(each.start, each.finish)):
            each.on_day_off = True
            moved.append((each, *days[0]))
    if moved:
        first, verb, day = moved[0]
        where = "next" if verb == "starts" else "last"
        typed = f"{described(first.row)} {verb} on {day:%A} {format_date(day)}"
        message = f"{typed}, a day off, and is moved to the {where} working day"
        if len(moved) > 1:
            lines = listed_lines(each.line for each, *_ in moved[1:])
            message += (
                f". So {'is' if len(moved) == 2 else 'are'} {pluralize(len(moved) - 1, 'more row')} ({lines})"
            )
        remedy = "If such days are worked, say so in the program's calendar."
        values.builder.note(first.line, "day-off", message, remedy)


def _compare_rows(builder: PlanBuilder, rows: list[_Dated], worktime: WorkTime, measure: Measure) -> None:
    if any(each.linked for each in rows):
        ends = {each.row["id"]: (each.start, _last_day(each, worktime, builder)) for each in rows}
        fit_links(builder, ends, measure)
    _note_unplaced(builder, rows)
    _warn_of_early_year(builder, rows)


def _last_day(each: _Dated, worktime: WorkTime, builder: PlanBuilder) -> date | None:
    length = each.row.get("estimate", ZERO)
    if each.finish or not each.start or not length.amount or length.elapsed:
        return each.finish
    end = worktime.after_work(worktime.as_start(each.start), length.minutes(builder.minutes_per_day))
    return wall_time(end).date()


def _working_minutes(worktime: WorkTime, start: date, finish: date) -> int:
    begins, ends = worktime.as_start(start), worktime.as_finish(finish)
    return max(0, (worktime.tick(ends) >> BITS) - (worktime.tick(begins) >> BITS))


def _keep_stored_dates(values: Values, rows: list[_Dated], read: dict[str, list[date | None]]) -> None:
    builder = values.builder
    if values.dialect is not OWN:
        stored = [StoredDates(each.start, each.finish, on_day_off=each.on_day_off) for each in rows]
    elif builder.options.joins:
        return  # a program's forecast rests on evidence too, so its own export has nothing to compare
    else:
        forecasts = zip(read["forecast_start"], read["forecast_finish"], strict=True)
        stored = [StoredDates(start, finish, own_forecast=True) for start, finish in forecasts]
    for each, theirs in zip(rows, stored, strict=True):
        if theirs.start or theirs.finish:
            builder.stored_dates[each.row["id"]] = theirs


def _moment(dates: Dates, text: str) -> date:
    moment = dates.parse(text)
    if not isinstance(moment, datetime):
        return moment
    # Tools write a whole day as its midnight. npi writes a real midnight as T00:00.
    whole_day = moment.time() == time() and not text.endswith("T00:00")
    return moment.date() if whole_day else moment.replace(tzinfo=None)


def _read_constraints(values: Values, dates: list[date | None]) -> None:
    kinds = values.of("constraint", cells.constraint_type)
    values.put(
        "constraint", [kind and {"type": kind, "date": day} for kind, day in zip(kinds, dates, strict=True)]
    )
    builder = values.builder
    for row, line, kind, day in zip(
        builder.rows, builder.lines, values.sheet["constraint"], dates, strict=True
    ):
        if day and not kind:
            message = (
                f"{described(row)} has a constraint date and no constraint type, so the date is not used"
            )
            builder.note(line, "untyped-constraint", message, "Add a type, such as start no earlier than.")


def _linked(rows: list[Row]) -> set[str]:
    parents = ((row["id"], row.get("parent")) for row in rows)
    return with_descendants((row["id"] for row in rows if row.get("after")), parents)


def _settle_finish(values: Values, each: _Dated, worktime: WorkTime) -> None:
    """A due date ends a row that has nothing else to give its length. Otherwise it is a deadline."""
    row = each.row
    if each.due and not each.finish and (values.dialect is ASANA or (each.start and "estimate" not in row)):
        each.finish = each.due
    elif each.due:
        row.setdefault("deadline", each.due)
    if not each.start or not each.finish or (each.summary and not values.dialect.loose_hierarchy):
        return
    if date_of(each.finish) < date_of(each.start):
        message = f"{described(row)} finishes on {each.finish}, before it starts on {each.start}"
        values.builder.fault(each.line, "bad-estimate", message, "Correct one of the two.")
        each.finish = None
    elif "estimate" not in row and not each.manual and not (row.get("kind") and each.start == each.finish):
        try:
            row["estimate"] = _length(worktime, each.start, each.finish, values.builder.minutes_per_day)
        except ValueError:
            values.builder.fault(
                each.line, "bad-estimate", f"{described(row)} lasts too long", "Check its years."
            )


def _length(worktime: WorkTime, start: date, finish: date, minutes_per_day: int) -> Duration:
    """A finish day is included. Work that lies wholly on days off takes elapsed time."""
    if finish.year - start.year > MAX_YEARS:
        raise ValueError(f"It is over {MAX_YEARS} years.")
    begins, minutes = worktime.as_start(start), _working_minutes(worktime, start, finish)
    length = Duration.of_minutes(minutes, minutes_per_day)
    if not minutes and not isinstance(finish, datetime):
        length = Duration.of_minutes(max(0, wall_minutes(finish) + 17 * 60 - begins), elapsed=True)
    return parse_duration(str(length))  # checks its range


def _settle_plan_start(values: Values, rows: list[_Dated]) -> None:
    """The earliest start, unless a start was given and some rows have only that to go by."""
    builder = values.builder
    rows = [each for each in rows if each.row.get("active", True)] or rows
    starts = [moment for each in rows if (moment := _earliest(values, each) or each.row.get("actual_start"))]
    if not starts or "start" in builder.settings:
        return
    earliest = min(starts, key=lambda moment: moment.isoformat())
    undated = any(not (_earliest(values, each) or each.linked or each.summary) for each in rows)
    if not undated or builder.options.start in (None, earliest):
        builder.settings["start"] = earliest


def _note_unplaced(builder: PlanBuilder, rows: list[_Dated]) -> None:
    tasks = (each for each in rows if not (each.summary or each.linked or "actual_start" in each.row))
    lost = [
        each for each in tasks if not (each.start or each.finish) and each.row.get("estimate", ZERO).amount
    ]
    if lost:
        lines = listed_lines(each.line for each in lost)
        message = (
            f"A row with a length, but no start and no link, begins with the plan or its heading ({lines})"
        )
        builder.note(lost[0].line, "no-start", message, "Give it a start or a predecessor.")


def _warn_of_early_year(builder: PlanBuilder, rows: list[_Dated]) -> None:
    """After New Year, people go on typing the old year, and a spreadsheet adds it to `7/1`."""
    days = [(each, date_of(day)) for each in rows if (day := each.start or each.finish) and not each.summary]
    first, last = date.max, date.min
    if any(found.code == "stray-dates" for found in builder.diagnostics):
        return
    for n, (each, day) in enumerate(days):
        if n > 2 and first - day > max(_EARLY, last - first):
            message = f"{described(each.row)} is on {format_date(day)}, long before all the rows above it"
            builder.warn(each.line, "stray-dates", message, "Check its year, and that of the rows after it.")
            return
        first, last = min(first, day), max(last, day)


def _earliest(values: Values, each: _Dated) -> date | None:
    is_typed_milestone = values.sheet.mostly_dated and each.row.get("kind") == "milestone"
    return each.start or (each.finish if is_typed_milestone else None)


def _place(values: Values, each: _Dated) -> None:
    """A row's own dates become an actual start, manual dates or a constraint, unless they are results."""
    row, dialect = each.row, values.dialect
    ended = row.get("actual_finish")
    if each.start and ended and not each.manual and date_of(each.start) < date_of(ended):
        row.setdefault("actual_start", each.start)
    elif each.manual and each.start:
        row["manual"] = {"start": each.start, "finish": each.finish}
    elif "constraint" in row or (dialect.schedules and (each.linked or each.summary)):
        return
    elif each.start and (each.start != values.builder.settings.get("start") or each.linked):
        row["constraint"] = {"type": "start_no_earlier_than", "date": each.start}
    elif each.finish and not each.start and not each.summary:
        row["constraint"] = {"type": "finish_no_earlier_than", "date": each.finish}


def in_our_hours(builder: PlanBuilder, columns: _Columns) -> _Columns:
    """An export has no calendar. Moves its hours to ours, or a 09:00 start would overrun each day."""
    opens, closes = _usual_minute(columns["start"]), _usual_minute(columns["finish"])
    shifts = next(filter(None, builder.calendar.week.values()))
    ours = shift_minutes(shifts[0])[0], shift_minutes(shifts[-1])[1]
    if opens is None or closes is None or closes - opens < builder.minutes_per_day or (opens, closes) == ours:
        return columns
    theirs, as_read = " to ".join(map(clock_time, (opens, closes))), " to ".join(map(clock_time, ours))
    builder.note(None, "office-hours", f"Its working day of {theirs} is read as {as_read}")
    ours_for = dict(zip((opens, closes), ours, strict=True))

    def moved(moment: date | None) -> date | None:
        if isinstance(moment, datetime) and _minute(moment) in ours_for:
            return datetime.combine(moment, time()) + timedelta(minutes=ours_for[_minute(moment)])
        return moment

    return {field: list(map(moved, column)) for field, column in columns.items()}


def _usual_minute(moments: list[date | None]) -> int | None:
    minutes = Counter(_minute(moment) for moment in moments if isinstance(moment, datetime))
    return minutes.most_common(1)[0][0] if minutes else None


def _minute(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute
