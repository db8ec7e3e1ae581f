"""Waivers, attestations, carrying evidence forward, withdrawing it, and delegating."""

from fastapi import Response
from pydantic import Field

from npi.api.decisions import Reasoned, Remarked, decisions_router, recorded
from npi.api.dependencies import Decider
from npi.api.parameters import Number, When
from npi.model.dates import Day
from npi.services.decisions import delegations, evidence, waivers

router = decisions_router("/programs/{program_id}")


class Waiver(Reasoned):
    until: When
    nodes: str | None = Field(
        None, description="A host list. By default, the nodes that fail or are silent now."
    )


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
    entry = waivers.request_waiver(context, program_id, criterion_id, body.reason, body.until, body.nodes)
    return recorded(context, program_id, entry)


@router.post("/criteria/{criterion_id}/attest", status_code=201)
def attest(context: Decider, program_id: str, criterion_id: str, body: Attestation) -> Response:
    """State that a criterion of kind `attested` holds, or does not."""
    entry = evidence.attest(context, program_id, criterion_id, body.link, body.reason, body.holds)
    return recorded(context, program_id, entry)


@router.post("/criteria/{criterion_id}/carry", status_code=201)
def carry_forward(context: Decider, program_id: str, criterion_id: str, body: CarryForward) -> Response:
    """Let an earlier build's results count for the present one."""
    entry = evidence.carry_forward(context, program_id, criterion_id, body.reason, body.earlier)
    return recorded(context, program_id, entry)


@router.post("/batches/{number}/withdraw", status_code=202)
def request_withdrawal(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """Ask to withdraw a batch of results, which a second person confirms."""
    return recorded(
        context, program_id, evidence.request_withdrawal(context, program_id, number, body.reason)
    )


@router.post("/delegations", status_code=201)
def delegate(context: Decider, program_id: str, body: Delegation) -> Response:
    """Let someone decide in your place, at stated gates and dates."""
    entry = delegations.delegate(
        context, program_id, body.group, body.to, body.phases, body.until, body.first_day, body.reason
    )
    return recorded(context, program_id, entry)
