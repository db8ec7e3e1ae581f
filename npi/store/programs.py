"""Programs and their revisions."""

import hashlib
import threading

from cachetools import LRUCache, cached
from sqlmodel import Session, col, select

from npi.model.ledger.events import Revised
from npi.model.program.program import Program
from npi.store.documents import parsed_program
from npi.store.locks import Lock, hold
from npi.store.tables.programs import ProgramRow, RevisionRow

_MAX_REVISIONS_KEPT, _MAX_TASKS_KEPT = 8, 250_000


class AlteredRevision(Exception):
    """Its document is missing, or is not the one that the ledger vouches for."""


def program_ids(session: Session) -> list[str]:
    return list(session.exec(select(ProgramRow.id).order_by(col(ProgramRow.id))))


def lock_program(session: Session, program_id: str) -> bool:
    """Holds other writers off until the transaction ends. False if there is no such program."""
    row = select(ProgramRow.id).where(ProgramRow.id == program_id).with_for_update(key_share=True)
    if session.exec(row).first() is not None:
        return True
    # With no row to lock, two writers could both go on to create it.
    hold(session.connection(), Lock.NEW_PROGRAM)
    return session.exec(row).first() is not None


def add_program(session: Session, program_id: str) -> None:
    session.add(ProgramRow(id=program_id))
    session.flush()


def document_of(program: Program) -> str:
    return program.model_dump_json(by_alias=True, exclude_defaults=True)


def digest_of(document: str) -> str:
    return hashlib.sha256(document.encode()).hexdigest()


def add_revision(session: Session, program_id: str, number: int, document: str) -> None:
    session.add(RevisionRow(program_id=program_id, number=number, document=document))
    session.flush()


def revision_document(session: Session, program_id: str, number: int) -> str | None:
    row = session.get(RevisionRow, (program_id, number))
    return str(row.document) if row else None


def _weight(program: Program) -> int:
    """Its tasks, but enough that the cache holds no more than its number of revisions."""
    return min(max(len(program.tasks), _MAX_TASKS_KEPT // _MAX_REVISIONS_KEPT), _MAX_TASKS_KEPT)


@cached(LRUCache(_MAX_TASKS_KEPT, _weight), key=lambda _, __, revised: revised.digest, lock=threading.Lock())
def read_revision(session: Session, program_id: str, revised: Revised) -> Program:
    document = revision_document(session, program_id, revised.revision)
    if document is None or digest_of(document) != revised.digest:
        raise AlteredRevision
    return parsed_program(document)
