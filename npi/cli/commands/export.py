"""`npi export`."""

from pathlib import Path
from typing import Annotated

import typer

from npi.cli.inputs.goal import FileOrProgram, names_a_file
from npi.cli.inputs.plan import Columns, DateOrder, Strict, read_path
from npi.cli.options import PLAN_PANEL, AsOf, Encoding, Start, operator
from npi.cli.output import say

commands = typer.Typer()

Output = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Ends in .xml (MS Project), .xlsx, .csv, .yaml or .json."
    ),
]


@commands.command(rich_help_panel=PLAN_PANEL)
def export(
    subject: FileOrProgram,
    output: Output,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Write a plan for MS Project or a spreadsheet, or as a program file."""
    from npi.services.imports.exports import export_file, export_program
    from npi.services.imports.files import write_file

    if names_a_file(subject):
        if output.resolve() == Path(subject).resolve():
            raise typer.BadParameter(
                "That is the file being read. Choose another name.", param_hint="--output"
            )
        data = export_file(
            read_path(Path(subject), start, strict, column, date_order, encoding), output.suffix, as_of
        )
    else:
        data = export_program(operator(), subject, output.suffix, as_of)
    write_file(output, data)
    say(f"Wrote {output}.")
