"""Listing deliveries. A supplier gets their own rows, with nothing from the schedule."""

from datetime import date

from npi.readiness.deliveries import Parts, parts_of, suppliers_rows
from npi.services.state.access import open_as_supplier
from npi.services.state.context import Context
from npi.services.state.snapshots import current_snapshot, load_snapshot


def list_deliveries(context: Context, program_id: str, as_of: date | None = None) -> Parts:
    with context.store.reading() as session:
        if tx := open_as_supplier(context, session, program_id):
            person = context.caller.actor.name
            now = suppliers_rows(tx.program, tx.entries, tx.today, person)
            if as_of is None:
                return now
            tx.rewind(as_of)
            still_theirs = {row.id for row in now.deliveries}
            then = suppliers_rows(tx.program, tx.entries, tx.today, person)
            return Parts(tuple(row for row in then.deliveries if row.id in still_theirs))
    snapshot = load_snapshot(context, program_id, as_of) if as_of else current_snapshot(context, program_id)
    return snapshot.cached(
        "parts", lambda: parts_of(snapshot.assessment, snapshot.entries), depends_on=("schedule", "ledger")
    )
