"""A transaction on one program. Every service opens one with `read_program` or `write_program`."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time

from pydantic import ValidationError
from sqlmodel import Session

from npi.gating.gates.evaluation import ProgramEvaluation, evaluate_program
from npi.gating.signoff.delegations import Delegation, delegations_of
from npi.gating.signoff.requests import withdrawn_batches
from npi.gating.signoff.staleness import Cause, live_approvals, newly_stale
from npi.gating.verdicts.evaluator import Evaluator, VerdictsByTime
from npi.model.diagnostics import NotFound, NpiError, Refused
from npi.model.ledger.events import Actor, Entry, Event, Revised, events_of
from npi.model.ledger.watermark import INSTANT, Watermark
from npi.model.program.program import Program
from npi.services.auth.permissions import Audience
from npi.services.state.cache import history, program_cache
from npi.services.state.context import Context
from npi.store.heads import last_batch_reaching, ledger_heads
from npi.store.ledger import Ledger, append_entry, read_ledger
from npi.store.programs import lock_program
from npi.store.results import StoredEvidence, earliest_since, evidence_mark, find_batch
from npi.store.revisions import (
    AlteredRevision,
    StoredRevision,
    apply_deltas,
    parse_checkpoint,
    verified_documents,
)

_EVALUATION_WEIGHT, _MIN_REVISION_WEIGHT = 3_000, 2_000
"""In the cache of history, where one task weighs 1."""

_SYSTEM_ACTOR = "npi"
"""The actor of an entry that nobody caused."""
_BEARS_ON_VERDICTS = ("revised", "confirmed", "revoked", "attested", "carried_forward")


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
        self._last_change: Watermark | None = None
        self._recorded = self.rewound = False
        self._verdicts_by_time: dict[tuple[int, int], VerdictsByTime] = {}
        self._evaluations: dict[Watermark, ProgramEvaluation] = {}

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
            self.entries = self.entries[: as_of.entries]
            return
        moment = as_of if isinstance(as_of, datetime) else datetime.combine(as_of, time.max)
        self.moment = moment if moment.tzinfo else moment.replace(tzinfo=self.program.zone)
        # Before its first load, a program is judged by its first revision.
        self.entries = [entry for entry in self.entries if entry.time <= self.moment] or self.entries[:1]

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

    def program_of(self, revised: Revised) -> Program:
        return self._load_revision(revised).program

    def revisions_since_checkpoint(self, last: Revised) -> list[Revised]:
        """The checkpoint and the deltas that make up that revision."""
        revisions = [revised for _, revised in events_of(self.entries, Revised)][: last.revision]
        return revisions[max(n for n, revised in enumerate(revisions) if not revised.delta) :]

    def _load_revision(self, revised: Revised) -> StoredRevision:
        try:
            return self._cached_revision(revised) or self._replay(self.revisions_since_checkpoint(revised))
        except AlteredRevision as error:
            raise LedgerIntegrityError(self.program_id, str(error)) from None
        except ValidationError:
            fault = f"Revision {revised.revision} cannot be read"
            raise LedgerIntegrityError(self.program_id, fault) from None

    def _cached_revision(self, revised: Revised) -> StoredRevision | None:
        present: StoredRevision | None = self.cache.peek("revision")
        return present if present and present.digest == revised.digest else history.peek(revised.digest)

    def _replay(self, revisions: list[Revised]) -> StoredRevision:
        """Applies the deltas to the newest of those revisions in the cache, or else to the checkpoint."""
        for position in reversed(range(len(revisions))):
            if base := self._cached_revision(revisions[position]):
                break
        else:
            (document,) = verified_documents(self.session, self.program_id, revisions[:1])
            base = cache_revision(parse_checkpoint(document))
        if not (deltas := revisions[position + 1 :]):
            return base
        return cache_revision(
            apply_deltas(base, list(verified_documents(self.session, self.program_id, deltas)))
        )

    @property
    def today(self) -> date:
        return self.moment.astimezone(self.program.zone).date()

    @property
    def watermark(self) -> Watermark:
        mark = self._evidence_mark
        if mark is None:
            mark = evidence_mark(self.session, self.program_id)
        return Watermark(self.moment, len(self.entries), mark)

    @property
    def fingerprint(self) -> Hashable:
        """Equal for records that are judged alike. Results that ran after the moment leave it equal."""
        batch = last_batch_reaching(self.session, self.program_id, self.watermark.evidence, self.moment)
        return self.context.store, self.entries[-1].hash, batch, self.moment

    @property
    def evidence(self) -> StoredEvidence:
        return StoredEvidence(
            self.session, self.program_id, self.watermark.evidence, withdrawn_batches(self.entries)
        )

    @property
    def delegations(self) -> tuple[Delegation, ...]:
        return delegations_of(self.program, self.entries, self.today)

    def evaluator(self) -> Evaluator:
        evidence = self.evidence
        last = next(
            entry.number for entry in reversed(self.entries) if entry.event.kind in _BEARS_ON_VERDICTS
        )
        rulings = self._verdicts_by_time.setdefault((last, evidence.mark), {})
        return Evaluator(self.program, tuple(self.entries), evidence, self.moment, rulings)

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

    def record(self, event: Event) -> Entry:
        if not self._recorded:
            self._record_stale("evidence")  # first, since an act such as a waiver may hide a failure
            self._recorded = True
        return self._append(self.context.caller.actor, event)

    def record_expired_approvals(self) -> bool:
        """Before a change: records the approvals that time alone has made stale. True if there were any."""
        self._last_change = last_change(self.entries, self.evidence, self.moment)
        return self._record_stale("time")

    def record_stale_approvals(self) -> None:
        """After a change: records the approvals that it has made stale."""
        self._record_stale("anything" if self._recorded else "evidence")

    def _judged(self) -> ProgramEvaluation:
        return evaluate_program(self.evaluator(), self._horizon())

    def _record_stale(self, cause: Cause) -> bool:
        if not live_approvals(self.entries):
            return False
        caller = self.context.caller
        actor = Actor(name=_SYSTEM_ACTOR, via=caller.via) if cause == "time" else caller.actor
        stale = list(newly_stale(self.evaluator(), self._horizon(), cause))
        for event in stale:
            self._append(actor, event)
        return bool(stale)

    def _horizon(self) -> datetime | None:
        evidence = self.evidence
        change = self._last_change or last_change(self.entries, evidence, self.moment)
        return staleness_checked_until(change, self.entries, evidence)

    def _append(self, actor: Actor, event: Event) -> Entry:
        previous = self.entries[-1] if self.entries else None
        self.entries.append(append_entry(self.session, self.program_id, previous, self.moment, actor, event))
        return self.entries[-1]


def cache_revision(revision: StoredRevision) -> StoredRevision:
    tasks = len(revision.program.tasks)
    weight = tasks // 20 if revision.replay_cost else tasks  # a delta shares most of its tasks
    history.put(revision.digest, revision, weight=max(weight, _MIN_REVISION_WEIGHT))
    return revision


@contextmanager
def read_program(
    context: Context, program_id: str, as_of: date | Watermark | None = None
) -> Iterator[ProgramTransaction]:
    with context.store.reading() as session:
        tx = open_program(context, session, program_id)
        if tx.ledger.fault:
            raise LedgerIntegrityError(program_id, tx.ledger.fault.text)
        if as_of is not None:
            tx.rewind(as_of)
        yield tx


@contextmanager
def write_program(context: Context, program_id: str) -> Iterator[ProgramTransaction]:
    """Checks and changes inside are one transaction, which no other change to the program overlaps."""
    lapsed = False
    try:
        with _locked(context, program_id) as tx:
            lapsed = tx.record_expired_approvals()
            yield tx
    except NpiError:
        if lapsed:  # the rollback also undid the record of what time had made stale
            with _locked(context, program_id) as tx:
                tx.record_expired_approvals()
        raise


@contextmanager
def _locked(context: Context, program_id: str) -> Iterator[ProgramTransaction]:
    with context.store.writing() as session:
        lock_program(session, program_id)
        tx = open_program(context, session, program_id, verify=True)
        if tx.ledger.fault:
            raise LedgerIntegrityError(program_id, tx.ledger.fault.text)
        yield tx
        tx.record_stale_approvals()


def visible_programs(context: Context) -> list[Program]:
    with context.store.reading() as session:
        return _programs(context, session)


def program_if_visible(context: Context, session: Session, program_id: str, head: str) -> Program | None:
    """`head` is the hash of its newest entry. While that stays the same, the ledger is not read again."""

    def read() -> Audience | None:
        return _audience_of(ProgramTransaction(context, session, program_id))

    # A delegation begins and ends at midnight, which in every time zone is on a minute.
    version = (head, context.clock().replace(second=0, microsecond=0))
    return _admitted(
        context, program_cache(context.store, program_id).get_or_compute("audience", read, version=version)
    )


def open_program(
    context: Context, session: Session, program_id: str, verify: bool = False
) -> ProgramTransaction:
    """To someone with no role in it, a program does not exist. Its ledger may be damaged."""
    tx = ProgramTransaction(context, session, program_id, verify)
    caller, exists = context.caller, bool(tx.entries or tx.ledger.fault)
    sees_all = (caller.operator or caller.administrator) and caller.program is None
    if not exists or not (sees_all or _admitted(context, _audience_of(tx))):
        raise NotFound("program", program_id, [program.id for program in _programs(context, session)])
    return tx


def _programs(context: Context, session: Session) -> list[Program]:
    programs = (program_if_visible(context, session, *each) for each in ledger_heads(session).items())
    return [program for program in programs if program]


def _audience_of(tx: ProgramTransaction) -> Audience | None:
    with suppress(LedgerIntegrityError):  # then nobody's role is known; the operator is told on opening it
        return Audience(tx.program, tuple(each.terms.delegate for each in tx.delegations))
    return None


def _admitted(context: Context, audience: Audience | None) -> Program | None:
    return audience.program if audience and audience.admits(context.caller) else None


def last_change(entries: Sequence[Entry], evidence: StoredEvidence, moment: datetime) -> Watermark:
    """The last entry or batch up to that moment. Each such change ended by recording what had gone stale."""

    def received(batch: int) -> datetime:
        found = find_batch(evidence.session, evidence.program_id, batch)
        return found.time if found else entries[0].time

    batch = evidence.mark
    if (when := received(batch)) > moment:
        batch = bisect_right(range(1, batch + 1), moment, key=received)
        when = received(batch)
    return Watermark(max(when, entries[-1].time), len(entries), batch)


def staleness_checked_until(
    change: Watermark, entries: Sequence[Entry], evidence: StoredEvidence
) -> datetime | None:
    """The time of that change, or of the oldest result added since. None after a withdrawal."""
    if withdrawn_batches(entries[: change.entries]) != evidence.withdrawn:
        return None
    ran = earliest_since(evidence.session, evidence.program_id, change.evidence)
    return min(change.moment, ran - INSTANT) if ran else change.moment
