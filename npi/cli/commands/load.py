"""`npi load`."""

import typer

from npi.cli.options import PLAN_PANEL, File, OptionalAs, Reason, Start, operator
from npi.cli.output import say
from npi.cli.plan_input import Strict, read_path

commands = typer.Typer()


@commands.command(rich_help_panel=PLAN_PANEL)
def load(
    file: File, user: OptionalAs = None, reason: Reason = "", start: Start = None, strict: Strict = False
) -> None:
    """Store a program, or its next revision."""
    from npi.services import loading

    reading = read_path(file, start, strict)
    revision = loading.load(operator(user), reading, reason)
    say(
        f"{reading.program.id} is {'now' if revision.changed else 'unchanged'} at revision {revision.number}."
    )
