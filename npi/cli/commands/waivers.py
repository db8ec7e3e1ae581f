"""`npi waive`, `attest`, `carry` and `withdraw`; and `confirm`, `reject` and `revoke`, which answer them."""

from datetime import date
from typing import Annotated

import typer

from npi.cli.options import EVIDENCE_PANEL, GATE_PANEL, As, ProgramId, Reason, moment
from npi.cli.recording import CriterionId, EntryNumber, record

commands = typer.Typer()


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
) -> None:
    """Ask for a waiver of a criterion. A second person confirms it."""
    from npi.services.decisions.waivers import request_waiver

    record(user, program, request_waiver, criterion, reason, until, nodes)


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
