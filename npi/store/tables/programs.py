"""Programs, their revisions and their ledgers."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class ProgramRow(SQLModel, table=True):
    """Writers lock this row, so that one program's changes happen one at a time."""

    __tablename__ = "program"

    id: str = Field(primary_key=True)


class RevisionRow(SQLModel, table=True):
    __tablename__ = "revision"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    number: int = Field(primary_key=True)
    document: str
    """JSON: a delta, or the whole program with all that it took from files and the library."""


class EntryRow(SQLModel, table=True):
    __tablename__ = "ledger_entry"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    number: int = Field(primary_key=True)
    time: datetime
    actor: str
    via: str
    act: str
    """JSON. The hash covers this very text."""
    hash: str
