"""An exit criterion as a node. It takes time while its rework or rerun is due."""

from collections.abc import Iterator
from typing import ClassVar

from pydantic import Field

from npi.model.formatting import with_article
from npi.model.nodes.node import Blocker, Node, Page, PhaseGraph, PhaseState, links_from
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
            length, lack = _time_needed(criterion, graph)
            node = cls.model_construct(
                id=criterion_node(criterion.id),
                name=criterion.title,
                estimate=length or ZERO,
                after=criterion.after,
                phase=criterion.phase,
                axis=criterion.axis,
                owner=criterion.owner,
                criterion_id=criterion.id,
                needs_rework=state.verdicts[criterion.id].needs_rework,
            )
            graph.axis_inputs[criterion.axis].append(graph.add(node))
            if length is None:
                graph.unestimated[node.id] = f"{criterion.title} {lack}"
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
                        f"{criterion.title} {fault}: {verdict.summary}",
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
    def slip_cause(self) -> str:
        return "criterion_failed" if self.needs_rework else "criterion_rerun"

    @property
    def causes_waiting(self) -> bool:
        return self.needs_rework


def _page(criterion_id: str) -> Page:
    return Page("criteria", {"criterion": criterion_id})


def _time_needed(criterion: Criterion, graph: PhaseGraph) -> tuple[Duration | None, str]:
    """The length, and what to say if the criterion does not state it."""
    verdict = graph.state.verdicts[criterion.id]
    if graph.state.exited or verdict.satisfied:
        return ZERO, ""
    if verdict.needs_rework:
        return criterion.rework, "has failed and states no rework time"
    if verdict.state != "stale" and graph.waits(criterion.after):
        return ZERO, ""
    if verdict.state == "missing" and not criterion.after and not graph.state.is_next:
        return criterion.rerun or ZERO, ""  # nothing says that a later phase's criterion is due yet
    return criterion.rerun, "is due and states no rerun time"
