"""Turns typed and pasted rows into edits."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, cycle, repeat

from propcache.api import cached_property

from npi.formats.plans.table.cells import unguarded, unit_in
from npi.formats.plans.table.fields import usual_field
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.formatting import truncated_list
from npi.model.nodes.kinds import linkable_nodes
from npi.model.plan.edits import TaskEdit, field_words
from npi.model.plan.order import TOP
from npi.model.plan.tasks import Task
from npi.services.plans.editor.cells import COLUMNS, CellError, CellReader
from npi.services.plans.editor.drafts import MAX_DRAFT_TASKS, EditedPlan, new_id

NEW_ESTIMATE = "1d"
_COLUMN_OF = {"duration": "estimate", "predecessors": "after", "due": "deadline"}
"""Where a file's field and the editor's column differ in name."""
_LENGTHS = ("estimate", "remaining", "best", "worst")


@dataclass
class Row:
    id: str | None
    """None for a new task."""
    cells: dict[str, str]
    label: str = ""
    """What the other pasted rows call it."""
    depth: int = 0


@dataclass
class Entry:
    """Rows that are entered at once. The new ones go above the task `before`, or else last."""

    plan: EditedPlan
    rows: Sequence[Row]
    before: str | None = None
    notes: list[str] = field(default_factory=list)

    def edits(self) -> list[TaskEdit]:
        reader = CellReader(self.plan.assessment, [row.cells for row in self.rows], self._find)
        edits, faults = [], []
        for number, (row, name) in enumerate(zip(self.rows, self._ids, strict=True), start=1):
            task = self.plan.tasks[name] if row.id else None
            try:
                edits.append(TaskEdit(id=name, fields=reader.fields(row.cells, task)))
            except CellError as error:
                title = task.title if task else row.cells.get("name", "").strip() or "New task"
                place = f"Pasted row {number}, " if len(self.rows) > 1 and not task else ""
                faults.append(
                    Diagnostic("bad-value", f'{place}"{title}", {field_words(error.column)}: {error}')
                )
        raise_errors(faults)
        self.notes += reader.notes
        return list(self._placed(edits))

    @cached_property
    def _ids(self) -> list[str]:
        taken: dict[str, None] = {}
        for row in self.rows:
            taken[row.id or new_id(row.cells.get("name", ""), self.plan.tasks, taken)] = None
        return list(taken)

    def _placed(self, edits: Sequence[TaskEdit]) -> Iterator[TaskEdit]:
        tasks = self.plan.tasks
        position = tasks.positions[self.before] if self.before else len(tasks)
        above = tasks.tasks[position - 1].id if position else TOP
        beside = tasks[self.before] if self.before else None
        summaries: list[tuple[int, str | None]] = [(-1, beside.parent if beside else None)]
        for row, edit in zip(self.rows, edits, strict=True):
            if row.id:
                yield edit
                continue
            while summaries[-1][0] >= row.depth:
                summaries.pop()
            fields = {key: value for key, value in edit.fields.items() if value is not None}
            if fields.get("kind", "task") == "task":
                fields.setdefault("estimate", NEW_ESTIMATE)
            if beside:  # so that work which is put among a phase's tasks holds that phase's gate
                fields = {"axis": beside.axis, "phase": beside.phase} | fields
            yield TaskEdit(
                id=edit.id, action="add", fields=fields | {"parent": summaries[-1][1]}, below=above
            )
            summaries.append((row.depth, above := edit.id))

    def _find(self, text: str) -> str | None:
        """A row by its pasted id, its number, its id or its name."""
        if text in self._labels:
            return self._labels[text]
        if text.isascii() and text.isdecimal() and len(text) < 10:
            # Beside a column of ids, another number is that of a row which was not pasted.
            return (
                None
                if self._labels or not 0 < int(text) <= len(self._numbered)
                else self._numbered[int(text) - 1]
            )
        if text in self.plan.tasks or text in self._nodes:
            return text
        found = self._called(text.casefold())
        if len(found) > 1:
            raise ValueError(f'{len(found)} tasks are called "{text}". Write the number of its row.')
        return found[0] if found else None

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels: dict[str, str] = {}
        for row, name in zip(self.rows, self._ids, strict=True):
            if row.label and labels.setdefault(row.label, name) != name:
                raise ValueError(f'Two pasted rows have the id "{row.label}". Give each its own.')
        return labels

    @cached_property
    def _nodes(self) -> set[str]:
        return linkable_nodes(self.plan.program)

    @cached_property
    def _numbered(self) -> list[str]:
        """The ids in the order of the grid, once the new rows are in it."""
        ids = self.plan.tasks.numbered
        if all(row.id for row in self.rows):
            return ids
        ids = ids.copy()
        position = ids.index(self.before) if self.before else len(ids)
        ids[position:position] = (name for row, name in zip(self.rows, self._ids, strict=True) if not row.id)
        return ids

    def _called(self, name: str) -> list[str]:
        """Rows that are entered with it go before the plan's."""
        return self._entered_names.get(name) or self.plan.tasks.called(name)

    @cached_property
    def _entered_names(self) -> dict[str, list[str]]:
        entered = defaultdict(list)
        for row, name in zip(self.rows, self._ids, strict=True):
            entered[row.cells.get("name", "").strip().casefold()].append(name)
        return entered


