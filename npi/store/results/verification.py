"""Checking a program's batches against their digests and their chain."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import text
from sqlmodel import Session, select

from npi.model.formatting import truncated_list
from npi.store.results.digests import chained_hash, digest_of_sum, series_id
from npi.store.results.layout import SERIES_COLUMNS
from npi.store.results.scanning import BatchCells, read_batch_rows, scan_results, unless_damaged
from npi.store.tables.results import LastBatchRow, RepeatRow, UnfinishedDeliveryRow

_DAMAGED = "Part of the store is damaged and cannot be read"


def evidence_fault(session: Session, program_id: str, max_results: int | None = None) -> str | None:
    """The first that is found. With more results than `max_results`, only the batches' rows are checked."""
    with unless_damaged(session.connection()):
        batches = list(read_batch_rows(session.connection(), program_id))
        if fault := _broken_chain(session, program_id, batches):
            return fault
        if max_results is not None and sum(each.added for each in batches) > max_results:
            return None
        return next(_result_faults(session, program_id, batches), None)
    return _DAMAGED


def _broken_chain(session: Session, program_id: str, batches: Sequence[BatchCells]) -> str | None:
    previous = ""
    for number, batch in enumerate(batches, start=1):
        if batch.number != number:
            return f"Batch {number} is missing"
        if any(isinstance(cell, bytes) for cell in batch) or batch.hash != chained_hash(
            previous, program_id, batch.hashed
        ):
            return f"Batch {number} does not match its hash: it was altered or replaced"
        previous = batch.hash
    last = session.get(LastBatchRow, program_id)
    if (
        last
        and last.number != len(batches)
        and not (isinstance(last.number, int) and last.number < len(batches))
    ):
        return f"Batch {len(batches) + 1} is missing"
    if (last.hash if last else "") != previous:
        return f"Batch {len(batches)} was not written by npi"
    return None


def _result_faults(session: Session, program_id: str, batches: Sequence[BatchCells]) -> Iterator[str]:
    connection = session.connection()
    query = text(f"SELECT {SERIES_COLUMNS} FROM series WHERE program_id = :id")
    # The results of an altered series are left out, so each batch that has some fails.
    series = [row[0] for row in connection.execute(query, {"id": program_id}) if _is_sound(program_id, row)]
    scanned = scan_results(connection, series)
    rows = select(RepeatRow.batch, RepeatRow.first, RepeatRow.earlier).where(
        RepeatRow.program_id == program_id
    )
    listed = {
        (batch, earlier if f"{earlier},".startswith(f"{first},") else "")
        for batch, first, earlier in session.exec(rows)
    }
    relisted = {batch for batch, _ in listed ^ scanned.earlier}
    wrong = [
        each
        for each in batches
        if digest_of_sum(scanned.sums[each.number]) != each.digest or each.number in relisted
    ]
    if wrong:
        first, others = wrong[0], truncated_list([str(each.number) for each in wrong[1:]])
        found = scanned.counts[first.number]
        fate = "altered" if found == first.added else "added" if found > first.added else "removed or altered"
        fault = f"Results of batch {first.number} ({first.origin}) were {'lost' if scanned.damaged else fate}"
        yield (
            (f"{_DAMAGED}. " if scanned.damaged else "")
            + fault
            + (f". Also affected: {others}" if others else "")
        )
    if scanned.damaged:
        yield _DAMAGED
    unfinished = session.get(UnfinishedDeliveryRow, program_id)
    for number in sorted(scanned.sums.keys() - {each.number for each in batches}):
        if scanned.sums[number] and not (unfinished and number):
            yield f"Results were added under batch {number}, which npi did not write"


def _is_sound(program_id: str, row: Sequence[Any]) -> bool:
    number, key, name, *shared, _ = row
    try:
        named = str(key).partition(":")[2] == str(name).casefold()
        return named and series_id(program_id, key, shared) == number
    except TypeError:
        return False
