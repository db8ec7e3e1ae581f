"""Caches verdicts. A criterion is judged again only once a result has arrived for it, or has aged out.

It is then judged from earlier answers for the unchanged series, and from the `ResultCache` for the rest.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import filterfalse
from typing import Any, NamedTuple, TypeVar

from npi.gating.rules.base import MeasuredRule
from npi.gating.verdicts.criterion import judge_criterion
from npi.model.evidence.columns import Columns, ticks, time_of
from npi.model.evidence.results import Record, Selection, Step, Subject, Tally
from npi.model.evidence.series_index import Array, SeriesIndex
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Verdict
from npi.services.state.cache import Cache
from npi.services.state.result_cache import EVER_SINCE, FOREVER, ResultCache, steps_of, tallies_of
from npi.services.state.transaction import ProgramTransaction
from npi.store.results.reader import KnownSeries

_MAX_CACHED_ANSWERS = 400_000
"""Of one program, in about 200 MB. The criteria past it read all their series each time."""

_Item = TypeVar("_Item", Record, Tally)


class _Answer(NamedTuple):
    """What one series gave. Until it gains a result, any start from `since` to `oldest` gives the same."""

    found: tuple[Any, ...]
    since: datetime
    oldest: datetime


class _Answers:
    """What each series gave to one query. Results are split by series only on the next judging, if any."""

    def __init__(self) -> None:
        self._split: dict[int, _Answer] = {}
        self._reads: list[tuple[Sequence[int], datetime, Sequence[Any]]] = []

    def keep(self, answers: Mapping[int, _Answer]) -> None:
        self._split |= answers

    def add(self, asked: Sequence[int], since: datetime, items: Sequence[_Item]) -> None:
        self._reads.append((asked, since, items))

    def by_series(self) -> Mapping[int, _Answer]:
        while self._reads:
            self._split |= _by_series(*self._reads.pop(0))
        return self._split

    @property
    def size(self) -> int:
        unsplit = sum(max(len(asked), len(items)) for asked, _, items in self._reads)
        return unsplit + sum(len(each.found) or 1 for each in self._split.values())


@dataclass
class _CachingEvidence:
    """The evidence for one judging of one criterion. It records what was read, and when that ages out."""

    results: ResultCache
    ages: Sequence[timedelta]
    """The rule's limits: its window and its `max_age`."""
    earlier: Mapping[Hashable, _Answers]
    changed: Container[int]
    """The series that have gained a result since the earlier answers."""
    judged_before: bool
    """The store counts faster than it lists. So a command that judges once loads no results to count them."""
    shared: Cache
    """What any criterion has read at this moment. Those on one check ask much the same."""
    answers: dict[Hashable, _Answers] = field(default_factory=dict)
    """By query."""
    needed: dict[str, datetime] = field(default_factory=dict)
    """The key of each subject that was read, and from when its results are needed in memory."""
    valid_until: datetime = FOREVER

    def series(self, subject: Subject) -> SeriesIndex:
        self.results.track(subject)
        self.needed.setdefault(subject.key, FOREVER)
        return self.results.evidence.series(subject)

    def extents(self, subject: Subject) -> Array:
        return self.results.evidence.extents(subject)

    def records(self, selection: Selection) -> Sequence[Record]:
        return self._answered("records", selection, self.results.evidence.records)

    def latest(self, selection: Selection, depth: int = 1) -> Sequence[Record]:
        stored = self.results.evidence
        return self._answered(("latest", depth), selection, lambda part: stored.latest(part, depth))

    def earliest(self, selection: Selection) -> Sequence[Record]:
        return self._answered("earliest", selection, self.results.evidence.earliest)

    def last_time(self, selection: Selection) -> datetime | None:
        if last := self.results.last_time(selection):
            self._note_times([last])
            return last
        return max((record.time for record in self.latest(selection)), default=None)

    def tallies(self, selection: Selection, values: bool = False) -> Sequence[Tally]:
        def read(part: Selection) -> Sequence[Tally]:
            held = self.results.columns(part, load=self.judged_before)
            return self.results.evidence.tallies(part, values) if held is None else tallies_of(held, values)

        self._note_need(selection)
        tallies = self._answered(("tallies", values), selection, read)
        self._note_times([each.last for each in tallies])
        return tallies

    def counts(self, selection: Selection) -> Sequence[Tally]:
        return self._answered("counts", selection, self.results.evidence.counts)

    def steps(self, selection: Selection, width: timedelta, values: bool = False) -> Sequence[Step]:
        self._note_need(selection)
        held = None if values else self.results.columns(selection, load=self.judged_before)
        steps = (
            self.results.evidence.steps(selection, width, values) if held is None else steps_of(held, width)
        )
        self._note_times([each.last for each in steps])
        return steps

    def columns(self, selection: Selection, as_runs: bool = False) -> Columns:
        self._note_need(selection)
        if (found := self.results.columns(selection, as_runs)) is None:
            found = self.results.evidence.columns(selection, as_runs)
        moment = self.results.moment
        for age in self.ages:
            if current := found.between(moment - age, moment):
                # A run counts less and less from when its start leaves the window.
                oldest = current.starts().min() if as_runs else current.time[0]
                self.valid_until = min(self.valid_until, time_of(max(oldest, ticks(moment - age))) + age)
        return found

    def __getattr__(self, query: str) -> Any:
        """Any other query goes to the store, and its verdict is not reused."""
        self.valid_until = self.results.moment
        return getattr(self.results.evidence, query)

    def _answered(
        self, what: Hashable, selection: Selection, read: Callable[[Selection], Iterable[_Item]]
    ) -> list[_Item]:
        since, until = selection.since or EVER_SINCE, selection.until
        limits = selection.since is None, None if until == self.results.moment else until
        query = what, limits, selection.statuses, selection.details, selection.outside
        earlier, changed = self.earlier[query].by_series() if query in self.earlier else {}, self.changed
        valid = {
            series: answer
            for series in (selection.series if earlier else ())
            if (answer := earlier.get(series)) and answer.since <= since <= answer.oldest
            if series not in changed
        }
        answers = self.answers.setdefault(query, _Answers())
        answers.keep(valid)
        items = [item for answer in valid.values() for item in answer.found]
        if unanswered := tuple(filterfalse(valid.__contains__, selection.series)):
            part = replace(selection, series=unanswered)
            found = self.shared.get_or_compute((what, part), lambda: list(read(part)), weight=len(unanswered))
            answers.add(unanswered, since, found)
            items += found
        self._note_times(list(map(_time, items)) if self.ages else ())
        return items

    def _note_need(self, selection: Selection) -> None:
        key = self.results.evidence.subject_of(selection).key
        self.needed[key] = min(self.needed[key], selection.since or EVER_SINCE)

    def _note_times(self, times: Sequence[datetime]) -> None:
        for age in self.ages:
            edge = self.results.moment - age
            if oldest := min((time for time in times if time >= edge), default=None):
                self.valid_until = min(self.valid_until, oldest + age)


