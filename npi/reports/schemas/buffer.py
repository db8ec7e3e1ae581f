"""Forecast dates, baselines and the buffer."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator

from npi.model.program.buffer import SizingMethod
from npi.readiness.buffer.fever import Zone
from npi.readiness.buffer.sizing import Size
from npi.reports.schemas.base import LocalTime, Number, Schema, Truthy, at


class GoalJson(Schema):
    """`phase` is null for the plan's finish."""

    phase: str | None = at("goal.phase")
    forecast: LocalTime = at("goal.date")
    no_earlier_than: Truthy = at("goal.unestimated_reasons")


class BaselineJson(Schema):
    number: int
    time: datetime = at("entry.time")
    by: str = at("entry.actor.name")
    phase: str | None = at("terms.phase")
    forecast: LocalTime = at("terms.forecast")
    no_earlier_than: bool = at("terms.no_earlier_than")
    commitment: LocalTime = at("terms.commitment")
    method: SizingMethod | Literal["stated"] = at("terms.method")
    reason: str = at("terms.reason")


class FeverJson(Schema):
    baseline: int = at("baseline.number")
    buffer_days: Number
    used_days: Number
    used_percent: Number
    complete_percent: Number
    zone: Zone


class ShareJson(Schema):
    """One task's or node's part in the move of a date."""

    id: str = at("subject.id")
    name: str = at("subject.title")
    cause: str = at("subject.cause")
    days: Number
    owner: Annotated[str | None, BeforeValidator(lambda owner: owner or None)] = at("subject.owner")
    reason: Annotated[str, BeforeValidator("; ".join)] = at("reasons")


class CommitmentJson(Schema):
    baseline: BaselineJson | None = at("fever.baseline", None)
    buffer: FeverJson | None = at("fever")


class BufferJson(CommitmentJson, GoalJson):
    account: list[ShareJson] = at("account.shares", [])
    suggested: list[Size]


class PaddingJson(Schema):
    kind: str
    subject: str
    days: Number
    critical: bool
    text: str


class TrendPointJson(Schema):
    time: datetime = at("moment")
    revision: int
    forecasts: Annotated[
        list[GoalJson], BeforeValidator(lambda goals: [GoalJson.of(goal=g) for g in goals.values()])
    ]
    buffer: FeverJson | None = at("fever")


class TrendJson(Schema):
    baselines: list[BaselineJson]
    points: list[TrendPointJson]
