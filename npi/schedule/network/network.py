"""A plan as compact arrays: what the passes work on.

Node `i` is task `i`'s remaining work, or the finish of summary `i`. After them come helper nodes of no
length: the actual start of a started task, and the hubs through which a summary's links reach its children.
A task with a levelling delay, or with people on different calendars, also has a hub before it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import date
from enum import IntEnum
from itertools import accumulate, compress
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.links import Link
from npi.model.plan.staffing import ELAPSED_CALENDAR, PROJECT_CALENDAR, calendar_numbers
from npi.model.plan.tasks import DEFAULT_POOL, Plan, Task
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, WorkTime
from npi.model.program.limits import too_many_servers

Flags = NDArray[np.bool_]

SERVER_LINK = -2
SUPPLY = -1


def needs_of(task: Task) -> dict[str, int]:
    stated = task.servers if isinstance(task.servers, dict) else {DEFAULT_POOL: task.servers}
    return {pool: servers for pool, servers in stated.items() if servers}


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of keys from 0 up. In 16 bits, numpy does it in linear time."""
    return np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")


def batches(keys: Ints) -> list[Ints]:
    """The positions of equal keys, for each key from the lowest up."""
    order = stable_order(keys)
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


class Role(IntEnum):
    WORK = 0
    ACTUAL_START = 1
    HUB = 2
    """Happens at the latest of its predecessors."""
    FIRST_START = 3
    """Happens at the earliest of its predecessors: the start of a summary."""


class Times(NamedTuple):
    """Ticks by node, unless it is said that they are wall times."""

    start: Ints
    finish: Ints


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
    """Position among the plan's declared links, -1 for an edge that a summary implies, or SERVER_LINK."""
    pushes: Flags
    """It moves its target's early dates."""
    binds: Flags
    """It limits its source's late dates."""
    share: NDArray[np.float64]
    """A percent lag, as a fraction of its predecessor. `lag` holds it at the compiled durations."""

    def where(self, chosen: Ints | Flags) -> "Edges":
        return Edges(*(getattr(self, field.name)[chosen] for field in fields(self)))


class Shared(NamedTuple):
    """The tasks whose people work on different calendars, and the hub at which each task starts.

    Such a task's own node has the right finish, but starts later if one of its people is away.
    """

    tasks: Ints
    starts: Ints


class Handovers(NamedTuple):
    """Servers that pass from one task to another. From SUPPLY they are delivered, and to it they go back."""

    pools: tuple[str, ...]
    pool: Ints
    source: Ints
    target: Ints
    servers: Ints
    wall: Ints
    """When they are delivered, go back or change hands. -NEVER for those that are there already."""

    def where(self, chosen: Flags) -> "Handovers":
        return Handovers(self.pools, *(column[chosen] for column in self[1:]))

    def rows(self) -> Iterator[tuple[str, int, int, int, int]]:
        pools = map(self.pools.__getitem__, self.pool.tolist())
        columns = (self.source.tolist(), self.target.tolist(), self.servers.tolist(), self.wall.tolist())
        return zip(pools, *columns, strict=True)

    @property
    def links(self) -> "Handovers":
        return self.where((self.source != SUPPLY) & (self.target != SUPPLY))

    @property
    def returns(self) -> "Handovers":
        """No link can make a task finish in time for these."""
        return self.where(self.target == SUPPLY)


