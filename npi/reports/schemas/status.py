"""An assessment as the JSON that scripts rely on."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from npi.gating.gates.gates import Gate
from npi.gating.ledger_text import awaited, describe
from npi.gating.signoff.conditions import Condition
from npi.gating.signoff.requests import Request
from npi.gating.signoff.signoffs import SignOff
from npi.gating.verdicts.waivers import Waiver
from npi.model.ledger.events import Entry
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment, gate_flags
from npi.readiness.buffer.fever import current_baseline, fever
from npi.reports.schemas.buffer import baseline_json, fever_json
from npi.schedule.levelling.demand import check_supply


def status_json(assessment: Assessment, entries: Sequence[Entry]) -> dict[str, Any]:
    program, evaluation = assessment.program, assessment.evaluation
    baseline = current_baseline(assessment, entries)
    return {
        "id": program.id,
        "name": program.title,
        "sample": program.sample,
        "status_date": assessment.status_date,
        "ttp_days": assessment.ttp_days,
        "supply": check_supply(assessment.schedule).state,
        "baseline": baseline_json(baseline) if baseline else None,
        "buffer": fever_json(fever(assessment, baseline)) if baseline else None,
        "gates": [gate_json(assessment, gate) for gate in evaluation.gates],
        "criteria": [_criterion(assessment, criterion) for criterion in program.criteria],
        "waivers": [_waiver(waiver) for waiver in evaluation.waivers],
        "requests": [_request(program, request) for request in evaluation.requests],
    }


def gate_json(assessment: Assessment, gate: Gate) -> dict[str, Any]:
    forecast = assessment.forecast(gate.phase.id)
    return {
        "phase": gate.phase.id,
        "state": gate.state,
        "declared": gate.declared,
        "forecast": forecast.date,
        "no_earlier_than": bool(forecast.unestimated_reasons),
        "deadline_float_days": forecast.float_days,
        "blockers": [f"{blocker.text} [{blocker.node}]" for blocker in gate.blockers],
        "flags": [asdict(flag) for flag in gate_flags(assessment, gate.phase.id)],
        "groups": [_signoff(signoff) for signoff in gate.signoffs],
        "conditions": [_condition(condition) for condition in gate.conditions],
        "carried_over": gate.carried_over,
        "critical_path": assessment.path_to(gate.phase.id),
    }


def _signoff(signoff: SignOff) -> dict[str, Any]:
    return {
        "id": signoff.group.id,
        "state": signoff.state,
        "by": signoff.by or None,
        "reason": signoff.reason,
        "requirements": signoff.requirements.model_dump() if signoff.requirements else None,
    }


def _condition(condition: Condition) -> dict[str, Any]:
    return {
        "number": condition.number,
        **condition.terms.model_dump(include={"group", "text", "owner", "due"}),
    }


def _waiver(waiver: Waiver) -> dict[str, Any]:
    return {
        "number": waiver.number,
        "state": waiver.state,
        **waiver.terms.model_dump(include={"criterion", "group", "nodes", "build", "expires", "reason"}),
        "requester": waiver.requester,
        "approver": waiver.approver,
    }


def _request(program: Program, request: Request) -> dict[str, Any]:
    text = describe(request.entry, program)
    return {"number": request.number, "text": text, "waits_for": awaited(program, request)}


def _criterion(assessment: Assessment, criterion: Criterion) -> dict[str, Any]:
    verdict = assessment.evaluation.verdicts[criterion.id]
    return {
        "id": criterion.id,
        "name": criterion.title,
        "axis": criterion.axis,
        "phase": criterion.phase,
        "group": criterion.group,
        "state": verdict.state,
        "summary": verdict.summary,
        "basis": verdict.basis,
        "failing_nodes": verdict.failing,
        "silent_nodes": verdict.silent,
        "off_roster_nodes": verdict.off_roster,
        **verdict.model_dump(include={"value", "sample", "first_pass", "newest", "lapses"}),
    }
