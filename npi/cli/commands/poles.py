"""`npi poles`."""

from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.goal import FileOrProgram, ToGate, Top, open_goal, say_goal
from npi.cli.inputs.plan import Columns, DateOrder, Strict
from npi.cli.options import SHORTEN_PANEL, AsOf, Encoding, Json, Start
from npi.cli.output import print_json, print_table, print_top, say
from npi.cli.progress import progress_bar

if TYPE_CHECKING:
    from npi.readiness.poles import CuttingPlan, Decouplings, LongPoles, Pole

commands = typer.Typer()


@commands.command(rich_help_panel=SHORTEN_PANEL)
def poles(
    subject: FileOrProgram,
    to: ToGate = None,
    cut: Annotated[float, typer.Option(metavar="PERCENT", help="How much each step cuts its pole.")] = 25,
    steps: Annotated[int, typer.Option(metavar="N", help="The most steps to plan.")] = 10,
    top: Top = 10,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Find the long poles, plan their cutting, and list the links worth removing."""
    from npi.readiness.poles import cutting_plan, decouplings, long_poles
    from npi.reports.schemas.shortening import PolesJson

    assessment, _, phase = open_goal(subject, to, as_of, start, strict, column, date_order, encoding)
    with progress_bar("Cutting") as progress:
        plan = cutting_plan(assessment, phase, cut, steps, progress)
    with progress_bar("Drag") as progress:
        found = long_poles(assessment, phase, progress)
    with progress_bar("Links") as progress:
        links = decouplings(assessment, phase, progress)
    if json:
        print_json(PolesJson.of(found, plan=plan, decouplings=links))
        return
    say_goal(assessment, found.goal)
    _print_poles(found, top)
    _print_plan(plan)
    _print_links(links, top)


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
    from npi.model.formatting import format_number, pluralize, truncated_list
    from npi.reports.text.goals import date_words, days_words

    if not plan.steps:
        say("No cut brings the date in: fixed dates or lags set it, or no work is left.\n")
        return
    rows = [
        (
            number,
            truncated_list([task.title for task in step.tasks])
            + (" (together)" if len(step.tasks) > 1 else ""),
            days_words(step.gain_days),
            days_words(step.total_days),
            date_words(plan.goal, step.date),
        )
        for number, step in enumerate(plan.steps, start=1)
    ]
    title = f"Cutting each pole by {format_number(plan.cut_percent)}%"
    print_table(title, ("Step", "Cut", "Gain", "Total", "Date"), rows)
    if plan.diminishes_after is None:
        say(f"Returns still hold after {pluralize(len(rows), 'step')}: raise --steps.\n")
    elif plan.diminishes_after < len(rows):
        say(f"Returns diminish after step {plan.diminishes_after}.\n")
    else:
        say(f"Returns end after step {len(rows)}: no further cut gains anything.\n")


def _print_links(links: "Decouplings", top: int) -> None:
    from npi.model.formatting import pluralize
    from npi.reports.text.goals import days_words

    rows = [(each.successor.id, each.link, days_words(each.gain_days)) for each in links.links[:top]]
    print_top("Links worth removing", ("Task", "Waits for", "Gain without it"), rows, len(links.links))
    if links.untried:
        say(f"Not tried: {pluralize(links.untried, 'driving link')} from shorter tasks.")
