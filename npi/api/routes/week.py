"""A person's work and answers, requests for updates, and the weekly mail."""

from fastapi import APIRouter, Response
from pydantic import Field

from npi.api.bodies import JsonBody, json_response
from npi.api.dependencies import Planner, Reader
from npi.model.dates import Day
from npi.model.ledger.week import Colour, WorkAnswer, WorkKind
from npi.reports.schemas.week import AnsweredJson, MailDraftJson, MailedJson, OwnerJson, WorkListJson
from npi.services.week import answers, mail, requests, work

router = APIRouter(tags=["The week"])
_PROGRAM = "/programs/{program_id}"


class NewAnswer(JsonBody):
    kind: WorkKind
    id: str
    answer: WorkAnswer
    day: Day | None = Field(None, description="The new date, the day it was done, or the date you confirm.")
    sentence: str = Field("", description="Why. A new date needs one.")


class NewColour(JsonBody):
    axis: str
    colour: Colour
    text: str


class NewRequest(JsonBody):
    people: list[str] | None = Field(None, description="By default, all who have something to answer for.")


class NewMail(JsonBody):
    subject: str
    text: str
    to: list[str] = Field(description="Names of people with a role, not addresses.")


@router.get("/work", response_model=list[WorkListJson])
def get_my_work(context: Reader) -> Response:
    """What waits for you, in each program. With no role in one, you get only your own rows."""
    return json_response(WorkListJson.each(work.my_work(context)))


@router.post(_PROGRAM + "/answers", status_code=201, response_model=AnsweredJson)
def answer_work(context: Planner, program_id: str, body: NewAnswer) -> Response:
    """Say that an item is on plan, is done, or will finish on a day."""
    summary = answers.answer_work(context, program_id, answers.Answer(**dict(body)))
    return json_response(AnsweredJson(summary=summary), 201)


@router.post(_PROGRAM + "/colours", status_code=201, response_model=AnsweredJson)
def report_axis(context: Planner, program_id: str, body: NewColour) -> Response:
    """Give an axis its colour and two sentences for the weekly mail."""
    entry = answers.report_axis(context, program_id, body.axis, body.colour, body.text)
    return json_response(AnsweredJson(summary=f"Recorded as entry {entry.number}."), 201)


@router.get(_PROGRAM + "/owners", response_model=list[OwnerJson])
def list_owners(context: Reader, program_id: str) -> Response:
    """Who has work to answer for, and what they have not updated for a week."""
    return json_response(OwnerJson.each(requests.list_owners(context, program_id)))


@router.post(_PROGRAM + "/update-requests", status_code=201, response_model=MailedJson)
def request_updates(context: Planner, program_id: str, body: NewRequest) -> Response:
    """Mail each owner their own list, at most once a day."""
    return json_response(MailedJson.of(requests.request_updates(context, program_id, body.people)), 201)


@router.get(_PROGRAM + "/weekly-mail", response_model=MailDraftJson)
def draft_weekly_mail(context: Reader, program_id: str) -> Response:
    """The draft, from the records."""
    return json_response(MailDraftJson.of(mail.draft_mail(context, program_id)))


@router.post(_PROGRAM + "/weekly-mail", status_code=201, response_model=MailedJson)
def send_weekly_mail(context: Planner, program_id: str, body: NewMail) -> Response:
    """Send it as you have edited it. The computed state is put under it."""
    mailed = mail.send_weekly_mail(context, program_id, body.subject, body.text, body.to)
    return json_response(MailedJson.of(mailed), 201)
