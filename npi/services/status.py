"""A stored program's assessment."""

from dataclasses import dataclass
from datetime import date

from npi.model.acts import Entry
from npi.readiness.assessment import Assessment, assess
from npi.services.context import Context
from npi.services.records import Marks, Records, viewing


@dataclass(frozen=True)
class Status:
    assessment: Assessment
    revision: int
    entries: tuple[Entry, ...]
    marks: Marks


def status(context: Context, program_id: str, as_of: date | Marks | None = None) -> Status:
    with viewing(context, program_id, as_of) as records:
        return status_of(records)


def status_of(records: Records) -> Status:
    assessment = assess(records.program, records.standing(), records.today)
    return Status(assessment, records.revised.revision, tuple(records.entries), records.marks)
