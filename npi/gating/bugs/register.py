"""Every bug at one moment, with the gate that it blocks, and the count of bugs over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, NamedTuple

from propcache.api import cached_property

from npi.gating.bugs.scope import unplaced_text
from npi.gating.gates.gates import exits_of
from npi.gating.rules.open_bugs import OpenBugs, live_trackers
from npi.gating.verdicts.evaluator import Evaluator
from npi.gating.verdicts.waivers import live_waivers, unwaived
from npi.model.bugs.bug import Bug
from npi.model.bugs.history import BugChange, BugList
from npi.model.fleet import serial_key
from npi.model.program.program import Program

BugState = Literal["blocking", "waived", "open", "closed"]
_ORDER: tuple[BugState, ...] = ("blocking", "waived", "open", "closed")


class ListedBug(NamedTuple):
    bug: Bug
    severity: str
    """P0 to P4, or as it was written if it cannot be placed."""
    state: BugState
    gate: str
    """The first open gate that it blocks, or at which it is waived."""
    unplaced: str

    @property
    def is_open(self) -> bool:
        return self.state != "closed"

    @property
    def remarks(self) -> str:
        bug = self.bug
        found = (
            f"cannot be placed: {self.unplaced}" if self.unplaced else "",
            "settled" if bug.settled else f"vanished from {bug.origin}" if bug.vanished else "",
            bug.note,
        )
        return "; ".join(filter(None, found))


class Origin(NamedTuple):
    name: str
    tracker: bool
    checked: datetime


class DayCount(NamedTuple):
    day: date
    open: int
    closed: int


@dataclass(frozen=True)
class BugRegister:
    program: Program
    today: date
    origins: Sequence[Origin]
    _listed: BugList
    changes: Sequence[BugChange]
    _held: Mapping[int, tuple[BugState, str]]

    @cached_property
    def open(self) -> list[ListedBug]:
        """The blocking ones first, then by severity, and then those that end last."""
        bugs = map(self._row, self._listed.open(self.program.bugs.placing))
        return sorted(bugs, key=_urgency)

    @cached_property
    def all(self) -> list[ListedBug]:
        placing = self.program.bugs.placing
        return [
            *self.open,
            *(self._row(bug) for bug in self._listed.bugs.values() if not bug.is_open(placing)),
        ]

    def __len__(self) -> int:
        return len(self._listed.bugs)

    def find(self, bug_id: str) -> ListedBug | None:
        return self._row(bug) if (bug := self._listed.find(bug_id)) else None

    def of_unit(self, serial: str) -> list[ListedBug]:
        key = serial_key(serial)
        own = (
            bug for bug in self._listed.bugs.values() if bug.serials and key in map(serial_key, bug.serials)
        )
        return sorted(map(self._row, own), key=_urgency)

    def history(self, bug: Bug) -> list[tuple[BugChange, Bug]]:
        """Oldest first."""
        return [(change, each) for change in self.changes for each in change.bugs if each.key == bug.key]

    @cached_property
    def counts(self) -> list[DayCount]:
        """At the end of each day on which npi learnt of a change, and today."""
        placing, zone = self.program.bugs.placing, self.program.zone
        seen, still_open, days = set[int](), set[int](), dict[date, DayCount]()
        for change in self.changes:
            for bug in change.bugs:
                seen.add(bug.key)
                (still_open.add if bug.is_open(placing) else still_open.discard)(bug.key)
            day = change.time.astimezone(zone).date()
            days[day] = DayCount(day, len(still_open), len(seen) - len(still_open))
        if days:
            days[self.today] = DayCount(self.today, len(still_open), len(seen) - len(still_open))
        return list(days.values())

    def _row(self, bug: Bug) -> ListedBug:
        placing = self.program.bugs.placing
        severity = placing.severity(bug.severity) or bug.severity
        if not bug.is_open(placing):
            return ListedBug(bug, severity, "closed", "", "")
        return ListedBug(
            bug, severity, *self._held.get(bug.key, ("open", "")), unplaced_text(self.program, bug)
        )


def _urgency(row: ListedBug) -> tuple[int, str, int]:
    return (
        _ORDER.index(row.state),
        "" if row.unplaced else row.severity,
        -(row.bug.fix_by or date.max).toordinal(),
    )


def bug_register(evaluator: Evaluator) -> BugRegister:
    program, bugs, moment = evaluator.program, evaluator.bugs, evaluator.moment
    listed, exits = bugs.at(moment), exits_of(program, evaluator.entries)
    held: dict[int, tuple[BugState, str]] = {}
    for phase in (each for each in program.phases if each.id not in exits):
        for criterion in (each for each in program.criteria if each.phase == phase.id):
            if isinstance(criterion.rule, OpenBugs):
                verdict = criterion.rule.verdict(evaluator.inputs(criterion), criterion)
                left = set(unwaived(verdict.bugs, live_waivers(evaluator.waivers, criterion.id)))
                fails = evaluator.verdict(criterion).needs_rework
                for bug in verdict.bugs:
                    if bug not in left:
                        held.setdefault(bug.key, ("waived", phase.id))
                    elif fails and held.get(bug.key, ("", phase.id))[1] == phase.id:
                        held[bug.key] = "blocking", phase.id
    trackers = live_trackers(program, listed)
    origins = [
        Origin(name, name in trackers, min(moment, bugs.checked(each)))
        for name, each in listed.origins.items()
    ]
    today = moment.astimezone(program.zone).date()
    return BugRegister(program, today, origins, listed, bugs.changes(moment), held)
