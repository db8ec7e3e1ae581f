"""Frozen reviews, and what moved between two moments."""

from datetime import datetime

from npi.readiness.diffs import Diff, DiffSide, StateChange
from npi.reports.schemas.base import LocalTime, Number, Schema, TaskIds, Truthy, at
from npi.reports.schemas.buffer import ShareJson


class ReviewJson(Schema):
    number: int = at("terms.number")
    phase: str = at("terms.phase")
    verdict: str = at("terms.verdict")
    time: datetime = at("terms.moment")
    by: str = at("entry.by")
    entry: int = at("entry.number")


class DiffSideJson(Schema):
    time: datetime = at("moment")
    review: int | None
    forecast: LocalTime | None = at("forecast.date", None)
    no_earlier_than: Truthy = at("forecast.unestimated_reasons", False)
    ttp_days: int | None = at("assessment.with_servers.ttp_days")


class ChangeJson(Schema):
    entry: int = at("entry.number")
    kind: str = at("change.kind")
    text: str = at("change.text")
    loosens: bool = at("change.loosens")
    group: str | None = at("change.group")


class DiffJson(Schema):
    phase: str = at("phase.id")
    before: DiffSideJson
    after: DiffSideJson
    slip_days: Number | None = at("account.days", None)
    causes: list[ShareJson] = at("account.shares", [])
    gates: list[StateChange]
    criteria: list[StateChange]
    groups: list[StateChange] = at("signoffs")
    changes: list[ChangeJson]
    finished: TaskIds
    added: TaskIds
    removed: TaskIds
    risks: list[str] = at("risk_changes")


def diff_json(diff: Diff) -> DiffJson:
    before, after = (_side(side, diff.phase.id) for side in (diff.before, diff.after))
    return DiffJson.of(diff, before=before, after=after)


def _side(side: DiffSide, phase_id: str) -> DiffSideJson:
    known = any(phase.id == phase_id for phase in side.assessment.program.phases)
    return DiffSideJson.of(side, forecast=side.assessment.with_servers.forecast(phase_id) if known else None)
