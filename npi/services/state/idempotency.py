"""Makes decisions idempotent: a retried request returns its first entry and records nothing."""

from collections.abc import Iterable

from npi.model.ledger.events import Entry, Event
from npi.services.state.transaction import ProgramTransaction


def repeat_of(tx: ProgramTransaction, event: Event, in_force: Iterable[Entry | None]) -> Entry | None:
    """The entry, among those still in force, in which the caller already recorded this event."""
    name = tx.context.caller.actor.name
    return next((each for each in in_force if each and (each.actor.name, each.event) == (name, event)), None)


def record_once(tx: ProgramTransaction, event: Event, in_force: Iterable[Entry | None]) -> Entry:
    return repeat_of(tx, event, in_force) or tx.record(event)
