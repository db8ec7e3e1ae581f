"""`npi risk`."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from npi.cli.inputs.goal import FileOrProgram, ToGate, Top, open_goal, say_goal
from npi.cli.inputs.plan import Columns, DateOrder, Strict
from npi.cli.options import SHORTEN_PANEL, AsOf, Encoding, Json, Start, moment
from npi.cli.output import print_json, print_table, say, tell
from npi.cli.progress import progress_bar

if TYPE_CHECKING:
    from npi.readiness.risk import Risk

commands = typer.Typer()


@commands.command(rich_help_panel=SHORTEN_PANEL)
def risk(
    subject: FileOrProgram,
    runs: Annotated[int, typer.Option(metavar="N", help="How many schedules to draw.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same answer.")] = 0,
    distribution: Annotated[
        Literal["triangular", "pert"] | None,
        typer.Option(case_sensitive=False, help="By default the program's, or triangular."),
    ] = None,
    correlation: Annotated[
        float | None, typer.Option(metavar="R", help="0 to 1: how far tasks run long together.")
    ] = None,
    by: Annotated[
        date | None, typer.Option(parser=moment, metavar="DATE", help="Give the chance of meeting this date.")
    ] = None,
    to: ToGate = None,
    top: Top = 10,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Simulate the tasks' ranges: P50, P80, the chance of the commitment, and what drives them."""
    from npi.readiness.risk import assess_risk, risk_settings
    from npi.reports.schemas.shortening import risk_json
    from npi.reports.text.goals import default_range_words

    assessment, baseline, phase = open_goal(
        subject, to, as_of, start, strict, column, date_order, encoding, whole_file=True
    )
    settings = risk_settings(assessment.program, distribution, correlation)
    promised = (baseline.promised if baseline else {}) | ({phase: by} if by else {})
    with progress_bar("Runs") as progress:
        found = assess_risk(
            assessment, phase, promised, settings=settings, runs=runs, seed=seed, progress=progress
        )
    tell(*found.simulation.ranges.warnings)
    if json:
        if found.assumed:
            tell(default_range_words(found))
        print_json(risk_json(found))
        return
    say_goal(assessment, found.odds.goal)
    _print_risk(found, top)
    if found.assumed:
        say(default_range_words(found))


def _print_risk(found: "Risk", top: int) -> None:
    from npi.model.formatting import format_number, pluralize
    from npi.reports.text.goals import chance_words, date_words

    ran = found.simulation
    every = (
        found.gates if found.odds.goal in (each.goal for each in found.gates) else (*found.gates, found.odds)
    )
    dates = [
        (
            odds.goal.title,
            date_words(odds.goal),
            date_words(odds.goal, odds.spread.date(50)),
            date_words(odds.goal, odds.spread.date(80)),
            chance_words(odds),
        )
        for odds in every
    ]
    how = (
        f"{ran.settings.distribution}, correlation {format_number(ran.settings.correlation)}, seed {ran.seed}"
    )
    print_table(f"{pluralize(ran.runs, 'run')}: {how}", ("Date", "Unpadded", "P50", "P80", "Chance"), dates)
    drivers = [
        (each.task.id, each.task.title, each.task.owner, f"{each.criticality:.0%}", f"{each.sensitivity:.2f}")
        for each in found.drivers(top)
    ]
    if drivers:
        print_table("What drives it", ("Id", "Task", "Owner", "Criticality", "Sensitivity"), drivers)
