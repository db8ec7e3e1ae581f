"""A verdict in one sentence, with its numbers and its nodes."""

from collections.abc import Iterator, Sequence

from npi.gating.rules.support.findings import Rating
from npi.gating.selection.scope import EvidenceScope
from npi.gating.verdicts.coverage import NodeCoverage
from npi.model.formatting import pluralize, truncated_list

_NAMED, _NAMED_TESTS = 5, 3


def summary_of(coverage: NodeCoverage, failed_attempts: int = 0) -> str:
    clauses = list(filter(None, _clauses(coverage)))
    if failed_attempts > len(coverage.failing):
        clauses[0] += f", after {pluralize(failed_attempts, 'failed attempt')}"
    text = "; ".join(clauses)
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
    first = finding.first_pass()
    if first and not coverage.whole and first.tried - first.passed > len(coverage.failing):
        yield f"first-pass yield {first.passed:,} of {first.tried:,}"


def _of_roster(number: int, coverage: NodeCoverage) -> str:
    return f"{number:,} of {pluralize(len(coverage.roster), 'node')}"


def _failures(coverage: NodeCoverage) -> str:
    first, *others = coverage.failing
    lead = f"{coverage.finding.worst}: " if coverage.finding.worst and others else ""
    return f"{lead}{first}, {coverage.ratings[first].note}{_also(first, others, coverage)}"


def _also(first: str, others: Sequence[str], coverage: NodeCoverage) -> str:
    """Each with the tests to rerun, if it has several."""

    def tests(node: str) -> list[str]:
        rating = coverage.ratings[node]
        return sorted({part.test for part in rating.parts or (rating,) if part.test})

    def named(node: str, own: Sequence[str]) -> str:
        more = [f"{len(own) - _NAMED_TESTS:,} more"] if len(own) > _NAMED_TESTS else []
        return f"{node} [{'; '.join([*own[:_NAMED_TESTS], *more])}]" if own else node

    rest = [test for test in tests(first) if test != coverage.ratings[first].test]
    names = [named(first, rest)] if rest and coverage.ratings[first].test else []
    names += [*(named(node, tests(node)) for node in others[:_NAMED]), *others[_NAMED:]]
    return f"; also {truncated_list(names, _NAMED - 1)}" if names else ""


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
    if off_build := list(coverage.off_build):
        first, *others = off_build
        also = f"; also {truncated_list(others, _NAMED - 1)}" if others else ""
        are = f"{pluralize(len(off_build), 'node')} {'are' if others else 'is'}"
        yield f"{are} off-build ({first} {coverage.off_build[first].note}{also})"
    rated = (node for node in coverage.silent if node in coverage.ratings)
    if doubtful := [node for node in rated if node not in coverage.off_build]:
        first, *others = doubtful
        note = coverage.ratings[first].note + _also(first, others, coverage)
        yield f"{_have(doubtful)} no usable result ({first}, {note})"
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


def unmet_filters(scope: EvidenceScope) -> str:
    """What the newest result that was turned away is not, if there is one."""
    subject = scope.rule.subjects[0]
    if not (filters := scope.filters(subject)):
        return ""
    view = scope.unfiltered(subject)
    rejected = (each for each in view.series.values() if not all(d.met_by(each) for d in filters))
    others = view.only(rejected).having((None, "pass")).latest()
    newest = max(others, key=lambda record: (record.time, record.series.id), default=None)
    unmet = [condition.wording for condition in filters if newest and not condition.met_by(newest.series)]
    return " or ".join(unmet)
