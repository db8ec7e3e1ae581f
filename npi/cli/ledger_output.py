"""Telling a person what their act has put in the ledger."""

from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.output import say

if TYPE_CHECKING:
    from npi.model.ledger.events import Entry
    from npi.services.state.context import Context

EntryNumber = Annotated[int, typer.Argument(metavar="ENTRY", help="Its number in the ledger.")]
CriterionId = Annotated[str, typer.Argument(metavar="CRITERION", help="A criterion's id.")]


def say_recorded(context: "Context", program_id: str, entry: "Entry") -> None:
    """The entry, what followed from it, and whom it waits for."""
    from npi.services.reviews.ledger import ledger

    later = ledger(context, program_id, since=entry.number - 1)
    # The entries of one change share their time. Others may have acted since, above all before a retry.
    for line in (each for each in later if each.entry.time == entry.time):
        say(f"Entry {line.entry.number}: {line.text}")
        for whom in line.waits_for:
            say(f"It waits for {whom}: npi confirm {program_id} {line.entry.number}")
