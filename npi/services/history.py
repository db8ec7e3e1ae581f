"""Reading the ledger."""

from dataclasses import dataclass
from datetime import date

from npi.gating.changes import concerning
from npi.gating.sentences import awaited, describe
from npi.gating.standing import open_requests
from npi.model.acts import Entry
from npi.services.context import Context
from npi.services.records import Marks, viewing


@dataclass(frozen=True)
class Line:
    entry: Entry
    text: str
    waits_for: tuple[str, ...] = ()
    """If it is a request that nobody has decided: who may."""


def ledger(
    context: Context,
    program_id: str,
    since: int = 0,
    group_id: str | None = None,
    as_of: date | Marks | None = None,
) -> list[Line]:
    """The entries after number `since`. With a group, only those that concern it."""
    with viewing(context, program_id, as_of) as records:
        program, entries, since = records.program, records.entries, max(since, 0)
        chosen = (
            entries[since:] if group_id is None else concerning(program.group(group_id).id, entries, since)
        )
        waits = {request.number: awaited(program, request) for request in open_requests(records.judge())}
        return [Line(entry, describe(entry, program), waits.get(entry.number, ())) for entry in chosen]
