"""The one graph: a program's tasks, with its criteria, axis exits, sign-offs and gates as further tasks."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from propcache.api import cached_property

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.gates import Gate
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import with_article
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.graph_ids import axis_node, criterion_node, gate_node, signoff_node, veto_node
from npi.model.plan.links import Link
from npi.model.plan.tasks import Plan, Task
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program


@dataclass(frozen=True)
class Graph:
    plan: Plan
    """The program's tasks in their order, then the other nodes."""
    unestimated: Mapping[str, str]
    """Nodes that need time but have no estimate, each with the reason."""
    open_tasks: Mapping[tuple[str | None, str | None], int]
    """The number unfinished, for each axis and phase that has any task."""


def readiness_graph(program: Program, evaluation: ProgramEvaluation) -> Graph:
    return _Builder(program, evaluation).graph()


def schedule_inputs_key(evaluation: ProgramEvaluation) -> Hashable:
    """All of a standing that the graph is built from: new results that change no state leave it equal."""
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
    """The tasks, criteria, axis exits and gates that are not behind us, or that follow one that is not."""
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


class _Builder:
    def __init__(self, program: Program, evaluation: ProgramEvaluation) -> None:
        self.program, self.evaluation = program, evaluation
        self.nodes: list[Task] = []
        self.unestimated: dict[str, str] = {}
        details = _details(program)
        self.work = _work_of(details)
        self.open = _open_nodes(program, evaluation, details, self.work)
        """Sign-offs and vetoes join it as they are added."""

    @cached_property
    def active(self) -> set[str]:
        return {task.id for task in self.program.tasks if task.active}

    def graph(self) -> Graph:
        carried: list[Link] = []
        before = None
        for gate in self.evaluation.gates:
            inputs = self._add_phase(gate)
            if gate.state == "exited":
                self.nodes.append(_gate_task(gate, actual_finish=gate.exited_on or self.program.start))
                carried += self._carried_over(gate)
            else:
                inputs += _links([gate_node(before.phase.id)] if before else [], "gates close in order")
                self.nodes.append(_gate_task(gate, after=(*inputs, *carried), deadline=gate.phase.deadline))
                carried = []
            before = gate
        nodes = (*self.program.tasks, *self.nodes)
        left = {
            (axis, phase): len(self.open.intersection(names)) for (phase, axis), names in self.work.items()
        }
        return Graph(self.program.model_copy(update={"tasks": nodes}), self.unestimated, left)

    def _carried_over(self, gate: Gate) -> list[Link]:
        tasks = (name for (phase, _), names in self.work.items() if phase == gate.phase.id for name in names)
        why = f"unfinished {gate.phase.name} work is carried over to the next gate"
        return _links((name for name in tasks if name in self.open), why)

    def _add_phase(self, gate: Gate) -> list[Link]:
        """Adds all that leads to the gate, and returns its links."""
        phase, name = gate.phase.id, gate.phase.name
        judged: dict[str | None, list[str]] = defaultdict(list)
        for criterion in self.program.criteria:
            if criterion.phase == phase:
                judged[criterion.axis].append(self._add_criterion(criterion, gate))
        reviewed = _links(judged[None], f"{with_article(name)} criterion feeds the {name} gate")
        for axis in self.program.axes:
            why = f"{axis.title} work and criteria of {name} feed that axis's exit"
            after = _links([*self.work.get((phase, axis.id), ()), *judged[axis.id]], why)
            node = self._add(
                axis_node(axis.id, phase), f"{axis.title} exits {name}", ZERO, after, phase, axis.id
            )
            reviewed += _links([node] if after else [], f"every axis exit of {name} feeds the {name} gate")
        signoffs = [
            self._add_signoff(each, gate, reviewed) for each in gate.signoffs if gate.state != "exited"
        ]
        return [
            *(_links(signoffs, f"the {name} gate waits for every sign-off") or reviewed),
            *_links(self.work.get((phase, None), ()), f"{with_article(name)} task feeds the {name} gate"),
        ]

    def _add_criterion(self, criterion: Criterion, gate: Gate) -> str:
        node, verdict = criterion_node(criterion.id), self.evaluation.verdicts[criterion.id]
        length: Duration | None = ZERO
        if gate.state != "exited" and not verdict.satisfied:
            if verdict.needs_rework:
                length, lack = criterion.rework, "has failed and states no rework time"
            elif verdict.state == "stale" or not self._waits(criterion.after):
                length, lack = criterion.rerun, "is due and states no rerun time"
                if (
                    verdict.state == "missing"
                    and not criterion.after
                    and gate is not self.evaluation.next_gate
                ):
                    length = length or ZERO  # nothing says that a later phase's criterion is due yet
            if length is None:
                self.unestimated[node] = f"{criterion.title} {lack}"
        return self._add(
            node,
            criterion.title,
            length or ZERO,
            criterion.after,
            criterion.phase,
            criterion.axis,
            criterion.owner,
        )

    def _add_signoff(self, signoff: SignOff, gate: Gate, reviewed: list[Link]) -> str:
        group, phase = signoff.group, gate.phase
        node, owner = signoff_node(group.id, phase.id), next(iter(group.signers), None)
        after = list(reviewed)
        if signoff.vetoes:
            after += _links(
                [self._add_veto(signoff, gate, owner)], "a group signs off once its veto is lifted"
            )
        if signoff.state != "approved":
            self.open.add(node)
        length = ZERO if signoff.state == "approved" else group.review or ZERO
        return self._add(node, f"{group.title} signs off {phase.name}", length, after, phase.id, None, owner)

    def _add_veto(self, signoff: SignOff, gate: Gate, owner: str | None) -> str:
        group, node = signoff.group, veto_node(signoff.group.id, gate.phase.id)
        self.open.add(node)
        tasks = [name for veto in signoff.vetoes for name in veto.tasks if name in self.active]
        if any(not veto.estimate and self.open.isdisjoint(veto.tasks) for veto in signoff.vetoes):
            self.unestimated[node] = f"The veto by {group.title} has no estimate"
        length = max((veto.estimate or ZERO for veto in signoff.vetoes), key=self._weeks)
        after = _links(tasks, "the veto names this task")
        return self._add(node, f"{group.title} lifts its veto", length, after, gate.phase.id, None, owner)

    def _weeks(self, length: Duration) -> float:
        """A measure by which elapsed and working time can be compared."""
        per_day = self.program.minutes_per_day
        return length.minutes(per_day) / Duration(1, "w", length.elapsed).minutes(per_day)

    def _add(
        self,
        node: str,
        name: str,
        length: Duration,
        links: Iterable[Link],
        phase: str,
        axis: str | None = None,
        owner: str | None = None,
    ) -> str:
        after = tuple(links)
        if self._waits(after):
            self.open.add(node)
        done = None if node in self.open else 100
        self.nodes.append(
            Task.model_construct(
                id=node,
                name=name,
                estimate=length,
                after=after,
                phase=phase,
                axis=axis,
                owner=owner,
                percent_complete=done,
            )
        )
        return node

    def _waits(self, links: Iterable[Link]) -> bool:
        return any(link.predecessor in self.open for link in links)


def _gate_task(
    gate: Gate, after: tuple[Link, ...] = (), deadline: date | None = None, actual_finish: date | None = None
) -> Task:
    return Task.model_construct(
        id=gate_node(gate.phase.id),
        name=f"{gate.phase.name} gate",
        kind="milestone",
        phase=gate.phase.id,
        after=after,
        deadline=deadline,
        actual_finish=actual_finish,
    )


def _links(predecessors: Iterable[str], why: str) -> list[Link]:
    return [Link(predecessor, "FS", ZERO, why) for predecessor in predecessors]
