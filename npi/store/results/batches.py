"""Who delivered results, when and from where."""

from bisect import bisect_right
from dataclasses import fields
from datetime import datetime

from sqlalchemy import bindparam
from sqlmodel import Session, col, func, insert, select

from npi.model.evidence.results import Batch
from npi.store.tables.results import BatchRow

# Every delivery runs these, and building a statement costs more than running it.
_MARK = select(func.max(BatchRow.number)).where(BatchRow.program_id == bindparam("program_id"))
_INSERT = insert(BatchRow)


def evidence_mark(session: Session, program_id: str) -> int:
    """How far the evidence has got: the newest batch's number."""
    return session.connection().execute(_MARK, {"program_id": program_id}).scalar() or 0


def add_batch(session: Session, program_id: str, batch: Batch) -> None:
    session.connection().execute(_INSERT, {"program_id": program_id, **vars(batch)})


def batches_between(session: Session, program_id: str, after: int, last: int) -> list[Batch]:
    """Oldest first."""
    query = select(*(getattr(BatchRow, field.name) for field in fields(Batch)))
    query = query.where(BatchRow.program_id == program_id, BatchRow.number > after, BatchRow.number <= last)
    return [Batch(*row) for row in session.connection().execute(query.order_by(col(BatchRow.number)))]


def last_batch_by(session: Session, program_id: str, last: int, moment: datetime) -> int:
    """Of the batches up to `last`, the last that had arrived by that moment."""

    def received(number: int) -> datetime:
        return session.get_one(BatchRow, (program_id, number)).time

    if not last or received(last) <= moment:
        return last
    return bisect_right(range(1, last), moment, key=received)


def read_batches(session: Session, program_id: str, most: int | None = None) -> list[Batch]:
    """Newest first."""
    query = select(BatchRow).where(BatchRow.program_id == program_id).order_by(col(BatchRow.number).desc())
    return [_batch(row) for row in session.exec(query.limit(most))]


def find_batch(session: Session, program_id: str, number: int) -> Batch | None:
    if not 0 < number <= evidence_mark(session, program_id):
        return None
    return _batch(session.get_one(BatchRow, (program_id, number)))


def earliest_since(session: Session, program_id: str, mark: int) -> datetime | None:
    """No result that was stored after the mark ran before this."""
    query = select(BatchRow.earliest).where(BatchRow.program_id == program_id, BatchRow.number > mark)
    return session.exec(query.order_by(col(BatchRow.earliest)).limit(1)).first()


def _batch(row: BatchRow) -> Batch:
    return Batch(**row.model_dump(exclude={"program_id"}))
