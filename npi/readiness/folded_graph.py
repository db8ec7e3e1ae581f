"""The one graph, folded into few enough boxes to draw, whatever the size of the plan."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import networkx as nx
import numpy as np
from propcache.api import cached_property

from npi.model.nodes.node import Node
from npi.model.nodes.task_index import Cell
from npi.model.plan.graph_ids import axis_node, criterion_node, gate_node, signoff_node
from npi.model.plan.worktime import Ints
from npi.model.program.criteria import WORST_FIRST
from npi.readiness.assessment import Assessment
from npi.schedule.cpm.schedule import Days
from npi.schedule.network.network import SERVER_LINK, Flags, Role

TASKS = "tasks"
MOST_OF_A_KIND = {"bug": 3, "criterion": 7, "veto": 5, "signoff": 10}
"""In one axis and phase. The rest share a box."""


@dataclass
class Box:
    """One node, or several things of one kind. Numbers are positions in the schedule."""

    id: str
    kind: str
    """A node's id prefix without its colon, or TASKS."""
    cell: Cell
    node: int | None = None
    folded: list[int] = field(default_factory=list)
    """The tasks of a criterion or veto, or all that a shared box stands for."""


class Neighbour(NamedTuple):
    number: int
    drives: bool
    """This link sets the date of the later of the two."""
    by_servers: bool


