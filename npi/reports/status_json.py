"""An assessment as the JSON that scripts rely on."""

from typing import Any

from npi.gating.gates import Gate
from npi.model.criteria import Criterion
from npi.readiness.assessment import Assessment


def status_json(assessment: Assessment) -> dict[str, Any]:
    program = assessment.program
    return {
        "id": program.id,
        "name": program.title,
        "sample": program.sample,
        "status_date": assessment.status_date,
        "ttp_days": assessment.ttp_days,
        "gates": [gate_json(assessment, gate) for gate in assessment.standing.gates],
        "criteria": [_criterion(assessment, criterion) for criterion in program.criteria],
    }


def gate_json(assessment: Assessment, gate: Gate) -> dict[str, Any]:
    forecast = assessment.forecast(gate.phase.id)
    return {
        "phase": gate.phase.id,
        "state": gate.state,
        "declared": gate.declared,
        "forecast": forecast.date,
        "no_earlier_than": bool(forecast.open_ends),
        "deadline_float_days": forecast.float_days,
        "blockers": [f"{blocker.text} [{blocker.node}]" for blocker in gate.blockers],
        "groups": [
            {"id": each.group.id, "state": each.state, "reason": each.reason} for each in gate.signoffs
        ],
        "critical_path": assessment.path_to(gate.phase.id),
    }


def _criterion(assessment: Assessment, criterion: Criterion) -> dict[str, Any]:
    verdict = assessment.standing.verdicts[criterion.id]
    return {
        "id": criterion.id,
        "name": criterion.title,
        "axis": criterion.axis,
        "phase": criterion.phase,
        "group": criterion.group,
        "state": verdict.state,
        "summary": verdict.summary,
        "failing_nodes": verdict.failing,
        "silent_nodes": verdict.silent,
    }
