"""Reads a plan from a table."""

import re
from dataclasses import replace
from functools import partial

from npi.formats.evidence_as_plan import refuse_evidence
from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.embedded_settings import joined_cells, read_settings
from npi.formats.plans.table import cells, fields
from npi.formats.plans.table.dialects import JIRA, MS_PROJECT, OWN, PLAIN, RESULT_HEADERS, Dialect, dialect_of
from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.hierarchy import read_hierarchy
from npi.formats.plans.table.links import read_links
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.timing import read_dates
from npi.formats.plans.table.values import Values
from npi.formats.tabular.table import Table, find_table
from npi.model.diagnostics import InputError, raise_errors
from npi.model.formatting import truncated_list
from npi.model.plan.tasks import DELIVERY_FIELDS

_LINKS = re.compile(r"\b(predecessor|depend(s|ent|enc)|prerequisite|preceded|preceding)")
_LENGTHS = re.compile(r"\b(duration|effort|(est|estimated|expected) (days|hours|weeks))\b")
_OTHER_SENSES = re.compile(
    r"\b(type|lag|count|number of|dependents|dependent (tasks|activities)|baseline\d*|actual|remaining"
    r"|variance|best|worst|optimistic|pessimistic|min|max)\b"
)

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_RULE = re.compile(r":?-{3,}:?")
"""The line under a Markdown table's header."""


_JIRA_ORDER = re.compile(r"(?i)\(.{0,40}(block|depend|gantt|finish.start|preced|sequence)")
"""A kind of link that probably orders the work, as in "Outward issue link (Gantt End to Start)"."""
_PARTS_OF_A_CELL = {
    r"((link|dependency|predecessor|relation|relationship) type|(lead )?lag)\b.*": "link like 3 SS+2d",
    r"unit|(duration|time) units?": "duration like 2w",
}


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    sheet, dialect = _plan_sheet(source, options)
    builder = sheet.builder
    if settings := joined_cells(sheet["settings"]):
        read_settings(builder, settings, sheet.lines[0])
    elif dialect is OWN and sheet.has_header(RESULT_HEADERS[0]):
        message = "Its npi settings are gone, and with them its start, its calendars and its revision"
        builder.warn(sheet.table.header_line, "bad-settings", message, "Copy that column from the export.")
    leave_out_stray_rows(sheet, dialect)
    _begin_rows(sheet)
    values, lookup = Values(builder, sheet, dialect), Lookup(builder, sheet, dialect.links_by_row)
    values.read()
    read_links(values, lookup)
    read_hierarchy(values, lookup)
    read_dates(values)
    values.read_ranges()
    unused = tuple(name for name in sheet.unused() if dialect is not OWN or name not in RESULT_HEADERS)
    note_what_is_left(sheet, dialect, unused)
    carried = fields.task_keys(sheet.places)
    if any("parent" in row for row in builder.rows):  # indents give it without a column
        carried.add("parent")
    parsed, ids_shift = builder.build(), dialect.ids_shift or "id" not in sheet
    return replace(
        parsed,
        columns={field: sheet.title(field) for field in sheet.places},
        unused_columns=unused,
        carried=frozenset(carried),
        row_numbers={"": tuple(task.id for task in parsed.program.tasks)} if ids_shift else {},
    )


def matched_sheet(source: InputFile, options: PlanOptions) -> tuple[Sheet, Dialect]:
    return _matched(source, options, _table(source, options))


def _plan_sheet(source: InputFile, options: PlanOptions) -> tuple[Sheet, Dialect]:
    table = _table(source, options)
    try:
        sheet, dialect = _matched(source, options, table)
        _require_columns(sheet, dialect)
    except InputError:
        if not options.columns and not fields.could_head_a_plan(table.header):
            refuse_evidence(source)
        raise
    return sheet, dialect


def _table(source: InputFile, options: PlanOptions) -> Table:
    table = find_table(source, partial(fields.header_score, mapping=options.columns))
    if table is None:
        raise source.error("empty-file", "It is empty", "Save or export the plan again.")
    return table


def _matched(source: InputFile, options: PlanOptions, table: Table) -> tuple[Sheet, Dialect]:
    sheet = Sheet(PlanBuilder(source, options, PLAIN.name), table)
    dialect = dialect_of(sheet)
    sheet.builder.format, sheet.builder.exported = dialect.name, dialect.exported
    ignored = set(dialect.ignored)
    if any(sheet["milestone"]) and not any(map(cells.is_yes_or_no, sheet["milestone"])):
        ignored.add("milestone")  # it names the milestone that each row is for
    if "kind" not in sheet or "delivery" not in map(str.casefold, sheet["kind"]):
        ignored.update(DELIVERY_FIELDS)
    for field in ignored - set(map(fields.field_named, options.columns)):
        sheet.forget(field)
    if dialect is PLAIN and "id" not in sheet and "outline_number" in sheet:
        sheet.assign("id", sheet.places["outline_number"])
    if dialect is PLAIN:
        guess_columns(sheet)
    return sheet, dialect


