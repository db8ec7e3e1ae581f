"""A stored program's assessment."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from npi.model.acts import Entry
from npi.model.marks import INSTANT
from npi.readiness.assessment import Assessment, assess
from npi.readiness.graph import bearing_on_dates
from npi.services.context import Context
from npi.services.lasting import Lasting
from npi.services.memo import Memo
from npi.services.records import MOST_PROGRAMS_KEPT, Marks, Records, program_if_visible, viewing
from npi.store.heads import ledger_heads
from npi.store.results import evidence_mark

_MOST_SCHEDULES, _MOST_TASKS_SCHEDULED = 12, 250_000
"""Of the schedules that are held in memory, beside each program's present one."""
_MOST_DERIVED = 48

_SCHEDULES, _WATCHES = Memo(_MOST_TASKS_SCHEDULED), Memo(MOST_PROGRAMS_KEPT)


@dataclass(frozen=True)
class Derived:
    """What viewers have worked out from a status, by what it depends on. It is kept until that changes."""

    of_plan: Memo = field(default_factory=lambda: Memo(_MOST_DERIVED))
    of_ledger: Memo = field(default_factory=lambda: Memo(_MOST_DERIVED))
    of_evidence: Memo = field(default_factory=lambda: Memo(_MOST_DERIVED))


@dataclass(frozen=True)
class Status:
    assessment: Assessment
    revision: int
    entries: tuple[Entry, ...]
    marks: Marks
    dates_key: Hashable = None
    """Equal for two statuses whose graphs and dates are equal."""
    derived: Derived = field(default_factory=Derived, compare=False, repr=False)

    @property
    def today(self) -> date:
        return self.marks.moment.astimezone(self.assessment.program.zone).date()


def status(context: Context, program_id: str, as_of: date | Marks | None = None) -> Status:
    with viewing(context, program_id, as_of) as records:
        return status_of(records)


def status_of(records: Records, like: Status | None = None) -> Status:
    """`like` is an earlier status, whose schedule is used again if nothing that bears on dates differs."""
    program, standing, today = records.program, records.standing(), records.today
    key = (records.revised.digest, today, bearing_on_dates(standing))
    if like and like.dates_key == key:
        scheduled = like.assessment
    else:
        weight = max(len(program.tasks), _MOST_TASKS_SCHEDULED // _MOST_SCHEDULES)
        scheduled = _SCHEDULES.once(key, lambda: assess(program, standing, today), weight=weight)
    assessment = replace(scheduled, standing=standing)
    return Status(assessment, records.revised.revision, tuple(records.entries), records.marks, key)


def shared_status(context: Context, program_id: str) -> Status:
    """Of now, for many viewers. Until a record arrives or the minute ends, it costs two small queries."""
    with context.store.reading() as session:
        head, evidence = ledger_heads(session).get(program_id), evidence_mark(session, program_id)
        visible = head and program_if_visible(context, session, program_id, head)
    if not (head and visible):
        return status(context, program_id)  # which says why not
    return _WATCHES.once((context.store, program_id), _Watch).status(context, program_id, head, evidence)


class _Watch:
    """One program's present status. Replacing it frees all that was derived from the one before."""

    def __init__(self) -> None:
        self._judging = threading.Lock()
        self._status: Status | None = None
        self._lasting = Lasting()

    def status(self, context: Context, program_id: str, head: str, evidence: int) -> Status:
        if held := self._held(head, evidence, context.clock()):
            return held
        with self._judging:  # those who wait here hold no connection, and share the first one's answer
            return self._held(head, evidence, context.clock()) or self._renewed(context, program_id)

    def _held(self, head: str, evidence: int, now: datetime) -> Status | None:
        """One that has got further than the records that the viewer saw will do."""
        held = self._status
        if held is None or held.marks.evidence < evidence:
            return None
        if all(entry.hash != head for entry in reversed(held.entries)):
            return None
        return held if held.marks.moment <= max(now, held.entries[-1].time) < _expiry(held) else None

    def _renewed(self, context: Context, program_id: str) -> Status:
        before = self._status
        with viewing(context, program_id) as records:
            self._lasting.judge(records)
            now = status_of(records, before)
        self._status = replace(now, derived=_still_true(before, now)) if before else now
        return self._status


def _expiry(held: Status) -> datetime:
    """The end of its minute, when a day, a build or a waiver may change, or sooner if a pass lapses."""
    moment, verdicts = held.marks.moment, held.assessment.standing.verdicts.values()
    lapses = (verdict.lapses + INSTANT for verdict in verdicts if verdict.lapses and verdict.lapses >= moment)
    return min([moment.replace(second=0, microsecond=0) + timedelta(minutes=1), *lapses])


def _still_true(before: Status, now: Status) -> Derived:
    kept = before.derived
    if before.dates_key != now.dates_key:
        return Derived()
    if before.entries[-1].hash != now.entries[-1].hash:
        return Derived(kept.of_plan)
    if _evidence_shown(before) != _evidence_shown(now):
        return Derived(kept.of_plan, kept.of_ledger)
    return kept


def _evidence_shown(held: Status) -> object:
    """The hour is part of it, since trends and raw records age even while no verdict changes."""
    return held.marks.evidence, held.marks.moment.hour, held.assessment.standing
