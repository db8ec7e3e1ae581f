"""Leaves out the rows that are not tasks: totals, legends, a template's leftovers, and those to skip."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import compress, pairwise, takewhile
from math import isclose

from npi.formats.plans.names import label
from npi.formats.plans.table import row_names
from npi.formats.plans.table.cells import SHEET_ERROR
from npi.formats.plans.table.dialects import MS_PROJECT, OWN, PLAIN, Dialect
from npi.formats.plans.table.other_tables import misfit_rows, rows_below_chart, rows_under_another_header
from npi.formats.plans.table.periods import ISO_DATE, kind_of
from npi.formats.plans.table.sheet import TIMING, Sheet
from npi.formats.tabular.styles import MAX_STYLED_ROWS
from npi.model.formatting import pluralize, truncated_list

TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_LONGER_TOTAL = re.compile(r"(?i)(\w+ )?(sub-?)?total(s?\b|(?![a-z])).{0,30}")
_TOTAL_OF = re.compile(
    r"(?i)(\S+ (\d+ )?)?total:?|(\S+ ){0,3}sub-?total:?|(sub-?total|total (for|of))\b.{0,40}"
)
_RULE = re.compile(r":?-{3,}:?")
"""The line under a Markdown table's header."""
_FOOTER = re.compile(
    r"(?i)(legend[ae]?|(colou?r )?key|notes?|holidays|statuses|instructions)\s*(:.*)?", re.DOTALL
)
_LEGEND = re.compile(r"(?i)(legend[ae]?|(colou?r )?key)\s*:?")
INSTRUCTION = re.compile(r"(?i).{0,40}\b(insert new rows?|not delete this row)\b.*", re.DOTALL)
_TEMPLATE = re.compile(r"(?i)template rows:?")
_IN_A_LEGEND = re.compile(
    r"(?i)done|completed?|in progress|not (yet )?started|planned|actual|delayed|milestones?"
)
_UNNAMED = re.compile(
    r"(?i)\W*(sub.?)?(task|milestone|phase|title|tare[af]a?|tâche|aufgabe|ac?k?tivi(ty|dade?|té|tät))"
    r" (\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen)\W*"
    r"|\[ ?(sub.?)?task( category| name)? ?\]"
)
_LEGEND_ROWS = 12
_MIN_TASKS = 3
_WEEKS = timedelta(weeks=8)
_FAR = timedelta(days=270)
_NUMBER = re.compile(r"\d+(\.\d+)?")
_DATE_SERIAL = re.compile(r"4\d{4}(\.0+)?")
_LIKE_A_DATE = re.compile(r"\d[-/. ]+\d|\d.{0,4}[a-z]{3}.{0,9}\d", re.IGNORECASE)


def skip_rows(sheet: Sheet) -> list[str]:
    """Those that the user named. Returns names for them that will hold in the file's next version."""
    builder, wanted = sheet.builder, sheet.builder.options.skip_rows
    if not wanted:
        return []
    last = sheet.lines[-1] if sheet.lines else 0
    lines: set[int] = set()
    for each in {each for name in wanted for each in row_names.lines_named(name)}:
        lines.update(range(each.start, min(each.stop, last + 1)))
    texts = {name for name in wanted if not row_names.lines_named(name)}
    names = [
        (row_names.short_name(c), row_names.full_name(c))
        for c in map(sheet.cells_of, range(len(sheet.lines)))
    ]
    skipped = {n for n, line in enumerate(sheet.lines) if line in lines or not texts.isdisjoint(names[n])}
    kept = Counter(short for n, (short, _) in enumerate(names) if n not in skipped)
    gone = {sheet.lines[n] for n in skipped}
    builder.diagnostics[:] = [found for found in builder.diagnostics if found.line not in gone]
    sheet.skipped = gone
    leave_out(sheet, skipped, "as asked")
    return list(
        dict.fromkeys(
            full if kept[short] or not short else short
            for short, full in map(names.__getitem__, sorted(skipped))
        )
    )


