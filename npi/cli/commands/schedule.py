"""`npi schedule`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.plan import Columns, DateOrder, Strict, read_path
from npi.cli.options import PLAN_PANEL, AsOf, Encoding, File, Json, Start
from npi.cli.output import print_json, say_if_sample, tell

if TYPE_CHECKING:
    from npi.formats.parsed_plan import ParsedPlan
    from npi.schedule.cpm.schedule import Days, Schedule

commands = typer.Typer()

To = Annotated[str | None, typer.Option(metavar="GATE|TASK", help="Trace paths to this, not to the finish.")]
Paths = Annotated[
    int, typer.Option(min=0, max=1000, metavar="N", help="How many next-longest paths to show.")
]
All = Annotated[bool, typer.Option("--all", help="List every task too.")]
Drag = Annotated[bool, typer.Option("--drag", help="Add the days saved if each task took no more time.")]


@commands.command(rich_help_panel=PLAN_PANEL)
def schedule(
    file: File,
    to: To = None,
    paths: Paths = 3,
    every_task: All = False,
    drag: Drag = False,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Compute a file's dates, float and critical path."""
    with _collector_paused():
        _show(
            read_path(file, start, strict, column, date_order, encoding),
            as_of,
            to,
            paths,
            every_task,
            drag,
            json,
        )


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
    from npi.cli.progress import progress_bar
    from npi.schedule.drag import drag_days

    with progress_bar("Drag") as progress:
        return drag_days(computed, target, progress)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large plan is a million objects that all stay in use. Searching them for cycles is wasted time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
