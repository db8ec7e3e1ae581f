"""The dates, float and critical path of a plan."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from npi.model.diagnostics import Diagnostic, NotFound
from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import GAP, NEVER, Ints, WorkTime, wall_time
from npi.schedule.cpm.dates import (
    Dates,
    early_dates,
    float_minutes,
    overridden_minutes,
    roll_up,
    summary_float_minutes,
    task_dates,
    total_float_minutes,
)
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.paths import DrivingLinks, short_walk
from npi.schedule.cpm.warnings import late_starts, overdue, schedule_warnings
from npi.schedule.network.compiler import Compiled, compile_plan, patch_plan
from npi.schedule.network.network import Flags, Network, Role, Times

Days = NDArray[np.float64]


class Timing(NamedTuple):
    """Times are local to the program. A finish is the end of the last working minute."""

    task: Task
    summary: bool
    early_start: datetime
    early_finish: datetime
    late_start: datetime
    late_finish: datetime
    total_float_days: float
    free_float_days: float
    critical: bool
    done: bool


_SAME_FOR_SAME_NETWORK = (
    *("late", "early_walls", "early_dates", "dates"),
    *("overridden", "total_float_days", "free_float_days", "server_links"),
)
"""The cached properties that read no task."""


def schedule_plan(
    plan: Plan, status_date: date | None = None, *, pins_hold: bool = True, like: "Schedule | None" = None
) -> "Schedule":
    """`like` is any earlier schedule. It never changes the result, but saves reading unchanged tasks."""
    earlier = like.compiled if like else None
    compiled = patch_plan(earlier, plan, status_date, pins_hold=pins_hold) if earlier else None
    compiled = compiled or compile_plan(plan, status_date, pins_hold=pins_hold, like=earlier)
    network = compiled.network
    if like and network.edges is like.network.edges and network.nodes is like.network.nodes:
        schedule = like.for_network(network)
    else:
        counting = compiled.countdown.passes if compiled.countdown else None
        schedule = Schedule(Passes.of(network, like.passes if like else None, counting))
    schedule.compiled = compiled
    return schedule


class Schedule:
    """A plan's dates, float and paths. Arrays are in the order of `tasks`, and days are working days."""

    compiled: Compiled | None = None
    """Set if it is the plan's own schedule: not levelled, and with no other durations."""

    def __init__(self, passes: Passes, durations: Ints | None = None) -> None:
        self.passes, self.network = passes, passes.network
        self.tasks = self.network.tasks
        self.durations = self.network.nodes.duration if durations is None else durations
        self.early = passes.forward(self.durations)
        self.finish_wall = self._latest_finish()
        self._end = self.network.ticks_at(self.finish_wall)
        self._end[len(self.tasks) :] = NEVER
        self._end[self.network.shared.starts] = self._end[self.network.shared.tasks]
        if (delayed := self.network.as_late_as_possible).size:
            floors = np.full_like(self.durations, -NEVER)
            floors[delayed] = self.late.start[delayed] & ~GAP
            self.early = passes.forward(self.durations, floors)

    def for_network(self, network: Network) -> "Schedule":
        """The same dates, without a pass, for a network with the same nodes and edges."""
        same, known = object.__new__(Schedule), vars(self).copy()
        vars(same).update({name: known[name] for name in _SAME_FOR_SAME_NETWORK if name in known})
        same.passes, same.network, same.tasks = self.passes.for_network(network), network, network.tasks
        same.durations, same.early, same.finish_wall, same._end = (
            self.durations,
            self.early,
            self.finish_wall,
            self._end,
        )
        if "driving" in known:
            vars(same)["driving"] = self.driving.for_network(network)
        return same

    @cached_property
    def server_links(self) -> dict[tuple[str, ...], tuple[object, "Schedule", list[int]]]:
        """The cache of levelling. By goals: its other inputs, its schedule, and the unfit tasks."""
        return {}

    @cached_property
    def late(self) -> Times:
        caps = np.minimum(self.passes.deadlines(self.durations), self._end)
        return self.passes.backward(self.durations, self.early, caps)

    def _latest_finish(self) -> int:
        network, finish = self.network, self.early.finish
        latest = [
            network.calendars[number].wall(int(finish.take(tasks).max()))
            for number, nodes in network.calendars_in_use
            if (tasks := nodes[: nodes.searchsorted(len(self.tasks))]).size
        ]
        return max(latest, default=network.start)

    @property
    def calendar(self) -> WorkTime:
        return self.network.calendars[PROJECT_CALENDAR]

    @cached_property
    def start(self) -> datetime:
        """The plan's first working minute, or its earliest task if that is earlier."""
        begins = self.calendar.wall(self.calendar.tick(self.network.start) | GAP)
        return wall_time(self.early_dates.start.min(initial=min(begins, self.finish_wall)))

    @property
    def finish(self) -> datetime:
        return wall_time(self.early_dates.finish.max(initial=self.finish_wall))

    @property
    def duration_days(self) -> float:
        return self.days_between(self.start, self.finish)

    def days_between(self, start: date, finish: date) -> float:
        """Working days on the program's calendar."""
        minutes = self.calendar.work_between(self.calendar.as_start(start), self.calendar.as_finish(finish))
        return int(minutes) / self.network.plan.minutes_per_day

    def position(self, task_id: str) -> int:
        if task_id not in self.network.index:
            raise NotFound("task", task_id, self.network.index)
        return self.network.index[task_id]

    def task(self, task_id: str) -> Task:
        return self.tasks[self.position(task_id)]

    def lineage(self, task: Task) -> Iterator[Task]:
        """The task, then the summaries above it."""
        number = self.position(task.id)
        while number >= 0:
            yield self.tasks[number]
            number = int(self.network.parent[number])

    def start_of(self, task_id: str) -> datetime:
        return wall_time(self.early_dates.start[self.position(task_id)])

    def finish_of(self, task_id: str | None) -> datetime:
        """With None, the plan's. Unlike `timing`, it computes no float."""
        return self.finish if task_id is None else wall_time(self.early_dates.finish[self.position(task_id)])

    def timing(self, task_id: str) -> Timing:
        n = self.position(task_id)
        early_start, early_finish, late_start, late_finish = (wall_time(walls[n]) for walls in self.dates)
        return Timing(
            self.tasks[n],
            bool(self.network.summary[n]),
            early_start,
            early_finish,
            late_start,
            late_finish,
            float(self.total_float_days[n]),
            float(self.free_float_days[n]),
            bool(self.critical[n]),
            bool(self.network.finished[n]),
        )

    @cached_property
    def early_walls(self) -> Times:
        """Wall times, by task, of the work that is left."""
        network, (start, finish) = self.network, self.early
        return Times(network.walls(network.task_starts(start)), network.walls(finish[: len(self.tasks)]))

    @cached_property
    def early_dates(self) -> Times:
        """The early half of `dates`, which needs no backward pass."""
        return early_dates(self.network, self.early_walls)

    @cached_property
    def dates(self) -> Dates:
        return task_dates(self.network, self.durations, self.early, self.late, self.early_dates)

    @cached_property
    def overridden(self) -> Ints:
        """By node: the working minutes by which a pinned date keeps it earlier than it could start."""
        return overridden_minutes(self.passes, self.durations, self.early)

    @cached_property
    def total_float_days(self) -> Days:
        """Finished work has none. A task whose constraint overrides its links has the shortfall."""
        network = self.network
        minutes = total_float_minutes(network, self.early, self.late)
        if network.summary.any():
            minutes = np.where(network.summary, summary_float_minutes(network, self.dates), minutes)
        if network.pinned.any():
            short = self.overridden[: len(self.tasks)]
            minutes = np.where(short > 0, np.minimum(minutes, -short), minutes)
        return self._days(minutes, unbounded=0)

    @cached_property
    def free_float_days(self) -> Days:
        latest = self.passes.free_finish(self.durations, self.early, self._end)
        days = self._days(float_minutes(self.network, self.early, latest), unbounded=0)
        return np.maximum(0, np.minimum(days, self.total_float_days))

    def latest_for(self, task_id: str | None = None) -> Times:
        """Late dates if only that task mattered; by default, only the finish."""
        caps = self._end
        if task_id is not None:
            caps, target = np.full_like(self.durations, NEVER), self.position(task_id)
            caps[target] = self.early.finish[target]
        return self.passes.backward(self.durations, self.early, caps, through_pins=True)

    def float_days_to(self, task_id: str | None = None) -> Days:
        """How long each task can slip before that one does; infinite if it does not lead there."""
        minutes = total_float_minutes(self.network, self.early, self.latest_for(task_id))
        minutes[self.network.summary] = NEVER
        roll_up(self.network, minutes, np.minimum)
        return self._days(minutes, unbounded=np.inf)

    def leads_to(self, task_id: str, among: Sequence[str], first: int) -> list[bool]:
        """For each of those detail tasks, whether it has a finite `float_days_to` that one.

        It takes no pass if the links between the tasks from position `first` on decide it.
        """
        network, goal, sources = self.network, self.position(task_id), list(map(self.position, among))
        if (found := short_walk(network, sources, goal, first)) is not None:
            return found
        return list(np.isfinite(self.float_days_to(task_id)[sources]).tolist())

    def _days(self, minutes: Ints, unbounded: float) -> Days:
        return np.where(minutes < NEVER, minutes / self.network.plan.minutes_per_day, unbounded)

    @cached_property
    def critical(self) -> Flags:
        unfinished = ~self.network.nodes.done[: len(self.tasks)]
        return unfinished & (self.total_float_days <= self.network.plan.critical_float_days)

    @cached_property
    def driving(self) -> DrivingLinks:
        return DrivingLinks(self.passes, self.durations, self.early)

    def path_to(self, task_id: str | None = None) -> list[str]:
        """The chain of driving links that ends at that task; by default, at the finish."""
        end = self.last_task if task_id is None else self.position(task_id)
        return [] if end is None else [self.tasks[n].id for n in self.driving.chain_to(end)]

    @cached_property
    def last_task(self) -> int | None:
        """The unfinished task that ends last; of several, the one at the end of the longest chain."""
        nodes, count = self.network.nodes, len(self.tasks)
        unfinished = np.flatnonzero((nodes.role[:count] == Role.WORK) & ~nodes.done[:count])
        if not unfinished.size:
            return None
        finish = self.calendar.ticks(self.early_dates.finish[unfinished])
        latest = int(finish.max())
        on_a_day_off = self.calendar.wall(latest) < self.calendar.wall(latest | GAP)
        last = unfinished[finish >= (latest if on_a_day_off else latest & ~GAP)]
        return int(last[nodes.level[last].argmax()])

    @cached_property
    def late_starts(self) -> list[int]:
        """Unstarted tasks that only the status date holds back."""
        held = late_starts(self.network, self.early, self.driving)
        # With weekly updates, a task may start today because the one before is taken as finished.
        return [number for number in held if self.overdue[number]] if self.network.plan.updates else held

    @cached_property
    def overdue(self) -> Flags:
        """By task or node: its time has run out, or it is a milestone past its date."""
        return overdue(self.passes, self.durations, self.early)

    def is_overdue(self, task_id: str) -> bool:
        return bool(self.overdue[self.position(task_id)])

    @cached_property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return (
            *self.network.warnings,
            *schedule_warnings(self.network, self._overriding_pins(), self.late_starts, self.overdue),
        )

    def _overriding_pins(self) -> list[int]:
        """Tasks that a constraint or typed date keeps earlier than a link, or their children, ask."""
        network, edges = self.network, self.network.edges
        ignored = ~edges.pushes & network.pinned[edges.target] & ~network.nodes.done[edges.target]
        short = self.overridden > 0
        if ignored.any():
            spare = self.passes.spare_minutes(ignored, self.durations, self.early)
            short[edges.target[ignored][spare < 0]] = True
        return list(np.flatnonzero(short[: len(network.tasks)]).tolist())
