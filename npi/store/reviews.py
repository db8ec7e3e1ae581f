"""The packs of frozen reviews."""

from sqlmodel import Session

from npi.store.tables.reviews import ReviewRow


def add_review(session: Session, program_id: str, number: int, document: str) -> None:
    session.add(ReviewRow(program_id=program_id, number=number, document=document))
    session.flush()


def review_document(session: Session, program_id: str, number: int) -> str | None:
    row = session.get(ReviewRow, (program_id, number))
    return str(row.document) if row else None
