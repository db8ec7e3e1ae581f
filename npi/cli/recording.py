"""What the commands that record a decision share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Concatenate, ParamSpec

import typer

from npi.cli.options import operator
from npi.cli.output import say

if TYPE_CHECKING:
    from npi.model.ledger.events import Entry
    from npi.services.state.context import Context

P = ParamSpec("P")
EntryNumber = Annotated[int, typer.Argument(metavar="ENTRY", help="Its number in the ledger.")]
CriterionId = Annotated[str, typer.Argument(metavar="CRITERION", help="A criterion's id.")]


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
