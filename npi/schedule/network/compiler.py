"""Turns a plan into a `Network`."""

from dataclasses import replace
from datetime import date
from operator import attrgetter

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.tasks import MAX_TASKS, Plan
from npi.model.plan.worktime import BITS, NEVER, OUT_OF_RANGE, Ints
from npi.schedule.cpm.passes import Passes
from npi.schedule.network.builder import NetworkBuilder
from npi.schedule.network.edges import build_edges
from npi.schedule.network.network import Edges, Flags, Network, Nodes, Role
from npi.schedule.network.ordering import cycle_error, longest_chain_levels


def compile_plan(plan: Plan, status_date: date | None = None, *, pins_hold: bool = True) -> Network:
    """With `pins_hold` off, every task is as early as its links allow, and its pins become deadlines."""
    if len(plan.tasks) > MAX_TASKS:
        message = f"The plan has {len(plan.tasks):,} tasks, and the limit is {MAX_TASKS:,}"
        raise InputError(Diagnostic("too-large", message, "Split it into several programs."))
    builder = NetworkBuilder(plan, status_date, pins_hold)
    nodes, edges = _arrays(builder, build_edges(builder))
    late = (node for node, limits in builder.limits.items() if limits.as_late_as_possible)
    if nodes.duration.sum() + np.abs(edges.lag).sum() > NEVER >> (BITS + 2):
        raise InputError(OUT_OF_RANGE)  # before ticks can overflow
    network = Network(
        plan=plan,
        tasks=builder.tasks,
        index=builder.index,
        parent=np.array(builder.parent, dtype=np.int64),
        summary=nodes.role[: len(builder.tasks)] == Role.HUB,
        calendars=builder.calendars,
        nodes=nodes,
        edges=edges,
        start=builder.start,
        status=builder.status,
        typed_start=_stated(builder, "typed_start"),
        typed_finish=_stated(builder, "typed_finish"),
        overrun=frozenset(node for node, limits in builder.limits.items() if limits.overrun),
        warnings=tuple(builder.warnings),
        status_date=status_date,
        pins_hold=pins_hold,
        as_late_as_possible=np.array(sorted(late), dtype=np.int64),
        first_start={task: node for (task, kind), node in builder.hubs.items() if kind == "first start"},
        late_length=_stated(builder, "late_length"),
    )
    return _with_summary_lags(network)


def _stated(builder: NetworkBuilder, name: str) -> dict[int, int]:
    values = zip(builder.limits, map(attrgetter(name), builder.limits.values()), strict=True)
    return {node: value for node, value in values if value is not None}


def _limit(builder: NetworkBuilder, name: str, default: int) -> Ints:
    values = np.full(len(builder.node_task), default, dtype=np.int64)
    stated = map(attrgetter(name), builder.limits.values())
    values[np.fromiter(builder.limits, dtype=np.int64)] = np.fromiter(stated, dtype=np.int64)
    return values


def _arrays(builder: NetworkBuilder, edges: Edges) -> tuple[Nodes, Edges]:
    task, role, calendar, duration = (
        np.array(column, dtype=np.int64)
        for column in (builder.node_task, builder.role, builder.calendar, builder.duration)
    )
    source, target = edges.source, edges.target
    level = longest_chain_levels(len(task), source, target)
    if (stuck := level[source] < 0).any():
        raise cycle_error(builder.tasks, task, source[stuck], target[stuck])
    done = _done(builder, role, level, edges)
    pushes = _limit(builder, "ignores_predecessors", 0)[target] == 0
    binds = (_limit(builder, "ignores_successors", 0)[source] == 0) & ~done[target]
    binds &= pushes | (role[target] != Role.FIRST_START)
    nodes = Nodes(
        task=task,
        role=role,
        calendar=calendar,
        duration=duration,
        done=done,
        start_floor=_start_floors(builder, role == Role.WORK, calendar, done, edges),
        finish_floor=_limit(builder, "finish_floor", -NEVER),
        start_ceiling=_limit(builder, "start_ceiling", NEVER),
        finish_ceiling=_limit(builder, "finish_ceiling", NEVER),
        late_start_cap=_limit(builder, "late_start_cap", NEVER),
        late_finish_cap=_limit(builder, "late_finish_cap", NEVER),
        level=level,
    )
    return nodes, replace(edges, pushes=pushes, binds=binds)


def _done(builder: NetworkBuilder, role: Ints, level: Ints, edges: Edges) -> Flags:
    """Finished tasks, actual starts, and the hubs that only those lead to."""
    source, target = edges.source, edges.target
    done: Flags = role == Role.ACTUAL_START
    done[builder.finished] = True
    if not (into_hubs := np.flatnonzero(role[target] >= Role.HUB)).size:
        return done
    done[target[into_hubs]] = role[target[into_hubs]] == Role.HUB
    into_hubs = into_hubs[np.argsort(level[target[into_hubs]], kind="stable")]
    flags, needs_all = done.tolist(), (role == Role.HUB).tolist()
    for before, hub in zip(source[into_hubs].tolist(), target[into_hubs].tolist(), strict=True):
        if needs_all[hub]:
            flags[hub] &= flags[before]
        else:  # a summary has started once any of its tasks has
            flags[hub] |= flags[before]
    return np.array(flags, dtype=np.bool_)


def _start_floors(builder: NetworkBuilder, work: Flags, calendar: Ints, done: Flags, edges: Edges) -> Ints:
    floors = _limit(builder, "start_floor", -NEVER)
    # As in MS Project, a lead or an SF link may put a task before the plan's start; an FF link may not.
    from_start = np.ones(len(floors), dtype=np.bool_)
    from_start[edges.target] = False
    from_start[edges.target[edges.from_finish & edges.to_finish]] = True
    from_start &= work & (_limit(builder, "anchored", 0) == 0)
    for wall, chosen in ((builder.start, from_start), (builder.status, work & ~done)):
        if wall is not None:
            ticks = np.array([worktime.tick(wall) for worktime in builder.calendars])
            floors[chosen] = np.maximum(floors[chosen], ticks[calendar[chosen]])
    return floors


def _with_summary_lags(network: Network) -> Network:
    """A percent lag on a summary is known only once its children have dates."""
    nodes, edges = network.nodes, network.edges
    if not network.summary[nodes.task[edges.source[network.percent_edges]]].any():
        return network
    lags = network.lags_at(nodes.duration, Passes(network).forward(nodes.duration))
    return replace(network, edges=replace(edges, lag=lags))
