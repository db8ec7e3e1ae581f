"""A program's evidence."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import orjson
from sqlmodel import Session, col, func, select

from npi.model.evidence import Result, Selection
from npi.store.tables.results import ResultRow


def evidence_mark(session: Session, program_id: str) -> int:
    """How far the evidence has got. It grows with every result stored."""
    return session.exec(select(func.max(ResultRow.id)).where(ResultRow.program_id == program_id)).one() or 0


def add_results(session: Session, program_id: str, results: Iterable[Result], time: datetime | None) -> int:
    """Stores those that are new, and counts them. `time` serves results that hold none."""
    known = set(session.exec(select(ResultRow.digest).where(ResultRow.program_id == program_id)))
    before = len(known)
    for result in results:
        digest = hashlib.sha256(_record(result._replace(origin=None))).digest()
        if digest not in known and (ran := result.time or time):
            known.add(digest)
            name, record = result.check or result.metric or "", _record(result).decode()
            session.add(ResultRow(program_id=program_id, digest=digest, name=name, time=ran, record=record))
    session.flush()
    return len(known) - before


def _record(result: Result) -> bytes:
    return orjson.dumps(tuple(result._replace(labels=dict(result.labels))))


@dataclass(frozen=True)
class StoredEvidence:
    session: Session
    program_id: str
    mark: int
    """Results stored after this mark are not seen."""
    withdrawn: frozenset[int] = frozenset()

    def results(self, selection: Selection) -> Sequence[Result]:
        query = select(ResultRow).where(
            ResultRow.program_id == self.program_id, col(ResultRow.id) <= self.mark
        )
        query = query.where(ResultRow.name == (selection.check or selection.metric))
        if selection.since:
            query = query.where(ResultRow.time > selection.since)
        if selection.until:
            query = query.where(ResultRow.time <= selection.until)
        rows = self.session.exec(query.order_by(col(ResultRow.time)))
        results = (Result(*orjson.loads(row.record))._replace(time=row.time) for row in rows)
        return [each for each in results if all(getattr(each, k) == v for k, v in selection.equal.items())]
