"""Reading and replacing stored figures."""

from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, insert, select

from npi.store.tables.figures import FigureRow

_NAMED = (col(FigureRow.program_id) == bindparam("program_id"), col(FigureRow.name) == bindparam("name"))
_HEADER = select(FigureRow.version, FigureRow.moment, FigureRow.digest).where(*_NAMED)
_DELETE = delete(FigureRow).where(*_NAMED)
_DOCUMENT = select(FigureRow.document).where(*_NAMED)


class FigureHeader(NamedTuple):
    version: str
    moment: datetime
    digest: str


def read_header(session: Session, program_id: str, name: str) -> FigureHeader | None:
    row = session.connection().execute(_HEADER, {"program_id": program_id, "name": name}).first()
    try:
        return FigureHeader(row.version, _aware(row.moment), row.digest) if row else None
    except (ValueError, TypeError):
        return None


def read_document(session: Session, program_id: str, name: str, digest: str) -> str:
    """Empty if it is damaged."""
    document = session.connection().execute(_DOCUMENT, {"program_id": program_id, "name": name}).scalar()
    return document if isinstance(document, str) and _digest(document) == digest else ""


def put_figure(
    session: Session, program_id: str, name: str, version: str, moment: datetime, document: str
) -> None:
    """Without the ORM, since on SQLite every delivery waits for this."""
    key = {"program_id": program_id, "name": name}
    values = {"version": version, "moment": moment.isoformat(), "digest": _digest(document)}
    session.connection().execute(_DELETE, key)
    session.connection().execute(insert(FigureRow), key | values | {"document": document})


def stored_figures(session: Session) -> dict[str, set[str]]:
    """Their names, by program."""
    names: dict[str, set[str]] = {}
    for program_id, name in session.exec(select(FigureRow.program_id, FigureRow.name)):
        names.setdefault(program_id, set()).add(name)
    return names


def _aware(text: str) -> datetime:
    if (moment := datetime.fromisoformat(text)).tzinfo is None:
        raise ValueError(text)
    return moment


def _digest(document: str) -> str:
    return sha256(document.encode()).hexdigest()
