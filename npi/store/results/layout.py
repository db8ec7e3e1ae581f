"""How results are encoded in the tables. The reader and the writer share it."""

from hashlib import blake2b
from typing import Any, NamedTuple

from sqlalchemy import Connection

from npi.model.evidence.columns import STATUSES

STATUS_CODES = {status: code for code, status in enumerate(STATUSES)}
SERIES_COLUMNS = (
    "id, subject, name, unit, node, device, workload, product_group, run_by, stack, gpus, build, labels, "
    "identifying"
)
RESULT_COLUMNS = ("series", "time", "status", "digest", "value", "details", "origin", "stamped", "earlier")

Row = tuple[Any, ...]
"""A result's has the `RESULT_COLUMNS`. Few have the last two, so a whole chunk may leave them out."""


class NewSeries(NamedTuple):
    """A `SeriesRow` to insert."""

    program_id: str
    id: int
    subject: str
    name: str
    unit: str | None
    node: str | None
    device: str | None
    workload: str | None
    product_group: str | None
    run_by: str | None
    stack: str | None
    gpus: int | None
    build: str | None
    labels: str
    identifying: str | None
    place: int
    place_without_node: int | None


def digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def keep_to_indexes(connection: Connection) -> None:
    """PostgreSQL's statistics lag behind a bulk load, and a scan for each series would take hours."""
    if not is_sqlite(connection):
        connection.exec_driver_sql(
            "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"
        )
