"""A network's edges: the plan's links, and those that summaries imply."""

from dataclasses import replace
from itertools import chain, repeat
from operator import attrgetter

import numpy as np

from npi.model.diagnostics import NotFound
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.plan.worktime import Ints
from npi.schedule.network.builder import NetworkBuilder
from npi.schedule.network.network import ELAPSED_CALENDAR, Edges, Role


def build_edges(builder: NetworkBuilder) -> Edges:
    """Also adds the hubs that the links need to the builder. The compiler sets `pushes` and `binds`."""
    declared = _declared(builder)
    sources, targets, kinds = zip(*builder.implied, strict=True) if builder.implied else ((), (), ())
    implied = _plain(builder, np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64))
    ends = np.array([end == "F" for kind in kinds for end in kind], dtype=np.bool_).reshape(-1, 2)
    implied = replace(implied, from_finish=ends[:, 0], to_finish=ends[:, 1], link=np.full(len(ends), -1))
    return declared.joined(implied)


def _plain(builder: NetworkBuilder, source: Ints, target: Ints) -> Edges:
    """Finish to start, with no lag."""
    count = len(source)
    return Edges(
        source=source,
        target=target,
        from_finish=np.ones(count, dtype=np.bool_),
        to_finish=np.zeros(count, dtype=np.bool_),
        lag=np.zeros(count, dtype=np.int64),
        lag_calendar=np.array(builder.calendar, dtype=np.int64)[target],
        link=np.arange(count),
        pushes=np.ones(count, dtype=np.bool_),
        binds=np.ones(count, dtype=np.bool_),
        share=np.zeros(count),
    )


def _declared(builder: NetworkBuilder) -> Edges:
    held = [task.after for task in builder.tasks]
    links = list(chain.from_iterable(held))
    positions = map(builder.index.get, map(attrgetter("predecessor"), links), repeat(-1))
    source = np.fromiter(positions, dtype=np.int64, count=len(links))
    target = np.repeat(np.arange(len(held)), np.fromiter(map(len, held), dtype=np.int64))
    # A link from an inactive task is left out; one from an unknown task is an error.
    if absent := [links[edge].predecessor for edge in np.flatnonzero(source < 0)]:
        inactive = {task.id for task in builder.plan.tasks if not task.active}
        if unknown := next((name for name in absent if name not in inactive), None):
            raise NotFound("task", unknown, builder.index)
    edges = _plain(builder, source, target)
    special = np.array(builder.role, dtype=np.int64)[target] == Role.HUB
    special[[edge for edge, link in enumerate(links) if link.type != "FS" or link.lag.amount]] = True
    for edge in np.flatnonzero(special & (source >= 0)).tolist():
        _refine(builder, edges, edge, links[edge])
    return edges.where(source >= 0) if (source < 0).any() else edges


def _refine(builder: NetworkBuilder, edges: Edges, edge: int, link: Link) -> None:
    before, after = builder.index[link.predecessor], int(edges.target[edge])
    edges.from_finish[edge], edges.to_finish[edge] = from_finish, to_finish = (
        link.type[0] == "F",
        link.type[1] == "F",
    )
    if not from_finish:
        edges.source[edge] = builder.hub(before, "first start")
    edges.target[edge] = builder.hub(after, "finishes after" if to_finish else "starts after")
    if link.lag.amount:
        edges.lag[edge], edges.share[edge] = _lag(builder, link.lag, before)
        elapsed = link.lag.elapsed or (link.lag.unit == "%" and builder.calendar[before] == ELAPSED_CALENDAR)
        edges.lag_calendar[edge] = ELAPSED_CALENDAR if elapsed else builder.office[after]


def _lag(builder: NetworkBuilder, lag: Duration, before: int) -> tuple[int, float]:
    """Its minutes, and its share of the predecessor if that may yet change in length."""
    if lag.unit != "%":
        return lag.minutes(builder.plan.minutes_per_day), 0
    share, limits = lag.amount / 100, builder.limits.get(before)
    if before in builder.children:
        builder.hub(before, "first start")  # its length is measured from there
    elif limits and limits.whole_length is not None:
        return round(share * limits.whole_length), 0
    return round(share * builder.duration[before]), share
