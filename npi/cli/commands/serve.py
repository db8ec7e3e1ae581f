"""`npi serve` and `npi demo`."""

from typing import Annotated

import typer

from npi.cli.options import DEFAULT_PORT, SITE_PANEL, Port
from npi.cli.output import tell

commands = typer.Typer()


Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]


@commands.command(rich_help_panel=SITE_PANEL)
def serve(port: Port = DEFAULT_PORT, host: Host = "127.0.0.1") -> None:
    """Serve the dashboard and the API."""
    from npi.cli import server
    from npi.config import Settings

    server.serve(Settings().database_url, host, port)


@commands.command(rich_help_panel=SITE_PANEL)
def demo(port: Port = DEFAULT_PORT) -> None:
    """Open the dashboard on three sample programs, in a store that lasts only as long as the demo."""
    import signal
    from contextlib import closing
    from datetime import UTC, datetime
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from npi.cli import server
    from npi.services.admin.demo.replay import replay_samples
    from npi.store.database import Store

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` removes the store too
    with TemporaryDirectory(prefix="npi-demo-", ignore_cleanup_errors=True) as folder:
        url = f"sqlite:///{Path(folder) / 'demo.db'}"
        tell("Setting up the sample programs. Their plans, people and results are invented.")
        with closing(Store(url)) as store:
            replay_samples(store, datetime.now(UTC).date())
        server.serve(url, port=port, demo=True)