def _time(item: Record | Tally) -> datetime:
    return item.time if isinstance(item, Record) else item.first


def _by_series(asked: Sequence[int], since: datetime, items: Iterable[_Item]) -> dict[int, _Answer]:
    found: dict[int, list[_Item]] = {series: [] for series in asked}
    for item in items:
        found[item.series.id].append(item)
    return {
        series: _Answer(tuple(own), since, min(map(_time, own), default=FOREVER))
        for series, own in found.items()
    }


class _CachedVerdict(NamedTuple):
    verdict: Verdict
    """Before waivers."""
    valid_until: datetime
    needed: Mapping[str, datetime]
    answers: Mapping[Hashable, _Answers]
    size: int


class VerdictCache:
    """One program's verdicts, from one assessment of the present to the next. One thread at a time."""

    def __init__(self) -> None:
        self._results: ResultCache | None = None
        self._settings: object = None
        """All but the results that the verdicts rest on."""
        self._verdicts: dict[str, _CachedVerdict] = {}

    def fill(self, tx: ProgramTransaction) -> None:
        """Gives the transaction's evaluator its verdicts, judging again only the outdated ones."""
        evaluator, moment = tx.evaluator(), tx.moment
        judged = {each.id: (evaluator, each) for each in evaluator.program.criteria}
        judged |= {each.former.key: (each.evaluator, each.criterion) for each in tx.comparisons()}
        cases = [(key, judge.inputs(criterion)) for key, (judge, criterion) in judged.items()]
        builds = [
            (key, each.builds, [since <= moment for since, _ in each.builds.changes]) for key, each in cases
        ]
        settings = tx.program.model_copy(update={"tasks": (), "risks": ()}), builds, evaluator.fleet
        results, changed = self._advanced(tx, settings)
        changed_series, room = set[int]().union(*changed.values()), _MAX_CACHED_ANSWERS
        shared = Cache(_MAX_CACHED_ANSWERS)
        for key, inputs in cases:
            judge, criterion = judged[key]
            if not isinstance(criterion.rule, MeasuredRule):
                continue
            kept = self._verdicts.get(key)
            if kept is None or kept.valid_until < moment or not changed.keys().isdisjoint(kept.needed):
                earlier, ages = kept.answers if kept else {}, _ages(criterion.rule)
                reads = _CachingEvidence(results, ages, earlier, changed_series, bool(kept), shared)
                verdict = judge_criterion(replace(inputs, evidence=reads), criterion)
                size = sum(each.size for each in reads.answers.values())
                kept = _CachedVerdict(verdict, reads.valid_until, reads.needed, reads.answers, size)
            room -= kept.size
            self._verdicts[key] = kept if room >= 0 else kept._replace(answers={}, size=0)
            judge.verdicts_by_time[criterion.id, moment] = kept.verdict
        results.trim(pair for kept in self._verdicts.values() for pair in kept.needed.items())
        self._results = results

    @property
    def known_series(self) -> KnownSeries | None:
        return self._results.evidence.known if self._results else None

    @property
    def valid_until(self) -> datetime:
        """Up to then no result ages out or falls due, so only a new record or build can change a verdict."""
        due = self._results.next_due if self._results else FOREVER
        return min([due, *(each.valid_until for each in self._verdicts.values())])

    def _advanced(self, tx: ProgramTransaction, settings: object) -> tuple[ResultCache, dict[str, set[int]]]:
        """The results as they are now, and what has changed. It drops the verdicts that cannot be checked."""
        evidence, moment = tx.evidence, tx.moment.astimezone(UTC)
        results, self._results = self._results, None  # after an error, the next fill starts afresh
        changed = (
            results.advance(evidence, moment) if results and results.can_advance(evidence, moment) else None
        )
        if results is None or changed is None:
            results = ResultCache(evidence, moment)
        if changed is None or settings != self._settings:
            self._settings, self._verdicts = settings, {}
            for index in results.evidence.known.by_subject.values():
                index.clear_caches()
        return results, changed or {}


def _ages(rule: MeasuredRule) -> list[timedelta]:
    return list(filter(None, (rule.window_length, as_timedelta(rule.max_age) if rule.max_age else None)))
