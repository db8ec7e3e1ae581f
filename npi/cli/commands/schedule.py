"""`npi schedule`, `why` and `check`: the dates of a plan, their reasons and its quality."""

import atexit
import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.goal import FileOrProgram, names_a_file
from npi.cli.inputs.plan import NO_OPTIONS, FileOptions, read_path, with_file_options
from npi.cli.options import PLAN_PANEL, AsOf, File, Json, operator
from npi.cli.output import print_json, print_table, say, say_if_sample, tell
from npi.model.formatting import format_days, truncated_list

if TYPE_CHECKING:
    from npi.formats.parsed_plan import ParsedPlan
    from npi.schedule.checks import Check
    from npi.schedule.cpm.schedule import Days, Schedule
    from npi.schedule.explain import Explanation


commands = typer.Typer()

To = Annotated[str | None, typer.Option(metavar="GATE|TASK", help="Trace paths to this, not to the finish.")]
Paths = Annotated[
    int, typer.Option(min=0, max=1000, metavar="N", help="How many next-longest paths to show.")
]
All = Annotated[bool, typer.Option("--all", help="List every task too.")]
Drag = Annotated[bool, typer.Option("--drag", help="Add the days saved if each task took no more time.")]

TaskName = Annotated[str, typer.Argument(metavar="TASK", help="A task's id or name, or a gate's phase.")]
_MAX_LINES = 10

_MAX_OFFENDERS = 20


@commands.command(rich_help_panel=PLAN_PANEL)
@with_file_options
def schedule(
    file: File,
    to: To = None,
    paths: Paths = 3,
    every_task: All = False,
    drag: Drag = False,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Compute a file's dates, float and critical path."""
    with _collector_paused():
        _show(read_path(file, reading), as_of, to, paths, every_task, drag, json)


def _show(
    parsed: "ParsedPlan",
    as_of: date | None,
    to: str | None,
    paths: int,
    every_task: bool,
    drag: bool,
    json: bool,
) -> None:
    from npi.schedule.naming import find_node
    from npi.services.imports.file_schedules import schedule_file

    computed = schedule_file(parsed, as_of)
    target = None if to is None else find_node(computed.network, to)
    tell(*computed.warnings)
    drags = _drag_days(computed, target) if drag else None
    if json:
        from npi.reports.schemas.schedule import schedule_json

        print_json(schedule_json(computed, target, drags))
    else:
        from npi.cli.tables.schedule import print_schedule

        say_if_sample(parsed.program)
        print_schedule(computed, target, paths, drags, every_task)


def _drag_days(computed: "Schedule", target: str | None) -> "Days":
    from npi.cli.output import progress_bar
    from npi.schedule.drag import drag_days

    with progress_bar("Drag") as progress:
        return drag_days(computed, target, progress)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large plan is a million objects that all stay in use. Searching them for cycles is wasted time."""
    atexit.register(gc.freeze)  # or Python would search them as it exits
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@commands.command(rich_help_panel=PLAN_PANEL)
@with_file_options
def why(
    plan: FileOrProgram,
    task: TaskName,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Tell which link, constraint, calendar or wait for servers sets a task's dates."""
    from npi.reports.schemas.schedule import ExplanationJson, WhyJson
    from npi.schedule.explain import explain
    from npi.schedule.naming import find_node, minute

    if names_a_file(plan):
        from npi.services.imports.file_schedules import assess_file, schedule_file

        parsed = read_path(Path(plan), reading)
        schedule = schedule_file(parsed, as_of)
        assessment = assess_file(parsed, as_of) if parsed.program.servers else None
    else:
        from npi.services.state.snapshots import load_snapshot

        assessment = load_snapshot(operator(), plan, as_of).assessment
        schedule = assessment.schedule
    node = find_node(schedule.network, task)
    unlimited, waiting = explain(schedule, node), None
    if assessment and assessment.with_servers.schedule.finish_of(node) != assessment.schedule.finish_of(node):
        waiting = explain(assessment.with_servers.schedule, node)
    if assessment and (unfit := assessment.with_servers.graph.unfit.get(node)):
        tell(f"{unfit}. These dates take it as needing none.")
    if json:
        with_servers = waiting and ExplanationJson.of(waiting, **waiting.timing._asdict())
        print_json(WhyJson.of(unlimited, **unlimited.timing._asdict(), with_servers=with_servers))
        return
    _print_explanation(waiting or unlimited)
    if waiting:
        say(f"\nWith no limit on servers it would finish on {minute(unlimited.timing.early_finish)}.")


def _print_explanation(explanation: "Explanation") -> None:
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


@commands.command(rich_help_panel=PLAN_PANEL)
@with_file_options
def check(
    plan: FileOrProgram, as_of: AsOf = None, reading: FileOptions = NO_OPTIONS, json: Json = False
) -> None:
    """Run 14 checks of a plan's quality. They are advice, so the exit status is 0."""
    from npi.reports.schemas.schedule import ChecksJson

    if names_a_file(plan):
        from npi.schedule.checks import check_plan
        from npi.services.imports.file_schedules import schedule_file

        checks = check_plan(schedule_file(read_path(Path(plan), reading), as_of))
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
