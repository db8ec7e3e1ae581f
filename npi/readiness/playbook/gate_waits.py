"""What the graph would give if some tasks did not wait for a gate."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.variants import rescheduled

_MAX_TRIALS, _MAX_TASKS_IN_ALL_TRIALS = 25, 50_000


class GateWait(NamedTuple):
    holder: Task
    """The task that states the link: the one that waits, or a summary above it."""
    link: Link


def gate_waits(schedule: Schedule, task: Task, nodes: Collection[str]) -> list[GateWait]:
    """The links from those nodes that hold the task."""
    return [
        GateWait(holder, link)
        for holder in schedule.lineage(task)
        for link in holder.after
        if link.predecessor in nodes
    ]


def unlinked(schedule: Schedule, waits: Mapping[str, Sequence[GateWait]]) -> Schedule:
    """Frees those tasks of those waits. Where a summary held the link, its other tasks keep it."""
    cut: dict[str, set[Link]] = defaultdict(set)
    for holder, link in (wait for each in waits.values() for wait in each):
        cut[holder.id].add(link)
    changed = []
    for task, summary in zip(schedule.tasks, schedule.network.summary.tolist(), strict=True):
        inherited = []
        if task.parent and not summary and task.id not in waits:
            _, *above = schedule.lineage(task)
            inherited = [
                link for each in above if each.id in cut for link in each.after if link in cut[each.id]
            ]
        if inherited or task.id in cut:
            kept = (link for link in task.after if link not in cut.get(task.id, ()))
            changed.append(task.model_copy(update={"after": (*kept, *inherited)}))
    return rescheduled(schedule, changed)


def affordable_trials(schedule: Schedule) -> int:
    """How many findings get a gain of their own, each of which takes a whole new schedule."""
    return min(_MAX_TRIALS, _MAX_TASKS_IN_ALL_TRIALS // max(1, len(schedule.tasks)))
