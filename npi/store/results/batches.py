"""Who delivered results, when and from where."""

from dataclasses import asdict
from datetime import datetime

from sqlmodel import Session, col, func, select

from npi.model.evidence.results import Batch
from npi.store.tables.results import BatchRow


def evidence_mark(session: Session, program_id: str) -> int:
    """How far the evidence has got: the newest batch's number."""
    return session.exec(select(func.max(BatchRow.number)).where(BatchRow.program_id == program_id)).one() or 0


def add_batch(session: Session, program_id: str, batch: Batch) -> None:
    session.add(BatchRow(program_id=program_id, **asdict(batch)))
    session.flush()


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
