"""The `npi` command."""

import importlib
import pkgutil
import sys

import typer

from npi.cli import commands
from npi.model.diagnostics import InputError, NpiError


def application() -> typer.Typer:
    app = typer.Typer(
        name="npi",
        help="Is the platform ready? What stands in the way? When will it be?",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").commands)
    return app


def main(arguments: list[str] | None = None) -> None:
    try:
        application()(arguments, prog_name="npi")
    except NpiError as error:
        from npi.cli.output import tell

        tell(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
