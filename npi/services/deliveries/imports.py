"""Importing a sheet of deliveries as edits to the plan."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import OutsideLink
from npi.formats.plans.names import folded, matching_id, slug
from npi.formats.registers.deliveries import DeliveryRow, find_deliveries, read_deliveries
from npi.formats.registers.rows import ListTable
from npi.formats.tabular.table import Table
from npi.formats.validation import validated
from npi.model.dates import DateOrder
from npi.model.diagnostics import MAX_SUGGESTIONS, InputError, raise_errors, suggest
from npi.model.formatting import format_date, truncated_list
from npi.model.nodes.kinds import is_node_id
from npi.model.plan.deliveries import deliveries_in, in_hand
from npi.model.plan.edits import TaskEdit, written
from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.readiness.deliveries import histories
from npi.services.auth.permissions import people_of, require_any_owner
from npi.services.plans.task_edits import save_edits
from npi.services.registers.sheets import SheetOutcome
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program


def import_deliveries(
    context: Context,
    program_id: str,
    source: InputFile,
    reason: str = "",
    date_order: DateOrder | None = None,
) -> SheetOutcome:
    table = find_deliveries(source)
    with write_program(context, program_id) as tx:
        return apply_deliveries(tx, source, table, reason, date_order)


def apply_deliveries(
    tx: ProgramTransaction,
    source: InputFile,
    table: Table,
    reason: str = "",
    date_order: DateOrder | None = None,
    whole: bool = True,
    task_ids: Mapping[str, str] | None = None,
    links: Sequence[OutsideLink] = (),
) -> SheetOutcome:
    """Inside `write_program`. It removes nothing. The last three are as in `ListImport`."""
    require_any_owner(tx.context.caller, tx.program, "import deliveries")
    rows, sheet = read_deliveries(source, table, date_order)
    rows = _without_row_numbers(rows, tx.program.tasks)
    plan = _Plan(tx, rows, sheet, task_ids or {})
    for row in rows:
        plan.place(row)
    for row in rows:  # a row may be needed by a later one
        plan.link(row)
    for each in links:
        plan.add_link(each)
    raise_errors(sheet.diagnostics)
    if edits := list(plan.edits()):
        save_edits(tx, tx.revised.revision, edits, reason)
    ids, edited = set(plan.ids.values()), {edit.id for edit in edits} | plan.linked
    added, changed = len(ids - plan.old.keys()), len(ids & plan.old.keys() & edited)
    plan.add_remarks(whole)
    return SheetOutcome(added, changed, len(ids) - added - changed, tuple(sheet.diagnostics))


def _without_row_numbers(rows: list[DeliveryRow], tasks: Sequence[Task]) -> list[DeliveryRow]:
    """A sheet that counts its rows from 1 as the plan does, or was renumbered, has no ids of its own."""
    if not all(row.part and (row.id.isdigit() or not row.id) for row in rows):
        return rows
    taken = {task.id for task in tasks if task.kind != "delivery"}
    names = {task.id: folded(task.name) for task in tasks if task.kind == "delivery"}
    known, listed = set(names.values()), {folded(row.part) for row in rows}
    moved = (row for row in rows if names.get(row.id) != folded(row.part) and row.id in names)
    shifted = any(folded(row.part) in known or names[row.id] in listed for row in moved)
    return [row._replace(id="") for row in rows] if shifted or any(row.id in taken for row in rows) else rows


class _Plan:
    """The tasks as the rows so far leave them."""

    def __init__(
        self,
        tx: ProgramTransaction,
        rows: Sequence[DeliveryRow],
        sheet: ListTable,
        renamed: Mapping[str, str],
    ) -> None:
        self._program, self._today, self._sheet, self._renamed = tx.program, tx.today, sheet, renamed
        self._histories = histories(tx.program, tx.entries)
        self.old = {task.id: task for task in tx.program.tasks}
        self.tasks = dict(self.old)
        self.ids: dict[int, str] = {}
        """By line."""
        self.linked: set[str] = set()
        self._lines: dict[str, int] = {}
        self._parts = Counter(folded(row.part) for row in rows)
        self._named: dict[str, list[Task]] = defaultdict(list)
        for task in tx.program.tasks:
            for key in {folded(task.id), folded(task.name)} - {""}:
                self._named[key].append(task)

    def place(self, row: DeliveryRow) -> None:
        task_id = row.id or self._matched(row) or self._new_id(row)
        old = self.old.get(task_id)
        if (first := self._lines.setdefault(task_id, row.line)) != row.line:
            message = f'"{row.part or row.id}" is the same delivery as in row {first}'
            return self._sheet.report(row.line, message, 'Give each its own value in a column "ID".')
        if is_node_id(task_id) or (old and old.kind != "delivery"):
            message = f'"{task_id}" is in the plan, and is not a delivery'
            return self._sheet.report(
                row.line, message, "Give this row another id, or make that task kind: delivery."
            )
        try:
            fields = (written(old) if old else {"kind": "delivery"}) | self._fields(row, old)
            self.tasks[task_id] = validated(Task, fields | {"id": task_id}, within=("tasks", 0))
            self.ids[row.line] = task_id
        except InputError as error:
            for fault in error.diagnostics:
                self._sheet.report(row.line, fault.message, fault.remedy)

    def _matched(self, row: DeliveryRow) -> str | None:
        """By its name and supplier. Where a part is ordered more than once, by what needs it too."""
        alike = [task for task in self._named.get(folded(row.part), ()) if task.kind == "delivery"]
        if row.supplier:
            alike = [task for task in alike if folded(task.supplier or row.supplier) == folded(row.supplier)]
        if len(alike) > 1 or self._parts[folded(row.part)] > 1:
            alike = [task for task in alike if folded(task.supplier or "") == folded(row.supplier or "")]
            needing = [task for name in self._needs(row) for task in self._tasks_named(name)]
            links = {link.predecessor for task in needing for link in task.after}
            phases = {matching_id([name], self._program.phases) for name in self._needs(row)} - {None}
            if row.needed_by:
                alike = [task for task in alike if task.id in links or task.phase in phases]
        if len(alike) > 1:
            message = f'"{row.part}" could be any of {truncated_list([task.id for task in alike])}'
            self._sheet.report(row.line, message, 'Say which in a column "ID".')
        return alike[0].id if alike else None

    def _new_id(self, row: DeliveryRow) -> str:
        repeated = self._parts[folded(row.part)] > 1
        stem = name = slug(" ".join([row.part, *((row.supplier or "", *row.needed_by) if repeated else ())]))
        number = 1
        while name in self.old or (name in self._lines and not repeated):
            name = f"{stem}-{(number := number + 1)}"
        return name

    def _fields(self, row: DeliveryRow, old: Task | None) -> dict[str, Any]:
        program, fields = self._program, dict[str, Any]()
        if row.part and not (old and row.part in (old.id, old.name)):
            fields["name"] = row.part
        for key in ("supplier", "owner", "quantity", "promised", "deadline", "notes"):
            if value := getattr(row, key):
                fields[key] = value
        for key, name, known in (("phase", row.phase, program.phases), ("axis", row.axis, program.axes)):
            if name and (found := matching_id([name], known)):
                fields[key] = found
            elif name:
                self._sheet.report(
                    row.line, f'The program has no {key} "{name}"', suggest(name, (e.id for e in known))
                )
        if old and (newer := self._newer_promise(row, old)):
            self._sheet.report(
                row.line, newer, "To go back to it, give that date on the delivery itself.", "warning"
            )
            del fields["promised"]
        return fields | self._arrival(row, old)

    def _newer_promise(self, row: DeliveryRow, old: Task) -> str:
        """A sheet that was saved before someone answered must not undo their answer."""
        promises = self._histories[old.id].promises
        stale = row.promised != old.promised and any(each.promised == row.promised for each in promises)
        if not (stale and row.promised and old.promised and promises[-1].answered):
            return ""
        return (
            f"{old.title} keeps the date that {promises[-1].by} gave, {format_date(old.promised)}: "
            f"{format_date(row.promised)} is an earlier promise"
        )

    def _arrival(self, row: DeliveryRow, old: Task | None) -> dict[str, Any]:
        quantity, held = row.quantity or (old and old.quantity), in_hand(old) if old else 0
        if row.arrived and row.arrived > self._today:
            message = f"Its arrival date, {format_date(row.arrived)}, is in the future"
            self._sheet.report(row.line, message, "Put an expected date under Promised.")
        if row.received is not None and row.received < held:
            message = (
                f"{row.part or row.id} keeps the {held:,} that are recorded as received, not {row.received:,}"
            )
            self._sheet.report(row.line, message, "To correct that, record its arrival again.", "warning")
            return {}
        fields: dict[str, Any] = {"received": row.received} if row.received and row.received != held else {}
        said = row.complete or (bool(row.arrived) and not row.partial)
        complete = row.received >= quantity if quantity and row.received is not None else said
        if row.complete and not complete and not (old and old.finished):
            message = (
                f"It is marked as arrived, but only {row.received:,} of {quantity:,} are in, so it stays open"
            )
            self._sheet.report(row.line, message, "Correct either number.", "warning")
        if complete and (row.arrived or not (old and old.finished)):
            fields["actual_finish"] = row.arrived or self._today
        return fields

    def link(self, row: DeliveryRow) -> None:
        if (task_id := self.ids.get(row.line)) is None:
            return
        for name in self._needs(row):
            found = [task for task in self._tasks_named(name) if task.id != task_id]
            if len(found) == 1:
                follower = self.tasks[found[0].id]
                if all(link.predecessor != task_id for link in follower.after):
                    after = (*follower.after, Link(task_id))
                    self.tasks[follower.id] = follower.model_copy(update={"after": after})
                    self.linked.add(task_id)
                if task_id not in self.old and not self.tasks[task_id].axis:  # so that its owner may add it
                    self.tasks[task_id] = self.tasks[task_id].model_copy(update={"axis": follower.axis})
            elif found:
                ids = truncated_list([task.id for task in found])
                self._sheet.report(
                    row.line, f'Several tasks are called "{name}": {ids}', "Write the id of one."
                )
            elif phase := matching_id([name], self._program.phases):
                self.tasks[task_id] = self.tasks[task_id].model_copy(update={"phase": phase})
            else:
                known = (task.title for task in self.old.values())
                remedy = "Name a task or a phase."
                remedy = (
                    suggest(name, known, remedy) if len(self._sheet.diagnostics) < MAX_SUGGESTIONS else remedy
                )
                self._sheet.report(row.line, f'It is needed by "{name}", which is not in the plan', remedy)

    def add_link(self, outside: OutsideLink) -> None:
        """One that the workbook's plan states."""
        follower, link = self.tasks.get(self._renamed.get(outside.successor, outside.successor)), outside.link
        if follower and link.predecessor in self.tasks:
            others = (each for each in follower.after if each.predecessor != link.predecessor)
            self.tasks[follower.id] = follower.model_copy(update={"after": (*others, link)})

    def _needs(self, row: DeliveryRow) -> Iterator[str]:
        """A cell may list several, unless the whole of it is a task's name."""
        for text in row.needed_by:
            yield from (
                [text] if self._tasks_named(text) else filter(None, map(str.strip, re.split("[,;]", text)))
            )

    def _tasks_named(self, name: str) -> Sequence[Task]:
        name = self._renamed.get(name, name)
        return [self.tasks[name]] if name in self.tasks else self._named.get(folded(name), ())

    def edits(self) -> Iterator[TaskEdit]:
        for task in self.tasks.values():
            if (old := self.old.get(task.id)) is None:
                yield TaskEdit(id=task.id, action="add", fields=written(task))
            elif old is not task and (was := written(old)) != (now := written(task)):
                yield TaskEdit(id=task.id, fields={key: now[key] for key in now if now[key] != was.get(key)})

    def add_remarks(self, whole: bool) -> None:
        program, listed = self._program, [self.tasks[name] for name in self.ids.values()]
        awaited = {link.predecessor for task in self.tasks.values() for link in task.after}
        loose = [t.title for t in listed if not (t.id in awaited or t.phase or t.parent or t.finished)]
        absent = [task.title for task in deliveries_in(program.tasks) if whole and task.id not in self._lines]
        owners = {task.owner for task in listed if task.owner and not program.is_supplier(task.owner)}
        newcomers = sorted(owners - people_of(program))
        for names, message, remedy in (
            (loose, "No task or gate waits for {}", 'Name a task or a phase in a column "Needed by".'),
            (absent, "Not in this sheet, and kept: {}", ""),
            (
                newcomers,
                "As owners, these may now see the whole program: {}",
                "List a supplier under suppliers.",
            ),
        ):
            if names:
                text = message.format(truncated_list(names))
                self._sheet.report(None, text, remedy, "warning" if remedy else "note")
