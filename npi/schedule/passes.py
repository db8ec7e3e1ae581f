"""The forward and backward passes, a level of the network at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npi.schedule.network import Edges, Flags, Network, Role
from npi.schedule.worktime import BITS, GAP, NEVER, Ints, WorkTime


class Times(NamedTuple):
    """Ticks, by node."""

    start: Ints
    finish: Ints


class _Crossing(NamedTuple):
    """Edges that lead from one calendar, through their lag's, to another."""

    edges: Ints
    calendars: tuple[WorkTime, WorkTime, WorkTime]


class _Sweep:
    """Edges in the order in which one pass visits them. Backwards, each runs from target to source."""

    def __init__(self, network: Network, edges: Edges, place: Ints, backward: bool) -> None:
        nodes = network.nodes
        order = np.argsort(place[edges.source if backward else edges.target], kind="stable")
        self.edges = edges = edges.where(order)
        self.backward = backward
        read, self.written = (edges.target, edges.source) if backward else (edges.source, edges.target)
        self.slots = place[read] + len(place) * (edges.to_finish if backward else edges.from_finish)
        self.places = place[self.written]
        self.lag = (-edges.lag if backward else edges.lag) << BITS
        # These arrive at the end of a task that the pass does not solve for, so its length comes between.
        self.far_end = np.flatnonzero(~edges.from_finish if backward else edges.to_finish)
        route = np.stack([nodes.calendar[read], edges.lag_calendar, nodes.calendar[self.written]], axis=1)
        self._crosses = (route != route[:, :1]).any(axis=1)
        self._route, self._calendars = route, network.calendars
        self._shifts = np.concatenate([[0], np.cumsum(edges.lag != 0)])
        self._shifts += np.searchsorted(self.far_end, np.arange(len(order) + 1))
        self._crossed = np.concatenate([[0], np.cumsum(self._crosses)])
        self.whole = self.span(0, len(order))

    def span(self, first: int, last: int) -> "_Span":
        crossings = []
        if self._crossed[last] > self._crossed[first]:
            by_route: dict[tuple[int, ...], list[int]] = {}
            crossing = np.flatnonzero(self._crosses[first:last])
            for edge, route in zip(crossing.tolist(), self._route[first + crossing].tolist(), strict=True):
                by_route.setdefault(tuple(route), []).append(edge)
            for (begin, lag, end), members in by_route.items():
                calendars = (self._calendars[begin], self._calendars[lag], self._calendars[end])
                crossings.append(_Crossing(np.array(members), calendars))
        shifted = bool(self._shifts[last] > self._shifts[first])
        return _Span(slice(first, last), self.slots[first:last], self.places[first:last], shifted, crossings)

    def offsets(self, durations: Ints) -> Ints:
        """What each edge adds to the tick that it reads."""
        if not self.far_end.size:
            return self.lag
        offsets = self.lag.copy()
        length = durations[self.written[self.far_end]] << BITS
        offsets[self.far_end] += length if self.backward else -length
        return offsets

    def carry(self, span: "_Span", times: Ints, offsets: Ints) -> Ints:
        """The bound that each edge of the span puts on the node that it leads to."""
        bounds: Ints = times.take(span.slots)
        if not span.shifted and not span.crossings:
            return bounds
        lag, offset = self.lag[span.edges], offsets[span.edges]
        carried = self._shift(bounds, offset, (lag != 0) | (offset != 0))
        for edges, (begin, through, end) in span.crossings:
            ticks = self._shift(_convert(bounds[edges], begin, through), lag[edges], lag[edges] != 0)
            length = offset[edges] - lag[edges]
            carried[edges] = self._shift(_convert(ticks, through, end), length, length != 0)
        return carried

    def _shift(self, ticks: Ints, by: Ints, moves: Flags) -> Ints:
        return np.where(moves, (ticks | GAP if self.backward else ticks & ~GAP) + by, ticks)


class _Span(NamedTuple):
    edges: slice
    slots: Ints
    places: Ints
    shifted: bool
    crossings: Sequence[_Crossing]


def _convert(ticks: Ints, source: WorkTime, target: WorkTime) -> Ints:
    if source is target:
        return ticks
    bounded = np.abs(ticks) < NEVER // 2
    return np.where(bounded, target.ticks(source.walls(np.where(bounded, ticks, 0))), ticks)


class _Level(NamedTuple):
    nodes: slice
    first_starts: bool
    capped: bool
    forward: _Span
    backward: _Span


