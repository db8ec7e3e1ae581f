"""Enough of all attempts pass."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from npi.gating.rules.all_pass import first_attempts, first_pass_yield
from npi.gating.rules.support.confidence import share_mark, share_sample
from npi.gating.rules.support.findings import Finding, NodeOutcome, Outcome, on_hosts, worst
from npi.gating.rules.support.grades import by_status, outcome_of
from npi.gating.selection.scope import EvidenceScope
from npi.model.formatting import pluralize, truncated_list
from npi.model.program.rules import PassRate


class _Attempts(NamedTuple):
    node: str | None
    outcome: Outcome
    number: int
    last: datetime


def judge(rule: PassRate, scope: EvidenceScope) -> Finding:
    attempts = list(_first(rule, scope) if rule.first_attempts else _every(rule, scope))
    if not attempts:
        return Finding()
    outcomes, failures = Counter[Outcome](), Counter[str]()
    for each in attempts:
        outcomes[each.outcome] += each.number
        if each.outcome == "fail":
            failures.update(dict.fromkeys(scope.roster.hosts(each.node), each.number))
    noun = "first attempt" if rule.first_attempts else "attempt"
    whole = share_mark(rule, outcomes, noun, max(each.last for each in attempts))
    if lacking := [check for check in rule.check if len(rule.check) > 1 and not scope.check(check).latest()]:
        whole = worst(
            (
                whole,
                NodeOutcome("unknown", whole.time, f"{whole.note}; no result of {truncated_list(lacking)}"),
            )
        )
    # A node need only have been tried. `badness` makes `on_hosts` keep its newest attempt.
    tried = (each for each in attempts if each.outcome != "unknown")
    marks = ((each.node, NodeOutcome("pass", each.last, badness=each.last.timestamp())) for each in tried)
    return Finding(
        on_hosts(marks, scope.roster),
        whole,
        sample=share_sample(outcomes.total() - outcomes["pass"], outcomes.total(), noun, rule.confidence),
        remarks=[_most_failures(failures)] if failures else (),
        first_pass=first_pass_yield(rule.check, rule.accept_warn, scope),
    )


def _every(rule: PassRate, scope: EvidenceScope) -> Iterator[_Attempts]:
    for check in rule.check:
        for tally in scope.check(check).tallies():
            if tally.status != "skipped":
                outcome = outcome_of(tally.status, tally.series, rule.accept_warn)
                yield _Attempts(tally.series.node, outcome, tally.results, tally.last)


def _first(rule: PassRate, scope: EvidenceScope) -> Iterator[_Attempts]:
    """A retest never replaces a first attempt, not even one that has left the window."""
    for node, run in first_attempts(rule.check, scope).items():
        mark = worst([by_status(record, rule.accept_warn) for record in run])
        if not scope.roster.strangers(node) and (scope.since is None or mark.time >= scope.since):
            yield _Attempts(node, mark.outcome, 1, mark.time)


def _most_failures(failures: Counter[str]) -> str:
    ranked = sorted(failures, key=lambda node: (-failures[node], node))
    return f"failures on {pluralize(len(ranked), 'node')} ({truncated_list(ranked)})"
