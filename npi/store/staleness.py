"""How far the search for stale approvals has got."""

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from npi.model.ledger.watermark import Watermark
from npi.store.tables.ledger import StalenessCheckpointRow as Row

_FURTHEST = select(Row.moment, Row.entries, Row.batch).where(Row.program_id == bindparam("program_id"))
_FURTHEST = _FURTHEST.order_by(col(Row.entries).desc()).limit(1)
_FURTHEST_WITHIN = _FURTHEST.where(Row.entries <= bindparam("entries"))


def read_checkpoint(session: Session, program_id: str, entries: int | None = None) -> Watermark | None:
    """The furthest, or the furthest that holds for a ledger of that many entries."""
    query = _FURTHEST if entries is None else _FURTHEST_WITHIN
    row = session.connection().execute(query, {"program_id": program_id, "entries": entries}).first()
    return Watermark(*row) if row else None


def put_checkpoint(session: Session, program_id: str, reached: Watermark) -> None:
    session.merge(
        Row(program_id=program_id, entries=reached.entries, moment=reached.moment, batch=reached.evidence)
    )
    session.flush()
