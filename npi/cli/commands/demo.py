"""`npi demo`."""

import typer

from npi.cli.options import DEFAULT_PORT, SITE_PANEL, Port
from npi.cli.output import tell

commands = typer.Typer()


@commands.command(rich_help_panel=SITE_PANEL)
def demo(port: Port = DEFAULT_PORT) -> None:
    """Open the dashboard on three sample programs, in a store that lasts only as long as the demo."""
    import signal
    from contextlib import closing
    from datetime import UTC, datetime
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from npi.cli.server import serve
    from npi.services.admin.demo.replay import replay_samples
    from npi.store.database import Store

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` removes the store too
    with TemporaryDirectory(prefix="npi-demo-", ignore_cleanup_errors=True) as folder:
        url = f"sqlite:///{Path(folder) / 'demo.db'}"
        tell("Setting up the sample programs. Their plans, people and results are invented.")
        with closing(Store(url)) as store:
            replay_samples(store, datetime.now(UTC).date())
        serve(url, port=port, demo=True)
