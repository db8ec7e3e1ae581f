"""A transaction on one program. Every service opens one with `read_program` or `write_program`."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from datetime import date, datetime, time
from functools import lru_cache, partial

from pydantic import ValidationError
from sqlmodel import Session

from npi.gating.bugs.fixes import with_fixes
from npi.gating.gates.eased import Comparison, comparisons, gate_history
from npi.gating.gates.evaluation import ProgramEvaluation, evaluate_program
from npi.gating.gates.flags import GateHistory
from npi.gating.gates.time_left import StatedDays
from npi.gating.gates.verdict_dates import with_verdict_dates
from npi.gating.revisions.changes import origin_of
from npi.gating.revisions.former_terms import FormerTerms, criteria_revisions, former_terms
from npi.gating.signoff.delegations import Delegation, delegations_of
from npi.gating.signoff.replay import Lapse
from npi.gating.signoff.requests import withdrawn_batches
from npi.gating.signoff.staleness import live_approvals, newly_stale
from npi.gating.verdicts.evaluator import Evaluator, VerdictsByTime
from npi.gating.verdicts.history import History, Memo
from npi.model.bugs.bug import Bug
from npi.model.bugs.history import BugHistory
from npi.model.diagnostics import NotFound, Refused
from npi.model.fleet import UnitsTable
from npi.model.ledger.events import NOTE_EVENTS, Actor, Entry, Event, Revised, events_of
from npi.model.ledger.watermark import Watermark
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program
from npi.services.auth.permissions import Audience
from npi.services.state.bug_cache import AlteredBugs, load_bugs
from npi.services.state.cache import Cache, history, program_cache
from npi.services.state.checkpoints import checkpoint_of, lapses_since
from npi.services.state.context import Context
from npi.services.state.revision_cache import load_revision, tasks_by_id
from npi.services.state.stated_days import followed_nodes, stated_days
from npi.services.state.unit_cache import UNIT_EVENTS, AlteredUnits, load_units
from npi.store.copying import last_restore
from npi.store.heads import last_batch_reaching, ledger_heads
from npi.store.ledger import Ledger, append_entry, read_ledger
from npi.store.programs import lock_program
from npi.store.results import StoredEvidence, evidence_mark, find_batch
from npi.store.results.reader import KnownSeries
from npi.store.revisions import AlteredRevision, StoredRevision
from npi.store.staleness import put_checkpoint

_EVALUATION_WEIGHT, _SETTINGS_WEIGHT = 3_000, 200
"""In the cache of history, where one task weighs 1."""

_SYSTEM_ACTOR = "npi"
"""The actor of an entry that nobody caused."""
_MAX_PAST_VERDICTS = 20_000
_LEAVES_PAST_VERDICTS = ("attested", "bugs_changed", "exited", "reopened")
"""They change no verdict of an earlier moment."""
_DECIDES_VERDICTS = ("confirmed", "revoked", "carried_forward", *UNIT_EVENTS, *_LEAVES_PAST_VERDICTS)
_BEARS_ON_VERDICTS = ("revised", *_DECIDES_VERDICTS)
_NEEDS_NO_JUDGING = ("vetoed", "lift_requested", "lifted", "restated", "delegated", *NOTE_EVENTS)
"""They hide no failure, cause none, and rely on no approval."""


class LedgerIntegrityError(Refused):
    def __init__(self, program_id: str, fault: str) -> None:
        super().__init__(
            f"The records of {program_id} were changed outside npi. {fault}. "
            f"Check them with `npi audit {program_id}`, and restore a backup."
        )


class ProgramTransaction:
    """A program's ledger, revision and evidence at one moment, and the way to add to its ledger."""

    def __init__(self, context: Context, session: Session, program_id: str, verify: bool = False) -> None:
        """With `verify`, the whole ledger is read and checked against its hashes."""
        self.context, self.session, self.program_id = context, session, program_id
        self.cache = program_cache(context.store, program_id)
        self.ledger = self._read_ledger(verify)
        """As it was when the transaction began."""
        self.entries = list(self.ledger.entries)
        # Entries stay in order of time, even where two hosts' clocks disagree.
        self.moment = max([context.clock(), *(entry.time for entry in self.entries[-1:])])
        self._evidence_mark: int | None = None
        self._units_mark = 0
        self._audience: Audience | None = None
        self.rewound = False
        self._withdrawn_at_catch_up: frozenset[int] | None = None
        self._lapses: dict[tuple[Watermark, bool], list[Lapse]] = {}
        self.known_series: KnownSeries | None = None
        """Set by a caller that holds them up to date, so that they are not read again."""
        self._verdicts_by_time: dict[tuple[int, int], VerdictsByTime] = {}
        self._evaluations: dict[Watermark, ProgramEvaluation] = {}
        self._comparisons: dict[Watermark, list[Comparison]] = {}

    def _read_ledger(self, verify: bool) -> Ledger:
        """Otherwise only new entries are read, and the whole ledger once a minute."""
        minute = self.context.clock().timestamp() // 60
        verified_in, known = self.cache.peek("ledger") or (None, ())
        ledger = read_ledger(self.session, self.program_id, () if verify or verified_in != minute else known)
        self.cache.put("ledger", (minute, () if ledger.fault else ledger.entries))
        return ledger

    def rewind(self, as_of: date | Watermark) -> None:
        """A bare date means the end of that day; a time with no zone is local to the program."""
        self.rewound = True
        if isinstance(as_of, Watermark):
            self.moment, self._evidence_mark = as_of.moment, as_of.evidence
            self.entries, self._units_mark = self.entries[: as_of.entries], as_of.units
            return
        moment = as_of if isinstance(as_of, datetime) else datetime.combine(as_of, time.max)
        self.moment = moment if moment.tzinfo else moment.replace(tzinfo=self.program.zone)
        # Before its first load, a program is judged by its first revision.
        self.entries = [entry for entry in self.entries if entry.time <= self.moment] or self.entries[:1]
        # Like a result, a row of the units table counts from its own date, whenever it was recorded.
        later = self.ledger.entries[len(self.entries) :]
        self._units_mark = max((each.number for each in later if each.event.kind in UNIT_EVENTS), default=0)

    def at(self, watermark: Watermark) -> "ProgramTransaction":
        """A rewound copy, for reading many moments in one transaction."""
        then = copy(self)
        then.entries = list(self.ledger.entries)
        then._lapses, then._verdicts_by_time, then._evaluations = {}, {}, {}
        then.rewind(watermark)
        return then

    def assume(self, watermark: Watermark, evaluation: ProgramEvaluation) -> None:
        """Takes an evaluation that was made elsewhere. Only for showing: nothing may be recorded after it."""
        self.moment, self._evidence_mark = watermark.moment, watermark.evidence
        self._evaluations[watermark] = evaluation

    @property
    def revised(self) -> Revised:
        for entry in reversed(self.entries):
            if entry.event.kind == "revised":
                return entry.event
        raise LedgerIntegrityError(self.program_id, "The ledger holds no revision")

    @property
    def revision(self) -> StoredRevision:
        revised = self.revised
        if self.rewound:
            return self._load_revision(revised)
        return self.cache.get_or_compute(
            "revision", lambda: self._load_revision(revised), version=revised.digest
        )

    @property
    def program(self) -> Program:
        return self.revision.program

    @property
    def tasks(self) -> TasksById:
        return tasks_by_id(self.cache, self.program)

    def program_of(self, revised: Revised) -> Program:
        return self._load_revision(revised).program

    def _load_revision(self, revised: Revised) -> StoredRevision:
        try:
            return load_revision(
                self.session, self.program_id, self.entries, revised, self.cache.peek("revision")
            )
        except AlteredRevision as error:
            raise LedgerIntegrityError(self.program_id, str(error)) from None
        except ValidationError:
            fault = f"Revision {revised.revision} cannot be read"
            raise LedgerIntegrityError(self.program_id, fault) from None

    @property
    def today(self) -> date:
        return self.moment.astimezone(self.program.zone).date()

    @property
    def watermark(self) -> Watermark:
        mark = self._evidence_mark
        if mark is None:
            mark = evidence_mark(self.session, self.program_id)
        return Watermark(self.moment, len(self.entries), mark, self._units_mark)

    @property
    def fingerprint(self) -> Hashable:
        """Equal for records that are judged alike. Results that ran after the moment leave it equal."""
        batch = last_batch_reaching(self.session, self.program_id, self.watermark.evidence, self.moment)
        renewed = self.bugs.checked_by(self.moment)
        return self.context.store, self.entries[-1].hash, batch, self.moment, self._units_mark, renewed

    @property
    def evidence(self) -> StoredEvidence:
        mark, known = self.watermark.evidence, self.known_series or KnownSeries()
        return StoredEvidence(self.session, self.program_id, mark, withdrawn_batches(self.entries), known)

    @property
    def units(self) -> UnitsTable:
        later = self.ledger.entries[len(self.entries) : self._units_mark]
        try:
            return load_units(
                self.session, self.program_id, self.entries, later, None if self.rewound else self.cache
            )
        except AlteredUnits as error:
            raise LedgerIntegrityError(self.program_id, str(error)) from None

    @property
    def bugs(self) -> BugHistory:
        entries = max(self.entries, self.ledger.entries, key=len)
        try:
            found = load_bugs(self.session, self.program_id, entries, self.cache)
        except AlteredBugs as error:
            raise LedgerIntegrityError(self.program_id, str(error)) from None
        return replace(found, entries=len(self.entries))

    @property
    def delegations(self) -> tuple[Delegation, ...]:
        return delegations_of(self.program, self.entries, self.today)

    @property
    def audience(self) -> Audience:
        """As the transaction found it."""
        if self._audience is None or self._audience.program is not self.program:
            delegates = tuple(each.terms.delegate for each in self.delegations)
            self._audience = Audience(self.program, delegates, self.ledger.entries)
        return self._audience

    @property
    def bugs_by_owner(self) -> dict[str, list[Bug]]:
        return self.bugs.at(self.moment).open_by_owner(self.program.bugs.placing)

    def evaluator(self) -> Evaluator:
        evidence = self.evidence
        last = next(
            entry.number for entry in reversed(self.entries) if entry.event.kind in _BEARS_ON_VERDICTS
        )
        rulings = self._verdicts_by_time.setdefault((last, evidence.mark), {})
        return Evaluator(
            self.program, tuple(self.entries), evidence, self.moment, rulings, self.units, self.bugs
        )

    def evaluation(self) -> ProgramEvaluation:
        if (marks := self.watermark) not in self._evaluations:
            self._evaluations[marks] = (
                history.get_or_compute(
                    ("evaluation", self.fingerprint), self._judged, weight=_EVALUATION_WEIGHT
                )
                if self.rewound
                else self._judged()
            )
        return self._evaluations[marks]

    @property
    def staleness_checkpoint(self) -> Watermark:
        return checkpoint_of(self.entries, self.evidence, self.moment)

    def unrecorded_lapses(self, judge_all: bool = True) -> list[Lapse]:
        """The approvals that have gone stale since the checkpoint."""
        if self._withdrawn_at_catch_up is not None and not self.rewound:
            return self._caused_lapses()
        if (key := (self.watermark, judge_all)) not in self._lapses and live_approvals(self.entries):
            self._lapses[key] = lapses_since(
                self.staleness_checkpoint, self.evaluator(), self.evidence, judge_all
            )
        return self._lapses.get(key, [])

    def record(self, event: Event, *, tasks_only: bool = False) -> Entry:
        """`tasks_only` is for a revision that changes no setting."""
        if self._withdrawn_at_catch_up is None and not (tasks_only or event.kind in _NEEDS_NO_JUDGING):
            # First, since an event such as a waiver may hide a failure.
            if live_approvals(self.entries):
                self.record_lapses(self.unrecorded_lapses(), self.watermark)
            self._withdrawn_at_catch_up = withdrawn_batches(self.entries)
        return self._append(self.context.caller.actor, event, self.moment)

    def record_lapses(self, lapses: Sequence[Lapse], reached: Watermark) -> None:
        """Each is dated when it happened, unless a later entry is already there."""
        system = Actor(name=_SYSTEM_ACTOR, via=self.context.caller.via)
        for event, when, batch in lapses:
            actor = Actor.model_validate({"name": batch.by, "via": batch.via}) if batch else system
            self._append(actor, event, max(when, self.entries[-1].time))
        put_checkpoint(self.session, self.program_id, replace(reached, entries=len(self.entries)))

    def finish(self) -> None:
        """Records the approvals that this transaction's own events have made stale."""
        if self._withdrawn_at_catch_up is not None and live_approvals(self.entries):
            for lapse in self._caused_lapses():
                self._append(self.context.caller.actor, lapse.event, self.moment)
            put_checkpoint(self.session, self.program_id, self.watermark)

    def _caused_lapses(self) -> list[Lapse]:
        """A withdrawal may uncover a failure at any time since the approval."""
        horizon = self.moment if self._withdrawn_at_catch_up == withdrawn_batches(self.entries) else None
        stale = newly_stale(self.evaluator(), horizon, live_approvals(self.entries))
        return [Lapse(event, self.moment, None) for event in stale]

    def _judged(self) -> ProgramEvaluation:
        evaluator, lapses = self.evaluator(), self.unrecorded_lapses()
        verdicts = {criterion.id: evaluator.verdict(criterion) for criterion in self.program.criteria}
        batch_of = partial(find_batch, self.session, self.program_id)
        found = gate_history(evaluator, verdicts, self.comparisons(), batch_of, self._settings_before)
        found = replace(found, restored=last_restore(self.session, self.program_id, self.moment))
        return self.evaluation_with(evaluator, lapses, found)

    def evaluation_with(
        self, evaluator: Evaluator, lapses: Sequence[Lapse], found: GateHistory
    ) -> ProgramEvaluation:
        """For a caller that has found the unrecorded lapses itself."""
        followed = followed_nodes(self.cache, self.program) if self.program.updates else frozenset()
        verdicts = {criterion.id: evaluator.verdict(criterion) for criterion in self.program.criteria}
        evaluation = evaluate_program(
            evaluator, lapses, self.stated_days, with_fixes(evaluator, verdicts), found
        )
        return with_verdict_dates(evaluation, History(evaluator, self._memo(evaluator)), followed)

    @property
    def stated_days(self) -> StatedDays:
        cache = self.cache.get_or_compute("past", lambda: Cache(1)) if self.rewound else self.cache
        return stated_days(cache, self.entries, self.program.zone, self.program_of)

    def _memo(self, evaluator: Evaluator) -> Memo:
        """A past verdict is cached until a result that had run by then arrives, or a decision changes it."""
        cache = self.cache.get_or_compute("past verdicts", lambda: Cache(_MAX_PAST_VERDICTS))
        deciding = [each for each in self.entries if each.event.kind in _DECIDES_VERDICTS]
        dated = [each.time for each in deciding if each.event.kind in _LEAVES_PAST_VERDICTS]
        bearing = (each for each in reversed(deciding) if each.event.kind not in _LEAVES_PAST_VERDICTS)
        grounds = (
            self.revision.settings_version,
            next(bearing, self.entries[0]).hash,
            evaluator.builds.changes,
            self._units_mark,
        )
        last_batch = lru_cache(
            partial(last_batch_reaching, self.session, self.program_id, self.watermark.evidence)
        )
        return lambda key, moment, compute: cache.get_or_compute(
            (key, moment), compute, version=(grounds, last_batch(moment), bisect_right(dated, moment))
        )

    def comparisons(self) -> list[Comparison]:
        """The criteria's former terms, to judge beside the present ones. Most programs have none."""
        if (marks := self.watermark) not in self._comparisons:
            formers: list[FormerTerms] = []
            if revisions := criteria_revisions(self.entries):
                formers = history.get_or_compute(
                    ("former terms", revisions[-1].hash), lambda: self._former_terms(revisions)
                )
            self._comparisons[marks] = comparisons(self.evaluator(), formers) if formers else []
        return self._comparisons[marks]

    def _former_terms(self, revisions: Sequence[Entry]) -> list[FormerTerms]:
        steps = [(each, origin_of(each, self.entries).by, self._settings_before(each)) for each in revisions]
        return former_terms(steps, self.program)

    def _settings_before(self, entry: Entry) -> Program:
        """The program just before that entry, without its tasks."""

        def load() -> Program:
            _, revised = next(events_of(reversed(self.entries[: entry.number - 1]), Revised))
            return self.program_of(revised).model_copy(update={"tasks": ()})

        return history.get_or_compute(("settings before", entry.hash), load, weight=_SETTINGS_WEIGHT)

    def _append(self, actor: Actor, event: Event, when: datetime) -> Entry:
        previous = self.entries[-1] if self.entries else None
        self.entries.append(append_entry(self.session, self.program_id, previous, when, actor, event))
        return self.entries[-1]


