"""Enough of all attempts pass."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache, partial
from typing import Literal, NamedTuple

from npi.gating.rules.all_pass import first_attempts, first_pass_yield
from npi.gating.rules.base import Names, Per, WindowRule
from npi.gating.rules.support.confidence import share_rating, share_sample
from npi.gating.rules.support.findings import Finding, Outcome, Rating, on_hosts, worst
from npi.gating.rules.support.grades import by_status, outcome_of
from npi.gating.rules.support.per_test import LatestResults, with_gaps
from npi.gating.selection.identities import Identities
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.results import Series, Subject
from npi.model.formatting import pluralize, truncated_list
from npi.model.program.criteria import Criterion
from npi.model.program.faults import SHARE
from npi.model.program.quantities import Confidence, Count, Share


class _Attempts(NamedTuple):
    node: str | None
    outcome: Outcome
    number: int
    last: datetime
    test: str = ""


class PassRate(WindowRule):
    """Enough of all attempts pass. With `confidence`, the rate's lower bound must reach the bar too."""

    kind: Literal["pass_rate"]
    check: Names
    at_least: Share
    min_runs: Count = 1
    confidence: Confidence | None = None
    first_attempts: bool = False
    accept_warn: bool = False
    per: Per = "node"

    harmful_statuses = ("warn", "fail")
    is_rate = True

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return tuple(Subject("check", name) for name in self.check)

    def counts_roster(self, criterion: Criterion) -> bool:
        return self.per == "node"

    def examine(self, scope: EvidenceScope) -> Finding:
        attempts = list(self._first(scope) if self.first_attempts else self._every(scope))
        if not attempts:
            return Finding()
        outcomes, failures = Counter[Outcome](), Counter[str]()
        for each in attempts:
            outcomes[each.outcome] += each.number
            if each.outcome == "fail":
                failures.update(dict.fromkeys(scope.roster.hosts(each.node), each.number))
        noun = "first attempt" if self.first_attempts else "attempt"
        newest = max(each.last for each in attempts)
        whole = share_rating(outcomes, noun, newest, self.at_least, self.min_runs, self.confidence)
        if lacking := [
            check for check in self.check if len(self.check) > 1 and not scope.check(check).latest()
        ]:
            whole = worst(
                (
                    whole,
                    Rating("unknown", whole.time, f"{whole.note}; no result of {truncated_list(lacking)}"),
                )
            )
        # A node need only have been tried. `badness` makes `on_hosts` keep its newest attempt.
        tried = (each for each in attempts if each.outcome != "unknown")
        ratings = ((each.node, Rating("pass", each.last, badness=each.last.timestamp())) for each in tried)
        grade = partial(by_status, accept_warn=self.accept_warn)
        latest = (LatestResults(scope, subject, grade) for subject in self.subjects)
        return Finding(
            with_gaps(on_hosts(ratings, scope.roster), *(latest if scope.per_node else ())),
            whole,
            sample=share_sample(outcomes.total() - outcomes["pass"], outcomes.total(), noun, self.confidence),
            remarks=[_most_failures(failures)] if failures else (),
            unit=SHARE,
            causes=[
                (node, each.test)
                for each in attempts
                if each.outcome == "fail"
                for node in scope.roster.hosts(each.node)
            ],
            first_pass=cache(partial(first_pass_yield, self.check, self.accept_warn, scope)),
        )

    def _every(self, scope: EvidenceScope) -> Iterator[_Attempts]:
        for check in self.check:
            tests = Identities(scope, Subject("check", check))
            for tally in scope.check(check).tallies():
                if tally.status != "skipped":
                    outcome = outcome_of(tally.status, tally.series, self.accept_warn)
                    yield _Attempts(
                        tally.series.node,
                        outcome,
                        tally.results,
                        tally.last,
                        self._test(tests, tally.series) if outcome == "fail" else "",
                    )

    def _test(self, tests: Identities, series: Series) -> str:
        check = tests.subject.name if len(self.check) > 1 else ""
        return ", ".join(filter(None, (check, tests.name(series))))

    def _first(self, scope: EvidenceScope) -> Iterator[_Attempts]:
        """A retest never replaces a first attempt, not even one that has left the window."""
        for node, run in first_attempts(self.check, scope).items():
            rating = worst([by_status(record, self.accept_warn) for record in run])
            if not scope.roster.unlisted(node) and (scope.since is None or rating.time >= scope.since):
                yield _Attempts(node, rating.outcome, 1, rating.time)


def _most_failures(failures: Counter[str]) -> str:
    ranked = sorted(failures, key=lambda node: (-failures[node], node))
    return f"failures on {pluralize(len(ranked), 'node')} ({truncated_list(ranked)})"
