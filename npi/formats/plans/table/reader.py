"""Reads a plan from a table."""

import re
from dataclasses import replace
from functools import partial
from itertools import chain

from npi.formats.evidence_as_plan import refuse_evidence
from npi.formats.input_file import InputFile
from npi.formats.merge.identity import is_numbered
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.embedded_settings import joined_cells, read_settings
from npi.formats.plans.names import label
from npi.formats.plans.table import cells, fields
from npi.formats.plans.table.bands import date_by_band
from npi.formats.plans.table.bars import date_rows_by_bars, end_rows_by_bars, painted_columns
from npi.formats.plans.table.columns import has_timing
from npi.formats.plans.table.dialects import (
    AZURE_DEVOPS,
    CLICKUP,
    JIRA,
    OWN,
    PLAIN,
    RESULT_HEADERS,
    Dialect,
    dialect_of,
)
from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.finding import (
    dated_rows_above,
    find_plan,
    header_above,
    is_above_a_header,
    is_first,
)
from npi.formats.plans.table.guessing import guess_columns
from npi.formats.plans.table.header_hints import loose_fields, may_be_a_length
from npi.formats.plans.table.headings import (
    drop_links_to_headings,
    drop_unfilled_rows,
    name_by_rows_above,
    read_headings,
)
from npi.formats.plans.table.hierarchy import read_hierarchy
from npi.formats.plans.table.layout_questions import ask_of_layout, ask_of_mixed_starts
from npi.formats.plans.table.links import links_count_rows, read_links
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.mistyped_dates import clear_dates_in_1900, correct_dates, undo_swaps
from npi.formats.plans.table.periods import is_span, kind_of
from npi.formats.plans.table.questions import condensed, with_one_missing_estimate
from npi.formats.plans.table.row_names import full_name
from npi.formats.plans.table.sheet import TIMING, Sheet
from npi.formats.plans.table.stray_rows import (
    leave_out_stray_rows,
    note_sample_names,
    note_struck_rows,
    skip_rows,
)
from npi.formats.plans.table.timing import read_dates
from npi.formats.plans.table.trackers import adapt
from npi.formats.plans.table.typed_rows import clear_unfilled_cells, tidy_typed_rows
from npi.formats.plans.table.values import Values
from npi.formats.plans.table.written_dates import rewrite_dates
from npi.formats.tabular.table import Table
from npi.model.diagnostics import raise_errors
from npi.model.formatting import truncated_list
from npi.model.plan.tasks import DELIVERY_FIELDS

_JIRA_ORDER = re.compile(r"(?i)\(.{0,40}(block|depend|gantt|finish.start|preced|sequence)")
"""A kind of link that probably orders the work, as in "Outward issue link (Gantt End to Start)"."""
_UNIT_TESTED = re.compile(r"(?i)\b(serial|sn|host|node)")
_QUESTIONS = ("ambiguous-date", "ambiguous-columns", "unclear-band")
_PARTS_OF_A_CELL = {
    r"((link|dependency|predecessor|relation|relationship) type|(lead )?lag)\b.*": "link like 3 SS+2d",
    r"unit|(duration|time) units?": "duration like 2w",
}


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    sheet, dialect = matched_sheet(source, options)
    parsed = read_sheet(sheet, dialect)
    if dialect is not PLAIN:
        return replace(parsed, diagnostics=with_one_missing_estimate(parsed.diagnostics))
    laid_out_by_hand = sheet.mostly_dated or sheet.table.header_line > 1 or bool(sheet.table.grid.sheet)
    return replace(parsed, diagnostics=condensed(parsed.diagnostics, laid_out_by_hand))


