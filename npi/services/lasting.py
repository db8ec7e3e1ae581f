"""Keeping a verdict for as long as judging it again would read the same results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple, cast

from npi.gating import verdicts
from npi.gating.case import Case
from npi.gating.counting.scope import reach
from npi.model.criteria import Criterion, Verdict
from npi.model.evidence import Evidence, Series, Subject
from npi.model.marks import INSTANT
from npi.model.rules import AllPass, Attested, MeasuredRule
from npi.services.noted_reads import FOR_EVER, NotedReads, Notes
from npi.services.records import Records
from npi.store.heads import any_result_after
from npi.store.results import StoredEvidence, earliest_since

_MOST_ANSWERS = 200_000
"""Of one program, in about 100 MB. The criteria past it read all their series each time."""


class _Kept(NamedTuple):
    verdict: Verdict
    """Before waivers."""
    subjects: set[Subject]
    """The checks and metrics that were read for it."""
    until: datetime
    notes: Notes


@dataclass(frozen=True)
class _Round:
    """One judging of all criteria."""

    grounds: object
    """All but the results that the verdicts rest on: settings, withdrawals and builds."""
    mark: int
    moment: datetime
    kept: dict[str, _Kept] = field(default_factory=dict)
    series: dict[Subject, Sequence[Series]] = field(default_factory=dict)

    def leads_to(self, later: "_Round") -> bool:
        return self.grounds == later.grounds and self.mark <= later.mark and self.moment <= later.moment


class Lasting:
    """One program's verdicts, from one assessment of the present to the next."""

    def __init__(self) -> None:
        self._last: _Round | None = None

    def judge(self, records: Records) -> None:
        """Gives the records' judge its verdicts, judging again only the outdated ones."""
        judge, evidence, moment = records.judge(), records.evidence, records.moment
        cases = [(each, judge.case(each)) for each in judge.program.criteria]
        builds = [(case.builds, [since <= moment for since, _ in case.builds.changes]) for _, case in cases]
        grounds = (records.program.model_copy(update={"tasks": ()}), evidence.withdrawn, builds)
        now = _Round(grounds, evidence.mark, moment)
        last = self._last if self._last and self._last.leads_to(now) else _Round(grounds, now.mark, moment)
        added_to = _catch_up(evidence, last)
        changed, room = {each.id for series in added_to.values() for each in series}, _MOST_ANSWERS
        for criterion, case in cases:
            if isinstance(criterion.rule, Attested):
                continue
            kept = last.kept.get(criterion.id)
            if kept is None or kept.until < moment or not kept.subjects.isdisjoint(added_to):
                reads = NotedReads(evidence, moment, kept.notes if kept else {}, changed)
                kept = _judged(case, criterion, criterion.rule, reads)
            room -= sum(map(len, kept.notes.values()))
            now.kept[criterion.id] = kept if room >= 0 else kept._replace(notes={})
            now.series.update((subject, evidence.series(subject)) for subject in kept.subjects)
            judge.rulings[criterion.id, moment] = kept.verdict
        self._last = now


def _catch_up(evidence: StoredEvidence, last: _Round) -> Mapping[Subject, Sequence[Series]]:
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


def _judged(case: Case, criterion: Criterion, rule: MeasuredRule, reads: NotedReads) -> _Kept:
    verdict = verdicts.judge_criterion(replace(case, evidence=cast(Evidence, reads)), criterion)
    return _Kept(verdict, reads.subjects, _lasts_until(rule, reads), reads.notes)


def _lasts_until(rule: MeasuredRule, reads: NotedReads) -> datetime:
    """An all_pass changes only as a result ages out. Other rules that look back change all the time."""
    if (age := reach(rule)) is None:
        return FOR_EVER
    if not isinstance(rule, AllPass) or reads.asked_more:
        return reads.moment
    edge = reads.moment - age
    answers = (answer for by_series in reads.notes.values() for answer in by_series.values())
    times = (record.time for answer in answers for record in answer.found)
    return min((time for time in times if time >= edge), default=reads.moment) + age
