"""Results, batches, the sources that they come from, and the library's criteria."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Status
from npi.model.program.sources import Health, Source, Synced
from npi.reports.schemas.base import Number, Schema, TextOrNull, at

_ToTheSecond = Annotated[datetime, AfterValidator(lambda time: time.replace(microsecond=0))]


class ResultJson(Schema):
    time: datetime | None
    check: str | None
    status: Status | None
    metric: str | None
    value: Number | None
    unit: str | None
    node: str | None
    serial: str | None
    device: str | None
    job: str | None
    workload: str | None
    group: str | None
    run_by: str | None
    stack: str | None
    gpus: int | None
    build: str | None
    message: str | None
    labels: dict[str, str]
    origin: str | None


class RecordJson(ResultJson):
    """A stored result. `left_out` says why it does not count."""

    batch: int
    left_out: TextOrNull


class BatchJson(Schema):
    number: int
    time: datetime
    by: str
    via: str
    origin: str
    added: int
    duplicates: int
    rejected: int
    earliest: datetime
    newest: datetime
    withdrawn: bool


class IngestedJson(Schema):
    added: int
    duplicates: int
    rejected: int
    diagnostics: list[Diagnostic]
    batch: int | None


class NameJson(Schema):
    kind: str = at("subject.kind")
    name: str = at("subject.name")
    criteria: list[str]


class SourceErrorJson(Schema):
    time: _ToTheSecond | None = at("last_error_time")
    message: str = at("last_error")


class SourceJson(Schema):
    id: str = at("source.id")
    kind: str = at("source.kind")
    state: str
    last_success: _ToTheSecond | None
    last_added: _ToTheSecond | None
    last_error: SourceErrorJson | Literal[""] | None


def source_json(source: Source, health: Health) -> SourceJson:
    return SourceJson.of(health, source=source, last_error=health.last_error and health)


class SyncedJson(Schema):
    id: str = at("source")
    state: Annotated[str, BeforeValidator(lambda failures: "failing" if failures else "ok")] = at("failures")
    added: int
    duplicates: int
    rejected: int
    diagnostics: list[Diagnostic]


def synced_json(synced: Synced) -> SyncedJson:
    return SyncedJson.of(synced, diagnostics=(*synced.failures, *synced.diagnostics))


class BugLinkJson(Schema):
    source: str
    tracker: str
    url: str | None


class LibraryCriterionJson(Schema):
    id: str
    name: str
    axis: str | None
    phase: str
    rework: str | None
    rerun: str | None
    rule: dict[str, Any]
    rationale: str
    source: str
    parameters: dict[str, Any]
