"""The rows of the units table. Each change is one document, whose digest is in the ledger."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache

import orjson
from sqlmodel import Session

from npi.model.fleet import UnitRow
from npi.store.tables.ledger import UnitRowsRow


def units_document(rows: Iterable[UnitRow]) -> str:
    """Stores hold it, so the order of the fields may not change."""
    return orjson.dumps([tuple(row) for row in rows]).decode()


def parse_units(document: str) -> list[UnitRow]:
    moment, shared = cache(datetime.fromisoformat), dict[object, object]()
    rows = []
    for serial, since, *details, versions in orjson.loads(document):
        pairs = tuple(map(tuple, versions))
        rows.append(UnitRow._make((serial, moment(since), *details, shared.setdefault(pairs, pairs))))
    return rows


def add_units(session: Session, program_id: str, entry: int, document: str) -> None:
    session.add(UnitRowsRow(program_id=program_id, entry=entry, document=document))
    session.flush()


def stored_units(session: Session, program_id: str, entry: int) -> str | None:
    row = session.get(UnitRowsRow, (program_id, entry))
    return str(row.document) if row else None
