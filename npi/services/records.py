"""A program's records inside one transaction: the way in for every service."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time

from pydantic import ValidationError
from sqlmodel import Session

from npi.gating.delegations import Delegation, delegations_of
from npi.gating.judge import Judge, Rulings
from npi.gating.requests import withdrawn_batches
from npi.gating.staleness import Cause, live_approvals, newly_stale
from npi.gating.standing import Standing, judge_program
from npi.model.acts import Act, Actor, Entry, Revised
from npi.model.diagnostics import NotFound, NpiError, Refused
from npi.model.marks import Marks
from npi.model.program import Program
from npi.services.audience import Audience
from npi.services.context import Context
from npi.services.horizon import horizon_after, last_change
from npi.services.memo import Memo
from npi.store.heads import last_batch_reaching, ledger_heads
from npi.store.ledger import append_entry, read_ledger
from npi.store.programs import AlteredRevision, lock_program, read_revision
from npi.store.results import StoredEvidence, evidence_mark

__all__ = [
    "MOST_PROGRAMS_KEPT",
    "Damaged",
    "Marks",
    "Records",
    "changing",
    "open_records",
    "program_if_visible",
    "viewing",
    "visible_programs",
]

MOST_PROGRAMS_KEPT = 200
"""How many programs' present state a server holds in memory. Any more are served, but slowly."""
_PRESENT_PROGRAMS, _AUDIENCES = Memo(MOST_PROGRAMS_KEPT), Memo(MOST_PROGRAMS_KEPT)
_PAST_STANDINGS = Memo(128)

_TIME_ALONE = "npi"
"""The actor of an entry that nobody caused."""
_BEARS_ON_VERDICTS = ("revised", "confirmed", "revoked", "attested", "carried_forward")


class Damaged(Refused):
    def __init__(self, program_id: str, fault: str) -> None:
        super().__init__(
            f"The records of {program_id} were changed outside npi. {fault}. "
            f"Check them with `npi audit {program_id}`, and restore a backup."
        )


class Records:
    """A program's ledger, revision and evidence at one moment, and the way to add to its ledger."""

    def __init__(self, context: Context, session: Session, program_id: str) -> None:
        self.context, self.session, self.program_id = context, session, program_id
        self.ledger = read_ledger(session, program_id)
        """As it was when the transaction began."""
        self.entries = list(self.ledger.entries)
        # Entries stay in order of time, even where two hosts' clocks disagree.
        self.moment = max([context.clock(), *(entry.time for entry in self.entries[-1:])])
        self._evidence_mark: int | None = None
        self._last_change: Marks | None = None
        self._acted = self._rewound = False
        self._rulings: dict[tuple[int, int], Rulings] = {}
        self._standings: dict[Marks, Standing] = {}

    def rewind(self, as_of: date | Marks) -> None:
        """A bare date means the end of that day; a time with no zone is local to the program."""
        self._rewound = True
        if isinstance(as_of, Marks):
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
            if entry.act.kind == "revised":
                return entry.act
        raise Damaged(self.program_id, "The ledger holds no revision")

    @property
    def program(self) -> Program:
        revised = self.revised
        if self._rewound:
            return self.program_of(revised)
        # Kept apart, so that no number of other programs or past revisions pushes it out.
        here = (self.context.store, self.program_id)
        return _PRESENT_PROGRAMS.once(here, lambda: self.program_of(revised), version=revised.digest)

    def program_of(self, revised: Revised) -> Program:
        try:
            return read_revision(self.session, self.program_id, revised)
        except AlteredRevision:
            raise Damaged(self.program_id, f"Revision {revised.revision} was altered or is missing") from None
        except ValidationError:
            raise Damaged(self.program_id, f"Revision {revised.revision} cannot be read") from None

    @property
    def today(self) -> date:
        return self.moment.astimezone(self.program.zone).date()

    @property
    def marks(self) -> Marks:
        mark = self._evidence_mark
        if mark is None:
            mark = evidence_mark(self.session, self.program_id)
        return Marks(self.moment, len(self.entries), mark)

    @property
    def fingerprint(self) -> Hashable:
        """Equal for records that are judged alike. Results that ran after the moment leave it equal."""
        batch = last_batch_reaching(self.session, self.program_id, self.marks.evidence, self.moment)
        return self.context.store, self.entries[-1].hash, batch, self.moment

    @property
    def evidence(self) -> StoredEvidence:
        return StoredEvidence(
            self.session, self.program_id, self.marks.evidence, withdrawn_batches(self.entries)
        )

    @property
    def delegations(self) -> tuple[Delegation, ...]:
        return delegations_of(self.program, self.entries, self.today)

    def judge(self) -> Judge:
        evidence = self.evidence
        last = next(entry.number for entry in reversed(self.entries) if entry.act.kind in _BEARS_ON_VERDICTS)
        rulings = self._rulings.setdefault((last, evidence.mark), {})
        return Judge(self.program, tuple(self.entries), evidence, self.moment, rulings)

    def standing(self) -> Standing:
        if (marks := self.marks) not in self._standings:
            self._standings[marks] = (
                _PAST_STANDINGS.once(self.fingerprint, self._judged) if self._rewound else self._judged()
            )
        return self._standings[marks]

    def record(self, act: Act) -> Entry:
        if not self._acted:
            self._record_stale("evidence")  # first, since an act such as a waiver may hide a failure
            self._acted = True
        return self._append(self.context.caller.actor, act)

    def settle_time(self) -> bool:
        """Before a change: records the approvals that time alone has made stale. True if there were any."""
        self._last_change = last_change(self.entries, self.evidence, self.moment)
        return self._record_stale("time")

    def settle(self) -> None:
        """After a change: records the approvals that it has made stale."""
        self._record_stale("anything" if self._acted else "evidence")

    def _judged(self) -> Standing:
        return judge_program(self.judge(), self._horizon())

    def _record_stale(self, cause: Cause) -> bool:
        if not live_approvals(self.entries):
            return False
        caller = self.context.caller
        actor = Actor(name=_TIME_ALONE, via=caller.via) if cause == "time" else caller.actor
        stale = list(newly_stale(self.judge(), self._horizon(), cause))
        for act in stale:
            self._append(actor, act)
        return bool(stale)

    def _horizon(self) -> datetime | None:
        evidence = self.evidence
        change = self._last_change or last_change(self.entries, evidence, self.moment)
        return horizon_after(change, self.entries, evidence)

    def _append(self, actor: Actor, act: Act) -> Entry:
        previous = self.entries[-1] if self.entries else None
        self.entries.append(append_entry(self.session, self.program_id, previous, self.moment, actor, act))
        return self.entries[-1]


