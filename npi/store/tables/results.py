"""Evidence. The rows of a finished batch are never changed or removed."""

from datetime import datetime

from sqlalchemy import BigInteger, Double, Index, SmallInteger, text
from sqlmodel import Field, SQLModel

from npi.store.tables.programs import ProgramRow

_PROGRAM = f"{ProgramRow.__tablename__}.id"


def _partial_index(first: str, *others: str) -> Index:
    """Of the few rows that have a value in the first column."""
    filled = text(f"{first} IS NOT NULL")
    return Index(None, first, *others, sqlite_where=filled, postgresql_where=filled)


class BatchRow(SQLModel, table=True):
    """Numbered from 1 by one delivery at a time, so batches commit in the order of their numbers."""

    __tablename__ = "batch"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    number: int = Field(primary_key=True)
    time: datetime
    by: str
    via: str
    origin: str
    added: int
    duplicates: int
    rejected: int
    earliest: datetime
    newest: datetime
    entries: int | None = None
    """The ledger's length when it arrived. Old batches have only their time to place them."""
    delivered: str | None
    """A digest of all that was sent, by which a retry is known."""
    digest: str | None
    """Of the results that it stored."""
    hash: str | None
    """Of this row and the hash of the batch before."""


class LastBatchRow(SQLModel, table=True):
    """The chain alone cannot show that its last batches were deleted."""

    __tablename__ = "last_batch"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    number: int
    hash: str


class RepeatRow(SQLModel, table=True):
    """Each value of `ResultRow.earlier` in a batch."""

    __tablename__ = "batch_repeat"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    first: int = Field(primary_key=True)
    """The first batch that `earlier` names."""
    earlier: str = Field(primary_key=True)
    batch: int = Field(primary_key=True)


class BatchSeriesRow(SQLModel, table=True):
    """Lets a cache find a batch's results. Large batches and old ones have no row."""

    __tablename__ = "batch_series"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    batch: int = Field(primary_key=True)
    series: str
    """The ids of the series that it delivered to, as a JSON list."""


class SeriesRow(SQLModel, table=True):
    __tablename__ = "series"
    __table_args__ = (
        Index(None, "program_id", "subject"),
        Index(None, "place"),
        _partial_index("place_without_node"),
    )

    id: int = Field(primary_key=True, sa_type=BigInteger, sa_column_kwargs={"autoincrement": False})
    """A digest of the other columns, so that a writer needs no look-up."""
    program_id: str = Field(foreign_key=_PROGRAM)
    subject: str
    name: str
    unit: str | None
    node: str | None
    device: str | None
    workload: str | None
    product_group: str | None
    run_by: str | None
    stack: str | None
    gpus: int | None = Field(sa_type=BigInteger)
    build: str | None
    labels: str
    identifying: str | None = None
    """The names of the labels that identify its test, as JSON. It is no part of the id."""
    place: int | None = Field(sa_type=BigInteger)
    """Finds the series that differ from it only in their options."""
    place_without_node: int | None = Field(sa_type=BigInteger)
    """Only if an option may have supplied the node."""


class ResultRow(SQLModel, table=True):
    """Its key serves duplicates, the latest of a series, windows and counts."""

    __tablename__ = "result"
    __table_args__ = (_partial_index("stamped", "series"),)

    series: int = Field(primary_key=True, sa_type=BigInteger)
    time: int = Field(primary_key=True, sa_type=BigInteger)
    """Microseconds since 1970."""
    status: int = Field(primary_key=True, sa_type=SmallInteger)
    digest: int = Field(primary_key=True, sa_type=BigInteger)
    batch: int = Field(primary_key=True)
    """Negated for a copy of a result that earlier batches hold."""
    value: float | None = Field(sa_type=Double)
    details: str
    origin: str | None
    stamped: int | None = Field(sa_type=BigInteger)
    """The time that it states, if that was ahead of its arrival."""
    earlier: str | None
    """For a copy: the batches that held the result when it came, as in `3,7`."""


class UndatedRunRow(SQLModel, table=True):
    """The time and build first given to a run that holds no time. It keeps them when it comes again."""

    __tablename__ = "undated_run"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
    digest: int = Field(primary_key=True, sa_type=BigInteger)
    batch: int = Field(primary_key=True)
    time: datetime
    build: str | None


class UnfinishedDeliveryRow(SQLModel, table=True):
    """A delivery has committed results whose batch has no row. If it was killed, the next removes them."""

    __tablename__ = "unfinished_delivery"

    program_id: str = Field(primary_key=True, foreign_key=_PROGRAM)
