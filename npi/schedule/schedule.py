"""The dates, float and critical path of a plan."""

from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi.model.diagnostics import Diagnostic, NotFound
from npi.model.plan import Plan, Task
from npi.schedule.compiler import compile_plan
from npi.schedule.network import ELAPSED_CALENDAR, PROJECT_CALENDAR, Flags, Role
from npi.schedule.passes import Passes
from npi.schedule.paths import DrivingLinks
from npi.schedule.warnings import progress_warnings
from npi.schedule.worktime import BITS, GAP, NEVER, Ints, WorkTime, wall_time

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


class Dates(NamedTuple):
    """Wall times, by task."""

    early_start: Ints
    early_finish: Ints
    late_start: Ints
    late_finish: Ints


def schedule_plan(plan: Plan, status_date: date | None = None, *, pins_hold: bool = True) -> "Schedule":
    return Schedule(Passes(compile_plan(plan, status_date, pins_hold=pins_hold)))


class Schedule:
    """Arrays are by task, in the order of `tasks`. Days are working days."""

    def __init__(self, passes: Passes, durations: Ints | None = None) -> None:
        self.passes, self.network = passes, passes.network
        self.tasks = self.network.tasks
        self.durations = self.network.nodes.duration if durations is None else durations
        self.early = passes.forward(self.durations)
        self.finish_wall = self._latest_finish()
        ends = np.array([worktime.ticks(self.finish_wall) for worktime in self.network.calendars])
        self._end = ends.take(self.network.nodes.calendar)
        self.late = passes.backward(
            self.durations, self.early, np.minimum(passes.deadlines(self.durations), self._end)
        )
        if (delayed := self.network.as_late_as_possible).size:
            floors = np.full_like(self.durations, -NEVER)
            floors[delayed] = self.late.start[delayed]
            self.early = passes.forward(self.durations, floors)

    def _latest_finish(self) -> int:
        calendars, finish = self.network.nodes.calendar, self.early.finish
        latest = [
            int(worktime.walls(tick))
            for number, worktime in enumerate(self.network.calendars)
            if (tick := finish.max(where=calendars == number, initial=-NEVER)) > -NEVER
        ]
        return max(latest, default=self.network.start)

    @property
    def calendar(self) -> WorkTime:
        return self.network.calendars[PROJECT_CALENDAR]

    @cached_property
    def start(self) -> datetime:
        """The plan's first working minute, or its earliest task if that is earlier."""
        begins = self.calendar.walls(self.calendar.ticks(self.network.start) | GAP)
        return wall_time(self.dates.early_start.min(initial=int(begins)))

    @property
    def finish(self) -> datetime:
        return wall_time(self.finish_wall)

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
            bool(self.network.nodes.done[n]),
        )

    @cached_property
    def dates(self) -> Dates:
        network, count = self.network, len(self.tasks)
        start, finish = (network.walls(ticks[:count]) for ticks in self.early)
        late_finish = network.walls(self.late.finish[:count] & ~GAP)
        late_start = np.where(self.durations[:count] > 0, network.walls(self.late.start[:count]), late_finish)
        for walls, typed in ((start, network.typed_start), (finish, network.typed_finish)):
            walls[list(typed)] = list(typed.values())
        done = network.nodes.done[:count]
        unmoved = done | (self.late.finish[:count] >> BITS == self.early.finish[:count] >> BITS)
        begun = network.nodes.task[network.nodes.role == Role.ACTUAL_START]
        late_finish[unmoved], late_start[unmoved], late_start[begun] = (
            finish[unmoved],
            start[unmoved],
            start[begun],
        )
        return Dates(
            self._rolled_up(start, np.minimum),
            self._rolled_up(finish, np.maximum),
            self._rolled_up(late_start, np.minimum),
            self._rolled_up(late_finish, np.maximum),
        )

    def _rolled_up(self, values: Ints, combine: np.ufunc) -> Ints:
        """Gives each summary the least or greatest of its children's values."""
        network = self.network
        values[network.summary] = NEVER if combine is np.minimum else -NEVER
        for children in network.children_by_level:
            combine.at(values, network.parent[children], values[children])
        return values

    @cached_property
    def total_float_days(self) -> Days:
        """A summary has the least float of its unfinished tasks. Finished work has none."""
        return self._float_days(self.late.finish, unbounded=0)

    @cached_property
    def free_float_days(self) -> Days:
        latest = self.passes.free_finish(self.durations, self.early, self._end)
        return np.maximum(0, np.minimum(self._float_days(latest, unbounded=0), self.total_float_days))

    def float_days_to(self, task_id: str) -> Days:
        """How long each task can slip before that one does; infinite if it does not lead there."""
        caps = np.full_like(self.durations, NEVER)
        target = self.position(task_id)
        caps[target] = self.early.finish[target]
        return self._float_days(
            self.passes.backward(self.durations, self.early, caps).finish, unbounded=np.inf
        )

    def _float_days(self, latest_finish: Ints, unbounded: float) -> Days:
        network, count = self.network, len(self.tasks)
        latest, early = latest_finish[:count], self.early.finish[:count]
        bounded = (latest < NEVER // 2) & ~network.nodes.done[:count]
        minutes = np.where(bounded, (latest >> BITS) - (early >> BITS), NEVER)
        if (elapsed := np.flatnonzero(bounded & (network.nodes.calendar[:count] == ELAPSED_CALENDAR))).size:
            clock = network.calendars[ELAPSED_CALENDAR]
            minutes[elapsed] = self.calendar.work_between(
                clock.walls(early[elapsed]), clock.walls(latest[elapsed])
            )
        minutes = self._rolled_up(minutes, np.minimum)
        return np.where(minutes < NEVER, minutes / network.plan.minutes_per_day, unbounded)

    @cached_property
    def critical(self) -> Flags:
        unfinished = ~self.network.nodes.done[: len(self.tasks)]
        return unfinished & (self.total_float_days <= self.network.plan.critical_float_days)

    @cached_property
    def driving(self) -> DrivingLinks:
        return DrivingLinks(self.passes, self.durations, self.early)

    def path_to(self, task_id: str | None = None) -> list[str]:
        """The chain of driving links that ends at that task; by default, at the finish."""
        end = self._last_task() if task_id is None else self.position(task_id)
        return [] if end is None else [self.tasks[n].id for n in self.driving.chain_to(end)]

    def _last_task(self) -> int | None:
        nodes, count = self.network.nodes, len(self.tasks)
        unfinished = np.flatnonzero((nodes.role[:count] == Role.WORK) & ~nodes.done[:count])
        if not unfinished.size:
            return None
        finish = self.calendar.ticks(self.dates.early_finish[unfinished]) >> BITS
        last = unfinished[finish == finish.max()]
        return int(last[nodes.level[last].argmax()])

    @cached_property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return (*self.network.warnings, *progress_warnings(self.network, self.early, self.driving))
