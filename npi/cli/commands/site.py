"""Running a site: `npi serve`, `worker`, `demo`, `backup`, `restore` and `notify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import DEFAULT_PORT, SITE_PANEL, Port, operator
from npi.cli.output import print_table, say, tell
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.formatting import pluralize

if TYPE_CHECKING:
    from npi.services.admin.backup import Copied
    from npi.services.notifications.channels import Channels
    from npi.services.state.context import Context
    from npi.store.outbox import OutboxMessage


commands = typer.Typer()

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]

Backup = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, such as npi-2027-03-08.db.gz.")]

Test = Annotated[
    str | None, typer.Option(metavar="PROGRAM", help="Only send a test, to its webhooks and TPMs.")
]
_HEADERS = ("Queued", "To", "Subject", "Attempts", "Last error", "Next attempt")


@commands.command(rich_help_panel=SITE_PANEL)
def serve(port: Port = DEFAULT_PORT, host: Host = "127.0.0.1") -> None:
    """Serve the dashboard and the API, with a worker."""
    from npi.cli import server
    from npi.config import Settings

    server.serve(Settings().database_url, host, port)


@commands.command(rich_help_panel=SITE_PANEL)
def worker() -> None:
    """Run a worker with no server: it pulls sources, sends notifications and refreshes figures."""
    import signal

    from npi.services.notifications.channels import read_channels
    from npi.worker.runner import run_worker

    read_channels()  # a bad file stops it now, as it does the server
    context = operator()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would wait for a hung source's thread
    tell("The worker is running. Stop it with Ctrl-C.")
    run_worker(context)


@commands.command(rich_help_panel=SITE_PANEL)
def demo(port: Port = DEFAULT_PORT) -> None:
    """Open the dashboard on three sample programs, in a store that lasts only as long as the demo."""
    import signal
    from datetime import UTC, datetime
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from npi.services.admin.demo.replay import replaying_samples

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` removes the store too
    with TemporaryDirectory(prefix="npi-demo-", ignore_cleanup_errors=True) as folder:
        url = f"sqlite:///{Path(folder) / 'demo.db'}"
        tell("Setting up the sample programs. Their plans, people and results are invented.")
        with replaying_samples(url, datetime.now(UTC).date()) as finish:
            from npi.cli import server  # slow, and so imported while the replay runs

            server.serve(url, port=port, demo=True, prepare=finish)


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
    say(f"{pluralize(len(copied.newest_hashes), 'program')} ({pluralize(copied.rows, 'row')}) {outcome}.")
    for program, newest in copied.newest_hashes.items():
        if program not in copied.faults:
            say(f"  {program}: newest ledger hash {newest}")
    for program, fault in copied.faults.items():
        tell(f"The ledger of {program} is not intact. {fault}. Only an earlier backup can mend it.")
    if copied.faults:
        raise typer.Exit(1)


@commands.command(rich_help_panel=SITE_PANEL)
def notify(test: Test = None) -> None:
    """Send the notifications that are due, and list those still unsent. Exits 1 if one failed."""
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
    from npi.services.notifications.sending import send_test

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
