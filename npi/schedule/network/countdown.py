"""Counts stated time down to the status date, and applies `updates: weekly`.

A forward pass places that work as if the status date did not hold it back. What then lies in the past is
taken off its length, so the network that results is an ordinary one, with only the work that is left.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.tasks import UPDATE_DAYS
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, shifted
from npi.schedule.cpm.passes import Passes
from npi.schedule.network.assembly import LimitsTable
from npi.schedule.network.network import Flags, Network, Role


class Countdown(NamedTuple):
    table: LimitsTable
    passes: Passes
    """Kept for their sweeps."""


def count_down(network: Network, table: LimitsTable, like: Passes | None) -> Countdown | None:
    """None if nothing counts down. `like` never changes the result."""
    plan, status = network.plan, network.status
    if status is None or status == network.start or not (plan.counts_from or plan.updates):
        return None
    work = _Work(network, table, status)
    if not (work.counts | work.dated | work.added | work.completed).any():
        return None
    unheld = replace(network, nodes=replace(network.nodes, start_floor=work.floors()))
    passes = Passes.of(unheld, like)
    if work.completed.any():
        passes = work.with_completion_days(passes)
    return Countdown(work.table_at(passes), passes)


def counted_along(network: Network, table: LimitsTable, passes: Passes) -> LimitsTable:
    """As `count_down`, where `passes` are those of its own network with further links."""
    assert network.status is not None
    work = _Work(network, table, network.status)
    return work.table_at(passes)


class _Work:
    """Arrays are by task."""

    def __init__(self, network: Network, table: LimitsTable, status: int) -> None:
        self._network, self._table, self._status = network, table, status
        self._count = count = len(network.tasks)
        nodes = network.nodes
        self._now, self._length = network.ticks_at(status)[:count], nodes.duration[:count]
        self._kept = np.minimum(self._length, network.plan.minutes_per_day)
        self._since = _ticks_of(network, network.plan.counts_from, status)
        stated, detail = self._since > -NEVER, nodes.role[:count] == Role.WORK
        self._weekly = network.is_task & ~network.delivery & bool(network.plan.updates)
        no_progress = network.is_task & (table["whole_length"][:count] == NEVER)
        self._unstarted = self._weekly & no_progress
        self._overran = self._weekly & table["overrun"][:count]
        runs = stated & ~no_progress & (self._since < self._now) & ((self._length > 0) | ~network.is_task)
        self.counts = detail & ~nodes.done[:count] & (runs | self._unstarted | self._overran)
        self.dated = detail & nodes.done[:count] & stated & ~network.is_task
        """Finished nodes that say on which day."""
        self.added = detail & stated & no_progress
        """Unstarted tasks, which were not due before their day."""
        undated = nodes.done[:count] & (nodes.finish_ceiling[:count] < NEVER)
        self.completed = detail & stated & network.is_task & undated
        """Tasks that were set to 100% on their day, with no actual finish."""

    def with_completion_days(self, passes: Passes) -> Passes:
        """A completed task keeps a planned finish on its day or before. Any other ended as that day began."""
        network, count = passes.network, self._count

        def capped(ticks: Ints | int) -> Passes:
            ceilings = network.nodes.finish_ceiling.copy()
            np.copyto(ceilings[:count], ticks, where=self.completed)
            return passes.for_network(replace(network, nodes=replace(network.nodes, finish_ceiling=ceilings)))

        planned = capped(NEVER).forward(network.nodes.duration).finish[:count]
        began, ends = (self._walls(ticks, self.completed) for ticks in (self._since, planned))
        return capped(np.where(ends <= (began // 1440 + 1) * 1440, planned, self._since))

    def floors(self) -> Ints:
        """By node: the earliest starts, where the status date holds back only what does not count down."""
        floors, count = self._network.nodes.start_floor.copy(), self._count
        own = np.maximum(self._network.own_floor, self._since)
        own[self._overran] = (self._table["ran_out"][:count] - (self._length << BITS))[self._overran]
        np.copyto(floors[:count], own, where=self.counts | self.dated)
        floors[self._network.shared.starts] = floors[self._network.shared.tasks]
        return floors

    def _place(self, passes: Passes) -> tuple[Ints, Flags]:
        """When each node starts if it is on plan, and which tasks are overdue.

        What is overdue delays its successors, which may then not be. Each round settles more of them.
        """
        durations, count = self._network.nodes.duration, self._count
        start, overdue = passes.forward(durations).start, np.zeros(count, dtype=np.bool_)
        delayed = np.where(self._unstarted, self._now, shifted(self._now, self._kept - self._length << BITS))
        while ((found := self._overdue(start[:count])) != overdue).any():
            overdue, floors = found, np.full_like(durations, -NEVER)
            np.copyto(floors[:count], delayed, where=overdue)
            start = passes.allowed_starts(durations, passes.forward(durations, floors))
        return start, overdue

    def _overdue(self, start: Ints) -> Flags:
        finish, has_length = shifted(start, self._length << BITS), self._length > 0
        due = np.where(self._unstarted, start | has_length * GAP, finish)
        last_week = self._network.ticks_at(self._status - UPDATE_DAYS * 1440)[: self._count]
        ran_out = has_length & (finish >> BITS <= self._now >> BITS)
        overdue: Flags = self.counts & np.where(self._weekly, due < last_week, ran_out)
        return overdue

    def table_at(self, passes: Passes) -> LimitsTable:
        """The limits as if the progress that is taken for granted had been recorded."""
        starts, overdue = self._place(passes)
        length, now, table = self._length, self._now, dict(self._table)
        start, first = (
            each | (length > 0) * GAP for each in (starts[: self._count], self._network.task_starts(starts))
        )
        # Once its people are at work, a shared task keeps the finish that their calendars gave it.
        at_work = np.zeros_like(overdue)
        at_work[self._network.shared.tasks] = True
        at_work &= self.counts & ~overdue & (first >> BITS < now >> BITS)
        finish, spent = shifted(start, length << BITS), (now >> BITS) - (start >> BITS)
        running = self.counts & ~overdue & np.where(length > 0, spent > 0, start < now)
        ended, overrun = running & (spent >= length), overdue & ~self._unstarted
        begun = (running | at_work) & self._weekly & (length > 0) & ~table["started"][: self._count]

        def put(column: str, where: Flags, values: Any) -> None:
            if where.any():
                table[column] = table[column].copy()
                np.copyto(table[column][: self._count], values, where=where)

        put("whole_length", running & (table["whole_length"][: self._count] == NEVER), length)
        put("counted", (running | overrun) & ~self._overran, spent)
        put("duration", running, np.maximum(0, length - spent))
        put("duration", overrun, self._kept)
        put("overrun", overrun | running, overrun)
        put(
            "start_floor",
            self.dated | self.added,
            np.maximum(self._since, table["start_floor"][: self._count]),
        )
        put("finish_ceiling", self.completed, passes.network.nodes.finish_ceiling[: self._count])
        put("parts_began", at_work, first)
        put("start_floor", at_work & ~running, start)
        put("start_floor", ended, finish)
        put("typed_start", begun, self._walls(first, begun))
        put("late_start_cap", begun, NEVER)
        put("started", begun, True)
        put("anchored", begun | ended, True)
        for column in ("finished", "ignores_successors", "ignores_predecessors"):
            put(column, ended, True)
        return table

    def _walls(self, ticks: Ints, chosen: Flags) -> Ints:
        return self._network.walls(np.where(chosen, ticks, 0))


def _ticks_of(network: Network, days: Mapping[str, date], status: int) -> Ints:
    """By task: when its day begins, on its own calendar; or -NEVER."""
    ticks, as_start = np.full(len(network.tasks), -NEVER), network.calendars[PROJECT_CALENDAR].as_start
    tasks = np.fromiter(map(network.index.get, days, repeat(-1)), dtype=np.int64)
    wall_of = {day: min(as_start(day), status) for day in set(days.values())}
    walls = np.fromiter(map(wall_of.__getitem__, days.values()), dtype=np.int64)
    for number, _ in network.calendars_in_use:
        chosen = (tasks >= 0) & (network.nodes.calendar[tasks] == number)
        ticks[tasks[chosen]] = network.calendars[number].ticks(walls[chosen])
    return ticks
