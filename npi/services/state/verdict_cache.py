"""Caches verdicts and evidence queries, so that only series with new results are read again."""

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar, cast

from npi.gating.rules.base import MeasuredRule
from npi.gating.verdicts.criterion import judge_criterion
from npi.model.evidence.results import Evidence, Record, Selection, Series, Subject, Tally
from npi.model.ledger.watermark import INSTANT
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.inputs import EvaluationInput
from npi.services.state.transaction import ProgramTransaction
from npi.store.heads import any_result_after
from npi.store.results import StoredEvidence, earliest_since

_MAX_CACHED_QUERIES = 200_000
"""Of one program, in about 100 MB. The criteria past it read all their series each time."""

FOR_EVER = datetime.max.replace(tzinfo=UTC)
_EVER_SINCE = datetime.min.replace(tzinfo=UTC)
_Item = TypeVar("_Item", Record, Tally)


class CachedQuery(NamedTuple):
    """What one series gave. Until it gains a result, any start from `since` to `oldest` gives the same."""

    found: tuple[Any, ...]
    since: datetime
    oldest: datetime


QueryCache = dict[Hashable, dict[int, CachedQuery]]
"""By question, and then by series."""


@dataclass
class CachingEvidence:
    """Evidence at the present moment that notes what is read, and answers from earlier notes where it can."""

    evidence: StoredEvidence
    moment: datetime
    earlier: Mapping[Hashable, Mapping[int, CachedQuery]]
    changed: Container[int]
    """The series that may have gained a result since the earlier notes were taken."""
    notes: QueryCache = field(default_factory=dict)
    subjects: set[Subject] = field(default_factory=set)
    asked_more: bool = False
    """Whether anything was read that is not noted."""

    def series(self, subject: Subject) -> Sequence[Series]:
        self.subjects.add(subject)
        return self.evidence.series(subject)

    def latest(self, selection: Selection, depth: int = 1) -> Sequence[Record]:
        return self._answered(("latest", depth), selection, lambda part: self.evidence.latest(part, depth))

    def earliest(self, selection: Selection) -> Sequence[Record]:
        return self._answered("earliest", selection, self.evidence.earliest)

    def tallies(self, selection: Selection, values: bool = False) -> Sequence[Tally]:
        return self._answered(
            ("tallies", values), selection, lambda part: self.evidence.tallies(part, values)
        )

    def __getattr__(self, question: str) -> Any:
        self.asked_more = True
        return getattr(self.evidence, question)

    def _answered(
        self, what: Hashable, selection: Selection, read: Callable[[Selection], Sequence[_Item]]
    ) -> list[_Item]:
        since, until = selection.since or _EVER_SINCE, selection.until
        limits = selection.since is None, None if until == self.moment else until
        question = what, limits, selection.statuses, selection.details
        earlier, changed = self.earlier.get(question, {}), self.changed
        answers = {
            series: answer
            for series in selection.series
            if (answer := earlier.get(series)) and answer.since <= since <= answer.oldest
            if series not in changed
        }
        if unanswered := tuple(series for series in selection.series if series not in answers):
            answers |= _by_series(unanswered, since, read(replace(selection, series=unanswered)))
        self.notes.setdefault(question, {}).update(answers)
        return [item for answer in answers.values() for item in answer.found]


def _by_series(asked: Sequence[int], since: datetime, items: Sequence[_Item]) -> dict[int, CachedQuery]:
    answers = dict.fromkeys(asked, CachedQuery((), since, FOR_EVER))
    for item in items:
        so_far: CachedQuery = answers[item.series.id]
        time = item.time if isinstance(item, Record) else item.first
        answers[item.series.id] = CachedQuery((*so_far.found, item), since, min(so_far.oldest, time))
    return answers


class _CachedVerdict(NamedTuple):
    verdict: Verdict
    """Before waivers."""
    subjects: set[Subject]
    """The checks and metrics that were read for it."""
    until: datetime
    notes: QueryCache


