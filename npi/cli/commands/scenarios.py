"""`npi scenario`: the scenarios that `npi what-if --save` keeps."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.goal import Levelled
from npi.cli.options import SHORTEN_PANEL, As, Json, OptionalAs, ProgramId, Reason, operator
from npi.cli.output import print_json, print_table, say, say_if_sample
from npi.cli.progress import progress_bar

if TYPE_CHECKING:
    from npi.readiness.what_if.impact import Impact

commands = typer.Typer()
scenario = typer.Typer(help="Compare, adopt or remove saved what-if scenarios.", no_args_is_help=True)
commands.add_typer(scenario, name="scenario", rich_help_panel=SHORTEN_PANEL)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A saved scenario's name.")]
_NONE_SAVED = "No scenario is saved. `npi what-if --save NAME` keeps one."


@scenario.command("list")
def list_saved(program: ProgramId, json: Json = False) -> None:
    """List the saved scenarios."""
    from npi.reports.schemas.shortening import ScenarioJson
    from npi.services.plans.scenarios import list_scenarios

    saved = list_scenarios(operator(), program)
    if json:
        print_json(ScenarioJson.each(saved))
    elif saved:
        rows = [(each.name, each.author, "; ".join(each.scenario.changes)) for each in saved]
        print_table("Scenarios", ("Name", "By", "Changes"), rows)
    else:
        say(_NONE_SAVED)


@scenario.command()
def compare(
    program: ProgramId,
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="By default, all.")] = None,
    levelled: Levelled = False,
    json: Json = False,
) -> None:
    """Show scenarios side by side, against the plan as it is now."""
    from npi.reports.schemas.shortening import compared_json
    from npi.reports.text.goals import supply_words
    from npi.services.plans.revision_history import stored_revision
    from npi.services.plans.scenarios import compare_scenarios

    context = operator()
    with progress_bar("Scenarios") as progress:
        compared = compare_scenarios(context, program, names or (), levelled=levelled, progress=progress)
    if json:
        print_json([compared_json(each) for each in compared])
        return
    say_if_sample(stored_revision(context, program)[1])
    if not compared:
        say(_NONE_SAVED)
    if impacts := {each.saved.name: each.impact for each in compared if each.impact}:
        columns = list(impacts.values())
        print_table(supply_words(columns[0].levelled), ("", "The plan", *impacts), _side_by_side(columns))
        if columns[0].unfit:
            say(f"The plan as it is has no date: {columns[0].unfit}.")
    for each in compared:
        if each.fault:
            say(f'"{each.saved.name}" no longer fits the plan: {each.fault}')


@scenario.command()
def adopt(program: ProgramId, name: Name, user: As, reason: Reason = "") -> None:
    """Make a scenario the plan's next revision."""
    from npi.services.plans.scenarios import adopt_scenario

    say(adopt_scenario(operator(user), program, name, reason).sentence(program))


@scenario.command()
def remove(program: ProgramId, name: Name, user: OptionalAs = None) -> None:
    """Remove a saved scenario."""
    from npi.services.plans.scenarios import remove_scenario

    remove_scenario(operator(user), program, name)
    say(f'Removed "{name}".')


def _side_by_side(impacts: Sequence["Impact"]) -> Iterator[tuple[str, ...]]:
    from npi.reports.text.diffs import signed_days
    from npi.reports.text.goals import ZONE_WORDS, date_words, used_words

    unfit = impacts[0].unfit
    yield "Changes", "", *("\n".join(each.scenario.changes) for each in impacts)
    for moves in zip(*(each.moves for each in impacts), strict=True):
        cells = (
            date_words(move.after) + (f" ({signed_days(move.days)})" if move.days and not unfit else "")
            for move in moves
        )
        yield moves[0].before.title, date_words(moves[0].before), *cells
    if buffers := [each.buffer for each in impacts if each.buffer]:
        fevers = (buffers[0][0], *(after for _, after in buffers))
        yield "Buffer used", *map(used_words, fevers)
        yield "Zone", *(ZONE_WORDS[fever.zone] for fever in fevers)