def read_sheet(sheet: Sheet, dialect: Dialect) -> ParsedPlan:
    """With a message for each fault of each row."""
    builder = sheet.builder
    _require_columns(sheet, dialect)
    if settings := joined_cells(sheet["settings"]):
        read_settings(builder, settings, sheet.lines[0])
    elif dialect is OWN and sheet.has_header(RESULT_HEADERS[0]):
        message = "Its npi settings are gone, and with them its start, its calendars and its revision"
        builder.warn(sheet.table.header_line, "bad-settings", message, "Copy that column from the export.")
    if dialect is PLAIN:
        clear_unfilled_cells(sheet)
        clear_dates_in_1900(sheet)
        undo_swaps(sheet)
        date_by_band(sheet)
        ask_of_mixed_starts(sheet)
        rewrite_dates(sheet)
        end_rows_by_bars(sheet)
        date_rows_by_bars(sheet)
        sheet.mostly_dated = _is_mostly_dated(sheet)
        ask_of_layout(sheet)
        tidy_typed_rows(sheet)
        _require_dates(sheet)
        correct_dates(sheet)
    leave_out_stray_rows(sheet, dialect)
    _begin_rows(sheet)
    values, lookup = Values(builder, sheet, dialect), Lookup(builder, sheet, dialect.links_by_row)
    if dialect is PLAIN and links_count_rows(sheet):
        lookup.go_by_row_numbers()
    values.read()
    read_links(values, lookup)
    read_hierarchy(values, lookup)
    if dialect is PLAIN:
        read_headings(values)
        drop_links_to_headings(sheet)
        drop_unfilled_rows(values)
        name_by_rows_above(sheet)
        note_struck_rows(sheet)
        note_sample_names(sheet)
    read_dates(values)
    values.read_ranges()
    unused = tuple(name for name in sheet.unused() if dialect is not OWN or name not in RESULT_HEADERS)
    note_what_is_left(sheet, dialect, unused)
    carried = fields.task_keys(sheet.places)
    if any("parent" in row for row in builder.rows):  # indents give it without a column
        carried.add("parent")
    parsed = builder.build()
    return replace(
        parsed,
        columns={field: sheet.title(field) for field in sheet.places},
        unused_columns=unused,
        carried=frozenset(carried),
        row_numbers={"": rows} if (rows := _numbered_rows(sheet, dialect, parsed)) else {},
        rows_by_text=_rows_by_text(sheet),
    )


def _numbered_rows(sheet: Sheet, dialect: Dialect, parsed: ParsedPlan) -> tuple[str, ...]:
    """People renumber a column that they typed. A tool keeps its keys."""
    tasks = parsed.program.tasks
    if dialect.ids_shift or "id" not in sheet:
        return tuple(task.id for task in tasks)
    if dialect.exported:
        return ()
    typed = set(sheet.column(sheet.places["id"][0]))  # npi numbers the rows of one name that have no id
    return tuple(task.id for task in tasks if task.name and (is_numbered(task.id) or task.id not in typed))


def _rows_by_text(sheet: Sheet) -> dict[str, object]:
    """The header also tells this sheet from others, to which the same answers would not apply."""
    options = sheet.builder.options
    if not (options.sheet or options.header_row or options.skip_rows or options.unit):
        return {}
    header = sheet.top_row(sheet.table.header_line)
    return {"header_row": full_name(header) or None, "skip_rows": tuple(sheet.skipped_names)}


def _is_mostly_dated(sheet: Sheet) -> bool:
    """Dates place its rows, as in a Gantt chart, and not lengths and links alone."""
    ends = [sheet[field] for field in ("start", "finish", "due") if field in sheet]
    if "start" not in sheet and (not ends or any(sheet["duration"])):
        return False
    return sheet.is_dated or 2 * sum(map(any, zip(*ends, strict=True))) > sum(sheet.timed())


def matched_sheet(source: InputFile, options: PlanOptions) -> tuple[Sheet, Dialect]:
    table = find_plan(source, options, partial(_worth, source, options))
    if not (
        options.columns or fields.could_head_a_plan(table.header) or _is_a_schedule(source, options, table)
    ):
        refuse_evidence(source)
    sheet, dialect = _matched(source, options, table)
    is_lost = dialect is PLAIN and not (has_timing(sheet) or sheet.timeline or _is_ambiguous(sheet))
    if is_lost and (timeline := painted_columns(sheet)):
        sheet.set_aside(timeline)
        guess_columns(sheet)
    return sheet, dialect


def _is_a_schedule(source: InputFile, options: PlanOptions, table: Table) -> bool:
    """A lab's schedule books its tests for whole days. A log of results has times, or names each unit."""
    if not loose_fields(table.header) >= {"start", "finish"} or any(map(_UNIT_TESTED.search, table.header)):
        return False
    sheet, _ = _matched(source, options, table)
    spans = [pair for pair in zip(sheet["start"], sheet["finish"], strict=True) if all(map(is_span, pair))]
    return any(start != end for start, end in spans) and ":" not in "".join(chain(*spans))


