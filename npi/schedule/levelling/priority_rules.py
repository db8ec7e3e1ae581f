"""Priority rules: quick, deterministic orders in which to hand out the servers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from npi.model.plan.worktime import NEVER, Ints
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.serial_sgs import NoRoom, Placement, Placer

Keys = tuple[Ints, ...]

_MAX_PLACINGS = 16_000
"""Nodes placed over all the rules, so that a large plan tries fewer."""
_MAX_PROMOTIONS = 8


def by_rules(placer: Placer) -> Iterator[Placement]:
    """One placement for each rule that finds room; raises NoRoom if none does."""
    problem = placer.problem
    first, *others = islice(_rules(problem), max(1, _MAX_PLACINGS // len(problem.floors)))
    running = _first(problem, problem.running)
    candidates = [(running, *keys) for keys in (first, *others)]
    if problem.pinned:
        pins = _late(problem, problem.pinned, problem.due)[0]
        candidates.insert(0, (running, _first(problem, problem.pinned), pins, *first))
    placed = False
    for keys in candidates:
        with suppress(NoRoom):
            yield placer.place(*keys)
            placed = True
    if not placed or _supply_falls(placer):
        yield from _promoting(placer, candidates[0], must=not placed)


def _rules(problem: Problem) -> Iterator[Keys]:
    """The best on average comes first. Ties go to priority, and then to the task listed first."""
    lesser = -problem.importance
    schedule, everything = problem.schedule, list(range(len(problem.floors)))
    end = schedule.network.ticks_at(schedule.finish_wall)
    start, finish = _late(problem, everything, end)
    tier: Keys = ()
    if problem.goal is not None:
        tier = (_first(problem, [problem.goal]),)
        to_goal = _late(problem, [problem.goal], schedule.early.finish)
        start, finish = (
            np.where(new < NEVER, new, old) for new, old in zip(to_goal, (start, finish), strict=True)
        )
    yield (*tier, start, lesser)
    yield (*tier, finish, lesser, start)
    if lesser.min() < lesser.max():
        yield (*tier, lesser, start)
    if (problem.due < NEVER).any():
        yield (*tier, _late(problem, everything, problem.due)[0], start, lesser)
    yield (*tier, problem.work(schedule.early.start), start, lesser)


def _first(problem: Problem, nodes: list[int]) -> Ints:
    """A key that puts those nodes, and all that they wait for, ahead of the rest."""
    return (~problem.leading_to(nodes)).astype(np.int64)


def _late(problem: Problem, nodes: list[int], finishes: Ints) -> tuple[Ints, Ints]:
    """The latest starts and finishes, as wall times, that let those nodes finish by then."""
    schedule = problem.schedule
    caps = np.full_like(finishes, NEVER)
    caps[nodes] = finishes[nodes]
    late = schedule.passes.backward(schedule.durations, schedule.early, caps)
    bounded = late.finish < NEVER // 2
    start, finish = (np.where(bounded, schedule.network.walls(ticks * bounded), NEVER) for ticks in late)
    return start, finish


def _supply_falls(placer: Placer) -> bool:
    return bool((placer.problem.needs > placer.free.servers[-1]).any())


def _promoting(placer: Placer, keys: Keys, must: bool) -> Iterator[Placement]:
    """Where the supply falls, tasks that need the higher supply go first; then any that found no room."""
    problem = placer.problem
    urgent = _first(problem, np.flatnonzero((problem.needs > placer.free.servers[-1]).any(axis=1)).tolist())
    for promotions in range(_MAX_PROMOTIONS + 1):
        try:
            yield placer.place(urgent, *keys)
            return
        except NoRoom as stuck:
            if must and (promotions == _MAX_PROMOTIONS or not placer.fits_alone(stuck.node)):
                raise
            urgent = np.where(problem.leading_to([stuck.node]), urgent.min() - 1, urgent)
