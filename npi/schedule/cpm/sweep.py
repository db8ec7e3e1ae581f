"""A forward or backward pass over a network: each node takes the tightest bound among its edges.

A node's *near* end is the one that the sweep solves for: its start going forwards, its finish going back.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import BITS, GAP, Ints
from npi.schedule.calendars.conversion import MixedRoutes, Move, Moves, Span, carry, routes_of
from npi.schedule.cpm.node_sweep import Ends, NodeSweep, Reads
from npi.schedule.network.network import Edges, Flags, Network, Role, stable_order

# Microseconds. They only choose between two ways to the same result.
_LEVEL_COST, _CROSSING_SPAN_COST, _MIXED_SPAN_COST = 3.5, 33, 60
_ITEM_COST, _CROSSING_NODE_COST, _LAGGED_EDGE_COST = 0.15, 0.3, 1


class _Level(NamedTuple):
    nodes: slice
    combine: np.ufunc
    capped: bool
    spans: list[Span]


class Sweep:
    """Times are kept in the order of visiting: all near ends, then all far ends."""

    def __init__(self, network: Network, chosen: Flags, backward: bool) -> None:
        nodes, edges, self.backward = network.nodes, network.edges, backward
        self._nodes, self._all_edges, self._calendars = nodes, edges, network.calendars
        # The starts of summaries take a minimum, so they get levels of their own.
        first_starts = nodes.role == Role.FIRST_START
        rank = nodes.level.max(initial=0) - nodes.level if backward else nodes.level * 2 + first_starts
        self._order = stable_order(rank)
        self._place = np.empty_like(self._order)
        self._place[self._order] = np.arange(len(rank))
        self._ranks = rank[self._order]
        self._takes_least = (first_starts | backward)[self._order]
        self._capped = (network.pinned & (not backward))[self._order]

        reads, writes = (edges.target, edges.source) if backward else (edges.source, edges.target)
        numbers = np.flatnonzero(chosen)
        numbers = numbers.take(stable_order(rank.take(writes.take(numbers))))
        read, written = reads.take(numbers), writes.take(numbers)
        route_of, self._routes = routes_of(network, read, numbers, written)
        if len(self._routes) > 1:
            order = stable_order(rank.take(written) * len(self._routes) + route_of)
            numbers, read, written, route_of = (
                each.take(order) for each in (numbers, read, written, route_of)
            )
            if isinstance(mixed := self._routes[-1], MixedRoutes):
                self._routes = [None, mixed.where(order)]
        self.numbers, self.written, self._route_of = numbers, written, route_of
        """Where each of its edges is among the network's. They are in order of level, then of route."""
        self._slots, self._places = self._place.take(read), self._place.take(written)
        self._slots += len(rank) * (~edges.to_finish if backward else edges.from_finish).take(numbers)
        self._lagged = ((edges.lag != 0) | (edges.share != 0)).take(numbers)
        self._far = (~edges.from_finish if backward else edges.to_finish).take(numbers)
        self._still = Move(np.broadcast_to(-1, len(read)), np.broadcast_to(0, len(read)))
        self._with_lag, self._to_far = np.flatnonzero(self._lagged), np.flatnonzero(self._far)
        self._usual_lag = self._move(self._with_lag, edges.lag[numbers[self._with_lag]])
        self._narrow = self._is_narrow()

    @cached_property
    def edges(self) -> Edges:
        return self._all_edges.where(self.numbers)

    def moves(self, durations: Ints, lags: Ints) -> Moves:
        lag = self._usual_lag
        if lags is not self._all_edges.lag:
            lag = self._move(self._with_lag, lags[self.numbers[self._with_lag]])
        return Moves(lag, self._move(self._to_far, -durations[self.written[self._to_far]]))

    def _move(self, edges: Ints, minutes: Ints) -> Move:
        """Of the instants that are equal in working time it lands on the first; going back, the last."""
        if not edges.size:
            return self._still
        move = Move(np.full_like(self.numbers, -1), np.zeros_like(self.numbers))
        low_bits = (minutes != 0) * GAP
        move.keep[edges] = ~low_bits
        move.add[edges] = low_bits - (minutes << BITS) if self.backward else minutes << BITS
        return move

    def run(self, ends: Ends, moves: Moves) -> tuple[Ints, Ints]:
        """The near and far ends of every node."""
        count, order = len(self._order), self._order
        times = np.empty(2 * count, dtype=np.int64)
        ends.near.take(order, out=times[:count], mode="clip")
        ceiling = ends.ceiling.take(order) if self._capped.any() else ends.ceiling
        placed = Ends(times[:count], ceiling, ends.resume.take(order), ends.span.take(order))
        if self._narrow:
            times[:count] = self._by_node.near_ends(placed, moves) | placed.resume
            np.add(times[:count], placed.span, out=times[count:])
        else:
            self._level_by_level(times, placed, moves)
        return times[:count].take(self._place), times[count:].take(self._place)

    def bounds(self, near: Ints, far: Ints, moves: Moves) -> Ints:
        """What each edge alone asks of the near end of the node that it leads to."""
        times = np.concatenate([near.take(self._order), far.take(self._order)])
        bounds = np.empty_like(self._slots)
        for span in self._spans_by_route:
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

    @cached_property
    def _by_node(self) -> NodeSweep:
        lag_calendar = self._all_edges.lag_calendar.take(self.numbers)
        reads = Reads(self._slots, self._places, lag_calendar, self._lagged | self._far)
        calendars = self._calendars if len(self._routes) > 1 else ()
        calendar = self._nodes.calendar.take(self._order)
        return NodeSweep(reads, calendar, calendars, self._takes_least, self._capped, self.backward)

    def _is_narrow(self) -> bool:
        count, crossing_spans = len(self._order), np.count_nonzero(self._route_of[self._span_cuts[:-1]])
        span_cost = _MIXED_SPAN_COST if isinstance(self._routes[-1], MixedRoutes) else _CROSSING_SPAN_COST
        by_level = np.count_nonzero(np.diff(self._ranks)) * _LEVEL_COST + crossing_spans * span_cost
        by_node = (2 * count + len(self._slots)) * _ITEM_COST
        by_node += np.count_nonzero(self._lagged | self._far) * _LAGGED_EDGE_COST
        return bool(by_node + bool(crossing_spans) * count * _CROSSING_NODE_COST < by_level)

    @cached_property
    def _span_cuts(self) -> Ints:
        """Where each run of edges with one level and one route begins, and where the last ends."""
        ranks, begins = self._ranks.take(self._places), np.ones(len(self._places) + 1, dtype=np.bool_)
        begins[1:-1] = (ranks[1:] != ranks[:-1]) | (self._route_of[1:] != self._route_of[:-1])
        return np.flatnonzero(begins)

    @cached_property
    def _levels(self) -> list[_Level]:
        cuts = self._span_cuts
        lagged, far = (
            np.logical_or.reduceat(flags, cuts[:-1]).tolist() for flags in (self._lagged, self._far)
        )
        routes = map(self._routes.__getitem__, self._route_of[cuts[:-1]].tolist())
        runs = [slice(first, last) for first, last in pairwise(cuts.tolist())]
        slots, places = map(self._slots.__getitem__, runs), map(self._places.__getitem__, runs)
        spans = list(map(Span, runs, slots, places, lagged, far, routes))
        firsts = np.flatnonzero(np.diff(self._ranks, prepend=-1))
        first_spans = self._ranks[self._places[cuts[:-1]]].searchsorted(self._ranks[firsts])
        return [
            _Level(slice(*nodes), np.minimum if least else np.maximum, capped, spans[first:last])
            for nodes, least, capped, (first, last) in zip(
                pairwise([*firsts.tolist(), len(self._ranks)]),
                self._takes_least[firsts].tolist(),
                np.logical_or.reduceat(self._capped, firsts).tolist(),
                pairwise([*first_spans.tolist(), len(spans)]),
                strict=True,
            )
        ]

    @cached_property
    def _spans_by_route(self) -> list[Span]:
        spans = []
        for number, route in enumerate(self._routes):
            edges = np.flatnonzero(self._route_of == number) if len(self._routes) > 1 else slice(None)
            lagged, far = bool(self._lagged[edges].any()), bool(self._far[edges].any())
            spans.append(Span(edges, self._slots[edges], self._places[edges], lagged, far, route))
        return spans