@dataclass(frozen=True)
class _Generation:
    """One judging of all criteria."""

    grounds: object
    """All but the results that the verdicts rest on: settings, withdrawals and builds."""
    mark: int
    moment: datetime
    kept: dict[str, _CachedVerdict] = field(default_factory=dict)
    series: dict[Subject, Sequence[Series]] = field(default_factory=dict)

    def leads_to(self, later: "_Generation") -> bool:
        return self.grounds == later.grounds and self.mark <= later.mark and self.moment <= later.moment


class VerdictCache:
    """One program's verdicts, from one assessment of the present to the next."""

    def __init__(self) -> None:
        self._last: _Generation | None = None

    def fill(self, tx: ProgramTransaction) -> None:
        """Gives the records' judge its verdicts, judging again only the outdated ones."""
        evaluator, evidence, moment = tx.evaluator(), tx.evidence, tx.moment
        cases = [(each, evaluator.inputs(each)) for each in evaluator.program.criteria]
        builds = [
            (inputs.builds, [since <= moment for since, _ in inputs.builds.changes]) for _, inputs in cases
        ]
        grounds = (tx.program.model_copy(update={"tasks": ()}), evidence.withdrawn, builds)
        now = _Generation(grounds, evidence.mark, moment)
        last = (
            self._last if self._last and self._last.leads_to(now) else _Generation(grounds, now.mark, moment)
        )
        added_to = _catch_up(evidence, last)
        changed, room = {each.id for series in added_to.values() for each in series}, _MAX_CACHED_QUERIES
        for criterion, inputs in cases:
            if not isinstance(criterion.rule, MeasuredRule):
                continue
            kept = last.kept.get(criterion.id)
            if kept is None or kept.until < moment or not kept.subjects.isdisjoint(added_to):
                reads = CachingEvidence(evidence, moment, kept.notes if kept else {}, changed)
                kept = _judged(inputs, criterion, criterion.rule, reads)
            room -= sum(map(len, kept.notes.values()))
            now.kept[criterion.id] = kept if room >= 0 else kept._replace(notes={})
            now.series.update((subject, evidence.series(subject)) for subject in kept.subjects)
            evaluator.verdicts_by_time[criterion.id, moment] = kept.verdict
        self._last = now


def _catch_up(evidence: StoredEvidence, last: _Generation) -> Mapping[Subject, Sequence[Series]]:
    """Tells the evidence the series that are known, and returns those that may have gained a result."""
    where = evidence.session, evidence.program_id
    # A result that was dated ahead may have begun to count.
    ahead = last.moment + INSTANT if any_result_after(*where, last.moment) else None
    since = min(filter(None, (ahead, earliest_since(*where, last.mark))), default=None)
    added_to = {}
    for subject, known in last.series.items():
        if added := evidence.series_since(subject, since) if since else ():
            added_to[subject] = added
        evidence.assume_series(subject, (*known, *added))
    return added_to


def _judged(
    inputs: EvaluationInput, criterion: Criterion, rule: MeasuredRule, reads: CachingEvidence
) -> _CachedVerdict:
    verdict = judge_criterion(replace(inputs, evidence=cast(Evidence, reads)), criterion)
    return _CachedVerdict(verdict, reads.subjects, _lasts_until(rule, reads), reads.notes)


def _lasts_until(rule: MeasuredRule, reads: CachingEvidence) -> datetime:
    """An all_pass changes only as a result ages out. Other rules that look back change all the time."""
    if (age := rule.lookback) is None:
        return FOR_EVER
    if rule.kind != "all_pass" or reads.asked_more:
        return reads.moment
    edge = reads.moment - age
    answers = (answer for by_series in reads.notes.values() for answer in by_series.values())
    times = (record.time for answer in answers for record in answer.found)
    return min((time for time in times if time >= edge), default=reads.moment) + age