def leave_out(sheet: Sheet, rows: Iterable[int], why: str, warn: bool = False) -> None:
    """With one message for them all."""
    if not (ordered := sorted(rows)):
        return
    texts = (sheet["name"][n] or next(filter(None, sheet.cells_of(n)), "") for n in ordered)
    quoted = [f'"{label(text)[:40]}"' for text in texts]
    lines = row_names.listed_lines(sheet.lines[n] for n in ordered)
    message = f"{pluralize(len(ordered), 'row is', 'rows are')} left out {why}: {truncated_list(quoted)}"
    report = sheet.builder.warn if warn else sheet.builder.note
    report(sheet.lines[ordered[0]], "not-a-task", message + (f" (rows {lines})" if len(ordered) > 1 else ""))
    sheet.leave_out(set(ordered))


def leave_out_untimed(sheet: Sheet, rows: set[int]) -> None:
    leave_out(sheet, rows, "for want of a date or a length", warn=True)


def note_struck_rows(sheet: Sheet) -> None:
    """People strike out both what is cancelled and what is done."""
    if "name" not in sheet or not sheet.lines or sheet.lines[-1] > MAX_STYLED_ROWS:
        return
    if lines := [line for line in sheet.lines if sheet.name_style(line).struck]:
        message = f"Rows that are struck through are read as any others ({row_names.listed_lines(lines)})"
        remedy = "If they are cancelled, say so under Status, or leave them out with --skip-rows."
        sheet.builder.note(lines[0], "struck-rows", message, remedy)


def note_sample_names(sheet: Sheet) -> None:
    """Rows like "Task 5" among named ones may be work, or a template's samples that nobody deleted."""
    if not sheet.mostly_dated or any(sheet["predecessors"]):
        return
    rows = [n for n, name in enumerate(sheet["name"]) if _is_a_sample(name) and sheet.timed()[n]]
    if 0 < len(rows) < sum(sheet.timed()):
        lines = row_names.listed_lines(sheet.lines[n] for n in rows)
        message = f'Rows with a name like "{label(sheet["name"][rows[0]])}" are read as tasks ({lines})'
        remedy = "If they are a template's, leave them out with --skip-rows."
        sheet.builder.note(sheet.lines[rows[0]], "sample-names", message, remedy)


def leave_out_leftovers(sheet: Sheet) -> None:
    """Legends, totals, remarks and a template's unused rows."""
    leave_out(sheet, _hidden_samples(sheet), "as a template's, which the sheet hides")
    leave_out(sheet, rows_below_chart(sheet), "for lying below the chart", warn=True)
    leave_out(sheet, {*_nameless(sheet), *_footer(sheet)}, "of the tasks")
    if sheet.mostly_dated:
        leave_out(sheet, _dated_totals(sheet), "for summing up the rows above")
        leave_out(sheet, _doubled_headings(sheet), "for standing again in the next row")
        leave_out(
            sheet, rows_under_another_header(sheet), "as another table, under another header", warn=True
        )
        leave_out(
            sheet, _samples(sheet), "as a template's samples, with dates that are not the plan's", warn=True
        )
        leave_out(sheet, _remarks(sheet), "for holding words in place of dates", warn=True)
        leave_out(sheet, misfit_rows(sheet), "as another table, with other columns", warn=True)
        leave_out(sheet, _only_dates(sheet), "for want of a name", warn=True)
        leave_out(sheet, _continuations(sheet), "as more about the row above")


def _nameless(sheet: Sheet) -> Iterable[int]:
    """A row with no name is a task only if it has a length, and is no total."""
    if "name" not in sheet or not any(sheet["name"]):
        return
    named = [n for n, name in enumerate(sheet["name"]) if name]
    last = next((n for n in reversed(named) if sheet.timed()[n]), named[-1])
    dated, durations = sheet.mostly_dated, sheet["duration"]
    for n, (task_id, name) in enumerate(zip(sheet["id"], sheet["name"], strict=True)):
        if name or sheet["predecessors"][n] or (task_id and not dated):
            continue
        ends = [text for field in ("start", "finish", "due") if kind_of(text := sheet[field][n])]
        if dated and "overall" in map(str.lower, sheet.cells_of(n)[: sheet.name_place]):
            yield n
        elif dated and not (
            (len(ends) > 1 and not sheet.from_periods)
            or (ends and (task_id or (durations[n] not in ("", "0") and kind_of(durations[n]) != "date")))
        ):
            yield from [] if task_id and any(map(str.isalpha, task_id)) else [n]
        elif (not dated and ("id" not in sheet and not durations[n])) or (
            not dated
            and ((n > last and _could_be_total(durations[n], durations[:n])) or _is_subtotal(sheet, n))
        ):
            yield n


