"""`npi schedule`."""

import typer

from npi.cli.options import PLAN_PANEL, AsOf, File, Json, Start
from npi.cli.output import print_json, print_table, say, tell
from npi.cli.plan_input import Strict, read_path

commands = typer.Typer()


@commands.command(rich_help_panel=PLAN_PANEL)
def schedule(
    file: File, as_of: AsOf = None, start: Start = None, strict: Strict = False, json: Json = False
) -> None:
    """Compute a file's dates, float and critical path."""
    from npi.model.wording import day, figure
    from npi.reports.schedule_json import schedule_json
    from npi.services.file_schedules import schedule_file

    computed = schedule_file(read_path(file, start, strict), as_of)
    tell(*computed.warnings)
    if json:
        print_json(schedule_json(computed))
        return
    timings = map(computed.timing, computed.path_to())
    rows = [(t.task.id, t.task.title, day(t.early_start), day(t.early_finish)) for t in timings]
    say(f"{day(computed.start)} to {day(computed.finish)}: {figure(computed.duration_days)} working days")
    print_table("Critical path", ("Id", "Task", "Start", "Finish"), rows)
