"""The digests that show whether a batch is as it was delivered. Stores hold them, so none may change."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from hashlib import blake2b, sha256
from typing import Any

import orjson

from npi.store.results.layout import Row, digest

HASHED_BATCH_COLUMNS = (
    "number", "time", "by", "via", "origin", "added", "duplicates", "rejected", "earliest", "newest", "digest"
)  # fmt: skip


def sum_of(rows: Iterable[Row]) -> int:
    """Of the hashes of results, so that their order does not matter. A row may lack its last two cells."""
    total, dumps, number = 0, orjson.dumps, int.from_bytes
    for row in rows:
        if len(row) > 7 and row[7] is None and row[8] is None:
            row = row[:7]
        if (value := row[4]) is not None:  # as exact text. SQLite drops the sign of a zero
            row = (*row[:4], (value + 0.0).hex(), *row[5:])
        total += number(blake2b(dumps(row)).digest())
    return total


def digest_of_sum(total: int) -> str:
    return sha256(b"%x" % total).hexdigest()


def chained_hash(previous: str, program_id: str, batch: Sequence[Any]) -> str:
    """`batch` holds the `HASHED_BATCH_COLUMNS`."""
    cells = [each.astimezone(UTC).isoformat() if isinstance(each, datetime) else each for each in batch]
    return sha256(orjson.dumps((previous, program_id, cells))).hexdigest()


def series_id(program_id: str, subject_key: str, shared: Sequence[Any]) -> int:
    """`shared` are its columns from `unit` to `labels`."""
    return digest(orjson.dumps((program_id, subject_key, shared)))


def place_of(
    program_id: str, subject_key: str, unit: str | None, node: str | None, device: str | None, labels: str
) -> int:
    """Equal for the series that differ only in what options supply, apart from the node."""
    return digest(orjson.dumps((program_id, subject_key, unit, node, device, labels)))