class Passes:
    """Built once for a network; each pass then takes the nodes' durations in working minutes."""

    def __init__(self, network: Network) -> None:
        self.network = network
        nodes, edges = network.nodes, network.edges
        # The starts of summaries take a minimum, so they get levels of their own.
        rank = nodes.level * 2 + (nodes.role == Role.FIRST_START)
        self._order = np.argsort(rank, kind="stable")
        self._place = np.empty_like(self._order)
        self._place[self._order] = np.arange(len(rank))
        self._forward = _Sweep(network, edges.where(edges.pushes), self._place, backward=False)
        self._backward = _Sweep(network, edges.where(edges.binds), self._place, backward=True)
        self._floor = np.where(nodes.role == Role.FIRST_START, NEVER, nodes.start_floor)
        self._finish_floored = np.flatnonzero(nodes.finish_floor > -NEVER)
        self._start_capped = np.flatnonzero(nodes.late_start_cap < NEVER)
        self._ceilinged = (nodes.start_ceiling < NEVER) | (nodes.finish_ceiling < NEVER)
        self._from_first_start = np.flatnonzero(nodes.role[self._backward.edges.target] == Role.FIRST_START)
        self._levels = self._split(rank[self._order])

    @property
    def pushing(self) -> Edges:
        """The edges that `driving` reports on, in its order."""
        return self._forward.edges

    def _split(self, ranks: Ints) -> list[_Level]:
        cuts = np.concatenate([np.flatnonzero(np.diff(ranks, prepend=-1)), [len(ranks)]])
        forward = np.searchsorted(self._forward.places, cuts).tolist()
        backward = np.searchsorted(self._backward.places, cuts).tolist()
        capped = set(ranks[self._ceilinged[self._order]].tolist())
        return [
            _Level(
                slice(*cuts[n : n + 2].tolist()),
                first_starts=rank % 2 == 1,
                capped=rank in capped,
                forward=self._forward.span(*forward[n : n + 2]),
                backward=self._backward.span(*backward[n : n + 2]),
            )
            for n, rank in enumerate(ranks[cuts[:-1]].tolist())
        ]

    def forward(self, durations: Ints, floors: Ints | None = None) -> Times:
        """Early dates. `floors` holds further start ticks to wait for."""
        nodes, sweep = self.network.nodes, self._forward
        floor = self._floor.copy() if floors is None else np.maximum(self._floor, floors)
        late = self._finish_floored
        floor[late] = np.maximum(floor[late], _start_for(nodes.finish_floor[late], durations[late]))
        times, start, finish = self._room()
        floor.take(self._order, out=start)
        length = durations.take(self._order)
        resume = (length > 0) * GAP
        span = (length << BITS) - resume
        ceiling = self._ceilings(durations)
        offsets = sweep.offsets(durations)
        for here, first_starts, capped, edges, _ in self._levels:
            (np.minimum if first_starts else np.maximum).at(
                start, edges.places, sweep.carry(edges, times, offsets)
            )
            starts = start[here]
            if capped:
                np.minimum(starts, ceiling[here], out=starts)
            starts |= resume[here]
            np.add(starts, span[here], out=finish[here])
        return Times(start.take(self._place), finish.take(self._place))

    def _ceilings(self, durations: Ints) -> Ints:
        nodes = self.network.nodes
        if not self._ceilinged.any():
            return nodes.start_ceiling
        return np.minimum(nodes.start_ceiling, _start_for(nodes.finish_ceiling, durations)).take(self._order)

    def backward(self, durations: Ints, early: Times, caps: Ints) -> Times:
        """Late dates, each the last instant that is equal in working time. `caps` limits the finishes."""
        sweep = self._backward
        times, start, finish = self._room()
        caps.take(self._order, out=finish)
        length = durations.take(self._order) << BITS
        resume = (length > 0) * GAP
        offsets = self._backward_offsets(durations, early)
        for here, _, _, _, edges in reversed(self._levels):
            np.minimum.at(finish, edges.places, sweep.carry(edges, times, offsets))
            finishes = finish[here]
            finishes |= resume[here]
            np.subtract(finishes, length[here], out=start[here])
        return Times(start.take(self._place), finish.take(self._place))

    def deadlines(self, durations: Ints) -> Ints:
        """The finish caps that the tasks' own deadlines and constraints set."""
        nodes, capped = self.network.nodes, self._start_capped
        caps = nodes.late_finish_cap.copy()
        caps[capped] = np.minimum(caps[capped], nodes.late_start_cap[capped] + (durations[capped] << BITS))
        return caps

    def _backward_offsets(self, durations: Ints, early: Times) -> Ints:
        """A link from a summary's start binds only the children that start first."""
        offsets, edges = self._backward.offsets(durations), self._backward.edges
        if self._from_first_start.size:
            walls, chosen = self.network.walls(early.start), self._from_first_start
            offsets[chosen[walls[edges.source[chosen]] > walls[edges.target[chosen]]]] = NEVER
        return offsets

    def driving(self, durations: Ints, early: Times) -> Flags:
        """For each of the `pushing` edges, whether it sets its target's date."""
        sweep = self._forward
        bounds = sweep.carry(sweep.whole, self._placed(early), sweep.offsets(durations))
        drives: Flags = bounds >> BITS == early.start[sweep.written] >> BITS
        return drives

    def free_finish(self, durations: Ints, early: Times, caps: Ints) -> Ints:
        """How late each node can finish without moving another task."""
        sweep, hubs = self._backward, np.flatnonzero(self.network.nodes.role >= Role.HUB)
        offsets = self._backward_offsets(durations, early)
        resume = (durations > 0) * GAP
        fixed = Times(early.start.copy(), early.finish | resume)
        while True:
            latest = caps.copy()
            np.minimum.at(latest, sweep.written, sweep.carry(sweep.whole, self._placed(fixed), offsets))
            if (fixed.finish[hubs] == latest[hubs]).all():
                return latest
            # Hubs are not tasks: they give way, one layer in each round.
            fixed.start[hubs] = fixed.finish[hubs] = latest[hubs]

    def _room(self) -> tuple[Ints, Ints, Ints]:
        times = np.empty(2 * len(self._order), dtype=np.int64)
        return times, times[: len(self._order)], times[len(self._order) :]

    def _placed(self, times: Times) -> Ints:
        return np.concatenate([times.start.take(self._order), times.finish.take(self._order)])


def _start_for(finish: Ints, durations: Ints) -> Ints:
    return np.where(durations > 0, (finish & ~GAP) - (durations << BITS), finish)
