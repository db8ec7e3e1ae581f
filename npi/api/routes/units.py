"""Listing and changing units."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from npi.api.bodies import FILE_BODY, JsonBody, RawBody, SheetQuery, json_response
from npi.api.dependencies import Planner, Reader
from npi.api.parameters import AsOf
from npi.formats.units import UnitEdit
from npi.reports.schemas.units import UnitJson, UnitsChangedJson
from npi.services.units import changes, views

router = APIRouter(prefix="/programs/{program_id}/units", tags=["Units"])

_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": UnitsChangedJson, "description": "The table already held every row."},
    201: {"model": UnitsChangedJson, "description": "Rows were added."},
    202: {"model": UnitsChangedJson, "description": "Some units count until someone in `waits_for` agrees."},
}


class UnitUpdates(JsonBody):
    edits: list[UnitEdit] = Field(min_length=1)
    reason: str = ""


@router.get("", response_model=list[UnitJson])
def list_units(context: Reader, program_id: str, as_of: AsOf = None) -> Response:
    """Each unit, as `npi units list --json`."""
    return json_response(UnitJson.each(views.list_units(context, program_id, as_of)))


@router.post("", status_code=201, openapi_extra=FILE_BODY, responses=_RESPONSES)
def import_units(
    context: Planner, program_id: str, body: RawBody, given: Annotated[SheetQuery, Query()]
) -> Response:
    """Add the rows of a sheet, as `npi units import` does."""
    return _changed(
        changes.import_units(context, program_id, given.file(body), given.reason, given.date_order)
    )


@router.patch("", status_code=201, responses=_RESPONSES)
def update_units(context: Planner, program_id: str, body: UnitUpdates) -> Response:
    """Add, move, swap or update units. Each edit is one new row."""
    return _changed(changes.edit_units(context, program_id, body.edits, body.reason))


def _changed(outcome: changes.UnitsOutcome) -> Response:
    return json_response(
        UnitsChangedJson.of(outcome), 202 if outcome.request else 201 if outcome.added else 200
    )
