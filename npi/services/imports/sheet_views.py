"""A table as npi reads it, row by row, so that a user can correct the reading."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans import is_table
from npi.formats.plans.table.questions import condensed
from npi.formats.plans.table.reader import matched_sheet, read_sheet
from npi.formats.plans.table.sheet import Sheet
from npi.formats.program_file.recognition import is_program_file
from npi.formats.table_layout import Layout
from npi.model.diagnostics import Diagnostic, InputError
from npi.services.imports.file_schedules import schedule_file

MAX_ROWS_SHOWN = 500
_MAX_COLUMNS_SHOWN = 30
_MAX_CELL_LENGTH = 200


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: tuple[str, ...]
    role: str
    """Title, Header, Task, Summary, Milestone, Cancelled, Left out, Skipped or Fault."""
    start: datetime | None = None
    finish: datetime | None = None
    fault: str = ""


@dataclass(frozen=True)
class SheetView:
    layout: Layout
    """What it was read with."""
    sheets: tuple[str, ...]
    """The one that was read comes first."""
    header_line: int
    headers: tuple[str, ...]
    """As `--column` names them."""
    mapping: dict[str, str]
    """The header that each field is read from."""
    rows: tuple[SheetRow, ...]
    """The first, and any later ones that have a fault or are skipped."""
    questions: tuple[Diagnostic, ...]
    """It cannot be imported until they are answered."""


def sheet_view(source: InputFile, options: PlanOptions, layout: Layout) -> SheetView | None:
    """None if the file is not a table."""
    if is_program_file(source) or not is_table(source):
        return None
    sheet, dialect = matched_sheet(source, options.laid_out(layout))
    mapping = {field: sheet.title(field) for field in sheet.places}
    parsed = None
    try:
        parsed = read_sheet(sheet, dialect)
        errors = [found for found in parsed.diagnostics if found.severity == "error"]
    except InputError as error:
        errors = list(error.diagnostics)
    table, headers = sheet.table, _headers(sheet)
    return SheetView(
        layout,
        (table.grid.sheet, *table.other_sheets) if table.grid.sheet else (),
        table.header_line,
        headers,
        mapping,
        tuple(_rows(sheet, parsed, errors)),
        condensed(errors),
    )


def _headers(sheet: Sheet) -> tuple[str, ...]:
    """Up to the bars. A header that stands twice goes by its place the second time."""
    titles = list(map(sheet.title_at, range(sheet.timeline.columns.start if sheet.timeline else sheet.width)))
    first = {title: n for n, title in reversed(list(enumerate(titles)))}
    return tuple(title if first[title] == n else f"column {n + 1}" for n, title in enumerate(titles))


def _rows(sheet: Sheet, parsed: ParsedPlan | None, errors: list[Diagnostic]) -> list[SheetRow]:
    header_line, width = sheet.table.header_line, min(_MAX_COLUMNS_SHOWN, len(_headers(sheet)))
    # Until the unit is given, every length is a stand-in.
    read = _tasks(parsed, dated=all("--unit" not in found.remedy for found in errors)) if parsed else {}
    faults = {found.line: found.message for found in reversed(errors)}

    def shown(line: int, cells: list[str]) -> SheetRow:
        texts = tuple(cell[:_MAX_CELL_LENGTH] for cell in (cells + [""] * width)[:width])
        if line <= header_line:
            return SheetRow(line, texts, "Header" if line == header_line else "Title")
        if line in faults:
            return SheetRow(line, texts, "Fault", fault=faults[line])
        if line in read:
            return replace(read[line], cells=texts)
        return SheetRow(line, texts, "Skipped" if line in sheet.skipped else "Left out" if parsed else "")

    filled = (row for row in sheet.table.grid.top() if "".join(row[1]).strip())
    rows = [shown(*row) for row in islice(filled, MAX_ROWS_SHOWN)]
    last = rows[-1].line
    if later := {line for line in (*faults, *sheet.skipped) if line and line > last}:
        rows += islice((shown(*row) for row in sheet.table.rows() if row[0] in later), MAX_ROWS_SHOWN)
    return rows


def _tasks(parsed: ParsedPlan, dated: bool) -> dict[int, SheetRow]:
    """By line."""
    tasks, schedule, rows = parsed.program.tasks, None, {}
    with suppress(InputError):  # such as a cycle, which the preview reports
        schedule = schedule_file(parsed) if tasks and dated else None
    summaries = {task.parent for task in tasks}
    for task in tasks[:MAX_ROWS_SHOWN]:
        line = parsed.place_of(task.id)[1] or 0
        role = "Summary" if task.id in summaries else "Milestone" if task.kind == "milestone" else "Task"
        rows[line] = SheetRow(line, (), role if task.active else "Cancelled")
        if schedule and task.id in schedule.network.index:
            timing = schedule.timing(task.id)
            rows[line] = replace(rows[line], start=timing.early_start, finish=timing.early_finish)
    return rows
