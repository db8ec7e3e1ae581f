"""`npi status`."""

import typer

from npi.cli.options import REVIEW_PANEL, AsOf, Json, ProgramId, operator
from npi.cli.output import print_json

commands = typer.Typer()


@commands.command(rich_help_panel=REVIEW_PANEL)
def status(program: ProgramId, as_of: AsOf = None, json: Json = False) -> None:
    """Is it ready, what stands in the way, and when will it be?"""
    from npi.cli.tables.status import print_status
    from npi.reports.schemas.status import status_json
    from npi.services.state.snapshots import load_snapshot

    found = load_snapshot(operator(), program, as_of)
    if json:
        print_json(status_json(found.assessment, found.entries))
    else:
        print_status(found.assessment, found.entries)
