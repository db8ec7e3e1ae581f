"""The date that a question is about: a gate's, or the plan's finish."""

from dataclasses import dataclass
from datetime import datetime

from npi.model.plan.graph_ids import gate_node
from npi.readiness.assessment import Assessment


@dataclass(frozen=True)
class Goal:
    """The forecast date of one gate, or of the plan's finish."""

    phase: str | None
    """None for the plan's finish."""
    title: str
    date: datetime
    unestimated_reasons: tuple[str, ...]
    """Why the date, and every figure that follows from it, is only "no earlier than"."""
    unfit_reasons: tuple[str, ...] = ()
    """Those of them that are tasks which can never fit the supply of servers."""

    @property
    def node(self) -> str | None:
        return None if self.phase is None else gate_node(self.phase)


def goal(assessment: Assessment, phase_id: str | None) -> Goal:
    if phase_id is None:
        reasons = (tuple(each.values()) for each in (assessment.graph.unestimated, assessment.graph.unfit))
        return Goal(None, "Finish", assessment.schedule.finish, *reasons)
    phase, forecast = assessment.program.phase(phase_id), assessment.forecast(phase_id)
    return Goal(
        phase.id, f"{phase.name} gate", forecast.date, forecast.unestimated_reasons, forecast.unfit_reasons
    )


def open_phases(assessment: Assessment) -> list[str]:
    """Those not yet exited, from the first that has a task or a criterion."""
    used = {*assessment.graph.index.phases, *(each.phase for each in assessment.program.criteria)}
    gates = assessment.evaluation.gates
    first = next((n for n, gate in enumerate(gates) if gate.phase.id in used), len(gates))
    return [gate.phase.id for gate in gates[first:] if gate.state != "exited"]


def main_phase(assessment: Assessment) -> str | None:
    """The production gate while it is open and work leads to it; otherwise None, for the plan's finish."""
    production = assessment.program.production_phase.id
    return production if production in open_phases(assessment) else None
