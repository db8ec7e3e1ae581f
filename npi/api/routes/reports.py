"""Review packs, frozen reviews, and what moved."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field, PlainValidator, WithJsonSchema

from npi.api.bodies import BINARY, JsonBody, json_response
from npi.api.dependencies import Decider, Reader
from npi.api.parameters import AsOf, Number, time_text
from npi.model.ledger.reviews import ReviewOrDate, parse_review_or_date
from npi.reports.pack.agenda import SECTIONS, Agenda
from npi.reports.pack.document import Pack
from npi.reports.schemas.reviews import DiffJson, ReviewJson, diff_json
from npi.reports.text.weekly import weekly_status
from npi.services.reviews.diffs import compare, past_week
from npi.services.reviews.pack_formats import FORMATS, pack_format
from npi.services.reviews.packs import draft_pack, freeze_review, frozen_pack, list_reviews

router = APIRouter(prefix="/programs/{program_id}", tags=["Reviews"])

_Named = Annotated[
    ReviewOrDate,
    PlainValidator(lambda value: parse_review_or_date(time_text(value))),
    WithJsonSchema({"type": "string", "examples": ["2", "2027-03-08"]}),
]
Since = Annotated[
    _Named | None, Query(description="A review's number or a date. By default, the last review.")
]
Until = Annotated[_Named | None, Query(description="A later review's number or date. By default, now.")]
Phase = Annotated[str | None, Query(description="By default, the next gate.")]
Format = Annotated[Literal["pdf", "pptx", "xlsx", "html"], Query(alias="format")]
_LEAVE_OUT = f"Sections to leave out. Any of: {', '.join(SECTIONS)}."


class NewReview(JsonBody):
    phase: str
    since: _Named | None = None
    ask: str = ""
    recommendation: str = ""
    summary: str = ""
    leave_out: tuple[str, ...] = Field((), description=_LEAVE_OUT)


def _file_responses(*media_types: str) -> dict[str, Any]:
    """The OpenAPI description of a response that is a file."""
    return {"response_class": Response, "responses": {200: {"content": dict.fromkeys(media_types, BINARY)}}}


_PACK = _file_responses(*(each.media_type for each in FORMATS.values()))


@router.get("/gates/{phase_id}/pack", **_PACK)
def get_draft_pack(
    context: Reader,
    program_id: str,
    phase_id: str,
    ending: Format = "pdf",
    as_of: AsOf = None,
    since: Since = None,
    ask: str = "",
    recommendation: str = "",
    summary: str = "",
    leave_out: Annotated[list[str] | None, Query(description=_LEAVE_OUT)] = None,
) -> Response:
    """A draft, as `npi report`."""
    agenda = Agenda(ask, recommendation, summary, tuple(leave_out or ()))
    return _download(draft_pack(context, program_id, phase_id, as_of, since, agenda), "draft", ending)


@router.get("/reviews", response_model=list[ReviewJson])
def get_reviews(context: Reader, program_id: str) -> Response:
    """As `npi review list --json`."""
    return json_response(ReviewJson.each(list_reviews(context, program_id)))


@router.post("/reviews", status_code=201, response_model=ReviewJson)
def post_review(context: Decider, program_id: str, body: NewReview) -> Response:
    """As `npi review freeze --json`."""
    agenda = Agenda(body.ask, body.recommendation, body.summary, body.leave_out)
    return json_response(
        ReviewJson.of(freeze_review(context, program_id, body.phase, body.since, agenda)), 201
    )


@router.get("/reviews/{number}/pack", **_PACK)
def get_frozen_pack(context: Reader, program_id: str, number: Number, ending: Format = "pdf") -> Response:
    """As `npi report --review`."""
    return _download(frozen_pack(context, program_id, number), f"review-{number}", ending)


@router.get("/diff", response_model=DiffJson)
def get_diff(
    context: Reader, program_id: str, phase: Phase = None, since: Since = None, until: Until = None
) -> Response:
    """As `npi diff --json`."""
    return json_response(diff_json(compare(context, program_id, phase, since, until)))


@router.get("/weekly", **_file_responses("text/markdown"))
def get_weekly_status(context: Reader, program_id: str, phase: Phase = None) -> Response:
    """As `npi diff --markdown`."""
    return Response(weekly_status(past_week(context, program_id, phase)), media_type="text/markdown")


def _download(pack: Pack, name: str, ending: str) -> Response:
    written_as = pack_format(f".{ending}")
    headers = {"Content-Disposition": f'attachment; filename="{name}.{ending}"'}
    return Response(written_as.render(pack), headers=headers, media_type=written_as.media_type)
