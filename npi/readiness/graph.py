"""The one graph: a program's tasks, with its criteria, axis exits, sign-offs and gates as further tasks."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from hashlib import sha256
from typing import Any

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.model.bugs.bug import BlockingBug
from npi.model.formatting import with_article
from npi.model.nodes.kinds import NODE_KINDS
from npi.model.nodes.milestones import GateNode
from npi.model.nodes.node import PhaseGraph, PhaseState, links_from
from npi.model.nodes.task_index import TaskIndex, index_tasks
from npi.model.plan.graph_ids import axis_node, criterion_node, gate_node
from npi.model.plan.identities import joined
from npi.model.plan.links import Link
from npi.model.plan.tasks import Plan, Task
from npi.model.program.criteria import Verdict
from npi.model.program.program import Phase, Program


@dataclass(frozen=True)
class Graph:
    plan: Plan
    """The program's tasks in their order, then the other nodes."""
    unestimated: Mapping[str, str]
    """Nodes that need time but have no estimate, each with the reason."""
    open_tasks: Mapping[tuple[str | None, str | None], int]
    """The number unfinished, for each axis and phase that has any task."""
    index: TaskIndex
    not_due: Set[str]
    """The criteria that nobody is expected to have met yet."""
    unfit: Mapping[str, str] = field(default_factory=dict)
    """With servers: the tasks that can never fit, each with the reason. They are `unestimated` too."""


class _DatedProgram(Program):
    days: Mapping[str, date]

    @property
    def counts_from(self) -> Mapping[str, date]:
        return self.days


def readiness_graph(program: Program, evaluation: ProgramEvaluation, *, like: Graph | None = None) -> Graph:
    """`like` is any earlier graph. It never changes the result, but saves reading every task."""
    index = index_tasks(program.tasks, like.index if like else None)
    open_ids = _open_nodes(program, evaluation, index)
    nodes: list[Task] = []
    unestimated: dict[str, str] = {}
    counts_from, not_due = dict(evaluation.stated.days), set[str]()
    for criterion in program.criteria:  # their verdicts already allow for the day of their definition
        counts_from.pop(criterion_node(criterion.id), None)
    previous: list[str] = []
    carried: list[Link] = []
    for gate in evaluation.gates:
        phase, exited = gate.phase, gate.state == "exited"
        is_next = gate is evaluation.next_gate
        state = PhaseState(
            program, phase, evaluation.verdicts, gate.signoffs, exited, is_next, evaluation.time_left
        )
        graph = PhaseGraph(state, index, open_ids, nodes, unestimated, counts_from, not_due)
        for kind in NODE_KINDS:
            kind.add_to(graph)
        if exited:
            nodes.append(_gate_node(phase, actual_finish=gate.exited_on or program.start))
            cells = (cell for cell in index.work if cell[0] == phase.id and index.open_by_cell[cell])
            tasks = (name for cell in cells for name in index.work[cell])
            why = f"unfinished {phase.name} work is carried over to the next gate"
            carried += links_from((name for name in tasks if name in index.open_details), why)
        else:
            why = f"{with_article(phase.name)} task feeds the {phase.name} gate"
            own = index.links_from_work((phase.id, None), why)
            after = (*graph.gate_inputs, *own, *links_from(previous, "gates close in order"), *carried)
            nodes.append(_gate_node(phase, after=after, deadline=phase.deadline))
            carried = []
        previous = [gate_node(phase.id)]
    left = {(axis, phase): index.open_by_cell[phase, axis] for phase, axis in index.work}
    fields: dict[str, Any] = {
        **vars(program),
        "tasks": joined(program.tasks, tuple(nodes)),
        "days": counts_from,
    }
    return Graph(_DatedProgram.model_construct(**fields), unestimated, left, index, not_due)


def _gate_node(phase: Phase, **fields: Any) -> GateNode:
    return GateNode.unchecked(
        id=gate_node(phase.id), name=f"{phase.name} gate", kind="milestone", phase=phase.id, **fields
    )


def schedule_inputs_key(evaluation: ProgramEvaluation) -> Hashable:
    """The parts of an evaluation that the graph reads. Results that change no state leave it equal."""
    return (
        tuple(
            (name, each.state, each.unresolved_failure, each.since, each.restated, _awaited_bugs(each))
            for name, each in evaluation.verdicts.items()
        ),
        tuple((gate.state == "exited", gate.exited_on, repr(gate.conditions)) for gate in evaluation.gates),
        tuple(
            (each.state, each.approved_at, repr(each.vetoes))
            for gate in evaluation.gates
            for each in gate.signoffs
        ),
        evaluation.committed_phase,
        tuple((node, *(each[:3] for each in left)) for node, left in evaluation.time_left.items()),
        evaluation.stated.version,
    )


def _awaited_bugs(verdict: Verdict) -> Hashable:
    return (_digest(verdict.bugs), _digest(verdict.fixes), verdict.fixed) if verdict.needs_rework else ()


@lru_cache(maxsize=64)  # each status prints the key, and there may be hundreds of bugs
def _digest(bugs: tuple[BlockingBug, ...]) -> str:
    return sha256(repr(bugs).encode()).hexdigest()


def _open_nodes(program: Program, evaluation: ProgramEvaluation, index: TaskIndex) -> set[str]:
    """The summaries, criteria, axis exits and gates that are unfinished, or that follow an unfinished one."""
    exited = {gate.phase.id for gate in evaluation.gates if gate.state == "exited"}
    found = index.open_summaries()
    found.update(gate_node(phase.id) for phase in program.phases if phase.id not in exited)
    found.update(axis_node(axis, phase) for phase, axis in index.open_by_cell if phase and axis)
    followers: dict[str, list[str]] = defaultdict(list)
    for criterion in program.criteria:
        node = criterion_node(criterion.id)
        if criterion.phase not in exited and not evaluation.verdicts[criterion.id].satisfied:
            found.add(node)
        for link in criterion.after:
            followers[link.predecessor].append(node)
        if criterion.axis:
            followers[node].append(axis_node(criterion.axis, criterion.phase))
    unvisited = [node for node in followers if node in found or node in index.open_details]
    while unvisited:
        reached = set(followers.get(unvisited.pop(), ())) - found
        found |= reached
        unvisited += reached
    return found
