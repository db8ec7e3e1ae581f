"""Each node's latest result passes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from npi.gating.rules.support.findings import NO_NODE, Finding, NodeOutcome, by_node, on_hosts, worst
from npi.gating.rules.support.grades import by_status, outcome_of
from npi.gating.rules.support.latest import (
    PASSED_OR_FAILED,
    Grade,
    by_time,
    latest_runs,
    node_marks,
    recent,
    streak,
)
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.results import Record
from npi.model.program.criteria import FirstPass, Sample
from npi.model.program.rules import AllPass


def judge(rule: AllPass, scope: EvidenceScope) -> Finding:
    grade = partial(by_status, accept_warn=rule.accept_warn)
    if not scope.per_node:
        return _latest_run(rule, scope, grade)
    marks = {
        check: node_marks(recent(scope.check(check), rule.in_a_row), scope.roster, grade, rule.in_a_row)
        for check in rule.check
    }
    return Finding(
        _of_every_check(marks),
        passing="pass" if rule.in_a_row == 1 else f"pass {rule.in_a_row} times in a row",
        failing=f"failing {' or '.join(rule.check)}",
        first_pass=first_pass_yield(rule.check, rule.accept_warn, scope),
    )


def first_attempts(checks: Sequence[str], scope: EvidenceScope) -> dict[str, list[Record]]:
    """Each node's first run of each check on this build, however long ago."""
    ever, attempts = replace(scope, since=None), dict[str, list[Record]]()
    for check in checks:
        oldest = ever.check(check).having(PASSED_OR_FAILED).earliest()
        for node, own in by_node(oldest, scope.roster).items():
            attempts.setdefault(node, []).extend(own if len(own) == 1 else by_time(own)[-1])
    return attempts


def first_pass_yield(checks: Sequence[str], accept_warn: bool, scope: EvidenceScope) -> FirstPass | None:
    attempts = first_attempts(checks, scope)
    runs = [run for node, run in attempts.items() if node and not scope.roster.strangers(node)]
    passed = sum(all(outcome_of(r.status, r.series, accept_warn) == "pass" for r in run) for run in runs)
    return FirstPass(passed=passed, tried=len(runs)) if runs else None


def _of_every_check(marks: Mapping[str, dict[str, NodeOutcome]]) -> dict[str, NodeOutcome]:
    if len(marks) == 1:
        return next(iter(marks.values()))
    nodes = {node for found in marks.values() for node in found}
    return {node: _together({check: found.get(node) for check, found in marks.items()}) for node in nodes}


def _together(marks: Mapping[str, NodeOutcome | None]) -> NodeOutcome:
    found = [mark._replace(note=f"{check}: {mark.note}") for check, mark in marks.items() if mark]
    lacking = [
        NodeOutcome("unknown", found[0].time, f"no {check}") for check, mark in marks.items() if not mark
    ]
    decided = worst(found + lacking)
    if decided.outcome != "pass":
        return decided
    return NodeOutcome("pass", min(mark.time for mark in found), needs=min(m.needs or m.time for m in found))


def _latest_run(rule: AllPass, scope: EvidenceScope, grade: Grade) -> Finding:
    runs = {check: latest_runs(scope.check(check), rule.in_a_row) for check in rule.check}
    if not any(runs.values()):
        return Finding()
    whole = _together(
        {check: streak(own, grade, rule.in_a_row) if own else None for check, own in runs.items()}
    )
    newest = (record for own in runs.values() if own for record in own[0])
    nodes = on_hosts(((record.series.node, grade(record)) for record in newest), scope.roster)
    passes = "passes" if rule.in_a_row == 1 else f"passes {rule.in_a_row} times in a row"
    return Finding(
        nodes,
        whole._replace(note=whole.note or f"The latest run of {' and '.join(rule.check)} {passes}"),
        by_nodes=NO_NODE not in nodes and len(runs) == rule.in_a_row == 1,
        sample=Sample(size=min(rule.in_a_row, *map(len, runs.values())), of="run"),
    )
