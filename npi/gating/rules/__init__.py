"""One judge for each kind of rule. Each tells what it finds; `gating.verdicts` draws the verdict."""

from collections.abc import Callable
from typing import Any

from npi.gating.rules import (
    all_pass,
    availability,
    effective_training_time,
    event_rate,
    failure_rate,
    job_success,
    link_flaps,
    outliers,
    pass_rate,
    scaling,
    soak,
    threshold,
)
from npi.gating.rules.support.findings import Finding
from npi.gating.selection.scope import WATCH, EvidenceScope
from npi.model.evidence.results import Subject
from npi.model.evidence.vocabulary import LINK_DOWN, LINK_OUTAGE, LINK_UP
from npi.model.program import rules

_JUDGES: dict[str, Callable[[Any, EvidenceScope], Finding]] = {
    "all_pass": all_pass.judge,
    "availability": availability.judge,
    "effective_training_time": effective_training_time.judge,
    "event_rate": event_rate.judge,
    "failure_rate": failure_rate.judge,
    "job_success": job_success.judge,
    "link_flaps": link_flaps.judge,
    "outliers": outliers.judge,
    "pass_rate": pass_rate.judge,
    "scaling": scaling.judge,
    "soak": soak.judge,
    "threshold": threshold.judge,
}


def examine(scope: EvidenceScope) -> Finding:
    return _JUDGES[scope.rule.kind](scope.rule, scope)


def subjects_of(rule: rules.Rule) -> tuple[Subject, ...]:
    """The checks and metrics that a rule reads, the main one first."""
    match rule:
        case rules.AllPass() | rules.PassRate():
            return tuple(Subject("check", name) for name in rule.check)
        case rules.Threshold() | rules.Outliers() | rules.Scaling():
            return (Subject("metric", rule.metric),)
        case rules.EventRate(metric=str(name)):
            return Subject("metric", name), WATCH
        case rules.EventRate(counter=str(name)):
            return (Subject("metric", name),)
        case rules.EventRate(check=str(name)) | rules.Availability(check=name) | rules.JobRule(check=name):
            return (Subject("check", name),)
        case rules.LinkFlaps():
            return *(Subject("metric", name) for name in (LINK_DOWN, LINK_OUTAGE, LINK_UP)), WATCH
    return ()
