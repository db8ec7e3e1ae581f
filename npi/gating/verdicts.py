"""Judges a criterion on its evidence alone. Waivers come afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from npi.gating.rules import judge_rule
from npi.model.builds import BuildHistory
from npi.model.criteria import Attestation, Criterion, Verdict
from npi.model.duration import as_timedelta
from npi.model.evidence import Evidence, Selection
from npi.model.program import Program
from npi.model.rules import AllPass


@dataclass(frozen=True)
class Case:
    """All that verdicts depend on."""

    program: Program
    evidence: Evidence
    builds: BuildHistory
    moment: datetime
    attestations: Sequence[Attestation] = ()


def judge_criterion(case: Case, criterion: Criterion) -> Verdict:
    rule, roster = criterion.rule, case.program.roster(criterion)
    check, metric = (rule.check[0], None) if isinstance(rule, AllPass) else (None, rule.metric)
    equal = {"group": criterion.group} if criterion.group else {}
    results = case.evidence.results(Selection(check, metric, until=case.moment, equal=equal))
    build = case.builds.at(case.moment, criterion.depends_on)
    current = [
        result
        for result in results
        if result.time and case.builds.belongs(result.build, result.time, build)
        if not rule.max_age or case.moment - result.time <= as_timedelta(rule.max_age)
    ]
    verdict = judge_rule(rule, current, roster)
    if verdict.state == "missing" and (old := judge_rule(rule, results, roster)).state != "missing":
        summary = f"Too old or from an earlier build: {old.summary}"
        return Verdict(state="stale", summary=summary, unresolved_failure=old.state == "failed")
    return verdict


def result_times(case: Case, criterion: Criterion, since: datetime, adverse: bool = False) -> list[datetime]:
    rule = criterion.rule
    check, metric = (rule.check[0], None) if isinstance(rule, AllPass) else (None, rule.metric)
    return sorted({r.time for r in case.evidence.results(Selection(check, metric, since, case.moment))})


def attesters(program: Program, criterion: Criterion) -> tuple[str, ...]:
    return criterion.rule.by or program.tpms
