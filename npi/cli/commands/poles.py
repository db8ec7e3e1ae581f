"""`npi poles` and `npi risk`: the work that drives a date."""

from dataclasses import replace
from datetime import date
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from npi.cli.inputs.goal import FileOrProgram, Levelled, ToGate, Top, open_goal, say_goal
from npi.cli.inputs.plan import NO_OPTIONS, FileOptions, with_file_options
from npi.cli.options import SHORTEN_PANEL, AsOf, Json, moment
from npi.cli.output import print_json, print_table, print_top, progress_bar, say, tell
from npi.model.formatting import format_number, pluralize, truncated_list

if TYPE_CHECKING:
    from npi.readiness.assessment import Assessment
    from npi.readiness.poles import CuttingPlan, Decouplings, LongPoles, Pole
    from npi.readiness.risk import RiskAnalysis
    from npi.readiness.risk_register import ListedRisk

MAX_RISKS_RANKED = 25
"""Unless --rank asks for it, since each risk adds to the time."""


commands = typer.Typer()


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
def poles(
    subject: FileOrProgram,
    to: ToGate = None,
    cut: Annotated[float, typer.Option(metavar="PERCENT", help="How much each step cuts its pole.")] = 25,
    steps: Annotated[int, typer.Option(metavar="N", help="The most steps to plan.")] = 10,
    levelled: Levelled = False,
    top: Top = 10,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Find the long poles, plan their cutting, and list the links worth removing."""
    from npi.readiness.poles import cutting_plan, decouplings, long_poles
    from npi.reports.schemas.shortening import PolesJson

    assessment, _, phase = open_goal(subject, to, as_of, reading)
    assessment = _with_server_links(assessment) if levelled else assessment
    with progress_bar("Cutting") as progress:
        plan = cutting_plan(assessment, phase, cut, steps, progress)
    with progress_bar("Drag") as progress:
        found = long_poles(assessment, phase, progress)
    with progress_bar("Links") as progress:
        links = decouplings(assessment, phase, progress)
    if json:
        print_json(PolesJson.of(found, plan=plan, decouplings=links))
        return
    say_goal(assessment, found.goal, levelled)
    _print_poles(found, top)
    _print_plan(plan)
    _print_links(links, top)


def _with_server_links(assessment: "Assessment") -> "Assessment":
    from npi.readiness.servers import unfit_faults
    from npi.schedule.levelling.demand import check_supply

    if (check := check_supply(assessment.schedule)).state == "unstated":
        tell(check.sentence)
    tell(*(replace(fault, severity="warning") for fault in unfit_faults(assessment)))
    return assessment.with_server_links


def _print_poles(found: "LongPoles", top: int) -> None:
    from npi.reports.text.goals import days_words

    longest = [pole for pole in found.poles if pole.drag_days > 0]
    backwards = [pole for pole in reversed(found.poles) if pole.drag_days < 0]
    if not longest:
        say("No task brings the date in by itself.\n")
    for title, poles in (("Long poles", longest), ("Shortening these would delay it", backwards)):
        rows = [_pole_row(pole) for pole in poles[:top]]
        print_top(title, ("Id", "Task", "Owner", "Axis", "Days left", "Drag"), rows, len(poles))
    for noun, joint in (("Owner", found.owners), ("Axis", found.axes)):
        rows = [(each.name or "(none)", days_words(each.drag_days)) for each in joint[:top]]
        print_top(f"By {noun.lower()}", (noun, "Drag of all its work"), rows, len(joint))


def _pole_row(pole: "Pole") -> tuple[str | None, ...]:
    from npi.reports.text.goals import days_words

    task = pole.task
    return (
        task.id,
        task.title,
        task.owner,
        task.axis,
        days_words(pole.remaining_days),
        days_words(pole.drag_days),
    )


def _print_plan(plan: "CuttingPlan") -> None:
    from npi.reports.text.goals import date_words, days_words

    if not plan.steps:
        say("No cut brings the date in: fixed dates or lags set it, or no work is left.\n")
        return
    rows = [
        (
            number,
            truncated_list([task.title for task in step.tasks])
            + (" (together)" if len(step.tasks) > 1 else ""),
            truncated_list(step.lengths_typed),
            days_words(step.gain_days),
            days_words(step.total_days),
            date_words(plan.goal, step.date),
        )
        for number, step in enumerate(plan.steps, start=1)
    ]
    title = f"Cutting each pole by {format_number(plan.cut_percent)}%"
    print_table(title, ("Step", "Cut", "To", "Gain", "Total", "Date"), rows)
    cuts = (f"--remaining {quote(f'{task}={left}')}" for task, left in plan.scenario(1).remaining.items())
    say(f"Try step 1 with npi what-if and {' '.join(cuts)}")
    if plan.diminishes_after is None:
        say(f"Returns still hold after {pluralize(len(rows), 'step')}: raise --steps.\n")
    elif plan.diminishes_after < len(rows):
        say(f"Returns diminish after step {plan.diminishes_after}.\n")
    else:
        say(f"Returns end after step {len(rows)}: no further cut gains anything.\n")


def _print_links(links: "Decouplings", top: int) -> None:
    from npi.reports.text.goals import days_words

    rows = [(each.successor.id, each.link, days_words(each.gain_days)) for each in links.links[:top]]
    print_top("Links worth removing", ("Task", "Waits for", "Gain without it"), rows, len(links.links))
    if links.untried:
        say(f"Not tried: {pluralize(links.untried, 'driving link')} from shorter tasks.")


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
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
    rank: Annotated[
        bool, typer.Option("--rank", help=f"Rank the risks, even if over {MAX_RISKS_RANKED} are open.")
    ] = False,
    to: ToGate = None,
    levelled: Levelled = False,
    top: Top = 10,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Simulate the ranges and risks: P50, P80, the chance of the commitment, and what drives them."""
    from npi.readiness.risk import assess_risk, risk_settings
    from npi.readiness.risk_register import gains_of, listed_risks, risk_warnings
    from npi.reports.schemas.shortening import risk_json
    from npi.reports.text.goals import default_range_words, over_supply_words

    assessment, baseline, phase = open_goal(subject, to, as_of, reading, whole_file=True)
    assessment = _with_server_links(assessment) if levelled else assessment
    settings = risk_settings(assessment.program, distribution, correlation)
    promised = (baseline.promised if baseline else {}) | ({phase: by} if by else {})
    rank = rank or sum(each.state == "open" for each in assessment.program.risks) <= MAX_RISKS_RANKED
    with progress_bar("Runs") as progress:
        found = assess_risk(
            assessment, phase, promised, settings=settings, runs=runs, seed=seed, rank=rank, progress=progress
        )
    listed = listed_risks(assessment, gains_of(found.simulation))
    tell(*found.simulation.ranges.warnings, *risk_warnings(listed), *filter(None, [over_supply_words(found)]))
    if not rank:
        tell("The open risks were drawn. To see what retiring each would gain, add --rank.")
    if json:
        if found.assumed:
            tell(default_range_words(found))
        print_json(risk_json(found, listed))
        return
    say_goal(assessment, found.odds.goal, levelled)
    _print_risk(found, top)
    _print_risks([each for each in listed if each.status != "closed"], top)
    if found.assumed:
        say(default_range_words(found))


def _print_risk(found: "RiskAnalysis", top: int) -> None:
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


def _print_risks(listed: "list[ListedRisk]", top: int) -> None:
    from npi.model.registers.risks import percent_text
    from npi.reports.text.goals import days_words
    from npi.reports.text.registers import risk_status_words

    rows = [
        (
            each.risk.title,
            each.task_title,
            f"{percent_text(each.risk.probability)} of {each.risk.impact}",
            *("" if days is None else days_words(days) for days in (each.p80_gain_days, each.mean_gain_days)),
            risk_status_words(each),
        )
        for each in listed
    ]
    headers = ("Risk", "Task", "Odds", "P80 gain", "Mean gain", "State")
    print_top("Risks, and the days that retiring each would gain", headers, rows[:top], len(rows))
