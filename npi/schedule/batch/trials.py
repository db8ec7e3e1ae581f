"""Trying many small changes to one plan, each on its own, to see what each gains."""

from collections.abc import Iterator, Sequence

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import Ints
from npi.schedule.batch.forward import Pass, Runs
from npi.schedule.network.network import Flags, Role
from npi.schedule.progress import Progress


class Trials:
    """`durations` is by node. A gain is in working minutes by which the goal, or else the plan, comes in."""

    def __init__(self, runs: Runs, durations: Ints, goal: int | None) -> None:
        self.runs, self.durations, self.goal = runs, durations, goal
        layout = runs.layout
        ran = runs.forward(self._copies(1), trace=True)
        self.finish_wall = int(runs.finish_of(ran, goal)[0])
        self.ends: list[int] = layout.order[runs.ends(ran, goal, exactly=True)[:, 0] > 0].tolist()
        self._drives: Flags = np.zeros(len(layout.edges.source), dtype=np.bool_)
        self._drives[layout.edge_at] = ran.drives[:, 0] > 0

    def drivers(self, node: int) -> list[int]:
        """The layout's edges that set the node's date."""
        edges = self.runs.layout.edges_into(node)
        return (edges.start + np.flatnonzero(self._drives[edges.start : edges.stop])).tolist()

    @cached_property
    def support(self) -> Ints:
        """The edges that set the goal's date: only a change to one of them, or to a task at its end, can
        make it earlier. That is one driving chain, which branches at the start of a summary,
        and the chains to both ends of each summary whose length sets a lag."""
        layout, network, lagging = self.runs.layout, self.runs.network, self.runs.lagging_summaries.tolist()
        nodes = list(dict.fromkeys([*self.ends[:1], *lagging, *(network.first_start[n] for n in lagging)]))
        role, seen, support = network.nodes.role, set(nodes), list[int]()
        for node in nodes:
            edges = layout.edges_into(node) if role[node] == Role.FIRST_START else self.drivers(node)[:1]
            support += edges
            sources = set(layout.edges.source[list(edges)].tolist()) - seen
            seen |= sources
            nodes += sorted(sources)
        return np.array(support, dtype=np.int64)

    @cached_property
    def supporting_tasks(self) -> Ints:
        """The tasks of the `support` that have time left."""
        nodes = self.runs.network.nodes
        held = np.append(self.runs.layout.edges.source[self.support], self.ends[:1]).astype(np.int64)
        tasks = np.unique(nodes.task[held])
        if self.runs.lagging_summaries.size:  # any task may change a summary's length, and so a lag
            tasks = np.arange(len(self.runs.network.tasks))
        return tasks[(self.durations[tasks] > 0) & ~nodes.done[tasks]]

    def gains(self, changed: Sequence[Ints], shortened: Ints, progress: Progress | None = None) -> Ints:
        """For each set of nodes: the gain if they, and no others, took their `shortened` durations."""
        gains = np.zeros(len(changed), dtype=np.int64)
        for batch in self._batches(len(changed), progress):
            durations = self._copies(len(changed[batch]))
            for run, nodes in enumerate(changed[batch]):
                durations[self.runs.layout.row[nodes], run] = shortened[nodes]
            gains[batch] = self._gain(self.runs.finish_of(self.runs.forward(durations), self.goal))
        return gains

    def gains_without(self, edges: Ints, progress: Progress | None = None) -> Ints:
        """For each of these edges of the layout: the gain if it alone were gone."""
        gains = np.zeros(len(edges), dtype=np.int64)
        for batch in self._batches(len(edges), progress):
            ran = self.runs.forward(self._copies(len(edges[batch])), without=edges[batch])
            finish = self.runs.finish_of(ran, self.goal)
            if self.goal is None:
                finish = np.maximum(finish, self._source_finishes(ran, edges[batch]))
            gains[batch] = self._gain(finish)
        return gains

    def _source_finishes(self, ran: Pass, edges: Ints) -> list[int]:
        """A task that has lost its successor may now be the last."""
        sources = self.runs.layout.edges.source[edges].tolist()
        return [
            int(self.runs.network.calendar_of(node).walls(ran.finish[self.runs.layout.row[node], run]))
            for run, node in enumerate(sources)
        ]

    def _batches(self, count: int, progress: Progress | None) -> Iterator[slice]:
        for first in range(0, count, self.runs.at_once):
            yield slice(first, first + self.runs.at_once)
            if progress:
                progress(min(count, first + self.runs.at_once), count)

    def _copies(self, count: int) -> Ints:
        return np.repeat(self.durations[self.runs.layout.order, None], count, axis=1)

    def _gain(self, walls: Ints) -> Ints:
        return self.runs.minutes(np.array(self.finish_wall)) - self.runs.minutes(walls)
