"""`npi check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from npi.cli.file_or_program import FileOrProgram, names_a_file
from npi.cli.options import PLAN_PANEL, AsOf, Json, Start, operator
from npi.cli.output import print_json, print_table, say
from npi.cli.plan_input import Columns, DateOrder, Strict, read_path

if TYPE_CHECKING:
    from npi.schedule.checks import Check

commands = typer.Typer()

_MOST_OFFENDERS = 20


@commands.command(rich_help_panel=PLAN_PANEL)
def check(
    plan: FileOrProgram,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    json: Json = False,
) -> None:
    """Run 14 checks of a plan's quality. They are advice, so the exit status is 0."""
    from npi.reports.schedule_json import checks_json

    if names_a_file(plan):
        from npi.schedule.checks import check_plan
        from npi.services.file_schedules import schedule_file

        checks = check_plan(schedule_file(read_path(Path(plan), start, strict, column, date_order), as_of))
    else:
        from npi.services.plan_checks import checks_of
        from npi.services.status import status

        context = operator()
        checks = checks_of(context, status(context, plan, as_of))
    if json:
        print_json(checks_json(checks))
    else:
        _print_checks(checks)


def _print_checks(checks: Sequence["Check"]) -> None:
    from npi.model.wording import some
    from npi.reports.words import CHECK_WORDS

    states: list[str] = [each.state for each in checks]
    title = ", ".join(f"{states.count(state)} {state.replace('_', ' ')}" for state in CHECK_WORDS)
    rows = ((each.name, CHECK_WORDS[each.state], each.limit, each.summary) for each in checks)
    print_table(f"Plan checks: {title}", ("Check", "Result", "Limit", "Found"), rows)
    for each in checks:
        if each.tasks:
            say(f"{each.name}: {some(each.tasks, _MOST_OFFENDERS)}. {each.remedy}")
    if any(len(each.tasks) > _MOST_OFFENDERS for each in checks):
        say("--json lists every task.")
