"""The moments at which a criterion may have failed, even if it has recovered since."""

from collections.abc import Iterable
from datetime import datetime

from npi.gating.case import Case
from npi.gating.counting.scope import WATCH, Scope
from npi.gating.counting.view import View
from npi.gating.rules import subjects_of
from npi.gating.rules.threshold import bar_of
from npi.model import rules
from npi.model.criteria import Criterion
from npi.model.marks import INSTANT

_FAILED_BY_STATUS = (rules.AllPass, rules.PassRate, rules.Soak)


def result_times(case: Case, criterion: Criterion, since: datetime, adverse: bool = False) -> list[datetime]:
    """When its results ran after `since`, in order. `adverse` leaves out those that cannot break the rule."""
    rule = criterion.rule
    if isinstance(rule, rules.Attested):
        own = (each for each in case.attestations if each.criterion == criterion.id)
        return sorted({a.time for a in own if since < a.time <= case.moment and not (adverse and a.holds)})
    scope = Scope(case, criterion, rule, since + INSTANT, any_build=True)
    views = (scope.view(subject) for subject in subjects_of(rule) if not (adverse and subject == WATCH))
    return sorted({time for view in views for time in (_adverse(scope, view) if adverse else view.times())})


def _adverse(scope: Scope, view: View) -> Iterable[datetime]:
    rule = scope.rule
    if isinstance(rule, _FAILED_BY_STATUS) or (isinstance(rule, rules.EventRate) and rule.check):
        return view.having(("warn", "fail")).times()
    if isinstance(rule, rules.JobSuccess | rules.FailureRate | rules.Availability):
        return view.having(("warn", "fail", "error", "skipped")).times()
    if (
        isinstance(rule, rules.Threshold)
        and rule.statistic != "sum"
        and (bar := bar_of(rule, scope, view)[0])
    ):
        # Values within the bar cannot carry a mean or a percentile over it.
        return {record.time for record in view.records() if bar.grade(record).outcome == "fail"}
    return view.times()
