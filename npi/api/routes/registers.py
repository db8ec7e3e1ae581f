"""Risks and actions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from npi.api.bodies import FILE_BODY, JsonBody, RawBody, SheetQuery, json_response
from npi.api.dependencies import Planner, Reader
from npi.api.parameters import AsOf, Number
from npi.model.dates import Day
from npi.model.program.limits import MAX_ITEMS
from npi.reports.schemas.ledger import RevisedJson
from npi.reports.schemas.registers import ActionJson, RiskListJson, SheetImportedJson
from npi.services.registers import actions, risks, sheets
from npi.services.state.context import Context

router = APIRouter(prefix="/programs/{program_id}", tags=["Risks and actions"])


def _responses(model: type) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"model": model, "description": "Nothing has changed."},
        201: {"model": model, "description": "Stored."},
    }


class RiskUpdates(JsonBody):
    base_revision: int = Field(ge=1, description="The revision that you read. Others' later edits are kept.")
    edits: list[risks.RiskEdit] = Field(min_length=1, max_length=MAX_ITEMS["risks"])
    reason: str = ""


class NewAction(JsonBody):
    text: str
    owner: str
    due: Day
    review: int | str = Field("", description="A frozen review's number, or a meeting's name.")


class ActionUpdate(JsonBody):
    text: str | None = None
    owner: str | None = None
    due: Day | None = None
    open: bool | None = Field(None, description="False closes it and true reopens it. Both need a reason.")
    reason: str = ""


@router.get("/risks", response_model=RiskListJson)
def list_risks(
    context: Reader,
    program_id: str,
    as_of: AsOf = None,
    rank: Annotated[bool, Query(description="Give what retiring each would gain. It takes longer.")] = False,
    to: Annotated[str | None, Query(description="The gate to rank for, if not the one committed to.")] = None,
) -> Response:
    """Each risk, with those that are drawn first."""
    return json_response(RiskListJson.of(risks.list_risks(context, program_id, as_of, to, rank)))


@router.patch("/risks", status_code=201, responses=_responses(RevisedJson))
def update_risks(context: Planner, program_id: str, body: RiskUpdates) -> Response:
    """Update, add or remove risks, as one revision. 409 if someone has changed the same field since."""
    revision = risks.edit_risks(context, program_id, body.base_revision, body.edits, body.reason)
    return json_response(RevisedJson.of(revision), 201 if revision.changed else 200)


@router.post(
    "/risks/import", status_code=201, openapi_extra=FILE_BODY, responses=_responses(SheetImportedJson)
)
def import_risks(
    context: Planner, program_id: str, body: RawBody, given: Annotated[SheetQuery, Query()]
) -> Response:
    """Merge a sheet of risks, by id."""
    return _imported(
        sheets.import_risks(context, program_id, given.file(body), given.reason, given.date_order)
    )


@router.get("/actions", response_model=list[ActionJson])
def list_actions(context: Reader, program_id: str, as_of: AsOf = None) -> Response:
    """Each action, open or closed."""
    found, today = actions.list_actions(context, program_id, as_of)
    return json_response([ActionJson.of(each, overdue=each.terms.is_overdue(today)) for each in found])


@router.post("/actions", status_code=201, response_model=ActionJson)
def raise_action(context: Planner, program_id: str, body: NewAction) -> Response:
    """Raise an action. If the same one is open, that is returned."""
    raised = actions.raise_action(context, program_id, body.text, body.owner, body.due, body.review)
    return json_response(_action(context, program_id, getattr(raised.event, "action", 0)), 201)


@router.patch("/actions/{number}", response_model=ActionJson)
def update_action(context: Planner, program_id: str, number: Number, body: ActionUpdate) -> Response:
    """Change, close or reopen an action, or add a note to it."""
    actions.change_action(context, program_id, number, **body.model_dump(exclude={"due"}), due=body.due)
    return json_response(_action(context, program_id, number))


@router.post(
    "/actions/import", status_code=201, openapi_extra=FILE_BODY, responses=_responses(SheetImportedJson)
)
def import_actions(
    context: Planner, program_id: str, body: RawBody, given: Annotated[SheetQuery, Query()]
) -> Response:
    """Add a sheet's actions. Those that are already there are not added again."""
    return _imported(
        sheets.import_actions(context, program_id, given.file(body), given.reason, given.date_order)
    )


def _action(context: Context, program_id: str, number: int) -> ActionJson:
    found, today = actions.list_actions(context, program_id)
    return ActionJson.of(found[number - 1], overdue=found[number - 1].terms.is_overdue(today))


def _imported(outcome: sheets.SheetOutcome) -> Response:
    return json_response(SheetImportedJson.of(outcome), 201 if outcome.added or outcome.changed else 200)
