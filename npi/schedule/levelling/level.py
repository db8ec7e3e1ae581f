"""The dates of a schedule once its tasks wait for servers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from npi.model.diagnostics import Diagnostic
from npi.model.plan.worktime import BITS, Ints, wall_minutes
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.schedule import Days, Schedule
from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.diagnostics import move_warnings, supply_warnings
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.search import Figures, Search, Timer
from npi.schedule.levelling.variants import unpinned
from npi.schedule.progress import Progress

_NO_SUPPLY = Diagnostic(
    "no-supply",
    "Tasks need servers, but the plan states no supply, so nothing was levelled",
    "State `servers` in the program, or give --servers.",
    severity="warning",
)


class BestSoFar(NamedTuple):
    duration_days: float
    lower_bound_days: float


@dataclass(frozen=True)
class Levelled:
    """Days are working days on the program's calendar, from the unlevelled schedule's start."""

    schedule: Schedule
    """Its float and critical path follow links alone: a task that waits for servers starts a path."""
    unlevelled: Schedule
    lower_bound_days: float
    warnings: tuple[Diagnostic, ...] = ()
    interrupted: bool = False

    @property
    def duration_days(self) -> float:
        return float(self.days(np.array(wall_minutes(self.schedule.finish))))

    @property
    def optimal(self) -> bool:
        """No levelling finishes sooner."""
        return self.duration_days <= self.lower_bound_days

    @cached_property
    def delay_days(self) -> Days:
        """By task: how much later it finishes."""
        return self.days(self.schedule.dates.early_finish) - self.days(self.unlevelled.dates.early_finish)

    def days(self, walls: Ints) -> Days:
        return _days(self.unlevelled, self.unlevelled.calendar.ticks(walls) >> BITS)


def level(
    schedule: Schedule,
    *,
    goal: str | None = None,
    time_limit: float = 0,
    progress: Progress | None = None,
    report: Callable[[BestSoFar], None] | None = None,
) -> Levelled:
    """Finishes `goal`, or else the whole plan, as early as can be found within `time_limit` seconds.

    With no time, a deterministic heuristic does it. Ctrl-C ends a timed search, with the best so far.
    """
    timer = Timer(time_limit, progress)
    supply = schedule.network.plan.servers
    warnings, state = tuple(supply_warnings(schedule, supply)), check_supply(schedule).state
    if state != "exceeded":
        unstated = (_NO_SUPPLY,) if state == "unstated" else ()
        return Levelled(schedule, schedule, schedule.duration_days, (*warnings, *unstated))

    def in_days(figures: Figures) -> None:
        if report:
            report(BestSoFar(*_days(schedule, np.array(figures)).tolist()))

    problem = Problem(unpinned(schedule), goal)
    found = Search(problem, supply, in_days)
    starts = found.run(timer)
    bound = float(_days(schedule, np.array(found.bound)))
    warnings += tuple(move_warnings(problem, starts))
    return Levelled(starting_at(problem, starts), schedule, bound, warnings, found.interrupted)


def as_placed(schedule: Schedule, placed: Schedule) -> Levelled:
    """Dates that were levelled without a search. `placed` is `schedule` itself if nothing waits."""
    if placed is schedule:
        return level(schedule)
    # Work that weekly updates take as begun has nodes of its own, so only the tasks' starts carry over.
    problem, count = Problem(unpinned(schedule)), len(schedule.tasks)
    moves = move_warnings(
        problem, np.append(placed.early.start[:count], problem.schedule.early.start[count:])
    )
    warnings = (*supply_warnings(schedule, schedule.network.plan.servers), *moves)
    return Levelled(placed, schedule, schedule.duration_days, warnings)


def starting_at(problem: Problem, starts: Ints) -> Schedule:
    """An ordinary schedule in which no task starts before its levelled date, and finished work stays put."""
    network = problem.schedule.network
    nodes = replace(
        network.nodes,
        start_floor=starts,
        start_ceiling=np.where(problem.settled, starts, network.nodes.start_ceiling),
    )
    return Schedule(Passes(replace(network, nodes=nodes, edges=problem.edges)), problem.schedule.durations)


def _days(unlevelled: Schedule, minutes: Ints) -> Days:
    origin = unlevelled.calendar.ticks(wall_minutes(unlevelled.start)) >> BITS
    return (minutes - origin) / unlevelled.network.plan.minutes_per_day