def _worth(source: InputFile, options: PlanOptions, table: Table) -> int:
    """Dates or linked lengths come before painted bars, those before bare lengths, and then a single date."""
    sheet, _ = _matched(source, replace(options, skip_rows=()), table)
    if _header_is_a_task(sheet):
        return 0
    if _is_ambiguous(sheet):
        return 200
    if not has_timing(sheet) or not (any(sheet["id"]) or any(sheet["name"])):
        return 0
    if not (table.score or sheet.from_bars or is_first(table)):
        return 0
    has_lengths = any(sheet["duration"]) or (any(sheet["start"]) and sheet.is_dated)
    is_placed = any(any(sheet[field]) for field in ("start", "finish", "due", "predecessors", "successors"))
    kind = 300 if has_lengths and is_placed else 150 if has_lengths else 100
    if sheet.from_bars or (sheet.timeline and table.score and any(sheet["finish"]) and not has_lengths):
        kind = 200
    if not any(map(str.isdigit, "".join(chain(*(sheet[field] for field in TIMING))))):
        kind = 10  # such as "Start:" in a title, above words
    is_rough = sheet.from_bars and bool(sheet.styles.shapes)  # a shape may end anywhere in its column
    doubts = 50 * bool(dated_rows_above(table)) + 250 * is_above_a_header(table) + is_rough
    doubts += 60 * (not is_placed and may_be_a_length(sheet.title("duration")))  # such as a list of parts
    if sheet.from_bars and sheet.timeline:
        doubts += 3 * (min(sheet.timeline.lines) > table.header_line + 2)  # it is a row of the title
        doubts += 20 * (len(set(sheet["start"]) - {""}) == 1)  # such as notes below the chart
    before_bars = table.header[: sheet.timeline.columns.start if sheet.timeline else None]
    return max(1, kind + len(loose_fields(before_bars)) - doubts)


def _header_is_a_task(sheet: Sheet) -> bool:
    """It has a task's dates or length, or lies among the bars. A task may have a cell like "Milestone"."""
    table, timeline = sheet.table, sheet.timeline
    if not sheet.from_bars and any(is_span(sheet.title(field)) for field in ("start", "finish")):
        return True
    if cells.states_its_unit(sheet.title("duration")):
        return True
    if not timeline or not (sheet.from_bars or _is_ambiguous(sheet)):
        return False
    below = table.header_line - max(timeline.lines)
    known = [n for n, cell in enumerate(table.header[: timeline.columns.start]) if fields.usual_field(cell)]
    is_a_value = len(known) == 1 and table.header[known[0]] in sheet.column(known[0])
    return below > 2 or (below > 0 and (not known or is_a_value)) or sum(sheet.timed()) == 1 < -below


def _is_ambiguous(sheet: Sheet) -> bool:
    return any(found.code in _QUESTIONS for found in sheet.builder.diagnostics)


def _matched(source: InputFile, options: PlanOptions, table: Table) -> tuple[Sheet, Dialect]:
    named = table.grid.sheet if table.other_sheets or source.sheets else ""
    sheet = Sheet(PlanBuilder(source, options, PLAIN.name, sheet=named), table)
    sheet.skipped_names = skip_rows(sheet)
    dialect = dialect_of(sheet)
    sheet.builder.format, sheet.builder.exported = dialect.name, dialect.exported
    ignored = set(dialect.ignored)
    flags = set(sheet["milestone"]) - {""}
    if flags and ({"1", "2"} <= flags or not any(map(cells.is_yes_or_no, flags))):
        ignored.add("milestone")  # it names the milestone that each row is for
    if "kind" not in sheet or "delivery" not in map(str.casefold, sheet["kind"]):
        ignored.update(DELIVERY_FIELDS)
    for field in ignored - set(map(fields.field_named, options.columns)):
        sheet.forget(field)
    adapt(sheet, dialect)
    if dialect is PLAIN and "id" not in sheet and "outline_number" in sheet:
        sheet.assign("id", sheet.places["outline_number"])
    if dialect is PLAIN:
        sheet.set_aside_timeline()
        guess_columns(sheet)
    return sheet, dialect


def _require_columns(sheet: Sheet, dialect: Dialect) -> None:
    builder, filled = sheet.builder, set(sheet.unread())
    shown = (n for n, name in enumerate(sheet.header) if name or n in filled)
    headers = truncated_list([sheet.title_at(n)[:40] for n in shown], 12)
    if not sheet.lines and "".join(sheet.header).count("\\n") > 1:
        message = "It is all on one line, with \\n where its lines should end"
        raise builder.refusal(
            "no-tasks", message, "Replace each \\n with a line break.", sheet.table.header_line
        )
    timed = "duration" in sheet or sheet.is_dated or has_timing(sheet) or dialect.exported
    if not (timed or sheet.table.score or builder.options.columns) and sum(map(bool, sheet.header)) < 2:
        remedy = "Use a program file, MS Project XML, CSV, Excel, GanttProject, Mermaid or PSPLIB."
        raise builder.refusal("unknown-format", "It is not a plan in a format that npi reads", remedy)
    if dialect is PLAIN and kind_of(sheet.title("start")) == "date" and not sheet.from_bars:
        remedy = "Which column is which? Add a header above it, such as Task, Start, End."
        raise builder.refusal(
            "missing-column", "This row is a task, and no header", remedy, sheet.table.header_line
        )
    lacking = {}
    if "id" not in sheet and "name" not in sheet:
        lacking["names"] = '--column "name=HEADER"'
    if not timed:
        lacking["lengths or dates"] = '--column "duration=HEADER" (or start and finish)'
    if lacking and all(found.code != "ambiguous-columns" for found in builder.diagnostics):
        sought = ", or their ".join(lacking)
        message = f"None of the columns ({headers}) is known to hold the tasks' {sought}"
        elsewhere = "--sheet or --header-row" if sheet.table.other_sheets else "--header-row"
        remedy = (
            f"Which does? Give {' and '.join(lacking.values())}, or point at another header with {elsewhere}."
        )
        builder.error(sheet.table.header_line, "missing-column", message, remedy)
    stopping = ("missing-column", "unknown-column", "unknown-field", *_QUESTIONS)
    if any(each.code in stopping for each in builder.diagnostics):
        raise_errors(builder.diagnostics)


