"""Applying a command to a draft, and saving the draft. Nothing is stored before that."""

from dataclasses import dataclass, field
from datetime import date

from npi.model.diagnostics import Diagnostic, InputError, NpiError, Refused
from npi.model.plan.changes import PLACE, WHOLE_TASK
from npi.model.plan.edits import TaskEdit, edits_between, refuse_clashes, with_implied
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program
from npi.services.figures.verdicts import page_snapshot
from npi.services.plans.editor.commands import Command, Planned, planned
from npi.services.plans.editor.drafts import MAX_DRAFT_TASKS, Draft, EditedPlan, rebased
from npi.services.plans.revision_history import program_at, stored_revision
from npi.services.plans.revisions import Revision
from npi.services.plans.task_edits import assess_edited, edited_program, save_edits
from npi.services.state.cache import Cache
from npi.services.state.context import Caller, Context
from npi.services.state.revision_cache import tasks_by_id
from npi.services.state.snapshots import ProgramSnapshot
from npi.services.state.transaction import write_program
from npi.store.revisions import digest_of

_MAX_CACHED_EDITORS, _MAX_CACHED_DRAFTS, _MIN_CACHED_DRAFTS = 4, 8, 2
"""Of one program, and of each of those people. Any other draft is worked out again from its edits."""
_MAX_CACHED_TASKS = 100_000
"""In one person's drafts. Each task takes about 1.5 KB."""


@dataclass
class Editing:
    """A draft on the newest revision, with the plan before and after it."""

    caller: Caller
    snapshot: ProgramSnapshot
    draft: Draft
    saved: EditedPlan
    edited: EditedPlan
    fault: str = ""
    """Why the draft no longer fits the plan. `edited` is then the saved plan."""
    refusal: str = ""
    """Why the command changed nothing."""
    notes: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)

    @property
    def today(self) -> date:
        return self.snapshot.today


def edit_draft(
    context: Context,
    program_id: str,
    draft: Draft | None = None,
    command: Command | None = None,
    worker_runs: bool = False,
) -> Editing:
    """Without a command, it only brings the draft up to date."""
    snapshot = page_snapshot(context, program_id, worker_runs).snapshot
    tasks = tasks_by_id(snapshot.cache, snapshot.assessment.program)
    saved, seen = EditedPlan(snapshot.assessment, tasks), tasks
    draft = draft or Draft(revision=snapshot.revision)
    if draft.revision != snapshot.revision:
        if draft.edits or command:
            seen = tasks.for_tasks(stored_revision(context, program_id, draft.revision)[1].tasks)
        draft = rebased(draft, seen, tasks, snapshot.revision)
    editing = Editing(context.caller, snapshot, draft, saved, saved)
    try:
        _replay(editing, draft)
    except NpiError as error:
        editing.fault = str(error)
    if command:
        try:
            _run(editing, command, seen)
        except NpiError as error:
            editing.refusal = str(error)
    return editing


def save_draft(context: Context, program_id: str, draft: Draft, reason: str = "") -> Revision:
    """Others' later edits stay. If any clashes with the draft, nothing is saved."""
    with write_program(context, program_id, verify=False) as tx:
        tasks, revision = tx.tasks, tx.revised.revision
        if draft.revision != revision:
            draft = rebased(draft, tasks.for_tasks(program_at(tx, draft.revision).tasks), tasks, revision)
        if draft.conflicts:
            listed = "".join(f"\n  {each.text}" for each in draft.conflicts)
            raise Refused(f"Nothing was saved. First choose whose change stands:{listed}")
        return save_edits(tx, revision, draft.edits, reason)


def _run(editing: Editing, command: Command, seen: TasksById) -> None:
    if command.do in ("keep mine", "keep theirs"):
        return _settle(editing, command)
    if command.do == "revert":
        return _revert(editing, command)
    if editing.fault:
        raise Refused("First undo the unsaved change that no longer fits the plan, under Review.")
    now = editing.saved.tasks
    if seen is not now and command.names_rows and seen.numbered != now.numbered:
        raise Refused("Someone has just added or moved rows, so their numbers have changed. Enter it again.")
    plan = planned(command, editing.edited)
    if seen is not now:
        refuse_clashes(seen, now, [edit for edit in plan.edits if edit.id in seen and edit.id in now])
    return _apply(editing, plan)


