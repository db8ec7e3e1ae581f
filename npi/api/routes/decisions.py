"""Decisions on a gate, a criterion or an earlier entry. Each route returns its ledger entry."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field

from npi.api.bodies import JsonBody, json_response
from npi.api.dependencies import Decider
from npi.api.parameters import Number, When
from npi.gating.signoff.requests import Asked
from npi.model.dates import Day
from npi.model.diagnostics import NotFound
from npi.model.ledger.events import Entry
from npi.model.plan.duration import Length
from npi.reports.schemas.ledger import EntryJson, VetoJson
from npi.services.decisions import (
    approvals,
    confirmations,
    delegations,
    evidence,
    exits,
    restating,
    vetoes,
    waivers,
)
from npi.services.decisions.approvals import NewCondition
from npi.services.reviews.ledger import Line, ledger
from npi.services.state.context import Context
from npi.store.database import StoreUnavailable


class Reasoned(JsonBody):
    reason: str


class Remarked(JsonBody):
    reason: str = ""


def _responses(model: type[EntryJson]) -> dict[int | str, dict[str, Any]]:
    return {
        201: {"model": model, "description": "Recorded."},
        202: {"model": model, "description": "Recorded, but it waits for the people in `waits_for`."},
    }


router = APIRouter(prefix="/programs/{program_id}", tags=["Decisions"], responses=_responses(EntryJson))


def _recorded(
    context: Context, program_id: str, entry: Entry, model: type[EntryJson] = EntryJson
) -> Response:
    try:
        line = ledger(context, program_id, since=entry.number - 1)[0]
    except (NotFound, StoreUnavailable):  # it is recorded, even if it removed the caller's role
        line = Line(entry, "Recorded.", ("a second person",) if isinstance(entry.event, Asked) else ())
    return json_response(model.of(line), 202 if line.waits_for else 201)


class Condition(JsonBody):
    text: str
    owner: str
    due: Day


class Approval(Remarked):
    group: str
    seen: str | None = Field(None, description="From reading the gate: refuse if what it showed has changed.")
    conditions: tuple[Condition, ...] = ()


class Veto(Reasoned):
    group: str
    lifts_when: str = ""
    estimate: Length | None = None
    tasks: tuple[str, ...] = ()


class Lift(Reasoned):
    group: str
    seen: str | None = Field(None, description="The status's token. It is refused if a veto has come since.")


@router.post("/gates/{phase_id}/approve", status_code=201)
def approve(context: Decider, program_id: str, phase_id: str, body: Approval) -> Response:
    """Sign off for a product group."""
    conditions = [NewCondition(each.text, each.owner, each.due) for each in body.conditions]
    entry = approvals.approve(
        context, program_id, phase_id, body.group, body.reason, seen=body.seen, conditions=conditions
    )
    return _recorded(context, program_id, entry)


@router.post("/gates/{phase_id}/veto", status_code=201, responses=_responses(VetoJson))
def veto(context: Decider, program_id: str, phase_id: str, body: Veto) -> Response:
    """Block the gate for a product group."""
    entry = vetoes.veto(
        context,
        program_id,
        phase_id,
        body.group,
        body.reason,
        body.estimate,
        lifts_when=body.lifts_when,
        tasks=body.tasks,
    )
    return _recorded(context, program_id, entry, VetoJson)


@router.post("/gates/{phase_id}/lift", status_code=201)
def lift(context: Decider, program_id: str, phase_id: str, body: Lift) -> Response:
    """Lift a product group's veto. That is not an approval."""
    return _recorded(
        context,
        program_id,
        vetoes.lift(context, program_id, phase_id, body.group, body.reason, seen=body.seen),
    )


@router.post("/gates/{phase_id}/exit", status_code=201)
def exit_gate(context: Decider, program_id: str, phase_id: str, body: Remarked | None = None) -> Response:
    """Close a gate that is ready."""
    entry = exits.exit_gate(context, program_id, phase_id, body.reason if body else "")
    return _recorded(context, program_id, entry)


@router.post("/gates/{phase_id}/reopen", status_code=201)
def reopen(context: Decider, program_id: str, phase_id: str, body: Reasoned) -> Response:
    """Open the last exited gate again."""
    return _recorded(context, program_id, exits.reopen(context, program_id, phase_id, body.reason))