def _only_dates(sheet: Sheet) -> Iterable[int]:
    """A template's row keeps its dates when its name is deleted. A name may be merged down several."""
    if any(sheet["name"]) and not any(sheet["predecessors"]):
        merged = [each for each in sheet.table.grid.merged if each.column == sheet.name_place]
        begins = {each.first_line: each.last_line for each in merged}
        named_to = 0
        for n, (name, line) in enumerate(zip(sheet["name"], sheet.lines, strict=True)):
            named_to = max(named_to, begins.get(line, 0))
            if not (name or line <= named_to or sheet["id"][n] or _words(sheet, n)):
                yield n


def _dated_totals(sheet: Sheet) -> Iterable[int]:
    """Such as "EVT sub-total", whose start and finish are those of rows above it."""
    starts, ends = sheet["start"], sheet[sheet.end_field]
    if "total" in "".join(sheet["name"]).lower() and not any(sheet["predecessors"]):
        seen: set[tuple[int, str]] = set()
        for n, name in enumerate(sheet["name"]):
            own = {(0, starts[n]), (1, ends[n])}
            if starts[n] and own <= seen and _TOTAL_OF.fullmatch(name):
                yield n
            seen |= own


def _doubled_headings(sheet: Sheet) -> Iterable[int]:
    """A template's heading has no dates, so people copy it into a row that has."""
    rows = enumerate(pairwise(zip(sheet["id"], sheet["name"], strict=True)))
    return [n for n, (own, following) in rows if own == following and all(own) and not sheet.timed()[n]]


def _continuations(sheet: Sheet) -> Iterable[int]:
    """A row with no name, and with the dates of the row above, holds only more of its notes."""
    if any(sheet["name"]) and "" in sheet["name"]:
        rows = list(zip(*(sheet[field] for field in (*TIMING, "owner", "predecessors")), strict=True))
        for n in range(1, len(rows)):
            if not (sheet["name"][n] or sheet["id"][n]) and rows[n] == rows[n - 1]:
                yield n


def _is_a_sample(name: str) -> bool:
    """People do call real work "Phase 2" or "Milestone 2"."""
    return bool(_UNNAMED.fullmatch(name)) and not name.lower().startswith(("phase", "milestone"))


def _hidden_samples(sheet: Sheet) -> Iterable[int]:
    """Other hidden rows may only be filtered out, or folded away in a group."""
    unnamed = [n for n, name in enumerate(sheet["name"]) if name == "0" or _is_a_sample(name)]
    if not 0 < len(unnamed) < len(sheet.lines) or any(sheet["predecessors"]):
        return ()
    hidden = sheet.styles.hidden - sheet.styles.levels.keys()
    return [n for n in unnamed if sheet.lines[n] in hidden]


def _samples(sheet: Sheet) -> Iterable[int]:
    """Rows with no name, or one like "Task 5", that kept the older dates which the template came with."""
    starts, names = sheet["start"], sheet["name"]
    unnamed = {n for n, name in enumerate(names) if not name or _is_a_sample(name)}
    if not unnamed or any(sheet["predecessors"]):
        return ()
    whole = ((n, text) for n, text in enumerate(starts) if ISO_DATE.fullmatch(text) and kind_of(text))
    days = {n: date.fromisoformat(text) for n, text in whole}
    if len(own := [day for n, day in days.items() if n not in unnamed]) < _MIN_TASKS:
        return ()
    first, hidden = min(own), sheet.styles.hidden
    return [
        n
        for n in unnamed
        if first - days.get(n, first) > (_WEEKS if sheet.lines[n] in hidden else _FAR)
        or SHEET_ERROR.fullmatch(starts[n])
    ]


