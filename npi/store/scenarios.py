"""A program's saved scenarios."""

from sqlmodel import Session, col, select

from npi.model.plan.scenarios import SavedScenario, Scenario
from npi.store.tables.scenarios import ScenarioRow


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
