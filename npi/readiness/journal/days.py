"""Charging a day that passes to what was driving and did not advance."""

from collections.abc import Iterator

from npi.model.journal import Charge, Subject
from npi.model.nodes.node import Node
from npi.model.plan.tasks import Task
from npi.readiness.assessment import Assessment
from npi.readiness.journal.moves import driving_path, moves_of, subject_of


def day_charges(before: Assessment, after: Assessment) -> Iterator[Charge]:
    """The two differ only in their status date."""
    old, new = before.with_servers.schedule, after.with_servers.schedule
    for phase, minutes in moves_of(before, after).items():
        path = driving_path(after if minutes > 0 else before, phase)
        moved = (name for name in path if old.finish_of(name) != new.finish_of(name))
        if name := next(moved, path[-1] if path else None):
            # Work that began on the day that its predecessor finished gains that day once it is over.
            task = new.task(name)
            cause = "started_late" if minutes < 0 and task.actual_start else waiting_cause(after, task)
            subject = subject_of(after, task, cause)
        else:
            subject = Subject(after.program.id, after.program.title, "", "time_passing")
        yield Charge(subject, "", {phase: minutes})


def waiting_cause(assessment: Assessment, task: Task) -> str:
    """The cause of the days for which the status date pushes it."""
    if isinstance(task, Node):
        ran_out = task.causes_waiting and assessment.schedule.is_overdue(task.id)
        return "not_updated" if ran_out else task.slip_cause or "time_passing"
    if task.promised:
        return "delivery_late"
    under_way = task.actual_start or task.time_left or assessment.program.updates
    return "not_updated" if under_way else "time_passing"