def _could_be_total(text: str, above: list[str]) -> bool:
    numbers = [float(cell) for cell in (text, *above) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", cell)]
    return len(numbers) > 2 and numbers[0] > max(numbers[1:])


def _is_subtotal(sheet: Sheet, row: int) -> bool:
    """Its length is the sum of the rows since the last such one."""
    names, lengths = sheet["name"], sheet["duration"]
    section = takewhile(lambda n: names[n] or not lengths[n], reversed(range(row)))
    parts = [float(lengths[n]) for n in section if _NUMBER.fullmatch(lengths[n])]
    return (
        len(parts) > 1 and bool(_NUMBER.fullmatch(lengths[row])) and isclose(float(lengths[row]), sum(parts))
    )


def _footer(sheet: Sheet) -> Iterable[int]:
    """What follows the last task: a legend, notes, totals, and rows that were never filled in."""
    names, timed, dated = sheet["name"], sheet.timed(), sheet.mostly_dated
    end = max((n + 1 for n in range(len(names)) if timed[n]), default=len(names))
    whole = (n for n in reversed(range(end)) if sheet["start"][n] and any(sheet[f][n] for f in TIMING[1:]))
    after_tasks = next(whole, end - 1) + 1
    # A legend's colours look like bars.
    doubtful = range(max(1, end - _LEGEND_ROWS) if sheet.from_bars else after_tasks, len(names))
    footer = next((n for n in doubtful if _begins_footer(sheet, n, end)), len(names))
    footer = next((n for n in range(1, footer) if _TEMPLATE.fullmatch(names[n]) and not timed[n]), footer)
    end = max((n + 1 for n in range(footer) if timed[n]), default=end)
    apart = next((n for n in range(end, len(names)) if _after_a_gap(sheet, n)), len(names))
    uses = Counter(names)
    for n, name in enumerate(names):
        is_last = dated and n >= (end - 1 if sheet.from_bars else after_tasks)
        recurs = uses[name] > 1 and not sheet["id"][n] and not sheet["start"][n]  # under each section
        is_last = is_last or (
            dated and n == end - 1 and _after_a_gap(sheet, n) and _starts_with_plan(sheet, n)
        )
        is_total = bool((is_last or recurs) and _LONGER_TOTAL.fullmatch(name))
        is_total = is_total or (sheet.from_bars and n >= end - 2 and _adds_up_the_bars(sheet, n))
        may_go = dated or sheet.timeline or (n >= apart and not sheet["id"][n])
        is_little = n >= end and (is_bare(sheet, n) or sheet.lines[n] in sheet.name_offsets)
        # A chart's first and last day, as a spreadsheet numbers them.
        is_axis = dated and n >= after_tasks and all(map(_DATE_SERIAL.fullmatch, (name, sheet["start"][n])))
        is_stray = n >= footer or is_total or is_axis or (may_go and is_little)
        if (is_stray or (not timed[n] and INSTRUCTION.fullmatch(name))) and not sheet["predecessors"][n]:
            yield n


def _starts_with_plan(sheet: Sheet, row: int) -> bool:
    return sheet["start"][row] == next(filter(None, sheet["start"]), None)


def _adds_up_the_bars(sheet: Sheet, row: int) -> bool:
    """Bars may be made of hours, with their sums below."""
    sums, numbers = [], 0
    for column in map(sheet.column, range(sheet.name_place + 1, sheet.width)):
        if _NUMBER.fullmatch(column[row]):
            hours = [float(text) for text in column[:row] if _NUMBER.fullmatch(text)]
            numbers += 1
            sums += [hours] if sum(hours) == float(column[row]) else []
    return 2 * len(sums) > numbers and sum(len(hours) > 1 for hours in sums) > 2


def _begins_footer(sheet: Sheet, row: int, end: int) -> bool:
    """`end` is the row after the last that has a date or a length."""
    name = sheet["name"][row]
    if not sheet.from_bars:
        is_title = _FOOTER.fullmatch(name) or (name.endswith(":") and row >= end)
        return bool(
            INSTRUCTION.fullmatch(name) or (is_title and not sheet.timed()[row] and not sheet["id"][row])
        )
    is_entry = _IN_A_LEGEND.fullmatch(name) and _after_a_gap(sheet, row)
    is_title = _LEGEND.fullmatch(name) or (name.endswith(":") and row >= end - 1)
    if _LONGER_TOTAL.fullmatch(name) and sheet["duration"][row] and not sheet["start"][row]:
        bars = [n for n in range(row, len(sheet.lines)) if sheet["start"][n]]
        between = (cell for n in range(row, min(bars, default=row)) for cell in sheet.cells_of(n))
        return not bars or any(map(_LEGEND.fullmatch, between))  # any further bars are a legend's
    return bool(is_title or is_entry or INSTRUCTION.fullmatch(name))


def is_bare(sheet: Sheet, row: int) -> bool:
    """It holds little but a name, as a heading or a template's unfilled row does."""
    return len(_words(sheet, row) - {sheet["name"][row]}) < 2 or bool(_UNNAMED.fullmatch(sheet["name"][row]))


def _words(sheet: Sheet, row: int) -> set[str]:
    """Its cells of text, other than its id, its name, its dates and its bar."""
    skipped = {n for field in ("id", "name", *TIMING) for n in sheet.places.get(field, ())}
    cells = sheet.cells_of(row)[: sheet.timeline.columns.start if sheet.timeline else None]
    return {cell for n, cell in enumerate(cells) if n not in skipped and any(map(str.isalpha, cell))}


def _after_a_gap(sheet: Sheet, row: int) -> bool:
    return row > 0 and sheet.numbers[row] > sheet.numbers[row - 1] + 1


def _remarks(sheet: Sheet) -> Iterable[int]:
    """Rows before the first date or after the last, with words or sums where the dates should be."""
    ends = [
        list(filter(None, texts)) for texts in zip(sheet["start"], sheet["finish"], sheet["due"], strict=True)
    ]
    dated = [n for n, texts in enumerate(ends) if _holds_a_date(texts)]
    apart = (
        next((n for n in range(dated[-1] + 1, len(ends)) if _after_a_gap(sheet, n)), len(ends))
        if dated
        else 0
    )
    for n in (*range(dated[0]), *range(dated[-1] + 1, len(ends))) if dated else ():
        is_words = n >= apart or all(any(map(str.isalpha, text)) for text in ends[n])
        has_words = ends[n] or len(sheet["duration"][n].split()) > 5  # such as a column's description
        if has_words and is_words and sheet.timed()[n] and not re.match(r"\d", sheet["duration"][n]):
            yield n


def _holds_a_date(texts: list[str]) -> bool:
    """A large number is one only if its row's other end is too."""
    dates = [text for text in texts if kind_of(text) == "date" or _LIKE_A_DATE.search(text)]
    if all(map(_NUMBER.fullmatch, texts)):
        return bool(texts) and all(kind_of(text) == "date" for text in texts)
    return bool(dates)


def leave_out_stray_rows(sheet: Sheet, dialect: Dialect) -> None:
    """Drops headings, totals, remarks and a project's own summary."""
    key = "id" if "id" in sheet else "name"
    ids, durations, title = sheet[key], sheet["duration"], sheet.title(key)
    # To look at every row would slow a large plan.
    doubtful = {0, len(ids) - 1} if ids else set()
    if "" in ids or "" in durations or title in ids:
        doubtful |= {n for n, name in enumerate(ids) if not name or not durations[n] or name == title}
    if dialect is PLAIN:  # each section may have a total
        doubtful.update(compress(range(len(ids)), map(TOTAL.fullmatch, ids)))
    stray = {n for n in sorted(doubtful) if (dialect is not OWN or not ids[n]) and _is_stray(sheet, n)}
    if dialect is MS_PROJECT:
        stray |= {n for n, name in enumerate(ids) if name == "0"}
    if stray:
        sheet.leave_out(stray)


def _is_stray(sheet: Sheet, row: int) -> bool:
    builder, line, cells = sheet.builder, sheet.lines[row], sheet.cells_of(row)
    filled = [cell for cell in cells if cell]
    task_id, name, links = sheet["id"][row], sheet["name"][row], sheet["predecessors"][row]
    if cells == sheet.header or filled == [sheet["settings"][row]]:
        return True
    if all(map(_RULE.fullmatch, filled)):
        return True
    if filled == [task_id] and task_id.isdigit() and builder.exported:
        return True  # a blank row keeps its number
    # A total may add up the numbers under Predecessors too.
    like_a_task = (name or any(map(str.isalpha, links))) if task_id else links
    is_total = TOTAL.fullmatch(task_id or filled[0]) and not like_a_task
    is_remark = len(filled) == 1 and re.match(r"#\s|```", filled[0])
    if is_total or is_remark:
        builder.note(line, "not-a-task", f'The row "{filled[0][:60]}" is not a task, and is left out')
        return True
    if "id" not in sheet or task_id:
        return False
    report = builder.fault if links or sheet["duration"][row] else builder.warn
    report(line, "missing-id", f'The row "{(name or filled[0])[:60]}" has no id', "Give it one to import it.")
    return True
