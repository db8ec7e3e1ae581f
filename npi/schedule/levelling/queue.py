"""The order in which forecasts hand out servers, and the start that it gives each task.

One priority rule decides it: the task with the longest chain of work after it goes first. That length
depends neither on the date nor on work that has finished, so a plan that goes as forecast keeps its dates.
A search could find a shorter schedule, but might find another one tomorrow.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from npi.model.plan.calendar import shift_minutes
from npi.model.plan.staffing import ELAPSED_CALENDAR
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints
from npi.model.program.limits import MAX_SERVERS
from npi.schedule.cpm.passes import Passes
from npi.schedule.levelling.problem import Problem, waits_by_node
from npi.schedule.levelling.timeline import Claim, PackedCounts, Timeline
from npi.schedule.levelling.usage import Supply
from npi.schedule.network.network import Edges, Flags, Role, stable_order

_TIER = 1 << 33
"""More minutes than any chain of work takes, so that no length outranks a tier."""
_MAX_PROMOTIONS = 4
_WEEK = 7 * 1440


class Placed(NamedTuple):
    starts: Ints
    unfit: list[int]
    """Tasks that found no room. They start as their links allow, and hold no servers."""


def queued(problem: Problem, supply: Supply, goals: Sequence[int]) -> Placed:
    """Work under way keeps its servers. Then comes what leads to a pinned date, then to each goal in turn.

    If a task finds no room before the supply falls, it is tried again ahead of the others.
    """
    queue, tiers = _Queue(problem, supply), [problem.pinned, *([goal] for goal in goals)]
    best = placed = queue.place(tiers)
    for promotions in range(_MAX_PROMOTIONS):
        stuck = [node for node in placed.unfit if queue.fits_alone(node)]
        if not stuck:
            break
        if not promotions:
            stuck = np.flatnonzero((problem.needs > queue.free.servers[-1]).any(axis=1)).tolist()
        tiers.insert(0, stuck)
        placed = queue.place(tiers)
        best = min(best, placed, key=lambda each: len(each.unfit))
    return best


class _Queue:
    def __init__(self, problem: Problem, supply: Supply) -> None:
        self.problem, self.free = problem, problem.free(supply)
        nodes, edges = problem.schedule.network.nodes, problem.edges
        self._edges = edges.where(edges.pushes & ~nodes.done[edges.source] & ~nodes.done[edges.target])
        self._lanes = lanes = PackedCounts(len(problem.uses), MAX_SERVERS)
        holders = problem.holders.tolist()
        needs = map(cache(lanes.packed), zip(*problem.needs[problem.holders].T.tolist(), strict=True))
        self._claims = {
            node: Claim(need, problem.lengths[node], problem.calendars[node])
            for node, need in zip(holders, needs, strict=True)
        }

    def fits_alone(self, node: int) -> bool:
        return self._timeline().earliest(self._claims[node], self.problem.floors[node]) < NEVER

    def place(self, tiers: Sequence[Sequence[int]]) -> Placed:
        """The serial scheme of `Placer`, with a short cut for plain finish-to-start links."""
        problem, claims, timeline = self.problem, self._claims, self._timeline()
        edges, order = self._edges, self._order(tiers)
        plain = _is_plain(problem, edges)
        predecessors, first = by_target(edges.where(plain), len(problem.floors))
        waits = waits_by_node(edges.where(~plain))
        starts, lengths = list(problem.floors), problem.lengths
        finishes = problem.schedule.early.finish.tolist()
        unfit = []
        held = self._hold_for_running(order, timeline)
        for node in order:
            start = -NEVER
            for earlier in predecessors[first[node] : first[node + 1]]:
                if finishes[earlier] > start:  # in this loop, twice as fast as max()
                    start = finishes[earlier]
            if node in waits:
                allowed = [problem.allowed_by(wait, node, starts[wait.source]) for wait in waits[node]]
                start = min(allowed) if node in problem.summary_starts else max(start, *allowed)
            if start < starts[node]:
                start = starts[node]
            if not (length := lengths[node]):
                starts[node] = finishes[node] = start
                continue
            start |= GAP
            if claim := claims.get(node):
                if held.get(node, -NEVER) >= start:
                    start = held[node]
                else:
                    if node in held:
                        timeline.give_back(claim, held[node])
                    if (opening := timeline.earliest(claim, start)) == NEVER:
                        unfit.append(node)
                    else:
                        timeline.take(claim, start := opening)
            starts[node], finishes[node] = start, start - GAP + (length << BITS)
        return Placed(np.array(starts, dtype=np.int64), sorted(unfit))

    def _timeline(self) -> Timeline:
        taken = [self._lanes.taken(row) for row in self.free.servers.tolist()]
        return Timeline(self.free.ticks.tolist(), taken, self._lanes.overflow, self.problem.convert)

    def _hold_for_running(self, order: list[int], timeline: Timeline) -> dict[int, int]:
        """Their servers are taken before anything is placed, which leaves the order of the rest as it was."""
        running, held = self._claims.keys() & self.problem.running, {}
        for node in filter(running.__contains__, order):
            if (start := timeline.earliest(self._claims[node], self.problem.floors[node])) < NEVER:
                timeline.take(self._claims[node], start)
                held[node] = start
        return held

    def _order(self, tiers: Sequence[Sequence[int]]) -> list[int]:
        """Every unfinished node, after all that it waits for. Ties go by priority, then as listed."""
        problem, nodes = self.problem, self.problem.schedule.network.nodes
        needs_servers, within = np.zeros_like(nodes.done), nodes.level.copy()
        needs_servers[problem.holders], within[problem.holders] = True, -problem.priorities
        order = np.lexsort((within, needs_servers, self._latest_starts(tiers)))
        return list(order[~nodes.done[order]].tolist())

    def _latest_starts(self, tiers: Sequence[Sequence[int]]) -> Ints:
        """A backward pass with no calendar, from an end for each tier. A task comes before its successors."""
        problem, edges = self.problem, self._edges
        schedule, network = problem.schedule, problem.schedule.network
        working_week = _working_minutes_a_week(problem)

        def working(minutes: Ints, calendar: Ints) -> Ints:
            return np.where(calendar == ELAPSED_CALENDAR, minutes * working_week // _WEEK, minutes)

        lengths = working(schedule.durations, network.nodes.calendar)
        gaps = working(edges.lag, edges.lag_calendar)
        gaps += lengths[edges.source] * edges.from_finish - lengths[edges.target] * edges.to_finish
        ends = np.full_like(lengths, len(tiers) * _TIER)
        for tier, members in reversed(list(enumerate(tiers))):
            ends[list(members)] = tier * _TIER
        if pinned := problem.pinned:
            due = schedule.passes.deadlines(schedule.durations)
            ends[pinned] += problem.work(np.where(due < NEVER, due, schedule.early.finish))[pinned]
        zeros, no = np.zeros_like(gaps), np.zeros_like(edges.pushes)
        gaps = np.maximum(gaps, schedule.durations[edges.source] > 0)
        flat = replace(
            network,
            nodes=replace(network.nodes, calendar=np.zeros_like(lengths)),
            edges=replace(edges, from_finish=no, to_finish=no, lag=gaps, lag_calendar=zeros, binds=~no),
            first_start={},
            late_length={},
        )
        late = Passes(flat).backward(np.zeros_like(lengths), schedule.early, (ends - lengths) << BITS)
        return late.start >> BITS


def by_target(edges: Edges, count: int) -> tuple[list[int], list[int]]:
    """The edges' sources in order of target, and where each node's begin."""
    first = np.append(0, np.cumsum(np.bincount(edges.target, minlength=count)))
    return edges.source[stable_order(edges.target)].tolist(), first.tolist()


def _is_plain(problem: Problem, edges: Edges) -> Flags:
    nodes = problem.schedule.network.nodes
    same_calendar = nodes.calendar[edges.source] == nodes.calendar[edges.target]
    plain: Flags = edges.from_finish & ~edges.to_finish & (edges.lag == 0) & same_calendar
    plain &= nodes.role[edges.target] != Role.FIRST_START
    return plain


def _working_minutes_a_week(problem: Problem) -> int:
    shifts = (shift for day in problem.schedule.calendar.calendar.week.values() for shift in day)
    return sum(end - start for start, end in map(shift_minutes, shifts)) or _WEEK