@contextmanager
def viewing(context: Context, program_id: str, as_of: date | Marks | None = None) -> Iterator[Records]:
    with context.store.reading() as session:
        records = open_records(context, session, program_id)
        if records.ledger.fault:
            raise Damaged(program_id, records.ledger.fault.text)
        if as_of is not None:
            records.rewind(as_of)
        yield records


@contextmanager
def changing(context: Context, program_id: str) -> Iterator[Records]:
    """Checks and changes inside are one transaction, which no other change to the program overlaps."""
    lapsed = False
    try:
        with _locked(context, program_id) as records:
            lapsed = records.settle_time()
            yield records
    except NpiError:
        if lapsed:  # the rollback also undid the record of what time had made stale
            with _locked(context, program_id) as records:
                records.settle_time()
        raise


@contextmanager
def _locked(context: Context, program_id: str) -> Iterator[Records]:
    with context.store.writing() as session:
        lock_program(session, program_id)
        records = open_records(context, session, program_id)
        if records.ledger.fault:
            raise Damaged(program_id, records.ledger.fault.text)
        yield records
        records.settle()


def visible_programs(context: Context) -> list[Program]:
    with context.store.reading() as session:
        return _programs(context, session)


def program_if_visible(context: Context, session: Session, program_id: str, head: str) -> Program | None:
    """`head` is the hash of its newest entry. While that stays the same, the ledger is not read again."""

    def read() -> Audience | None:
        return _audience_of(Records(context, session, program_id))

    # A delegation begins and ends at midnight, which in every time zone is on a minute.
    version = (head, context.clock().replace(second=0, microsecond=0))
    return _admitted(context, _AUDIENCES.once((context.store, program_id), read, version=version))


def open_records(context: Context, session: Session, program_id: str) -> Records:
    """To someone with no role in it, a program does not exist. Its ledger may be damaged."""
    records = Records(context, session, program_id)
    caller, exists = context.caller, bool(records.entries or records.ledger.fault)
    sees_all = (caller.operator or caller.administrator) and caller.program is None
    if not exists or not (sees_all or _admitted(context, _audience_of(records))):
        raise NotFound("program", program_id, [program.id for program in _programs(context, session)])
    return records


def _programs(context: Context, session: Session) -> list[Program]:
    programs = (program_if_visible(context, session, *each) for each in ledger_heads(session).items())
    return [program for program in programs if program]


def _audience_of(records: Records) -> Audience | None:
    with suppress(Damaged):  # then nobody's role is known; the operator is told on opening it
        return Audience(records.program, tuple(each.terms.delegate for each in records.delegations))
    return None


def _admitted(context: Context, audience: Audience | None) -> Program | None:
    return audience.program if audience and audience.admits(context.caller) else None
