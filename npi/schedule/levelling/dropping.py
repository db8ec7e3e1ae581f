"""Which low-priority tasks to drop to meet a date with the servers that there are."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import NamedTuple

from npi.model.nodes.node import Node, nodes_of
from npi.model.plan.duration import ZERO
from npi.model.plan.tasks import Task
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.diagnostics import NeverFits
from npi.schedule.levelling.level import level
from npi.schedule.levelling.sizing import meets
from npi.schedule.levelling.variants import rescheduled
from npi.schedule.network.network import needs_of
from npi.schedule.progress import Progress

_RESTORING_PLACINGS, _MIN_RESTORINGS = 100_000, 6
"""Each try at taking tasks back levels the whole plan, so a large plan gets fewer tries."""
_DROPPED = {"estimate": ZERO, "servers": 0} | dict.fromkeys(
    ("remaining", "percent_complete", "manual", "constraint", "deadline")
)


class Dropped(NamedTuple):
    task: Task
    server_hours: float
    needed_by: tuple[str, ...]
    """The tasks that are kept, and wait for it."""


class Drops(NamedTuple):
    meets: bool
    date: datetime | None
    """Without `tasks`; if the date is not met, without all that may go. None if some task finds no room."""
    tasks: tuple[Dropped, ...]
    """Lowest priority first. Empty if the date is met as things are, or cannot be."""
    candidates: int
    """How many tasks may go."""


def work_to_drop(
    schedule: Schedule, by: date, goal: str | None = None, progress: Progress | None = None
) -> Drops:
    """Drops from the lowest priority up until the date is met, then takes back what still fits."""
    candidates = _candidates(schedule)
    restorings = max(_MIN_RESTORINGS, _RESTORING_PLACINGS // max(1, len(schedule.tasks)))
    trials = _Trials(schedule, by, goal, progress, len(candidates).bit_length() + 2 + restorings)
    dropped: list[Task] = []
    if not trials.meets([]):
        if not trials.meets(candidates):
            return Drops(False, trials.date(candidates), (), len(candidates))
        enough = bisect_left(range(len(candidates)), True, lo=1, key=lambda n: trials.meets(candidates[:n]))
        dropped = _without_needless(trials, candidates[:enough], restorings)
    return Drops(True, trials.date(dropped), _described(schedule, dropped), len(candidates))


def _candidates(schedule: Schedule) -> list[Task]:
    """Unstarted work below the top priority that no criterion or veto names, least first."""
    network = schedule.network
    work = [
        task
        for number, task in enumerate(schedule.tasks)
        if schedule.durations[number] and not network.nodes.done[number] and task.is_task
    ]
    top = max((task.priority for task in work), default=0)
    judged = {
        link.predecessor
        for node in nodes_of(schedule.tasks, Node)
        if node.protects_work
        for link in node.after
    }
    lesser = [
        task
        for task in work
        if task.priority < top
        and not (task.actual_start or task.percent_complete)
        and judged.isdisjoint(each.id for each in schedule.lineage(task))
    ]
    return sorted(lesser, key=lambda task: (task.priority, -_server_hours(schedule, task)))


def _without_needless(trials: "_Trials", dropped: list[Task], restorings: int) -> list[Task]:
    """Tries to take back the most important first, in halves so that a long list needs few trials."""
    groups = [dropped[:-1]]  # without dropping the last, the date was missed
    for _ in range(restorings):
        if not groups:
            break
        group = groups.pop()
        back = {task.id for task in group}
        if trials.meets(fewer := [task for task in dropped if task.id not in back]):
            dropped = fewer
        elif len(group) > 1:
            groups += [group[: len(group) // 2], group[len(group) // 2 :]]
    return dropped


def _server_hours(schedule: Schedule, task: Task) -> float:
    return sum(needs_of(task).values()) * int(schedule.durations[schedule.position(task.id)]) / 60


def _described(schedule: Schedule, dropped: Sequence[Task]) -> tuple[Dropped, ...]:
    waiting: dict[str, list[str]] = {task.id: [] for task in dropped}
    for task in schedule.tasks:
        if task.id not in waiting and task.is_task:
            for predecessor in {link.predecessor for link in task.after} & waiting.keys():
                waiting[predecessor].append(task.id)
    return tuple(Dropped(task, _server_hours(schedule, task), tuple(waiting[task.id])) for task in dropped)


class _Trials:
    """A dropped task takes no time and no servers. Its links stay, so the work around it keeps its order."""

    def __init__(
        self, schedule: Schedule, by: date, goal: str | None, progress: Progress | None, total: int
    ) -> None:
        self._schedule, self._by, self._goal = schedule, by, goal
        self._progress, self._total = progress, total
        self._dates: dict[frozenset[str], datetime | None] = {}

    def meets(self, dropped: Collection[Task]) -> bool:
        return (when := self.date(dropped)) is not None and meets(when, self._by)

    def date(self, dropped: Collection[Task]) -> datetime | None:
        if (names := frozenset(task.id for task in dropped)) not in self._dates:
            if self._progress:
                self._progress(len(self._dates), self._total)
            changed = rescheduled(self._schedule, [task.model_copy(update=_DROPPED) for task in dropped])
            try:
                self._dates[names] = level(changed, goal=self._goal).schedule.finish_of(self._goal)
            except NeverFits:
                self._dates[names] = None
        return self._dates[names]
