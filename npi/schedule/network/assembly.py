"""Builds a network's arrays from its structure and the limits of its nodes, with no loop over tasks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npi.model.diagnostics import InputError
from npi.model.plan.staffing import ELAPSED_CALENDAR
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import BITS, NEVER, OUT_OF_RANGE, Ints
from npi.schedule.network.network import Edges, Flags, Network, Nodes, Role, Shared, batches
from npi.schedule.network.ordering import cycle_error, longest_chain_levels, settled_levels
from npi.schedule.network.outline import ints
from npi.schedule.network.structure import Structure

LimitsTable = Mapping[str, NDArray[Any]]
"""A column for each field of `Limits`, and a row for each node of a structure. NEVER stands for None."""
LENGTHS = {"duration", "whole_length", "counted", "ran_out"}
BEHIND_EDGES = {"calendar", "started", "finished", "ignores_predecessors", "ignores_successors"}
"""Where no lag is a percentage, the edges and levels follow from these columns alone."""


def assemble(
    plan: Plan,
    tasks: tuple[Task, ...],
    structure: Structure,
    table: LimitsTable,
    guess: Ints | None = None,
    same_edges: Network | None = None,
) -> Network:
    """`guess` has likely levels for the structure's nodes. `same_edges` lends its edges and levels."""
    count, assembly = len(tasks), _Assembly(structure, table)
    level = same_edges.nodes.level if same_edges else assembly.levels(guess)
    if level.min(initial=0) < 0:
        stuck = level[assembly.source] < 0
        raise cycle_error(tasks, assembly.task, assembly.source[stuck], assembly.target[stuck])
    nodes = assembly.nodes(level)
    edges = same_edges.edges if same_edges else assembly.edges(nodes)
    _check_range(structure, nodes.duration, edges)
    hubs = ((task, node) for (task, kind), node in structure.hubs.items() if kind == "first start")
    return Network(
        plan=plan,
        tasks=tasks,
        index=structure.index,
        parent=structure.parent,
        summary=structure.summary,
        calendars=structure.calendars,
        nodes=nodes,
        edges=edges,
        start=structure.start,
        status=structure.status,
        typed_start=table["typed_start"][:count],
        typed_finish=table["typed_finish"][:count],
        overrun=frozenset(np.flatnonzero(table["overrun"]).tolist()),
        delivery=table["delivery"][:count],
        open_ended=table["open_ended"][:count],
        own_floor=assembly.own_floors[:count],
        counted=table["counted"][:count],
        finished=nodes.done[:count],
        warnings=tuple(structure.warnings),
        status_date=structure.status_date,
        pins_hold=structure.pins_hold,
        as_late_as_possible=np.flatnonzero(table["as_late_as_possible"]),
        first_start={task: node + len(assembly.started) for task, node in hubs},
        entries={task: node + len(assembly.started) for task, node in structure.entries.items()},
        shared=assembly.shared,
        late_length={
            n: int(table["late_length"][n]) for n in np.flatnonzero(table["late_length"] < NEVER).tolist()
        },
    )


def with_lengths(network: Network, structure: Structure, table: LimitsTable) -> Network:
    """For a table that differs only in `LENGTHS`, where no lag is a percentage. It shares the edges."""
    duration, count = network.nodes.duration.copy(), len(network.tasks)
    duration[:count] = table["duration"][:count]
    _check_range(structure, duration, network.edges)
    return replace(network, nodes=replace(network.nodes, duration=duration), counted=table["counted"][:count])


def _check_range(structure: Structure, durations: Ints, edges: Edges) -> None:
    lagged = edges.lag if structure.entries else edges.lag[structure.lags.edge]
    if durations.sum() + np.abs(lagged).sum() > NEVER >> (BITS + 2):
        raise InputError(OUT_OF_RANGE)  # before ticks can overflow


