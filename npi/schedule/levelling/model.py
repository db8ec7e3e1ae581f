"""A problem in whole time slots on one calendar: the form that the searches need.

For most plans this loses nothing. With several calendars, links from a summary's start, or very fine
estimates it is an approximation, which still proposes good orders but proves no bound.
"""

from dataclasses import dataclass
from math import ceil, gcd

import numpy as np

from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.worktime import BITS, Ints
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.serial_sgs import Placement, Placer

_MAX_SLOTS = 4096
_HEADROOM = 1.3
"""A search also meets schedules that are longer than the one it starts from."""

Lags = list[list[tuple[int, int]]]
"""By job: each job that it waits for, and the slots from that job's start to its own."""


@dataclass(frozen=True)
class Model:
    """Jobs come after those that they wait for. The last is the goal, whose start is to be least."""

    nodes: list[int]
    """The node of each job but the last."""
    lengths: list[int]
    needs: list[list[int]]
    lags: Lags
    floors: list[int]
    ceilings: dict[int, int]
    """The latest starts of running and pinned jobs."""
    free: Ints
    """Servers, by slot and pool. The last slot stands for all later time, with each pool's most."""
    origin: int
    unit: int
    """Slot `n` begins at working minute `origin + n * unit`."""
    exact: bool

    def minute(self, slot: int) -> int:
        return self.origin + slot * self.unit


def model_of(placer: Placer, known: Placement) -> Model:
    """Takes lengths and lags as they fall in a known placement. A pin may be as late as it is there."""
    problem = placer.problem
    nodes = _jobs(problem, known)
    job_of = {node: job for job, node in enumerate(nodes)}
    starts, finishes = problem.work(known.starts), problem.work(problem.finishes(known.starts))
    lengths = (finishes - starts)[nodes].tolist()
    lags = _lags(problem, known, job_of)
    counted = _last_jobs(lags, lengths) if problem.goal is None else [job_of[problem.goal]]
    lags.append([(job, lengths[job]) for job in counted])
    floors = problem.work(problem.schedule.early.start)[nodes]
    origin = int(floors.min())
    span = int((finishes[nodes].max() - origin) * _HEADROOM) + 1
    changes = np.clip((placer.free.ticks >> BITS) - origin, 0, None)
    times = [*lengths, *(lag for row in lags for _, lag in row), *(floors - origin).tolist()]
    finest = gcd(*times, *changes[changes < span].tolist()) or 1
    unit = finest * ceil(span / (finest * _MAX_SLOTS))
    slack = np.maximum(0, (problem.due >> BITS) - (problem.finishes(known.starts) >> BITS))
    latest = (starts + np.minimum(slack, span) - origin).tolist()
    steps = np.searchsorted(changes, np.arange(0, span, unit), side="right") - 1
    return Model(
        nodes=nodes,
        lengths=[*(ceil(length / unit) for length in lengths), 0],
        needs=[*problem.needs[nodes].tolist(), [0] * len(problem.uses)],
        lags=[[(job, ceil(lag / unit)) for job, lag in row] for row in lags],
        floors=[*((floors - origin) // unit).tolist(), 0],
        ceilings={job_of[node]: latest[node] // unit for node in (*problem.running, *problem.pinned)},
        free=np.vstack([placer.free.servers[steps], placer.free.servers.max(axis=0)]),
        origin=origin,
        unit=unit,
        exact=unit == finest and _one_calendar(problem, nodes) and problem.summary_starts.isdisjoint(nodes),
    )


def _jobs(problem: Problem, known: Placement) -> list[int]:
    """With a goal, work that leads neither there nor to a pin can wait its turn, and is left out."""
    kept = ~problem.settled
    if problem.goal is not None:
        kept &= problem.leading_to([problem.goal, *problem.running, *problem.pinned])
        kept[problem.goal] = True
    return [node for node in known.order if kept[node]]


def _last_jobs(lags: Lags, lengths: list[int]) -> list[int]:
    """Those that can be the last to finish, as no successor is sure to finish after them."""
    followed = {
        before for job, row in enumerate(lags) for before, lag in row if lag + lengths[job] >= lengths[before]
    }
    return [job for job in range(len(lags)) if job not in followed]


def _lags(problem: Problem, known: Placement, job_of: dict[int, int]) -> Lags:
    ticks, minutes = known.starts.tolist(), problem.work(known.starts).tolist()
    lags: Lags = []
    for node in job_of:
        allowed = [
            (problem.allowed_by(wait, node, ticks[wait.source]), wait.source) for wait in problem.waits[node]
        ]
        if node in problem.summary_starts:
            allowed = [min(allowed)]
        calendar = problem.calendars[node]
        row = []
        for tick, source in allowed:
            if source in job_of:
                minute = problem.convert(tick, calendar, PROJECT_CALENDAR) >> BITS
                row.append((job_of[source], minute - minutes[source]))
        lags.append(row)
    return lags


def _one_calendar(problem: Problem, nodes: list[int]) -> bool:
    lag_calendars = {wait.lag_calendar for node in nodes for wait in problem.waits[node] if wait.lag}
    return lag_calendars.union(problem.calendars[node] for node in nodes) == {PROJECT_CALENDAR}
