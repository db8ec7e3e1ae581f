"""Editing tasks in the tool: progress, estimates, links, new tasks, and undoing all that."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from npi.formats.validation import validated
from npi.model.diagnostics import Diagnostic, InputError, Refused, raise_errors
from npi.model.formatting import pluralize
from npi.model.ledger.events import Revised, events_of
from npi.model.plan.changes import WHOLE_TASK, TaskChange, changes_in, only, summary_of
from npi.model.plan.edits import (
    STRUCTURAL_FIELDS,
    TaskEdit,
    edits_between,
    refuse_clashes,
    with_implied,
    written,
)
from npi.model.plan.order import reordered
from npi.model.plan.positions import spliced_positions
from npi.model.plan.task_changes import changed_tasks
from npi.model.plan.tasks import INHERITED, Task, with_inherited_placement
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program
from npi.model.program.references import missing_estimates, new_reference_faults
from npi.readiness.assessment import Assessment, assess
from npi.services.auth.permissions import require_owner
from npi.services.imports.bases import Bases
from npi.services.plans.revision_history import program_at
from npi.services.plans.revisions import Revision, revise
from npi.services.state.cache import Cache
from npi.services.state.context import Caller, Context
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
_Changed = Mapping[str, Task | None]
"""By id. None removes the task."""


def edit_tasks(
    context: Context, program_id: str, base_revision: int, edits: Sequence[TaskEdit], reason: str = ""
) -> Revision:
    """`base_revision` is the one that the editor saw. Others' later edits stay, unless they clash."""
    with write_program(context, program_id, verify=False) as tx:
        return save_edits(tx, base_revision, with_implied(tx.tasks, edits), reason)


def save_edits(
    tx: ProgramTransaction, base_revision: int, edits: Sequence[TaskEdit], reason: str = ""
) -> Revision:
    """Stores just these edits, inside `write_program`."""
    program = _edited(tx, base_revision, edits)
    restated = dict.fromkeys(_restated(tx.program, program, edits), tx.today)
    return revise(tx, program, reason or summary_of(list(changes_in(edits, tx.tasks))), restated)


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


def _edited(tx: ProgramTransaction, base_revision: int, edits: Sequence[TaskEdit]) -> Program:
    program, base, tasks = tx.program, program_at(tx, base_revision), tx.tasks
    refuse_clashes(tasks if base is program else tasks.for_tasks(base.tasks), tasks, edits)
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
    raise_errors(_orphans(tasks, changed))
    structural = any(edit.action != "update" or STRUCTURAL_FIELDS & edit.fields.keys() for edit in edits)
    below = {edit.id: edit.below for edit in edits if edit.below is not None}
    placed = _listed(tasks, changed | _inheriting(tasks, changed, edits), below)
    edited = program.model_copy(update={"tasks": placed})
    touched = {edit.id for edit in edits if edit.action == "add" or "estimate" in edit.fields}
    found = new_reference_faults(program, edited, tasks) if structural else []
    if any((task := changed[name]) and task.estimate is None for name in touched):
        found += (each for each in missing_estimates(edited) if placed[int(each.path[1])].id in touched)
    raise_errors(fault.diagnostic for fault in found)
    return edited


def _listed(tasks: TasksById, changed: _Changed, below: Mapping[str, str]) -> tuple[Task, ...]:
    listed, added = list(tasks.tasks), []
    for name, task in changed.items():
        if task and name in tasks:
            listed[tasks.positions[name]] = task
        elif task:
            added.append(task)
    gone = sorted(tasks.positions[name] for name, task in changed.items() if not task and name in tasks)
    for number in reversed(gone):
        del listed[number]
    listed += added
    if not below:
        return tuple(listed)
    last = {task.id: number for number, task in enumerate(added, len(listed) - len(added))}
    return tuple(reordered(listed, spliced_positions(tasks.positions, gone, last), below))


def _orphans(tasks: TasksById, changed: _Changed) -> Iterator[Diagnostic]:
    adopted = Counter(task.parent for task in changed.values() if task)
    for summary in (tasks[name] for name, task in changed.items() if not task and name in tasks):
        if left := adopted[summary.id] + sum(name not in changed for name in tasks.children(summary.id)):
            message = f'"{summary.title}" is the summary of {pluralize(left, "task")}'
            yield Diagnostic("unknown-parent", message, "Remove them too, or give them another parent.")


def _inheriting(tasks: TasksById, changed: _Changed, edits: Sequence[TaskEdit]) -> dict[str, Task]:
    """Only the tasks that were added or moved, and those under them, can have anything to inherit."""

    def find(name: str) -> Task | None:
        return changed.get(name, tasks.get(name))

    related: dict[str, Task] = {}
    names = [edit.id for edit in edits if edit.fields.keys() & {"parent", *INHERITED}]
    for name in names:  # it grows
        if name not in related and (task := find(name)):
            related[name] = task
            names += tasks.children(name) if name in tasks else ()
    for task in list(related.values()):
        while task.parent and task.parent not in related and (parent := find(task.parent)):
            related[parent.id] = task = parent
    placed = with_inherited_placement(list(related.values()))
    return {task.id: task for task in placed if task is not related[task.id]}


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
