"""The forward and backward passes."""

from copy import copy

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, shifted
from npi.schedule.calendars.conversion import Move, Moves
from npi.schedule.cpm.node_sweep import Ends
from npi.schedule.cpm.sweep import Sweep
from npi.schedule.network.network import Edges, Flags, Network, Role, Times


class Passes:
    """Built once for a network; each pass then takes the nodes' durations in working minutes."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._floor = _start_floors(network)
        self._no_ceiling = np.full_like(network.nodes.duration, NEVER)

    @classmethod
    def of(cls, network: Network, *likes: "Passes | None") -> "Passes":
        """With the sweeps of the first of those whose network has the same edges and pins."""
        for like in filter(None, likes):
            if like.network.edges is network.edges and np.array_equal(like.network.pinned, network.pinned):
                return like.for_network(network)
        return cls(network)

    def for_network(self, network: Network) -> "Passes":
        """With the sweeps built so far, for a network that differs only in its nodes' lengths and limits."""
        same = copy(self)
        same.network = network
        if network.nodes.start_floor is not self.network.nodes.start_floor:
            same._floor = _start_floors(network)
        return same

    @cached_property
    def _forward(self) -> Sweep:
        return Sweep(self.network, self.network.edges.pushes, backward=False)

    @cached_property
    def _backward(self) -> Sweep:
        return Sweep(self.network, self.network.edges.binds, backward=True)

    @cached_property
    def _backward_through_pins(self) -> Sweep:
        edges, done = self.network.edges, self.network.nodes.done
        pins = self.network.pinned & ~done
        leads = edges.binds | (edges.pushes & ~done.take(edges.target) & pins.take(edges.source))
        return self._backward if (leads == edges.binds).all() else Sweep(self.network, leads, backward=True)

    @property
    def pushing(self) -> Ints:
        """The numbers of the edges that `bounds` and `driving` report on, in their order."""
        return self._forward.numbers

    def floors(self, durations: Ints) -> Ints:
        """The earliest start that the plan's start, the status date and a node's own dates allow."""
        floor, late = self._floor.copy(), np.flatnonzero(self.network.nodes.finish_floor > -NEVER)
        floor[late] = np.maximum(
            floor[late], shifted(self.network.nodes.finish_floor[late], -durations[late] << BITS)
        )
        return floor

    def forward(self, durations: Ints, floors: Ints | None = None) -> Times:
        """Early dates. `floors` holds further start ticks to wait for."""
        floor = self.floors(durations) if floors is None else np.maximum(self.floors(durations), floors)
        resume = (durations > 0) * GAP
        ends = Ends(floor, self._ceilings(durations), resume, (durations << BITS) - resume)
        lags = self.network.lags_at(durations, None)
        while True:
            early = Times(*self._forward.run(ends, self._forward.moves(durations, lags)))
            # A summary's length comes from the pass itself. With no cycles, each round settles more of them.
            used, lags = lags, self.network.lags_at(durations, early)
            if lags is used or (lags == used).all():
                return early

    def _ceilings(self, durations: Ints) -> Ints:
        nodes, pinned = self.network.nodes, np.flatnonzero(self.network.pinned)
        if not pinned.size:
            return self._no_ceiling
        ceilings, lengths = nodes.start_ceiling.copy(), durations[pinned] << BITS
        ceilings[pinned] = np.minimum(ceilings[pinned], shifted(nodes.finish_ceiling[pinned], -lengths))
        return ceilings

    def backward(self, durations: Ints, early: Times, caps: Ints, *, through_pins: bool = False) -> Times:
        """Late dates, each the last instant that is equal in working time. `caps` limits the finishes.

        A must-start or must-finish date ends a chain of late dates, unless `through_pins`.
        """
        sweep = self._backward_through_pins if through_pins else self._backward
        lengths = self.network.late_lengths(durations)
        ends = Ends(caps, self._no_ceiling, (lengths > 0) * GAP, -lengths << BITS)
        finish, start = sweep.run(ends, self._backward_moves(sweep, durations, lengths, early))
        return Times(start, finish)

    def deadlines(self, durations: Ints) -> Ints:
        """The finish caps that the tasks' own deadlines and constraints set."""
        nodes = self.network.nodes
        caps, capped = nodes.late_finish_cap.copy(), np.flatnonzero(nodes.late_start_cap < NEVER)
        caps[capped] = np.minimum(caps[capped], nodes.late_start_cap[capped] + (durations[capped] << BITS))
        return caps

    def _backward_moves(self, sweep: Sweep, durations: Ints, lengths: Ints, early: Times) -> Moves:
        """A link from a summary's start binds only the children that start first."""
        network = self.network
        moves = sweep.moves(lengths, network.lags_at(durations, early))
        if not network.first_start:
            return moves
        edges, walls = sweep.edges, network.walls(early.start)
        first = network.nodes.role[edges.target] == Role.FIRST_START
        later = first & (walls[edges.source] > network.walls(early.start | GAP)[edges.target])
        return Moves(moves.lag, Move(moves.length.keep, np.where(later, NEVER, moves.length.add)))

    def bounds(self, durations: Ints, early: Times) -> Ints:
        """For each of the `pushing` edges, the start tick that it alone allows its target."""
        sweep = self._forward
        return sweep.bounds(*early, sweep.moves(durations, self.network.lags_at(durations, early)))

    def allowed_starts(self, durations: Ints, early: Times) -> Ints:
        """The start that each node's links and floors allow, whatever else set its date in `early`."""
        allowed = self.floors(durations)
        np.maximum.at(allowed, self._forward.written, self.bounds(durations, early))
        return allowed

    def spare_minutes(self, chosen: Flags, durations: Ints, early: Times) -> Ints:
        """For the chosen edges of the network, in order: how much later their target starts than they ask."""
        sweep = Sweep(self.network, chosen, backward=False)
        bounds = sweep.bounds(*early, sweep.moves(durations, self.network.lags_at(durations, early)))
        spare: Ints = (early.start[sweep.written] >> BITS) - (bounds >> BITS)
        return spare[np.argsort(sweep.numbers)]

    def driving(self, durations: Ints, early: Times) -> Flags:
        """For each of the `pushing` edges, whether it sets its target's date."""
        bounds, target = self.bounds(durations, early), self._forward.written
        drives: Flags = bounds >> BITS == (early.start >> BITS).take(target)
        if len(self.network.calendars_in_use) > 1:
            # A milestone that follows weekend work is set by that work, not by what ended on Friday.
            exact, set_exactly = bounds == early.start[target], np.zeros(len(durations), dtype=np.bool_)
            set_exactly[target[exact]] = True
            drives &= exact | ~(set_exactly & self.network.within_breaks(early.start))[target]
        return drives

    def late_bounds(
        self, durations: Ints, early: Times, late: Times, *, through_pins: bool = False
    ) -> tuple[Edges, Ints]:
        """The edges that limit late dates, in order, and the finish that each alone allows its source."""
        sweep = self._backward_through_pins if through_pins else self._backward
        moves = self._backward_moves(sweep, durations, self.network.late_lengths(durations), early)
        order = np.argsort(sweep.numbers)
        return sweep.edges.where(order), sweep.bounds(late.finish, late.start, moves)[order]

    def free_finish(self, durations: Ints, early: Times, caps: Ints) -> Ints:
        """How late each node can finish without moving another task."""
        sweep, hubs = self._backward, np.flatnonzero(self.network.nodes.role >= Role.HUB)
        moves = self._backward_moves(sweep, durations, durations, early)
        start, finish = early.start.copy(), early.finish | (durations > 0) * GAP
        while True:
            latest = caps.copy()
            np.minimum.at(latest, sweep.written, sweep.bounds(finish, start, moves))
            if (finish[hubs] == latest[hubs]).all():
                return latest
            # Hubs are not tasks, so they may move: one layer of them in each round.
            finish[hubs], start[hubs] = latest[hubs], latest[hubs] - (durations[hubs] << BITS)


def _start_floors(network: Network) -> Ints:
    return np.where(network.nodes.role == Role.FIRST_START, NEVER, network.nodes.start_floor)
