"""Reading programs and their revisions."""

from fastapi import APIRouter, Response

from npi.api.bodies import json_response
from npi.api.dependencies import Reader
from npi.api.parameters import Number
from npi.model.program.program import Program
from npi.reports.schemas.ledger import DocumentJson, ProgramJson, RevisionJson
from npi.services.plans import revision_history
from npi.services.state.transaction import visible_programs

router = APIRouter(prefix="/programs", tags=["Programs"])


@router.get("", response_model=list[ProgramJson])
def list_programs(context: Reader) -> Response:
    """The programs in which you have a role."""
    return json_response(ProgramJson.each(visible_programs(context)))


@router.get("/{program_id}", response_model=DocumentJson)
def get_program(context: Reader, program_id: str) -> Response:
    """The current revision: its number, and the program with the keys of a program file."""
    return _document(*revision_history.stored_revision(context, program_id))


@router.get("/{program_id}/revisions", response_model=list[RevisionJson])
def list_revisions(context: Reader, program_id: str) -> Response:
    """Who stored each revision, when and why."""
    revisions = revision_history.list_revisions(context, program_id)
    return json_response(RevisionJson.each(entry for entry, _ in revisions))


@router.get("/{program_id}/revisions/{number}", response_model=DocumentJson)
def get_revision(context: Reader, program_id: str, number: Number) -> Response:
    """An earlier revision."""
    return _document(*revision_history.stored_revision(context, program_id, number))


def _document(number: int, program: Program) -> Response:
    document = program.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return json_response(DocumentJson(revision=number, program=document))
