"""Reading the ledger."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from npi.gating.gates.evaluation import open_requests
from npi.gating.ledger_text import awaited, describe
from npi.gating.revisions.changes import concerning
from npi.model.ledger.events import Entry
from npi.model.ledger.watermark import Watermark
from npi.services.state.context import Context
from npi.services.state.staleness import record_stale_approvals
from npi.services.state.transaction import read_program
from npi.store.database import StoreUnavailable


@dataclass(frozen=True)
class Line:
    """A ledger entry with its description."""

    entry: Entry
    text: str
    waits_for: tuple[str, ...] = ()
    """If it is a request that nobody has decided: who may."""


def ledger(
    context: Context,
    program_id: str,
    since: int = 0,
    group_id: str | None = None,
    as_of: date | Watermark | None = None,
) -> list[Line]:
    """The entries after number `since`. With a group, only those that concern it."""
    with suppress(StoreUnavailable):  # a store that is full or read-only can still be read
        record_stale_approvals(context, program_id)
    with read_program(context, program_id, as_of) as tx:
        program, entries, since = tx.program, tx.entries, max(since, 0)
        chosen = (
            entries[since:] if group_id is None else concerning(program.group(group_id).id, entries, since)
        )
        waits = {request.number: awaited(program, request) for request in open_requests(tx.evaluator())}
        return [Line(entry, describe(entry, program), waits.get(entry.number, ())) for entry in chosen]
