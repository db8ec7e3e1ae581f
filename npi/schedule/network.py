"""A plan as compact arrays: what the passes work on.

Node `i` is task `i`'s remaining work, or the finish of summary `i`. After them come helper nodes of no
length: the actual start of a started task, and the hubs through which a summary's links reach its children.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from npi.model.diagnostics import Diagnostic
from npi.model.plan import Plan, Task
from npi.schedule.worktime import Ints, WorkTime

Flags = NDArray[np.bool_]

PROJECT_CALENDAR, ELAPSED_CALENDAR = 0, 1


class Role(IntEnum):
    WORK = 0
    ACTUAL_START = 1
    HUB = 2
    """Happens at the latest of its predecessors."""
    FIRST_START = 3
    """Happens at the earliest of its predecessors: the start of a summary."""


@dataclass(frozen=True)
class Nodes:
    """Limits are ticks on the node's own calendar, or plus or minus NEVER."""

    task: Ints
    role: Ints
    calendar: Ints
    duration: Ints
    done: Flags
    start_floor: Ints
    finish_floor: Ints
    start_ceiling: Ints
    finish_ceiling: Ints
    late_start_cap: Ints
    late_finish_cap: Ints
    level: Ints
    """Every edge leads to a higher level."""


@dataclass(frozen=True)
class Edges:
    source: Ints
    target: Ints
    from_finish: Flags
    to_finish: Flags
    lag: Ints
    lag_calendar: Ints
    link: Ints
    """Position among the plan's declared links, or -1 for an edge that a summary implies."""
    pushes: Flags
    """It moves its target's early dates."""
    binds: Flags
    """It limits its source's late dates."""

    def where(self, chosen: Ints | Flags) -> "Edges":
        return Edges(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class Network:
    plan: Plan
    tasks: tuple[Task, ...]
    """The plan's active tasks."""
    index: Mapping[str, int]
    parent: Ints
    summary: Flags
    calendars: tuple[WorkTime, ...]
    nodes: Nodes
    edges: Edges
    start: int
    status: int | None
    """`start`, `status` and the two mappings below hold wall times."""
    typed_start: Mapping[int, int]
    """Actual and manual dates, which are shown as typed even outside working time."""
    typed_finish: Mapping[int, int]
    overrun: frozenset[int]
    """Started tasks that are past their estimate and state no time left."""
    warnings: tuple[Diagnostic, ...]

    @cached_property
    def as_late_as_possible(self) -> Ints:
        chosen = [
            number
            for number, task in enumerate(self.tasks)
            if task.constraint and task.constraint.type == "as_late_as_possible"
            if number not in self.typed_start and not task.finished and not self.summary[number]
        ]
        return np.array(chosen, dtype=np.int64)

    @cached_property
    def children_by_level(self) -> list[Ints]:
        """The tasks that have a parent, in batches: a summary comes in a later batch than its children."""
        children = np.flatnonzero(self.parent >= 0)
        levels = self.nodes.level[self.parent[children]]
        order = np.argsort(levels, kind="stable")
        return np.split(children[order], np.flatnonzero(np.diff(levels[order])) + 1)

    def walls(self, ticks: Ints) -> Ints:
        """Wall times from the ticks of nodes 0, 1, 2..."""
        calendar = self.nodes.calendar[: len(ticks)]
        walls = np.empty_like(ticks)
        for number, worktime in enumerate(self.calendars):
            walls[calendar == number] = worktime.walls(ticks[calendar == number])
        return walls
