"""The changes to a program's bugs. Each is one document, whose digest is in the ledger."""

from collections.abc import Iterable
from datetime import date, datetime

import orjson
from sqlmodel import Session, col, select

from npi.model.bugs.bug import Bug
from npi.store.tables.ledger import BugRenewalRow, BugRowsRow

_DAYS = [Bug._fields.index(name) for name in ("fix_by", "dated")]
_SERIALS, _EDITED = (Bug._fields.index(name) for name in ("serials", "edited"))


def bugs_document(bugs: Iterable[Bug]) -> str:
    return orjson.dumps([tuple(bug) for bug in bugs]).decode()


def parse_bugs(document: str) -> list[Bug]:
    rows = orjson.loads(document)
    for row in rows:
        for at in _DAYS:
            row[at] = row[at] and date.fromisoformat(row[at])
        row[_SERIALS] = tuple(row[_SERIALS])
        row[_EDITED] = tuple(map(tuple, row[_EDITED])) if row[_EDITED] else ()
    return [Bug(*row) for row in rows]


def add_bugs(session: Session, program_id: str, entry: int, document: str) -> None:
    session.add(BugRowsRow(program_id=program_id, entry=entry, document=document))
    session.flush()


def stored_bugs(session: Session, program_id: str, first: int, last: int) -> dict[int, str]:
    """The documents of those entries."""
    rows = select(BugRowsRow.entry, BugRowsRow.document).where(
        BugRowsRow.program_id == program_id, col(BugRowsRow.entry).between(first, last)
    )
    return {entry: str(document) for entry, document in session.exec(rows)}


def put_renewal(session: Session, program_id: str, entry: int, time: datetime) -> None:
    session.merge(BugRenewalRow(program_id=program_id, entry=entry, time=time))
    session.flush()


def read_renewal(session: Session, program_id: str, entry: int) -> datetime | None:
    row = select(BugRenewalRow.time).where(
        BugRenewalRow.program_id == program_id, BugRenewalRow.entry == entry
    )
    return session.exec(row).first()
