"""`npi sync` and `npi sources`."""

import time
from datetime import datetime, timedelta
from itertools import count
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import EVIDENCE_PANEL, Json, OptionalAs, ProgramId, operator, parsing
from npi.cli.output import print_json, print_table, say, tell
from npi.model.diagnostics import NpiError

if TYPE_CHECKING:
    from npi.model.program.sources import Health
    from npi.services.state.context import Context


commands = typer.Typer()


def _interval(text: str) -> timedelta:
    from npi.model.dates import parse_interval

    with parsing():
        return parse_interval(text)


Every = Annotated[
    timedelta | None,
    typer.Option(parser=_interval, metavar="TIME", help="Repeat until stopped, such as every 5m."),
]


@commands.command(rich_help_panel=EVIDENCE_PANEL)
def sync(program: ProgramId, every: Every = None, json: Json = False, user: OptionalAs = None) -> None:
    """Fetch what is new from a program's sources. Exits 1 if one of them failed."""
    context = operator(user)
    if every:
        _repeat(context, program, json, every)
    elif not _sync_once(context, program, json):
        raise typer.Exit(1)


@commands.command(rich_help_panel=EVIDENCE_PANEL)
def sources(program: ProgramId, json: Json = False) -> None:
    """Show each source's last success and last error, and fetch nothing."""
    from npi.reports.schemas.evidence import source_json
    from npi.services.evidence.sync import source_health

    listed = source_health(operator(), program)
    if json:
        print_json([source_json(*each) for each in listed])
    elif not listed:
        say(f"{program} has no sources. docs/cluster.md shows how to add one.")
    else:
        rows = ((source.id, source.kind, *_health_cells(health)) for source, health in listed)
        headers = ("Source", "Kind", "State", "Last success", "Last new result", "Last error")
        print_table(f"Sources of {program}", headers, rows)


def _repeat(context: "Context", program: str, json: bool, every: timedelta) -> None:
    """An error stops it only in the first round. A later one may come from a half-finished edit."""
    from npi.store.database import StoreUnavailable

    for rounds in count():
        due = time.monotonic() + every.total_seconds()
        try:
            _sync_once(context, program, json)
        except NpiError as error:
            if not (rounds or isinstance(error, StoreUnavailable)):
                raise
            tell(error)
        time.sleep(max(0, due - time.monotonic()))


def _sync_once(context: "Context", program: str, json: bool) -> bool:
    from npi.reports.schemas.evidence import synced_json
    from npi.services.evidence.sync import sync as sync_sources
    from npi.services.state.staleness import record_stale_approvals

    outcomes = sync_sources(context, program)
    if json:
        print_json([synced_json(each) for each in outcomes])
    else:
        for each in outcomes:
            say(each)
            tell(*(f"{each.source}: {found}" for found in (*each.failures, *each.diagnostics)))
    # With no server, nothing else would keep later reads from replaying all these batches.
    record_stale_approvals(context, program)
    return not any(each.failures for each in outcomes)


def _health_cells(health: "Health") -> tuple[object, ...]:
    error = health.last_error and f"{_when(health.last_error_time)}: {health.last_error}"
    state = "warning" if health.warned else health.state.replace("_", " ")
    return state, _when(health.last_success), _when(health.last_added), error


def _when(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}" if moment else "never"
