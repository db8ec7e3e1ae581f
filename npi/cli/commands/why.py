"""`npi why`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.goal import FileOrProgram, names_a_file
from npi.cli.inputs.plan import Columns, DateOrder, Strict, read_path
from npi.cli.options import PLAN_PANEL, AsOf, Encoding, Json, Start, operator
from npi.cli.output import print_json, say

if TYPE_CHECKING:
    from npi.schedule.explain import Explanation

commands = typer.Typer()

TaskName = Annotated[str, typer.Argument(metavar="TASK", help="A task's id or name, or a gate's phase.")]
_MAX_LINES = 10


@commands.command(rich_help_panel=PLAN_PANEL)
def why(
    plan: FileOrProgram,
    task: TaskName,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Tell which link, constraint or calendar sets a task's dates."""
    from npi.reports.schemas.checks import ExplanationJson
    from npi.schedule.explain import explain
    from npi.schedule.naming import find_node

    if names_a_file(plan):
        from npi.services.imports.file_schedules import schedule_file

        schedule = schedule_file(read_path(Path(plan), start, strict, column, date_order, encoding), as_of)
    else:
        from npi.services.state.snapshots import load_snapshot

        schedule = load_snapshot(operator(), plan, as_of).assessment.schedule
    explanation = explain(schedule, find_node(schedule.network, task))
    if json:
        print_json(ExplanationJson.of(explanation, **explanation.timing._asdict()))
    else:
        _print_explanation(explanation)


def _print_explanation(explanation: "Explanation") -> None:
    from npi.model.formatting import format_days
    from npi.schedule.naming import label, minute

    timing = explanation.timing
    start, finish = minute(timing.early_start), minute(timing.early_finish)
    say(f"{label(timing.task)}: {start if start == finish else f'{start} to {finish}'}")
    float_days = format_days(timing.total_float_days)
    _print_lines("Set by", [cause.text for cause in explanation.causes])
    _print_lines("Calendar", [cause.text for cause in explanation.calendar])
    _print_lines("Other links", [cause.text for cause in explanation.others])
    _print_lines(f"Float of {float_days}, limited by", [cause.text for cause in explanation.late])
    if len(path := explanation.path) > 1:
        shown = path if len(path) <= _MAX_LINES else ("...", *path[-_MAX_LINES:])
        _print_lines("Driving chain", [" > ".join(shown)])


def _print_lines(title: str, lines: list[str]) -> None:
    if lines:
        say(f"\n{title}:")
    for line in lines[:_MAX_LINES]:
        say(f"  {line}")
    if len(lines) > _MAX_LINES:
        say(f"  And {len(lines) - _MAX_LINES:,} more. --json lists them all.")
