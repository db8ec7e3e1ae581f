"""Driving links: those that set a task's date, and the chains that they form."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import Ints
from npi.schedule.cpm.passes import Passes
from npi.schedule.network.network import Edges, Flags, Network, Role, Times


class DrivingLinks:
    def __init__(self, passes: Passes, durations: Ints, early: Times) -> None:
        self._network = passes.network
        self._numbers = passes.pushing[passes.driving(durations, early)]

    @cached_property
    def edges(self) -> Edges:
        return self._network.edges.where(self._numbers)

    def for_network(self, network: Network) -> "DrivingLinks":
        """The same links, in a network with the same nodes and edges."""
        same = copy(self)
        same._network = network
        return same

    @cached_property
    def declared(self) -> Flags:
        """For each link that the active tasks declare, in order: whether it sets some task's date."""
        nodes, edges = self._network.nodes, self.edges
        reaches_a_task = nodes.role == Role.WORK
        from_hubs = np.flatnonzero(nodes.role[edges.source] == Role.HUB)
        for edge in from_hubs[np.argsort(-nodes.level[edges.source[from_hubs]], kind="stable")]:
            reaches_a_task[edges.source[edge]] |= reaches_a_task[edges.target[edge]]
        driving = np.zeros(self._network.first_link[-1], dtype=np.bool_)
        driving[edges.link[(edges.link >= 0) & reaches_a_task[edges.target]]] = True
        return driving

    def chain_to(self, end: int) -> list[int]:
        """Unfinished tasks, first to last. A tie goes to the longer chain, then to the task listed first."""
        chain, node = [], end
        done, role = self._network.nodes.done, self._network.nodes.role
        while node >= 0 and not done[node]:
            chain.append(node)
            node = int(self.main_driver[node])
        return [node for node in reversed(chain) if role[node] == Role.WORK.value]

    @cached_property
    def main_driver(self) -> Ints:
        """By node: the unfinished node that a chain goes back to, or -1."""
        nodes, edges, count = self._network.nodes, self._network.edges, len(self._network.nodes.task)
        unfinished = self._numbers[~nodes.done[edges.source[self._numbers]]]
        source, best = edges.source[unfinished], np.full(count, -1)
        np.maximum.at(best, edges.target[unfinished], nodes.level[source] * count + (count - 1 - source))
        return np.where(best < 0, -1, count - 1 - best % count)


def short_walk(network: Network, sources: list[int], goal: int, first: int) -> list[bool] | None:
    """Whether each source leads to the goal, from the links that leave the tasks from `first` on.

    None if other links, or a pinned date, may decide it.
    """
    nodes, edges, count = network.nodes, network.edges, len(network.tasks)
    chosen = np.flatnonzero((edges.source >= first) & (edges.source < count) & edges.binds)
    chosen = chosen[nodes.level[edges.target[chosen]] <= nodes.level[goal]]
    predecessors = defaultdict(list)
    for source, target in zip(edges.source[chosen].tolist(), edges.target[chosen].tolist(), strict=True):
        predecessors[target].append(source)

    def ancestors(ends: Iterable[int]) -> set[int]:
        found = set(unvisited := list(ends))
        while unvisited:
            reached = set(predecessors.get(unvisited.pop(), ())) - found
            found |= reached
            unvisited += reached
        return found

    others = (node for node in (*predecessors, *sources) if not first <= node < count)
    pins = first + np.flatnonzero((network.pinned & ~nodes.done)[first:count])
    leading, unknown = ancestors([goal]), ancestors([*others, *pins.tolist()])
    if (unknown - leading).isdisjoint(sources):
        return [source in leading and not nodes.done[source] for source in sources]
    return None
