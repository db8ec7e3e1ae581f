"""A network laid out so that each step of a pass is a few operations on whole blocks of rows."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import NEVER, Ints
from npi.schedule.network.network import Edges, Flags, Network, Role

_MAX_ROWS = 128
"""With a few hundred runs, a step of this many nodes stays in the processor's cache."""
_FEW_EDGES = 96
"""Below this many, padding costs less than a further step would."""


class Route(NamedTuple):
    """Those of a step's edges that do more than copy a time, and do it on the same calendars."""

    places: Ints
    edges: Ints
    calendars: tuple[int, int, int]
    """The source's, the lag's and the target's."""
    lagged: bool
    follows_duration: bool
    to_finish: bool


class Step(NamedTuple):
    """Nodes that do not wait for each other. Their edges lie rank by rank: all first edges, then all second
    edges, and so on. A node with fewer than `degree` repeats its last."""

    rows: slice
    degree: int
    places: slice
    routes: tuple[Route, ...]
    earliest: bool
    """They take the earliest of their bounds: the starts of summaries."""
    limited: bool
    """One has a floor on its finish, or a ceiling."""
    start_is_read: bool


class Layout:
    """Times are kept in slots: node `order[r]` has its finish in slot `r` and its start in `count + r`."""

    def __init__(self, network: Network, skipped: Flags | None = None) -> None:
        """`skipped` nodes wait for nothing and can set no date. They get the last rows, and no step."""
        nodes, self.count = network.nodes, len(network.nodes.task)
        skipped = np.zeros(self.count, dtype=np.bool_) if skipped is None else skipped
        self.stepped = self.count - int(skipped.sum())
        edges = network.edges.where(network.edges.pushes & ~skipped[network.edges.source])
        self.edges: Edges = edges.where(np.argsort(edges.target, kind="stable"))
        self.degree = np.bincount(edges.target, minlength=self.count)
        self.first_edge = np.cumsum(self.degree) - self.degree
        earliest = nodes.role == Role.FIRST_START
        batch = np.where(skipped, NEVER, self._batches(nodes.level * 2 + earliest))
        self.order = np.argsort(batch, kind="stable")
        self.row = np.empty_like(self.order)
        self.row[self.order] = np.arange(self.count)
        cuts = _cuts(batch[self.order[: self.stepped]])
        degrees = np.maximum.reduceat(self.degree[self.order], cuts[:-1]) if self.count else cuts[:0]
        offsets = np.concatenate([[0], np.cumsum(degrees * np.diff(cuts))])
        self.edge_at = self._padded(cuts, offsets)
        """The edge at each place."""
        self.sources = self.row[self.edges.source[self.edge_at]]
        self.slots = self.sources + np.where(self.edges.from_finish[self.edge_at], 0, self.count)
        limited = (nodes.finish_floor > -NEVER) | network.pinned
        start_is_read = np.isin(np.arange(self.count), edges.source[~edges.from_finish])
        earliest_steps, limited_steps, read_steps = (
            set((np.searchsorted(cuts, self.row[flags], side="right") - 1).tolist())
            for flags in (earliest, limited, start_is_read)
        )
        routes = self._routes(network, offsets)
        blocks = zip(pairwise(cuts.tolist()), degrees.tolist(), pairwise(offsets.tolist()), strict=True)
        self.steps = [
            Step(
                rows=slice(*rows),
                degree=degree,
                places=slice(*places),
                routes=tuple(routes[n]),
                earliest=n in earliest_steps,
                limited=n in limited_steps,
                start_is_read=n in read_steps,
            )
            for n, (rows, degree, places) in enumerate(blocks)
        ]

    def edges_into(self, node: int) -> range:
        return range(self.first_edge[node], self.first_edge[node] + self.degree[node])

    def _batches(self, rank: Ints) -> Ints:
        """Splits each level by the number of predecessors, to within a factor of two."""
        widest = np.zeros(rank.max(initial=0) + 1, dtype=np.int64)
        np.maximum.at(widest, rank, self.degree)
        small = widest[rank] * np.bincount(rank)[rank] <= _FEW_EDGES
        size = np.where(small, 1, 1 + np.ceil(np.log2(np.maximum(self.degree, 1))).astype(np.int64))
        return rank * 64 + np.where(self.degree > 0, size, 0)

    def _padded(self, cuts: Ints, offsets: Ints) -> Ints:
        step = np.repeat(np.arange(len(cuts) - 1), np.diff(offsets))
        rank, column = np.divmod(np.arange(offsets[-1]) - offsets[step], np.diff(cuts)[step])
        node = self.order[cuts[step] + column]
        padded: Ints = self.first_edge[node] + np.minimum(rank, self.degree[node] - 1)
        return padded

    def _routes(self, network: Network, offsets: Ints) -> dict[int, list[Route]]:
        edges, calendar = self.edges.where(self.edge_at), network.nodes.calendar
        begin, end, follows = calendar[edges.source], calendar[edges.target], edges.share != 0
        lagged = (edges.lag != 0) | follows
        crosses = (begin != edges.lag_calendar) | (begin != end)
        places = np.flatnonzero(lagged | edges.to_finish | crosses)
        step = np.searchsorted(offsets, places, side="right") - 1
        columns = (begin, edges.lag_calendar, end, lagged, follows, edges.to_finish)
        keys = np.stack([step, *(column[places] for column in columns)])
        order = np.lexsort(keys[::-1])
        keys, places = keys[:, order], places[order]
        cuts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
        routes = defaultdict(list)
        for key, members in zip(keys[:, cuts].T.tolist(), np.split(places, cuts)[1:], strict=True):
            n, source, lag, target, *flags = key
            calendars = (source, lag, target)
            routes[n].append(Route(members - offsets[n], self.edge_at[members], calendars, *map(bool, flags)))
        return routes


def _cuts(batches: Ints) -> Ints:
    """Where each step's rows begin, and where the last ends."""
    rows = np.arange(len(batches))
    batch_begins = np.maximum.accumulate(np.where(np.diff(batches, prepend=-1) != 0, rows, 0))
    return np.append(np.flatnonzero((rows - batch_begins) % _MAX_ROWS == 0), len(batches))
