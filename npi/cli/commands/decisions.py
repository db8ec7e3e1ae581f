"""`npi approve`, `close`, `veto`, `lift`, `exit`, `reopen` and `delegate`."""

from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.ledger_output import EntryNumber, say_recorded
from npi.cli.options import GATE_PANEL, As, Group, PhaseId, ProgramId, Reason, moment, operator
from npi.cli.output import tell

if TYPE_CHECKING:
    from npi.services.decisions.approvals import NewCondition

commands = typer.Typer()


@commands.command(rich_help_panel=GATE_PANEL)
def approve(
    program: ProgramId,
    phase: PhaseId,
    group: Group,
    user: As,
    reason: Reason = "",
    seen: Annotated[
        str | None,
        typer.Option(metavar="TOKEN", help="From `npi gate`: refuse if what it showed has changed."),
    ] = None,
    condition: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Blocks the next gate until it is closed.")
    ] = None,
    owner: Annotated[list[str] | None, typer.Option(metavar="USER", help="One for each condition.")] = None,
    due: Annotated[
        list[date] | None, typer.Option(parser=moment, metavar="DATE", help="One for each condition.")
    ] = None,
) -> None:
    """Sign off a gate for a product group."""
    from npi.services.decisions import approvals

    conditions, context = _conditions(condition or [], owner or [], due or []), operator(user)
    entry = approvals.approve(context, program, phase, group, reason, seen=seen, conditions=conditions)
    say_recorded(context, program, entry)


def _conditions(texts: list[str], owners: list[str], dates: list[date]) -> list["NewCondition"]:
    from npi.services.decisions.approvals import NewCondition

    if not len(texts) == len(owners) == len(dates):
        raise typer.BadParameter("Give each --condition its own --owner and --due.")
    return list(map(NewCondition, texts, owners, dates))


@commands.command(rich_help_panel=GATE_PANEL)
def close(program: ProgramId, number: EntryNumber, user: As, reason: Reason) -> None:
    """Close a condition of a product group's approval."""
    from npi.services.decisions.approvals import close_condition

    context = operator(user)
    say_recorded(context, program, close_condition(context, program, number, reason))


@commands.command(rich_help_panel=GATE_PANEL)
def veto(
    program: ProgramId,
    phase: PhaseId,
    group: Group,
    user: As,
    reason: Reason,
    lifts_when: Annotated[str, typer.Option(metavar="TEXT", help="What would lift it.")] = "",
    estimate: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="How long that will take, such as 5d.")
    ] = None,
    task: Annotated[list[str] | None, typer.Option(metavar="TASK", help="A task that it waits for.")] = None,
) -> None:
    """Block a gate for a product group."""
    from npi.model.plan.duration import typed_length
    from npi.services.decisions import vetoes

    length, context = typed_length(estimate), operator(user)
    entry = vetoes.veto(
        context, program, phase, group, reason, length, lifts_when=lifts_when, tasks=task or ()
    )
    say_recorded(context, program, entry)
    if entry.event.kind == "vetoed":
        tell(
            *(f'The veto stands, but does not wait for "{name}". {why}' for name, why in entry.event.unlinked)
        )


@commands.command(rich_help_panel=GATE_PANEL)
def lift(program: ProgramId, phase: PhaseId, group: Group, user: As, reason: Reason) -> None:
    """Lift a product group's veto. That is not an approval."""

    from npi.services.decisions import vetoes

    context = operator(user)
    entry = vetoes.lift(context, program, phase, group, reason)
    say_recorded(context, program, entry)
    if entry.event.kind == "lift_requested":
        tell(
            "The veto still stands: a signer whom an administrator appointed after it needs a second signer."
        )
        raise typer.Exit(1)


@commands.command("exit", rich_help_panel=GATE_PANEL)
def exit_gate(program: ProgramId, phase: PhaseId, user: As, reason: Reason = "") -> None:
    """Close a gate that is ready."""

    from npi.services.decisions import exits

    context = operator(user)
    say_recorded(context, program, exits.exit_gate(context, program, phase, reason))


@commands.command(rich_help_panel=GATE_PANEL)
def reopen(program: ProgramId, phase: PhaseId, user: As, reason: Reason) -> None:
    """Open the last exited gate again. Its approvals go stale."""
    from npi.services.decisions import exits

    context = operator(user)
    say_recorded(context, program, exits.reopen(context, program, phase, reason))


@commands.command(rich_help_panel=GATE_PANEL)
def delegate(
    program: ProgramId,
    phases: Annotated[list[str], typer.Argument(metavar="PHASE", help="The gates that it is for.")],
    group: Group,
    user: As,
    to: Annotated[str, typer.Option(metavar="USER", help="The delegate.")],
    until: Annotated[date, typer.Option(parser=moment, metavar="DATE", help="Its last day.")],
    first_day: Annotated[
        date | None,
        typer.Option("--from", parser=moment, metavar="DATE", help="Its first day, if not today."),
    ] = None,
    reason: Reason = "",
) -> None:
    """Let someone decide in a signer's place."""
    from npi.services.decisions import delegations

    context = operator(user)
    entry = delegations.delegate(context, program, group, to, phases, until, first_day, reason)
    say_recorded(context, program, entry)
