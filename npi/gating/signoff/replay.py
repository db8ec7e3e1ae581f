"""Replaying batches in order of arrival, to find the approvals that went stale while nobody looked.

Judging after every batch would find the same. To cost less, a criterion is judged only after the batches
that hold a harmful result for it, and before those that follow a moment at which time could make it fail.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, pairwise
from typing import NamedTuple

from npi.gating.signoff.approvals import criteria_before
from npi.gating.signoff.staleness import grace_of, live_approvals, newly_stale, replay_budget, thinned
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.evidence.queries import Evidence
from npi.model.evidence.results import Batch
from npi.model.ledger.events import WentStale
from npi.model.ledger.watermark import INSTANT
from npi.model.program.criteria import Criterion

SAMPLE_SECONDS = 10
"""A verdict that can change all the time is judged at one batch in each such period."""
MAX_SAMPLES = 100
"""In one replay."""


class Lapse(NamedTuple):
    event: WentStale
    time: datetime
    batch: Batch | None
    """The one whose results caused it. None if time did."""


class _Step(NamedTuple):
    moment: datetime
    mark: int
    horizon: datetime
    criteria: set[str] | None
    """Those to judge. None means all."""
    cause: Batch | None = None


class Replay:
    """The ledger is complete up to `since`. `batches` came after that, and by the evaluator's moment."""

    def __init__(self, evaluator: Evaluator, since: datetime, batches: Sequence[Batch]) -> None:
        self._evaluator, self._batches = evaluator, batches
        arrivals = accumulate((min(each.time, evaluator.moment) for each in batches), max, initial=since)
        self._times = [*arrivals, evaluator.moment]
        """Batch `i` arrived at `i + 1`. The present counts as one more batch, which holds nothing."""
        self._before: dict[int, set[str]] = defaultdict(set)
        self._after: dict[int, set[str]] = defaultdict(set)
        self._horizons: dict[int, datetime] = {}

    def lapses(
        self, evidence_at: Callable[[int], Evidence], horizon: datetime, judge_all: bool
    ) -> Iterator[Lapse]:
        """The last search is of the evaluator's own evidence, back to `horizon`.

        Without `judge_all` it leaves out the criteria that time cannot have made fail.
        """
        evaluator, live = self._evaluator, live_approvals(self._evaluator.entries)
        if self._batches or not judge_all:
            approved = {
                criterion.id: criterion
                for _, approval in live
                for criterion in criteria_before(evaluator.program, approval.phase, approval.group)
            }
            for criterion in approved.values():
                self._plan(criterion, [entry.time for entry, _ in live])
            for changed, _ in evaluator.builds.changes:
                self._judge_when_due(changed)
        criteria = None if judge_all else self._before[len(self._batches)]
        last = _Step(evaluator.moment, -1, min(horizon, self._times[-2]), criteria)
        for step in (*self._steps(), last):
            if not live:
                return
            then = evaluator
            if step is not last:
                then = replace(
                    evaluator, evidence=evidence_at(step.mark), moment=step.moment, verdicts_by_time={}
                )
            for event in list(newly_stale(then, step.horizon, live, step.criteria)):
                live = [pair for pair in live if (pair[1].phase, pair[1].group) != (event.phase, event.group)]
                yield Lapse(event, step.moment, step.cause)

    def _steps(self) -> Iterator[_Step]:
        for index in sorted({*self._before, *self._after} - {len(self._batches)}):
            batch, previous, arrived = self._batches[index], *self._times[index : index + 2]
            if index in self._before:
                yield _Step(arrived, batch.number - 1, previous, self._before[index])
            if index in self._after:
                yield _Step(arrived, batch.number, self._horizons[index], self._after[index], batch)

    def _plan(self, criterion: Criterion, approvals: Sequence[datetime]) -> None:
        evaluator, batches, rule, grace = self._evaluator, self._batches, criterion.rule, grace_of(criterion)
        since = self._horizon(0, len(batches)) - grace
        harmful = rule.harmful_results(evaluator.inputs(criterion), criterion, since)
        first = batches[0].number if batches else 0
        holders = set()
        for ran, number in harmful:
            is_new = 0 <= (index := number - first) < len(batches)
            if is_new:
                holders.add(index)
            if not is_new or ran + grace > self._times[index + 1]:
                self._judge_when_due(ran + grace, criterion.id)
        expiries = (each.terms.expires for each in evaluator.waivers if each.terms.criterion == criterion.id)
        for moment in (*expiries, *(approvals if grace else ())):
            self._judge_when_due(moment + grace, criterion.id)
        if rule.can_fail_with_time(criterion):
            for index in self._samples():
                self._before[index].add(criterion.id)
        if not rule.any_result_can_harm:
            for index in holders:
                self._judge_after(index, index + 1, criterion)
        elif holders:
            few = len({ran for ran, _ in harmful}) <= replay_budget(evaluator, criterion)
            for start, end in pairwise(sorted({0, *(self._samples() if few else ()), len(batches)})):
                self._judge_after(start, end, criterion)

    def _samples(self) -> list[int]:
        """The batches that are the first of their period."""
        periods = (time.timestamp() // SAMPLE_SECONDS for time in self._times)
        firsts = [index for index, (before, own) in enumerate(pairwise(periods)) if before != own]
        return thinned(firsts[::-1], MAX_SAMPLES)

    def _judge_when_due(self, due: datetime, *criteria: str) -> None:
        """Before the first batch from then on, which might hide the failure."""
        if self._times[0] < due <= self._times[-1]:
            self._before[bisect_left(self._times, due, 1, len(self._times) - 1) - 1].update(criteria)

    def _judge_after(self, start: int, end: int, criterion: Criterion) -> None:
        """After the last of those batches, over all the time that they tell of."""
        horizon = self._horizon(start, end)
        self._horizons[end - 1] = min(horizon, self._horizons.get(end - 1, horizon))
        self._after[end - 1].add(criterion.id)

    def _horizon(self, start: int, end: int) -> datetime:
        return min([self._times[start], *(each.earliest - INSTANT for each in self._batches[start:end])])
