"""PVT stays clean: enablement and tooling work is over before it."""

from collections.abc import Iterator

from npi.model.formatting import format_date, pluralize
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.tasks import Task
from npi.readiness.playbook.findings import Audit, Finding, Practice, Work

_PRACTICE = Practice(
    "clean-pvt", "PVT stays clean", "Finish it in DVT, so that PVT is free for the product groups' own runs."
)


def clean_pvt(work: Work) -> Audit:
    if not work.phases("pvt"):
        return _PRACTICE.not_checked("The program has no PVT phase.")
    enablement = [task for task in work.tasks if work.is_enablement(task)]
    if not enablement:
        return _PRACTICE.not_checked(
            "No task is marked as enablement or tooling work.", "Tag such work `enablement` or `tooling`."
        )
    found = list(_findings(work, enablement))
    return _PRACTICE.judged(
        found,
        f"PVT holds {pluralize(len(found), 'task')} of enablement or tooling work.",
        f"Of {pluralize(len(enablement), 'task')} of enablement or tooling work, none falls in PVT.",
    )


def _findings(work: Work, enablement: list[Task]) -> Iterator[Finding]:
    carried = _carried(work)
    for task in enablement:
        if work.is_in("pvt", task):
            yield Finding(task.id, f"{task.title} {'was done' if task.finished else 'is planned'} in PVT")
        elif task.id in carried:
            since = ", and has since finished" if task.finished else ""
            yield Finding(task.id, f"{task.title} was carried into PVT{since}")
        elif task.phase is None and not task.finished and work.before_pvt:
            yield from _running_on(work, task)


def _carried(work: Work) -> set[str]:
    """The tasks that the exit into PVT named, and any unfinished ones: a declared exit names none."""
    if not work.before_pvt or work.before_pvt[-1].state != "exited":
        return set()
    closed = {gate.phase.id for gate in work.before_pvt}
    unfinished = {task.id for task in work.tasks if task.phase in closed and not task.finished}
    return unfinished.union(work.before_pvt[-1].carried_over)


def _running_on(work: Work, task: Task) -> Iterator[Finding]:
    """No gate waits for a task with no phase, so it can drift into PVT unseen."""
    schedule, opening = work.schedule, work.before_pvt[-1].phase
    opens, closes = (
        schedule.finish_of(gate_node(phase.id)) for phase in (opening, work.phases("pvt")[-1].phase)
    )
    timing = schedule.timing(task.id)
    if timing.early_start < closes and (days := schedule.days_between(opens, timing.early_finish)) > 0:
        until = f"{format_date(timing.early_finish)}, past the {opening.name} gate"
        yield Finding(task.id, f"{task.title} has no phase, and runs until {until}", days)
