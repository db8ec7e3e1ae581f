"""Reading and verifying the ledger."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from npi.api.bodies import json_response
from npi.api.dependencies import Reader
from npi.api.parameters import AsOf
from npi.reports.schemas.ledger import AuditJson, EntryJson, TodoJson
from npi.services.admin.audit import audit
from npi.services.decisions.inbox import waiting_for
from npi.services.reviews.ledger import ledger

router = APIRouter(prefix="/programs/{program_id}", tags=["Ledger"])


@router.get("/ledger", response_model=list[EntryJson])
def get_ledger(
    context: Reader,
    program_id: str,
    since: Annotated[int, Query(ge=0, description="Only the entries after this one.")] = 0,
    group: Annotated[str | None, Query(description="Only those that concern this product group.")] = None,
    as_of: AsOf = None,
) -> Response:
    """As `npi ledger --json`."""
    return json_response(EntryJson.each(ledger(context, program_id, since, group, as_of)))


@router.get("/audit", response_model=AuditJson)
def get_audit(
    context: Reader,
    program_id: str,
    known: Annotated[str | None, Query(alias="hash", description="From a review pack.")] = None,
) -> Response:
    """As `npi audit --json`. The status is 200 either way: read `intact`."""
    return json_response(AuditJson.of(audit(context, program_id, known)))


@router.get("/waiting", response_model=list[TodoJson])
def get_waiting(context: Reader, program_id: str) -> Response:
    """What waits for you, as `npi waiting --json`."""
    return json_response(TodoJson.each(waiting_for(context, program_id)))