def _require_dates(sheet: Sheet) -> None:
    unfilled = sheet.is_dated and not any(text.strip("0") for field in TIMING for text in sheet[field])
    if sheet.mostly_dated and sheet.lines and (unfilled or not any(sheet.timed())):
        message = f'No row has a date under "{sheet.title("start") or sheet.title("finish")}", or a length'
        remedy = 'Which column has them? Give --column "start=HEADER" or --column "duration=HEADER".'
        raise sheet.builder.refusal("missing-column", message, remedy, sheet.table.header_line)


def _begin_rows(sheet: Sheet) -> None:
    builder = sheet.builder
    ids = sheet["id"] if "id" in sheet else list(map(str, sheet.numbers))
    if "." in (whole := "\n".join(ids)):
        if all(re.fullmatch(r"\d+\.0", name) for name in ids):
            ids = [name.removesuffix(".0") for name in ids]
        if rounded := re.search(r"(?im)^\d(\.\d+)?e\+1\d$", whole):
            message = (
                f'A spreadsheet has rounded the ids, as in "{rounded[0]}", so they no longer name their tasks'
            )
            remedy = "Import the file as the tool exported it, or go by row numbers with --column id=."
            raise builder.refusal("rounded-ids", message, remedy, sheet.lines[ids.index(rounded[0])])
    builder.rows = [{"id": task_id, "name": name} for task_id, name in zip(ids, sheet["name"], strict=True)]
    builder.lines = list(sheet.lines)


def note_what_is_left(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    builder, table = sheet.builder, sheet.table
    if unused:
        remedy = 'To read one, name its field: --column "FIELD=HEADER".'
        text = f"These columns are not read: {truncated_list([label(title)[:60] for title in unused], 12)}"
        builder.note(table.header_line, "unused-columns", text, remedy)
    _note_what_would_move_dates(sheet, dialect, unused)
    if dialect is OWN and builder.options.joins:
        message = "Its forecast dates are results, so a change to one is not read"
        builder.note(None, "forecast-columns", message, "To hold a task back, add a column called Start.")
    if not builder.options.header_row and (above := dated_rows_above(table)):
        message = f"{len(above)} rows above the header have dates, and are not read"
        builder.warn(above[0], "above-the-header", message, "If they are tasks, give --header-row.")
    elif dialect is PLAIN and not builder.options.header_row and (line := header_above(table)):
        remedy = f"Its rows belong in the plan's table. To read it instead, give --header-row {line}."
        builder.note(line, "second-table", "Another table begins here, and is not read", remedy)
    if table.other_sheets:
        message = f"This sheet is read, and not {truncated_list(table.other_sheets)}"
        builder.note(None, "other-sheets", message, "To read another, give --sheet.")
    if dialect is JIRA and any("estimate" in row for row in builder.rows):
        builder.note(None, "effort", "Jira's estimates are effort; each is read as one person's working time")
    elif dialect in (AZURE_DEVOPS, CLICKUP) and (any(sheet["duration"]) or any(sheet["remaining"])):
        builder.note(None, "effort", "Its estimates are effort; each is read as one person's working time")


def _note_what_would_move_dates(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    """In a long list of unread columns, these would be missed."""
    builder, table = sheet.builder, sheet.table
    for header in unused:
        for pattern, example in _PARTS_OF_A_CELL.items():
            if not dialect.exported and re.fullmatch(pattern, header_words(header)):
                message = f'The column "{header}" is not read, so it moves no date'
                builder.warn(table.header_line, "split-column", message, f"Write each {example}.")
    if dialect is JIRA and (kinds := [name for name in unused if _JIRA_ORDER.search(name)]):
        message = f"Only Blocks links order the work, and not those under {truncated_list(kinds)}"
        remedy = 'To go by one: --column "predecessors=HEADER" or --column "successors=HEADER".'
        builder.note(table.header_line, "other-links", message, remedy)
