"""Which unit a hostname or a serial stood for at each moment, and the name by which verdicts know that unit.

A unit is known by the node where it is now. One that is at no node, or out of service, goes by its serial.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from propcache.api import cached_property

from npi.gating.selection.roster import Roster
from npi.model.evidence.columns import ticks
from npi.model.evidence.hostlist import expand_hosts
from npi.model.fleet import Fleet, HeldUnit, Unit
from npi.model.program.builds import BEGINNING, UnitVersions, Versions

EVER, NEVER = ticks(BEGINNING), 2**62
NO_VERSIONS = UnitVersions()
_NOT_IN_A_HOST_NAME = re.compile(r"[^\w.-]")
_ticks = lru_cache(maxsize=4096)(ticks)


class Stay(NamedTuple):
    """A unit at a node, from that tick on."""

    since: int
    name: str
    versions: UnitVersions = NO_VERSIONS


class Period(NamedTuple):
    """The units behind a result's node or serial, in the ticks `since <= time < until`."""

    since: int
    until: int
    units: Sequence[Stay]


class UnitRoster(NamedTuple):
    current: Roster
    ever: Roster
    former: frozenset[str] = frozenset()
    """The units that are on `ever` but not on `current`."""


class Placement:
    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self._held = {each.serial for each in fleet.held}
        self._timelines: dict[str, list[Stay]] = {}
        self._rosters: dict[str | None, UnitRoster] = {}
        self._alike: dict[object, UnitVersions] = {}

    @classmethod
    def of(cls, fleet: Fleet) -> "Placement":
        found: Placement = fleet.cache.get("placement") or fleet.cache.setdefault("placement", cls(fleet))
        return found

    @cached_property
    def nodes(self) -> Roster:
        """Every node that the table has named."""
        return Roster(tuple(self.fleet.stays))

    @cached_property
    def names(self) -> dict[str, str]:
        """By serial."""
        return {serial: self._name(unit) for serial, unit in self.fleet.units.items()}

    @cached_property
    def settled(self) -> dict[str, Period]:
        """By node, the present period of each unit that goes by that node's name."""
        found = {}
        for node, stays in self.fleet.stays.items():
            since, serial = stays[-1]
            if serial and self.names[serial] == node:
                stay = Stay(_ticks(since), node, self.versions(serial, since == BEGINNING))
                found[node] = Period(stay.since, NEVER, (stay,))
        return found

    def unit_named(self, name: str) -> Unit | None:
        """`name` is as a verdict gives it."""
        return self._by_name.get(name) or self._by_name.get(next(iter(self.nodes.hosts(name)), ""))

    def name_of(self, unit: HeldUnit) -> str:
        if unit.serial:
            return self.names.get(unit.serial) or self.serial_name(unit.serial)
        [node] = self.nodes.hosts(unit.node)
        return self.timeline(node)[0].name

    def serial_name(self, serial: str) -> str:
        """It must pass for one host in a host list, and for no real one."""
        name = _NOT_IN_A_HOST_NAME.sub("_", serial)
        return f"unit-{name}" if name in self.fleet.stays else name

    def roster(self, stated: str | None) -> UnitRoster:
        """With no stated host list, the units in service."""
        if not self.fleet:
            return UnitRoster(listed := Roster(expand_hosts(stated or "")), listed)
        if stated not in self._rosters:
            self._rosters[stated] = self._roster(stated)
        return self._rosters[stated]

    def of_serial(self, unit: Unit) -> Period:
        return Period(EVER, NEVER, [Stay(EVER, self.names[unit.serial], self.versions(unit.serial))])

    def stay_of(self, serial: str, node: str, moment: datetime) -> Stay:
        """The unit with that serial or, with none, the one that was at the node then."""
        if unit := self.fleet.find(serial) if serial else None:
            return self.of_serial(unit).units[0]
        return next(self.periods(self.nodes.hosts(node), ticks(moment), ticks(moment))).units[0]

    def periods(self, hosts: Sequence[str], first: int, last: int) -> Iterator[Period]:
        """Those that overlap these ticks."""
        settled = self.settled
        present = [settled[host].units[0] if host in settled else self.timeline(host)[-1] for host in hosts]
        if (since := max(present).since) <= first:
            yield Period(since, NEVER, present)
            return
        timelines = list(map(self.timeline, hosts))
        for since, until in pairwise([*sorted({stay.since for own in timelines for stay in own}), NEVER]):
            if since <= last and first < until:
                units = [next(stay for stay in reversed(own) if stay.since <= since) for own in timelines]
                yield Period(since, until, units)

    def timeline(self, node: str) -> list[Stay]:
        if (found := self._timelines.get(node)) is None:
            found = self._timelines[node] = self._timeline(node)
        return found

    def versions(self, serial: str, assumed: bool = False) -> UnitVersions:
        """Equal ones are the same object. With `assumed`, the program's build wins before the first row."""
        history = self.fleet.history[serial]
        first = history[0]
        changes: tuple[tuple[datetime, Versions], ...] = ((BEGINNING, first.versions),)
        if len(history) > 1:
            changes += tuple((b.since, b.versions) for a, b in pairwise(history) if a.versions != b.versions)
        if changes == NO_VERSIONS.changes:
            return NO_VERSIONS
        key = changes, first.since if assumed else BEGINNING
        return self._alike.get(key) or self._alike.setdefault(key, UnitVersions(*key))

    @cached_property
    def _by_name(self) -> dict[str, Unit]:
        return {name: self.fleet.units[serial] for serial, name in self.names.items()}

    def _name(self, unit: Unit) -> str:
        counts = unit.in_service or unit.serial in self._held
        return unit.node if unit.node and counts else self.serial_name(unit.serial)

    def _timeline(self, node: str) -> list[Stay]:
        """A node that the table leaves empty stands for a unit of its own, as it does with no table."""
        stays: list[tuple[datetime, str]] = self.fleet.stays.get(node, [])
        found = (
            [] if stays and stays[0][0] == BEGINNING else [Stay(EVER, f"former-{node}" if stays else node)]
        )
        for since, serial in stays:
            if serial:
                found.append(
                    Stay(_ticks(since), self.names[serial], self.versions(serial, since == BEGINNING))
                )
            else:
                found.append(Stay(_ticks(since), node if since == stays[-1][0] else f"former-{node}"))
        return found

    def _roster(self, stated: str | None) -> UnitRoster:
        fleet = self.fleet
        if stated:
            listed = Roster(expand_hosts(stated))
            names = list(listed.names)
            nodes = [node for node in fleet.stays if not listed.unlisted(node)]
            held = [each for each in fleet.held if not listed.unlisted(each.node)]
            known = {self.names[serial] for node in nodes for _, serial in fleet.stays[node] if serial}
            known.update(f"former-{node}" for node in nodes)
        else:
            names = sorted(self.names[serial] for serial, unit in fleet.units.items() if unit.in_service)
            listed, held = Roster(names), list(fleet.held)
            known = {*self.names.values(), *(f"former-{node}" for node in fleet.stays)}
        if extra := {name for name in map(self.name_of, held) if not names or listed.unlisted(name)}:
            listed = Roster([*names, *sorted(extra)])
        gone = known.difference(listed.names)
        former = frozenset(gone - {node for node in gone & fleet.stays.keys() if listed.admits(node)})
        return UnitRoster(listed, Roster([*listed.names, *former]), former)
