"""Listing, adding and locking programs."""

from sqlmodel import Session, col, select

from npi.store.locks import Lock, hold
from npi.store.tables.programs import ProgramRow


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