def _require_columns(sheet: Sheet, dialect: Dialect) -> None:
    builder, headers = sheet.builder, truncated_list([name[:40] for name in sheet.header if name], 12)
    if not sheet.table.score and not builder.options.columns and sum(map(bool, sheet.header)) < 2:
        remedy = "Use a program file, MS Project XML, CSV, Excel or PSPLIB."
        raise builder.source.error("unknown-format", "It is not a plan in a format that npi reads", remedy)
    found = {
        "id": "id" in sheet or "name" in sheet,
        "duration": "duration" in sheet or sheet.is_dated or dialect.exported,
    }
    for field in found:
        if not found[field]:
            message = f"None of its columns ({headers}) is known as the {field}"
            builder.error(
                sheet.table.header_line, "missing-column", message, f'Name it: --column "{field}=HEADER".'
            )
    if any(
        each.code in ("missing-column", "unknown-column", "unknown-field") for each in builder.diagnostics
    ):
        raise_errors(builder.diagnostics)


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
            raise builder.source.error("rounded-ids", message, remedy, sheet.lines[ids.index(rounded[0])])
    builder.rows = [{"id": task_id, "name": name} for task_id, name in zip(ids, sheet["name"], strict=True)]
    builder.lines = list(sheet.lines)


def guess_columns(sheet: Sheet) -> None:
    """Maps columns that have no usual header, where their header and cells leave little doubt."""
    if "duration" not in sheet and not sheet.is_dated:
        _take(sheet, "duration", _headed(sheet, _LENGTHS))
    links = sheet.places.get("predecessors") or _headed(sheet, _LINKS)[:1]
    if not links or ("id" in sheet and "predecessors" in sheet):
        return
    named = {word.strip() for cell in set(sheet.column(links[0])) for word in re.split("[,;]", cell)} - {""}
    if "id" not in sheet and named.isdisjoint(sheet["name"]):
        words = {word for word in named if not word.isdigit()}
        _take(sheet, "id", [n for n in sheet.unread() if n != links[0] and _has_ids(sheet.column(n), words)])
    # A column of remarks, such as "External dependencies", names no row.
    if not named.isdisjoint((*sheet["id"], *sheet["name"])) or any(word[0].isdigit() for word in named):
        _take(sheet, "predecessors", links)


def _has_ids(cells: list[str], linked_to: set[str]) -> bool:
    return all(cells) and len(set(cells)) == len(cells) and not linked_to.isdisjoint(cells)


def _headed(sheet: Sheet, telling: re.Pattern[str]) -> list[int]:
    headers = ((n, fields.header_words(sheet.header[n])) for n in sheet.unread())
    return [n for n, words in headers if telling.search(words) and not _OTHER_SENSES.search(words)]


def _take(sheet: Sheet, field: str, columns: list[int]) -> None:
    builder = sheet.builder
    if columns and field not in sheet and field not in map(fields.field_named, builder.options.columns):
        sheet.assign(field, columns[:1])
        message = f'The column "{sheet.title(field)}" is read as the {field}'
        builder.note(
            sheet.table.header_line, "guessed-column", message, f'If it is not: --column "{field}=".'
        )


def leave_out_stray_rows(sheet: Sheet, dialect: Dialect) -> None:
    """Drops headings, totals, remarks and a project's own summary."""
    key = "id" if "id" in sheet else "name"
    ids, durations, title = sheet[key], sheet["duration"], sheet.title(key)
    # To look at every row would slow a large plan.
    doubtful = {0, len(ids) - 1} if ids else set()
    if "" in ids or "" in durations or title in ids:
        doubtful |= {n for n, name in enumerate(ids) if not name or not durations[n] or name == title}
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
    is_total = _TOTAL.fullmatch(task_id or filled[0]) and not like_a_task
    is_remark = len(filled) == 1 and re.match(r"#\s|```", filled[0])
    if is_total or is_remark:
        builder.note(line, "not-a-task", f'The row "{filled[0][:60]}" is not a task, and is left out')
        return True
    if "id" not in sheet or task_id:
        return False
    report = builder.fault if links or sheet["duration"][row] else builder.warn
    report(line, "missing-id", f'The row "{(name or filled[0])[:60]}" has no id', "Give it one to import it.")
    return True


def note_what_is_left(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    builder, table = sheet.builder, sheet.table
    if unused:
        remedy = 'To read one, name its field: --column "FIELD=HEADER".'
        text = f"These columns are not read: {truncated_list(unused, 12)}"
        builder.note(table.header_line, "unused-columns", text, remedy)
    _note_what_would_move_dates(sheet, dialect, unused)
    if dialect is OWN and builder.options.joins:
        message = "Its forecast dates are results, so a change to one is not read"
        builder.note(None, "forecast-columns", message, "To hold a task back, add a column called Start.")
    if table.other_sheets:
        message = f'The sheet "{table.grid.sheet}" is read, and not {truncated_list(table.other_sheets)}'
        builder.note(None, "other-sheets", message)
    if dialect is JIRA and any("estimate" in row for row in builder.rows):
        builder.note(None, "effort", "Jira's estimates are effort; each is read as one person's working time")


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
