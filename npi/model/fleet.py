"""The units table: which serial number was where, and with which versions."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from propcache.api import cached_property

from npi.model.base import Frozen
from npi.model.program.builds import BEGINNING, Versions

MAX_UNITS = 50_000
MAX_ROWS = 500_000
MAX_COMPONENTS = 50

IN_SERVICE, SWAPPED_OUT = "in service", "swapped out"
OUT_OF_SERVICE = ("out of service", SWAPPED_OUT, "spare", "repair", "retired")
"""Any other state leaves a unit on the roster."""
DETAILS = ("node", "config", "state", "rack", "slot")

_SINCE = attrgetter("since")


class UnitRow(NamedTuple):
    """What one row states. None leaves a field as it was, and the empty text clears it."""

    serial: str
    since: datetime
    dated: bool = True
    """If not, `since` is when the row was recorded."""
    node: str | None = None
    config: str | None = None
    state: str | None = None
    rack: str | None = None
    slot: str | None = None
    versions: Versions = ()


class Unit(NamedTuple):
    """A unit from one moment on."""

    serial: str
    since: datetime
    node: str = ""
    config: str = ""
    state: str = IN_SERVICE
    rack: str = ""
    slot: str = ""
    versions: Versions = ()

    @property
    def in_service(self) -> bool:
        return self.state not in OUT_OF_SERVICE


class HeldUnit(Frozen):
    """A failing or silent unit that stays on the roster until a second person agrees."""

    serial: str
    """Empty for the unit that a node held before the table named one."""
    node: str


def serial_key(serial: str) -> str:
    """Equal for one serial in another letter case, or after a spreadsheet has dropped its leading zeros."""
    return serial.lstrip("0") if serial.isdigit() else serial.casefold()


class Fleet:
    """The result of applying rows in order of time. It is shared, and never changed afterwards."""

    def __init__(self, rows: Iterable[UnitRow] = (), held: Sequence[HeldUnit] = ()) -> None:
        self.held = held
        self.history: dict[str, list[Unit]] = {}
        """By serial, oldest first."""
        self.stays: dict[str, list[tuple[datetime, str]]] = {}
        """By node: the serial that it held from each moment on, or the empty text."""
        self.undated: set[str] = set()
        """The serials whose first row had no date."""
        self.cache: dict[Hashable, Any] = {}
        """For values that are computed from it."""
        self._places: dict[str, tuple[str, str]] = {}
        for row in rows:
            self._apply(row)

    def __bool__(self) -> bool:
        return bool(self.history)

    @cached_property
    def units(self) -> dict[str, Unit]:
        """As they are now, by serial."""
        return {serial: history[-1] for serial, history in self.history.items()}

    def find(self, serial: str) -> Unit | None:
        return self.units.get(serial) or self._by_key.get(serial_key(serial))

    def find_by_host(self, host: str) -> Unit | None:
        """Factory tools often give a serial where a hostname belongs."""
        return None if host in self.stays else self.find(host)

    def serial_at(self, node: str) -> str:
        """Of the unit that is there now, or the empty text."""
        return stays[-1][1] if (stays := self.stays.get(node)) else ""

    @cached_property
    def _by_key(self) -> dict[str, Unit]:
        return {serial_key(serial): unit for serial, unit in self.units.items()}

    def _apply(self, row: UnitRow) -> None:
        serial, since, dated, node, config, state, rack, slot, versions = row
        is_new = serial not in self.history
        was = _BLANK if is_new else self.history[serial][-1]
        state = state or (IN_SERVICE if node and was.state == SWAPPED_OUT else was.state)
        node = was.node if node is None else node
        if node and (other := self.serial_at(node)) not in ("", serial):
            if state in OUT_OF_SERVICE:  # a sheet may keep the old hostname beside a unit that has left
                node = ""
            else:
                self._displace(self.history[other][-1], since)
        place = was.rack, was.slot
        if node != was.node:
            place = self._places.get(node, ("", ""))
            if was.node:
                self._occupy(was.node, since, "")
            if node:
                # A first row with no date only names the unit that the hostname has stood for so far.
                names_it = is_new and not dated and node not in self.stays
                self._occupy(node, BEGINNING if names_it else since, serial)
        place = place[0] if rack is None else rack, place[1] if slot is None else slot
        if node:
            self._places[node] = place
        if is_new and not dated:
            self.undated.add(serial)
        config = was.config if config is None else config
        self._set(Unit(serial, since, node, config, state, *place, _merged(was.versions, versions)))

    def _displace(self, unit: Unit, since: datetime) -> None:
        state = SWAPPED_OUT if unit.in_service else unit.state
        self._set(unit._replace(since=since, node="", state=state, rack="", slot=""))

    def _set(self, unit: Unit) -> None:
        history = self.history.setdefault(unit.serial, [])
        if history and history[-1].since == unit.since:
            history.pop()
        if not history or history[-1][2:] != unit[2:]:
            history.append(unit)

    def _occupy(self, node: str, since: datetime, serial: str) -> None:
        stays = self.stays.setdefault(node, [])
        if stays and stays[-1][0] == since:
            stays.pop()
        if not stays or stays[-1][1] != serial:
            stays.append((since, serial))


_BLANK = Unit("", BEGINNING)


def _merged(known: Versions, stated: Versions) -> Versions:
    if not stated or (not known and all(version for _, version in stated)):
        return stated or known
    return tuple(sorted(pair for pair in dict(known + stated).items() if pair[1]))


class UnitsTable:
    """All rows that have been recorded. Of two for the same moment, the later one corrects the earlier."""

    def __init__(self, rows: Iterable[UnitRow] = (), held: Sequence[HeldUnit] = ()) -> None:
        self.rows, self.held = sorted(rows, key=_SINCE), held
        self._fleets: dict[int, Fleet] = {}

    @cached_property
    def components(self) -> set[str]:
        return {name for each in {row.versions for row in self.rows} for name, _ in each}

    def at(self, moment: datetime) -> Fleet:
        """The same object for as long as no row takes effect."""
        count = bisect_right(self.rows, moment, key=_SINCE)
        if (fleet := self._fleets.get(count)) is None:
            fleet = Fleet(self.rows[:count], self.held) if count else _NO_FLEET
            self._fleets = {**dict(list(self._fleets.items())[-3:]), count: fleet}
        return fleet


_NO_FLEET, NO_UNITS = Fleet(), UnitsTable()
