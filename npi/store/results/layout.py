"""How results are encoded in the tables. The reader and the writer share it."""

from collections.abc import Collection
from hashlib import blake2b

from sqlalchemy import Connection

from npi.model.evidence.columns import STATUSES

STATUS_CODES = {status: code for code, status in enumerate(STATUSES)}
SERIES_COLUMNS = (
    "id, subject, name, unit, node, device, workload, product_group, run_by, stack, gpus, build, labels, "
    "identifying"
)


def digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def not_withdrawn(alias: str, withdrawn: Collection[int]) -> str:
    """A clause to append to a condition."""
    numbers = ", ".join(f"{number:d}" for number in withdrawn)
    return f" AND {alias}.batch NOT IN ({numbers})" if withdrawn else ""


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def keep_to_indexes(connection: Connection) -> None:
    """PostgreSQL's statistics lag behind a bulk load, and a scan for each series would take hours."""
    if not is_sqlite(connection):
        connection.exec_driver_sql(
            "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"
        )
