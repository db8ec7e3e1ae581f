"""`npi evidence`."""

from pathlib import Path
from typing import Annotated

import typer

from npi.cli.options import EVIDENCE_PANEL, Json, OptionalAs, ProgramId, operator
from npi.cli.output import print_json, print_table, say, tell

evidence = typer.Typer(help="Read and add results.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(evidence, name="evidence", rich_help_panel=EVIDENCE_PANEL)

_SHOWN = ("time", "check", "status", "metric", "value", "unit", "node", "device")


@evidence.command()
def parse(file: Annotated[Path, typer.Argument(metavar="FILE")], json: Json = False) -> None:
    """Show the results in a file, and store nothing."""
    from npi.formats.evidence import read_results
    from npi.formats.source import Source
    from npi.model.evidence import Result

    items = list(read_results(Source.of_path(file)))
    tell(*(item for item in items if not isinstance(item, Result)))
    rows = [{key: getattr(item, key) for key in _SHOWN} for item in items if isinstance(item, Result)]
    if json:
        print_json(rows)
    else:
        print_table(str(file), _SHOWN, (list(row.values()) for row in rows))


@evidence.command()
def add(
    program: ProgramId,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    user: OptionalAs = None,
) -> None:
    """Add results, in any format that npi reads."""
    from npi.formats.evidence import Supplied
    from npi.formats.source import Source
    from npi.services.ingest import add_evidence

    context = operator(user)
    for file in files:
        outcome = add_evidence(context, program, Source.of_path(file), Supplied())
        tell(*outcome.diagnostics)
        say(
            f"{file}: {outcome.added} added, {outcome.duplicates} already known, {outcome.rejected} rejected."
        )
