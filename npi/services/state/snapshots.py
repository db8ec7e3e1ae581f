"""A stored program's assessment at one moment, and the versions by which work on it is cached."""

import threading
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Literal, TypeVar

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.model.ledger.events import NOTE_EVENTS, Entry
from npi.model.ledger.watermark import INSTANT, Watermark
from npi.readiness.assessment import Assessment, assess
from npi.readiness.graph import schedule_inputs_key
from npi.services.state.cache import Cache, history, program_cache
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, program_if_visible, read_program
from npi.services.state.verdict_cache import VerdictCache
from npi.store.heads import ledger_heads
from npi.store.results import evidence_mark
from npi.store.revisions import StoredRevision, digest_of

Dependency = Literal["settings", "schedule", "risks", "decisions", "evidence", "ledger"]
"""What a cached value is computed from. Each has a version of its own, which changes with:

- `settings`: the program outside its tasks and risks, except its viewers
- `schedule`: the settings, the tasks except their notes, the day, and each state that moves a date
- `risks`: the risks, which move only simulated dates
- `decisions`: the settings, and each ledger entry that is not a plain revision or one of `NOTE_EVENTS`
- `evidence`: the decisions, each batch of results, any verdict and the hour
- `ledger`: every ledger entry, so also notes and viewers
"""

