"""`npi gate` and `npi waiting`."""

from typing import TYPE_CHECKING

import typer

from npi.cli.options import GATE_PANEL, As, AsOf, Json, PhaseId, ProgramId, operator
from npi.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from npi.gating.gates import Gate
    from npi.readiness.assessment import Assessment

commands = typer.Typer()


@commands.command(rich_help_panel=GATE_PANEL)
def gate(program: ProgramId, phase: PhaseId, as_of: AsOf = None, json: Json = False) -> None:
    """Show one gate. Exits 1 unless it is ready or has exited."""
    from npi.reports.status_json import gate_json
    from npi.services.status import status

    found = status(operator(), program, as_of)
    shown = found.assessment.gate(phase)
    if json:
        print_json(gate_json(found.assessment, shown) | {"seen": found.marks.token})
    else:
        _print_gate(found.assessment, shown)
        if shown.signoffs and shown.state != "exited":
            say(f"To approve just what is shown here, add --seen {found.marks.token}")
    if shown.state not in ("ready", "exited"):
        raise typer.Exit(1)


def _print_gate(assessment: "Assessment", gate: "Gate") -> None:
    from npi.readiness.flags import gate_flags
    from npi.reports.words import STATE_WORDS, verdict_sentence

    say(verdict_sentence(assessment, gate.phase.id) + " (sample: invented data)" * assessment.program.sample)
    for blocker in gate.blockers:
        say(f"  - {blocker.text}")
    for flag in gate_flags(assessment, gate.phase.id):
        say(f"  ! {flag.text}")
    if gate.carried_over:
        say(f"Carried over: {', '.join(gate.carried_over)}")
    criteria = [
        (each.id, each.group, STATE_WORDS[verdict.state], verdict.summary)
        for each in assessment.program.criteria
        if each.phase == gate.phase.id and (verdict := assessment.standing.verdicts[each.id])
    ]
    if criteria and gate.state != "exited":
        print_table("Criteria", ("Criterion", "Group", "State", "Evidence"), criteria)
    if groups := [
        (each.group.title, STATE_WORDS[each.state], each.by, each.reason) for each in gate.signoffs
    ]:
        print_table("Product groups", ("Group", "State", "By", "Why"), groups)


@commands.command(rich_help_panel=GATE_PANEL)
def waiting(program: ProgramId, user: As, json: Json = False) -> None:
    """List what waits for one person."""
    from npi.reports.ledger_json import todo_json
    from npi.services.waiting import waiting_for

    todos = waiting_for(operator(user), program)
    if json:
        print_json([todo_json(todo) for todo in todos])
        return
    for todo in todos:
        say(f"Entry {todo.number}: {todo.text}" if todo.number else todo.text)
    if not todos:
        say(f"Nothing waits for {user}.")
