"""What the worker does. Each job finds its own work in the store, and may be killed or repeated freely."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from npi.services.evidence.sync import due_sources, sync_if_due
from npi.services.figures.catalog import OTHER_FIGURES, OVERVIEW_FIGURES
from npi.services.figures.stored import StoredFigure, program_changes, refresh_figure
from npi.services.figures.verdicts import VERDICTS, refresh_verdicts
from npi.services.journal.steps import extend_journal
from npi.services.notifications.job import EVERY_SECONDS, notify_if_set_up, send_if_set_up
from npi.services.state.context import Context
from npi.services.state.staleness import record_stale_approvals


@dataclass(frozen=True)
class Work:
    name: str
    """Only one worker at a time runs work of this name."""
    run: Callable[[], object]
    version: Hashable = None
    """Once done, it is skipped until this changes. None runs it each time that it is listed."""


@dataclass(frozen=True)
class Job:
    """Each has its own threads, so a slow job holds up no other."""

    name: str
    work: Callable[[Context], Iterator[Work]]
    every_seconds: float
    threads: int = 1
    rest: float = 0
    """How long finished work waits before it runs again, as a multiple of the processor time that it took."""
    in_demo: bool = True


def _verdicts(context: Context) -> Iterator[Work]:
    period = context.clock().timestamp() // 5  # a pass may lapse at any second
    for program, (version, stored) in program_changes(context).items():
        run = partial(refresh_verdicts, context, program)
        yield Work(f"{program}: {VERDICTS}", run, (version, period, VERDICTS in stored))


def _approvals(context: Context) -> Iterator[Work]:
    for program, (version, _) in program_changes(context).items():
        yield Work(f"{program}: stale approvals", partial(record_stale_approvals, context, program), version)


def _journals(context: Context) -> Iterator[Work]:
    for program, (version, _) in program_changes(context).items():
        yield Work(f"{program}: journal", partial(extend_journal, context, program), version)


def _figures(figures: Sequence[StoredFigure[Any]], context: Context) -> Iterator[Work]:
    for program, (version, stored) in program_changes(context).items():
        for figure in figures:
            run = partial(refresh_figure, context, program, figure)
            yield Work(f"{program}: {figure.name}", run, (version, figure.name in stored))


def _sources(context: Context) -> Iterator[Work]:
    for program, source in due_sources(context):
        yield Work(f"{program}: source {source}", partial(sync_if_due, context, program, source))


def _notifications(context: Context) -> Iterator[Work]:
    yield Work("notifications", partial(notify_if_set_up, context))


def _outbox(context: Context) -> Iterator[Work]:
    yield Work("outbox", partial(send_if_set_up, context))


# Under a steady feed each round writes, and on SQLite deliveries wait for that. So keep rounds rare.
JOBS = (
    Job("verdicts", _verdicts, every_seconds=0.5, threads=2, rest=0.5),
    Job("stale approvals", _approvals, every_seconds=2, rest=1),
    Job("journal", _journals, every_seconds=2, rest=2),
    Job("overview figures", partial(_figures, OVERVIEW_FIGURES), every_seconds=2, rest=2),
    Job("other figures", partial(_figures, OTHER_FIGURES), every_seconds=5, rest=5),
    Job("sources", _sources, every_seconds=1, threads=16, in_demo=False),
    Job("notifications", _notifications, every_seconds=EVERY_SECONDS, in_demo=False),
    Job("outbox", _outbox, every_seconds=2, in_demo=False),
)
