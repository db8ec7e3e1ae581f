"""A team's sheet of bugs, or a tracker's export, as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded
from npi.formats.registers.bug_json import json_table
from npi.formats.registers.rows import Headers, ListTable, Row, identifier
from npi.formats.tabular.table import Table, find_table
from npi.model.base import MAX_ID_LENGTH
from npi.model.bugs.bug import MAX_BUGS, MAX_SERIALS, Bug
from npi.model.bugs.history import id_key
from npi.model.bugs.words import Placing
from npi.model.dates import DateOrder
from npi.model.diagnostics import Diagnostic, raise_errors
from npi.model.formatting import truncated_list

HEADER = (*Bug._fields[: Bug._fields.index("done")], "status_category")
_HEADERS = Headers(
    id="issue key, bug id, defect id, bug key, ticket id, ticket key, key, id, issue id, identifier, "
    "work item id, bug number, bug no, issue number, issue no, ticket number, ticket, number, "
    "no, bug, issue",
    title="title, summary, short desc, subject, headline, bug title, name, synopsis, issue, bug, description",
    severity="severity, bug severity, sev, severity level, criticality",
    priority="priority, pri, prio, bug priority",
    status="status, bug status, state, issue status",
    category="status category, state category",
    owner="owner, assignee, assigned to, assignees, dri, responsible",
    phase="phase, gate, blocks gate, target phase, fix by phase, must fix for",
    axis="axis",
    group="group, product group",
    fix_by="fix by, fix by date, fix date, target fix date, fix eta, eta, due date, due, due on, "
    "target date, deadline, expected fix, fix due",
    criterion="criterion, criterion id, exit criterion, failed criterion",
    serials="serials, serial, serial numbers, serial number, serial no, s/n, sn, units, affected units",
    fixed_in="fixed in, fixed in version, fixed in build, fix versions, fix version, integration build, "
    "target milestone, milestone",
    url="url, html url, link, issue url, bug url, web url",
    tracker_id="tracker id, issue id, uuid",
    labels="labels, tags, keywords",
    type="issue type, work item type",
    completed="completed",
    canceled="canceled",
)
_REPEATED = ("severity", "serials", "fixed_in", "labels")
"""Jira writes a column for each value of these."""
_CUSTOM = re.compile(r"(?i)custom field \((.*)\)")
_DONE = {
    "done": True,
    "complete": True,
    "todo": False,
    "new": False,
    "inprogress": False,
    "indeterminate": False,
}
_OF_OTHER_LISTS = {"probability", "likelihood", "predecessors", "promised"}
_BUG_TYPES = re.compile(r"(?i)bug|defect|issue|incident|problem")
_EXPORT_LIMITS = {30: "`gh issue list`", 1000: "Jira", 10_000: "Bugzilla"}
_YEAR = re.compile(r"\b20\d\d\b")
_SCRIPT_TIME = re.compile(r" \d\d:\d\d:\d\d GMT[-+].*")  # as Linear writes dates


def header_score(header: Sequence[str]) -> int:
    """0 unless it looks like a list of bugs."""
    columns = _HEADERS.columns(_plain_names(header))
    return 0 if _lacking(columns) or _OF_OTHER_LISTS & set(map(folded, header)) else len(columns)


def read_bug_file(
    source: InputFile, placing: Placing, date_order: DateOrder | None = None
) -> tuple[list[Bug], list[Diagnostic]]:
    def score(header: Sequence[str]) -> int:
        return 100 * header_score(header) + len(_HEADERS.columns(_plain_names(header)))

    if (table := json_table(source) or find_table(source, score)) is None:
        raise source.error("empty", "It is empty", "Export the bugs again. With none, keep the header.")
    bugs, sheet = read_bugs(source, table, placing, date_order)
    if table.other_sheets:
        others = truncated_list(table.other_sheets)
        sheet.report(None, f"Only this sheet is read, not {others}", severity="warning")
    return bugs, sheet.diagnostics


def read_bugs(
    source: InputFile, table: Table, placing: Placing, date_order: DateOrder | None = None
) -> tuple[list[Bug], ListTable]:
    """Any error refuses the whole table. The `ListTable` holds the warnings."""
    header = _plain_names(table.header)
    columns = _HEADERS.columns(header)
    if lacking := _lacking(columns):
        remedy = 'Head the columns "id", "title", "severity" and "status".'
        raise source.error("bad-header", f"It has no column for {lacking}", remedy, table.header_line)
    for field in (each for each in _REPEATED if each in columns):
        for at in [at for at, name in enumerate(header) if name == header[columns[field]]][1:]:
            columns[f"{field} {at}"], header[at] = at, f"{header[at]} (column {at + 1})"
    sheet = ListTable(source, replace(table, header=header), columns, MAX_BUGS, date_order)
    bugs = _Reader(sheet, placing).bugs()
    raise_errors(sheet.diagnostics)
    return bugs, sheet


def bug_rows(bugs: Iterable[Bug]) -> Iterator[Sequence[str | date | None]]:
    """The header, and then a row for each. `read_bugs` reads them back."""
    yield HEADER
    for bug in bugs:
        cells = bug._asdict() | {"serials": ", ".join(bug.serials)}
        done = True if bug.settled else bug.done
        yield *(cells[name] for name in HEADER[:-1]), {True: "Done", False: "To Do", None: ""}[done]


def _plain_names(header: Sequence[str]) -> list[str]:
    """Jira's `Custom field (Severity)` is Severity, unless another column is."""
    taken = set(map(folded, header))
    return [
        custom[1] if (custom := _CUSTOM.fullmatch(name)) and folded(custom[1]) not in taken else name
        for name in header
    ]


