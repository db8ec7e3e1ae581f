"""Decisions on a gate."""

from fastapi import Response
from pydantic import Field

from npi.api.bodies import JsonBody
from npi.api.decisions import Reasoned, Remarked, decisions_router, entry_responses, recorded
from npi.api.dependencies import Decider
from npi.model.dates import Day
from npi.model.plan.duration import Length
from npi.reports.schemas.ledger import VetoJson
from npi.services.decisions import approvals, exits, vetoes
from npi.services.decisions.approvals import NewCondition

router = decisions_router("/programs/{program_id}/gates/{phase_id}")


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


@router.post("/approve", status_code=201)
def approve(context: Decider, program_id: str, phase_id: str, body: Approval) -> Response:
    """Sign off for a product group."""
    conditions = [NewCondition(each.text, each.owner, each.due) for each in body.conditions]
    entry = approvals.approve(
        context, program_id, phase_id, body.group, body.reason, seen=body.seen, conditions=conditions
    )
    return recorded(context, program_id, entry)


@router.post("/veto", status_code=201, responses=entry_responses(VetoJson))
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
    return recorded(context, program_id, entry, VetoJson)


@router.post("/lift", status_code=201)
def lift(context: Decider, program_id: str, phase_id: str, body: Lift) -> Response:
    """Lift a product group's veto. That is not an approval."""
    return recorded(context, program_id, vetoes.lift(context, program_id, phase_id, body.group, body.reason))


@router.post("/exit", status_code=201)
def exit_gate(context: Decider, program_id: str, phase_id: str, body: Remarked | None = None) -> Response:
    """Close a gate that is ready."""
    entry = exits.exit_gate(context, program_id, phase_id, body.reason if body else "")
    return recorded(context, program_id, entry)


@router.post("/reopen", status_code=201)
def reopen(context: Decider, program_id: str, phase_id: str, body: Reasoned) -> Response:
    """Open the last exited gate again."""
    return recorded(context, program_id, exits.reopen(context, program_id, phase_id, body.reason))
