"""The newest ledger entry and batch of each program, found with one small query."""

from datetime import datetime

from sqlalchemy import bindparam
from sqlmodel import Session, col, func, select

from npi.store.tables.programs import EntryRow, ProgramRow
from npi.store.tables.results import BatchRow

_HEAD = select(EntryRow.hash).where(EntryRow.program_id == bindparam("program_id"))
_HEAD = _HEAD.order_by(col(EntryRow.number).desc()).limit(1)
_LAST_REACHING = (
    select(BatchRow.number)
    .where(BatchRow.program_id == bindparam("program_id"), BatchRow.number <= bindparam("mark"))
    .where(BatchRow.earliest <= bindparam("moment"))
    .order_by(col(BatchRow.number).desc())
    .limit(1)
)


def ledger_head(session: Session, program_id: str) -> str | None:
    """The hash of its newest entry."""
    return session.connection().execute(_HEAD, {"program_id": program_id}).scalar()


def ledger_heads(session: Session) -> dict[str, str]:
    """The hash of each program's newest entry, in order of id."""
    entries = select(EntryRow.hash).where(EntryRow.program_id == ProgramRow.id)
    newest = entries.order_by(col(EntryRow.number).desc()).limit(1).scalar_subquery()
    return dict(session.exec(select(ProgramRow.id, newest).order_by(col(ProgramRow.id))).all())


def last_batch_reaching(session: Session, program_id: str, mark: int, moment: datetime) -> int:
    """Of the batches up to the mark, the last with a result that had run by that moment."""
    values = {"program_id": program_id, "mark": mark, "moment": moment}
    return session.connection().execute(_LAST_REACHING, values).scalar() or 0


def any_result_after(session: Session, program_id: str, moment: datetime) -> bool:
    ahead = select(BatchRow.number).where(BatchRow.program_id == program_id, BatchRow.newest > moment)
    return session.exec(ahead.limit(1)).first() is not None


def evidence_marks(session: Session) -> dict[str, int]:
    """The number of each program's newest batch."""
    newest = select(func.max(BatchRow.number)).where(BatchRow.program_id == ProgramRow.id).scalar_subquery()
    return dict(session.exec(select(ProgramRow.id, func.coalesce(newest, 0))).all())


def has_results(session: Session, program_id: str, count: int) -> bool:
    """Whether it has at least that many."""
    batches = select(BatchRow.added).where(BatchRow.program_id == program_id, BatchRow.added > 0)
    first = batches.limit(count).subquery()
    return (session.exec(select(func.sum(first.c.added))).one() or 0) >= count
