"""Adding evidence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from npi.formats.evidence import Supplied, read_results
from npi.formats.source import Source
from npi.gating.rules import subjects_of
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.evidence import Batch, Result
from npi.model.program import Program
from npi.services.access import require_reporter
from npi.services.context import Context
from npi.services.records import Records, changing
from npi.services.screening import Screen, printable
from npi.store.results.batches import add_batch
from npi.store.results.bulk import room_for_indexes
from npi.store.results.writer import BatchWriter

CHUNK = 2_000
"""Results held in memory at once."""


@dataclass(frozen=True)
class Ingested:
    added: int
    duplicates: int
    rejected: int
    diagnostics: tuple[Diagnostic, ...]
    batch: int | None = None
    """None if nothing was new."""


def add_evidence(
    context: Context,
    program_id: str,
    source: Source,
    supplied: Supplied,
    *,
    strict: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Ingested:
    """One file, as one batch. It is bad input if no record is good or, with `strict`, if any is bad."""
    with changing(context, program_id) as records:
        supplied = _in_terms_of(records.program, supplied)
        items = read_results(source, supplied, records.program.zone)
        outcome = ingest(records, source.name, items, supplied.time, progress)
        if strict or not (outcome.added or outcome.duplicates):
            raise_errors(outcome.diagnostics)
            if outcome.rejected:
                raise InputError(*outcome.diagnostics)
        return outcome


def ingest(
    records: Records,
    origin: str,
    items: Iterable[Result | Diagnostic],
    time: datetime | None,
    progress: Callable[[int], None] | None = None,
) -> Ingested:
    """Inside `changing`. Keeps the good results and reports the rest. `time` serves those that hold none."""
    require_reporter(records.context.caller, records.program)
    screen, writer = Screen(origin, records.moment, time), BatchWriter(records.evidence)
    with room_for_indexes(records.session.connection()):
        for chunk in _chunks(screen.results(items)):
            writer.write(chunk, time)
            if progress:
                progress(screen.passed)
    counts = writer.added, screen.passed - writer.added, screen.rejected
    if writer.added:
        actor = records.context.caller.actor
        batch = Batch(
            writer.number, records.moment, actor.name, actor.via, printable(origin), *counts, *writer.span
        )
        add_batch(records.session, records.program_id, batch)
    notes = [note.at(origin) for note in _notes(records.program, writer)]
    return Ingested(*counts, (*screen.diagnostics, *notes), writer.number if writer.added else None)


def _chunks(results: Iterator[Result]) -> Iterator[list[Result]]:
    while chunk := list(islice(results, CHUNK)):
        yield chunk


def _in_terms_of(program: Program, supplied: Supplied) -> Supplied:
    if supplied.time and not supplied.time.tzinfo:
        supplied = replace(supplied, time=supplied.time.replace(tzinfo=program.zone))
    return replace(supplied, group=program.group(supplied.group).id) if supplied.group else supplied


def _notes(program: Program, writer: BatchWriter) -> Iterator[Diagnostic]:
    if writer.dated_before:
        first = writer.dated_before.astimezone(program.zone).isoformat(timespec="seconds")
        message = f"The same output for the same node came before, and keeps the time given then, {first}"
        yield Diagnostic("known-run", message, severity="warning")
    wanted = {subject.key for criterion in program.criteria for subject in subjects_of(criterion.rule)}
    if writer.added and wanted and wanted.isdisjoint(writer.subjects):
        remedy = "`npi evidence names` lists them."
        yield Diagnostic("unread", "No criterion reads its checks or metrics", remedy, severity="note")
