"""`npi padding`."""

import typer

from npi.cli.inputs.goal import FileOrProgram, open_goal
from npi.cli.inputs.plan import Columns, DateOrder, Strict
from npi.cli.options import SHORTEN_PANEL, AsOf, Encoding, Json, Start
from npi.cli.output import print_json, print_table, say, say_if_sample

commands = typer.Typer()


@commands.command(rich_help_panel=SHORTEN_PANEL)
def padding(
    subject: FileOrProgram,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Look for time kept outside the shared buffer: buffer tasks, unexplained lags, generous estimates."""
    from npi.readiness.buffer.padding import padding_signs
    from npi.reports.schemas.buffer import PaddingJson
    from npi.reports.text.goals import days_words

    assessment = open_goal(subject, None, as_of, start, strict, column, date_order, encoding).assessment
    signs = padding_signs(assessment.schedule)
    if json:
        print_json(PaddingJson.each(signs))
        return
    say_if_sample(assessment.program)
    if signs:
        rows = [
            (each.subject, days_words(each.days), "yes" if each.critical else "", each.text) for each in signs
        ]
        print_table("Signs of padding", ("Task or owner", "Days", "Critical", "Sign"), rows)
    else:
        say("No buffer task, unexplained lag or owner who finishes far early was found.")
