"""What the routes for decisions share."""

from fastapi import APIRouter, Response

from npi.api.bodies import json_response
from npi.model.acts import Entry
from npi.model.base import Frozen
from npi.reports.ledger_json import entry_json
from npi.services.context import Context
from npi.services.history import ledger


class Reasoned(Frozen):
    reason: str


class Remarked(Frozen):
    reason: str = ""


def decisions_router(prefix: str) -> APIRouter:
    waits = {"description": "Recorded, but it waits for the people in `waits_for`."}
    return APIRouter(prefix=prefix, tags=["Decisions"], responses={202: waits})


def recorded(context: Context, program_id: str, entry: Entry) -> Response:
    line = ledger(context, program_id, since=entry.number - 1)[0]
    return json_response(entry_json(line.entry, line.text, line.waits_for), 202 if line.waits_for else 201)
