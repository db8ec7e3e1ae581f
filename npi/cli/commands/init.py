"""`npi init`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from npi.cli.options import PLAN_PANEL
from npi.cli.output import say

commands = typer.Typer()


@commands.command(rich_help_panel=PLAN_PANEL)
def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it.")] = Path("program.yaml"),
) -> None:
    """Write a commented program file to begin from, and its JSON Schema for editors."""
    import json

    from npi.formats.starter import program_file_schema, starter_program
    from npi.model.diagnostics import Diagnostic, InputError

    schema = file.parent / "program.schema.json"
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(f"# yaml-language-server: $schema={schema.name}\n{starter_program(date.today())}")
        schema.write_text(json.dumps(program_file_schema(), indent=1), encoding="utf-8")
    except OSError as error:
        message = f"It cannot be written: {error.strerror}"
        raise InputError(
            Diagnostic("unwritable", message, "Name another file.", str(error.filename))
        ) from None
    say(f"Wrote {file} and {schema}. Edit the first, then run: npi load {file}")
