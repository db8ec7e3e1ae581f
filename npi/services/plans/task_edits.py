"""Editing tasks in the tool: progress, estimates, links, new tasks, and undoing all that."""

from collections.abc import Sequence
from dataclasses import replace

from npi.formats.validation import validated
from npi.model.diagnostics import Diagnostic, InputError, Refused, raise_errors
from npi.model.formatting import pluralize, truncated_list
from npi.model.ledger.events import Revised, events_of
from npi.model.plan.edits import (
    STRUCTURAL_FIELDS,
    TaskEdit,
    edits_between,
    refuse_clashes,
    with_followers,
    written,
)
from npi.model.plan.tasks import Task, replaced_tasks, with_inherited_placement
from npi.model.program.program import Program
from npi.model.program.references import missing_estimates, reference_faults
from npi.readiness.assessment import assess
from npi.readiness.what_if.impact import Move, moves_between
from npi.services.auth.permissions import require_owner
from npi.services.plans.revision_history import program_at
from npi.services.plans.revisions import Revision, revise
from npi.services.state.cache import Cache
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import current_snapshot
from npi.services.state.stated_days import stated_days, with_changes
from npi.services.state.transaction import ProgramTransaction, read_program, write_program

_OWNERS_FIELDS = {
    "actual_start",
    "actual_finish",
    "remaining",
    "percent_complete",
    "estimate",
    "range",
    "notes",
}


def edit_tasks(
    context: Context, program_id: str, base_revision: int, edits: Sequence[TaskEdit], reason: str = ""
) -> Revision:
    """`base_revision` is the one that the editor saw. Others' later edits stay, unless they clash."""
    with write_program(context, program_id, verify=False) as tx:
        program = _edited(tx, base_revision, with_followers(tx.program, edits))
        return revise(
            tx,
            program,
            reason or f"Edited {pluralize(len(edits), 'task')}: {truncated_list([e.id for e in edits])}",
            dict.fromkeys(_restated(tx.program, program, edits), tx.today),
        )


def preview_edits(
    context: Context, program_id: str, base_revision: int, edits: Sequence[TaskEdit]
) -> tuple[Move, ...]:
    """What saving them would do to each open gate, and to the plan's finish."""
    with read_program(context, program_id) as tx:
        program = _edited(tx, base_revision, with_followers(tx.program, edits))
    before = current_snapshot(context, program_id).assessment
    restated = dict.fromkeys(_restated(before.program, program, edits))  # so they count from today
    evaluation = replace(before.evaluation, stated=with_changes(before.evaluation.stated, [restated]))
    return moves_between(before, assess(program, evaluation, before.status_date, like=before))


def _restated(old: Program, new: Program, edits: Sequence[TaskEdit]) -> list[str]:
    """The tasks whose time left the edits state, even if it is the same figure as before."""
    keys = {edit.id: edit.fields.keys() for edit in edits}
    replaced = replaced_tasks(old.tasks, new.tasks)
    edited = new.tasks if replaced is None else (task for _, task in replaced)
    return [
        task.id
        for task in edited
        if task.time_left and ("remaining" if task.remaining else "percent_complete") in keys.get(task.id, ())
    ]


def undo_task_edits(context: Context, program_id: str, revision: int) -> Revision:
    """Reverses what that revision did to tasks, as a new revision."""
    with write_program(context, program_id) as tx:
        if revision < 2:
            raise Refused("The first revision cannot be undone.")
        edits = list(edits_between(program_at(tx, revision), program_at(tx, revision - 1)))
        if not edits:
            raise Refused(f"Revision {revision} changed no task.")
        program, reason = _edited(tx, revision, edits), f"Undid the task changes of revision {revision}"
        undone = next(entry for entry, each in events_of(tx.entries, Revised) if each.revision == revision)
        then = stated_days(Cache(1), tx.entries[: undone.number - 1], program.zone, tx.program_of).days
        restored = _restated(tx.program, program, edits)
        return revise(tx, program, reason, {name: then[name] for name in restored if name in then})


def _edited(tx: ProgramTransaction, base_revision: int, edits: Sequence[TaskEdit]) -> Program:
    program = tx.program
    refuse_clashes(program_at(tx, base_revision), program, edits)
    tasks = {task.id: task for task in program.tasks}
    faults: list[Diagnostic] = []
    for edit in edits:
        old = tasks.get(edit.id)
        _check_applicable(edit, old)
        _require_editor(tx.context.caller, program, old, edit)
        if edit.action == "remove":
            del tasks[edit.id]
            continue
        try:
            fields = (written(old) if old else {}) | edit.fields | {"id": edit.id}
            tasks[edit.id] = validated(Task, fields, within=("tasks", 0))
        except InputError as error:
            faults += error.diagnostics
    raise_errors(faults)
    structural = any(edit.action != "update" or STRUCTURAL_FIELDS & edit.fields.keys() for edit in edits)
    placed = with_inherited_placement(list(tasks.values())) if structural else tuple(tasks.values())
    edited = program.model_copy(update={"tasks": placed})
    touched = {edit.id for edit in edits if edit.action == "add" or "estimate" in edit.fields}
    found = reference_faults(edited) if structural else []
    if any(name in tasks and tasks[name].estimate is None for name in touched):
        found += (each for each in missing_estimates(edited) if placed[int(each.path[1])].id in touched)
    raise_errors(fault.diagnostic for fault in found)
    return edited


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
    if own and edit.action == "update" and edit.fields.keys() <= _OWNERS_FIELDS:
        return
    axes = [task.axis] if task else []
    if edit.action == "add" or "axis" in edit.fields:
        axes.append(str(edit.fields.get("axis") or "") or None)
    for axis in axes:
        require_owner(caller, program, axis, f'change "{edit.id}"')
