"""The moments at which a criterion may have failed, even if it has recovered since."""

from datetime import datetime
from heapq import nlargest

from npi.gating.rules import subjects_of
from npi.gating.rules.outliers import present_bar
from npi.gating.rules.threshold import bar_of
from npi.gating.selection.inputs import EvaluationInput
from npi.gating.selection.scope import WATCH, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Status
from npi.model.ledger.watermark import INSTANT
from npi.model.program import rules
from npi.model.program.criteria import Criterion

_FAILED_BY_STATUS = (rules.AllPass, rules.PassRate, rules.Soak)


def candidate_failure_times(
    inputs: EvaluationInput, criterion: Criterion, since: datetime, adverse: bool = False
) -> list[datetime]:
    """When its results ran after `since`, in order. `adverse` leaves out those that cannot break the rule."""
    rule = criterion.rule
    if isinstance(rule, rules.Attested):
        own = (each for each in inputs.attestations if each.criterion == criterion.id)
        given = {each.time for each in own if not (adverse and each.holds)}
        return sorted(time for time in given if since < time <= inputs.moment)
    scope = EvidenceScope(inputs, criterion, rule, since + INSTANT, any_build=True)
    statuses = _harmful_statuses(rule) if adverse else None
    times: set[datetime] = set()
    for subject in subjects_of(rule):
        if adverse and subject == WATCH:
            continue  # it only proves that a node was watched
        if inputs.evidence.any_since(subject, since + INSTANT, statuses):
            view = scope.view(subject).having(statuses) if statuses else scope.view(subject)
            times |= _off_the_bar(scope, view) if adverse else view.times()
    return sorted(times)


def _harmful_statuses(rule: rules.MeasuredRule) -> tuple[Status, ...] | None:
    if isinstance(rule, _FAILED_BY_STATUS) or (isinstance(rule, rules.EventRate) and rule.check):
        return "warn", "fail"
    if isinstance(rule, rules.JobSuccess | rules.FailureRate | rules.Availability):
        return "warn", "fail", "error", "skipped"
    return None


def _off_the_bar(scope: EvidenceScope, view: ResultView) -> set[datetime]:
    """The times of the results that miss the bar, or of all if the rule has none.

    The others can be skipped: values that meet a bar cannot make their mean or a percentile miss it.
    """
    rule, bar = scope.rule, None
    if isinstance(rule, rules.Threshold) and rule.statistic != "sum":
        bar = bar_of(rule, scope, view)[0]
    elif isinstance(rule, rules.Outliers):
        bar = present_bar(rule, EvidenceScope.current(scope.inputs, scope.criterion, rule))
    if bar is None:
        return view.times()
    times = {record.time for record in view.records() if bar.grade(record).outcome == "fail"}
    # Good results move a fleet's median, which may leave an earlier one behind.
    return times | set(nlargest(1, view.times())) if isinstance(rule, rules.Outliers) else times