def _apply(editing: Editing, plan: Planned) -> None:
    edits = with_implied(editing.edited.tasks, plan.edits)
    program = edited_program(editing.caller, editing.edited.program, editing.edited.tasks, edits)
    net = {edit.id: edit for edit in edits_between(editing.saved.program, program)}
    for edit in (*editing.draft.edits, *edits):  # the same time left, stated again, counts from today
        if (left := edit.fields.get("remaining")) and _states_again(editing, edit.id, left, net.get(edit.id)):
            own = net.get(edit.id, TaskEdit(id=edit.id))
            net[edit.id] = own.model_copy(update={"fields": own.fields | {"remaining": left}})
    draft = editing.draft.model_copy(update={"edits": tuple(net.values())})
    _check_size(draft)
    # The cache makes room first, so that the new plan takes the memory of the one that it replaces.
    edited = _cache(editing).get_or_compute(
        _key(draft), lambda: _assessed(editing, program, draft, editing.edited)
    )
    editing.draft, editing.edited = draft, edited
    editing.notes, editing.added = plan.notes, [edit.id for edit in edits if edit.action == "add"]


def _assessed(editing: Editing, program: Program, draft: Draft, like: EditedPlan) -> EditedPlan:
    assessment = assess_edited(editing.saved.assessment, program, draft.edits, like.assessment)
    plan = EditedPlan(assessment, like.tasks.for_tasks(program.tasks))
    _cache(editing).put("last", plan, weight=0)  # an undo differs least from it
    return plan


def _states_again(editing: Editing, name: str, left: object, net: TaskEdit | None) -> bool:
    saved = editing.saved.tasks.get(name)
    untouched = net is None or (net.action == "update" and "remaining" not in net.fields)
    return untouched and saved is not None and str(saved.remaining) == left


def _replay(editing: Editing, draft: Draft) -> None:
    def compute() -> EditedPlan:
        saved = editing.saved
        program = edited_program(editing.caller, saved.program, saved.tasks, draft.edits)
        return _assessed(editing, program, draft, _cache(editing).peek("last") or saved)

    _check_size(draft)
    editing.edited = _cache(editing).get_or_compute(_key(draft), compute) if draft.edits else editing.saved
    editing.draft, editing.fault = draft, ""


def _revert(editing: Editing, command: Command) -> None:
    """Takes one change out of the draft."""
    edit = next((each for each in editing.draft.edits if each.id in command.ids), None)
    if edit is None:
        return None
    if edit.action == "add" and not editing.fault:
        return _apply(editing, planned(Command(do="remove", ids=(edit.id,)), editing.edited))
    fields = {key: value for key, value in edit.fields.items() if key != command.text}
    rest = TaskEdit(id=edit.id, fields=fields, below=None if command.text == PLACE else edit.below)
    stays = command.text != WHOLE_TASK and (rest.fields or rest.below is not None)
    edits = [rest if each is edit else each for each in editing.draft.edits if stays or each is not edit]
    if edit.below is not None and command.text in (PLACE, WHOLE_TASK):
        edits = [
            each.model_copy(update={"below": edit.below}) if each.below == edit.id else each for each in edits
        ]
    draft = editing.draft.model_copy(update={"edits": tuple(edits)})
    if editing.fault:  # it may take several of these to mend it
        editing.draft = draft
    return _replay(editing, draft)


def _settle(editing: Editing, command: Command) -> None:
    conflicts = editing.draft.conflicts
    held = next((each for each in conflicts if each.text == command.text), None)
    if held and command.do == "keep mine":
        if editing.fault:
            raise Refused(editing.fault)
        if held.edit.action == "remove":
            _apply(editing, planned(Command(do="remove", ids=(held.edit.id,)), editing.edited))
        else:
            _apply(editing, Planned([held.edit], []))
    left = tuple(each for each in conflicts if each is not held)
    editing.draft = editing.draft.model_copy(update={"conflicts": left})


def _check_size(draft: Draft) -> None:
    if len(draft.edits) > MAX_DRAFT_TASKS:
        message = f"{len(draft.edits):,} tasks would be unsaved, and the limit is {MAX_DRAFT_TASKS:,}"
        raise InputError(Diagnostic("too-large", message, "Save in parts, or import a file."))


def _cache(editing: Editing) -> Cache:
    """Each caller has their own, since what they may change was checked."""
    size = _MAX_CACHED_TASKS // max(1, len(editing.saved.tasks))
    size = min(max(size, _MIN_CACHED_DRAFTS), _MAX_CACHED_DRAFTS)
    editors = editing.snapshot.cached(
        "drafts", lambda: Cache(_MAX_CACHED_EDITORS), depends_on=("schedule", "ledger")
    )
    return editors.get_or_compute(editing.caller.name, lambda: Cache(size))


def _key(draft: Draft) -> str:
    return digest_of(Draft(revision=0, edits=draft.edits).model_dump_json())
