"""`npi notify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import SITE_PANEL, operator
from npi.cli.output import print_table, say, tell

if TYPE_CHECKING:
    from npi.services.notifications.channels import Channels
    from npi.services.state.context import Context
    from npi.store.outbox import OutboxMessage

commands = typer.Typer()

Test = Annotated[
    str | None, typer.Option(metavar="PROGRAM", help="Only send a test, to its webhooks and TPMs.")
]
_HEADERS = ("Queued", "To", "Subject", "Attempts", "Last error", "Next attempt")


@commands.command(rich_help_panel=SITE_PANEL)
def notify(test: Test = None) -> None:
    """Send the notifications that are due, and list those still unsent. Exits 1 if one failed."""
    from npi.model.diagnostics import Diagnostic, InputError
    from npi.model.formatting import pluralize
    from npi.services.notifications import job, sending
    from npi.services.notifications.channels import read_channels

    channels = read_channels()
    if channels is None:
        remedy = "Set NPI_NOTIFICATIONS to a file of webhooks and mail settings; see docs/notifications.md."
        raise InputError(Diagnostic("bad-setting", "Notifications are off", remedy))
    context = operator()
    if test:
        _send_test(context, channels, test)
        return
    outcome = job.notify(context, channels)
    tell(*outcome.faults)
    if outcome.sent:
        say(f"{pluralize(outcome.sent, 'message')} sent.")
    if messages := sending.unsent(context):
        print_table("Unsent", _HEADERS, map(_cells, messages))
    raise typer.Exit(1 if outcome.faults else 0)


def _send_test(context: "Context", channels: "Channels", program_id: str) -> None:
    from npi.model.diagnostics import Refused
    from npi.services.notifications.send_test import send_test

    trial = send_test(context, channels, program_id)
    tell(*(f"warning: {text}" for text in trial.warnings))
    if trial.reached:
        say(f"A test was sent to {', '.join(trial.reached)}.")
    if trial.faults:
        raise Refused("\n".join(trial.faults))
    if not trial.reached:
        raise Refused(f"No webhook lists {program_id}, and none of its TPMs has an e-mail address.")


def _cells(queued: "OutboxMessage") -> tuple[object, ...]:
    created, due = (f"{when:%Y-%m-%d %H:%M %Z}" if when else "never" for when in (queued.created, queued.due))
    recipient = f"{queued.recipient} ({queued.channel})"
    return created, recipient, queued.message.subject, queued.attempts, queued.error, due
