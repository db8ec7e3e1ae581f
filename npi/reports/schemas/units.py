"""Units, and changes to them."""

from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator, Field

from npi.model.diagnostics import Diagnostic
from npi.reports.schemas.base import Schema, TextOrNull, at


class UnitJson(Schema):
    serial: str
    node: TextOrNull
    state: str
    in_service: bool
    since: Annotated[datetime, Field(serialization_alias="from")]
    config: TextOrNull
    rack: TextOrNull
    slot: TextOrNull
    versions: Annotated[dict[str, str], BeforeValidator(dict)]


class UnitsChangedJson(Schema):
    """`request` is the ledger entry that asks to take failing or silent units off the roster."""

    added: int
    known: int
    summary: str
    request: int | None
    waits_for: list[str] = at("waiting")
    diagnostics: list[Diagnostic]
