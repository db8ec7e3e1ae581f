"""Reading programs and their revisions, and changing a plan by a file or task by task."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from npi.api.bodies import FILE_BODY, JsonBody, RawBody, json_response
from npi.api.dependencies import Planner, Reader
from npi.api.parameters import Number
from npi.formats.input_file import InputFile
from npi.formats.merge.outcome import Choices
from npi.formats.plans.joining import ImportOptions
from npi.formats.validation import validated
from npi.model.diagnostics import Refused
from npi.model.plan.edits import TaskEdit
from npi.model.program.program import Program
from npi.reports.schemas.ledger import DocumentJson, ImportedJson, ProgramJson, RevisedJson, RevisionJson
from npi.reports.text.imports import conflict_line
from npi.services.imports.files import options_for
from npi.services.imports.loading import load_file
from npi.services.imports.merging import Imported, apply_import
from npi.services.imports.uploads import Upload
from npi.services.plans import revision_history
from npi.services.plans.task_edits import edit_tasks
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


def _responses(model: type[RevisedJson]) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"model": model, "description": "Nothing differs from the current revision."},
        201: {"model": model, "description": "Stored as a new revision."},
        202: {"model": model, "description": "Only proposed: it waits for the people in `waits_for`."},
    }


class Loading(JsonBody):
    filename: str = Field(
        "upload", min_length=1, description="A plan is known by it from one import to the next."
    )
    reason: str = ""
    strict: bool = Field(False, description="Refuse a file that has warnings.")
    encoding: str | None = Field(
        None, description="The file's text encoding, such as cp1252, if it is misread."
    )
    date_order: str | None = Field(
        None, description="dmy, mdy or ymd, for a table whose dates are ambiguous."
    )
    sheet: str | None = Field(None, description="The workbook's sheet to read.")
    header_row: str | None = Field(None, description="The row of a table's header.")
    skip_rows: list[str] = Field([], description="Rows that are not tasks, such as 12-20.")
    unit: str | None = Field(None, description="What a duration of 1 stands for, such as 4h.")
    take: list[str] = Field([], description="Conflicts that the file wins, or `all`.")
    keep: list[str] = Field([], description="Conflicts that npi's value wins, and missing tasks that stay.")
    retire: list[str] = Field([], description="Tasks to remove, of those that the file no longer has.")
    skip_sheet: list[str] = Field([], description="Sheets of a workbook to leave out.")

    def upload(self, content: bytes) -> Upload:
        how = validated(ImportOptions, self.model_dump(include=set(ImportOptions.model_fields)))
        source = InputFile.of_bytes(self.filename, content, self.encoding)
        return Upload(source, how, options_for(None, strict=self.strict), tuple(self.skip_sheet))

    @property
    def choices(self) -> Choices:
        return Choices(frozenset(self.take), frozenset(self.keep), frozenset(self.retire))


class Importing(Loading):
    prefix: str | None = Field(None, description="Put before each of its ids.")
    axis: str | None = Field(None, description="For its tasks that name no axis.")
    phase: str | None = Field(None, description="For its tasks that name no phase.")


class TaskUpdates(JsonBody):
    base_revision: int = Field(ge=1, description="The revision that you read. Others' later edits are kept.")
    edits: list[TaskEdit] = Field(min_length=1)
    reason: str = ""


@router.post("", status_code=201, openapi_extra=FILE_BODY, responses=_responses(ImportedJson))
def load_program(context: Planner, body: RawBody, given: Annotated[Loading, Query()]) -> Response:
    """Store a file as a new program or as its next revision, as `npi load` does."""
    return _imported(load_file(context, given.upload(body), given.choices, given.reason))


@router.post(
    "/{program_id}/revisions", status_code=201, openapi_extra=FILE_BODY, responses=_responses(ImportedJson)
)
def import_plan(
    context: Planner, program_id: str, body: RawBody, given: Annotated[Importing, Query()]
) -> Response:
    """Merge a plan, or the program's own file, as `npi import` does."""
    return _imported(
        apply_import(context, program_id, given.upload(body), given.choices, reason=given.reason)
    )


@router.patch("/{program_id}/tasks", status_code=201, responses=_responses(RevisedJson))
def update_tasks(context: Planner, program_id: str, body: TaskUpdates) -> Response:
    """Update, add or remove tasks, as one revision. 409 if someone has changed the same field since."""
    revision = edit_tasks(context, program_id, body.base_revision, body.edits, body.reason)
    return _revised(RevisedJson.of(revision))


def _imported(imported: Imported) -> Response:
    preview, outcome = imported.preview, imported.preview.outcome
    if imported.revision is None:
        conflicts = "".join(f"\n  {conflict_line(each)}" for each in outcome.unsettled)
        raise Refused(f"Nothing was stored. Settle each conflict with take=KEY or keep=KEY:{conflicts}")
    missing = {task.id: task.state for task in outcome.missing}
    return _revised(ImportedJson.of(imported.revision, preview=preview, missing=missing))


def _revised(revision: RevisedJson) -> Response:
    return json_response(revision, 202 if revision.waits_for else 201 if revision.changed else 200)
