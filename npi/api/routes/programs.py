"""Programs, their revisions, and task updates."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from npi.api.bodies import JsonBody, RawBody, json_response
from npi.api.callers import Planner, Reader
from npi.api.parameters import Number
from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.edits import TaskEdit
from npi.model.program import Program
from npi.services import loading, task_edits, versions
from npi.services.files import options_for, read_file
from npi.services.records import visible_programs
from npi.services.revisions import Revision

router = APIRouter(prefix="/programs", tags=["Programs"])

_FILE = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}
_OUTCOMES: dict[int | str, dict[str, str]] = {
    200: {"description": "Nothing differs from the current revision."},
    202: {"description": "Only proposed: it waits for the people in `waits_for`."},
}


class TaskUpdates(JsonBody):
    base_revision: int = Field(ge=1, description="The revision that you read. Others' later edits are kept.")
    edits: list[TaskEdit] = Field(min_length=1)
    reason: str = ""


@router.get("")
def list_programs(context: Reader) -> Response:
    """The programs in which you have a role."""
    return json_response(
        [{"id": p.id, "name": p.title, "sample": p.sample} for p in visible_programs(context)]
    )


@router.get("/{program_id}")
def get_program(context: Reader, program_id: str) -> Response:
    """The current revision: its number, and the program with the keys of a program file."""
    return _document(*versions.stored_revision(context, program_id))


@router.get("/{program_id}/revisions")
def list_revisions(context: Reader, program_id: str) -> Response:
    """Who stored each revision, when and why."""
    return json_response(
        [
            {
                "revision": act.revision,
                "entry": entry.number,
                "time": entry.time,
                "by": entry.by,
                "reason": act.reason,
            }
            for entry, act in versions.list_revisions(context, program_id)
        ]
    )


@router.get("/{program_id}/revisions/{number}")
def get_revision(context: Reader, program_id: str, number: Number) -> Response:
    """An earlier revision."""
    return _document(*versions.stored_revision(context, program_id, number))


@router.post("/{program_id}/revisions", status_code=201, responses=_OUTCOMES, openapi_extra=_FILE)
def load_program(
    context: Planner,
    program_id: str,
    body: RawBody,
    reason: str = "",
    strict: Annotated[bool, Query(description="Refuse a file that has warnings.")] = False,
) -> Response:
    """Store a program file as a new program or as its next revision, as `npi load` does."""
    reading = read_file(Source.of_bytes(program_id, body), options_for(None, strict=strict))
    if reading.program.id != program_id:
        fault = f'The file holds the program "{reading.program.id}", not "{program_id}"'
        raise InputError(Diagnostic("wrong-program", fault, "Correct its id, or the address."))
    return _outcome(loading.load(context, reading, reason), reading.diagnostics)


@router.patch("/{program_id}/tasks", status_code=201, responses=_OUTCOMES)
def update_tasks(context: Planner, program_id: str, body: TaskUpdates) -> Response:
    """Update, add or remove tasks, as one revision. 409 if someone has changed the same field since."""
    return _outcome(task_edits.edit_tasks(context, program_id, body.base_revision, body.edits, body.reason))


def _document(number: int, program: Program) -> Response:
    document = program.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return json_response({"revision": number, "program": document})


def _outcome(revision: Revision, diagnostics: Sequence[Diagnostic] = ()) -> Response:
    outcome = {
        "revision": revision.number,
        "changed": revision.changed,
        "request": revision.request,
        "waits_for": revision.waiting,
        "diagnostics": diagnostics,
    }
    return json_response(outcome, 202 if revision.waiting else 201 if revision.changed else 200)
