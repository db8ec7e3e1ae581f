"""`npi level` and `npi servers`."""

import math
import time
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.goal import FileOrProgram, ToGate, Top, names_a_file, open_goal
from npi.cli.inputs.plan import NO_OPTIONS, FileOptions, with_file_options
from npi.cli.inputs.servers import pool_total
from npi.cli.options import SHORTEN_PANEL, AsOf, Json, moment
from npi.cli.output import print_json, progress_bar, tell

if TYPE_CHECKING:
    from npi.readiness.assessment import Assessment
    from npi.schedule.levelling.level import BestSoFar


commands = typer.Typer()

Servers = Annotated[
    list[str] | None,
    typer.Option(
        "--servers", metavar="[POOL=]N", help="Suppose this total, from the pool's first delivery on."
    ),
]
TimeLimit = Annotated[
    float, typer.Option(metavar="SECONDS", help="How long to search. With 0, only the heuristic runs.")
]
By = Annotated[date | None, typer.Option(parser=moment, metavar="DATE", help="Find what this date takes.")]

_CHANGED_SECONDS, _UNCHANGED_SECONDS = 1, 10
"""The least time between two lines of progress: if the figures have changed, and if not."""


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
def level(
    subject: FileOrProgram,
    time_limit: TimeLimit = 5,
    totals: Servers = None,
    to: ToGate = None,
    top: Top = 20,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Find the dates with these servers. Ctrl-C ends the search with the best so far."""
    from npi.cli.tables.servers import print_levelled
    from npi.readiness.goals import goal
    from npi.readiness.servers import as_scheduled, level_program
    from npi.reports.schemas.servers import levelled_json

    assessment, _, phase = open_goal(subject, to, as_of, reading, whole_file=True)
    assessment = _supposing(as_scheduled(assessment) if names_a_file(subject) else assessment, totals)
    target, reporter = goal(assessment, phase), _Reporter()
    found = level_program(
        assessment, to=target, time_limit=time_limit, progress=reporter.waited, report=reporter.found
    )
    tell(*assessment.schedule.warnings, *found.levelled.warnings)
    if found.levelled.interrupted:
        tell("Stopped early: this is the best so far.")
    if json:
        print_json(levelled_json(found))
    else:
        print_levelled(found, top)


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
def servers(
    subject: FileOrProgram,
    by: By = None,
    totals: Servers = None,
    to: ToGate = None,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Show demand against supply, the date for each number of servers, and what a date takes."""
    from npi.cli.tables.servers import print_outlook
    from npi.readiness.servers import server_outlook
    from npi.reports.schemas.servers import outlook_json

    assessment, _, phase = open_goal(subject, to, as_of, reading)
    with progress_bar("Levelling") as progress:
        outlook = server_outlook(_supposing(assessment, totals), phase, by, progress)
    tell(*(outlook.levelled.levelled.warnings if outlook.levelled else outlook.faults))
    if json:
        print_json(outlook_json(outlook))
    else:
        print_outlook(outlook)


def _supposing(assessment: "Assessment", totals: list[str] | None) -> "Assessment":
    from npi.readiness.servers import with_totals

    return with_totals(assessment, dict(map(pool_total, totals))) if totals else assessment


class _Reporter:
    """Prints the search's best result so far on standard error."""

    def __init__(self) -> None:
        self._best: BestSoFar | None = None
        self._told: BestSoFar | None = None
        self._told_at = -math.inf

    def found(self, best: "BestSoFar") -> None:
        self._best = best
        self.waited(0, 0)

    def waited(self, spent_ms: int, limit_ms: int) -> None:
        from npi.reports.text.goals import days_words

        quiet = _CHANGED_SECONDS if self._best != self._told else _UNCHANGED_SECONDS
        if self._best and time.monotonic() >= self._told_at + quiet:
            self._told, self._told_at = self._best, time.monotonic()
            days, bound = map(days_words, self._best)
            left = f"; {(limit_ms - spent_ms) / 1000:,.0f} s left" if limit_ms else ""
            tell(f"Levelling: {days} working days so far; lower bound {bound}{left}")
