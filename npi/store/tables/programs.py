"""Programs, their revisions and ledgers, and the documents that are kept with them."""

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


class ImportBaseRow(SQLModel, table=True):
    """What a file held when it was last imported."""

    __tablename__ = "import_base"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    number: int = Field(primary_key=True)
    """Higher for a later import."""
    source: str
    """JSON: the file's name, and how it was read."""
    tree: str
    """JSON: what it held."""


class ScenarioRow(SQLModel, table=True):
    """Scratch work, which stays out of the ledger until it is adopted."""

    __tablename__ = "scenario"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    name: str = Field(primary_key=True)
    author: str
    time: datetime
    document: str
    """The changes, as JSON."""


class ReviewRow(SQLModel, table=True):
    __tablename__ = "review"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    number: int = Field(primary_key=True)
    document: str
    """JSON: the finished pack, so that neither later records nor later releases can change what it says."""


class RestoreRow(SQLModel, table=True):
    """It is kept outside the ledger, whose hashes a restore must leave as they were."""

    __tablename__ = "restore"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    time: datetime = Field(primary_key=True)
    backup: datetime
