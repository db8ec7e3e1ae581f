"""The commands that record decisions: sign-offs, vetoes, waivers, attestations and phase exits."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Annotated, Concatenate, ParamSpec

import typer

from npi.cli.options import (
    EVIDENCE_PANEL,
    GATE_PANEL,
    As,
    Group,
    PhaseId,
    ProgramId,
    Reason,
    moment,
    operator,
)
from npi.cli.output import say, tell

if TYPE_CHECKING:
    from npi.model.ledger.events import Entry
    from npi.services.state.context import Context


P = ParamSpec("P")
EntryNumber = Annotated[int, typer.Argument(metavar="ENTRY", help="Its number in the ledger.")]
CriterionId = Annotated[str, typer.Argument(metavar="CRITERION", help="A criterion's id.")]

commands = typer.Typer()


def record(
    user: str,
    program_id: str,
    decide: Callable[Concatenate["Context", str, P], "Entry"],
    *args: P.args,
    **kwargs: P.kwargs,
) -> "Entry":
    """Calls the service `decide` as that user, and prints the new ledger entries and whom they wait for."""
    from npi.services.reviews.ledger import ledger

    context = operator(user)
    entry = decide(context, program_id, *args, **kwargs)
    later = ledger(context, program_id, since=entry.number - 1)
    # The entries of one change share their time. Later entries may be from other people.
    for line in (each for each in later if each.entry.time == entry.time):
        say(f"Entry {line.entry.number}: {line.text}")
        for whom in line.waits_for:
            say(f"It waits for {whom}: npi confirm {program_id} {line.entry.number}")
    return entry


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

    texts, owners, dates = condition or [], owner or [], due or []
    if not len(texts) == len(owners) == len(dates):
        raise typer.BadParameter("Give each --condition its own --owner and --due.")
    conditions = list(map(approvals.NewCondition, texts, owners, dates))
    record(user, program, approvals.approve, phase, group, reason, seen=seen, conditions=conditions)


@commands.command(rich_help_panel=GATE_PANEL)
def close(program: ProgramId, number: EntryNumber, user: As, reason: Reason) -> None:
    """Close a condition of a product group's approval."""
    from npi.services.decisions.approvals import close_condition

    record(user, program, close_condition, number, reason)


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

    length, tasks = typed_length(estimate), task or ()
    entry = record(
        user, program, vetoes.veto, phase, group, reason, length, lifts_when=lifts_when, tasks=tasks
    )
    if entry.event.kind == "vetoed":
        tell(
            *(f'The veto stands, but does not wait for "{name}". {why}' for name, why in entry.event.unlinked)
        )


@commands.command(rich_help_panel=GATE_PANEL)
def lift(program: ProgramId, phase: PhaseId, group: Group, user: As, reason: Reason) -> None:
    """Lift a product group's veto. That is not an approval."""
    from npi.services.decisions import vetoes

    entry = record(user, program, vetoes.lift, phase, group, reason)
    if entry.event.kind == "lift_requested":
        tell(
            "The veto still stands: a signer whom an administrator appointed after it needs a second signer."
        )
        raise typer.Exit(1)


@commands.command(rich_help_panel=GATE_PANEL)
def restate(
    program: ProgramId,
    node: Annotated[
        str, typer.Argument(metavar="WHAT", help="A failed criterion's id, or veto:GROUP:PHASE.")
    ],
    user: As,
    left: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="The time left from today, such as 5d.")
    ] = None,
    task: Annotated[list[str] | None, typer.Option(metavar="TASK", help="A task that fixes it.")] = None,
    reason: Reason = "",
) -> None:
    """Say how long a rework or a veto still takes, or which tasks fix it."""
    from npi.model.plan.duration import typed_length
    from npi.services.decisions import restating

    record(user, program, restating.restate, node, typed_length(left), task or (), reason)


@commands.command("exit", rich_help_panel=GATE_PANEL)
def exit_gate(program: ProgramId, phase: PhaseId, user: As, reason: Reason = "") -> None:
    """Close a gate that is ready."""
    from npi.services.decisions import exits

    record(user, program, exits.exit_gate, phase, reason)


