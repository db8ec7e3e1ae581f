"""A stored program's assessment."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Literal

from npi.model.ledger.events import Entry
from npi.model.ledger.watermark import INSTANT, Watermark
from npi.readiness.assessment import Assessment, assess
from npi.readiness.graph import schedule_inputs_key
from npi.services.state.cache import Cache
from npi.services.state.context import Context
from npi.services.state.transaction import (
    MAX_CACHED_PROGRAMS,
    ProgramTransaction,
    program_if_visible,
    read_program,
)
from npi.services.state.verdict_cache import VerdictCache
from npi.store.heads import ledger_heads
from npi.store.results import evidence_mark

_MAX_SCHEDULES, _MAX_TASKS_SCHEDULED = 12, 250_000
"""Of the schedules that are held in memory, beside each program's present one."""
_MAX_DERIVED = 48

_SCHEDULES, _SNAPSHOTS = Cache(_MAX_TASKS_SCHEDULED), Cache(MAX_CACHED_PROGRAMS)

Dependency = Literal["plan", "ledger", "evidence"]


@dataclass(frozen=True)
class Derived:
    """What viewers have worked out from a status, by what it depends on. It is kept until that changes."""

    of_plan: Cache = field(default_factory=lambda: Cache(_MAX_DERIVED))
    of_ledger: Cache = field(default_factory=lambda: Cache(_MAX_DERIVED))
    of_evidence: Cache = field(default_factory=lambda: Cache(_MAX_DERIVED))

    def cache(self, depends_on: Dependency) -> Cache:
        return {"plan": self.of_plan, "ledger": self.of_ledger, "evidence": self.of_evidence}[depends_on]


@dataclass(frozen=True)
class ProgramSnapshot:
    assessment: Assessment
    revision: int
    entries: tuple[Entry, ...]
    watermark: Watermark
    dates_key: Hashable = None
    """Equal for two statuses whose graphs and dates are equal."""
    derived: Derived = field(default_factory=Derived, compare=False, repr=False)

    @property
    def today(self) -> date:
        return self.watermark.moment.astimezone(self.assessment.program.zone).date()


def load_snapshot(
    context: Context, program_id: str, as_of: date | Watermark | None = None
) -> ProgramSnapshot:
    with read_program(context, program_id, as_of) as tx:
        return snapshot_of(tx)


def snapshot_of(tx: ProgramTransaction, like: ProgramSnapshot | None = None) -> ProgramSnapshot:
    """`like` is an earlier status, whose schedule is used again if nothing that bears on dates differs."""
    program, evaluation, today = tx.program, tx.evaluation(), tx.today
    key = (tx.revised.digest, today, schedule_inputs_key(evaluation))
    if like and like.dates_key == key:
        scheduled = like.assessment
    else:
        weight = max(len(program.tasks), _MAX_TASKS_SCHEDULED // _MAX_SCHEDULES)
        scheduled = _SCHEDULES.get_or_compute(key, lambda: assess(program, evaluation, today), weight=weight)
    assessment = replace(scheduled, evaluation=evaluation)
    return ProgramSnapshot(assessment, tx.revised.revision, tuple(tx.entries), tx.watermark, key)


def current_snapshot(context: Context, program_id: str) -> ProgramSnapshot:
    """Of now, for many viewers. Until a record arrives or the minute ends, it costs two small queries."""
    with context.store.reading() as session:
        head, evidence = ledger_heads(session).get(program_id), evidence_mark(session, program_id)
        visible = head and program_if_visible(context, session, program_id, head)
    if not (head and visible):
        return load_snapshot(context, program_id)  # which says why not
    return _SNAPSHOTS.get_or_compute((context.store, program_id), _SnapshotCache).status(
        context, program_id, head, evidence
    )


class _SnapshotCache:
    """One program's present status. Replacing it frees all that was derived from the one before."""

    def __init__(self) -> None:
        self._judging = threading.Lock()
        self._status: ProgramSnapshot | None = None
        self._verdicts = VerdictCache()

    def status(self, context: Context, program_id: str, head: str, evidence: int) -> ProgramSnapshot:
        if held := self._held(head, evidence, context.clock()):
            return held
        with self._judging:  # those who wait here hold no connection, and share the first one's answer
            return self._held(head, evidence, context.clock()) or self._renewed(context, program_id)

    def _held(self, head: str, evidence: int, now: datetime) -> ProgramSnapshot | None:
        """One that has got further than the records that the viewer saw will do."""
        held = self._status
        if held is None or held.watermark.evidence < evidence:
            return None
        if all(entry.hash != head for entry in reversed(held.entries)):
            return None
        return held if held.watermark.moment <= max(now, held.entries[-1].time) < _expiry(held) else None

    def _renewed(self, context: Context, program_id: str) -> ProgramSnapshot:
        before = self._status
        with read_program(context, program_id) as tx:
            self._verdicts.fill(tx)
            now = snapshot_of(tx, before)
        self._status = replace(now, derived=_still_true(before, now)) if before else now
        return self._status


def _expiry(held: ProgramSnapshot) -> datetime:
    """The end of its minute, when a day, a build or a waiver may change, or sooner if a pass lapses."""
    moment, verdicts = held.watermark.moment, held.assessment.evaluation.verdicts.values()
    lapses = (verdict.lapses + INSTANT for verdict in verdicts if verdict.lapses and verdict.lapses >= moment)
    return min([moment.replace(second=0, microsecond=0) + timedelta(minutes=1), *lapses])


def _still_true(before: ProgramSnapshot, now: ProgramSnapshot) -> Derived:
    kept = before.derived
    if before.dates_key != now.dates_key:
        return Derived()
    if before.entries[-1].hash != now.entries[-1].hash:
        return Derived(kept.of_plan)
    if _evidence_shown(before) != _evidence_shown(now):
        return Derived(kept.of_plan, kept.of_ledger)
    return kept


def _evidence_shown(held: ProgramSnapshot) -> object:
    """The hour is part of it, since trends and raw records age even while no verdict changes."""
    return held.watermark.evidence, held.watermark.moment.hour, held.assessment.evaluation
