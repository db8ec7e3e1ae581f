"""Adding evidence. It only appends: `services/state/staleness.py` finds what the results make stale."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from itertools import islice
from typing import NamedTuple

from sqlmodel import Session

from npi.formats.evidence import Format, Supplied, format_of, read_otlp, read_results
from npi.formats.evidence.feed import Match
from npi.formats.evidence.otlp import Signal
from npi.formats.input_file import InputFile
from npi.gating.signoff.requests import withdrawn_batches
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence.results import Batch, Result
from npi.model.formatting import pluralize, truncated_list
from npi.model.ledger.events import Entry
from npi.model.program.builds import BuildHistory
from npi.model.program.program import Program
from npi.services.auth.permissions import Forbidden, require_own_results, require_uploader
from npi.services.evidence.validation import IngestReport, ResultValidator, printable
from npi.services.state.cache import program_cache
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, open_intact_program
from npi.store.heads import ledger_head
from npi.store.programs import lock_program
from npi.store.results.batches import add_batch
from npi.store.results.delivery import Delivery
from npi.store.results.spool import Sending, Spool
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
    format: Format
    matches: list[Match]
    """The first `most` things that a reader file matched."""


def parse_evidence(
    source: InputFile, supplied: Supplied, *, strict: bool = False, most: int | None = None
) -> Parsed:
    """The first `most` results of a file, with no store. Times with no zone are read as UTC."""
    time = _zoned(supplied.time, UTC)
    report, matches = IngestReport(source.name), list[Match]()

    def note(match: Match) -> None:
        if len(matches) < (most or 0):
            matches.append(match)

    found = report.results(read_results(source, replace(supplied, time=time), on_match=note))
    results = [each if each.time else each._replace(time=time) for each in islice(found, most)]
    total = len(results) + sum(1 for _ in found)
    _refuse_bad_input(total, report.rejected, report.diagnostics, strict)
    return Parsed(results, total, report.diagnostics, format_of(source), matches)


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
    with closing(Intake(context, program_id)) as intake:
        supplied = _in_terms_of(intake.program, supplied)
        items = read_results(source, supplied, intake.program.zone)
        report = intake.read(source.name, items, supplied, progress)
        _refuse_bad_input(report.passed, report.rejected, report.diagnostics, strict)
        return intake.store()[0]


def add_otlp(context: Context, program_id: str, body: bytes, signal: Signal, as_json: bool) -> Ingested:
    """One unpacked export request, as one batch. It is bad input only if it cannot be decoded."""
    origin = f"OTLP {signal}"
    timeless = Diagnostic("no-time", "A record does not hold the time it ran", "Set its timestamp.", origin)
    with closing(Intake(context, program_id)) as intake:
        items = read_otlp(body, signal, as_json, intake.program.zone, origin)
        dated = (timeless if isinstance(each, Result) and not each.time else each for each in items)
        intake.read(origin, dated, Supplied())
        return intake.store()[0]


def ingest(
    context: Context,
    program_id: str,
    origin: str,
    items: Iterable[Result | Diagnostic],
    time: datetime | None,
) -> Ingested:
    """Results that are already parsed, as one batch."""
    with closing(Intake(context, program_id)) as intake:
        intake.read(origin, items, Supplied(time))
        return intake.store()[0]


class _Terms(NamedTuple):
    """All that a delivery needs from the ledger."""

    program: Program
    withdrawn: frozenset[int]
    last_entry: Entry
    builds: BuildHistory
    wanted: frozenset[str]
    """The checks and metrics that criteria read."""


class _Checked(NamedTuple):
    origin: str
    spool: Spool
    report: IngestReport
    ahead: int


class Intake:
    """One delivery. `read` parses and checks a batch with no lock held, and `store` appends all that were."""

    def __init__(self, context: Context, program_id: str) -> None:
        self._context, self._program_id = context, program_id
        self._batches: list[_Checked] = []
        self._spools = ExitStack()
        with context.store.reading() as session:
            self._terms = _terms_for(context, session, program_id)

    @property
    def program(self) -> Program:
        return self._terms.program

    def read(
        self,
        origin: str,
        items: Iterable[Result | Diagnostic],
        supplied: Supplied,
        progress: Callable[[int], None] | None = None,
        from_source: bool = False,
    ) -> IngestReport:
        """Keeps the good results and reports the rest. `supplied.time` serves those that hold none."""
        now, by = self._now(), self._context.caller.actor.name
        sending = Sending(self._program_id, now, by, printable(origin), vars(supplied), from_source)
        if supplied.time and supplied.build and not from_source:  # only a person can state a new run
            is_new_build = partial(self._terms.builds.differs, supplied.build, supplied.time)
            sending = replace(sending, is_new_build=is_new_build)
        report, validator = IngestReport(origin), ResultValidator(origin, now, supplied.time)
        spool = self._spools.enter_context(closing(Spool(sending)))
        for chunk in _chunks(report.results(map(validator.checked, items))):
            spool.add(chunk)
            if progress:
                progress(report.passed)
        self._batches.append(_Checked(origin, spool, report, validator.ahead))
        return report

    def store(self, also: Callable[[Session], None] | None = None) -> list[Ingested]:
        """All batches appear at once. `also` runs in that commit, under the program's lock."""
        context, program_id = self._context, self._program_id
        for each in self._batches:
            require_own_results(context.caller, self.program, each.spool.subjects)
        with context.store.delivering(program_id) as session:
            delivery, withdrawn = Delivery(context.store, session, program_id), None
            # What counts as a duplicate changes if a batch was withdrawn in the meantime.
            while withdrawn != self._terms.withdrawn:
                withdrawn = self._terms.withdrawn
                writers = delivery.write([each.spool for each in self._batches], withdrawn)
                lock_program(session, program_id)
                self._terms = _terms_for(context, session, program_id)
            if also:
                also(session)
            return [self._finish(session, *pair) for pair in zip(self._batches, writers, strict=True)]

    def close(self) -> None:
        self._spools.close()

    def _now(self) -> datetime:
        return max(self._context.clock(), self._terms.last_entry.time)

    def _finish(self, session: Session, checked: _Checked, writer: BatchWriter) -> Ingested:
        report, actor, origin = checked.report, self._context.caller.actor, checked.origin
        counts = writer.added, report.passed - writer.added, report.rejected
        if writer.is_batch:
            arrival = self._now(), actor.name, actor.via, printable(origin)
            batch = Batch(writer.number, *arrival, *counts, *writer.span)
            add_batch(session, self._program_id, batch, writer.contents, self._terms.last_entry.number)
        notes = [note.at(origin) for note in _notes(self._terms, checked, writer)]
        return Ingested(*counts, (*report.diagnostics, *notes), writer.number if writer.added else None)


