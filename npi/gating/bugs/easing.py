"""Blocking bugs that were downgraded, put off or settled, and not fixed. Signers are told of each."""

from collections.abc import Iterator

from npi.gating.bugs.scope import BugScope
from npi.model.bugs.bug import Bug
from npi.model.bugs.history import BugList, Revision


def easing(scope: BugScope, was: Bug, now: Bug) -> str:
    """In words, how a change lowered that bug or took it out of the criterion. Empty if it did neither."""
    placing = scope.placing
    if not scope.counts(was) or not (now.settled or now.is_open(placing)):
        return ""
    if now.settled:
        return f"settled {now.id}, which its list had left open"
    old, new = placing.severity(was.severity), placing.severity(now.severity)
    if new and (new > old if old else not scope.holds(now._replace(phase=was.phase, group=was.group))):
        return f"downgraded {now.id} from {was.severity or 'no severity'} to {now.severity}"
    if not scope.holds(was._replace(phase=now.phase)):
        return f"moved {now.id} from {was.phase or 'the next gate'} to {now.phase or 'the next gate'}"
    if not scope.holds(was._replace(group=now.group)):
        return f"gave {now.id} to the group {now.group}"
    return ""


def standing_easings(scope: BugScope, bugs: BugList) -> Iterator[tuple[Revision, str]]:
    """Until the bug is fixed, or the change is undone."""
    for revision in bugs.reclassed:
        text = easing(scope, revision.was, revision.now)
        if text and easing(scope, revision.was, bugs.bugs[revision.now.key]):
            yield revision, text
