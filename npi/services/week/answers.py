"""An owner's answer for one item of work, and an axis owner's colour."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from npi.gating.gates.actions import open_actions
from npi.gating.ledger_text import answer_words
from npi.gating.signoff.conditions import conditions_of
from npi.model.base import name_key
from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.formatting import format_date
from npi.model.ledger.events import Entry, events_of
from npi.model.ledger.week import AxisReported, Colour, WorkAnswer, WorkAnswered, WorkKind
from npi.model.plan.edits import TaskEdit
from npi.model.plan.tasks import Constraint
from npi.readiness.task_answers import answered_fields
from npi.readiness.work import bug_item
from npi.services.auth.permissions import (
    Forbidden,
    require_any_owner,
    require_owner,
    require_tpm_or,
)
from npi.services.bugs.edits import BugEdit, apply_bug_edit
from npi.services.deliveries.updates import MAX_PROMISE_YEARS, delivery_for, record_arrival, record_promise
from npi.services.plans.revisions import revise
from npi.services.plans.task_edits import save_edits
from npi.services.registers.actions import apply_action_change
from npi.services.state.access import open_without_role
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once
from npi.services.state.snapshots import snapshot_of
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import not_past, optional_text, required_text
from npi.store.programs import lock_program

MAX_AXIS_CHARACTERS = 600
_OWN_KINDS = {"deliveries": "delivery", "bugs": "bug"}


@dataclass(frozen=True)
class Answer:
    kind: WorkKind
    id: str
    answer: WorkAnswer
    day: date | None = None
    """The new date; or the day on which it was done; or for "on plan", the date that the owner saw."""
    sentence: str = ""


class _Subject(NamedTuple):
    """An item that the caller may answer for."""

    id: str
    title: str
    due: date | None
    apply: Callable[[WorkAnswer, date, str], str]
    """It makes the change, and returns what the owner should also know."""


def answer_work(context: Context, program_id: str, given: Answer) -> str:
    """Returns what was recorded, in words. Someone with no role may answer only for their own rows."""
    with context.store.writing() as session:
        lock_program(session, program_id)
        if opened := open_without_role(context, session, program_id):
            tx, access = opened
            if given.kind != _OWN_KINDS[access]:
                raise NotFound(given.kind, given.id, ())
            said = _answer(
                tx, given, _bug(tx, given.id, True) if access == "bugs" else _delivery(tx, given.id)
            )
            tx.finish()
            return said
    with write_program(context, program_id, verify=False) as tx:
        return _answer(tx, given, _SUBJECTS[given.kind](tx, given.id))


def _answer(tx: ProgramTransaction, given: Answer, subject: _Subject) -> str:
    day = _day(tx, given, subject)
    needs_sentence = given.answer == "finish_on" and day != subject.due
    sentence = (required_text if needs_sentence else optional_text)(given.sentence, "sentence")
    remark = subject.apply(given.answer, day, sentence)
    event = WorkAnswered(
        work=given.kind, id=subject.id, title=subject.title, answer=given.answer, day=day, reason=sentence
    )
    last = (each for each in tx.entries[-1:] if each.time.astimezone(tx.program.zone).date() == tx.today)
    record_once(tx, event, last)
    return f"{subject.title}: {answer_words(given.answer, day)}. {remark}".strip()


def _day(tx: ProgramTransaction, given: Answer, subject: _Subject) -> date:
    today, due, day = tx.today, subject.due, given.day and date_of(given.day)
    if given.answer == "on_plan":
        if due is None or due < today:
            raise Refused(f"{subject.title} has no date that still stands. Say when it will finish.")
        if day and day != due:
            raise Refused(f"{subject.title} is now due on {format_date(due)}. Look at it again.")
        return due
    if given.answer == "done":
        if day and day > today:
            raise _bad_date(f"{format_date(day)} is in the future", 'Answer "will finish on".')
        # With `updates: weekly`, confirming last week's finish must not move it to today.
        return day or (min(due, today) if due and given.kind == "task" else today)
    if day is None:
        raise _bad_date("The day is missing", "Say when it will finish.")
    if day > today + timedelta(days=366 * MAX_PROMISE_YEARS):
        raise _bad_date(f"{format_date(day)} is over {MAX_PROMISE_YEARS} years away", "Check its year.")
    return not_past(day, today, "day")


def _bad_date(message: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-date", message, remedy))


def _task(tx: ProgramTransaction, task_id: str) -> _Subject:
    assessment, caller = snapshot_of(tx).assessment, tx.context.caller
    schedule = assessment.with_servers.schedule
    tasks = tx.tasks
    if task_id not in tasks or task_id not in schedule.network.index:
        raise NotFound("active task", task_id, (each.id for each in tasks.tasks if each.active))
    if (task := tasks[task_id]).kind == "delivery":
        raise Refused(f'{task.title} is a delivery. Answer for it with the kind "delivery".')
    if not (task.owner and task.owner == caller.name):
        require_owner(caller, tx.program, task.axis, f'answer for "{task.title}"')
    if task.finished:
        raise Refused(f"{task.title} has already finished.")
    if schedule.network.summary[schedule.position(task_id)]:
        raise Refused(f"{task.title} is a summary. Answer for the tasks under it.")

    def apply(answer: WorkAnswer, day: date, sentence: str) -> str:
        fields = answered_fields(assessment, task, answer, day, tx.today)
        if "constraint" in fields:  # a milestone's owner may give its day, though no other constraint
            dated = task.model_copy(update={"constraint": Constraint(**fields["constraint"])})
            changed = tuple(dated if each is task else each for each in tasks.tasks)
            revise(tx, tx.program.model_copy(update={"tasks": changed}), sentence)
        elif fields:
            save_edits(tx, tx.revised.revision, [TaskEdit(id=task_id, fields=fields)], sentence)
        if answer != "finish_on":
            return ""
        ends = snapshot_of(tx).assessment.with_servers.schedule.finish_of(task_id).date()
        why = "by its calendar, links, constraints and servers"
        return "" if ends == day else f"It is forecast to end on {format_date(ends)}, {why}."

    due = None if schedule.is_overdue(task_id) else schedule.finish_of(task_id).date()
    return _Subject(task_id, task.title, due, apply)


def _delivery(tx: ProgramTransaction, delivery_id: str) -> _Subject:
    if (task := delivery_for(tx, delivery_id)).finished:
        raise Refused(f"{task.title} has already arrived.")

    def apply(answer: WorkAnswer, day: date, sentence: str) -> str:
        if answer != "done":
            record_promise(tx, task, day, sentence)
        elif tx.program.is_supplier(tx.context.caller.name):
            raise Forbidden("Only those who receive a delivery may record its arrival.")
        else:
            record_arrival(tx, task, None, day, sentence)
        return ""

    return _Subject(task.id, task.title, task.promised, apply)


def _bug(tx: ProgramTransaction, bug_id: str, own_only: bool = False) -> _Subject:
    listed, caller = tx.bugs.at(tx.moment), tx.context.caller
    bug, own = listed.find(bug_id), tx.bugs_by_owner.get(name_key(caller.name or ""), [])
    if bug is None or (own_only and bug not in own):
        raise NotFound("bug", bug_id, (each.id for each in (own if own_only else listed.bugs.values())))
    if not bug.is_open(tx.program.bugs.placing):
        raise Refused(f"{bug.id} is closed.")
    if bug not in own:
        require_any_owner(caller, tx.program, "answer for someone else's bug")

    def apply(answer: WorkAnswer, day: date, sentence: str) -> str:
        if (fix_by := max(day, tx.today)) != bug.fix_by or sentence:
            apply_bug_edit(tx, bug.id, BugEdit(fix_by=fix_by), sentence or "Done, and to be closed")
        return "It stays open until its tracker closes it." if answer == "done" else ""

    return _Subject(bug.id, bug_item(tx.program, bug, tx.today).title, bug.fix_by, apply)


def _action(tx: ProgramTransaction, number: str) -> _Subject:
    known = {str(each.number): each for each in open_actions(tx.entries)}
    if (action := known.get(number)) is None:
        raise NotFound("open action", number, known)
    require_tpm_or(tx.context.caller, tx.program, action.terms.owner, f"answer for action {number}")

    def apply(answer: WorkAnswer, day: date, sentence: str) -> str:
        if answer == "done":
            apply_action_change(tx, action.number, sentence or "Done", {"open": False})
        else:
            apply_action_change(tx, action.number, sentence, {"due": day})
        return ""

    return _Subject(number, action.terms.text, action.terms.due, apply)


def _condition(tx: ProgramTransaction, number: str) -> _Subject:
    known = {
        str(each.number): each.terms for each in conditions_of(tx.program, tx.entries) if not each.closed
    }
    if (terms := known.get(number)) is None:
        raise NotFound("open condition", number, known)
    require_tpm_or(tx.context.caller, tx.program, terms.owner, f"answer for condition {number}")
    group = tx.program.group(terms.group).title
    stays = f"It stays open, and due on {format_date(terms.due)}, until {group} closes it."
    return _Subject(number, terms.text, terms.due, lambda answer, *_: "" if answer == "on_plan" else stays)


_SUBJECTS: dict[WorkKind, Callable[[ProgramTransaction, str], _Subject]] = {
    "task": _task,
    "delivery": _delivery,
    "bug": _bug,
    "action": _action,
    "condition": _condition,
}


def report_axis(context: Context, program_id: str, axis_id: str, colour: Colour, text: str) -> Entry:
    with write_program(context, program_id, verify=False) as tx:
        axis = tx.program.axis(axis_id)
        require_owner(context.caller, tx.program, axis.id, f"give {axis.title} a colour")
        if len(text := required_text(text, "text")) > MAX_AXIS_CHARACTERS:
            message = f"The text is over {MAX_AXIS_CHARACTERS} characters"
            raise InputError(Diagnostic("too-long", message, "Keep it to two sentences."))
        last = [entry for entry, each in events_of(tx.entries, AxisReported) if each.axis == axis.id][-1:]
        today = (each for each in last if each.time.astimezone(tx.program.zone).date() == tx.today)
        return record_once(tx, AxisReported(axis=axis.id, colour=colour, text=text), today)
