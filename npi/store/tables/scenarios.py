"""Named what-if scenarios. They are scratch work, so they stay out of the ledger until one is adopted."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class ScenarioRow(SQLModel, table=True):
    __tablename__ = "scenario"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    name: str = Field(primary_key=True)
    author: str
    time: datetime
    document: str
    """The changes, as JSON."""
