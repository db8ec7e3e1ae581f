"""`npi serve`."""

from typing import Annotated

import typer

from npi.cli.options import DEFAULT_PORT, SITE_PANEL, Port

commands = typer.Typer()

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]


@commands.command(rich_help_panel=SITE_PANEL)
def serve(port: Port = DEFAULT_PORT, host: Host = "127.0.0.1") -> None:
    """Serve the dashboard and the API."""
    from npi.cli import server
    from npi.config import Settings

    server.serve(Settings().database_url, host, port)
