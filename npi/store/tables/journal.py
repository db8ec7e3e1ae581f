"""The journal of the forecast. It follows from the ledger and the batches, and is rebuilt if it is lost."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class JournalStepRow(SQLModel, table=True):
    __tablename__ = "journal_step"

    program_id: str = Field(primary_key=True)
    """No foreign key, so that extending the journal never waits for a change to its program."""
    number: int = Field(primary_key=True)
    document: str


class JournalProgressRow(SQLModel, table=True):
    """The first `steps` steps hold all that happened up to that moment, entry and batch."""

    __tablename__ = "journal_progress"

    program_id: str = Field(primary_key=True)
    steps: int
    moment: datetime
    entries: int
    batch: int
