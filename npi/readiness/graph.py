"""The one graph: a program's tasks, with its criteria, axis exits, sign-offs and gates as further tasks."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.model.formatting import with_article
from npi.model.nodes.kinds import NODE_KINDS
from npi.model.nodes.milestones import GateNode
from npi.model.nodes.node import PhaseGraph, PhaseState, links_from
from npi.model.plan.graph_ids import axis_node, criterion_node, gate_node
from npi.model.plan.links import Link
from npi.model.plan.tasks import Plan, Task
from npi.model.program.program import Phase, Program


@dataclass(frozen=True)
class Graph:
    plan: Plan
    """The program's tasks in their order, then the other nodes."""
    unestimated: Mapping[str, str]
    """Nodes that need time but have no estimate, each with the reason."""
    open_tasks: Mapping[tuple[str | None, str | None], int]
    """The number unfinished, for each axis and phase that has any task."""


def readiness_graph(program: Program, evaluation: ProgramEvaluation) -> Graph:
    details = _details(program)
    work = _work_of(details)
    open_ids = _open_nodes(program, evaluation, details, work)
    nodes: list[Task] = []
    unestimated: dict[str, str] = {}
    previous: list[str] = []
    carried: list[Link] = []
    for gate in evaluation.gates:
        phase, exited = gate.phase, gate.state == "exited"
        is_next = gate is evaluation.next_gate
        state = PhaseState(program, phase, evaluation.verdicts, gate.signoffs, exited, is_next)
        graph = PhaseGraph(state, work, open_ids, nodes, unestimated)
        for kind in NODE_KINDS:
            kind.add_to(graph)
        if exited:
            nodes.append(_gate_node(phase, actual_finish=gate.exited_on or program.start))
            tasks = (name for (each, _), names in work.items() if each == phase.id for name in names)
            why = f"unfinished {phase.name} work is carried over to the next gate"
            carried += links_from((name for name in tasks if name in open_ids), why)
        else:
            why = f"{with_article(phase.name)} task feeds the {phase.name} gate"
            own = links_from(work.get((phase.id, None), ()), why)
            after = (*graph.gate_inputs, *own, *links_from(previous, "gates close in order"), *carried)
            nodes.append(_gate_node(phase, after=after, deadline=phase.deadline))
            carried = []
        previous = [gate_node(phase.id)]
    left = {(axis, phase): len(open_ids.intersection(names)) for (phase, axis), names in work.items()}
    return Graph(program.model_copy(update={"tasks": (*program.tasks, *nodes)}), unestimated, left)


def _gate_node(phase: Phase, **fields: Any) -> GateNode:
    return GateNode.model_construct(
        id=gate_node(phase.id), name=f"{phase.name} gate", kind="milestone", phase=phase.id, **fields
    )


def schedule_inputs_key(evaluation: ProgramEvaluation) -> Hashable:
    """The parts of an evaluation that the graph reads. Results that change no state leave it equal."""
    return (
        tuple((name, each.state, each.unresolved_failure) for name, each in evaluation.verdicts.items()),
        tuple((gate.state == "exited", gate.exited_on, repr(gate.conditions)) for gate in evaluation.gates),
        tuple((each.state, repr(each.vetoes)) for gate in evaluation.gates for each in gate.signoffs),
    )


def unfinished_tasks(program: Program) -> set[str]:
    """The ids of active tasks with work left, and of the summaries above them."""
    return _unfinished(program, _details(program))


def _details(program: Program) -> list[Task]:
    active = [task for task in program.tasks if task.active]
    summaries = {task.parent for task in active}
    return [task for task in active if task.id not in summaries]


def _unfinished(program: Program, details: list[Task]) -> set[str]:
    left = [task for task in details if not task.finished]
    above = {task.parent for task in left if task.parent}
    unfinished = {task.id for task in left}
    parents = {task.id: task.parent for task in program.tasks} if above else {}
    while above:
        unfinished |= above
        above = {parent for name in above if (parent := parents.get(name))} - unfinished
    return unfinished


_Work = Mapping[tuple[str | None, str | None], list[str]]
"""The ids of the active detail tasks, by phase and axis."""


def _work_of(details: list[Task]) -> _Work:
    work: dict[tuple[str | None, str | None], list[str]] = defaultdict(list)
    for task in details:
        if task.phase:
            work[task.phase, task.axis].append(task.id)
    return dict(work)


def _open_nodes(
    program: Program, evaluation: ProgramEvaluation, details: list[Task], work: _Work
) -> set[str]:
    """The tasks, criteria, axis exits and gates that are unfinished, or that follow an unfinished one."""
    exited = {gate.phase.id for gate in evaluation.gates if gate.state == "exited"}
    found = _unfinished(program, details)
    found.update(gate_node(phase.id) for phase in program.phases if phase.id not in exited)
    for (phase, axis), names in work.items():
        if phase and axis and not found.isdisjoint(names):
            found.add(axis_node(axis, phase))
    followers: dict[str, list[str]] = defaultdict(list)
    for criterion in program.criteria:
        node = criterion_node(criterion.id)
        if criterion.phase not in exited and not evaluation.verdicts[criterion.id].satisfied:
            found.add(node)
        for link in criterion.after:
            followers[link.predecessor].append(node)
        if criterion.axis:
            followers[node].append(axis_node(criterion.axis, criterion.phase))
    unvisited = [node for node in followers if node in found]
    while unvisited:
        reached = set(followers.get(unvisited.pop(), ())) - found
        found |= reached
        unvisited += reached
    return found
