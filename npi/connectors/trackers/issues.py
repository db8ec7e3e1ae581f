"""Turning issues into bugs, in the ways that are the same for every tracker."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from npi.connectors.pull import failure
from npi.model.bugs.bug import Bug
from npi.model.diagnostics import Diagnostic
from npi.model.formatting import truncated_list
from npi.model.program.program import Program

MAX_ISSUES = 50_000
MAX_LOOKUPS = 200
"""Of open bugs that the query no longer gives, in one sync."""
MARKER = re.compile(r"\[npi ([^\[\]/]+)/([^\[\]/]+)\]")
"""In a title, it names a program and the criterion that the bug is the fix of."""
_PLACEMENT_LABEL = re.compile(r"(?i)(phase|axis|group) ?[:/]+ ?(.+)")
_SEVERITY_LABEL = re.compile(r"(?i)(priority|prio|severity|sev)\b")

_Issue = TypeVar("_Issue")


@dataclass(frozen=True)
class TrackerList:
    """One whole reading of a tracker. There is no partial one."""

    bugs: Sequence[Bug]
    notes: Sequence[Diagnostic] = ()
    cursors: Mapping[str, str] = field(default_factory=dict)


def distinct(issues: Iterable[_Issue], key: Callable[[_Issue], object]) -> list[_Issue]:
    """Pages overlap when the list changes while it is read."""
    found: dict[object, _Issue] = {}
    for issue in issues:
        found[key(issue)] = issue
        if len(found) > MAX_ISSUES:
            raise failure("too-large", f"It gives over {MAX_ISSUES:,} issues", "Narrow the source.")
    return list(found.values())


def described(bug: Bug, program: Program, labels: Sequence[str], severities: Sequence[str] | None) -> Bug:
    """Adds what its title and labels say. With no `severities` from a field, the labels give that too."""
    place = program.bugs.placing.severity
    if severities is None:
        severities = [each for each in labels if place(each) or _SEVERITY_LABEL.match(each)]
    # The worst counts. One that cannot be placed comes first, since it may be the worst.
    bug = bug._replace(severity=min(severities, key=lambda each: place(each) or "", default=""))
    named: dict[str, set[str]] = {"phase": set(), "axis": set(), "group": set()}
    for found in filter(None, map(_PLACEMENT_LABEL.fullmatch, labels)):
        named[found[1].lower()].add(found[2])
    # Two labels of one kind join into an unknown id, so the bug is due next and counts for all.
    phase, axis, group = (", ".join(sorted(names)) for names in named.values())
    bug = bug._replace(phase=phase, axis=axis, group=group)
    for marker in MARKER.finditer(bug.title):
        if marker[1].strip() == program.id:
            return bug._replace(title=bug.title.replace(marker[0], "").strip(), criterion=marker[2].strip())
    return bug


def with_closed(
    found: Sequence[Bug], known: Sequence[Bug], program: Program, look_up: Callable[[str], Bug | None]
) -> TrackerList:
    """Adds the `known` open bugs that left the query by being closed. The rest have vanished."""
    listed = {bug.tracker_id for bug in found}
    absent = sorted((bug for bug in known if bug.tracker_id not in listed), key=lambda bug: bug.vanished)
    closed, left, gone = [], [], []
    for was in absent[:MAX_LOOKUPS]:
        if (bug := look_up(was.tracker_id)) is None:
            gone.append(was.id)
        elif bug.is_open(program.bugs.placing):
            left.append(was.id if bug.id == was.id else f"{was.id} (now {bug.id})")
        else:
            closed.append(bug._replace(tracker_id=was.tracker_id))
    causes = {
        "Open in the tracker, but no longer in the query": left,
        "Deleted, or hidden from the token": gone,
        "No longer in the query, and not looked up": [bug.id for bug in absent[MAX_LOOKUPS:]],
    }
    notes = [
        Diagnostic("vanished", f"{cause}: {truncated_list(names)}", "They stay open.", severity="warning")
        for cause, names in causes.items()
        if names
    ]
    return TrackerList([*found, *closed], notes)
