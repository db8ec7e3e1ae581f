"""`npi units`."""

from pathlib import Path
from typing import Annotated

import typer

from npi.cli.options import (
    EVIDENCE_PANEL,
    As,
    AsOf,
    DateOrder,
    Encoding,
    Json,
    ProgramId,
    Reason,
    operator,
)
from npi.cli.output import print_json, print_table, say, tell

units = typer.Typer(
    help="Keep the table of serial numbers, their nodes and their versions.", no_args_is_help=True
)
commands = typer.Typer()
commands.add_typer(units, name="units", rich_help_panel=EVIDENCE_PANEL)


@units.command("import")
def import_(
    program: ProgramId,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sheet of units, as CSV or Excel.")],
    user: As,
    reason: Reason = "",
    encoding: Encoding = None,
    date_order: DateOrder = None,
    json: Json = False,
) -> None:
    """Add a sheet's rows to the units table. Rows that it already holds add nothing."""
    from npi.formats.input_file import InputFile
    from npi.reports.schemas.units import UnitsChangedJson
    from npi.services.units.changes import import_units

    source = InputFile.of_path(file, encoding)
    outcome = import_units(operator(user), program, source, reason, date_order)
    tell(*outcome.diagnostics)
    if json:
        print_json(UnitsChangedJson.of(outcome))
    else:
        say(f"{file}: {outcome.sentence(program)}")


@units.command("list")
def list_(program: ProgramId, as_of: AsOf = None, json: Json = False) -> None:
    """List each unit with its node, state and versions."""
    from npi.model.program.builds import build_text
    from npi.reports.schemas.units import UnitJson
    from npi.services.units.views import list_units

    found = list_units(operator(), program, as_of)
    if json:
        print_json(UnitJson.each(found))
    elif found:
        rows = (
            (u.serial, u.node, u.state, u.config, u.rack, u.slot, build_text(dict(u.versions))) for u in found
        )
        print_table(
            f"Units of {program}", ("Serial", "Node", "State", "Config", "Rack", "Slot", "Versions"), rows
        )
    else:
        say(f"{program} has no units table. Add one with: npi units import {program} FILE --as USER")
