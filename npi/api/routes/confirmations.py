"""Decisions about an earlier ledger entry."""

from fastapi import Response

from npi.api.decisions import Reasoned, Remarked, decisions_router, recorded
from npi.api.dependencies import Decider
from npi.api.parameters import Number
from npi.services.decisions import approvals, confirmations

router = decisions_router("/programs/{program_id}/ledger/{number}")


@router.post("/confirm", status_code=201)
def confirm(context: Decider, program_id: str, number: Number, body: Remarked | None = None) -> Response:
    """Be the second person for a waiver, a withdrawal, a lift or a proposed revision."""
    entry = confirmations.confirm(context, program_id, number, body.reason if body else "")
    return recorded(context, program_id, entry)


@router.post("/reject", status_code=201)
def reject(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """Turn down a request, or take back your own."""
    return recorded(context, program_id, confirmations.reject(context, program_id, number, body.reason))


@router.post("/revoke", status_code=201)
def revoke(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """End a waiver, a delegation, an attestation or a carrying forward."""
    return recorded(context, program_id, confirmations.revoke(context, program_id, number, body.reason))


@router.post("/close", status_code=201)
def close_condition(context: Decider, program_id: str, number: Number, body: Reasoned) -> Response:
    """Close a condition of a product group's approval."""
    return recorded(context, program_id, approvals.close_condition(context, program_id, number, body.reason))
