"""The work that is overdue or due in a program, and who answers for each item."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from npi.gating.bugs.register import BugRegister
from npi.gating.gates.actions import open_actions
from npi.model.bugs.bug import Bug
from npi.model.ledger.events import Entry
from npi.model.ledger.week import WorkAnswer, WorkKind
from npi.model.plan.tasks import UPDATE_DAYS
from npi.model.plan.worktime import wall_minutes
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.readiness.deliveries import Delivery, parts_of
from npi.readiness.outlook import answerers
from npi.readiness.updates import Update, latest_updates, updates_of

WEEK = timedelta(days=UPDATE_DAYS)
_ANSWERS: tuple[WorkAnswer, ...] = ("on_plan", "done", "finish_on")


class WorkItem(NamedTuple):
    kind: WorkKind
    id: str
    title: str
    due: date | None
    """The date that "on plan" confirms, or the one that has passed."""
    overdue: bool
    people: tuple[str, ...] = ()
    note: str = ""
    urgent: bool = False
    """It blocks a gate, or comes after it is needed."""
    begun: bool = True
    """False for a task that is not to start until after today."""
    changed: date | None = None
    """When its record last changed, where the record says."""
    update: Update | None = None
    answers: tuple[WorkAnswer, ...] = _ANSWERS

    @property
    def order(self) -> tuple[bool, bool, date]:
        return not self.overdue, not self.urgent, self.due or date.max


def open_work(assessment: Assessment, entries: Sequence[Entry], bugs: BugRegister) -> list[WorkItem]:
    """Everyone's, the most pressing first. Tasks and deliveries are listed a week ahead."""
    assessment, today = assessment.with_servers, bugs.today
    items = (
        *_tasks(assessment, today),
        *_deliveries(assessment, entries, today),
        *_bugs(bugs),
        *_actions(assessment.program, entries, today),
        *_conditions(assessment, entries, today),
    )
    return to_answer(items, updates_of(assessment.program, entries, bugs.changes), today)


def to_answer(items: Iterable[WorkItem], updates: Iterable[Update], today: date) -> list[WorkItem]:
    """In order, each with its newest update. Only a date that still stands can be confirmed."""
    latest, found = latest_updates(updates), []
    for item in items:
        stands = item.due is not None and item.due >= today
        answers = tuple(each for each in item.answers if stands or each != "on_plan")
        found.append(item._replace(update=latest.get((item.kind, item.id)), answers=answers))
    return sorted(found, key=lambda item: item.order)


def _tasks(assessment: Assessment, today: date) -> Iterator[WorkItem]:
    """With `updates: weekly` they include those that are taken as finished, until someone says so."""
    program, schedule, stated = assessment.program, assessment.schedule, assessment.evaluation.stated.days
    network, starts = schedule.network, schedule.early_dates.start
    soon = (starts < wall_minutes(today + WEEK + timedelta(days=1))) | schedule.overdue
    for number in np.flatnonzero(soon & network.is_task & ~network.summary).tolist():
        task, overdue = schedule.tasks[number], bool(schedule.overdue[number])
        if not (task.finished or task.kind == "delivery"):
            start, due = schedule.start_of(task.id).date(), schedule.finish_of(task.id).date()
            yield WorkItem(
                "task",
                task.id,
                task.title,
                None if overdue else due,
                overdue,
                answerers(program, task),
                "Taken as finished, until you confirm it" if network.finished[number] else "",
                begun=start <= today,
                changed=stated.get(task.id),
            )


def _deliveries(assessment: Assessment, entries: Sequence[Entry], today: date) -> Iterator[WorkItem]:
    for row in parts_of(assessment, entries).deliveries:
        far_off = row.state == "expected" and row.promised and row.promised > today + WEEK
        if row.state != "arrived" and not far_off:
            people = answerers(assessment.program, assessment.schedule.task(row.id))
            yield delivery_item(assessment.program, row)._replace(people=people)


def delivery_item(program: Program, row: Delivery) -> WorkItem:
    """It holds only what the row does, so it serves a supplier too."""
    return WorkItem(
        "delivery",
        row.id,
        row.name,
        row.promised,
        row.state == "overdue",
        note="Promised for after it is needed" if row.state == "late" else "",
        urgent=row.state == "late",
        changed=row.promises[-1].time.astimezone(program.zone).date() if row.promises else None,
    )


def _bugs(register: BugRegister) -> Iterator[WorkItem]:
    program, axes = register.program, {axis.id: axis.owners for axis in register.program.axes}
    for row in register.open:
        item, blocking = bug_item(program, row.bug, register.today), row.state == "blocking"
        # A tracker's assignee may have no account here, so a gate's missing date is also asked of others.
        undated = blocking and (item.overdue or not item.due or not item.people)
        if people := (*item.people, *((axes.get(row.bug.axis) or program.tpms) if undated else ())):
            note = f"{item.note}, blocks {program.phase(row.gate).name}" if blocking else item.note
            yield item._replace(people=people, note=note, urgent=blocking)


def bug_item(program: Program, bug: Bug, today: date) -> WorkItem:
    """It holds only what the tracker shows its assignee, and the fix date."""
    return WorkItem(
        "bug",
        bug.id,
        f"{bug.id} {bug.title}".strip(),
        bug.fix_by,
        bug.fix_by is not None and bug.fix_by < today,
        (bug.owner,) if bug.owner and not program.is_supplier(bug.owner) else (),
        program.bugs.placing.severity(bug.severity) or bug.severity,
        changed=bug.dated,
    )


def _actions(program: Program, entries: Sequence[Entry], today: date) -> Iterator[WorkItem]:
    for action in open_actions(entries):
        terms = action.terms
        yield WorkItem(
            "action",
            str(action.number),
            terms.text,
            terms.due,
            terms.is_overdue(today),
            (terms.owner,) if terms.owner and not program.is_supplier(terms.owner) else program.tpms,
            terms.review and f"From {terms.review}",
            changed=action.latest.time.astimezone(program.zone).date(),
        )


def _conditions(assessment: Assessment, entries: Sequence[Entry], today: date) -> Iterator[WorkItem]:
    program = assessment.program
    for condition in (each for each in assessment.evaluation.conditions if not each.closed):
        terms = condition.terms
        yield WorkItem(
            "condition",
            str(condition.number),
            terms.text,
            terms.due,
            terms.due < today,
            (terms.owner,),
            f"Set by {program.group(terms.group).title}, which closes it",
            changed=entries[condition.number - 1].time.astimezone(program.zone).date(),
        )
