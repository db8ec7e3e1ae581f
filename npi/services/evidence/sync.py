"""Pulling what is new from a program's sources.

Fetching happens outside any transaction. A cursor is stored with the results that it has passed, so every
stored cursor is true. Two syncs at once can at worst fetch a result twice, and it then counts once.
"""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby
from uuid import uuid4

from sqlmodel import Session

from npi.connectors.fetching import failures_of, loads
from npi.connectors.pull import Delivery, Pull
from npi.connectors.trackers.jira_progress import fetch_progress
from npi.formats.evidence import Supplied
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.program import Program
from npi.model.program.sources import EvidenceSource, Health, JiraSource, Source, Synced, Tracker
from npi.services.auth.permissions import require_operator, require_reporter
from npi.services.evidence.ingest import Ingested, Intake
from npi.services.evidence.validation import MAX_DIAGNOSTICS, printable
from npi.services.state.context import Context
from npi.services.state.transaction import read_program, visible_programs, write_program
from npi.services.trackers.bugs import fetch_bugs, known_bugs, store_bugs
from npi.services.trackers.progress import merge_progress
from npi.store.database import StoreUnavailable
from npi.store.programs import lock_program
from npi.store.sources import put_cursors, put_health, read_cursors, read_health

_ERRORS_REMEMBERED = 3
_MAX_ERROR_LENGTH = 1_000
_SET_UP_WARNINGS = ("no-jobs", "no-nodes", "no-results")
"""Warnings that suggest a wrong set-up. They are stored, since nobody watches the worker's syncs."""
_LAST_SYNC = "last sync"
"""The key of a tracker's cursor that each stored reading changes."""


def source_health(context: Context, program_id: str) -> list[tuple[Source, Health]]:
    """Fetches nothing."""
    with read_program(context, program_id) as tx:
        return [(each, read_health(tx.session, program_id, each.id)) for each in tx.program.sources]


def sync(context: Context, program_id: str) -> list[Synced]:
    """Each source in turn. One that fails is reported, and stops no other."""
    with read_program(context, program_id) as tx:
        program = tx.program
        require_reporter(context.caller, program)
    if not program.sources:
        remedy = "Add one under sources, as docs/cluster.md shows."
        raise InputError(Diagnostic("no-sources", f"{program.title} has no sources", remedy))
    return [_sync_source(context, program, source) for source in program.sources]


def due_sources(context: Context) -> list[tuple[str, str]]:
    """The program and the id of each source whose `every` has passed."""
    require_operator(context.caller, "pull sources")
    stated = [(program, source) for program in visible_programs(context) for source in program.sources]
    return [(program.id, source.id) for program, source in stated if _is_due(context, program.id, source)]


def sync_if_due(context: Context, program_id: str, source_id: str) -> None:
    """Another worker may have synced it since it was listed. A killed sync is still due."""
    require_operator(context.caller, "pull sources")
    with read_program(context, program_id) as tx:
        program = tx.program
    for source in program.sources:
        if source.id == source_id and _is_due(context, program_id, source):
            _sync_source(context, program, source)


def _is_due(context: Context, program_id: str, source: Source) -> bool:
    if source.every is None:
        return False
    with context.store.reading() as session:
        health, now = read_health(session, program_id, source.id), context.clock()
    return health.next_sync(source.every, now) <= now


def _sync_source(context: Context, program: Program, source: Source) -> Synced:
    if not isinstance(source, Tracker):
        synced = _sync_results(context, program, source)
    else:
        try:
            synced = _sync_tracker(context, program, source)
            synced = replace(synced, diagnostics=_first(synced.diagnostics))
        except StoreUnavailable:
            raise
        except Exception as error:  # even a bug in npi must not stop the other sources
            synced = _with_failures(Synced(source.id), failures_of(error, source.id))
    with context.store.writing() as session:
        lock_program(session, program.id)
        health = _after(read_health(session, program.id, source.id), synced, context.clock())
        put_health(session, program.id, source.id, health)
    return synced


