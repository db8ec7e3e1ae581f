"""A sweep in plain Python, which is faster than numpy where a level holds only a few edges.

On one calendar it counts in ticks. On several it counts in wall times, so that a link needs no conversion
and a task needs one. Going back it counts in `~time`, which makes that a forward pass too.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import BITS, NEVER, Ints, WorkTime
from npi.schedule.calendars.adders import Adder, add_ticks, wall_adders
from npi.schedule.calendars.conversion import Moves
from npi.schedule.network.network import Flags, batches


class Ends(NamedTuple):
    """By node. The far end is `near | resume` plus `span`."""

    near: Ints
    ceiling: Ints
    resume: Ints
    span: Ints


class Reads(NamedTuple):
    """By edge: the slot that it reads, and the place of the node that it writes."""

    slots: Ints
    places: Ints
    lag_calendar: Ints
    moves: Flags
    """It has a lag, or arrives at a far end."""


class _Special(NamedTuple):
    """A node that does more than take the latest of some far ends."""

    ceiling: int
    takes_least: bool
    edges: list[tuple[int, bool, int, int, int]]
    """The place that each reads and whether at its near end, its lag's calendar, its lag and its length."""


class NodeSweep:
    """Arrays by node are in the order of visiting. `calendars` is empty if no edge crosses calendars."""

    def __init__(
        self,
        reads: Reads,
        calendar: Ints,
        calendars: Sequence[WorkTime],
        takes_least: Flags,
        capped: Flags,
        backward: bool,
    ) -> None:
        self._reads, self._calendars, self._backward, count = reads, calendars, backward, len(calendar)
        self._calendar: list[int] = calendar.tolist()
        self._by_calendar = [
            (calendars[calendar[nodes[0]]], nodes) for nodes in batches(calendar) if calendars
        ]
        self._takes_least, self._capped = takes_least ^ backward, capped
        special = reads.moves | (reads.slots < count) | self._takes_least[reads.places]
        self._special_edges = np.flatnonzero(special)
        self._special_nodes = np.union1d(reads.places[special], np.flatnonzero(capped))
        places = reads.places[~special]
        sources = tuple((reads.slots[~special] - count)[np.argsort(places)].tolist())
        cuts = np.append(0, np.cumsum(np.bincount(places, minlength=count))).tolist()
        self._sources = [sources[first:last] for first, last in pairwise(cuts)]

    def near_ends(self, ends: Ends, moves: Moves) -> Ints:
        """In ticks."""
        lengths = (-ends.span if self._backward else ends.span + ends.resume) >> BITS
        floors = self._converted(ends.near, WorkTime.walls)
        if self._calendars:
            adders = wall_adders(self._calendars, self._backward)
        else:
            adders = [add_ticks] * (max(self._calendar, default=0) + 1)
        floors = ~floors if self._backward else floors
        near = np.array(
            self._run(floors.tolist(), lengths.tolist(), self._specials(ends, moves), adders), dtype=np.int64
        )
        return self._converted(~near if self._backward else near, WorkTime.ticks)

    def _run(
        self, floors: list[int], lengths: list[int], specials: list[_Special | None], adders: list[Adder]
    ) -> list[int]:
        nears: list[int] = []
        fars: list[int] = []
        calendars = self._calendar
        for near, sources, length, calendar, special in zip(
            floors, self._sources, lengths, calendars, specials, strict=True
        ):
            for source in sources:
                if fars[source] > near:
                    near = fars[source]
            if special:
                for source, at_near_end, lag_calendar, lag, back in special.edges:
                    bound = nears[source] if at_near_end else fars[source]
                    if at_near_end and lengths[source]:  # work starts after a break, and ends before one
                        add = adders[calendars[source]]
                        bound = add(bound, 0) if self._backward else add(bound, 1) - 1
                    bound = adders[lag_calendar](bound, lag) if lag else bound
                    bound = adders[calendar](bound, back) if back else bound
                    if bound < near if special.takes_least else bound > near:
                        near = bound
                near = min(near, special.ceiling)
            nears.append(near)
            fars.append(adders[calendar](near, length) if length else near)
        return nears

    def _specials(self, ends: Ends, moves: Moves) -> list[_Special | None]:
        count, nodes = len(self._calendar), self._special_nodes
        specials: list[_Special | None] = [None] * count
        ceilings = (
            self._converted(ends.ceiling, WorkTime.walls) if self._capped.any() else np.full(count, 2 * NEVER)
        )
        found = {
            place: _Special(ceiling, least, [])
            for place, ceiling, least in zip(
                nodes.tolist(), ceilings[nodes].tolist(), self._takes_least[nodes].tolist(), strict=True
            )
        }
        # An edge that adds NEVER binds nothing.
        edges = self._special_edges[moves.length.add[self._special_edges] < NEVER // 2]
        slots, places, lag_calendar = (column[edges] for column in self._reads[:3])
        lag, length = ((move.add[edges] >> BITS) * (-1 if self._backward else 1) for move in moves)
        columns = (
            column.tolist() for column in (slots % max(1, count), slots < count, lag_calendar, lag, length)
        )
        for place, edge in zip(places.tolist(), zip(*columns, strict=True), strict=True):
            found[place].edges.append(edge)
        for place, special in found.items():
            specials[place] = special
        return specials

    def _converted(self, times: Ints, convert: Callable[[WorkTime, Ints], Ints]) -> Ints:
        """Between ticks and the times that it counts in. NEVER stays NEVER."""
        times = times.copy()
        for worktime, nodes in self._by_calendar:
            bounded = nodes[np.abs(times[nodes]) < NEVER // 2]
            times[bounded] = convert(worktime, times[bounded])
        return times
