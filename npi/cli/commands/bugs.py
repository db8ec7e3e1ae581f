"""`npi bugs`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import (
    EVIDENCE_PANEL,
    As,
    AsOf,
    DateOrder,
    Encoding,
    Json,
    ProgramId,
    Reason,
    moment,
    operator,
)
from npi.cli.output import print_json, print_table, say, tell

if TYPE_CHECKING:
    from npi.services.bugs.recording import BugsOutcome

_MAX_ROWS = 200

bugs = typer.Typer(help="Keep the list of bugs that gates count.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(bugs, name="bugs", rich_help_panel=EVIDENCE_PANEL)


@bugs.command("import")
def import_(
    program: ProgramId,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sheet of bugs, or a tracker's export.")],
    user: As,
    reason: Reason = "",
    origin: Annotated[
        str, typer.Option(metavar="NAME", help="The list that it replaces. By default, the one most like it.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what it would change.")] = False,
    encoding: Encoding = None,
    date_order: DateOrder = None,
    json: Json = False,
) -> None:
    """Take a whole list of bugs. An open bug that it no longer holds stays open."""
    from npi.formats.input_file import InputFile
    from npi.services.bugs.imports import import_bugs

    source = InputFile.of_path(file, encoding)
    _report(import_bugs(operator(user), program, source, reason, date_order, origin, dry_run), json)
    if dry_run and not json:
        say("Nothing was stored.")


@bugs.command("list")
def list_(program: ProgramId, as_of: AsOf = None, json: Json = False) -> None:
    """List the open bugs, the blocking ones first. The JSON has the closed ones too."""
    from npi.model.formatting import format_date
    from npi.reports.schemas.bugs import BugJson
    from npi.reports.text.bugs import count_words, state_words
    from npi.services.bugs.views import list_bugs

    register = list_bugs(operator(), program, as_of)
    if json:
        print_json(BugJson.each(register.all))
        return
    if not register.origins:
        say(f"{program} has no list of bugs. Add one with: npi bugs import {program} FILE --as USER")
        return
    rows = [
        (
            *(row.bug.id, row.severity, state_words(register.program, row), row.bug.title, row.bug.owner),
            format_date(row.bug.fix_by) if row.bug.fix_by else "",
            row.remarks,
        )
        for row in register.open[:_MAX_ROWS]
    ]
    if rows:
        headers = ("Bug", "Severity", "State", "Title", "Owner", "Fix by", "Remarks")
        print_table(f"Open bugs of {program}", headers, rows)
    cut = f" This shows the first {_MAX_ROWS}; --json has all." if len(register.open) > _MAX_ROWS else ""
    say(count_words(register) + cut)


@bugs.command()
def edit(
    program: ProgramId,
    bug: Annotated[str, typer.Argument(metavar="BUG", help="Its id.")],
    user: As,
    reason: Reason,
    fix_by: Annotated[
        date | None, typer.Option(parser=moment, metavar="DATE", help="The day on which it will be closed.")
    ] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Who fixes it.")] = None,
    phase: Annotated[str | None, typer.Option(metavar="ID", help="The gate by which it is due.")] = None,
    criterion: Annotated[str | None, typer.Option(metavar="ID", help="Whose failure it fixes.")] = None,
    settle: Annotated[bool, typer.Option("--settle", help="Close it, if no tracker lists it.")] = False,
    json: Json = False,
) -> None:
    """Give a bug a date, an owner, a gate or a criterion, or settle it."""
    from npi.formats.validation import validated
    from npi.services.bugs.edits import BugEdit, edit_bug, settle_bugs

    values = {"fix_by": fix_by, "owner": owner, "phase": phase, "criterion": criterion}
    given = {name: value for name, value in values.items() if value is not None}
    if settle and given:
        raise typer.BadParameter("Settle it or change it, not both.", param_hint="--settle")
    if settle:
        _report(settle_bugs(operator(user), program, [bug], reason), json)
    else:
        _report(edit_bug(operator(user), program, bug, validated(BugEdit, given), reason), json)


def _report(outcome: "BugsOutcome", json: bool) -> None:
    from npi.reports.schemas.bugs import BugsChangedJson

    tell(*outcome.diagnostics)
    if json:
        print_json(BugsChangedJson.of(outcome))
    else:
        say(outcome.sentence)
