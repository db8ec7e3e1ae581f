"""A person's work, requests for updates, and the weekly mail."""

from datetime import date, datetime

from npi.model.ledger.week import Colour, WorkAnswer, WorkKind
from npi.model.notifications import Access
from npi.reports.schemas.base import Schema, TextOrNull, at
from npi.reports.schemas.ledger import TodoJson


class UpdateJson(Schema):
    answer: WorkAnswer
    day: date | None
    sentence: str
    by: str
    time: datetime


class WorkItemJson(Schema):
    """`answers` are those that it takes today."""

    kind: WorkKind
    id: str
    title: str
    due: date | None
    overdue: bool
    note: str
    answers: list[WorkAnswer]
    update: UpdateJson | None


class AxisReportJson(Schema):
    colour: Colour = at("terms.colour")
    text: str = at("terms.text")
    by: str
    time: datetime


class OwnAxisJson(Schema):
    """`state` and `computed` come from the records, and `report` from a person."""

    id: str = at("axis.id")
    state: str
    computed: str
    report: AxisReportJson | None


class WorkListJson(Schema):
    program: str = at("program_id")
    access: Access
    asked: date | None
    items: list[WorkItemJson]
    todos: list[TodoJson]
    axes: list[OwnAxisJson]
    fault: TextOrNull


class OwnerJson(Schema):
    """`axes` are the titles of theirs that have had no colour for a week."""

    name: str
    access: Access
    asked: date | None
    items: list[WorkItemJson]
    not_updated: list[WorkItemJson]
    axes: list[str]


class AnsweredJson(Schema):
    summary: str


class MailDraftJson(Schema):
    subject: str
    text: str
    computed: str
    to: list[str]
    people: list[str]


class MailedJson(Schema):
    summary: str
    queued: list[str]
    already: list[str]
    unreachable: list[str]
