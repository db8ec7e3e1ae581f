"""`npi what-if`, and `npi scenario` for the scenarios that `--save` keeps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from npi.cli.inputs.goal import FileOrProgram, names_a_file, open_goal
from npi.cli.inputs.plan import NO_OPTIONS, FileOptions, with_file_options
from npi.cli.inputs.servers import delivery
from npi.cli.options import SHORTEN_PANEL, As, AsOf, Json, OptionalAs, ProgramId, Reason, operator
from npi.cli.output import print_json, print_table, progress_bar, say, say_if_sample, tell
from npi.model.diagnostics import InputError, NotText

if TYPE_CHECKING:
    from npi.readiness.what_if.impact import Impact


commands = typer.Typer()

scenario = typer.Typer(help="Compare, adopt or remove saved what-if scenarios.", no_args_is_help=True)
commands.add_typer(scenario, name="scenario", rich_help_panel=SHORTEN_PANEL)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A saved scenario's name.")]
MustFit = Annotated[
    bool,
    typer.Option("--levelled", help="Refuse a task that can never fit. Dates always respect the servers."),
]
_NONE_SAVED = "No scenario is saved. `npi what-if --save NAME` keeps one."


def _repeated(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@commands.command("what-if", rich_help_panel=SHORTEN_PANEL)
@with_file_options
def what_if(
    subject: FileOrProgram,
    late: Annotated[list[str] | None, _repeated("TASK=LENGTH", "It finishes this much later.")] = None,
    estimate: Annotated[list[str] | None, _repeated("TASK=LENGTH", "It has this estimate.")] = None,
    remaining: Annotated[list[str] | None, _repeated("TASK=LENGTH", "It has this much time left.")] = None,
    link: Annotated[list[str] | None, _repeated("TASK=LINK", 'It also waits, as in "b=a SS+2d".')] = None,
    unlink: Annotated[
        list[str] | None, _repeated("TASK=TASK", "The first does not wait for the second.")
    ] = None,
    drop: Annotated[list[str] | None, _repeated("TASK", "It is not done at all.")] = None,
    servers: Annotated[
        list[str] | None, _repeated("POOL=N@DATE", "The total; POOL= and @DATE are optional.")
    ] = None,
    fail: Annotated[list[str] | None, _repeated("CRITERION", "It fails.")] = None,
    waive: Annotated[list[str] | None, _repeated("CRITERION", "It is waived.")] = None,
    rework: Annotated[
        list[str] | None, _repeated("CRITERION=LENGTH", "Its rework has this much left.")
    ] = None,
    lift: Annotated[list[str] | None, _repeated("GROUP[:PHASE]", "It lifts its veto.")] = None,
    levelled: MustFit = False,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Keep it as a named scenario.")] = None,
    user: OptionalAs = None,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Does it matter? Suppose changes, and see the float, the gates and the buffer. Options may repeat."""
    from npi.formats.validation import validated
    from npi.model.plan.graph_ids import criterion_node
    from npi.model.plan.links import parse_link
    from npi.model.plan.scenarios import Scenario
    from npi.readiness.what_if.impact import impact
    from npi.reports.schemas.shortening import impact_json
    from npi.reports.text.goals import change_lines, lost_deliveries_sentence
    from npi.services.plans.scenarios import save_scenario

    assessment, baseline, _ = open_goal(subject, None, as_of, reading, user=user)
    today = assessment.status_date or assessment.program.start
    reworks = {
        criterion_node(assessment.program.criterion(name).id): length
        for name, length in _lengths("--rework", rework).items()
    }
    changes = {
        "late": _lengths("--late", late),
        "estimates": _lengths("--estimate", estimate),
        "remaining": _lengths("--remaining", remaining) | reworks,
        "link": _by_task("--link", link, parse_link),
        "unlink": _by_task("--unlink", unlink, str),
        "drop": list(dict.fromkeys(drop or ())),
        "servers": [delivery(text, today) for text in servers or ()],
        "fail": list(dict.fromkeys(fail or ())),
        "waive": list(dict.fromkeys(waive or ())),
        "lift": list(dict.fromkeys(lift or ())),
    }
    if not any(changes.values()):
        raise typer.BadParameter("Suppose something, such as --late burnin=4d.")
    if save is not None and names_a_file(subject):
        raise typer.BadParameter(
            "Only a stored program keeps scenarios. Load the file first.", param_hint="--save"
        )
    if save is not None and not save.strip():
        raise typer.BadParameter("Give the scenario a name.", param_hint="--save")
    scenario = validated(Scenario, changes)
    found = impact(assessment, scenario, baseline, levelled=levelled)
    tell(*filter(None, [lost_deliveries_sentence(found.lost_deliveries)]))
    if save is not None:
        saved = save_scenario(operator(user), assessment.program.id, save, scenario)
        tell(f'Saved as "{saved.name}". The plan is unchanged.')
    if json:
        print_json(impact_json(found))
    else:
        say_if_sample(assessment.program)
        say(f"If {'; '.join(change_lines(scenario, assessment.schedule))}:")
        _print_impact(found)


