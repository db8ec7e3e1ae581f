"""Carrying a time along an edge: into its lag's calendar, over the lag, and into the next node's."""

from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, WorkTime
from npi.schedule.calendars.stack import CalendarStack
from npi.schedule.network.network import Network

_MAX_TABLE = 4_000_000
"""Working minutes: over thirty years of office hours."""
_MAX_ROUTES = 64
"""With more, all the edges that cross calendars take `MixedRoutes`."""


class Route(NamedTuple):
    """The calendars of the node that is read, of the lag, and of the node that is written."""

    read: WorkTime
    lag: WorkTime
    written: WorkTime

    def to_lag(self, ticks: Ints, edges: slice | Ints) -> Ints:
        return converted(ticks, self.read, self.lag)

    def from_lag(self, ticks: Ints, edges: slice | Ints) -> Ints:
        return converted(ticks, self.lag, self.written)


class MixedRoutes(NamedTuple):
    """As a `Route`, with the numbers of the calendars of each edge."""

    stack: CalendarStack
    read: Ints
    lag: Ints
    written: Ints

    def where(self, edges: Ints) -> "MixedRoutes":
        return MixedRoutes(self.stack, self.read[edges], self.lag[edges], self.written[edges])

    def to_lag(self, ticks: Ints, edges: slice | Ints) -> Ints:
        return self._converted(ticks, self.read[edges], self.lag[edges])

    def from_lag(self, ticks: Ints, edges: slice | Ints) -> Ints:
        return self._converted(ticks, self.lag[edges], self.written[edges])

    def _converted(self, ticks: Ints, source: Ints, target: Ints) -> Ints:
        if (chosen := np.flatnonzero((source != target) & (np.abs(ticks) < NEVER // 2))).size:
            ticks = ticks.copy()
            ticks[chosen] = self.stack.ticks(self.stack.walls(ticks[chosen], source[chosen]), target[chosen])
        return ticks


class Move(NamedTuple):
    """Adding work to ticks, as `tick & keep` plus `add`. Adding none keeps a time within a break."""

    keep: Ints
    add: Ints


class Moves(NamedTuple):
    """By edge: its lag, then the length of the node if the edge arrives at its far end."""

    lag: Move
    length: Move


class Span(NamedTuple):
    """Edges that share a route."""

    edges: slice | Ints
    slots: Ints
    places: Ints
    """Where each reads its time, and the place of the node that it writes, in a sweep's order."""
    lagged: bool
    far: bool
    """Some edge arrives at its node's far end."""
    route: Route | MixedRoutes | None


def routes_of(
    network: Network, read: Ints, edges: Ints, written: Ints
) -> tuple[Ints, list[Route | MixedRoutes | None]]:
    """Each edge's place in a list of routes. The first is None: the edge stays on one calendar."""
    calendars, count = network.calendars, len(network.calendars)
    if len(network.calendars_in_use) == 1 and (network.edges.lag_calendar == network.nodes.calendar[0]).all():
        return np.zeros(len(read), dtype=np.int64), [None]
    begin, end = network.nodes.calendar[read], network.nodes.calendar[written]
    lag_calendar = network.edges.lag_calendar[edges]
    crossing = np.flatnonzero((begin != lag_calendar) | (end != lag_calendar))
    keys = (begin[crossing] * count + lag_calendar[crossing]) * count + end[crossing]
    distinct = np.unique(keys)
    route_of = np.zeros_like(begin)
    if len(distinct) > _MAX_ROUTES:
        route_of[crossing] = 1
        return route_of, [None, MixedRoutes(CalendarStack(calendars), begin, lag_calendar, end)]
    route_of[crossing] = distinct.searchsorted(keys) + 1
    routes = [
        Route(calendars[key // count**2], calendars[key // count % count], calendars[key % count])
        for key in distinct.tolist()
    ]
    return route_of, [None, *routes]


def carry(span: Span, times: Ints, moves: Moves) -> Ints:
    edges, slots, _, lagged, far, route = span
    ticks: Ints = times.take(slots)
    if route:
        ticks = route.to_lag(ticks, edges)
    if lagged:
        ticks = (ticks & moves.lag.keep[edges]) + moves.lag.add[edges]
    if route:
        ticks = route.from_lag(ticks, edges)
    if far:
        ticks = (ticks & moves.length.keep[edges]) + moves.length.add[edges]
    return ticks


def converted(ticks: Ints, source: WorkTime, target: WorkTime) -> Ints:
    """The same instants on another calendar. NEVER stays NEVER."""
    if source is target:
        return ticks
    bounded = np.abs(ticks) < NEVER // 2
    return np.where(bounded, target.ticks(source.walls(ticks * bounded)), ticks)


class Conversion:
    """Converts ticks between two calendars. After enough use, whole working minutes come from a table."""

    def __init__(self, source: WorkTime, target: WorkTime) -> None:
        self._source, self._target = source, target
        self._table, self._converted = np.empty(0, dtype=np.int64), 0

    def __call__(self, ticks: Ints) -> Ints:
        if self._source is self._target:
            return ticks
        work = ticks >> BITS
        lowest, highest = int(work.min()), int(work.max())
        self._converted += ticks.size
        if lowest < 0 or highest >= _MAX_TABLE:
            return converted(ticks, self._source, self._target)
        if highest >= len(self._table):
            if highest > self._converted:
                return converted(ticks, self._source, self._target)
            further = np.arange(len(self._table), highest + highest // 4 + 1) << BITS
            self._table = np.concatenate([self._table, converted(further, self._source, self._target)])
        found: Ints = self._table.take(work)
        if (in_breaks := ticks & GAP != 0).any():
            found[in_breaks] = converted(ticks[in_breaks], self._source, self._target)
        return found
