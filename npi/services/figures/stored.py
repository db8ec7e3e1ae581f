"""Storing a figure in the worker, and reading it for a page. No decision, command or route reads one."""

import logging
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from importlib import metadata
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError
from sqlmodel import Session

from npi.model.diagnostics import NpiError
from npi.services.auth.permissions import require_operator
from npi.services.state.cache import program_cache
from npi.services.state.context import Context
from npi.services.state.snapshots import Dependency, ProgramSnapshot, current_snapshot
from npi.services.state.transaction import read_program
from npi.store.database import StoreUnavailable
from npi.store.figures import FigureHeader, put_figure, read_document, read_header, stored_figures
from npi.store.heads import evidence_marks, has_results, ledger_heads
from npi.store.revisions import digest_of

MANY_TASKS, MANY_RESULTS = 1_000, 20_000
"""With fewer of both, a page computes its figures in less time than it takes to ask again."""
MAX_WAIT = timedelta(minutes=5)
"""A page that has waited this long for the worker does the work itself."""

_Model = TypeVar("_Model", bound=BaseModel)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredFigure(Generic[_Model]):
    """How one figure is computed. It is the same for all who may see the program."""

    name: str
    model: type[_Model]
    compute: Callable[[Context, ProgramSnapshot], _Model]
    depends_on: Dependency | tuple[Dependency, ...]
    of_the_past: bool = False
    """It is slow even for a small program, and today's records seldom change it."""

    def version(self, snapshot: ProgramSnapshot) -> str:
        return version_of(*sorted(snapshot.version_of(self.depends_on)))


@dataclass(frozen=True)
class Reading(Generic[_Model]):
    """A figure as a page gets it."""

    value: _Model | None
    """None until the worker has computed the first."""
    outdated_since: datetime | None = None
    """The moment that it describes, if the program has changed since."""

    @property
    def current(self) -> bool:
        return self.value is not None and self.outdated_since is None


def program_changes(context: Context) -> dict[str, tuple[Hashable, set[str]]]:
    """For each program: a value that changes with each record and each minute, and its stored figures."""
    require_operator(context.caller, "store figures")
    with context.store.reading() as session:
        heads, marks, stored = ledger_heads(session), evidence_marks(session), stored_figures(session)
    minute = context.clock().timestamp() // 60
    return {each: ((head, marks[each], minute), stored.get(each, set())) for each, head in heads.items()}


def refresh_figure(context: Context, program_id: str, figure: StoredFigure[_Model]) -> None:
    """Computes and stores it, unless the stored one is current."""
    require_operator(context.caller, "store figures")
    snapshot = current_snapshot(context, program_id)
    version, document = figure.version(snapshot), ""
    with context.store.reading() as session:
        header = read_header(session, program_id, figure.name)
    if header and header.version == version:
        return
    # After a failure the document is empty. A page then computes the figure, and shows the error.
    try:
        document = figure.compute(context, snapshot).model_dump_json()
    except StoreUnavailable:
        raise
    except NpiError as error:
        _log.info("%s: %s: %s", program_id, figure.name, error)
    except Exception:
        _log.exception("%s: computing %s failed", program_id, figure.name)
    with context.store.writing() as session:
        put_figure(session, program_id, figure.name, version, snapshot.watermark.moment, document)


def read_figure(
    context: Context,
    snapshot: ProgramSnapshot,
    figure: StoredFigure[_Model],
    worker_runs: bool,
    waiting: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> Reading[_Model]:
    """The stored one if it is current, or if it is slow to compute and the worker will replace it."""
    program = snapshot.assessment.program
    with read_program(context, program.id) as tx:
        session = tx.session
        header = read_header(session, program.id, figure.name)
        value = header and parse_figure(context, session, program.id, figure.name, figure.model, header)
        current = header is not None and header.version == figure.version(snapshot)
        if current and value:
            return Reading(value)
        slow = len(program.tasks) >= MANY_TASKS or has_results(session, program.id, MANY_RESULTS)
    if worker_runs and (slow or (figure.of_the_past and value)) and not current:
        asked = snapshot.cache.get_or_compute(("awaited", figure.name), context.clock, version=header)
        if context.clock() - asked < MAX_WAIT:
            return Reading(value, header.moment if header and value else None)
    computed = snapshot.cached(
        ("figure", figure.name),
        lambda: figure.compute(context, snapshot),
        depends_on=figure.depends_on,
        waiting=waiting,
    )
    return Reading(computed)


def parse_figure(
    context: Context, session: Session, program_id: str, name: str, model: type[_Model], header: FigureHeader
) -> _Model | None:
    """None if it cannot be read."""

    def parse() -> _Model | None:
        with suppress(ValidationError):
            return model.model_validate_json(read_document(session, program_id, name, header.digest))
        return None

    return program_cache(context.store, program_id).get_or_compute(("stored", name), parse, version=header)


def version_of(*inputs: object) -> str:
    """Another release may compute a figure differently."""
    return digest_of(repr((_release(), inputs)))


@cache
def _release() -> str:
    return metadata.version("npi")
