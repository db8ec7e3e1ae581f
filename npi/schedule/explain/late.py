"""What limits a task's late dates, and so its float."""

from collections.abc import Iterator

from npi.model.plan.worktime import BITS
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.explain.cause import Cause, Namer, as_typed, constraint_words
from npi.schedule.naming import minute
from npi.schedule.network.network import Role

_MAX_SUCCESSORS = 5


def late_causes(schedule: Schedule, node: int, name: Namer) -> Iterator[Cause]:
    network, late = schedule.network, schedule.late
    if network.nodes.done[node] or network.summary[node]:
        return
    edges, bounds = schedule.passes.late_bounds(schedule.durations, schedule.early, late)
    tight = edges.where(bounds >> BITS == late.finish[edges.source] >> BITS)
    due = schedule.passes.deadlines(schedule.durations) >> BITS == late.finish >> BITS
    reached, successors = [node], dict[int, None]()
    for source in reached:
        if due[source]:
            whose = "Its" if source == node else f"Its summary {name(schedule.tasks[source])}'s"
            yield _due(schedule, source, whose)
        for target in tight.target[tight.source == source].tolist():
            if network.nodes.role[target] == Role.WORK:
                successors[target] = None
            elif target not in reached:
                reached.append(target)
    for successor in list(successors)[:_MAX_SUCCESSORS]:
        task = schedule.tasks[successor]
        latest = minute(schedule.timing(task.id).late_finish)
        yield Cause("link", f"It leads to {name(task)}, which must finish by {latest}.", task.id)
    if not successors and not due[reached].any():
        yield Cause("plan_finish", f"Only the plan's finish limits it, {minute(schedule.finish)}.")


def _due(schedule: Schedule, node: int, whose: str) -> Cause:
    task, network = schedule.tasks[node], schedule.network
    holder = node
    while holder >= 0:
        if deadline := schedule.tasks[holder].deadline:
            tick = network.ticks_at(network.office_calendar(holder).as_finish(deadline))[node]
            if tick >> BITS == schedule.late.finish[node] >> BITS:
                owner = whose if holder == node else "Its summary's"
                return Cause("deadline", f"{owner} deadline is {as_typed(deadline)}.")
        holder = int(network.parent[holder])
    if task.manual:
        end, typed = ("finish", task.manual.finish) if task.manual.finish else ("start", task.manual.start)
        return Cause("manual", f"{whose} typed {end}, {as_typed(typed)}, counts as a deadline.")
    assert task.constraint
    return Cause("constraint", f"{whose} constraint is: {constraint_words(task.constraint)}.")
