"""`npi backup` and `npi restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import SITE_PANEL, operator
from npi.cli.output import say, tell

if TYPE_CHECKING:
    from npi.services.admin.backup import Copied

commands = typer.Typer()

Backup = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, such as npi-2027-03-08.db.gz.")]


@commands.command(rich_help_panel=SITE_PANEL)
def backup(file: Backup) -> None:
    """Write the whole store to a new file, even while it is in use."""
    from npi.services.admin.backup import back_up

    _report(back_up(operator(), file), f"written to {file}")


@commands.command(rich_help_panel=SITE_PANEL)
def restore(file: Backup) -> None:
    """Fill an empty store, SQLite or PostgreSQL, from a backup."""
    from npi.services.admin.backup import restore

    _report(restore(operator(), file), f"restored from {file}")


def _report(copied: "Copied", outcome: str) -> None:
    from npi.model.formatting import pluralize

    say(f"{pluralize(len(copied.newest_hashes), 'program')} ({pluralize(copied.rows, 'row')}) {outcome}.")
    for program, newest in copied.newest_hashes.items():
        if program not in copied.faults:
            say(f"  {program}: newest ledger hash {newest}")
    for program, fault in copied.faults.items():
        tell(f"The ledger of {program} is not intact. {fault}. Only an earlier backup can mend it.")
    if copied.faults:
        raise typer.Exit(1)
