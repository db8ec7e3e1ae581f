"""`npi deliveries`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from npi.cli.options import (
    PLAN_PANEL,
    As,
    AsOf,
    DateOrder,
    Encoding,
    Json,
    OptionalAs,
    ProgramId,
    Reason,
    moment,
    operator,
)
from npi.cli.output import print_json, print_table, say, tell

deliveries = typer.Typer(help="Follow parts from their promise to their arrival.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(deliveries, name="deliveries", rich_help_panel=PLAN_PANEL)

_Delivery = Annotated[str, typer.Argument(metavar="DELIVERY", help="Its task's id.")]


@deliveries.command("import")
def import_(
    program: ProgramId,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sheet of deliveries, as CSV or Excel.")],
    user: As,
    reason: Reason = "",
    encoding: Encoding = None,
    date_order: DateOrder = None,
    json: Json = False,
) -> None:
    """Add and update deliveries from a sheet. Those that it lacks are kept."""
    from npi.formats.input_file import InputFile
    from npi.reports.schemas.registers import SheetImportedJson
    from npi.services.deliveries.imports import import_deliveries

    source = InputFile.of_path(file, encoding)
    outcome = import_deliveries(operator(user), program, source, reason, date_order)
    tell(*outcome.diagnostics)
    if json:
        print_json(SheetImportedJson.of(outcome))
    else:
        say(f"{file}: {outcome.sentence('Deliveries')}")


@deliveries.command("list")
def list_(program: ProgramId, user: OptionalAs = None, as_of: AsOf = None, json: Json = False) -> None:
    """List each delivery with its promise and need-by date, and what each build still lacks."""
    from npi.reports.schemas.deliveries import PartsJson
    from npi.reports.text import deliveries as text
    from npi.reports.text.goals import days_words
    from npi.services.deliveries.views import list_deliveries

    parts = list_deliveries(operator(user), program, as_of)
    if json:
        print_json(PartsJson.of(parts))
        return
    if not parts.deliveries:
        say(f"There are no deliveries to list in {program}.")
        return
    headers = (
        "Id",
        "Part",
        "Supplier",
        "State",
        "In hand",
        "Promised",
        "Need by",
        "Margin",
        "Promised before",
    )
    rows = (
        (
            *(row.id, row.name, row.supplier, text.DELIVERY_WORDS[row.state], text.quantity_words(row)),
            *(text.day_words(row.promised), text.day_words(row.need_by)),
            "" if row.margin_days is None else f"{days_words(row.margin_days)}d",
            text.earlier_words(row),
        )
        for row in parts.deliveries
    )
    print_table(f"Deliveries of {program}", headers, rows)
    if parts.builds:
        builds = zip(parts.builds, text.build_words(parts, parts.builds), strict=True)
        lines = ((build.name, text.day_words(build.start), words) for build, words in builds)
        print_table("Builds", ("Build", "Starts", "Parts"), lines)


@deliveries.command()
def promise(
    program: ProgramId,
    delivery: _Delivery,
    day: Annotated[date, typer.Argument(parser=moment, metavar="DATE", help="When it will arrive.")],
    user: As,
    reason: Reason = "",
) -> None:
    """Give a delivery a new promised date, or confirm the one that it has."""
    from npi.services.deliveries import updates

    say(updates.promise(operator(user), program, delivery, day, reason))


@deliveries.command()
def receive(
    program: ProgramId,
    delivery: _Delivery,
    user: As,
    total: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="How many are in hand by now, if not all.")
    ] = None,
    on: Annotated[
        date | None, typer.Option(parser=moment, metavar="DATE", help="When the last arrived, if not today.")
    ] = None,
    reason: Reason = "",
) -> None:
    """Record that a delivery has arrived, in whole or in part."""
    from npi.services.deliveries import updates

    say(updates.receive(operator(user), program, delivery, total, on, reason))
