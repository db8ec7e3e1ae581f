"""Each node's latest result passes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Literal

from pydantic import Field

from npi.gating.rules.base import MeasuredRule, Names, Per
from npi.gating.rules.support.findings import Finding, Rating, by_node, worst
from npi.gating.rules.support.grades import FAILED, by_status, outcome_of
from npi.gating.rules.support.latest import PASSED_OR_FAILED, Grade, by_run, latest_runs
from npi.gating.rules.support.per_test import LatestResults, widest_run
from npi.gating.selection.identities import Identities
from npi.gating.selection.roster import NO_NODE
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record, Subject
from npi.model.program.criteria import Criterion, FirstPass, Sample
from npi.model.program.quantities import Count


class AllPass(MeasuredRule):
    """Each roster node's latest result passes."""

    kind: Literal["all_pass"]
    check: Names
    in_a_row: Annotated[Count, Field(le=10_000)] = 1
    accept_warn: bool = False
    per: Per = "node"

    harmful_statuses = ("warn", "fail")

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return tuple(Subject("check", name) for name in self.check)

    def counts_roster(self, criterion: Criterion) -> bool:
        return self.per == "node"

    def can_fail_with_time(self, criterion: Criterion) -> bool:
        """An old pass only leaves its node silent, which tips nothing unless there is a tolerance."""
        return bool(self.max_age and criterion.tolerance)

    @property
    def latest_decides(self) -> bool:
        return True

    def failures(self, scope: EvidenceScope, view: ResultView, records: Iterable[Record]) -> Iterable[Record]:
        return (each for each in records if outcome_of(each.status, each.series, self.accept_warn) == "fail")

    def examine(self, scope: EvidenceScope) -> Finding:
        grade = partial(by_status, accept_warn=self.accept_warn)
        if not scope.per_node:
            return self._latest_run(scope, grade)
        ratings = {
            subject.name: LatestResults(scope, subject, grade, self.in_a_row).by_node()
            for subject in self.subjects
        }
        return Finding(
            _of_every_check(ratings),
            passing="pass" if self.in_a_row == 1 else f"pass {self.in_a_row} times in a row",
            failing=f"failing {' or '.join(self.check)}",
            first_pass=cache(partial(first_pass_yield, self.check, self.accept_warn, scope)),
        )

    def cleared_failures(self, scope: EvidenceScope) -> Iterable[ResultView]:
        failed = ("fail",) if self.accept_warn else FAILED
        return [scope.check(check).having(failed) for check in self.check]

    def _latest_run(self, scope: EvidenceScope, grade: Grade) -> Finding:
        runs = {check: latest_runs(scope.check(check), self.in_a_row) for check in self.check}
        if not any(runs.values()):
            return Finding()
        rated = {
            check: LatestResults(scope, Subject("check", check), grade).of_runs(own, self.in_a_row)
            for check, own in runs.items()
            if own
        }
        whole = _together({check: rated[check][0] if check in rated else None for check in runs})
        on_nodes = defaultdict(list)
        for check, (_, ratings) in rated.items():
            for node, rating in ratings.items():
                on_nodes[node].append(rating.within(check if len(runs) > 1 else ""))
        passes = "passes" if self.in_a_row == 1 else f"passes {self.in_a_row} times in a row"
        return Finding(
            {node: worst(own) for node, own in on_nodes.items()},
            whole._replace(note=whole.note or f"The latest run of {' and '.join(self.check)} {passes}"),
            by_nodes=NO_NODE not in on_nodes and len(runs) == self.in_a_row == 1,
            sample=Sample(size=min(self.in_a_row, *map(len, runs.values())), of="run"),
            widest=widest_run(record for own in runs.values() if own for record in own[0]),
        )


def first_attempts(checks: Sequence[str], scope: EvidenceScope) -> dict[str, list[Record]]:
    """Each node's first run of each check on this build, however long ago."""
    ever, attempts = replace(scope, since=None), dict[str, list[Record]]()
    for check in checks:
        oldest = ever.check(check).having(PASSED_OR_FAILED).earliest()
        tests = Identities(scope, Subject("check", check))
        for node, own in by_node(oldest, scope.roster).items():
            attempts.setdefault(node, []).extend(own if len(own) == 1 else _first_of_each_test(own, tests))
    return attempts


def _first_of_each_test(records: Sequence[Record], tests: Identities) -> list[Record]:
    by_test = defaultdict(list)
    for record in records:
        by_test[tests.name(record.series)].append(record)
    return [record for own in by_test.values() for record in by_run(own)[-1]]


def first_pass_yield(checks: Sequence[str], accept_warn: bool, scope: EvidenceScope) -> FirstPass | None:
    scope = replace(scope, with_former=True)
    attempts = first_attempts(checks, scope)
    runs = [run for node, run in attempts.items() if node and not scope.roster.unlisted(node)]
    passed = sum(all(outcome_of(r.status, r.series, accept_warn) == "pass" for r in run) for run in runs)
    return FirstPass(passed=passed, tried=len(runs)) if runs else None


def _of_every_check(ratings: Mapping[str, dict[str, Rating]]) -> dict[str, Rating]:
    if len(ratings) == 1:
        return next(iter(ratings.values()))
    nodes = {node for found in ratings.values() for node in found}
    return {node: _together({check: found.get(node) for check, found in ratings.items()}) for node in nodes}


def _together(ratings: Mapping[str, Rating | None]) -> Rating:
    found = [
        rating.within(check)._replace(note=f"{check}: {rating.note}")
        for check, rating in ratings.items()
        if rating
    ]
    lacking = [
        Rating("unknown", found[0].time, f"no {check}", test=check)
        for check, rating in ratings.items()
        if not rating
    ]
    decided = worst(found + lacking)
    if decided.outcome != "pass":
        return decided
    return Rating("pass", min(rating.time for rating in found), needs=min(m.needs or m.time for m in found))
