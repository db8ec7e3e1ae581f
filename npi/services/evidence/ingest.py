"""Adding evidence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from itertools import islice

from npi.formats.evidence import Supplied, read_otlp, read_results
from npi.formats.evidence.otlp import Signal
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence.results import Batch, Result
from npi.model.formatting import pluralize
from npi.model.program.program import Program
from npi.services.auth.permissions import require_reporter
from npi.services.evidence.validation import IngestReport, ResultValidator, printable
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program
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

    def __str__(self) -> str:
        added = f"{self.added:,} added as batch {self.batch}" if self.batch else f"{self.added:,} added"
        return f"{added}, {self.duplicates:,} already known, {self.rejected:,} rejected"


@dataclass(frozen=True)
class Parsed:
    results: list[Result]
    total: int
    diagnostics: tuple[Diagnostic, ...]


def parse_evidence(
    source: InputFile, supplied: Supplied, *, strict: bool = False, most: int | None = None
) -> Parsed:
    """The first `most` results of a file, with no store. Times with no zone are read as UTC."""
    time = _zoned(supplied.time, UTC)
    report = IngestReport(source.name)
    found = report.results(read_results(source, replace(supplied, time=time)))
    results = [each if each.time else each._replace(time=time) for each in islice(found, most)]
    total = len(results) + sum(1 for _ in found)
    _refuse_bad_input(total, report.rejected, report.diagnostics, strict)
    return Parsed(results, total, report.diagnostics)


def add_evidence(
    context: Context,
    program_id: str,
    source: InputFile,
    supplied: Supplied,
    *,
    strict: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Ingested:
    """One file, as one batch. It is bad input if no record is good or, with `strict`, if any is bad."""
    with write_program(context, program_id) as tx:
        supplied = _in_terms_of(tx.program, supplied)
        items = read_results(source, supplied, tx.program.zone)
        outcome = ingest(tx, source.name, items, supplied.time, progress)
        _refuse_bad_input(outcome.added + outcome.duplicates, outcome.rejected, outcome.diagnostics, strict)
        return outcome


def add_otlp(context: Context, program_id: str, body: bytes, signal: Signal, as_json: bool) -> Ingested:
    """One unpacked export request, as one batch. It is bad input only if it cannot be decoded."""
    origin = f"OTLP {signal}"
    timeless = Diagnostic("no-time", "A record does not hold the time it ran", "Set its timestamp.", origin)
    with write_program(context, program_id) as tx:
        items = read_otlp(body, signal, as_json, tx.program.zone, origin)
        dated = (timeless if isinstance(each, Result) and not each.time else each for each in items)
        return ingest(tx, origin, dated, None)


def ingest(
    tx: ProgramTransaction,
    origin: str,
    items: Iterable[Result | Diagnostic],
    time: datetime | None,
    progress: Callable[[int], None] | None = None,
) -> Ingested:
    """Inside `changing`. Keeps the good results and reports the rest. `time` serves those that hold none."""
    require_reporter(tx.context.caller, tx.program)
    report, screen = IngestReport(origin), ResultValidator(origin, tx.moment, time)
    writer = BatchWriter(tx.evidence)
    with room_for_indexes(tx.session.connection()):
        for chunk in _chunks(report.results(map(screen.checked, items))):
            writer.write(chunk, time)
            if progress:
                progress(report.passed)
    counts = writer.added, report.passed - writer.added, report.rejected
    if writer.added:
        actor = tx.context.caller.actor
        batch = Batch(
            writer.number, tx.moment, actor.name, actor.via, printable(origin), *counts, *writer.span
        )
        add_batch(tx.session, tx.program_id, batch)
    notes = [note.at(origin) for note in _notes(tx.program, screen, writer)]
    return Ingested(*counts, (*report.diagnostics, *notes), writer.number if writer.added else None)


def _refuse_bad_input(good: int, bad: int, diagnostics: Iterable[Diagnostic], strict: bool) -> None:
    if bad and (strict or not good):
        raise InputError(*diagnostics)


def _zoned(time: datetime | None, zone: tzinfo) -> datetime | None:
    return time.replace(tzinfo=zone) if time and not time.tzinfo else time


def _chunks(results: Iterator[Result]) -> Iterator[list[Result]]:
    while chunk := list(islice(results, CHUNK)):
        yield chunk


def _in_terms_of(program: Program, supplied: Supplied) -> Supplied:
    group = supplied.group and program.group(supplied.group).id
    return replace(supplied, time=_zoned(supplied.time, program.zone), group=group)


def _notes(program: Program, screen: ResultValidator, writer: BatchWriter) -> Iterator[Diagnostic]:
    if screen.ahead:
        message = f"{pluralize(screen.ahead, 'result')} will not count until the clock reaches the time given"
        yield Diagnostic("ahead", message, "Check the clock and the time zone.", severity="warning")
    if writer.dated_before:
        first = writer.dated_before.astimezone(program.zone).isoformat(timespec="seconds")
        message = f"The same output for the same node came before, and keeps the time given then, {first}"
        remedy = "If dcgmi or sinfo did run again, print the date before its output."
        yield Diagnostic("known-run", message, remedy, severity="warning")
    wanted = {subject.key for criterion in program.criteria for subject in criterion.rule.subjects}
    if writer.added and wanted and wanted.isdisjoint(writer.subjects):
        remedy = "`npi evidence names` lists them."
        yield Diagnostic("unread", "No criterion reads its checks or metrics", remedy, severity="note")