class _Assembly:
    """Puts a node for each actual start between the tasks and the hubs. Links from a start then leave it."""

    def __init__(self, structure: Structure, table: LimitsTable) -> None:
        self._structure, self._table = structure, table
        self._count = count = len(structure.parent)
        self.started = started = np.flatnonzero(table["started"])
        self._starts = np.arange(count, count + len(started))
        self.task = np.concatenate([np.arange(count), started, structure.hub_task])
        roles = (structure.summary * Role.HUB, np.full_like(started, Role.ACTUAL_START), structure.hub_role)
        self._role = np.concatenate(roles)
        self._calendar = self._by_node(table["calendar"], table["calendar"][started])
        source, target = structure.source, structure.target
        if structure.hubs:
            source, target = (ends + (ends >= count) * len(started) for ends in (source, target))
        # The edge from a task to its actual start moves nothing, but lets a cycle through it be seen.
        self.source, self.target = self._by_edge(source, started), self._by_edge(target, self._starts)
        self._from_finish = self._by_edge(structure.from_finish, False)
        self._to_finish = self._by_edge(structure.to_finish, False)
        reads = np.flatnonzero(~structure.from_finish)
        moved = reads[table["started"][structure.source[reads]]]
        self.source[self._placed(moved)] = count + started.searchsorted(structure.source[moved])
        first_hub = count + len(started)
        self._own_hubs = first_hub + np.flatnonzero(~structure.summary[structure.hub_task])
        """Those of detail tasks."""
        self._delays = ints(structure.entries[task] + len(started) for task in structure.delayed)
        part_starts = np.unique(self.source[self._placed(structure.part_edges)])
        self.shared = Shared(self.task[part_starts], part_starts)
        self.own_floors = self._own_floors()

    def _placed(self, edges: Ints) -> Ints:
        """Where edges of the structure are among the network's."""
        return edges + (edges >= len(self._structure.link)) * len(self.started)

    def _by_node(self, column: NDArray[Any], actual_starts: Any) -> NDArray[Any]:
        return _inserted(column, self._count, len(self.started), actual_starts)

    def _by_edge(self, column: NDArray[Any], to_actual_starts: Any) -> NDArray[Any]:
        return _inserted(column, len(self._structure.link), len(self.started), to_actual_starts)

    def levels(self, guess: Ints | None) -> Ints:
        if guess is None:
            return longest_chain_levels(len(self.task), self.source, self.target)
        return settled_levels(self._by_node(guess, guess[self.started] + 1), self.source, self.target)

    def nodes(self, level: Ints) -> Nodes:
        table, by_node = self._table, self._by_node
        done = self._done(level)
        floors = self._held(self.own_floors, self._structure.status, (self._role == Role.WORK) & ~done)
        if self._own_hubs.size:
            floors = self._with_hub_floors(floors)
        return Nodes(
            task=self.task,
            role=self._role,
            calendar=self._calendar,
            duration=by_node(table["duration"], 0),
            done=done,
            start_floor=floors,
            finish_floor=by_node(table["finish_floor"], -NEVER),
            start_ceiling=by_node(table["start_ceiling"], NEVER),
            finish_ceiling=by_node(table["finish_ceiling"], NEVER),
            late_start_cap=by_node(table["late_start_cap"], NEVER),
            late_finish_cap=self._finish_caps(),
            level=level,
        )

    def _with_hub_floors(self, floors: Ints) -> Ints:
        """A levelling delay that has passed does not begin again at the status date."""
        floors, (tasks, starts), hubs = floors.copy(), self.shared, self._own_hubs
        floors[self._delays] = self.own_floors[self.task[self._delays]]
        began = self._table["parts_began"][tasks]
        floors[starts] = np.where(began < NEVER, began, floors[tasks])
        pushed = np.delete(self.target, self._placed(self._structure.overruled))
        loose = np.setdiff1d(hubs[floors[hubs] == -NEVER], pushed)
        origins = np.minimum(self._structure.origin[self.task[loose]], self._structure.start)
        floors[loose] = self._ticks(self.task[loose], origins)
        return floors

    def edges(self, nodes: Nodes) -> Edges:
        structure, table, source, target = self._structure, self._table, self.source, self.target
        pushes = ~self._by_node(table["ignores_predecessors"], True)
        pushes[self.shared.starts] = pushes[self.shared.tasks]
        bound = ~nodes.done & (pushes | (self._role != Role.FIRST_START))
        binds = ~self._by_node(table["ignores_successors"], True).take(source) & bound.take(target)
        link = np.full_like(source, -1)
        link[: len(structure.link)] = structure.link
        lag, share = np.zeros(len(source), dtype=np.int64), np.zeros(len(source))
        lag_calendar = nodes.calendar.take(target)
        edge, before, minutes, calendar, shares = structure.lags
        edge, pushes = self._placed(edge), pushes.take(target)
        # A percent lag on work that has begun is a share of its whole length, which no longer changes.
        fixed = table["whole_length"][before] < NEVER
        length = np.where(fixed, table["whole_length"][before], table["duration"][before])
        lag[edge], share[edge] = minutes + np.rint(shares * length), np.where(fixed, 0, shares)
        elapsed = (shares != 0) & (table["calendar"][before] == ELAPSED_CALENDAR)
        lag_calendar[edge] = np.where(elapsed, ELAPSED_CALENDAR, calendar)
        pushes[self._placed(structure.overruled)] = False
        if (passed := self._delays[table["started"][self.task[self._delays]]]).size:
            pushes[np.isin(source, passed)] = False  # the task is taken to have begun
        parts = self._placed(structure.part_edges)
        lag[parts], share[parts] = self._parts_left(target[parts])
        pushes[parts] = ~nodes.done[target[parts]]
        ends = source, target, self._from_finish, self._to_finish
        return Edges(*ends, lag, lag_calendar, link, pushes, binds, share)

    def _parts_left(self, tasks: Ints) -> tuple[Ints, NDArray[np.float64]]:
        """For each part of those tasks: its minutes that are left, and their share of the task's."""
        left, whole = self._table["duration"][tasks], self._table["whole_length"][tasks]
        done = np.where(whole < NEVER, np.maximum(0, whole - left), 0)
        minutes = np.clip(self._structure.part_until - done, 0, left) * (
            self._table["parts_began"][tasks] == NEVER
        )
        return minutes, minutes / np.maximum(left, 1)

    def _done(self, level: Ints) -> Flags:
        """Finished tasks, actual starts, and the hubs that only those lead to."""
        done, role = self._by_node(self._table["finished"], True), self._role
        into_hubs = np.flatnonzero((role >= Role.HUB).take(self.target))
        sources, hubs = self.source[into_hubs], self.target[into_hubs]
        done[hubs] = needs_all = (role == Role.HUB)[hubs]
        for batch in batches(level[hubs]):
            # A summary has started once any of its tasks has, and finished once all have.
            deciding = batch[done[sources[batch]] != needs_all[batch]]
            done[hubs[deciding]] = ~needs_all[deciding]
            done[self._own_hubs] = done[self.task[self._own_hubs]]
        return done

    def _own_floors(self) -> Ints:
        table, work = self._table, self._role == Role.WORK
        actual_starts = self._ticks(self.started, table["typed_start"][self.started])
        floors = self._by_node(table["start_floor"], actual_starts)
        # As in MS Project, a lead or an SF link may put a task before the plan's start; an FF link may not.
        from_start = np.ones(len(floors), dtype=np.bool_)
        linked, by_finish = self._linked()
        from_start[linked] = False
        from_start[linked[by_finish]] = True
        from_start &= work & ~self._by_node(table["anchored"], False)
        # A manual summary's start takes the place of the plan's, for tasks with no date of their own.
        below = np.flatnonzero(self._structure.origin < NEVER)
        below = below[~(table["anchored"] | table["constrained"])[below]]
        floors[below] = np.maximum(floors[below], self._ticks(below, self._structure.origin[below]))
        from_start[below] = False
        return self._held(floors, self._structure.start, from_start)

    def _linked(self) -> tuple[Ints, Flags]:
        """The node that each edge places, and whether by an FF link."""
        by_finish, passed_on = self._from_finish & self._to_finish, self._placed(self._structure.passed_on)
        if not (self._own_hubs.size or passed_on.size):
            return self.target, by_finish
        node = np.arange(len(self.task))
        node[self._own_hubs] = self.task[self._own_hubs]
        counts = node[self.source] != node[self.target]
        counts[passed_on] = False
        return node[self.target[counts]], by_finish[counts]

    def _held(self, floors: Ints, wall: int | None, chosen: Flags) -> Ints:
        """The chosen nodes start no earlier than that."""
        if wall is None:
            return floors
        ticks = np.array([worktime.tick(wall) for worktime in self._structure.calendars])
        return np.where(chosen, np.maximum(floors, ticks.take(self._calendar)), floors)

    def _finish_caps(self) -> Ints:
        """A must-start or must-finish task ignores its successors, but not its summary's deadline."""
        caps, due = self._by_node(self._table["late_finish_cap"], NEVER), self._structure.summary_due
        tasks = np.flatnonzero(self._table["ignores_successors"][: self._count] & (due < NEVER))
        caps[tasks] = np.minimum(caps[tasks], self._ticks(tasks, due[tasks]))
        return caps

    def _ticks(self, tasks: Ints, walls: Ints) -> Ints:
        calendar, ticks = self._table["calendar"][tasks], np.empty_like(walls)
        for number in np.flatnonzero(np.bincount(calendar)).tolist():
            ticks[calendar == number] = self._structure.calendars[number].ticks(walls[calendar == number])
        return ticks


def _inserted(column: NDArray[Any], place: int, count: int, values: Any) -> NDArray[Any]:
    longer = np.empty(len(column) + count, dtype=column.dtype)
    longer[:place] = column[:place]
    longer[place : place + count] = values
    longer[place + count :] = column[place:]
    return longer
