"""Listing, importing and updating deliveries."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from npi.api.bodies import FILE_BODY, JsonBody, RawBody, SheetQuery, json_response
from npi.api.dependencies import Planner, Reader
from npi.api.parameters import AsOf
from npi.model.dates import Day
from npi.reports.schemas.deliveries import DeliveryUpdatedJson, PartsJson
from npi.reports.schemas.registers import SheetImportedJson
from npi.services.deliveries import imports, updates, views

router = APIRouter(prefix="/programs/{program_id}/deliveries", tags=["Deliveries"])


class NewPromise(JsonBody):
    id: str
    promised: Day
    sentence: str = Field("", description="Why. A supplier must give one with a new date.")


class NewArrival(JsonBody):
    id: str
    received: int | None = Field(None, ge=0, description="How many are in hand by now. By default, all.")
    day: Day | None = Field(None, description="When the last arrived. By default, today.")
    sentence: str = ""


@router.get("", response_model=PartsJson)
def list_deliveries(context: Reader, program_id: str, as_of: AsOf = None) -> Response:
    """Each delivery and build, as `npi deliveries list --json`. A supplier gets only their own rows."""
    return json_response(PartsJson.of(views.list_deliveries(context, program_id, as_of)))


@router.post("", response_model=SheetImportedJson, openapi_extra=FILE_BODY)
def import_deliveries(
    context: Planner, program_id: str, body: RawBody, given: Annotated[SheetQuery, Query()]
) -> Response:
    """Add and update deliveries from a sheet, as `npi deliveries import` does."""
    outcome = imports.import_deliveries(context, program_id, given.file(body), given.reason, given.date_order)
    return json_response(SheetImportedJson.of(outcome))


@router.post("/promises", status_code=201, response_model=DeliveryUpdatedJson)
def promise_delivery(context: Planner, program_id: str, body: NewPromise) -> Response:
    """Give a delivery a new promised date, or confirm the one that it has."""
    summary = updates.promise(context, program_id, body.id, body.promised, body.sentence)
    return json_response(DeliveryUpdatedJson(summary=summary), 201)


@router.post("/arrivals", status_code=201, response_model=DeliveryUpdatedJson)
def receive_delivery(context: Planner, program_id: str, body: NewArrival) -> Response:
    """Record that a delivery has arrived, in whole or in part."""
    summary = updates.receive(context, program_id, body.id, body.received, body.day, body.sentence)
    return json_response(DeliveryUpdatedJson(summary=summary), 201)