def pasted(
    plan: EditedPlan,
    text: str,
    targets: Sequence[Task],
    columns: Sequence[str],
    before: str | None,
    fill: bool,
) -> Entry:
    """Tab-separated cells go over `targets`, and further rows are new. Under a header, all rows are new.

    With `fill`, they are repeated until they cover all the targets.
    """
    lines = _lines(text)
    if headed := _header(lines[0]) if len(lines) > 1 else None:
        return _under_header(plan, lines, headed, targets[0].id if targets else before)
    if fill and len(lines) < len(targets):
        lines = [line for line, _ in zip(cycle(lines), targets, strict=False)]
    if any(cell.strip() for line in lines for cell in line[len(columns) :]):
        message = f"The pasted rows have {max(map(len, lines))} columns, and {len(columns)} are left here"
        raise InputError(Diagnostic("bad-paste", message, "Copy their header too, or paste further left."))
    rows = [
        _row(task, dict(zip(columns, line, strict=False)))
        for task, line in zip(chain(targets, repeat(None)), lines, strict=False)
        if task or any(map(str.strip, line))
    ]
    used = columns[: max(map(len, lines))]
    left_out = [
        f"{field_words(each).capitalize()} is worked out, so it was not pasted."
        for each in used
        if each not in COLUMNS
    ]
    return Entry(plan, rows, before, left_out)


def _lines(text: str) -> list[list[str]]:
    try:
        lines = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:  # a quotation mark that opens a cell, and is only text
        lines = [line.split("\t") for line in text.splitlines()]
    if len(lines) > MAX_DRAFT_TASKS:
        message = f"{len(lines):,} rows were pasted, and the limit is {MAX_DRAFT_TASKS:,}"
        raise InputError(Diagnostic("too-large", message, "Import the file under Set-up."))
    return [list(map(unguarded, line)) or [""] for line in lines] or [[""]]


def _header(line: Sequence[str]) -> list[str | None] | None:
    """Each cell's column, if it is a header. Of two for one column, the more usual is taken."""
    found = [usual_field(cell) for cell in line]
    best = {
        each.field: n for each, n in sorted(((each, n) for n, each in enumerate(found) if each), reverse=True)
    }
    if "name" not in best or len(best) < 2:
        return None
    field_at = {n: _COLUMN_OF.get(name, name) for name, n in best.items()}
    return list(map(field_at.get, range(len(line))))


def _under_header(
    plan: EditedPlan, lines: Sequence[list[str]], columns: list[str | None], before: str | None
) -> Entry:
    header, rows = lines[0], []
    units = {
        column: unit_in(title) for column, title in zip(columns, header, strict=True) if column in _LENGTHS
    }
    for line in lines[1:]:
        if any(map(str.strip, line)):
            cells = {column: cell for column, cell in zip(columns, line, strict=False) if column}
            for column, unit in units.items():
                if column and unit and cells.get(column, "").strip()[-1:].isdecimal():
                    cells[column] += unit
            rows.append(_row(None, cells))
    taken = (*COLUMNS, "id", "outline_level", "outline_number")
    left_out = [
        title for column, title in zip(columns, header, strict=True) if title.strip() and column not in taken
    ]
    notes = [f"These columns were not pasted: {truncated_list(left_out)}."] if left_out else []
    return Entry(plan, rows, before, notes)


def _row(task: Task | None, cells: dict[str, str]) -> Row:
    name, level = cells.get("name", ""), cells.get("outline_level", "").strip()
    depth = int(level[:9]) if level.isdecimal() else cells.get("outline_number", "").strip(" .").count(".")
    known = {column: text for column, text in cells.items() if column in COLUMNS}
    return Row(
        task.id if task else None, known, cells.get("id", "").strip(), depth or len(name) - len(name.lstrip())
    )