class FoldedGraph:
    """A criterion holds the tasks that it names, and those of its axis and phase that lead to them.

    Each other task with a phase is in the TASKS box of its axis and phase.
    """

    def __init__(self, assessment: Assessment, phase_id: str | None) -> None:
        """`phase_id` is the gate whose driving path must show."""
        self.assessment, self._schedule = assessment, assessment.schedule
        self._network, self._count = self._schedule.network, len(self._schedule.tasks)
        self.path = list(map(self._schedule.position, assessment.path_to(phase_id) if phase_id else ()))
        self.boxes: dict[str, Box] = {}
        """In the order in which they are drawn: a box comes after those that it waits for."""
        self._homes: dict[int, str] = {}
        self._work = {
            cell: list(map(self._network.index.__getitem__, names))
            for cell, names in assessment.graph.index.work.items()
        }
        self._cell_numbers = {cell: number for number, cell in enumerate(self._work)}
        self._cell_of = np.full(self._count, -1)
        for cell, numbers in self._work.items():
            self._cell_of[numbers] = self._cell_numbers[cell]
        self._within: dict[Cell, nx.DiGraph[int]] = {}
        self._ranks = _ranks(assessment)
        self._nodes, self._named = self._node_graph()
        self._add_nodes()
        self.path_boxes = self._place_path()
        """The box of each step of `path`."""

    def home(self, number: int) -> str | None:
        """The box that shows that task or node. A task with no phase may have none."""
        if number in self._homes or self._cell_of[number] < 0:
            return self._homes.get(number)
        task = self._schedule.tasks[number]
        return _tasks_id((task.phase, task.axis))

    def links(self) -> list[tuple[str, str]]:
        """Between boxes, without those of tasks to other tasks and to criteria."""
        pairs = [(self._homes[a], self._homes[b]) for a, b in self._nodes.edges if a in self._homes]
        pairs += (
            (box.id, _exit_id(box.cell))
            for box in self.boxes.values()
            if box.kind == TASKS and box.cell in self._work
        )
        return [(a, b) for a, b in dict.fromkeys(pairs) if a != b and b in self.boxes]

    def ties(self) -> list[tuple[str, str]]:
        """Rework, vetoes and bugs that are as critical as `path`, each with the box where it joins."""
        if not self.path:
            return []
        edges, task_of, done = (
            self._schedule.driving.edges,
            self._network.nodes.task,
            self._network.nodes.done,
        )
        critical = (self.floats <= 0)[task_of] & ~done
        edges = edges.where(critical[edges.source] & critical[edges.target])
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(self.path)
        graph.add_edges_from(zip(edges.target.tolist(), edges.source.tolist(), strict=True))
        joins = nx.voronoi_cells(graph, set(self.path))
        return [
            (self._homes[number], box)
            for step, box in zip(self.path, self.path_boxes, strict=True)
            for number in sorted(n for n in joins[step] - {step} if n in self._nodes)
            if self._node(number).causes_waiting and self._schedule.durations[number]
        ]

    @cached_property
    def floats(self) -> Days:
        """By task or node: working days to the end of `path`, which must not be empty."""
        return self._schedule.float_days_to(self._schedule.tasks[self.path[-1]].id)

    def related(self, before: Iterable[Neighbour], after: Iterable[Neighbour]) -> set[str]:
        """The boxes of the nodes among those neighbours, and of all the nodes beyond them."""
        found: set[int] = set()
        for graph, neighbours in ((self._nodes.reverse(copy=False), before), (self._nodes, after)):
            found.update(*nx.bfs_layers(graph, [each.number for each in neighbours if each.number in graph]))
        return {self._homes[number] for number in found if number in self._homes}

    def waits_for(self, numbers: Sequence[int], tasks: Sequence[int] = ()) -> list[Neighbour]:
        """What they wait for, and what `tasks`, which are folded into them, still wait for."""
        ends = self._network.edges.target, self._network.edges.source
        own = self._neighbours(numbers, *ends)
        known, finished = {each.number for each in own}, self._network.finished
        outside = self._neighbours(tasks, *ends)
        further = (each for each in outside if each.number not in known and not finished[each.number])
        return [*own, *(each._replace(drives=False) for each in further)]

    def followers(self, numbers: Sequence[int]) -> list[Neighbour]:
        return self._neighbours(numbers, self._network.edges.source, self._network.edges.target)

    def tasks_of(self, nodes: Sequence[int], cell: Cell) -> list[int]:
        """The detail tasks that those nodes name, and those of the cell that lead to them."""
        named = self._marked([task for node in nodes for task in self._named.get(node, ())])
        if not named.any():
            return []
        parent = self._network.parent
        for children in reversed(self._network.children_by_level):
            named[children] |= named[parent[children]]
        graph = self._links_within(cell)
        starts = [number for number in np.flatnonzero(named).tolist() if number in graph]
        reached = (n for layer in nx.bfs_layers(graph, starts) for n in layer if n < self._count)
        own = self._marked(list(reached)) & (self._cell_of == self._cell_numbers.get(cell, -2))
        return list(np.flatnonzero((named | own) & ~self._network.summary).tolist())

    def _marked(self, numbers: Sequence[int]) -> Flags:
        marked = np.zeros(self._count, dtype=np.bool_)
        marked[list(numbers)] = True
        return marked

    def _links_within(self, cell: Cell) -> "nx.DiGraph[int]":
        """From each task of the cell to what it waits for there. Links through summaries count."""
        if cell not in self._within:
            nodes, edges = self._network.nodes, self._network.edges
            inside = (self._cell_of == self._cell_numbers.get(cell, -2)) | self._network.summary
            inside = inside[nodes.task]
            kept = inside[edges.source] & inside[edges.target] & (edges.link != SERVER_LINK)
            # A summary's hubs stay apart from it, or each of its tasks would lead to all the others.
            ends = np.where(nodes.role == Role.ACTUAL_START, nodes.task, np.arange(len(nodes.task)))
            pairs = zip(ends[edges.target[kept]].tolist(), ends[edges.source[kept]].tolist(), strict=True)
            graph: nx.DiGraph[int] = nx.DiGraph()
            graph.add_edges_from(pairs)
            self._within[cell] = graph
        return self._within[cell]

    def _node_graph(self) -> "tuple[nx.DiGraph[int], dict[int, list[int]]]":
        """The links between nodes, and the tasks that each criterion or veto names."""
        network = self._network
        numbers = np.flatnonzero(~network.is_task).tolist()
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(numbers)
        sources, targets = network.nodes.task[network.edges.source], network.nodes.task[network.edges.target]
        holds = self._marked([number for number in numbers if self._node(number).protects_work])
        declared, from_task = network.edges.link >= 0, network.is_task[sources]
        between, naming = (
            declared & ~from_task & ~network.is_task[targets],
            declared & from_task & holds[targets],
        )
        graph.add_edges_from(zip(sources[between].tolist(), targets[between].tolist(), strict=True))
        named = defaultdict(list)
        for task, node in zip(sources[naming].tolist(), targets[naming].tolist(), strict=True):
            named[node].append(task)
        return graph, named

    def _node(self, number: int) -> Node:
        return cast(Node, self._schedule.tasks[number])

    def _add_nodes(self) -> None:
        ordered = list(nx.lexicographical_topological_sort(self._nodes))
        groups: dict[tuple[str, Cell], list[int]] = defaultdict(list)
        for number in ordered:
            node = self._node(number)
            kind = node.id_prefix.rstrip(":")
            # A bug stands beside its criterion, whichever axis the tracker gives it.
            place = self._node(min(self._nodes[number], default=number)) if kind == "bug" else node
            if kind != "axis" or node.after or self._nodes.out_degree(number):
                groups[kind, (place.phase, place.axis)].append(number)
        boxes = [box for (kind, cell), numbers in groups.items() for box in self._boxes(kind, cell, numbers)]
        place_of = {number: position for position, number in enumerate(ordered)}
        for box in sorted(boxes, key=lambda box: len(ordered) if box.node is None else place_of[box.node]):
            self.boxes[box.id] = box
            self._homes.update(dict.fromkeys(box.folded if box.node is None else [box.node], box.id))
        self._fold_tasks()

    def _boxes(self, kind: str, cell: Cell, numbers: list[int]) -> Iterator[Box]:
        most = MOST_OF_A_KIND.get(kind, len(numbers))
        if len(numbers) > most + 1:
            numbers = sorted(numbers, key=self._urgency)
            yield Box(f"{_exit_id(cell)}:{kind}", kind, cell, None, numbers[most:])
            numbers = numbers[:most]
        for number in numbers:
            yield Box(self._node(number).id, kind, cell, number, self.tasks_of([number], cell))

    def _urgency(self, number: int) -> tuple[bool, float, int]:
        """The driving path first; then the worst state; then what ends last."""
        finish = int(self._schedule.early_dates.finish[number])
        return number not in self.path, self._ranks.get(self._node(number).id, 0), -finish

    def _fold_tasks(self) -> None:
        for box in [each for each in self.boxes.values() if each.kind == "criterion"]:
            tasks = self.tasks_of(box.folded, box.cell) if box.node is None else box.folded
            own = self._cell_numbers.get(box.cell)
            for number, cell in zip(tasks, self._cell_of[tasks].tolist(), strict=True):
                if cell in (own, -1):
                    self._homes.setdefault(number, box.id)
        for cell, numbers in self._work.items():
            if others := [number for number in numbers if number not in self._homes]:
                self.boxes[_tasks_id(cell)] = Box(_tasks_id(cell), TASKS, cell, None, others)

    def _place_path(self) -> list[str]:
        """A driving task shows in a criterion only if that criterion drives the date too."""
        placed: list[str] = []
        holder, held = None, set[int]()
        for number in reversed(self.path):
            task = self._schedule.tasks[number]
            if not task.is_task:
                holder = self.boxes.get(self._homes.get(number, ""), holder)
                held = set(holder.folded if holder else ())
            assert holder is not None  # the path ends with a gate
            if not task.is_task or number in held:
                placed.append(holder.id)
                continue
            cell = task.phase or holder.cell[0], task.axis
            box = self.boxes.setdefault(_tasks_id(cell), Box(_tasks_id(cell), TASKS, cell))
            if not task.phase or self.home(number) != box.id:
                box.folded.append(number)
                self._homes[number] = box.id
            placed.append(box.id)
        return placed[::-1]

    def _neighbours(self, numbers: Sequence[int], near: Ints, far: Ints) -> list[Neighbour]:
        """A task has the links of the summaries above it too."""
        network, own = self._network, self._marked(numbers)
        for children in network.children_by_level:
            own[network.parent[children[own[children]]]] = True
        edges, task_of = network.edges, network.nodes.task
        crossing = own[task_of[near]] & ~own[task_of[far]]
        linked = set(task_of[far[crossing & (edges.link >= 0)]].tolist())
        waiting = set(task_of[far[crossing & (edges.link == SERVER_LINK)]].tolist())
        driving = self._schedule.driving.edges
        driving = driving.where(~network.nodes.done[driving.source])
        here, there = (
            (driving.target, driving.source) if near is edges.target else (driving.source, driving.target)
        )
        drivers = set(task_of[there[own[task_of[here]]]].tolist())
        return [Neighbour(n, n in drivers, n not in linked) for n in sorted(linked | waiting)]


def _exit_id(cell: Cell) -> str:
    phase, axis = cell
    return axis_node(axis, phase or "") if axis else gate_node(phase or "")


def _tasks_id(cell: Cell) -> str:
    """No task can have it, since it begins like a node's."""
    return f"{_exit_id(cell)}:{TASKS}"


def _ranks(assessment: Assessment) -> dict[str, float]:
    """Lower is worse. Nodes of other kinds have 0."""
    not_due, evaluation = assessment.graph.not_due, assessment.evaluation
    ranks = {
        criterion_node(name): WORST_FIRST.index(verdict.state) + (criterion_node(name) in not_due) / 2
        for name, verdict in evaluation.verdicts.items()
    }
    for gate in evaluation.gates:
        for each in gate.signoffs:
            order = ("vetoed", "stale", "pending", "approved")
            ranks[signoff_node(each.group.id, gate.phase.id)] = order.index(each.state)
    return ranks
