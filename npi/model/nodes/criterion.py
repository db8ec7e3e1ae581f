"""An exit criterion as a node. It takes time while its rework or rerun is due."""

from collections.abc import Iterator
from typing import ClassVar

from pydantic import Field

from npi.model.formatting import with_article
from npi.model.nodes.bug import AwaitedBugs, add_bugs
from npi.model.nodes.node import Blocker, Node, Page, PhaseGraph, PhaseState, TimeLeft, links_from
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.graph_ids import criterion_node
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program

_FAULTS = {"failed": "has failed", "missing": "lacks evidence", "stale": "has stale evidence"}


class CriterionNode(Node):
    id_prefix = "criterion:"
    label_prefix = "Criterion: "
    always_shown = False
    protects_work = True
    slip_words: ClassVar = {
        "criterion_failed": ("criterion failed", "failure cleared"),
        "criterion_rerun": ("rerun due", "rerun done"),
    }

    criterion_id: str = Field(exclude=True)
    needs_rework: bool = Field(exclude=True)

    @classmethod
    def add_to(cls, graph: PhaseGraph) -> None:
        state, name = graph.state, graph.state.phase.name
        for criterion in (each for each in state.program.criteria if each.phase == state.phase.id):
            fix = _fix(criterion, graph)
            bugs = add_bugs(state.verdicts[criterion.id], graph)
            fix = _after_bugs(criterion, fix, bugs, graph)
            length, lack = _time_needed(criterion, fix, bugs, graph)
            node = cls.unchecked(
                id=criterion_node(criterion.id),
                name=criterion.title,
                estimate=length or ZERO,
                after=criterion.after
                + links_from(fix.tasks if fix else (), "it fixes the failure")
                + bugs.links,
                phase=criterion.phase,
                axis=criterion.axis,
                owner=criterion.owner,
                criterion_id=criterion.id,
                needs_rework=state.verdicts[criterion.id].needs_rework,
            )
            graph.axis_inputs[criterion.axis].append(graph.add(node))
            _count_down(node, criterion, fix, graph)
            if length is None:
                graph.unestimated[node.id] = f"“{criterion.title}” {lack}"
        why = f"{with_article(name)} criterion feeds the {name} gate"
        graph.gate_inputs += links_from(graph.axis_inputs[None], why)

    @classmethod
    def blockers(cls, state: PhaseState) -> Iterator[Blocker]:
        criteria = [each for each in state.program.criteria if each.phase == state.phase.id]
        for verdict_state, fault in _FAULTS.items():
            for criterion in criteria:
                if (verdict := state.verdicts[criterion.id]).state == verdict_state:
                    owners = state.program.axis(criterion.axis).owners if criterion.axis else ()
                    yield Blocker(
                        criterion_node(criterion.id),
                        f"“{criterion.title}” {fault}: {verdict.summary}",
                        criterion.owner or ", ".join(owners),
                        _page(criterion.id),
                        verdict.state,
                        criterion.title,
                        verdict.summary,
                        counted=True,
                    )

    @classmethod
    def link_targets(cls, program: Program) -> Iterator[str]:
        return (criterion_node(criterion.id) for criterion in program.criteria)

    @property
    def page(self) -> Page:
        return _page(self.criterion_id)

    @property
    def work_title(self) -> str:
        return f"{'Rework' if self.needs_rework else 'Rerun'}: {self.title}"

    @property
    def overdue_text(self) -> str:
        return f"The {'rework' if self.needs_rework else 'rerun'} of “{self.title}” is overdue"

    @property
    def overdue_remedy(self) -> str:
        return super().overdue_remedy if self.needs_rework else "add its results"

    @property
    def slip_cause(self) -> str:
        return "criterion_failed" if self.needs_rework else "criterion_rerun"

    @property
    def causes_waiting(self) -> bool:
        return self.needs_rework


def _page(criterion_id: str) -> Page:
    return Page("criteria", {"criterion": criterion_id})


def _fix(criterion: Criterion, graph: PhaseGraph) -> TimeLeft | None:
    """What its owner has said since it failed, without the tasks that have left the plan."""
    for stated in () if graph.state.exited else graph.state.time_left.get(criterion_node(criterion.id), ()):
        tasks = tuple(name for name in stated.tasks if name in graph.tasks.active)
        if (tasks or stated.length) and graph.state.verdicts[criterion.id].restated:
            return stated._replace(tasks=tasks)
    return None


def _after_bugs(
    criterion: Criterion, fix: TimeLeft | None, bugs: AwaitedBugs, graph: PhaseGraph
) -> TimeLeft | None:
    """Once the bug that fixed the failure has closed, the rerun runs from that day."""
    fixed = graph.state.verdicts[criterion.id].fixed
    if fixed is None or bugs.dated or (fix and (fix.tasks or fix.time > fixed)):
        return fix
    return TimeLeft(fixed.astimezone(graph.state.program.zone).date(), criterion.rerun, (), fixed)


def _count_down(node: CriterionNode, criterion: Criterion, fix: TimeLeft | None, graph: PhaseGraph) -> None:
    state, verdict = graph.state, graph.state.verdicts[criterion.id]
    if state.exited or verdict.satisfied:
        if state.program.updates and (verdict.since or node.id in graph.open):
            graph.count_from(node, *filter(None, [verdict.since]))
    elif _not_due(criterion, graph):
        graph.not_due.add(node.id)
    elif node.estimate and node.estimate.amount:
        followed = {link.predecessor for link in criterion.after}
        met = (
            each.since
            for name, each in state.verdicts.items()
            if criterion_node(name) in followed and each.satisfied
        )
        graph.count_from(node, fix.since if fix else verdict.since, *met)


def _not_due(criterion: Criterion, graph: PhaseGraph) -> bool:
    """One that names nothing to follow is due once its phase is next, and the phase's work is done."""
    state, verdict = graph.state, graph.state.verdicts[criterion.id]
    if verdict.state != "missing" or verdict.needs_rework:
        return False
    if criterion.after:
        return graph.waits(criterion.after)
    own = criterion.phase, criterion.axis
    cells = (
        [own]
        if criterion.axis and own in graph.tasks.work
        else [cell for cell in graph.tasks.work if cell[0] == criterion.phase]
    )
    return not state.is_next or any(cell in graph.tasks.open_by_cell for cell in cells)


def _time_needed(
    criterion: Criterion, fix: TimeLeft | None, bugs: AwaitedBugs, graph: PhaseGraph
) -> tuple[Duration | None, str]:
    """The length, and what to say if the criterion does not state it."""
    verdict = graph.state.verdicts[criterion.id]
    if graph.state.exited or verdict.satisfied:
        return ZERO, ""
    if bugs.dated:
        return criterion.rerun or ZERO, ""
    if fix and (fix.tasks or not fix.length):
        waits = any(map(graph.is_open, fix.tasks))
        return criterion.rerun or (ZERO if waits else None), "has had its fix and states no rerun time"
    if bugs.nodes and not (fix or criterion.rework):
        return ZERO, ""  # the bugs' nodes say that they have no date
    if verdict.needs_rework:
        return fix.length if fix else criterion.rework, "has failed and states no rework time"
    if verdict.state != "stale" and graph.waits(criterion.after):
        return ZERO, ""
    if verdict.state == "missing" and not criterion.after and not graph.state.is_next:
        return criterion.rerun or ZERO, ""  # nothing says that a later phase's criterion is due yet
    if _not_due(criterion, graph):
        return criterion.rerun, "follows no task and states no rerun time"
    return criterion.rerun, "is due and states no rerun time"
