"""Finds a failure that came after the result that clears it. A clock that is behind would do that."""

from datetime import timedelta

from npi.gating.rules.support.findings import by_node
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.results import Record
from npi.model.program.criteria import LateFailure

MAX_CLOCK_LAG = timedelta(days=1)
"""A time with no zone, read in the wrong one, is out by less than this."""


def late_failure(scope: EvidenceScope) -> LateFailure | None:
    """The one that came last. A rerun that arrives after it settles the doubt."""
    late: list[tuple[Record, str]] = []
    for failing in scope.rule.cleared_failures(scope):
        if not (failures := by_node(failing.latest(), scope.roster)):
            continue
        subject = next(iter(failing.series.values())).subject
        newest = by_node(scope.view(subject).latest(), scope.roster)
        late += (
            (each, node)
            for node, own in failures.items()
            for each in own
            if _is_late(each, newest.get(node, []))
        )
    if not late:
        return None
    last = max((record for record, _ in late), key=lambda record: (record.batch, record.time))
    return LateFailure(
        batch=last.batch, time=last.time, nodes=tuple(sorted({node for _, node in late if node}))
    )


def _is_late(failure: Record, newest: list[Record]) -> bool:
    """`newest` are the latest results of each series on its node."""
    later = [each for each in newest if each.time > failure.time]
    device, labels = failure.series.device, failure.series.labels
    alike = [each for each in later if each.series.device == device] or later
    alike = [each for each in alike if each.series.labels == labels] or alike
    return any(each.time - failure.time <= MAX_CLOCK_LAG for each in alike) and all(
        each.batch < failure.batch for each in alike
    )
