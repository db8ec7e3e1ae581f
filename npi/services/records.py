"""A program's records inside one transaction: the way in for every service."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time

from sqlmodel import Session

from npi.gating.approvals import newly_stale
from npi.gating.standing import Standing, judge_program
from npi.model.acts import Act, Entry, Revised
from npi.model.diagnostics import NotFound
from npi.model.program import Program
from npi.services.access import may_view
from npi.services.context import Context
from npi.store.ledger import append_entry, read_entries
from npi.store.programs import lock_program, program_ids, read_revision
from npi.store.results import StoredEvidence, evidence_mark


@dataclass(frozen=True)
class Marks:
    """Fixes what is judged: the same marks always give the same assessment."""

    moment: datetime
    entries: int
    evidence: int


class Records:
    def __init__(self, context: Context, session: Session, program_id: str, entries: list[Entry]) -> None:
        self.context, self.session, self.program_id, self.entries = context, session, program_id, entries
        self.moment = context.clock()
        self._evidence_mark: int | None = None

    def rewind(self, as_of: date | Marks) -> None:
        """A bare date means the end of that day; a time with no zone is local to the program."""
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
        return next(entry.act for entry in reversed(self.entries) if isinstance(entry.act, Revised))

    @property
    def program(self) -> Program:
        return read_revision(self.session, self.program_id, self.revised)

    @property
    def today(self) -> date:
        return self.moment.astimezone(self.program.zone).date()

    @property
    def marks(self) -> Marks:
        mark = (
            evidence_mark(self.session, self.program_id)
            if self._evidence_mark is None
            else self._evidence_mark
        )
        return Marks(self.moment, len(self.entries), mark)

    @property
    def evidence(self) -> StoredEvidence:
        return StoredEvidence(self.session, self.program_id, self.marks.evidence)

    def standing(self) -> Standing:
        return judge_program(self.program, self.entries, self.evidence, self.moment)

    def record(self, act: Act) -> Entry:
        previous = self.entries[-1] if self.entries else None
        # Entries stay in order of time, even where two hosts' clocks disagree.
        self.moment = max(self.moment, previous.time) if previous else self.moment
        entry = append_entry(
            self.session, self.program_id, previous, self.moment, self.context.caller.actor, act
        )
        self.entries.append(entry)
        return entry

    def settle(self) -> None:
        """Records the approvals that no longer stand."""
        if any(entry.act.kind == "approved" for entry in self.entries):
            for act in list(newly_stale(self.program, self.standing(), self.moment)):
                self.record(act)


@contextmanager
def viewing(context: Context, program_id: str, as_of: date | Marks | None = None) -> Iterator[Records]:
    with context.store.reading() as session:
        records = _visible(context, session, program_id)
        if as_of is not None:
            records.rewind(as_of)
        yield records


@contextmanager
def changing(context: Context, program_id: str) -> Iterator[Records]:
    """Checks and changes inside are one transaction, which no other change to the program overlaps."""
    with context.store.writing() as session:
        lock_program(session, program_id)
        records = _visible(context, session, program_id)
        records.settle()
        yield records
        records.settle()


def visible_programs(context: Context) -> list[Program]:
    with context.store.reading() as session:
        return _programs(context, session)


def _programs(context: Context, session: Session) -> list[Program]:
    programs = (
        Records(context, session, name, read_entries(session, name)).program for name in program_ids(session)
    )
    return [program for program in programs if may_view(context.caller, program)]


def _visible(context: Context, session: Session, program_id: str) -> Records:
    """To someone with no role in it, a program does not exist."""
    records = Records(context, session, program_id, read_entries(session, program_id))
    if not records.entries or not may_view(context.caller, records.program):
        raise NotFound("program", program_id, [program.id for program in _programs(context, session)])
    return records
