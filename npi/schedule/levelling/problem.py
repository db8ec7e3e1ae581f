"""The levelling problem: a schedule's nodes, links and needs, as plain lists.

Levelling only delays. Each node's unlevelled start is its floor, and that one number stands for the status
date, constraints and finished predecessors alike.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, shifted
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.timeline import Free, converter, finish_of
from npi.schedule.levelling.usage import Supply, supply_steps, uses_ahead
from npi.schedule.network.constraints import is_pinned
from npi.schedule.network.network import Edges, Flags, Role


class Wait(NamedTuple):
    """A link, held by its successor."""

    source: int
    from_finish: bool
    to_finish: bool
    lag: int
    lag_calendar: int


def waits_by_node(edges: Edges) -> dict[int, list[Wait]]:
    columns = (edges.source, edges.from_finish, edges.to_finish, edges.lag, edges.lag_calendar)
    waits: dict[int, list[Wait]] = {}
    each = map(Wait, *(column.tolist() for column in columns))
    for target, wait in zip(edges.target.tolist(), each, strict=True):
        waits.setdefault(target, []).append(wait)
    return waits


def pinned_tasks(schedule: Schedule) -> list[int]:
    tasks, due = schedule.tasks, schedule.passes.deadlines(schedule.durations)
    dated = (due < NEVER) & ~schedule.network.nodes.done
    return [node for node in np.flatnonzero(dated[: len(tasks)]).tolist() if is_pinned(tasks[node])]


class Problem:
    """Lists are by node, and times are ticks on each node's own calendar."""

    def __init__(self, schedule: Schedule, goal: str | None = None) -> None:
        self.schedule, nodes = schedule, schedule.network.nodes
        self.goal = None if goal is None else schedule.position(goal)
        """The node to finish soonest; None for the whole plan."""
        self.uses = uses_ahead(schedule)
        self.needs = np.zeros((len(nodes.task), len(self.uses)), dtype=np.int64)
        for column, use in enumerate(self.uses.values()):
            self.needs[use.ahead.task, column] = use.ahead.servers
        self.settled: Flags = nodes.done & (nodes.role < Role.HUB)
        self.floors: list[int] = schedule.early.start.tolist()
        self.lengths: list[int] = schedule.durations.tolist()
        self.calendars: list[int] = nodes.calendar.tolist()
        self.summary_starts = set(np.flatnonzero(nodes.role == Role.FIRST_START).tolist())
        self.convert = converter(schedule.network.calendars)
        lags = schedule.network.lags_at(schedule.durations, schedule.early)
        self.edges = replace(schedule.network.edges, lag=lags, share=np.zeros(len(lags)))
        """A percent lag keeps its unlevelled length, even of a summary that levelling stretches."""

    @cached_property
    def waits(self) -> list[list[Wait]]:
        waits = waits_by_node(self.edges.where(self.edges.pushes & ~self.settled[self.edges.target]))
        return [waits.get(node, []) for node in range(len(self.floors))]

    @cached_property
    def successors(self) -> list[list[int]]:
        successors: list[list[int]] = [[] for _ in self.floors]
        for target, waits in enumerate(self.waits):
            for wait in waits:
                successors[wait.source].append(target)
        return successors

    @cached_property
    def holders(self) -> Ints:
        """The nodes that need servers."""
        return np.flatnonzero(self.needs.any(axis=1))

    @cached_property
    def priorities(self) -> Ints:
        """Of the `holders`, as ranks."""
        stated = [self.schedule.tasks[node].priority for node in self.holders.tolist()]
        rank = {priority: n for n, priority in enumerate(sorted(set(stated)))}
        return np.array([rank[priority] for priority in stated], dtype=np.int64)

    def allowed_by(self, wait: Wait, node: int, source_start: int) -> int:
        """The earliest start that one link allows: `Passes.forward`, for a single edge."""
        source, from_finish, to_finish, lag, lag_calendar = wait
        tick = finish_of(source_start, self.lengths[source]) if from_finish else source_start
        calendar = self.calendars[source]
        if lag:
            tick = (self.convert(tick, calendar, lag_calendar) & ~GAP) + (lag << BITS)
            calendar = lag_calendar
        if calendar != self.calendars[node]:
            tick = self.convert(tick, calendar, self.calendars[node])
        return finish_of(tick, -self.lengths[node]) if to_finish else tick

    def free(self, supply: Supply) -> Free:
        """The supply, less what finished work holds."""
        steps = [(supply_steps(supply, pool), use.past.load()) for pool, use in self.uses.items()]
        walls = np.unique(np.concatenate([each.walls for pair in steps for each in pair]))
        servers = np.stack([total.at(walls) - past.at(walls) for total, past in steps], axis=1)
        return Free(np.append(-NEVER, self.schedule.calendar.ticks(walls[1:])), np.maximum(servers, 0))

    def finishes(self, starts: Ints) -> Ints:
        return shifted(starts, self.schedule.durations << BITS)

    def work(self, ticks: Ints) -> Ints:
        """Every node's tick, as working minutes on the program's calendar."""
        return self.schedule.calendar.ticks(self.schedule.network.walls(ticks)) >> BITS

    @cached_property
    def importance(self) -> Ints:
        """1 for the lowest priority in the plan, 2 for the next."""
        tasks = self.schedule.tasks
        rank = {priority: n for n, priority in enumerate(sorted({task.priority for task in tasks}), start=1)}
        return np.array([rank[task.priority] for task in tasks])[self.schedule.network.nodes.task]

    def leading_to(self, nodes: Iterable[int]) -> Flags:
        """Those nodes, and all that they wait for."""
        reached = set(nodes)
        unvisited = list(reached)
        while unvisited:
            sources = {wait.source for wait in self.waits[unvisited.pop()]} - reached
            reached |= sources
            unvisited += sources
        flags = np.zeros(len(self.floors), dtype=np.bool_)
        flags[list(reached)] = True
        return flags

    @cached_property
    def running(self) -> list[int]:
        """Started tasks that wait for nothing."""
        network = self.schedule.network
        waiting = self.schedule.early.start > network.nodes.start_floor | GAP
        return np.flatnonzero(network.begun & ~(waiting | network.nodes.done)[: len(network.tasks)]).tolist()

    @cached_property
    def pinned(self) -> list[int]:
        """Tasks with a date that they must not pass."""
        return pinned_tasks(self.schedule)

    @cached_property
    def due(self) -> Ints:
        """The finish that a pin or deadline asks for, or the unlevelled one if that is later."""
        schedule = self.schedule
        due = np.maximum(schedule.passes.deadlines(schedule.durations), schedule.early.finish)
        due[self.running] = schedule.early.finish[self.running]
        return due
