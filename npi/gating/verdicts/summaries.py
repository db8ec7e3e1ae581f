"""A verdict in one sentence, with its numbers and its nodes."""

from collections.abc import Iterator, Sequence

from npi.gating.rules.support.findings import Rating
from npi.gating.selection.scope import EvidenceScope
from npi.gating.verdicts.coverage import NodeCoverage
from npi.model.formatting import pluralize, truncated_list

_NAMED = 5


def summary_of(coverage: NodeCoverage) -> str:
    text = "; ".join(filter(None, _clauses(coverage)))
    return text or (
        f"No result for {truncated_list([subject.name for subject in coverage.scope.rule.subjects], 3)}"
    )


def _clauses(coverage: NodeCoverage) -> Iterator[str]:
    finding, nodeless = coverage.finding, coverage.nodeless
    if coverage.whole:
        yield coverage.whole.note + (
            f" on {truncated_list(coverage.failing)}" if coverage.failing and not coverage.roster else ""
        )
    if coverage.roster and coverage.failing:
        yield f"{_of_roster(len(coverage.failing), coverage)} {finding.failing} ({_failures(coverage)})"
    elif coverage.roster and not coverage.whole:
        yield f"{_of_roster(len(coverage.roster) - len(coverage.silent), coverage)} {finding.passing}"
    if nodeless:
        yield _nodeless(nodeless, coverage)
    if not coverage.whole or coverage.ratings:
        yield from _silent(coverage)
    if coverage.roster and coverage.state == "met" and (coverage.failing or coverage.silent):
        yield f"within the tolerance of {pluralize(coverage.tolerated, 'node')}"
    if coverage.ratings or coverage.whole:
        yield coverage.shortfall
        yield from finding.remarks
    first = finding.first_pass
    if first and not coverage.whole and first.tried - first.passed > len(coverage.failing):
        yield f"first-pass yield {first.passed:,} of {first.tried:,}"


def _of_roster(number: int, coverage: NodeCoverage) -> str:
    return f"{number:,} of {pluralize(len(coverage.roster), 'node')}"


def _failures(coverage: NodeCoverage) -> str:
    first, *others = coverage.failing
    lead = f"{coverage.finding.worst}: " if coverage.finding.worst and others else ""
    return f"{lead}{first}, {coverage.ratings[first].note}{_also(others)}"


def _also(others: Sequence[str]) -> str:
    return f"; also {truncated_list(others, _NAMED - 1)}" if others else ""


def _nodeless(rating: Rating, coverage: NodeCoverage) -> str:
    if rating.outcome == "fail":
        return f"a result that names no node is {coverage.finding.failing} ({rating.note})"
    if coverage.roster:
        return "results that name no node do not cover the roster"
    if coverage.whole:
        return ""
    if rating.outcome == "pass":
        return f"Results that name no node: {coverage.finding.passing}"
    return f"No usable result ({rating.note})"


def _silent(coverage: NodeCoverage) -> Iterator[str]:
    absent = [node for node in coverage.silent if node not in coverage.ratings]
    if doubtful := [node for node in coverage.silent if node in coverage.ratings]:
        first, *others = doubtful
        yield f"{_have(doubtful)} no usable result ({first}, {coverage.ratings[first].note}{_also(others)})"
    if absent:
        yield f"{_have(absent)} no result ({truncated_list(absent, _NAMED)})"


def _have(nodes: Sequence[str]) -> str:
    return f"{pluralize(len(nodes), 'node')} {'has' if len(nodes) == 1 else 'have'}"


def off_roster_clause(ratings: dict[str, Rating]) -> str:
    failing = [node for node in sorted(ratings) if ratings[node].outcome == "fail"]
    named = truncated_list([*failing, *sorted(ratings.keys() - set(failing))], _NAMED)
    if failing:
        named += f"; {len(failing):,} failing"
    return f"{pluralize(len(ratings), 'node')} off the roster also reported ({named})"


def uncounted_clause(scope: EvidenceScope) -> str:
    """Why the newest result that was turned away does not count, if there is one."""
    subject = scope.rule.subjects[0]
    if not (filters := scope.filters(subject)):
        return ""
    view = scope.unfiltered(subject)
    rejected = (each for each in view.series.values() if not all(d.met_by(each) for d in filters))
    others = view.only(rejected).having((None, "pass")).latest()
    newest = max(others, key=lambda record: (record.time, record.series.id), default=None)
    unmet = [condition.wording for condition in filters if newest and not condition.met_by(newest.series)]
    return f"another result does not count, as it is not {' or '.join(unmet)}" if unmet else ""
