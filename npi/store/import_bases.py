"""The last import of each file: the base of its next three-way merge."""

from sqlmodel import Session, col, delete, select

from npi.store.tables.imports import ImportBaseRow


def base_sources(session: Session, program_id: str) -> list[tuple[int, str]]:
    """Each base's number and source, newest first."""
    rows = select(ImportBaseRow.number, ImportBaseRow.source).where(ImportBaseRow.program_id == program_id)
    return list(session.exec(rows.order_by(col(ImportBaseRow.number).desc())))


def base_tree(session: Session, program_id: str, number: int) -> str:
    return session.get_one(ImportBaseRow, (program_id, number)).tree


def remove_base(session: Session, program_id: str, number: int | None) -> None:
    mine = col(ImportBaseRow.program_id) == program_id
    session.exec(delete(ImportBaseRow).where(mine, col(ImportBaseRow.number) == number))


def put_base(session: Session, program_id: str, source: str, tree: str, replacing: int | None) -> None:
    number = 1 + max((number for number, _ in base_sources(session, program_id)), default=0)
    remove_base(session, program_id, replacing)
    session.add(ImportBaseRow(program_id=program_id, number=number, source=source, tree=tree))
    session.flush()