@commands.command(rich_help_panel=GATE_PANEL)
def reopen(program: ProgramId, phase: PhaseId, user: As, reason: Reason) -> None:
    """Open the last exited gate again. Its approvals go stale."""
    from npi.services.decisions import exits

    record(user, program, exits.reopen, phase, reason)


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

    record(user, program, delegations.delegate, group, to, phases, until, first_day, reason)
    if warning := delegations.delegate_warning(operator(user), program, to):
        tell(f"warning: {warning}")


@commands.command(rich_help_panel=GATE_PANEL)
def waive(
    program: ProgramId,
    criterion: CriterionId,
    user: As,
    reason: Reason,
    until: Annotated[date, typer.Option(parser=moment, metavar="DATE", help="Its last day.")],
    nodes: Annotated[
        str | None, typer.Option(metavar="HOSTS", help="By default, those failing or silent now.")
    ] = None,
    limit: Annotated[
        str | None,
        typer.Option(metavar="VALUE", help="The worst value to cover. By default, the present one."),
    ] = None,
    bugs: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="The bugs to cover. By default, all that block now."),
    ] = None,
) -> None:
    """Ask for a waiver of a criterion. A second person confirms it."""
    from npi.services.decisions.waivers import request_waiver

    record(user, program, request_waiver, criterion, reason, until, nodes, limit, bugs or ())


@commands.command(rich_help_panel=EVIDENCE_PANEL)
def attest(
    program: ProgramId,
    criterion: CriterionId,
    user: As,
    link: Annotated[str, typer.Option(metavar="URL", help="The document behind it.")],
    reason: Reason = "",
    fails: Annotated[bool, typer.Option("--fails", help="State that it does not hold.")] = False,
) -> None:
    """Give your word on a criterion that no test measures."""
    from npi.services.decisions import evidence

    record(user, program, evidence.attest, criterion, link, reason, not fails)


@commands.command(rich_help_panel=EVIDENCE_PANEL)
def carry(
    program: ProgramId,
    criterion: CriterionId,
    user: As,
    reason: Reason,
    earlier: Annotated[
        str | None,
        typer.Option("--from", metavar="BUILD", help="Such as firmware=1.2. By default, the last."),
    ] = None,
) -> None:
    """Let a criterion's results from an earlier build count for the present one."""
    from npi.services.decisions.evidence import carry_forward

    record(user, program, carry_forward, criterion, reason, earlier)


@commands.command(rich_help_panel=EVIDENCE_PANEL)
def withdraw(
    program: ProgramId,
    batch: Annotated[int, typer.Argument(metavar="BATCH", help="The number of a batch of evidence.")],
    user: As,
    reason: Reason,
) -> None:
    """Ask for a wrong batch of results to stop counting. A second person confirms it."""
    from npi.services.decisions.evidence import request_withdrawal

    record(user, program, request_withdrawal, batch, reason)


@commands.command(rich_help_panel=GATE_PANEL)
def confirm(program: ProgramId, number: EntryNumber, user: As, reason: Reason = "") -> None:
    """Agree to a waiver, a withdrawal, a lifting or a revision that waits for you."""
    from npi.services.decisions import confirmations

    record(user, program, confirmations.confirm, number, reason)


@commands.command(rich_help_panel=GATE_PANEL)
def reject(program: ProgramId, number: EntryNumber, user: As, reason: Reason) -> None:
    """Turn down a request, or take back your own."""
    from npi.services.decisions import confirmations

    record(user, program, confirmations.reject, number, reason)


@commands.command(rich_help_panel=GATE_PANEL)
def revoke(program: ProgramId, number: EntryNumber, user: As, reason: Reason) -> None:
    """End a waiver, a delegation, an attestation or a carrying forward."""
    from npi.services.decisions import confirmations

    record(user, program, confirmations.revoke, number, reason)