class Restatement(Remarked):
    node: str = Field(description="A failed criterion's id, or `veto:GROUP:PHASE`.")
    left: Length | None = None
    tasks: tuple[str, ...] = ()


@router.post("/restatements", status_code=201)
def restate(context: Decider, program_id: str, body: Restatement) -> Response:
    """Say how long a rework or a veto still takes, or which tasks fix it."""
    entry = restating.restate(context, program_id, body.node, body.left, body.tasks, body.reason)
    return _recorded(context, program_id, entry)


class Waiver(Reasoned):
    until: When
    nodes: str | None = Field(
        None, description="A host list. By default, the nodes that fail or are silent now."
    )
    limit: float | str | None = Field(
        None, description="The worst value to cover, such as 340 or `90%`. By default, the present one."
    )
    bugs: list[str] = Field([], description="The ids of the bugs to cover. By default, all that block now.")


class Attestation(Remarked):
    link: str
    holds: bool = True


class CarryForward(Reasoned):
    earlier: str | None = Field(
        None, alias="from", description="A build, as `firmware=1.2`. By default, the last one."
    )


class Delegation(Remarked):
    group: str
    to: str
    phases: tuple[str, ...]
    first_day: Day | None = Field(None, alias="from")
    until: Day


@router.post("/criteria/{criterion_id}/waive", status_code=202)
def request_waiver(context: Decider, program_id: str, criterion_id: str, body: Waiver) -> Response:
    """Ask for a waiver, which a second person confirms."""
    entry = waivers.request_waiver(
        context, program_id, criterion_id, body.reason, body.until, body.nodes, body.limit, body.bugs
    )
    return _recorded(context, program_id, entry)


@router.post("/criteria/{criterion_id}/attest", status_code=201)
def attest(context: Decider, program_id: str, criterion_id: str, body: Attestation) -> Response:
    """State that a criterion of kind `attested` holds, or does not."""
    entry = evidence.attest(context, program_id, criterion_id, body.link, body.reason, body.holds)
    return _recorded(context, program_id, entry)


@router.post("/criteria/{criterion_id}/carry", status_code=201)
def carry_forward(context: Decider, program_id: str, criterion_id: str, body: CarryForward) -> Response:
    """Let an earlier build's results count for the present one."""
    entry = evidence.carry_forward(context, program_id, criterion_id, body.reason, body.earlier)
    return _recorded(context, program_id, entry)


@router.post("/batches/{number}/withdraw", status_code=202)
def request_withdrawal(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """Ask to withdraw a batch of results, which a second person confirms."""
    return _recorded(
        context, program_id, evidence.request_withdrawal(context, program_id, number, body.reason)
    )


@router.post("/delegations", status_code=201)
def delegate(context: Decider, program_id: str, body: Delegation) -> Response:
    """Let someone decide in your place, at stated gates and dates."""
    entry = delegations.delegate(
        context, program_id, body.group, body.to, body.phases, body.until, body.first_day, body.reason
    )
    return _recorded(context, program_id, entry)


@router.post("/ledger/{number}/confirm", status_code=201)
def confirm(context: Decider, program_id: str, number: Number, body: Remarked | None = None) -> Response:
    """Be the second person for a waiver, a withdrawal, a lift or a proposed revision."""
    entry = confirmations.confirm(context, program_id, number, body.reason if body else "")
    return _recorded(context, program_id, entry)


@router.post("/ledger/{number}/reject", status_code=201)
def reject(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """Turn down a request, or take back your own."""
    return _recorded(context, program_id, confirmations.reject(context, program_id, number, body.reason))


@router.post("/ledger/{number}/revoke", status_code=201)
def revoke(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """End a waiver, a delegation, an attestation or a carrying forward."""
    return _recorded(context, program_id, confirmations.revoke(context, program_id, number, body.reason))


@router.post("/ledger/{number}/close", status_code=201)
def close_condition(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """Close a condition of a product group's approval."""
    return _recorded(context, program_id, approvals.close_condition(context, program_id, number, body.reason))
