"""A stored program's assessment."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import date

from npi.model.acts import Entry
from npi.readiness.assessment import Assessment, assess
from npi.readiness.graph import bearing_on_dates
from npi.services.context import Context
from npi.services.memo import Memo
from npi.services.records import Marks, Records, viewing

_STATUSES, _SCHEDULES = Memo(8), Memo(8)


@dataclass(frozen=True)
class Status:
    assessment: Assessment
    revision: int
    entries: tuple[Entry, ...]
    marks: Marks
    dates_key: Hashable = None
    """Equal for two statuses whose graphs and dates are equal."""


def status(context: Context, program_id: str, as_of: date | Marks | None = None) -> Status:
    with viewing(context, program_id, as_of) as records:
        return status_of(records)


def shared_status(context: Context, program_id: str) -> Status:
    """Of now, for many viewers: judged again when a record arrives, and otherwise each minute."""
    with viewing(context, program_id) as records:
        minute = records.moment.replace(second=0, microsecond=0)
        key = (context.store, records.entries[-1].hash, records.marks.evidence, minute)
        return _STATUSES.once(key, lambda: status_of(records))


def status_of(records: Records) -> Status:
    program, standing, today = records.program, records.standing(), records.today
    key = (records.revised.digest, today, bearing_on_dates(standing))
    assessment = replace(_SCHEDULES.once(key, lambda: assess(program, standing, today)), standing=standing)
    return Status(assessment, records.revised.revision, tuple(records.entries), records.marks, key)