@contextmanager
def read_program(
    context: Context, program_id: str, as_of: date | Watermark | None = None
) -> Iterator[ProgramTransaction]:
    with context.store.reading() as session:
        tx = open_intact_program(context, session, program_id)
        if as_of is not None:
            tx.rewind(as_of)
        yield tx


@contextmanager
def write_program(context: Context, program_id: str, *, verify: bool = True) -> Iterator[ProgramTransaction]:
    """Checks and changes inside are one transaction, which no other change to the program overlaps."""
    with context.store.writing() as session:
        lock_program(session, program_id)
        tx = open_intact_program(context, session, program_id, verify)
        yield tx
        tx.finish()


def open_intact_program(
    context: Context, session: Session, program_id: str, verify: bool = False
) -> ProgramTransaction:
    tx = open_program(context, session, program_id, verify)
    if tx.ledger.fault:
        raise LedgerIntegrityError(program_id, tx.ledger.fault.text)
    return tx


def visible_programs(context: Context) -> list[Program]:
    with context.store.reading() as session:
        return _programs(context, session)


def program_if_visible(context: Context, session: Session, program_id: str, head: str) -> Program | None:
    return _admitted(context, cached_audience(context, session, program_id, head))


def cached_audience(context: Context, session: Session, program_id: str, head: str) -> Audience | None:
    """`head` is the hash of its newest entry. While that stays the same, the ledger is not read again."""

    def read() -> Audience | None:
        return _audience_of(ProgramTransaction(context, session, program_id))

    # A delegation begins and ends at midnight, which in every time zone is on a minute.
    version = (head, context.clock().replace(second=0, microsecond=0))
    return program_cache(context.store, program_id).get_or_compute("audience", read, version=version)


def open_program(
    context: Context, session: Session, program_id: str, verify: bool = False
) -> ProgramTransaction:
    """To a supplier, or someone with no role in it, a program does not exist. Its ledger may be damaged."""
    tx = ProgramTransaction(context, session, program_id, verify)
    caller, exists = context.caller, bool(tx.entries or tx.ledger.fault)
    sees_all = (caller.operator or caller.administrator) and caller.program is None
    if sees_all and caller.name and (audience := _audience_of(tx)):
        sees_all = not audience.has_supplier(caller)
    if not exists or not (sees_all or _admitted(context, _audience_of(tx))):
        raise NotFound("program", program_id, [program.id for program in _programs(context, session)])
    return tx


def _programs(context: Context, session: Session) -> list[Program]:
    programs = (program_if_visible(context, session, *each) for each in ledger_heads(session).items())
    return [program for program in programs if program]


def _audience_of(tx: ProgramTransaction) -> Audience | None:
    with suppress(LedgerIntegrityError):  # then nobody's role is known; the operator is told on opening it
        return tx.audience
    return None


def _admitted(context: Context, audience: Audience | None) -> Program | None:
    return audience.program if audience and audience.admits(context.caller) else None
