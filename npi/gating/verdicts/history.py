"""Since when a criterion has been met, failing or waiting for evidence, found by judging it back in time.

It is judged at the end of each earlier day, back to its first evidence. A failure is also judged just before
its harmful results, so that a pass between two of them is seen; but not over the time in which some node has
failed without a break.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from typing import Any, Literal, NamedTuple

from npi.gating.rules.base import MeasuredRule
from npi.gating.selection.identities import Identities
from npi.gating.selection.scope import EvidenceScope
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.evidence.results import Record, Series
from npi.model.ledger.watermark import INSTANT
from npi.model.program.criteria import Criterion, Verdict

LONG_AGO = date.min
MAX_STEPS_PER_DAY, MIN_STEPS_PER_DAY = 12, 1
_STEP_BUDGET = 2000
"""Divided by a criterion's number of nodes: at how many moments within one day it is judged."""
_MAX_NODES_TRACED = 8

Standing = Literal["met", "failing", "waiting"]
Memo = Callable[[Hashable, datetime, Callable[[], Any]], Any]
"""Caches a value under a key, until the records up to that moment change."""


class Period(NamedTuple):
    since: date
    """LONG_AGO if it began before the horizon."""
    after: datetime | None = None
    """The last moment at which it was found otherwise."""


def standing(verdict: Verdict) -> Standing:
    return "met" if verdict.satisfied else "failing" if verdict.needs_rework else "waiting"


@dataclass(frozen=True)
class History:
    evaluator: Evaluator
    memo: Memo

    def period(self, criterion: Criterion, horizon: date) -> Period:
        """A failure lasts until the criterion is met, whatever else happens to its evidence."""
        moment, now = self.evaluator.moment, standing(self.evaluator.verdict(criterion))
        found, since, steps = now, self._day(moment), defaultdict[date, int](int)
        limit, after = horizon, None
        while found == now or (now, found) == ("failing", "waiting"):
            day = self._day(moment)
            steps[day] += 1
            began = self._midnight(day)
            if now == "failing" and steps[day] <= self._steps_per_day(criterion):
                began = self._unmet_from(criterion, moment, limit)
            if found == now:
                since = self._day(began)
            if began <= self._midnight(limit) and found != now:
                limit = self._last_harm(criterion, began) or limit  # a failure then may never have cleared
            if began <= self._midnight(limit):
                break
            moment = began - INSTANT
            earlier = self._standing(criterion, moment)
            if earlier is None and now != "met":  # it was waiting on every day before, too
                since = LONG_AGO if now == "waiting" else since
                break
            found = earlier or "waiting"
        else:
            after = moment
        return Period(LONG_AGO if since <= horizon else since, after)

    def _last_harm(self, criterion: Criterion, before: datetime) -> date | None:
        def search() -> date | None:
            inputs = replace(self.evaluator.inputs(criterion), moment=before - INSTANT)
            harmful = criterion.rule.harmful_results(inputs, criterion, datetime.fromtimestamp(0, UTC))
            return self._day(max(harmful)[0]) if harmful else None

        found: date | None = self.memo((criterion.id, "last harm"), before, search)
        return found

    def _standing(self, criterion: Criterion, moment: datetime) -> Standing | None:
        """None if it had had no evidence or waiver by then."""
        evaluator = self.evaluator

        def judge() -> Standing | None:
            waivers = (each.number for each in evaluator.waivers if each.terms.criterion == criterion.id)
            asked = any(evaluator.entries[number - 1].time <= moment for number in waivers)
            if asked or criterion.rule.has_evidence(replace(evaluator.inputs(criterion), moment=moment)):
                return standing(evaluator.verdict(criterion, moment))
            return None

        found: Standing | None = self.memo(criterion.id, moment, judge)
        return found

    def _steps_per_day(self, criterion: Criterion) -> int:
        if isinstance(criterion.rule, MeasuredRule) and criterion.rule.window_length:
            return 0
        nodes = max(1, len(self.evaluator.roster(criterion)))
        return max(MIN_STEPS_PER_DAY, min(MAX_STEPS_PER_DAY, _STEP_BUDGET // nodes))

    def _unmet_from(self, criterion: Criterion, moment: datetime, horizon: date) -> datetime:
        """A time from which it cannot have been met, up to that moment."""
        midnight = self._midnight(self._day(moment))
        if moment == self.evaluator.moment:  # this step is never cached, so it reads only today's results
            return self._search(criterion, moment, midnight, midnight)
        found: datetime = self.memo(
            (criterion.id, horizon),
            moment,
            lambda: self._search(criterion, moment, midnight, self._midnight(horizon)),
        )
        return found

    def _search(
        self, criterion: Criterion, moment: datetime, midnight: datetime, limit: datetime
    ) -> datetime:
        evaluator, rule = self.evaluator, criterion.rule
        inputs, verdict = (
            replace(evaluator.inputs(criterion), moment=moment),
            evaluator.verdict(criterion, moment),
        )
        expiries = [each.terms.expires for each in evaluator.waivers if each.terms.criterion == criterion.id]
        if (
            isinstance(rule, MeasuredRule)
            and rule.latest_decides
            and verdict.state == "failed"
            and not expiries
        ):
            scope = EvidenceScope(inputs, criterion, rule, None)
            if scope.per_node and (began := _failing_without_a_break(scope, verdict, limit)):
                return began
        harmful = (ran for ran, _ in rule.harmful_results(inputs, criterion, midnight))
        return max([midnight, *harmful, *(each for each in expiries if each <= moment)])

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self.evaluator.program.zone).date()

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.evaluator.program.zone).astimezone(UTC)


def _failing_without_a_break(scope: EvidenceScope, verdict: Verdict, limit: datetime) -> datetime | None:
    """From when more nodes than are tolerated have failed each time. It looks back to `limit`."""
    traced = set(verdict.failing[: verdict.tolerated + _MAX_NODES_TRACED])
    began: dict[str, datetime] = {}
    for subject in scope.rule.subjects:
        view, hosts = scope.view(subject), scope.roster.hosts
        view = view.only(each for each in view.series.values() if not traced.isdisjoint(hosts(each.node)))
        before, records = view.until(limit - INSTANT).latest(), list(view.since(limit).records())
        failures = scope.rule.failures(scope, view, [*before, *records])
        failed = {(each.series.id, each.time) for each in failures}
        device_of = Identities(scope, subject).device
        by_node: dict[str, list[Record]] = defaultdict(list)
        for record in (*before, *records):
            for node in traced.intersection(hosts(record.series.node)):
                by_node[node].append(record)
        for node, own in by_node.items():
            if first := _first_uncleared(own, failed, device_of):
                began[node] = min(first, began.get(node, first))
    times = sorted(began.values())
    return max(limit, times[verdict.tolerated]) if len(times) > verdict.tolerated else None


def _first_uncleared(
    records: Iterable[Record], failed: set[tuple[int, datetime]], device_of: Callable[[Series], str | None]
) -> datetime | None:
    """Of one node. Any other result of the same device, or of the whole node, may have cleared a failure."""
    cleared: dict[str | None, datetime] = {}
    failures = []
    for record in records:
        if (record.series.id, record.time) in failed:
            failures.append(record)
        else:
            device = device_of(record.series)
            cleared[device] = max(record.time, cleared.get(device, record.time))

    def stands(record: Record) -> bool:
        devices = (device, None) if (device := device_of(record.series)) else cleared
        return all(cleared[each] < record.time for each in devices if each in cleared)

    return min((record.time for record in failures if stands(record)), default=None)
