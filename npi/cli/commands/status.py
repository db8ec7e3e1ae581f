"""`npi status`, `gate` and `waiting`."""

import typer

from npi.cli.options import GATE_PANEL, REVIEW_PANEL, As, AsOf, Json, PhaseId, ProgramId, operator
from npi.cli.output import print_json, say

commands = typer.Typer()


@commands.command(rich_help_panel=REVIEW_PANEL)
def status(program: ProgramId, as_of: AsOf = None, json: Json = False) -> None:
    """Is it ready, what stands in the way, and when will it be?"""
    from npi.cli.tables.status import print_status
    from npi.reports.schemas.status import status_json
    from npi.services.state.snapshots import load_snapshot

    found = load_snapshot(operator(), program, as_of)
    if json:
        print_json(status_json(found.assessment, found.entries))
    else:
        print_status(found.assessment, found.entries)


@commands.command(rich_help_panel=GATE_PANEL)
def gate(program: ProgramId, phase: PhaseId, as_of: AsOf = None, json: Json = False) -> None:
    """Show one gate. Exits 1 unless it is ready or has exited."""
    from npi.cli.tables.status import print_gate
    from npi.reports.schemas.status import gate_json
    from npi.services.state.snapshots import load_snapshot

    found = load_snapshot(operator(), program, as_of)
    shown = found.assessment.gate(phase)
    if json:
        print_json(gate_json(found.assessment, shown, found.watermark.token))
    else:
        print_gate(found.assessment, shown)
        if shown.signoffs and shown.state != "exited":
            say(f"To approve just what is shown here, add --seen {found.watermark.token}")
    if shown.state not in ("ready", "exited"):
        raise typer.Exit(1)


@commands.command(rich_help_panel=GATE_PANEL)
def waiting(program: ProgramId, user: As, json: Json = False) -> None:
    """List what waits for one person."""
    from npi.reports.schemas.ledger import TodoJson
    from npi.services.decisions.inbox import waiting_for

    todos = waiting_for(operator(user), program)
    if json:
        print_json(TodoJson.each(todos))
        return
    for todo in todos:
        say(f"Entry {todo.number}: {todo.text}" if todo.number else todo.text)
    if not todos:
        say(f"Nothing waits for {user}.")
