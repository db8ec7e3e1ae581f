"""Risks and actions."""

from datetime import date, datetime
from typing import Annotated

from pydantic import BeforeValidator

from npi.model.diagnostics import Diagnostic
from npi.reports.schemas.base import Number, Schema, TextOrNull, at


class ListedRiskJson(Schema):
    """The gains are working days, if it alone were retired. They are null unless it was ranked."""

    id: str = at("risk.id")
    name: str = at("risk.title")
    probability: Number = at("risk.probability")
    impact: Annotated[str, BeforeValidator(str)] = at("risk.impact")
    task: str = at("risk.task")
    owner: str | None = at("risk.owner")
    mitigation: TextOrNull = at("risk.mitigation")
    retire_by: date | None = at("risk.retire_by")
    state: str = at("risk.state")
    status: str
    overdue: bool
    p80_gain_days: Number | None
    mean_gain_days: Number | None


class RiskListJson(Schema):
    """`phase` is the gate whose P80 the gains are of, or null for the plan's finish."""

    revision: int
    phase: str | None = at("goal.phase")
    risks: list[ListedRiskJson]


class ActionJson(Schema):
    number: int
    text: str = at("terms.text")
    owner: str | None = at("terms.owner")
    due: date | None = at("terms.due")
    review: TextOrNull = at("terms.review")
    open: bool = at("terms.open")
    overdue: bool
    note: TextOrNull
    raised_by: str = at("raised.by")
    raised: datetime = at("raised.time")


class SheetImportedJson(Schema):
    added: int
    changed: int
    unchanged: int
    diagnostics: list[Diagnostic]
