"""What is kept beside the ledger's entries."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from npi.store.tables.programs import ProgramRow

_PROGRAM = f"{ProgramRow.__tablename__}.id"


class ProposalRow(SQLModel, table=True):
    """The program as a proposed revision would have it."""

    __tablename__ = "proposal"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    entry: int = Field(primary_key=True)
    document: str


class UnitRowsRow(SQLModel, table=True):
    """The rows that one entry added to the units table."""

    __tablename__ = "unit_rows"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    entry: int = Field(primary_key=True)
    document: str


class BugRowsRow(SQLModel, table=True):
    """The bugs that one entry changed."""

    __tablename__ = "bug_rows"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    entry: int = Field(primary_key=True)
    document: str


class BugRenewalRow(SQLModel, table=True):
    """When the list of bugs that an entry took was last found unchanged."""

    __tablename__ = "bug_renewal"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    entry: int = Field(primary_key=True)
    time: datetime


class LedgerLengthRow(SQLModel, table=True):
    """The chain alone cannot show that its last entries were deleted."""

    __tablename__ = "ledger_length"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    entries: int


class StalenessCheckpointRow(SQLModel, table=True):
    """The first `entries` entries hold all that had gone stale by that moment and batch.

    The rows of shorter ledgers serve questions about the past. Losing one costs only a longer search.
    """

    __tablename__ = "staleness_checkpoint"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    entries: int = Field(primary_key=True)
    moment: datetime
    batch: int