@dataclass(frozen=True)
class Network:
    """A compiled plan. It is never changed, so schedules and threads may share it."""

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
    """`start`, `status` and the two arrays below hold wall times."""
    typed_start: Ints
    """By task: an actual or manual date, which is shown as typed even outside working time; or NEVER."""
    typed_finish: Ints
    overrun: frozenset[int]
    """Tasks and nodes whose time has run out. Each keeps a day."""
    delivery: Flags
    """By task: it awaits a promise."""
    open_ended: Flags
    """By task: that promise is missing, or has passed."""
    own_floor: Ints
    """By task: its start floor apart from the status date."""
    counted: Ints
    """By task: the working minutes since its stated length began to run."""
    finished: Flags
    """By task: as `nodes.done`, but without the work that `updates: weekly` only takes as finished."""
    warnings: tuple[Diagnostic, ...]
    status_date: date | None
    pins_hold: bool
    as_late_as_possible: Ints
    first_start: Mapping[int, int]
    """The FIRST_START node of each summary that needs one."""
    entries: Mapping[int, int]
    """The hub that takes a detail task's links and floors, for each that has one."""
    shared: Shared
    late_length: Mapping[int, int]
    """Manual tasks whose late start, as in MS Project, goes by their estimate and not their typed dates."""
    handovers: Handovers | None = None
    """Set if its edges and floors keep it within the supply of servers."""

    def late_lengths(self, durations: Ints) -> Ints:
        if not self.late_length:
            return durations
        lengths = durations.copy()
        lengths[list(self.late_length)] = list(self.late_length.values())
        return lengths

    def task_starts(self, starts: Ints) -> Ints:
        """By task, from a column by node."""
        own = starts[: len(self.tasks)]
        if self.shared.tasks.size:
            own = own.copy()
            own[self.shared.tasks] = starts[self.shared.starts]
        return own

    @cached_property
    def pinned(self) -> Flags:
        """Nodes with a date past which no link moves them."""
        return (self.nodes.start_ceiling < NEVER) | (self.nodes.finish_ceiling < NEVER)

    @cached_property
    def begun(self) -> Flags:
        """By task: it has an actual start, or is finished."""
        begun = self.nodes.done[: len(self.tasks)].copy()
        begun[self.nodes.task[self.nodes.role == Role.ACTUAL_START]] = True
        return begun

    @cached_property
    def is_task(self) -> Flags:
        """By task: it is not one of the nodes that npi adds after the plan's own."""
        return np.arange(len(self.tasks)) < bisect_left(self.tasks, True, key=lambda task: not task.is_task)

    def declared(self, edges: Edges, edge: int) -> tuple[Task, Link]:
        """The link behind one of those edges, with the task that holds it."""
        holder = int(self.nodes.task[edges.target[edge]])
        return self.tasks[holder], self.tasks[holder].after[edges.link[edge] - self.first_link[holder]]

    @cached_property
    def first_link(self) -> list[int]:
        """Where each task's links begin among the declared links, and then how many there are."""
        return list(accumulate((len(task.after) for task in self.tasks), initial=0))

    def calendar_of(self, node: int) -> WorkTime:
        return self.calendars[int(self.nodes.calendar[node])]

    def is_elapsed(self, node: int) -> bool:
        return bool(self.nodes.calendar[node] == ELAPSED_CALENDAR)

    def day_minutes(self, node: int) -> int:
        """The length of one of the node's own days, working or elapsed."""
        return 1440 if self.is_elapsed(node) else self.plan.minutes_per_day

    def office_calendar(self, task: int) -> WorkTime:
        """The task's working calendar, even if it runs in elapsed time."""
        return self.calendars[calendar_numbers(self.plan).get(self.tasks[task].calendar, PROJECT_CALENDAR)]

    @cached_property
    def percent_edges(self) -> Ints:
        return np.flatnonzero(self.edges.share != 0)

    @cached_property
    def children_by_level(self) -> list[Ints]:
        """The tasks that have a parent, in batches: a summary comes in a later batch than its children."""
        children = np.flatnonzero(self.parent >= 0)
        return [children[batch] for batch in batches(self.nodes.level[self.parent[children]])]

    @cached_property
    def server_needs(self) -> dict[str, Ints]:
        """By pool, in order of name: a row of the detail tasks that need it, and a row of their servers."""
        return self._needs_among(compress(range(len(self.tasks)), map(attrgetter("servers"), self.tasks)))

    def reuse_server_needs(self, like: "Network", same: Ints) -> None:
        """Fills that cache from another's. `same` is each unchanged detail task's position there, or -1."""
        if "server_needs" not in vars(like):
            return
        now = np.full(len(like.tasks), -1)
        now[same[same >= 0]] = np.flatnonzero(same >= 0)
        try:
            needs = self._needs_among(np.flatnonzero(same < 0).tolist())
        except InputError:  # it is raised when the needs are asked for
            return
        for pool, (tasks, servers) in like.server_needs.items():
            kept = np.array([now[tasks], servers])[:, now[tasks] >= 0]
            both = np.concatenate([kept, needs.get(pool, kept[:, :0])], axis=1)
            needs[pool] = both[:, both[0].argsort()]
        vars(self)["server_needs"] = {pool: needs[pool] for pool in sorted(needs) if needs[pool].size}

    def _needs_among(self, numbers: Iterable[int]) -> dict[str, Ints]:
        needs = defaultdict(list)
        for number in numbers:
            if not self.summary[number]:
                if fault := too_many_servers(self.tasks[number]):
                    raise InputError(fault)
                for pool, servers in needs_of(self.tasks[number]).items():
                    needs[pool].append((number, servers))
        return {pool: np.array(needs[pool]).T for pool in sorted(needs)}

    @cached_property
    def calendars_in_use(self) -> list[tuple[int, Ints]]:
        """The number of each calendar that some node is on, with those nodes in order."""
        calendar = self.nodes.calendar
        return [
            (number, np.flatnonzero(calendar == number))
            for number in np.flatnonzero(np.bincount(calendar)).tolist()
        ]

    def walls(self, ticks: Ints) -> Ints:
        """Wall times from the ticks of nodes 0, 1, 2..."""
        if len(self.calendars_in_use) == 1:
            return self.calendars[self.calendars_in_use[0][0]].walls(ticks)
        walls = np.empty_like(ticks)
        for number, nodes in self.calendars_in_use:
            given = nodes[: nodes.searchsorted(len(ticks))]
            walls[given] = self.calendars[number].walls(ticks[given])
        return walls

    def ticks_at(self, wall: int) -> Ints:
        """One wall time, as each node's calendar sees it."""
        ticks = np.zeros(len(self.calendars), dtype=np.int64)
        for number, _ in self.calendars_in_use:
            ticks[number] = self.calendars[number].tick(wall)
        return ticks.take(self.nodes.calendar)

    def within_breaks(self, ticks: Ints) -> Flags:
        """By node: the time is after work has stopped and before it resumes."""
        return (ticks & GAP > 0) & (self.walls(ticks) < self.walls(ticks | GAP))

    def lags_at(self, durations: Ints, early: Times | None) -> Ints:
        """Every edge's lag in minutes. A summary has its length from `early`; without that, as compiled."""
        edges, shared = self.edges, self.percent_edges
        if not shared.size:
            return edges.lag
        lengths = durations.copy()
        if early:
            summaries, starts = list(self.first_start), list(self.first_start.values())
            lengths[summaries] = np.maximum(
                0, (early.finish[summaries] >> BITS) - (early.start[starts] >> BITS)
            )
        else:
            shared = shared[~self.summary[self.nodes.task[edges.source[shared]]]]
        lags = edges.lag.copy()
        lags[shared] = np.rint(edges.share[shared] * lengths[self.nodes.task[edges.source[shared]]])
        return lags