_MIN_ASSESSMENT_WEIGHT = 20_000
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class ProgramSnapshot:
    """A program as it stood at a watermark. Commands, routes, pages and packs all show one of these."""

    assessment: Assessment
    revision: int
    entries: tuple[Entry, ...]
    watermark: Watermark
    versions: Mapping[Dependency, str]
    """The same in every process."""
    cache: Cache = field(compare=False, repr=False)

    @property
    def today(self) -> date:
        return self.watermark.moment.astimezone(self.assessment.program.zone).date()

    def version_of(self, depends_on: Dependency | tuple[Dependency, ...]) -> frozenset[tuple[str, str]]:
        names = (depends_on,) if isinstance(depends_on, str) else depends_on
        return frozenset((name, self.versions[name]) for name in names)

    def cached(
        self,
        key: Hashable,
        compute: Callable[[], _Value],
        *,
        depends_on: Dependency | tuple[Dependency, ...],
        waiting: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> _Value:
        """Computed once for all callers. If it depends on who asks, `key` must name them."""
        version = self.version_of(depends_on)
        return self.cache.get_or_compute(("derived", key), compute, version=version, waiting=waiting)


def load_snapshot(
    context: Context, program_id: str, as_of: date | Watermark | None = None
) -> ProgramSnapshot:
    """Exactly as of now, or as of that moment."""
    if as_of is not None:
        with read_program(context, program_id, as_of) as tx:
            return snapshot_of(tx)
    with context.store.reading() as session:
        head = ledger_heads(session).get(program_id)
        visible = head and program_if_visible(context, session, program_id, head)
    with _present(context, program_id).refreshing if visible else nullcontext():
        return _refresh(context, program_id)


def current_snapshot(context: Context, program_id: str) -> ProgramSnapshot:
    """For many viewers. Until a record arrives or the minute ends, it costs two small queries."""
    with context.store.reading() as session:
        head, evidence = ledger_heads(session).get(program_id), evidence_mark(session, program_id)
        visible = head and program_if_visible(context, session, program_id, head)
    if not (head and visible):
        return _refresh(context, program_id)  # which says why not
    present = _present(context, program_id)
    if snapshot := present.covering(head, evidence, context.clock()):
        return snapshot
    with present.refreshing:  # those who wait here hold no connection, and share the first one's answer
        return present.covering(head, evidence, context.clock()) or _refresh(context, program_id)


def snapshot_of(tx: ProgramTransaction) -> ProgramSnapshot:
    """Judges the criteria in that transaction. Only the dates come from the cache."""
    evaluation, revision = tx.evaluation(), tx.revision
    if tx.rewound:
        key = ("assessment", *_assessment_version(revision, evaluation, tx.today))
        weight = max(len(revision.program.tasks), _MIN_ASSESSMENT_WEIGHT)
        dated = history.get_or_compute(
            key, lambda: assess(revision.program, evaluation, tx.today), weight=weight
        )
    else:
        dated = present_assessment(tx, revision, evaluation)
    return ProgramSnapshot(
        replace(dated, evaluation=evaluation),
        tx.revised.revision,
        tuple(tx.entries),
        tx.watermark,
        _versions(tx, evaluation),
        Cache(1) if tx.rewound else tx.cache,
    )


def present_assessment(
    tx: ProgramTransaction, revision: StoredRevision, evaluation: ProgramEvaluation
) -> Assessment:
    """Patches the last one where it can."""
    return tx.cache.get_or_compute(
        "assessment",
        lambda: assess(revision.program, evaluation, tx.today, like=last_assessment(tx)),
        version=_assessment_version(revision, evaluation, tx.today),
    )


def last_assessment(tx: ProgramTransaction) -> Assessment | None:
    """The newest that this process has made of the present. It may be out of date."""
    found: Assessment | None = tx.cache.peek("assessment")
    return found


def last_snapshot(cache: Cache) -> ProgramSnapshot | None:
    """The newest that this process has judged. It may be out of date."""
    present: _Present | None = cache.peek("present")
    return present.snapshot if present else None


@dataclass
class _Present:
    """A program's newest snapshot, and the verdicts that the next one starts from."""

    refreshing: threading.Lock = field(default_factory=threading.Lock)
    snapshot: ProgramSnapshot | None = None
    verdicts: VerdictCache = field(default_factory=VerdictCache)

    def covering(self, head: str, evidence: int, now: datetime) -> ProgramSnapshot | None:
        """The snapshot, if it holds that ledger entry and that batch and has not expired."""
        held = self.snapshot
        if held is None or held.watermark.evidence < evidence:
            return None
        if all(entry.hash != head for entry in reversed(held.entries)):
            return None
        return held if held.watermark.moment <= max(now, held.entries[-1].time) < expiry_of(held) else None


def _present(context: Context, program_id: str) -> _Present:
    return program_cache(context.store, program_id).get_or_compute("present", _Present)


def _refresh(context: Context, program_id: str) -> ProgramSnapshot:
    """The caller holds the `refreshing` lock."""
    with read_program(context, program_id) as tx:
        present = _present(context, program_id)
        present.verdicts.fill(tx)
        tx.known_series = present.verdicts.known_series
        snapshot = present.snapshot = snapshot_of(tx)
    current = frozenset(snapshot.versions.items())
    tx.cache.discard(lambda version: isinstance(version, frozenset) and not version <= current)
    return snapshot


def expiry_of(snapshot: ProgramSnapshot) -> datetime:
    """The end of its minute, when a day, a build or a waiver may change, or sooner if a pass lapses."""
    moment, verdicts = snapshot.watermark.moment, snapshot.assessment.evaluation.verdicts.values()
    lapses = (verdict.lapses + INSTANT for verdict in verdicts if verdict.lapses and verdict.lapses >= moment)
    return min([moment.replace(second=0, microsecond=0) + timedelta(minutes=1), *lapses])


def _assessment_version(
    revision: StoredRevision, evaluation: ProgramEvaluation, today: date
) -> tuple[Hashable, ...]:
    return revision.digest, today, schedule_inputs_key(evaluation)


def decisions_version(tx: ProgramTransaction) -> str:
    entries = (each for each in reversed(tx.entries) if each.event.kind not in NOTE_EVENTS)
    decided = (each for each in entries if each.event.kind != "revised" or each.event.changes)
    return digest_of(repr((tx.revision.settings_version, next(decided, tx.entries[0]).hash)))


def _versions(tx: ProgramTransaction, evaluation: ProgramEvaluation) -> dict[Dependency, str]:
    settings, tasks = tx.revision.settings_version, tx.revision.tasks_version
    decisions = decisions_version(tx)
    verdicts = [(verdict.state, verdict.summary) for verdict in evaluation.verdicts.values()]
    hour = tx.moment.timestamp() // 3600  # trends and raw records age even while no verdict changes
    inputs: dict[Dependency, object] = {
        "settings": settings,
        "schedule": (settings, tasks, tx.today, schedule_inputs_key(evaluation)),
        "evidence": (decisions, tx.watermark.evidence, verdicts, hour),
        "risks": tx.revision.risks_version,
        "ledger": tx.entries[-1].hash,
    }
    return {name: digest_of(repr(value)) for name, value in inputs.items()} | {"decisions": decisions}
