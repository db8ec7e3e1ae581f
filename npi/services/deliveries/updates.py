"""A new promise for one delivery, and its arrival."""

import logging
from collections.abc import Iterable
from datetime import date, timedelta

from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, InputError, NotFound, NpiError, Refused
from npi.model.formatting import format_date
from npi.model.plan.deliveries import deliveries_in, is_supplied_by
from npi.model.plan.edits import TaskEdit
from npi.model.plan.tasks import Task
from npi.services.auth.permissions import Forbidden, require_owner
from npi.services.plans.revisions import revise
from npi.services.plans.task_edits import save_edits
from npi.services.state.access import open_as_supplier
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import not_past, optional_text, required_text
from npi.store.programs import lock_program

MAX_PROMISE_YEARS = 10


def promise(context: Context, program_id: str, delivery_id: str, day: date, sentence: str = "") -> str:
    """Returns what was recorded, in words. A supplier must give a sentence with a new date."""
    with context.store.writing() as session:
        lock_program(session, program_id)
        if tx := open_as_supplier(context, session, program_id):
            return record_promise(tx, delivery_for(tx, delivery_id), day, sentence)
    with write_program(context, program_id, verify=False) as tx:
        return record_promise(tx, delivery_for(tx, delivery_id), day, sentence)


def delivery_for(tx: ProgramTransaction, delivery_id: str) -> Task:
    """It refuses a caller who may not give its date. For a supplier, other deliveries do not exist."""
    caller = tx.context.caller
    if tx.program.is_supplier(caller.name):
        own = (each for each in tx.program.tasks if is_supplied_by(each, caller.actor.name))
        return _delivery(own, delivery_id)
    task = _delivery(tx.program.tasks, delivery_id)
    if not (task.owner and task.owner == caller.name):
        require_owner(caller, tx.program, task.axis, f'change "{task.id}"')
    return task


def record_promise(tx: ProgramTransaction, task: Task, day: date, sentence: str) -> str:
    day, person = _checked_day(tx, task, day), tx.context.caller.name
    if not tx.program.is_supplier(person):
        return _store_promise(tx, task, day, optional_text(sentence, "sentence"))
    sentence = (optional_text if day == task.promised else required_text)(sentence, "sentence")
    try:
        return _store_promise(tx, task, day, sentence)
    except NpiError as error:  # its text may name other tasks
        logging.getLogger(__name__).info("A promise by %s was refused: %s", person, error)
        raise Refused("That date could not be saved. Tell the program's TPM.") from None


def _checked_day(tx: ProgramTransaction, task: Task, day: date) -> date:
    if task.finished:
        raise Refused(f"{task.title} has already arrived.")
    if date_of(day) > tx.today + timedelta(days=366 * MAX_PROMISE_YEARS):
        message = f"The promised date is over {MAX_PROMISE_YEARS} years away"
        raise InputError(Diagnostic("bad-date", message, "Check its year."))
    return not_past(day, tx.today, "promised date")


def _store_promise(tx: ProgramTransaction, task: Task, day: date, sentence: str) -> str:
    tasks = list(tx.program.tasks)
    tasks[[each.id for each in tasks].index(task.id)] = task.model_copy(update={"promised": day})
    revise(tx, tx.program.model_copy(update={"tasks": tuple(tasks)}), sentence, answered=[task.id])
    return f"{task.title} is {'still' if day == task.promised else 'now'} promised for {format_date(day)}."


def receive(
    context: Context,
    program_id: str,
    delivery_id: str,
    total: int | None = None,
    day: date | None = None,
    sentence: str = "",
) -> str:
    """`total` is how many are in hand by now, so a repeat adds nothing. By default, all, and today."""
    with context.store.reading() as session:
        if open_as_supplier(context, session, program_id):
            raise Forbidden("Only those who receive a delivery may record its arrival.")
    with write_program(context, program_id, verify=False) as tx:
        task = _delivery(tx.program.tasks, delivery_id)
        return record_arrival(tx, task, total, date_of(day or tx.today), sentence)


def record_arrival(tx: ProgramTransaction, task: Task, total: int | None, day: date, sentence: str) -> str:
    if day > tx.today:
        message = f"The arrival date, {format_date(day)}, is in the future"
        raise InputError(Diagnostic("bad-date", message, "Give it as the promised date."))
    if total is not None and not task.quantity:
        message = f'"{task.id}" has no quantity, so a number cannot say whether all has arrived'
        raise InputError(Diagnostic("no-quantity", message, "Give it a quantity, or leave the number out."))
    complete = total is None or total >= (task.quantity or 0)
    fields = {
        "received": max(task.received, task.quantity or 0) if total is None else total,
        "actual_finish": day if complete else None,
    }
    if task.finished and not complete:
        fields["percent_complete"] = None
    save_edits(
        tx,
        tx.revised.revision,
        [TaskEdit(id=task.id, fields=fields)],
        optional_text(sentence, "sentence"),
    )
    if complete:
        return f"{task.title} arrived on {format_date(day)}."
    return f"{task.title}: {total:,} of {task.quantity:,} are in hand. It stays open until all are."


def _delivery(tasks: Iterable[Task], delivery_id: str) -> Task:
    known = {task.id: task for task in deliveries_in(tasks)}
    if delivery_id not in known:
        raise NotFound("delivery", delivery_id, known)
    return known[delivery_id]
