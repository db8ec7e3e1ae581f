"""Editing tasks in the tool: progress, estimates, links, new tasks, and undoing all that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from npi.formats.validation import validated
from npi.model.diagnostics import Diagnostic, InputError, Refused, raise_errors
from npi.model.formatting import pluralize
from npi.model.ledger.events import Revised, events_of
from npi.model.plan.changes import WHOLE_TASK, TaskChange, changes_in, only, summary_of
from npi.model.plan.edits import (
    STRUCTURAL_FIELDS,
    TaskEdit,
    TasksById,
    edits_between,
    refuse_clashes,
    with_implied,
    written,
)
from npi.model.plan.order import children_of, reordered
from npi.model.plan.task_changes import changed_tasks
from npi.model.plan.tasks import INHERITED, Task, with_inherited_placement
from npi.model.program.program import Program
from npi.model.program.references import missing_estimates, new_reference_faults
from npi.readiness.assessment import Assessment, assess
from npi.readiness.what_if.impact import Move, moves_between
from npi.services.auth.permissions import require_owner
from npi.services.imports.bases import Bases
from npi.services.plans.revision_history import program_at
from npi.services.plans.revisions import Revision, revise
from npi.services.state.cache import Cache
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import current_snapshot
from npi.services.state.stated_days import stated_changes, stated_days, with_changes
from npi.services.state.transaction import ProgramTransaction, read_program, write_program

OWNERS_FIELDS = {
    "actual_start",
    "actual_finish",
    "remaining",
    "resume",
    "percent_complete",
    "estimate",
    "range",
    "notes",
    "promised",
    "received",
}


def edit_tasks(
    context: Context, program_id: str, base_revision: int, edits: Sequence[TaskEdit], reason: str = ""
) -> Revision:
    """`base_revision` is the one that the editor saw. Others' later edits stay, unless they clash."""
    with write_program(context, program_id, verify=False) as tx:
        tasks = TasksById(tx.program.tasks)
        return save_edits(tx, base_revision, with_implied(tasks, edits), reason, tasks)


def save_edits(
    tx: ProgramTransaction,
    base_revision: int,
    edits: Sequence[TaskEdit],
    reason: str = "",
    tasks: TasksById | None = None,
) -> Revision:
    """Stores just these edits, inside `write_program`. `tasks` are the program's, if they are at hand."""
    tasks = tasks or TasksById(tx.program.tasks)
    program = _edited(tx, base_revision, edits, tasks)
    restated = dict.fromkeys(_restated(tx.program, program, edits), tx.today)
    return revise(tx, program, reason or summary_of(list(changes_in(edits, tasks))), restated)


def preview_edits(
    context: Context, program_id: str, base_revision: int, edits: Sequence[TaskEdit]
) -> tuple[Move, ...]:
    """What saving them would do to each open gate, and to the plan's finish."""
    with read_program(context, program_id) as tx:
        tasks = TasksById(tx.program.tasks)
        program = _edited(tx, base_revision, with_implied(tasks, edits), tasks)
    before = current_snapshot(context, program_id).assessment
    return moves_between(before.with_servers, assess_edited(before, program, edits).with_servers)


def assess_edited(
    saved: Assessment, program: Program, edits: Sequence[TaskEdit], like: Assessment | None = None
) -> Assessment:
    """As it will be once the edits that made `program` are saved today."""
    today, stated = saved.status_date, saved.evaluation.stated
    assert today is not None
    changes, _ = stated_changes(saved.program, program, stated.days, today)
    changes |= dict.fromkeys(_restated(saved.program, program, edits), today)
    evaluation = replace(saved.evaluation, stated=with_changes(stated, [changes]))
    return assess(program, evaluation, today, like=like or saved)


def _restated(old: Program, new: Program, edits: Sequence[TaskEdit]) -> list[str]:
    """The tasks whose time left the edits state, even if it is the same figure as before."""
    keys = {edit.id: edit.fields.keys() for edit in edits}
    return [
        task.id
        for _, task in changed_tasks(old.tasks, new.tasks)
        if task.time_left and ("remaining" if task.remaining else "percent_complete") in keys.get(task.id, ())
    ]


def revision_changes(context: Context, program_id: str, revision: int) -> list[TaskChange]:
    """What that revision did to tasks."""
    with read_program(context, program_id) as tx:
        before, after = program_at(tx, max(1, revision - 1)), program_at(tx, revision)
    return list(changes_in(edits_between(before, after), TasksById(before.tasks)))


def undo_task_edits(
    context: Context, program_id: str, revision: int, change: TaskChange | None = None
) -> Revision:
    """Reverses what that revision did to tasks, or only one of its changes, as a new revision."""
    with write_program(context, program_id) as tx:
        if revision < 2:
            raise Refused("The first revision cannot be undone.")
        edits = list(edits_between(program_at(tx, revision), program_at(tx, revision - 1)))
        if not edits:
            raise Refused(f"Revision {revision} changed no task.")
        reason = f"Undid the task changes of revision {revision}"
        if change:
            edits, reason = _undoing(edits, change), f"Undid, of revision {revision}: {change}"
        program = _edited(tx, revision, edits)
        undone = next(entry for entry, each in events_of(tx.entries, Revised) if each.revision == revision)
        then = stated_days(Cache(1), tx.entries[: undone.number - 1], program.zone, tx.program_of).days
        restored = _restated(tx.program, program, edits)
        Bases(tx).undo(revision, tx.program, program)
        return revise(tx, program, reason, {name: then[name] for name in restored if name in then})


