"""Bugs, and changes to them."""

from datetime import date

from pydantic import Field

from npi.gating.bugs.register import BugState
from npi.model.diagnostics import Diagnostic
from npi.reports.schemas.base import Schema, TextOrNull, at


class BugJson(Schema):
    id: str = at("bug.id")
    title: str = at("bug.title")
    severity: str = Field(description="P0 to P4, or as it was written if it cannot be placed.")
    status: str = at("bug.status")
    open: bool = at("is_open")
    state: BugState
    gate: TextOrNull = Field(description="The first open gate that it blocks, or at which it is waived.")
    unplaced: TextOrNull
    vanished: bool = at("bug.vanished")
    settled: bool = at("bug.settled")
    owner: TextOrNull = at("bug.owner")
    phase: TextOrNull = at("bug.phase")
    axis: TextOrNull = at("bug.axis")
    group: TextOrNull = at("bug.group")
    fix_by: date | None = at("bug.fix_by")
    criterion: TextOrNull = at("bug.criterion")
    serials: list[str] = at("bug.serials")
    fixed_in: TextOrNull = at("bug.fixed_in")
    url: TextOrNull = at("bug.url")
    origin: str = at("bug.origin")
    note: TextOrNull = at("bug.note")


class BugsChangedJson(Schema):
    """`entry` is null if the ledger gained none. `notices` are what the next review lists."""

    changed: int
    summary: str
    origin: TextOrNull
    entry: int | None
    notices: list[str]
    diagnostics: list[Diagnostic]
