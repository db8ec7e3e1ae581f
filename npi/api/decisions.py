"""What the routes for decisions share."""

from fastapi import APIRouter, Response

from npi.api.bodies import JsonBody, json_response
from npi.gating.signoff.requests import Asked
from npi.model.diagnostics import NotFound
from npi.model.ledger.events import Entry
from npi.reports.schemas.ledger import entry_json
from npi.services.reviews.ledger import Line, ledger
from npi.services.state.context import Context
from npi.store.database import StoreUnavailable


class Reasoned(JsonBody):
    reason: str


class Remarked(JsonBody):
    reason: str = ""


def decisions_router(prefix: str) -> APIRouter:
    waits = {"description": "Recorded, but it waits for the people in `waits_for`."}
    return APIRouter(prefix=prefix, tags=["Decisions"], responses={202: waits})


def recorded(context: Context, program_id: str, entry: Entry, **more: object) -> Response:
    try:
        line = ledger(context, program_id, since=entry.number - 1)[0]
    except (NotFound, StoreUnavailable):  # the act stands, even if it cost the caller their role
        line = Line(entry, "Recorded.", ("a second person",) if isinstance(entry.event, Asked) else ())
    answer = entry_json(line.entry, line.text, line.waits_for) | more
    return json_response(answer, 202 if line.waits_for else 201)
