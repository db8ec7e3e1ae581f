"""Reads the units table that some ledger entries stand for, and checks it against their digests."""

from collections.abc import Sequence

from sqlmodel import Session

from npi.gating.signoff.requests import granted
from npi.model.fleet import NO_UNITS, HeldUnit, UnitRow, UnitsTable
from npi.model.ledger.events import Entry, RemovalRequested, UnitsChanged
from npi.services.state.cache import Cache, history
from npi.store.revisions import digest_of
from npi.store.units import parse_units, stored_units

UNIT_EVENTS = ("units_changed", "removal_requested")


class AlteredUnits(Exception):
    def __init__(self, entry: int) -> None:
        super().__init__(f"The units of entry {entry} were altered or removed")


def load_units(
    session: Session, program_id: str, entries: Sequence[Entry], later: Sequence[Entry], cache: Cache | None
) -> UnitsTable:
    """The rows of `later` entries count too, but not their confirmations. `cache` is for the present."""
    if not (own := [each for each in (*entries, *later) if each.event.kind in UNIT_EVENTS]):
        return NO_UNITS
    confirmed = tuple(sorted(granted(entries).keys() & {each.number for each in own}))

    def load() -> UnitsTable:
        rows, held = list[UnitRow](), list[HeldUnit]()
        for entry in own:
            if isinstance(event := entry.event, UnitsChanged):
                added = _rows(session, program_id, entry.number, event)
                rows += added
                held = still_held(held, added)
            elif isinstance(event, RemovalRequested) and entry.number not in confirmed:
                held += event.units
        return UnitsTable(rows, tuple(held))

    version = own[-1].hash, confirmed
    if cache:
        return cache.get_or_compute("units", load, version=version)
    weight = sum(each.event.rows for each in own if isinstance(each.event, UnitsChanged))
    return history.get_or_compute(("units", version), load, weight=weight)


def still_held(held: Sequence[HeldUnit], added: Sequence[UnitRow]) -> list[HeldUnit]:
    """A new row for a unit ends its hold. If it is still failing or silent, a new request follows the row."""
    if not held:
        return []
    serials, nodes = {row.serial for row in added}, {row.node for row in added}
    return [each for each in held if (each.serial not in serials if each.serial else each.node not in nodes)]


def _rows(session: Session, program_id: str, number: int, event: UnitsChanged) -> list[UnitRow]:
    def read() -> list[UnitRow]:
        document = stored_units(session, program_id, number)
        if document is None or digest_of(document) != event.digest:
            raise AlteredUnits(number)
        return parse_units(document)

    return history.get_or_compute(("unit rows", event.digest), read, weight=event.rows)
