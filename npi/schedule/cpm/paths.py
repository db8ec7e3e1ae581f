"""Driving links: those that set a task's date, and the chains that they form."""

import numpy as np
from propcache.api import cached_property

from npi.model.plan.worktime import Ints
from npi.schedule.cpm.passes import Passes
from npi.schedule.network.network import Flags, Role, Times


class DrivingLinks:
    def __init__(self, passes: Passes, durations: Ints, early: Times) -> None:
        self._network = network = passes.network
        edges = passes.pushing.where(passes.driving(durations, early))
        self.edges = edges.where(np.argsort(edges.target, kind="stable"))
        self._offsets = np.searchsorted(self.edges.target, np.arange(len(network.nodes.task) + 1))

    def drivers(self, node: int) -> Ints:
        return self.edges.source[self._offsets[node] : self._offsets[node + 1]]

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
        nodes, edges = self._network.nodes, self.edges
        source, target = (ends[~nodes.done[edges.source]] for ends in (edges.source, edges.target))
        best_first = np.lexsort((source, -nodes.level[source]))
        driven, first = np.unique(target[best_first], return_index=True)
        driver = np.full(len(nodes.task), -1, dtype=np.int64)
        driver[driven] = source[best_first[first]]
        return driver
