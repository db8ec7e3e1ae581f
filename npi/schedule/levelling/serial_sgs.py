"""Places tasks one by one, each as early as its links and the free servers allow.

This is the serial schedule generation scheme, on the plan's real calendars. Every levelled date comes from
here: the heuristics and the solver only propose the order.
"""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import BITS, GAP, NEVER, Ints
from npi.model.program.limits import MAX_SERVERS
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.timeline import Claim, PackedCounts, Timeline
from npi.schedule.levelling.usage import Supply


class Score(NamedTuple):
    """In working minutes; less is better, and an earlier field outranks all later ones."""

    running_delay: int
    past_pins: int
    goal: int
    finish: int
    past_deadlines: int
    delay_by_priority: float


class Placement(NamedTuple):
    score: Score
    starts: Ints
    order: list[int]
    """The nodes as they were placed: each after all that it waits for."""


class NoRoom(Exception):
    def __init__(self, node: int) -> None:
        super().__init__(node)
        self.node = node


class Placer:
    def __init__(self, problem: Problem, supply: Supply) -> None:
        self.problem, self.supply, self.free = problem, supply, problem.free(supply)
        self._lanes = PackedCounts(len(problem.uses), MAX_SERVERS)
        self._claims = {
            node: Claim(self._lanes.packed(row), problem.lengths[node], problem.calendars[node])
            for node, row in enumerate(problem.needs.tolist())
            if any(row)
        }
        self._taken = [self._lanes.taken(row) for row in self.free.servers.tolist()]

    def place(self, *keys: Ints, floors: Sequence[int] | None = None) -> Placement:
        """Of the tasks whose predecessors are placed, the one with the lowest keys goes next."""
        order = self._order(keys)
        starts = self._starts(order, self.problem.floors if floors is None else floors, self._timeline())
        return Placement(self._score(starts), starts, order)

    def fits_alone(self, node: int) -> bool:
        return self._timeline().earliest(self._claims[node], self.problem.floors[node]) < NEVER

    def _timeline(self) -> Timeline:
        return Timeline(self.free.ticks.tolist(), self._taken, self._lanes.overflow, self.problem.convert)

    def _order(self, keys: Sequence[Ints]) -> list[int]:
        """Nodes that need no servers go as soon as they can, so as to hold nothing up."""
        problem = self.problem
        by_rank = np.lexsort((*reversed(keys), problem.needs.any(axis=1)))
        rank, node_at = np.argsort(by_rank).tolist(), by_rank.tolist()
        waiting = [len(waits) for waits in problem.waits]
        eligible = [rank[node] for node, waits in enumerate(waiting) if not waits]
        heapify(eligible)
        order = []
        while eligible:
            order.append(node := node_at[heappop(eligible)])
            for successor in problem.successors[node]:
                waiting[successor] -= 1
                if not waiting[successor]:
                    heappush(eligible, rank[successor])
        return order

    def _starts(self, order: list[int], floors: Sequence[int], timeline: Timeline) -> Ints:
        problem, starts = self.problem, list(floors)
        for node in order:
            if waits := problem.waits[node]:
                allowed = [problem.allowed_by(wait, node, starts[wait.source]) for wait in waits]
                bound = min(allowed) if node in problem.summary_starts else max(allowed)
                starts[node] = max(starts[node], bound)
            if problem.lengths[node]:
                starts[node] |= GAP
            if claim := self._claims.get(node):
                starts[node] = timeline.earliest(claim, starts[node])
                if starts[node] == NEVER:
                    raise NoRoom(node)
                timeline.take(claim, starts[node])
        return np.array(starts, dtype=np.int64)

    def _score(self, starts: Ints) -> Score:
        problem = self.problem
        finishes = problem.finishes(starts)
        work, late = problem.work(finishes), np.maximum(0, (finishes >> BITS) - (problem.due >> BITS))
        delay = (starts >> BITS) - (problem.schedule.early.start >> BITS)
        return Score(
            running_delay=int(late[problem.running].sum()),
            past_pins=int(late[problem.pinned].sum()),
            goal=int(work.max() if problem.goal is None else work[problem.goal]),
            finish=int(work.max()),
            past_deadlines=int(late.sum()),
            delay_by_priority=float((delay * problem.needs.any(axis=1)) @ problem.importance.astype(float)),
        )
