"""`Passes.forward`, with a column for each run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, WorkTime, shifted
from npi.schedule.batch.layout import Layout, Route, Step
from npi.schedule.calendars.conversion import Conversion
from npi.schedule.network.network import Flags, Network, Role

Bits = NDArray[np.uint8]
"""A row of flags, eight runs to the byte."""

_CELLS_AT_ONCE = 12_500_000
_MAX_AT_ONCE = 2048


class Pass(NamedTuple):
    """Valid until the next pass, which reuses its memory."""

    finish: Ints
    """Ticks, by row and run."""
    drives: Bits
    """If traced: by place, whether the edge sets its target's date."""


class Delays(NamedTuple):
    """Minutes by which some nodes start later than their links and dates allow."""

    rows: Ints
    """Ascending."""
    minutes: Ints
    """By position in `rows`, and by run."""


class Runs:
    """Durations and times are by row of the layout, and by run. `floors` holds further starts to wait for."""

    def __init__(self, network: Network, floors: Ints | None = None, skipped: Flags | None = None) -> None:
        self.network = network
        self.layout = layout = Layout(network, skipped)
        self.at_once = int(np.clip(_CELLS_AT_ONCE // max(1, layout.stepped), 8, _MAX_AT_ONCE))
        """How many runs one pass should take, so that memory is bounded."""
        nodes = network.nodes
        floor = nodes.start_floor if floors is None else np.maximum(nodes.start_floor, floors)
        floor = np.where(nodes.role == Role.FIRST_START, NEVER, floor)
        self._floor, self._finish_floor, self._start_ceiling, self._finish_ceiling = (
            limit[layout.order, None]
            for limit in (floor, nodes.finish_floor, nodes.start_ceiling, nodes.finish_ceiling)
        )
        lagging = np.unique(nodes.task[layout.edges.source[layout.edges.share != 0]])
        self.lagging_summaries = lagging[network.summary[lagging]]
        """Those whose length sets a percent lag."""
        self._last_rows = self._rows_that_may_end_last()
        self._conversions: dict[tuple[int, int], Conversion] = {}
        self._times = np.empty((0, 0), dtype=np.int64)

    def forward(
        self,
        durations: Ints,
        *,
        trace: bool = False,
        without: Ints | None = None,
        delays: Delays | None = None,
    ) -> Pass:
        """`without` names, for each run, one edge to leave out."""
        if not self.lagging_summaries.size:
            return self._pass(durations, durations, trace, without, delays)
        finishes = self.layout.row[self.lagging_summaries]
        starts = self.layout.row[[self.network.first_start[each] for each in self.lagging_summaries]]
        lengths = durations.copy()
        while True:
            # A summary's length comes from the pass itself, so each round settles more of them.
            ran = self._pass(durations, lengths, trace, without, delays)
            spans = np.maximum(0, (ran.finish[finishes] >> BITS) - (ran.finish[starts] >> BITS))
            if (spans == lengths[finishes]).all():
                return ran
            lengths[finishes] = spans

    def _pass(
        self, durations: Ints, lengths: Ints, trace: bool, without: Ints | None, delays: Delays | None
    ) -> Pass:
        layout, runs = self.layout, durations.shape[1]
        if self._times.shape != (2 * layout.count, runs):
            self._times = np.empty((2 * layout.count, runs), dtype=np.int64)
        times, starts = self._times, self._times[layout.count :]
        drives = np.empty((len(layout.slots) if trace else 0, (runs + 7) // 8), dtype=np.uint8)
        for step in layout.steps:
            length = durations[step.rows] << BITS
            bounds = self._bounds(step, times, durations, lengths, without)
            start = self._start(step, bounds, length)
            resume = np.minimum(length, GAP)  # GAP for work, which waits out a break; 0 for a milestone
            if trace and step.degree:
                ties = bounds <= start | GAP if step.earliest else bounds >= start & ~resume
                drives[step.places] = np.packbits(ties.reshape(-1, runs), axis=1)
            if delays and delays.rows.size:
                _delay(start, step.rows, delays)
            start |= resume
            if step.start_is_read:
                starts[step.rows] = start
            length -= resume
            np.add(start, length, out=times[step.rows])
        return Pass(times[: layout.count], drives)

    def _bounds(self, step: Step, times: Ints, durations: Ints, lengths: Ints, without: Ints | None) -> Ints:
        """The start that each edge allows, by rank, node and run."""
        bounds = times.take(self.layout.slots[step.places], axis=0)
        for route in step.routes:
            bounds[route.places] = self._carried(route, bounds[route.places], durations, lengths)
        if without is not None:
            places, runs = np.nonzero(self.layout.edge_at[step.places, None] == without)
            bounds[places, runs] = [self._unlinked_start(edge) for edge in without[runs]]
        return bounds.reshape(step.degree, step.rows.stop - step.rows.start, times.shape[1])

    def _start(self, step: Step, bounds: Ints, length: Ints) -> Ints:
        combine, rows = np.minimum if step.earliest else np.maximum, step.rows
        start: Ints = combine.reduce(bounds, initial=NEVER if step.earliest else -NEVER)
        combine(start, self._floor[rows], out=start)
        if step.limited:
            np.maximum(start, shifted(self._finish_floor[rows], -length), out=start)
            np.minimum(start, self._start_ceiling[rows], out=start)
            np.minimum(start, shifted(self._finish_ceiling[rows], -length), out=start)
        return start

    def _carried(self, route: Route, ticks: Ints, durations: Ints, lengths: Ints) -> Ints:
        """`lengths` is `durations` with those of summaries added."""
        edges, row = self.layout.edges, self.layout.row
        begin, through, end = route.calendars
        ticks = self._conversion(begin, through)(ticks)
        if route.lagged:
            lag = edges.lag[route.edges, None]
            if route.follows_duration:
                length = lengths[row[self.network.nodes.task[edges.source[route.edges]]]]
                lag = np.rint(edges.share[route.edges, None] * length).astype(np.int64)
            ticks = shifted(ticks, lag << BITS)
        ticks = self._conversion(through, end)(ticks)
        if route.to_finish:
            ticks = shifted(ticks, -durations[row[edges.target[route.edges]]] << BITS)
        return ticks

    def _conversion(self, source: int, target: int) -> Conversion:
        if (source, target) not in self._conversions:
            calendars = self.network.calendars
            self._conversions[source, target] = Conversion(calendars[source], calendars[target])
        return self._conversions[source, target]

    def _unlinked_start(self, edge: int) -> int:
        """A node that loses its only predecessor starts with the plan."""
        node = self.layout.edges.target[edge]
        if self.layout.degree[node] > 1:
            return -NEVER
        return int(self.network.calendar_of(node).ticks(self.network.start))

    def finish_of(self, ran: Pass, goal: int | None) -> Ints:
        """The wall time at which that node, or else the plan, finishes in each run."""
        if goal is not None:
            return self.network.calendar_of(goal).walls(ran.finish[self.layout.row[goal]])
        latest = [worktime.walls(ran.finish[rows].max(axis=0)) for worktime, rows in self._last_rows]
        walls: Ints = np.max(latest or [np.full(ran.finish.shape[1], self.network.start)], axis=0)
        return walls

    def minutes(self, walls: Ints) -> Ints:
        """Wall times as working minutes of the program's calendar."""
        return self.network.calendars[PROJECT_CALENDAR].ticks(walls) >> BITS

    def ends(self, ran: Pass, goal: int | None, *, exactly: bool = False) -> Bits:
        """By row: whether it is the goal, or else finishes with the plan, to the working minute."""
        runs = ran.finish.shape[1]
        ends = np.zeros((self.layout.count, (runs + 7) // 8), dtype=np.uint8)
        if goal is not None:
            ends[self.layout.row[goal]] = np.packbits(np.ones(runs, dtype=np.bool_))
            return ends
        walls = self.finish_of(ran, None)
        if not exactly:
            walls = self.network.calendars[PROJECT_CALENDAR].walls(self.minutes(walls) << BITS)
        for worktime, rows in self._last_rows:
            ends[rows] = np.packbits(ran.finish[rows] >= worktime.ticks(walls), axis=1)
        return ends

    def on_driving_chains(self, ran: Pass, goal: int | None) -> Bits:
        """By row: whether a chain of driving links leads from it to the goal. The pass must be traced."""
        layout, chained = self.layout, self.ends(ran, goal)
        for step in reversed(layout.steps):
            if step.degree and (reached := chained[step.rows]).any():
                drivers = ran.drives[step.places].reshape(step.degree, *reached.shape) & reached
                drivers = drivers.reshape(-1, reached.shape[1])
                some = np.flatnonzero(drivers.any(axis=1))
                np.bitwise_or.at(chained, layout.sources[step.places][some], drivers[some])
        return chained

    def _rows_that_may_end_last(self) -> list[tuple[WorkTime, Ints]]:
        nodes, edges = self.network.nodes, self.layout.edges
        count = len(self.network.tasks)
        precedes = edges.from_finish & ~edges.to_finish & (edges.lag >= 0) & (edges.share >= 0)
        precedes &= (edges.target < count) & ~self.network.pinned[edges.target]
        last = np.flatnonzero(np.bincount(edges.source[precedes], minlength=count)[:count] == 0)
        last = last[self.layout.row[last] < self.layout.stepped]
        return [
            (self.network.calendars[number], self.layout.row[last[nodes.calendar[last] == number]])
            for number in np.unique(nodes.calendar[last]).tolist()
        ]


def _delay(start: Ints, rows: slice, delays: Delays) -> None:
    """`start` holds those rows. A delay ends as work would, before any break."""
    first, stop = delays.rows.searchsorted((rows.start, rows.stop))
    if first < stop:
        chosen, minutes = delays.rows[first:stop] - rows.start, delays.minutes[first:stop]
        start[chosen] = np.where(minutes > 0, (start[chosen] & ~GAP) + (minutes << BITS), start[chosen])
