"""Listing, importing, editing and settling bugs."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from npi.api.bodies import FILE_BODY, JsonBody, RawBody, SheetQuery, json_response
from npi.api.dependencies import Decider, Planner, Reader
from npi.api.parameters import AsOf
from npi.reports.schemas.bugs import BugJson, BugsChangedJson
from npi.services.bugs import edits, imports, views
from npi.services.bugs.recording import BugsOutcome

router = APIRouter(prefix="/programs/{program_id}/bugs", tags=["Bugs"])

_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": BugsChangedJson, "description": "The ledger gained no entry."},
    201: {"model": BugsChangedJson, "description": "It was recorded."},
}


class BugsFile(SheetQuery):
    origin: str = Field("", description="The list that it replaces. By default, the one most like it.")
    dry_run: bool = False


class BugUpdate(JsonBody):
    id: str
    fields: edits.BugEdit = Field(default_factory=edits.BugEdit)
    reason: str


class Settlement(JsonBody):
    ids: list[str] = Field(min_length=1)
    reason: str


@router.get("", response_model=list[BugJson])
def list_bugs(
    context: Reader,
    program_id: str,
    as_of: AsOf = None,
    only_open: Annotated[bool, Query(description="Leave out the closed ones.")] = False,
) -> Response:
    """Each bug, as `npi bugs list --json`."""
    register = views.list_bugs(context, program_id, as_of)
    return json_response(BugJson.each(register.open if only_open else register.all))


@router.post("", status_code=201, openapi_extra=FILE_BODY, responses=_RESPONSES)
def import_bugs(
    context: Planner, program_id: str, body: RawBody, given: Annotated[BugsFile, Query()]
) -> Response:
    """Take a whole list of bugs, as `npi bugs import` does."""
    options = given.reason, given.date_order, given.origin, given.dry_run
    return _changed(imports.import_bugs(context, program_id, given.file(body), *options))


@router.patch("", status_code=201, responses=_RESPONSES)
def update_bug(context: Planner, program_id: str, body: BugUpdate) -> Response:
    """Give a bug a date, an owner, a gate or a criterion."""
    return _changed(edits.edit_bug(context, program_id, body.id, body.fields, body.reason))


@router.post("/settle", status_code=201, responses=_RESPONSES)
def settle_bugs(context: Decider, program_id: str, body: Settlement) -> Response:
    """Close bugs that no tracker lists. Signers are told."""
    return _changed(edits.settle_bugs(context, program_id, body.ids, body.reason))


def _changed(outcome: BugsOutcome) -> Response:
    return json_response(BugsChangedJson.of(outcome), 201 if outcome.entry else 200)
