"""First-pass yield by config, and the tests that fail the most units."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from npi.gating.rules.all_pass import AllPass, first_attempts
from npi.gating.rules.base import MeasuredRule
from npi.gating.rules.pass_rate import PassRate
from npi.gating.rules.support.grades import FAILED, outcome_of
from npi.gating.selection.placement import Placement
from npi.gating.selection.scope import EvidenceScope
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.program.criteria import Criterion, FirstPass


class Failures(NamedTuple):
    test: str
    units: int
    """How many have ever failed it, on any build. For a measurement, how many miss its bar now."""


def has_yield(criterion: Criterion) -> bool:
    return isinstance(criterion.rule, AllPass | PassRate) and criterion.counts_roster


def yield_by_config(evaluator: Evaluator, criterion: Criterion) -> dict[str, FirstPass]:
    """On each unit's present versions. The units that have left the roster count too."""
    if not isinstance(rule := criterion.rule, AllPass | PassRate):
        return {}
    scope = EvidenceScope(evaluator.inputs(criterion), criterion, rule, None, with_former=True)
    placement, tried, passed = Placement.of(evaluator.fleet), Counter[str](), Counter[str]()
    for name, run in first_attempts(rule.check, scope).items():
        if name and not scope.roster.unlisted(name):
            config = unit.config if (unit := placement.unit_named(name)) else ""
            tried[config] += 1
            passed[config] += all(outcome_of(r.status, r.series, rule.accept_warn) == "pass" for r in run)
    return {config: FirstPass(passed=passed[config], tried=tried[config]) for config in sorted(tried)}


def failures_by_test(evaluator: Evaluator, criteria: list[Criterion]) -> list[Failures]:
    """The most units first. A check that several criteria read is counted once."""
    failed: dict[str, set[str]] = {}
    for criterion in criteria:
        for test, names in _failed(evaluator, criterion):
            failed.setdefault(test, set()).update(names)
    found = (Failures(test, len(names)) for test, names in failed.items() if names)
    return sorted(found, key=lambda each: (-each.units, each.test))


def _failed(evaluator: Evaluator, criterion: Criterion) -> Iterator[tuple[str, set[str]]]:
    if not (isinstance(rule := criterion.rule, MeasuredRule) and criterion.counts_roster):
        return
    if rule.subjects[0].kind == "metric":
        yield criterion.title, set(evaluator.verdict(criterion).failing)
        return
    scope = EvidenceScope(
        evaluator.inputs(criterion), criterion, rule, None, any_build=True, with_former=True
    )
    failed = FAILED if not getattr(rule, "accept_warn", False) else tuple(s for s in FAILED if s != "warn")
    for subject in rule.subjects:
        view = scope.view(subject).having(failed)
        hosts = {host for record in view.latest() for host in scope.roster.hosts(record.series.node)}
        yield subject.name, {host for host in hosts if not scope.roster.unlisted(host)}
