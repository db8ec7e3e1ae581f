"""How many servers a date takes, and which date each number of servers gives.

A number here is a pool's total from its first delivery on. Every answer was reached by the levelling
heuristic, so it is enough; a search with more time might do with fewer.
"""

from bisect import bisect_left
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from npi.model.dates import date_of
from npi.model.diagnostics import NotFound
from npi.model.program.limits import MAX_SERVERS
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.diagnostics import NeverFits
from npi.schedule.levelling.level import starting_at
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.search import Search, Timer
from npi.schedule.levelling.usage import Supply, pool_uses, with_total
from npi.schedule.levelling.variants import unpinned
from npi.schedule.progress import Progress

_CURVE_PLACINGS, _MIN_TRIALS, _MAX_TRIALS = 100_000, 6, 40
"""Each point of a curve levels the whole plan, so a large plan gets fewer."""


class CurvePoint(NamedTuple):
    servers: int
    date: datetime


class Needed(NamedTuple):
    servers: Mapping[str, int] | None
    """By pool. None if no number meets the date."""
    date: datetime
    """With those servers; otherwise the best that any number gives."""


def meets(when: datetime, by: date) -> bool:
    """A bare date lasts all day."""
    return when <= (by if isinstance(by, datetime) else datetime.combine(by, time.min) + timedelta(days=1))


def servers_needed(
    schedule: Schedule, by: date, goal: str | None = None, progress: Progress | None = None
) -> Needed:
    """Starts from ample servers, and cuts each pool in turn as far as the date allows."""
    trials = _Trials(schedule, goal)
    totals = trials.ample(trials.pools)
    best = trials.date(totals)
    if not meets(best, by):
        return Needed(None, best)
    steps, done = sum((totals[pool] - trials.least(pool)).bit_length() for pool in totals), 0
    for pool in trials.pools:

        def enough(count: int, pool: str = pool) -> bool:
            nonlocal done
            if progress:
                progress(done := done + 1, steps)
            return meets(trials.date(totals | {pool: count}), by)

        fewer = range(trials.least(pool), totals[pool])
        totals[pool] = fewer.start + bisect_left(fewer, True, key=enough)
    return Needed(totals, trials.date(totals))


def server_curve(
    schedule: Schedule, pool: str, goal: str | None = None, progress: Progress | None = None
) -> tuple[CurvePoint, ...]:
    """From the fewest servers that will do to the most that help. The other pools stay as supplied.

    Each point gives an earlier date than the one before. There is none if another pool leaves a task no room.
    """
    trials = _Trials(schedule, goal)
    if pool not in trials.pools:
        raise NotFound("work left on the pool", pool, trials.pools)
    try:
        ample = trials.ample([pool])[pool]
    except NeverFits:
        return ()
    dates = {count: trials.date({pool: count}) for count in (trials.least(pool), ample)}
    budget = max(_MIN_TRIALS, min(_MAX_TRIALS, _CURVE_PLACINGS // len(schedule.tasks)))
    while len(dates) < budget and (count := _next_count(dates)):
        if progress:
            progress(len(dates), budget)
        dates[count] = trials.date({pool: count})
    points: list[CurvePoint] = []
    for count, when in sorted(dates.items()):
        if when < (points[-1].date if points else datetime.max):
            points.append(CurvePoint(count, when))
    return tuple(points)


def _next_count(dates: Mapping[int, datetime]) -> int | None:
    """The count to try next: the middle of the widest gap in the curve."""
    gaps = [
        ((dates[fewer] - dates[more]).total_seconds() * (more - fewer - 1), (fewer + more) // 2)
        for fewer, more in pairwise(sorted(dates))
    ]
    area, middle = max(gaps, default=(0, 0))
    return middle if area > 0 else None


class _Trials:
    """Levels one problem against one supply after another."""

    def __init__(self, schedule: Schedule, goal: str | None) -> None:
        self._problem, self._goal = Problem(unpinned(schedule), goal), goal
        self.pools = list(self._problem.uses)
        self._start = date_of(self._problem.schedule.start)
        self._supply: Supply = schedule.network.plan.servers
        if not self._supply:
            self._supply = self._with(dict.fromkeys(self.pools, MAX_SERVERS))

    def least(self, pool: str) -> int:
        return int(self._problem.uses[pool].ahead.servers.max())

    def ample(self, pools: list[str]) -> dict[str, int]:
        """The most that those pools can put to use."""
        uses = pool_uses(self._levelled(dict.fromkeys(pools, MAX_SERVERS)))
        return {pool: min(MAX_SERVERS, uses[pool].peak_ahead) for pool in pools}

    def date(self, totals: Mapping[str, int]) -> datetime:
        """`datetime.max` if a task then finds no room in another pool, whose servers go back."""
        try:
            return self._levelled(totals).finish_of(self._goal)
        except NeverFits:
            return datetime.max

    def _levelled(self, totals: Mapping[str, int]) -> Schedule:
        problem = self._problem
        if not self.pools:
            return problem.schedule
        return starting_at(problem, Search(problem, self._with(totals)).run(Timer()))

    def _with(self, totals: Mapping[str, int]) -> Supply:
        supply = self._supply
        for pool, count in totals.items():
            supply = with_total(supply, pool, count, self._start)
        return supply