def _by_task(option: str, texts: list[str] | None, parse: Callable[[str], object]) -> dict[str, list[object]]:
    """From `TASK=VALUE`."""
    values = defaultdict(list)
    for text in texts or ():
        task, _, value = (part.strip() for part in text.rpartition("="))
        if not (task and value):
            raise typer.BadParameter(f'"{text}" needs a task, then "=", then a value.', param_hint=option)
        try:
            text.encode()
            values[task].append(parse(value))
        except UnicodeEncodeError as error:
            raise NotText(error) from None
        except (ValueError, InputError) as error:
            raise typer.BadParameter(str(error), param_hint=option) from None
    return values


def _lengths(option: str, texts: list[str] | None) -> dict[str, object]:
    from npi.model.plan.duration import typed_length

    values = _by_task(option, texts, typed_length)
    if twice := [task for task, given in values.items() if len(given) > 1]:
        raise typer.BadParameter(f'"{twice[0]}" is named twice. Give it one length.', param_hint=option)
    return {task: given[0] for task, given in values.items()}


def _print_impact(found: "Impact") -> None:
    from npi.reports.text.goals import (
        critical_work_sentence,
        date_words,
        delay_sentence,
        fever_sentence,
        impact_move_words,
        impact_sentence,
        supply_words,
        used_words,
    )

    say(impact_sentence(found))
    for delay in found.delays:
        say(delay_sentence(delay, found.main.before))
    if path := critical_work_sentence(found):
        say(path)
    for why in found.main.after.unestimated_reasons:
        say(f"  - {why}")
    if found.buffer:
        say(f"{fever_sentence(found.buffer[1])} Today it is {used_words(found.buffer[0])}.")
    say()
    rows = [
        (
            move.after.title,
            date_words(move.before),
            date_words(move.after),
            impact_move_words(move),
        )
        for move in found.moves
    ]
    print_table(supply_words(found.levelled), ("Date", "Now", "Then", "Move"), rows)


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
    levelled: MustFit = False,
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
        title = supply_words(any(each.levelled for each in columns))
        print_table(title, ("", "The plan", *impacts), _side_by_side(columns))
        if columns[0].unfit:
            say(f"The plan as it is has no date: {columns[0].unfit}.")
    for each in compared:
        if each.fault:
            say(f'"{each.saved.name}" no longer fits the plan: {each.fault}')


@scenario.command()
def adopt(program: ProgramId, name: Name, user: As, reason: Reason = "") -> None:
    """Make a scenario the plan's next revision."""
    from npi.reports.text.goals import lost_deliveries_sentence
    from npi.services.plans.revision_history import stored_revision
    from npi.services.plans.scenarios import adopt_scenario

    before = stored_revision(context := operator(user), program)[1].servers
    say(adopt_scenario(context, program, name, reason).sentence(program))
    kept = {(each.pool, each.since) for each in stored_revision(context, program)[1].servers}
    if lost := [each for each in before if (each.pool, each.since) not in kept]:
        say(lost_deliveries_sentence(lost))


@scenario.command()
def remove(program: ProgramId, name: Name, user: OptionalAs = None) -> None:
    """Remove a saved scenario."""
    from npi.services.plans.scenarios import remove_scenario

    remove_scenario(operator(user), program, name)
    say(f'Removed "{name}".')


def _side_by_side(impacts: Sequence["Impact"]) -> Iterator[tuple[str, ...]]:
    from npi.reports.text.diffs import signed_days
    from npi.reports.text.goals import ZONE_WORDS, date_words, used_words

    yield "Changes", "", *("\n".join(each.scenario.changes) for each in impacts)
    for moves in zip(*(each.moves for each in impacts), strict=True):
        cells = (
            date_words(move.after) + (f" ({signed_days(move.days)})" if move.days and move.is_known else "")
            for move in moves
        )
        yield moves[0].before.title, date_words(moves[0].before), *cells
    if buffers := [each.buffer for each in impacts if each.buffer]:
        fevers = (buffers[0][0], *(after for _, after in buffers))
        yield "Buffer used", *map(used_words, fevers)
        yield "Zone", *(ZONE_WORDS[fever.zone] for fever in fevers)
