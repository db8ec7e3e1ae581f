"""How far each source has been read, and how its syncs have gone."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class CursorRow(SQLModel, table=True):
    __tablename__ = "source_cursor"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    source: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    """A digest of the file's path, or of the query."""
    position: str


class HealthRow(SQLModel, table=True):
    __tablename__ = "source_health"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    source: str = Field(primary_key=True)
    failing: bool
    last_success: datetime | None
    last_added: datetime | None
    last_error_time: datetime | None
    last_error: str | None
