"""The bugs of a program at any moment, from the changes that its ledger records."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from propcache.api import cached_property

from npi.model.base import name_key
from npi.model.bugs.bug import Bug
from npi.model.bugs.words import Placing

_KEPT_LISTS = 4
_TIME, _NUMBER = attrgetter("time"), attrgetter("number")


class BugChange(NamedTuple):
    """One ledger entry, with the whole of each bug that it changed."""

    number: int
    time: datetime
    by: str
    reason: str
    origin: str
    """The file or source whose whole list it took, if it took one."""
    tracker: bool
    bugs: Sequence[Bug]


class GateChange(NamedTuple):
    number: int
    time: datetime
    phase: str
    exited: bool


class Revision(NamedTuple):
    """A change to one bug."""

    change: BugChange
    was: Bug
    now: Bug


class BugList:
    """The bugs after some changes. It is shared, and never changed afterwards."""

    def __init__(self, changes: Sequence[BugChange] = (), before: "BugList | None" = None) -> None:
        self.bugs: dict[int, Bug] = dict(before.bugs) if before else {}
        """By key, oldest first."""
        self.origins: dict[str, BugChange] = dict(before.origins) if before else {}
        """The last whole list from each."""
        self.reclassed: list[Revision] = list(before.reclassed) if before else []
        """The changes of severity, phase or group, and the settlements."""
        self.fixes: dict[int, Revision] = dict(before.fixes) if before else {}
        """The last change of status of each bug that names a criterion."""
        self.cache: dict[Hashable, Any] = {}
        for change in changes:
            self._apply(change)

    def _apply(self, change: BugChange) -> None:
        if change.origin:
            self.origins[change.origin] = change
        for bug in change.bugs if self.bugs else ():
            if was := self.bugs.get(bug.key):
                if _class_of(was) != _class_of(bug):
                    self.reclassed.append(Revision(change, was, bug))
                if bug.criterion and _status_of(was) != _status_of(bug):
                    self.fixes[bug.key] = Revision(change, was, bug)
        self.bugs.update({bug.key: bug for bug in change.bugs})

    def open(self, placing: Placing) -> list[Bug]:
        if (found := self.cache.get(placing)) is None:
            is_open = placing.is_open
            found = self.cache[placing] = [
                bug
                for bug in self.bugs.values()
                if is_open(bug.status, bug.done) is not False and not bug.settled
            ]
        return found

    def open_by_owner(self, placing: Placing) -> dict[str, list[Bug]]:
        """By `name_key`, since a tracker may spell a name otherwise than its account does."""
        if (found := self.cache.get(key := ("by owner", placing))) is None:
            found = {}
            for bug in (each for each in self.open(placing) if each.owner.strip()):
                found.setdefault(name_key(bug.owner), []).append(bug)
            self.cache[key] = found
        return found

    def find(self, bug_id: str) -> Bug | None:
        return self._by_id.get(id_key(bug_id))

    @cached_property
    def _by_id(self) -> dict[str, Bug]:
        return {id_key(bug.id): bug for bug in self.bugs.values()}


_class_of = attrgetter("severity", "phase", "group", "settled")
_status_of = attrgetter("status", "done", "settled")


def id_key(bug_id: str) -> str:
    """`#12` is `12`, and a spreadsheet may drop leading zeros."""
    bare = bug_id.strip().removeprefix("#")
    return (bare.lstrip("0") or "0") if bare.isdigit() else bare.casefold()


@dataclass
class BugLog:
    """All that a ledger says of bugs and exits. The lists at a few points are kept."""

    changes: Sequence[BugChange] = ()
    gates: Sequence[GateChange] = ()
    lists: Mapping[int, BugList] = field(default_factory=dict)

    def after(self, count: int) -> BugList:
        """The list after that many changes."""
        lists = self.lists
        if (found := lists.get(count)) is None:
            start = max((each for each in lists if each < count), default=0)
            found = BugList(self.changes[start:count], lists.get(start))
            newest = {len(self.changes): lists[len(self.changes)]} if len(self.changes) in lists else {}
            self.lists = {**dict(list(lists.items())[1 - _KEPT_LISTS :]), **newest, count: found}
        return found


@dataclass(frozen=True)
class BugHistory:
    """A log, as far as the ledger had got."""

    log: BugLog = field(default_factory=BugLog)
    entries: int = 0
    renewed: Callable[[int], datetime | None] = lambda _: None
    """When the origin of that entry was last found unchanged."""

    def __bool__(self) -> bool:
        return bool(self.log.changes) and self.log.changes[0].number <= self.entries

    def at(self, moment: datetime) -> BugList:
        return self.log.after(self._count(moment))

    def changes(self, until: datetime, since: datetime | None = None) -> Sequence[BugChange]:
        return self.log.changes[self._count(since) if since else 0 : self._count(until)]

    def checked(self, change: BugChange) -> datetime:
        """Until when that list is known to have stood."""
        return max(change.time, self.renewed(change.number) or change.time)

    def checked_by(self, moment: datetime) -> tuple[datetime, ...]:
        """`checked` for each origin, up to `moment`. A renewal changes it without a ledger entry."""
        return tuple(min(moment, self.checked(each)) for each in self.at(moment).origins.values())

    def gate_changes(self, moment: datetime) -> Iterator[GateChange]:
        return (each for each in self.log.gates if each.number <= self.entries and each.time <= moment)

    def _count(self, moment: datetime) -> int:
        changes = self.log.changes
        return min(bisect_right(changes, moment, key=_TIME), bisect_right(changes, self.entries, key=_NUMBER))


NO_BUGS = BugHistory()
