"""Putting nodes in levels, and explaining a plan that has no order."""

from collections.abc import Iterator, Sequence

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import Ints
from npi.schedule.naming import label
from npi.schedule.network.network import stable_order

_NODES_PER_LEVEL, _FREE_NODES = 40, 200
"""One level in numpy takes as long as that many nodes in Python. The first few levels may be narrower."""
_MAX_SETTLING_ROUNDS = 5


class CycleError(InputError):
    def __init__(self, cycles: Sequence[tuple[Sequence[str], Diagnostic]]) -> None:
        super().__init__(*(diagnostic for _, diagnostic in cycles))
        self.members = [members for members, _ in cycles]
        """The task ids on each cycle, in the order of `diagnostics`."""


def longest_chain_levels(count: int, source: Ints, target: Ints) -> Ints:
    """Each node's distance from a node with no predecessor; -1 on or after a cycle."""
    successors, leaving = target[stable_order(source)], np.bincount(source, minlength=count)
    offsets, waiting = np.append(0, np.cumsum(leaving)), np.bincount(target, minlength=count)
    levels, ready = np.full(count, -1), np.flatnonzero(waiting == 0)
    # A level at a time while that pays, which for a deep and narrow plan is not long.
    level = reached = 0
    while ready.size and reached + _FREE_NODES >= level * _NODES_PER_LEVEL:
        levels[ready], sizes = level, leaving[ready]
        after = successors[np.repeat(offsets[ready + 1] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())]
        np.subtract.at(waiting, after, 1)
        released = np.sort(after[waiting[after] == 0])  # np.unique takes several times as long
        level, reached, ready = level + 1, reached + len(ready), released[np.diff(released, prepend=-1) > 0]
    levels[ready] = level
    if not ready.size:
        return levels
    return _levels_by_node(*(each.tolist() for each in (levels, ready, waiting, successors, offsets)))


def settled_levels(guess: Ints, source: Ints, target: Ints) -> Ints:
    """As `longest_chain_levels`, and quicker if the guess is nearly right.

    Only those levels put each node one above its highest predecessor, and with a cycle none do.
    """
    levels = np.zeros_like(guess)
    np.maximum.at(levels, target, (guess + 1).take(source))
    for _ in range(_MAX_SETTLING_ROUNDS):
        if not (moved := levels != guess).any():
            return levels
        reached = np.zeros_like(moved)
        reached[target[moved.take(source)]] = True
        edges = np.flatnonzero(reached.take(target))
        guess, levels = levels, np.where(reached, 0, levels)
        np.maximum.at(levels, target[edges], guess[source[edges]] + 1)
    return longest_chain_levels(len(guess), source, target)


def _levels_by_node(
    levels: list[int], ready: list[int], waiting: list[int], successors: list[int], offsets: list[int]
) -> Ints:
    # The list grows as it is read, level by level, so a node is released by its deepest predecessor.
    for node in ready:
        for successor in successors[offsets[node] : offsets[node + 1]]:
            waiting[successor] -= 1
            if not waiting[successor]:
                levels[successor] = levels[node] + 1
                ready.append(successor)
    return np.array(levels, dtype=np.int64)


def cycle_error(tasks: Sequence[Task], node_task: Ints, source: Ints, target: Ints) -> CycleError:
    """One cycle from each strongly connected component of the given edges."""
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph(zip(source.tolist(), target.tolist(), strict=True))
    cycles = []
    for component in sorted(nx.strongly_connected_components(graph), key=min):
        first = min(component)
        if len(component) > 1 or graph.has_edge(first, first):
            last = min(component.intersection(graph.predecessors(first)))
            cycle = [tasks[node_task[node]] for node in nx.shortest_path(graph, first, last)]
            message = "These wait for each other in a circle:" + "".join(
                f"\n  {step}" for step in _steps(cycle)
            )
            cycles.append(
                ([task.id for task in cycle], Diagnostic("cycle", message, "Remove one of these links."))
            )
    return CycleError(cycles)


def _steps(cycle: Sequence[Task]) -> Iterator[str]:
    for before, after in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
        link = next((link for link in after.after if link.predecessor == before.id), None)
        if link:
            yield f"{label(after)} waits for {label(before)}" + (f" ({link.why})" if link.why else "")
        elif before.parent == after.id:
            yield f"the summary {label(after)} includes {label(before)}"
        elif after.parent == before.id:
            yield f"{label(after)} inherits the links of its summary {label(before)}"
