"""Reading programs and their revisions."""

from fastapi import APIRouter, Response

from npi.api.bodies import json_response
from npi.api.callers import Reader
from npi.api.parameters import Number
from npi.model.program import Program
from npi.services import versions
from npi.services.records import visible_programs

router = APIRouter(prefix="/programs", tags=["Programs"])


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


def _document(number: int, program: Program) -> Response:
    document = program.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return json_response({"revision": number, "program": document})
