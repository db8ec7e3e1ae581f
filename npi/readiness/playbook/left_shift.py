"""Left-shift: PVT work that only a gate keeps out of DVT."""

from collections.abc import Callable

from npi.model.formatting import format_date, format_days, pluralize
from npi.model.plan.graph_ids import axis_node, gate_node
from npi.model.plan.tasks import Task
from npi.readiness.goals import goal, main_phase
from npi.readiness.playbook.findings import Audit, Finding, Practice, Work
from npi.readiness.playbook.gate_waits import GateWait, affordable_trials, gate_waits, unlinked
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.diagnostics import NeverFits
from npi.schedule.levelling.level import level

_PRACTICE = Practice(
    "left-shift",
    "PVT work shifts left into DVT",
    "Link each task to the work that it really needs, in place of the gate.",
)


def left_shift(work: Work) -> Audit:
    if not work.before_pvt or not any(work.is_in("pvt", task) for task in work.tasks):
        return _PRACTICE.not_checked("No PVT work follows an earlier phase.")
    if (opening := work.before_pvt[-1]).state == "exited":
        return _PRACTICE.not_checked(f"{opening.phase.name} has exited, so nothing can shift into it.")
    try:
        return _judged(work, _waits(work))
    except NeverFits as error:
        return _PRACTICE.not_checked(f"{error.diagnostics[0].message}.", error.diagnostics[0].remedy)


def _waits(work: Work) -> dict[str, list[GateWait]]:
    """For each task that may shift: its links from earlier gates and axis exits."""
    phases = [gate.phase.id for gate in work.before_pvt if gate.state != "exited"]
    axes = work.assessment.program.axes
    exits = {*map(gate_node, phases), *(axis_node(axis.id, phase) for axis in axes for phase in phases)}
    candidates = (task for task in work.tasks if _may_shift(work, task))
    return {task.id: waits for task in candidates if (waits := gate_waits(work.schedule, task, exits))}


def _may_shift(work: Work, task: Task) -> bool:
    """A group's own run on its production stack is what PVT is for, and stays."""
    started = task.actual_start or task.percent_complete or task.finished
    if started or task.kind != "task" or not work.is_in("pvt", task):
        return False
    return task.group is None or work.is_enablement(task) or work.is_performance(task)


def _judged(work: Work, waits: dict[str, list[GateWait]]) -> Audit:
    opening = work.before_pvt[-1].phase
    clear = f"No PVT work is kept out of {opening.name} by a gate alone."
    if not waits:
        return _PRACTICE.judged((), "", clear)
    target = goal(work.assessment, main_phase(work.assessment))
    now = level(work.schedule, goal=target.node).schedule

    def shifted(names: list[str]) -> Schedule:
        freed = unlinked(work.schedule, {name: waits[name] for name in names})
        return level(freed, goal=target.node).schedule

    def gain(schedule: Schedule) -> float:
        return max(0, now.days_between(schedule.finish_of(target.node), now.finish_of(target.node)))

    together, opens = shifted(list(waits)), now.finish_of(gate_node(opening.id))
    movable = [name for name in waits if together.start_of(name) < min(opens, now.start_of(name))]
    if movable and len(movable) < len(waits):
        together = shifted(movable)
    gains = _own_gains(work.schedule, target.node, movable, lambda name: gain(shifted([name])))
    findings = [_finding(now, together, name, waits[name][0], gains.get(name)) for name in movable]
    flagged = (
        f"Links and servers let {pluralize(len(movable), 'PVT task')} start in {opening.name}. "
        f"Together they bring the {target.title} in by {format_days(gain(together), 'working')}."
    )
    return _PRACTICE.judged(sorted(findings, key=lambda finding: -(finding.days or 0)), flagged, clear)


def _own_gains(
    schedule: Schedule, target: str | None, names: list[str], gain: Callable[[str], float]
) -> dict[str, float]:
    """Of each task if it alone shifted; for those with the least float, where there are too many."""
    slack = schedule.float_days_to(target)
    likeliest = sorted(names, key=lambda name: slack[schedule.position(name)])
    return {name: gain(name) for name in likeliest[: affordable_trials(schedule)]}


def _finding(now: Schedule, shifted: Schedule, name: str, wait: GateWait, days: float | None) -> Finding:
    task, held_by = now.task(name), now.task(wait.link.predecessor)
    dates = f"{format_date(shifted.start_of(name))}, not {format_date(now.start_of(name))}"
    return Finding(name, f'{task.title} could start on {dates}, but waits for "{held_by.title}"', days)
