"""How far the search for stale approvals has got."""

from sqlmodel import Session, col, select

from npi.model.ledger.watermark import Watermark
from npi.store.tables.ledger import StalenessCheckpointRow as Row


def read_checkpoint(session: Session, program_id: str, entries: int | None = None) -> Watermark | None:
    """The furthest, or the furthest that holds for a ledger of that many entries."""
    query = select(Row.moment, Row.entries, Row.batch).where(Row.program_id == program_id)
    if entries is not None:
        query = query.where(Row.entries <= entries)
    row = session.exec(query.order_by(col(Row.entries).desc()).limit(1)).first()
    return Watermark(*row) if row else None


def put_checkpoint(session: Session, program_id: str, reached: Watermark) -> None:
    session.merge(
        Row(program_id=program_id, entries=reached.entries, moment=reached.moment, batch=reached.evidence)
    )
    session.flush()
