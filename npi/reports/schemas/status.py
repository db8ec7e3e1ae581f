"""A program's gates, criteria, waivers and open requests."""

from collections.abc import Sequence
from datetime import datetime

from npi.gating.gates.flags import Flag
from npi.gating.gates.gates import Gate, GateState
from npi.gating.ledger_text import awaited, describe
from npi.gating.signoff.signoffs import GroupState
from npi.gating.verdicts.waivers import WaiverState
from npi.model.ledger.events import Entry, Requirements
from npi.model.program.criteria import CriterionState, FirstPass, Sample
from npi.model.program.faults import Fault
from npi.readiness.assessment import Assessment, gate_flags
from npi.readiness.buffer.fever import current_baseline, fever
from npi.readiness.outlook import OutlookState, outlook
from npi.reports.schemas.base import LocalTime, Number, Schema, TaskIds, TextOrNull, Truthy, at
from npi.reports.schemas.buffer import BaselineJson, FeverJson
from npi.schedule.levelling.demand import check_supply


class SignOffJson(Schema):
    id: str = at("group.id")
    state: GroupState
    by: TextOrNull
    reason: str
    requirements: Requirements | None


class ConditionJson(Schema):
    number: int
    group: str = at("terms.group")
    text: str = at("terms.text")
    owner: str = at("terms.owner")
    due: LocalTime = at("terms.due")


class GateJson(Schema):
    phase: str = at("phase.id")
    state: GateState
    outlook: OutlookState | None = at("outlook.state", None)
    declared: bool
    forecast: LocalTime = at("forecast.date")
    with_servers: LocalTime | None
    no_earlier_than: Truthy = at("forecast.unestimated_reasons")
    deadline_float_days: Number | None = at("forecast.float_days")
    blockers: list[str]
    flags: list[Flag]
    groups: list[SignOffJson] = at("signoffs")
    conditions: list[ConditionJson]
    carried_over: list[str]
    critical_path: list[str]


class SeenGateJson(GateJson):
    """Pass `seen` to an approval, so that it is refused if the gate has changed since."""

    seen: str


class CriterionJson(Schema):
    id: str = at("criterion.id")
    name: str = at("criterion.title")
    axis: str | None = at("criterion.axis")
    phase: str = at("criterion.phase")
    group: str | None = at("criterion.group")
    state: CriterionState
    summary: str
    basis: str
    failing_nodes: list[str] = at("failing")
    silent_nodes: list[str] = at("silent")
    off_roster_nodes: list[str] = at("off_roster")
    faults: list[Fault]
    value: Number | None
    sample: Sample | None
    first_pass: FirstPass | None
    newest: datetime | None
    lapses: datetime | None


class WaiverJson(Schema):
    number: int
    state: WaiverState
    reason: str = at("terms.reason")
    criterion: str = at("terms.criterion")
    group: str | None = at("terms.group")
    nodes: str = at("terms.nodes")
    faults: list[Fault]
    limit: Number | None = at("terms.limit")
    bugs: TaskIds = at("terms.bugs")
    build: dict[str, str] = at("terms.build")
    expires: datetime = at("terms.expires")
    requester: str
    approver: str | None


class RequestJson(Schema):
    number: int
    text: str
    waits_for: list[str]


class StatusJson(Schema):
    id: str = at("program.id")
    name: str = at("program.title")
    sample: bool = at("program.sample")
    status_date: LocalTime | None
    ttp_days: int | None
    supply: str
    baseline: BaselineJson | None
    buffer: FeverJson | None
    gates: list[GateJson]
    criteria: list[CriterionJson]
    waivers: list[WaiverJson] = at("evaluation.waivers")
    requests: list[RequestJson]


def status_json(assessment: Assessment, entries: Sequence[Entry]) -> StatusJson:
    program, evaluation = assessment.program, assessment.evaluation
    baseline = current_baseline(assessment, entries)
    return StatusJson.of(
        assessment,
        supply=check_supply(assessment.schedule).state,
        baseline=baseline,
        buffer=fever(assessment, baseline) if baseline else None,
        gates=[GateJson.of(gate, **_gate_values(assessment, gate)) for gate in evaluation.gates],
        criteria=[
            CriterionJson.of(evaluation.verdicts[each.id], criterion=each) for each in program.criteria
        ],
        requests=[
            RequestJson.of(each, text=describe(each.entry, program), waits_for=awaited(program, each))
            for each in evaluation.requests
        ],
    )


def gate_json(assessment: Assessment, gate: Gate, seen: str) -> SeenGateJson:
    return SeenGateJson.of(gate, **_gate_values(assessment, gate), seen=seen)


def _gate_values(assessment: Assessment, gate: Gate) -> dict[str, object]:
    return {
        "forecast": assessment.forecast(gate.phase.id),
        "with_servers": assessment.with_servers.forecast(gate.phase.id).date_if_fits,
        "outlook": outlook(assessment, gate.phase.id),
        "blockers": [f"{blocker.text} [{blocker.node}]" for blocker in gate.blockers],
        "flags": gate_flags(assessment, gate.phase.id),
        "critical_path": assessment.path_to(gate.phase.id),
    }
