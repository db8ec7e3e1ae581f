"""Driving links: those that set a task's date, and the chains that they form."""

from functools import cached_property

import numpy as np

from npi.schedule.network import Flags, Role
from npi.schedule.passes import Passes, Times
from npi.schedule.worktime import Ints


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
        hubs = np.flatnonzero(nodes.role == Role.HUB)
        from_hubs = np.flatnonzero(np.isin(edges.source, hubs))
        for edge in from_hubs[np.argsort(-nodes.level[edges.source[from_hubs]], kind="stable")]:
            reaches_a_task[edges.source[edge]] |= reaches_a_task[edges.target[edge]]
        driving = np.zeros(sum(len(task.after) for task in self._network.tasks), dtype=np.bool_)
        driving[edges.link[(edges.link >= 0) & reaches_a_task[edges.target]]] = True
        return driving

    def chain_to(self, end: int) -> list[int]:
        """Unfinished tasks, first to last. A tie goes to the longer chain, then to the task listed first."""
        nodes = self._network.nodes
        chain, node = [], end
        while not nodes.done[node]:
            if nodes.role[node] == Role.WORK:
                chain.append(node)
            drivers = [driver for driver in self.drivers(node).tolist() if not nodes.done[driver]]
            if not drivers:
                break
            node = min(drivers, key=lambda driver: (-nodes.level[driver], driver))
        return chain[::-1]
