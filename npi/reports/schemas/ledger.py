"""Ledger entries, audits, revisions, programs and people."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from npi.model.diagnostics import Diagnostic
from npi.model.ledger.audit import Fault
from npi.model.ledger.events import Interface
from npi.reports.schemas.base import Schema, at


class EntryJson(Schema):
    number: int = at("entry.number")
    time: datetime = at("entry.time")
    by: str = at("entry.by")
    via: Interface = at("entry.actor.via")
    kind: str = at("entry.event.kind")
    phase: str | None = at("entry.event.phase", None)
    group: str | None = at("entry.event.group", None)
    reason: str = at("entry.event.reason", "")
    text: str
    waits_for: list[str]
    hash: str = at("entry.hash")


class VetoJson(EntryJson):
    """`unlinked` gives each task that the veto cannot wait for, and why."""

    unlinked: Annotated[dict[str, str], BeforeValidator(dict)] = at("entry.event.unlinked", {})


class AuditJson(Schema):
    intact: bool
    entries: int
    newest_hash: str
    fault: Fault | None
    matched: int | None


class TodoJson(Schema):
    kind: str
    text: str
    phase: str | None
    group: str | None
    number: int | None
    node: str | None


class ProgramJson(Schema):
    id: str
    name: str = at("title")
    sample: bool


class DocumentJson(Schema):
    """`program` has the keys of a program file. `npi init` writes their JSON Schema."""

    revision: int
    program: dict[str, Any]


class RevisionJson(Schema):
    revision: int = at("event.revision")
    entry: int = at("number")
    time: datetime
    by: str
    reason: str = at("event.reason")


class RevisedJson(Schema):
    revision: int = at("number")
    changed: bool
    request: int | None
    waits_for: list[str] = at("waiting")


class SheetJson(Schema):
    sheet: str
    kind: str
    summary: str
    diagnostics: list[Diagnostic]


class ImportedJson(RevisedJson):
    """`missing` gives the state of each task that the file no longer has, and `sheets` a workbook's lists."""

    program: str = at("preview.program_id")
    missing: dict[str, str]
    diagnostics: list[Diagnostic] = at("preview.report.diagnostics")
    sheets: list[SheetJson] = at("preview.lists")


class TokenJson(Schema):
    id: str
    owner: str | None
    label: str
    scopes: list[str]
    program: str | None
    created: datetime
    expires: datetime
    state: str


class RoleJson(Schema):
    program: str
    role: str = at("title")


class PersonJson(Schema):
    name: str
    sign_in: str
    administrator: bool
    roles: list[RoleJson]