def _undoing(edits: Sequence[TaskEdit], change: TaskChange) -> list[TaskEdit]:
    """The part of a revision's undo that reverses one change."""
    parts = [only(edit, change.field) for edit in edits if edit.id == change.task]
    if not any(change.field == WHOLE_TASK or part.fields or part.below is not None for part in parts):
        raise Refused(f'"{change}" cannot be undone alone. Undo the whole revision, or edit the task.')
    return parts


def _edited(
    tx: ProgramTransaction, base_revision: int, edits: Sequence[TaskEdit], tasks: TasksById | None = None
) -> Program:
    program, base = tx.program, program_at(tx, base_revision)
    tasks = tasks or TasksById(program.tasks)
    refuse_clashes(tasks if base is program else TasksById(base.tasks), tasks, edits)
    return edited_program(tx.context.caller, program, tasks, edits)


def edited_program(caller: Caller, program: Program, tasks: TasksById, edits: Sequence[TaskEdit]) -> Program:
    """Checks each edit against the caller's role, and the result for faults. `tasks` are the program's."""
    changed: dict[str, Task | None] = {}
    faults: list[Diagnostic] = []
    for edit in edits:
        old = changed.get(edit.id, tasks.get(edit.id))
        _check_applicable(edit, old)
        _require_editor(caller, program, old, edit)
        if edit.action == "remove":
            changed[edit.id] = None
            continue
        try:
            fields = (written(old) if old else {}) | edit.fields | {"id": edit.id}
            changed[edit.id] = new = validated(Task, fields, within=("tasks", 0))
            if new.promised and edit.fields.get("remaining"):
                message = f'"{edit.id}" is a delivery whose promise sets its date, so it has no time left'
                faults.append(Diagnostic("bad-edit", message, "Give it a new promised date."))
        except InputError as error:
            faults += error.diagnostics
    raise_errors(faults)
    listed = _listed(tasks, changed, {edit.id: edit.below for edit in edits if edit.below is not None})
    raise_errors(_orphans(listed, [tasks[name] for name in changed if name in tasks and not changed[name]]))
    structural = any(edit.action != "update" or STRUCTURAL_FIELDS & edit.fields.keys() for edit in edits)
    placed = _with_inherited(listed, lambda name: changed.get(name, tasks.get(name)), edits)
    edited = program.model_copy(update={"tasks": placed})
    touched = {edit.id for edit in edits if edit.action == "add" or "estimate" in edit.fields}
    found = new_reference_faults(program, edited) if structural else []
    if any((task := changed[name]) and task.estimate is None for name in touched):
        found += (each for each in missing_estimates(edited) if placed[int(each.path[1])].id in touched)
    raise_errors(fault.diagnostic for fault in found)
    return edited


def _listed(tasks: TasksById, changed: Mapping[str, Task | None], below: Mapping[str, str]) -> list[Task]:
    slots: list[Task | None] = list(tasks.tasks)
    for name, task in changed.items():
        if name in tasks:
            slots[tasks.positions[name]] = task
        else:
            slots.append(task)
    listed = [task for task in slots if task is not None] if None in changed.values() else slots
    return reordered(cast(list[Task], listed), below) if below else cast(list[Task], listed)


def _orphans(tasks: Sequence[Task], removed: Sequence[Task]) -> Iterator[Diagnostic]:
    names = {task.id for task in removed}
    children = children_of(task for task in tasks if task.parent in names) if names else {}
    for summary in removed:
        if left := children.get(summary.id):
            message = f'"{summary.title}" is the summary of {pluralize(len(left), "task")}'
            yield Diagnostic("unknown-parent", message, "Remove them too, or give them another parent.")


def _with_inherited(
    tasks: Sequence[Task], find: Callable[[str], Task | None], edits: Sequence[TaskEdit]
) -> tuple[Task, ...]:
    """Only the tasks that were added or moved, and those under them, can have anything to inherit."""
    moved = (find(edit.id) for edit in edits if edit.fields.keys() & {"parent", *INHERITED})
    related = {task.id: task for task in moved if task}
    below = related
    while below:
        below = {task.id: task for task in tasks if task.parent in below and task.id not in related}
        related |= below
    for task in list(related.values()):
        while task.parent and task.parent not in related and (parent := find(task.parent)):
            related[parent.id] = task = parent
    before = list(related.values())
    pairs = zip(before, with_inherited_placement(before), strict=True)
    placed = {id(old): new for old, new in pairs if new is not old}
    return tuple(map(placed.get, map(id, tasks), tasks) if placed else tasks)


def _check_applicable(edit: TaskEdit, task: Task | None) -> None:
    """`task` is as the earlier edits of the same request left it."""
    if edit.fields.get("id", edit.id) != edit.id:
        remedy = "Add a task with the new id, and remove this one."
        raise InputError(Diagnostic("bad-edit", f'The id of "{edit.id}" cannot be changed', remedy))
    if (task is None) != (edit.action == "add"):
        message = f'An earlier edit has already {"added" if task else "removed"} "{edit.id}"'
        raise InputError(Diagnostic("bad-edit", message, "Give each task one edit."))


def _require_editor(caller: Caller, program: Program, task: Task | None, edit: TaskEdit) -> None:
    own = task is not None and caller.name is not None and task.owner == caller.name
    if own and edit.action == "update" and edit.below is None and edit.fields.keys() <= OWNERS_FIELDS:
        return
    axes = [task.axis] if task else []
    if edit.action == "add" or "axis" in edit.fields:
        axes.append(str(edit.fields.get("axis") or "") or None)
    for axis in axes:
        require_owner(caller, program, axis, f'change "{task.title if task else edit.id}"')