def _sync_tracker(context: Context, program: Program, source: Tracker) -> Synced:
    """It stores a whole reading or nothing, so a fault neither closes a bug nor renews the list's age."""
    with read_program(context, program.id) as tx:
        cursors, known = read_cursors(tx.session, program.id, source), known_bugs(tx, source)
    if isinstance(source, JiraSource) and source.reads == "progress":
        store = partial(
            merge_progress, source=source, issues=fetch_progress(source, program), cursors=cursors
        )
    else:
        store = partial(store_bugs, source=source, listed=fetch_bugs(source, program, known))
    with write_program(context, program.id) as tx:
        _require_unchanged(tx.program, source)
        if read_cursors(tx.session, program.id, source).get(_LAST_SYNC) != cursors.get(_LAST_SYNC):
            message = "Another sync of it ended first, so this reading, which may be older, is not used"
            return Synced(source.id, diagnostics=(Diagnostic("overtaken", message, severity="note"),))
        put_cursors(tx.session, program.id, source, {_LAST_SYNC: uuid4().hex})
        return store(tx)


def _require_unchanged(program: Program, source: Source) -> None:
    if source not in program.sources:
        raise InputError(Diagnostic("changed", "The source was changed during the sync", "Sync again."))


def _sync_results(context: Context, program: Program, source: EvidenceSource) -> Synced:
    with context.store.reading() as session:
        pull = Pull(program, read_cursors(session, program.id, source), context.clock())
    synced = Synced(source.id)
    for load in loads(source, pull):
        try:
            outcomes = _store(context, program.id, source, load, pull.supplied(source))
        except InputError as error:
            synced = _with_failures(synced, error.diagnostics)
            break
        for outcome in outcomes:
            synced = _with_outcome(synced, outcome)
        synced = _with_failures(synced, (found for delivery in load for found in delivery.failures))
    return synced


def _store(
    context: Context, program_id: str, source: EvidenceSource, load: Sequence[Delivery], supplied: Supplied
) -> list[Ingested]:
    if not any(delivery.items or delivery.cursors for delivery in load):
        return []
    cursors = {key: position for delivery in load for key, position in delivery.cursors.items()}

    def move_cursors(session: Session) -> None:
        _require_unchanged(intake.program, source)
        put_cursors(session, program_id, source, cursors)

    with closing(Intake(context, program_id)) as intake:
        # A fleet's files share a batch, but for those that are dated by their modification time.
        for time, alike in groupby((each for each in load if each.items), lambda each: each.time):
            items = (item for each in alike for item in each.items)
            intake.read(f"source {source.id}", items, replace(supplied, time=time), from_source=True)
        return intake.store(also=move_cursors)


def _with_outcome(synced: Synced, outcome: Ingested) -> Synced:
    return replace(
        synced,
        added=synced.added + outcome.added,
        duplicates=synced.duplicates + outcome.duplicates,
        rejected=synced.rejected + outcome.rejected,
        diagnostics=_first((*synced.diagnostics, *outcome.diagnostics)),
    )


def _with_failures(synced: Synced, failures: Iterable[Diagnostic]) -> Synced:
    return replace(synced, failures=_first((*synced.failures, *failures)))


def _first(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Errors before remarks, each once, in text that can be stored."""
    storable = (
        replace(each, message=printable(each.message), file=each.file and printable(each.file))
        for each in diagnostics
    )
    ordered = sorted(dict.fromkeys(storable), key=lambda each: each.severity != "error")
    return tuple(ordered[:MAX_DIAGNOSTICS])


def _after(health: Health, synced: Synced, now: datetime) -> Health:
    health = replace(
        health,
        failing=bool(synced.failures),
        last_success=health.last_success if synced.failures else now,
        last_added=now if synced.added else health.last_added,
    )
    doubts = [each for each in synced.diagnostics if each.code in _SET_UP_WARNINGS]
    if not (synced.failures or synced.rejected or doubts):
        return health
    errors = synced.failures or [*(each for each in synced.diagnostics if each.severity == "error"), *doubts]
    lines = [printable(str(each))[:_MAX_ERROR_LENGTH] for each in errors[:_ERRORS_REMEMBERED]]
    if synced.rejected:
        lines.append(f"Records rejected: {synced.rejected:,}.")
    return replace(health, last_error_time=now, last_error="\n".join(lines))
