"""What the routes for decisions share."""

from typing import Any

from fastapi import APIRouter, Response

from npi.api.bodies import JsonBody, json_response
from npi.gating.signoff.requests import Asked
from npi.model.diagnostics import NotFound
from npi.model.ledger.events import Entry
from npi.reports.schemas.ledger import EntryJson
from npi.services.reviews.ledger import Line, ledger
from npi.services.state.context import Context
from npi.store.database import StoreUnavailable


class Reasoned(JsonBody):
    reason: str


class Remarked(JsonBody):
    reason: str = ""


def entry_responses(model: type[EntryJson]) -> dict[int | str, dict[str, Any]]:
    return {
        201: {"model": model, "description": "Recorded."},
        202: {"model": model, "description": "Recorded, but it waits for the people in `waits_for`."},
    }


def decisions_router(prefix: str) -> APIRouter:
    return APIRouter(prefix=prefix, tags=["Decisions"], responses=entry_responses(EntryJson))


def recorded(context: Context, program_id: str, entry: Entry, model: type[EntryJson] = EntryJson) -> Response:
    """The response to a decision: its ledger entry."""
    try:
        line = ledger(context, program_id, since=entry.number - 1)[0]
    except (NotFound, StoreUnavailable):  # it is recorded, even if it removed the caller's role
        line = Line(entry, "Recorded.", ("a second person",) if isinstance(entry.event, Asked) else ())
    return json_response(model.of(line), 202 if line.waits_for else 201)
