"""Evidence."""

from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from npi.store.tables.programs import ProgramRow


class ResultRow(SQLModel, table=True):
    __tablename__ = "result"
    __table_args__ = (UniqueConstraint("program_id", "digest"), Index(None, "program_id", "name", "time"))

    id: int | None = Field(default=None, primary_key=True)
    program_id: str = Field(foreign_key=f"{ProgramRow.__tablename__}.id")
    digest: bytes
    name: str
    time: datetime
    record: str
