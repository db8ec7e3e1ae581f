"""A forward or backward pass over a network: each node takes the tightest bound among its edges.

A node's *near* end is the one that the sweep solves for: its start going forwards, its finish going back.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import BITS, GAP, NEVER, Ints
from npi.schedule.calendars.conversion import Move, Moves, Route, Span, carry, carry_one, routes_of
from npi.schedule.network.network import Flags, Network, Role

# Microseconds. They only choose between two ways to the same result. Crossing calendars outweighs the
# rest, and is paid for each span when going by level, but for each edge when going by node.
_LEVEL_COST, _CROSSING_SPAN_COST = 3.5, 33
_ITEM_COST, _CROSSING_EDGE_COST = 0.15, 2.5


class Ends(NamedTuple):
    """By node. The far end is `near | resume` plus `span`."""

    near: Ints
    ceiling: Ints
    resume: Ints
    span: Ints


class _Level(NamedTuple):
    nodes: slice
    combine: np.ufunc
    capped: bool
    spans: list[Span]


class Sweep:
    """Times are kept in the order of visiting: all near ends, then all far ends."""

    def __init__(self, network: Network, chosen: Flags, backward: bool) -> None:
        nodes, self.backward = network.nodes, backward
        # The starts of summaries take a minimum, so they get levels of their own.
        first_starts = nodes.role == Role.FIRST_START
        rank = -nodes.level if backward else nodes.level * 2 + first_starts
        self._order = np.argsort(rank, kind="stable")
        self._place = np.empty_like(self._order)
        self._place[self._order] = np.arange(len(rank))
        self._ranks = rank[self._order]
        self._takes_least = (first_starts | backward)[self._order]
        self._capped = (network.pinned & (not backward))[self._order]

        arrivals = network.edges.source if backward else network.edges.target
        numbers = np.flatnonzero(chosen)
        self.numbers = numbers[np.argsort(self._place[arrivals[numbers]], kind="stable")]
        """Where each of its edges is among the network's."""
        self.edges = edges = network.edges.where(self.numbers)
        read, self.written = (edges.target, edges.source) if backward else (edges.source, edges.target)
        self._slots = self._place[read] + len(rank) * (~edges.to_finish if backward else edges.from_finish)
        self._places = self._place[self.written]
        self._lagged = (edges.lag != 0) | (edges.share != 0)
        self._far = ~edges.from_finish if backward else edges.to_finish
        self._route_of, self._routes = routes_of(network, read, edges.lag_calendar, self.written)
        self._still = Move(np.full(len(read), -1), np.zeros(len(read), dtype=np.int64))
        self._usual_lags = network.edges.lag
        self._usual_lag = self._move(edges.lag) if self._lagged.any() else self._still
        self._narrow = self._is_narrow()

    def moves(self, durations: Ints, lags: Ints) -> Moves:
        lag = self._usual_lag if lags is self._usual_lags else self._move(lags[self.numbers])
        length = self._move(-durations[self.written] * self._far) if self._far.any() else self._still
        return Moves(lag, length)

    def _move(self, minutes: Ints) -> Move:
        """Of the instants that are equal in working time it lands on the first; going back, the last."""
        low_bits = (minutes != 0) * GAP
        return Move(~low_bits, low_bits - (minutes << BITS) if self.backward else minutes << BITS)

    def run(self, ends: Ends, moves: Moves) -> tuple[Ints, Ints]:
        """The near and far ends of every node."""
        count, order = len(self._order), self._order
        times = np.empty(2 * count, dtype=np.int64)
        ends.near.take(order, out=times[:count], mode="clip")
        ceiling = ends.ceiling.take(order) if self._capped.any() else ends.ceiling
        placed = Ends(times[:count], ceiling, ends.resume.take(order), ends.span.take(order))
        (self._node_by_node if self._narrow else self._level_by_level)(times, placed, moves)
        return times[:count].take(self._place), times[count:].take(self._place)

    def bounds(self, near: Ints, far: Ints, moves: Moves) -> Ints:
        """What each edge alone asks of the near end of the node that it leads to."""
        times = np.concatenate([near.take(self._order), far.take(self._order)])
        bounds = np.empty_like(self._slots)
        for span in self._whole:
            bounds[span.edges] = carry(span, times, moves)
        return bounds

    def _level_by_level(self, times: Ints, ends: Ends, moves: Moves) -> None:
        near, ceiling, resume, length = ends
        far = times[len(near) :]
        for nodes, combine, capped, spans in self._levels:
            for span in spans:
                combine.at(near, span.places, carry(span, times, moves))
            here = near[nodes]
            if capped:
                np.minimum(here, ceiling[nodes], out=here)
            here |= resume[nodes]
            np.add(here, length[nodes], out=far[nodes])

    def _node_by_node(self, solved: Ints, ends: Ends, moves: Moves) -> None:
        """The same in plain Python, which is faster where a level holds only a few edges."""
        times, count = solved.tolist(), len(ends.near)
        edges = zip(self._slot_list, self._details(moves), strict=True)
        for place, (near, ceiling, resume, length, (arriving, takes_least)) in enumerate(
            zip(*(column.tolist() for column in ends), self._arrivals, strict=True)
        ):
            for slot, detail in islice(edges, arriving):
                bound = carry_one(times[slot], *detail) if detail else times[slot]
                if bound < near if takes_least else bound > near:
                    near = bound
            times[place] = near = (near if near < ceiling else ceiling) | resume
            times[place + count] = near + length
        solved[:] = times

    def _details(self, moves: Moves) -> list[tuple[Route | None, int, int, int, int] | None]:
        """Most edges only copy a time, and have none."""
        details: list[tuple[Route | None, int, int, int, int] | None] = [None] * len(self._slots)
        edges = self._special
        routes = map(self._routes.__getitem__, self._route_of[edges].tolist())
        columns = (column[edges].tolist() for move in moves for column in move)
        for edge, detail in zip(edges.tolist(), zip(routes, *columns, strict=True), strict=True):
            details[edge] = detail
        return details

    @cached_property
    def _special(self) -> Ints:
        return np.flatnonzero(self._lagged | self._far | (self._route_of > 0))

    @cached_property
    def _slot_list(self) -> list[int]:
        return list(self._slots.tolist())

    @cached_property
    def _arrivals(self) -> list[tuple[int, bool]]:
        counts = np.bincount(self._places, minlength=len(self._order))
        return list(zip(counts.tolist(), self._takes_least.tolist(), strict=True))

    def _is_narrow(self) -> bool:
        crossing = self._route_of > 0
        spans = set(
            (self._ranks[self._places[crossing]] * len(self._routes) + self._route_of[crossing]).tolist()
        )
        by_level = np.count_nonzero(np.diff(self._ranks)) * _LEVEL_COST + len(spans) * _CROSSING_SPAN_COST
        by_node = (2 * len(self._order) + len(crossing)) * _ITEM_COST + crossing.sum() * _CROSSING_EDGE_COST
        return bool(by_node < by_level)

    @cached_property
    def _whole(self) -> list[Span]:
        return self._spans(0, len(self._slots))

    @cached_property
    def _levels(self) -> list[_Level]:
        cuts = np.append(np.flatnonzero(np.diff(self._ranks, prepend=-NEVER)), len(self._ranks))
        edge_cuts = self._places.searchsorted(cuts).tolist()
        capped = np.diff(np.append(0, np.cumsum(self._capped))[cuts]) > 0
        return [
            _Level(
                slice(first, last),
                np.minimum if self._takes_least[first] else np.maximum,
                bool(capped[level]),
                self._spans(*edge_cuts[level : level + 2]),
            )
            for level, (first, last) in enumerate(zip(cuts[:-1].tolist(), cuts[1:].tolist(), strict=True))
        ]

    def _spans(self, first: int, last: int) -> list[Span]:
        if len(self._routes) == 1:
            return [self._span(slice(first, last), None)]
        route_of = self._route_of[first:last]
        routes = np.flatnonzero(np.bincount(route_of)).tolist()
        return [
            self._span(first + np.flatnonzero(route_of == route), self._routes[route]) for route in routes
        ]

    def _span(self, edges: slice | Ints, route: Route | None) -> Span:
        lagged, far = np.count_nonzero(self._lagged[edges]), np.count_nonzero(self._far[edges])
        return Span(edges, self._slots[edges], self._places[edges], bool(lagged), bool(far), route)
