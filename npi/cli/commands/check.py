"""`npi check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from npi.cli.inputs.goal import FileOrProgram, names_a_file
from npi.cli.inputs.plan import Columns, DateOrder, Strict, read_path
from npi.cli.options import PLAN_PANEL, AsOf, Encoding, Json, Start, operator
from npi.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from npi.schedule.checks import Check

commands = typer.Typer()

_MAX_OFFENDERS = 20


@commands.command(rich_help_panel=PLAN_PANEL)
def check(
    plan: FileOrProgram,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Run 14 checks of a plan's quality. They are advice, so the exit status is 0."""
    from npi.reports.schemas.checks import ChecksJson

    if names_a_file(plan):
        from npi.schedule.checks import check_plan
        from npi.services.imports.file_schedules import schedule_file

        checks = check_plan(
            schedule_file(read_path(Path(plan), start, strict, column, date_order, encoding), as_of)
        )
    else:
        from npi.services.plans.checks import checks_of
        from npi.services.state.snapshots import load_snapshot

        context = operator()
        checks = checks_of(context, load_snapshot(context, plan, as_of))
    if json:
        print_json(ChecksJson.of(checks=checks))
    else:
        _print_checks(checks)


def _print_checks(checks: Sequence["Check"]) -> None:
    from npi.model.formatting import truncated_list
    from npi.reports.text.status import CHECK_WORDS

    states: list[str] = [each.state for each in checks]
    title = ", ".join(f"{states.count(state)} {state.replace('_', ' ')}" for state in CHECK_WORDS)
    rows = ((each.name, CHECK_WORDS[each.state], each.limit, each.summary) for each in checks)
    print_table(f"Plan checks: {title}", ("Check", "Result", "Limit", "Found"), rows)
    for each in checks:
        if each.tasks:
            say(f"{each.name}: {truncated_list(each.tasks, _MAX_OFFENDERS)}. {each.remedy}")
    if any(len(each.tasks) > _MAX_OFFENDERS for each in checks):
        say("--json lists every task.")
