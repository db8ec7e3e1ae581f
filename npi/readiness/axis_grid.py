"""The axis by phase grid: how far each axis has come on its own."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from npi.model.plan.graph_ids import axis_node, criterion_node
from npi.model.program.criteria import WORST_FIRST, CriterionState
from npi.readiness.assessment import Assessment

_WORST_FIRST: tuple[CriterionState | Literal["not_due"], ...] = (
    *WORST_FIRST[:3],
    "not_due",
    *WORST_FIRST[3:],
)


@dataclass(frozen=True)
class AxisCell:
    state: CriterionState | Literal["declared", "unjudged", "not_due"]
    """Its worst criterion's. An axis with work but no criteria is `unjudged`, never met."""
    criteria: int
    met: int
    waived: int
    open_tasks: int
    forecast: datetime
    open_ended: bool = False
    """The forecast is only "no earlier than"."""


def axis_grid(assessment: Assessment) -> dict[tuple[str, str], AxisCell]:
    """By axis id and phase id. A pair with no tasks and no criteria has no cell."""
    assessment = assessment.with_servers
    program, evaluation = assessment.program, assessment.evaluation
    states: dict[tuple[str | None, str], Counter[CriterionState | Literal["not_due"]]] = defaultdict(Counter)
    for criterion in program.criteria:
        due = criterion_node(criterion.id) not in assessment.graph.not_due
        states[criterion.axis, criterion.phase][
            evaluation.verdicts[criterion.id].state if due else "not_due"
        ] += 1
    grid = {}
    for gate in evaluation.gates:
        for axis in program.axes:
            key, node = (axis.id, gate.phase.id), axis_node(axis.id, gate.phase.id)
            found, open_tasks = states[key], assessment.graph.open_tasks.get(key)
            if found or open_tasks is not None:
                worst = next((state for state in _WORST_FIRST if found[state]), None)
                grid[key] = AxisCell(
                    "declared" if gate.declared else worst or "unjudged",
                    found.total(),
                    found["met"],
                    found["waived"],
                    open_tasks or 0,
                    assessment.schedule.finish_of(node),
                    bool(open_tasks and assessment.unestimated_reasons(node)),
                )
    return grid
