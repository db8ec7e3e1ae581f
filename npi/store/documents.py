"""The JSON documents kept beside a program: each file's last import, saved scenarios and frozen packs."""

from sqlmodel import Session, col, delete, select

from npi.model.plan.scenarios import SavedScenario, Scenario
from npi.store.tables.programs import ImportBaseRow, ReviewRow, ScenarioRow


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


def read_scenarios(session: Session, program_id: str) -> dict[str, SavedScenario]:
    """By name, the oldest first."""
    query = select(ScenarioRow).where(ScenarioRow.program_id == program_id)
    return {
        row.name: SavedScenario(
            name=row.name,
            author=row.author,
            time=row.time,
            scenario=Scenario.model_validate_json(row.document),
        )
        for row in session.exec(query.order_by(col(ScenarioRow.time), col(ScenarioRow.name)))
    }


def write_scenario(session: Session, program_id: str, saved: SavedScenario) -> None:
    document = saved.scenario.model_dump_json(by_alias=True, exclude_defaults=True)
    session.merge(
        ScenarioRow(
            program_id=program_id, name=saved.name, author=saved.author, time=saved.time, document=document
        )
    )


def delete_scenario(session: Session, program_id: str, name: str) -> None:
    session.delete(session.get_one(ScenarioRow, (program_id, name)))


def add_review(session: Session, program_id: str, number: int, document: str) -> None:
    session.add(ReviewRow(program_id=program_id, number=number, document=document))
    session.flush()


def review_document(session: Session, program_id: str, number: int) -> str | None:
    row = session.get(ReviewRow, (program_id, number))
    return str(row.document) if row else None
