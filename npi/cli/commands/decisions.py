"""`npi approve`, `veto`, `lift` and `exit`."""

import typer

from npi.cli.options import GATE_PANEL, As, Group, PhaseId, ProgramId, Reason, operator
from npi.cli.output import say

commands = typer.Typer()


@commands.command(rich_help_panel=GATE_PANEL)
def approve(program: ProgramId, phase: PhaseId, group: Group, user: As, reason: Reason = "") -> None:
    """Sign off a gate for a product group."""
    from npi.services import decisions

    say(f"Approved: ledger entry {decisions.approve(operator(user), program, phase, group, reason).number}.")


@commands.command(rich_help_panel=GATE_PANEL)
def veto(program: ProgramId, phase: PhaseId, group: Group, user: As, reason: Reason) -> None:
    """Block a gate for a product group."""
    from npi.services import decisions

    say(f"Vetoed: ledger entry {decisions.veto(operator(user), program, phase, group, reason).number}.")


@commands.command(rich_help_panel=GATE_PANEL)
def lift(program: ProgramId, phase: PhaseId, group: Group, user: As, reason: Reason) -> None:
    """Lift a product group's veto. That is not an approval."""
    from npi.services import decisions

    say(f"Lifted: ledger entry {decisions.lift(operator(user), program, phase, group, reason).number}.")


@commands.command("exit", rich_help_panel=GATE_PANEL)
def exit_gate(program: ProgramId, phase: PhaseId, user: As, reason: Reason = "") -> None:
    """Close a gate that is ready."""
    from npi.services import decisions

    say(f"Exited: ledger entry {decisions.exit_gate(operator(user), program, phase, reason).number}.")
