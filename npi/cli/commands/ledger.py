"""`npi ledger` and `npi audit`."""

from typing import Annotated

import typer

from npi.cli.options import REVIEW_PANEL, AsOf, Json, ProgramId, operator
from npi.cli.output import print_json, print_table, say

commands = typer.Typer()


@commands.command(rich_help_panel=REVIEW_PANEL)
def ledger(
    program: ProgramId,
    since: Annotated[int, typer.Option(min=0, metavar="ENTRY", help="Only what came after this entry.")] = 0,
    group: Annotated[str | None, typer.Option(metavar="GROUP", help="Only what concerns this group.")] = None,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """List who did what, when and why."""
    from npi.reports.schemas.ledger import EntryJson
    from npi.services.reviews.ledger import ledger as ledger_lines

    lines = ledger_lines(operator(), program, since, group, as_of)
    if json:
        print_json(EntryJson.each(lines))
        return
    rows = (
        (
            line.entry.number,
            f"{line.entry.time:%Y-%m-%d %H:%M}",
            line.entry.actor.via,
            line.text + "".join(f"\nIt waits for {whom}." for whom in line.waits_for),
        )
        for line in lines
    )
    print_table(f"Ledger of {program}", ("Entry", "Time (UTC)", "Through", "What"), rows)


@commands.command(rich_help_panel=REVIEW_PANEL)
def audit(
    program: ProgramId,
    known_hash: Annotated[
        str | None, typer.Option("--hash", metavar="HASH", help="As printed in a review pack.")
    ] = None,
    json: Json = False,
) -> None:
    """Verify the ledger. Exits 1 if it was altered, and names the first such entry."""
    from npi.model.formatting import pluralize
    from npi.reports.schemas.ledger import AuditJson
    from npi.services.admin.audit import audit

    found = audit(operator(), program, known_hash)
    if json:
        print_json(AuditJson.of(found))
    elif found.fault:
        say(f"The ledger of {program} is not intact. {found.fault.text}.")
    else:
        say(f"The ledger of {program} is intact: {pluralize(found.entries, 'entry', 'entries')}.")
        say(f"Newest hash: {found.newest_hash}")
        if found.matched:
            say(f"The given hash is that of entry {found.matched}, so nothing up to it has changed.")
    if found.fault:
        raise typer.Exit(1)