def _lacking(columns: Iterable[str]) -> str:
    needed = {"id": {"id"}, "severity": {"severity", "priority", "labels"}, "status": {"status", "category"}}
    return " or ".join(f"the {name}" for name, fields in needed.items() if fields.isdisjoint(columns))


class _Reader:
    def __init__(self, sheet: ListTable, placing: Placing) -> None:
        self._sheet, self._placing = sheet, placing
        self._repeats = {
            field: [name for name in sheet.columns if name.split()[0] == field] for field in _REPEATED
        }
        self._outranked: list[str] = []

    def bugs(self) -> list[Bug]:
        sheet, found, tracked = self._sheet, dict[str, tuple[int, Bug]](), dict[str, str]()
        for row in sheet.rows if "fix_by" in sheet.columns else ():
            row.cells["fix_by"] = _SCRIPT_TIME.sub("", row.cells["fix_by"])
        for row in sheet.rows:
            if bug := self._bug(row):
                line, first = found.setdefault(id_key(bug.id), (row.line, bug))
                if first != bug:
                    message = f"{bug.id} is also in row {line}, with other details"
                    sheet.report(row.line, message, "Keep one row for each bug.")
                elif bug.tracker_id and tracked.setdefault(bug.tracker_id, bug.id) != bug.id:
                    message = f"{bug.id} has the tracker's id of {tracked[bug.tracker_id]}"
                    sheet.report(row.line, message, "Correct it, or remove that column.")
        bugs = [bug for _, bug in found.values()]
        self._remark(bugs)
        return bugs

    def _bug(self, row: Row) -> Bug | None:
        if not (name := self._id(row)):
            return None
        cells = row.cells

        def cell(field: str) -> str:
            return " ".join(cells[field].split()) if field in cells else ""

        ended = True if _YEAR.search(cell("completed") + cell("canceled")) else None  # Linear's columns
        done = _DONE.get(folded(cell("category"))) if "category" in cells else None
        status = cell("status") or cell("category")
        bug = Bug(
            name,
            cell("title"),
            self._severity(row, name),
            status,
            re.sub(r".*<(\S+@\S+)>$", r"\1", cell("owner")),
            cell("phase"),
            cell("axis"),
            cell("group"),
            criterion=cell("criterion"),
            serials=self._serials(row),
            fixed_in=", ".join(self._values(row, "fixed_in")),
            url=cell("url"),
            tracker_id=identifier(cell("tracker_id")),
            done=ended if done is None and self._placing.is_open(status, None) is None else done,
        )
        return bug._replace(fix_by=self._fix_by(row, bug)) if cells.get("fix_by") else bug

    def _id(self, row: Row) -> str:
        name, filled = identifier(row.cells["id"]), [each for each in row.cells.values() if each]
        name = re.sub(r"^\d{1,3}(?:,\d{3})+$", lambda number: number[0].replace(",", ""), name)
        if len(filled) < 2 and (" " in name or not folded(name)):
            text = f'This row is left out, as it holds only "{"".join(filled)[:80]}"'
            self._sheet.report(row.line, text, severity="warning")
        elif not name:
            self._sheet.report(row.line, "The bug has no id", "Give it one.")
        elif len(name) > MAX_ID_LENGTH or re.fullmatch(r"\d(?:[.,]\d+)?E\+\d\d", name):
            message = f'The id "{name[:40]}" is over {MAX_ID_LENGTH} characters, or was rounded'
            self._sheet.report(row.line, message, "Format its column as text, and type it again.")
        else:
            return name
        return ""

    def _values(self, row: Row, field: str) -> list[str]:
        return [
            " ".join(cell.split()) for name in self._repeats[field] if (cell := row.cells[name].strip("-"))
        ]

    def _severity(self, row: Row, name: str) -> str:
        """The severity, else the priority, else the worst label. A bare number is S1 or P1 by its column."""
        priority = re.sub(r"^\d$", r"P\g<0>", identifier(row.cells.get("priority", "").strip("-")))
        if given := self._values(row, "severity"):
            severity = re.sub(r"^\d$", r"S\g<0>", identifier(self._placing.worst(given) or given[0]))
            ranks = self._placing.severity(priority), self._placing.severity(severity)
            if ranks[0] in ("P0", "P1") and ranks[1] not in (None, "P0", "P1"):
                self._outranked.append(name)
            return severity
        labels = (each.strip() for cell in self._values(row, "labels") for each in re.split("[,;]", cell))
        return priority or self._placing.worst(labels)

    def _serials(self, row: Row) -> tuple[str, ...]:
        cells = (row.cells[name] for name in self._repeats["serials"])
        serials = dict.fromkeys(
            identifier(each) for cell in cells for each in re.split(r"[,;|\s]+", cell) if each
        )
        if len(serials) > MAX_SERIALS:
            self._sheet.report(row.line, f"It names over {MAX_SERIALS:,} serials", "Leave some out.")
        return tuple(serials)

    def _fix_by(self, row: Row, bug: Bug) -> date | None:
        """Nothing waits for a closed bug, so its date may be anything."""
        try:
            return self._sheet.day("fix_by", row.cells["fix_by"])
        except ValueError as error:
            if bug.is_open(self._placing):
                self._sheet.report_cell(row, "fix_by", error)
            return None

    def _remark(self, bugs: Sequence[Bug]) -> None:
        report, placing = self._sheet.report, self._placing
        still_open = {bug.id for bug in bugs if bug.is_open(placing)}
        placed = {text: placing.severity(text) for text in {bug.severity for bug in bugs} if text}
        if read := sorted(f"{rank} for {text}" for text, rank in placed.items() if rank and rank != text):
            report(None, f"Severities are read as {truncated_list(read, 20)}", severity="note")
        if names := [name for name in self._outranked if name in still_open]:
            message = f"The severity counts, and not the higher priority, of {truncated_list(names)}"
            report(None, message, "To go by priority, remove the column of severities.", "warning")
        types = sorted(each[:40] for each in set(self._sheet.column("type")) if not _BUG_TYPES.search(each))
        if types:
            message = f"Every row counts as a bug, also those of type {truncated_list(types)}"
            report(None, message, "To leave them out, filter the export.", "warning")
        if tool := _EXPORT_LIMITS.get(len(bugs)):
            message = f"It has {len(bugs):,} bugs, which is where {tool} stops an export"
            report(None, message, "Check that it is whole.", "warning")
