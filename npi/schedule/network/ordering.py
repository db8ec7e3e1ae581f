"""Putting nodes in levels, and explaining a plan that has no order."""

from collections.abc import Iterator, Sequence

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import Ints
from npi.schedule.naming import label


class CycleError(InputError):
    def __init__(self, cycles: Sequence[tuple[Sequence[str], Diagnostic]]) -> None:
        super().__init__(*(diagnostic for _, diagnostic in cycles))
        self.members = [members for members, _ in cycles]
        """The task ids on each cycle, in the order of `diagnostics`."""


def longest_chain_levels(count: int, source: Ints, target: Ints) -> Ints:
    """Each node's distance from a node with no predecessor; -1 on or after a cycle."""
    by_source = np.argsort(source, kind="stable")
    if (source < target).all():
        return _levels_in_order(count, source[by_source], target[by_source])
    successors = target[by_source].tolist()
    offsets = np.searchsorted(source[by_source], np.arange(count + 1)).tolist()
    waiting = np.bincount(target, minlength=count).tolist()
    levels = [0] * count
    ready = [node for node in range(count) if not waiting[node]]
    # The list grows as it is read, level by level, so a node is released by its deepest predecessor.
    for node in ready:
        for successor in successors[offsets[node] : offsets[node + 1]]:
            waiting[successor] -= 1
            if not waiting[successor]:
                levels[successor] = levels[node] + 1
                ready.append(successor)
    return np.where(np.array(waiting) > 0, -1, np.array(levels, dtype=np.int64))


def _levels_in_order(count: int, source: Ints, target: Ints) -> Ints:
    """Where every task is listed after its predecessors, one pass over the edges is enough."""
    levels = [0] * count
    for before, after in zip(source.tolist(), target.tolist(), strict=True):
        if levels[after] <= levels[before]:
            levels[after] = levels[before] + 1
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