def _terms_for(context: Context, session: Session, program_id: str) -> _Terms:
    """Checks the caller's role. Until an entry is added or the minute ends, it costs one query."""

    def opened() -> ProgramTransaction:
        return open_intact_program(context, session, program_id)

    head = ledger_head(session, program_id)
    if head is None or context.caller.program not in (None, program_id):
        opened()  # which says that there is no such program
    version = head, context.clock().timestamp() // 60  # as for any read, the ledger is verified once a minute
    cache = program_cache(context.store, program_id)
    terms = cache.get_or_compute("delivery terms", lambda: _terms_of(opened()), version=version)
    try:
        require_uploader(context.caller, terms.program)
    except Forbidden:
        opened()  # to someone with no role in it, the program does not exist
        raise
    return terms


def _terms_of(tx: ProgramTransaction) -> _Terms:
    wanted = frozenset(subject.key for each in tx.program.criteria for subject in each.rule.subjects)
    builds = tx.evaluator().builds
    return _Terms(tx.program, withdrawn_batches(tx.entries), tx.entries[-1], builds, wanted)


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


def _notes(terms: _Terms, checked: _Checked, writer: BatchWriter) -> Iterator[Diagnostic]:
    if checked.ahead:
        message = f"The time of {pluralize(checked.ahead, 'result')} is ahead, so the time of arrival is used"
        yield Diagnostic("ahead", message, "Check the clock and the time zone.", severity="warning")
    if writer.dated_before:
        first = writer.dated_before.astimezone(terms.program.zone).isoformat(timespec="seconds")
        message = f"The same output for the same node came before, and keeps the time given then, {first}"
        remedy = (
            "If it ran again on a new build, name that with --build. "
            "If dcgmi or sinfo ran again on the same build, print the date before its output."
        )
        yield Diagnostic("known-run", message, remedy, severity="warning")
    if writer.stated_new_run:
        sending = checked.spool.sending
        message = f"The same output came before. {sending.by} states a new run on {sending.supplied['build']}"
        yield Diagnostic("new-run", f"{message}, so it counts", severity="note")
    if writer.ignored_options:
        yield _ignored_options(terms.program, writer)
    if writer.added and terms.wanted and terms.wanted.isdisjoint(checked.spool.subjects):
        remedy = "`npi evidence names` lists them."
        yield Diagnostic("unread", "No criterion reads its checks or metrics", remedy, severity="note")


def _ignored_options(program: Program, writer: BatchWriter) -> Diagnostic:
    names = " and ".join(sorted({name.replace("_", "-") for each in writer.ignored_options for name in each}))
    held = sorted(writer.held_otherwise)
    batches = f"{'batch' if len(held) == 1 else 'batches'} {truncated_list([str(each) for each in held])}"
    message = (
        f"{pluralize(writer.ignored_options.total(), 'result')} came before, in {batches}. "
        f"A result counts once, as it first came, so the {names} given now will not apply"
    )
    remedy = (
        f"To correct that, withdraw {batches}, as in `npi withdraw {program.id} {held[0]}`, and add it again."
    )
    return Diagnostic("other-options", message, remedy, severity="warning")
