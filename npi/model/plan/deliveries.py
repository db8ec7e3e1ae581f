"""Tasks of `kind: delivery`: whose they are, and what the ledger keeps of their promises and arrivals."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date

from npi.model.base import Frozen, name_key
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.model.plan.task_changes import changed_positions
from npi.model.plan.tasks import Task


class DeliveryReport(Frozen):
    """A delivery as one revision left it."""

    id: str
    promised: date | None = None
    received: int = 0
    arrived: date | None = None
    answered: bool = False
    """A person gave the promise for this one delivery. It did not come with a file."""


def deliveries_in(tasks: Iterable[Task]) -> list[Task]:
    return [task for task in tasks if task.kind == "delivery" and task.active]


def is_supplied_by(task: Task, person: str) -> bool:
    """`supplier` may name their company, with the person as the `owner`."""
    return name_key(person) in (name_key(name) for name in (task.supplier, task.owner) if name)


def in_hand(task: Task) -> int:
    return max(task.received, task.quantity or 0) if task.finished else task.received


def open_ended_text(task: Task) -> str:
    """Why the dates after it are only "no earlier than"."""
    if task.promised:
        return f"{task.title} is overdue: it was promised for {format_date(task.promised)}"
    return f"{task.title} has no promised date"


def delivery_reports(
    old: Sequence[Task], new: Sequence[Task], answered: Collection[str]
) -> tuple[DeliveryReport, ...]:
    """For the deliveries that changed or were answered. With none answered, only changed tasks are read."""
    if not answered:
        removed, inserted = changed_positions(old, new)
        old, new = [old[n] for n in removed], [new[n] for n in inserted]
    if not (deliveries := deliveries_in(new)):
        return ()
    before = {task.id: _report(task, False) for task in deliveries_in(old)}
    reports = (_report(task, task.id in answered) for task in deliveries)
    return tuple(report for report in reports if report != before.get(report.id))


def _report(task: Task, answered: bool) -> DeliveryReport:
    arrived = task.actual_finish and date_of(task.actual_finish)
    return DeliveryReport(
        id=task.id, promised=task.promised, received=in_hand(task), arrived=arrived, answered=answered
    )
