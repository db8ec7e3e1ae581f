"""The `npi` command."""

import gc
import importlib
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from npi.cli import commands
from npi.cli.output import say, tell
from npi.model.diagnostics import InputError, NpiError

ORDER_OF_USE = (
    *("init", "schedule", "why", "check", "load", "import", "export", "deliveries"),
    *("criteria", "evidence", "units", "bugs", "sync", "sources", "attest", "carry", "withdraw"),
    *("status", "diff", "report", "review", "ledger", "audit"),
    *("gate", "waiting", "approve", "close", "veto", "lift", "restate", "delegate"),
    *("waive", "confirm", "reject", "revoke", "exit", "reopen"),
    *("poles", "what-if", "scenario", "risk", "baseline", "buffer", "trend", "padding"),
    *("level", "servers", "playbook"),
    *("demo", "serve", "worker", "user", "token", "notify", "backup", "restore"),
)
"""The order of the commands and panels in `npi --help`. Any other command comes last."""

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # commands build millions of objects, and no cycles


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _mark_flags(self, ctx)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for name in dict.fromkeys((*ORDER_OF_USE, *self.commands)) if name in self.commands]


def _mark_flags(command: Any, ctx: Any) -> None:
    """Help would show `<bool>` after a flag, as if it took a value."""
    for parameter in command.get_params(ctx):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _mark_flags(each, ctx)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"npi {version('npi')}")
        raise typer.Exit


def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Is the platform ready? What stands in the way? When will it be?"""


def application(wanted: str | None = None) -> typer.Typer:
    """If `wanted` is a command, most others are left out: each takes a millisecond to build."""
    app = typer.Typer(
        name="npi",
        cls=_Commands,
        callback=_common_options,
        epilog="To look around: npi demo. To begin with your own plan: npi schedule FILE, then npi init.",
        context_settings={"help_option_names": ["--help", "-h"]},
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    modules = (f"{commands.__name__}.{module.name}" for module in pkgutil.iter_modules(commands.__path__))
    parts = [importlib.import_module(name).commands for name in modules]
    for part in [each for each in parts if wanted in _names_in(each)] or parts:
        app.add_typer(part)
    return app


def _names_in(part: typer.Typer) -> set[str]:
    names = {
        each.name or each.callback.__name__.replace("_", "-")
        for each in part.registered_commands
        if each.callback
    }
    return names | {each.name for each in part.registered_groups if isinstance(each.name, str)}


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    words = sys.argv[1:] if arguments is None else arguments
    try:
        application(words[0] if words else None)(arguments, prog_name="npi")
    except NpiError as error:
        tell(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:  # such as output to a full disk
        tell(f"{error.filename or 'npi'}: {error.strerror or error}.")
        sys.stdout = None  # or Python would try to write the rest as it exits
        sys.exit(1)
