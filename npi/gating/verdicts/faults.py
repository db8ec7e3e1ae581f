"""Lists what is wrong with a criterion, test by test."""

from collections import defaultdict
from collections.abc import Iterator

from npi.gating.rules.support.findings import Rating
from npi.gating.selection.roster import NO_NODE
from npi.gating.verdicts.coverage import NodeCoverage
from npi.model.program.faults import Fault, How

_Wrong = tuple[str, str, How, float | None, str | None]
"""A node, a test, how it is wrong, and its value with the unit."""


def faults_of(coverage: NodeCoverage, former: NodeCoverage | None) -> tuple[Fault, ...]:
    """`former` has no limit of age. A failure that has only grown old is still a fault."""
    found = list(_wrong(coverage))
    if former:
        quiet = {node for node, _, how, _, _ in found if how == "silent"}
        everywhere = NO_NODE in quiet and not coverage.roster
        found += (
            each
            for each in _wrong(former)
            if each[2] != "silent"
            and (everywhere or each[0] in quiet or (each[2] == "cause" and NO_NODE in quiet))
        )
    failed = {(node, test) for node, test, how, _, _ in found if how not in ("silent", "cause")}
    worst: dict[tuple[str, str, How], tuple[float | None, str | None]] = {}
    for node, test, how, value, unit in found:
        if how == "silent" and (node, test) in failed:
            continue
        if value is not None and (other := worst.get((node, test, how), (None, None))[0]) is not None:
            value = min(value, other) if how == "below" else max(value, other)
        worst[node, test, how] = value, unit
    alike = defaultdict(list)
    for (node, test, how), figure in sorted(
        worst.items(), key=lambda each: (each[0][2] == "silent", each[0])
    ):
        alike[bool(node), test, how, figure].append(node)
    return tuple(
        Fault(nodes=tuple(nodes) if named else (), test=test, how=how, value=value, unit=unit)
        for (named, test, how, (value, unit)), nodes in alike.items()
    )


def _wrong(coverage: NodeCoverage) -> Iterator[_Wrong]:
    finding, ratings = coverage.finding, coverage.ratings
    by_nodes = finding.by_nodes and bool(coverage.failing)
    doubtful = [node for node, each in ratings.items() if each.outcome == "unknown"] if by_nodes else []
    for node in (*coverage.failing, *coverage.silent, *doubtful):
        if node in ratings:
            yield from _parts(node, ratings[node], finding.unit)
        else:
            yield node, "", "silent", None, None
    deciding = list(coverage.deciding())
    for rating in () if by_nodes else deciding:
        if rating.outcome != "pass":
            yield from _parts(NO_NODE, rating, finding.unit)
    if coverage.whole and coverage.whole.outcome == "fail":
        yield from ((node, test, "cause", None, None) for node, test in finding.causes if node)
    if coverage.shortfall:
        yield NO_NODE, "min_nodes", "silent", None, None
    if not (coverage.roster or deciding):
        yield NO_NODE, "", "silent", None, None


def _parts(node: str, rating: Rating, unit: str | None) -> Iterator[_Wrong]:
    for part in rating.parts or (rating,):
        if part.outcome == "unknown":
            yield node, part.test, "silent", None, None
        elif part.how in ("below", "above"):
            yield node, part.test, part.how, part.value, unit
        else:
            yield node, part.test, part.how, None, None
