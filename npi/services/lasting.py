"""Keeping a verdict for as long as judging it again would read the same results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

from npi.gating import verdicts
from npi.gating.case import Case
from npi.gating.counting.scope import reach
from npi.model.criteria import Criterion, Verdict
from npi.model.evidence import Evidence, Record, Selection, Series, Subject
from npi.model.rules import AllPass, Attested
from npi.services.records import Records
from npi.store.heads import any_result_after
from npi.store.results import earliest_since

_FOR_EVER = datetime.max.replace(tzinfo=UTC)


class _Kept(NamedTuple):
    verdict: Verdict
    """Before waivers."""
    subjects: set[Subject]
    """The checks and metrics that were read for it."""
    since: datetime
    until: datetime


class Lasting:
    """One program's verdicts, from one assessment of the present to the next."""

    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._grounds: object = None
        """All but the results that the kept verdicts rest on: settings, withdrawals and builds."""
        self._mark = 0
        """The last batch that they have seen."""

    def judge(self, records: Records) -> None:
        """Gives the records' judge the verdicts that can be kept, judging again only the outdated ones."""
        if any_result_after(records.session, records.program_id, records.moment):
            return  # a result dated ahead may begin to count at any moment
        judge, moment = records.judge(), records.moment
        cases = [(each, judge.case(each)) for each in judge.program.criteria if _can_last(each)]
        self._drop_outdated(records, [case for _, case in cases])
        for criterion, case in cases:
            if criterion.id not in self._kept:
                self._kept[criterion.id] = _judged(case, criterion)
            judge.rulings[criterion.id, moment] = self._kept[criterion.id].verdict

    def _drop_outdated(self, records: Records, cases: Sequence[Case]) -> None:
        evidence, moment = records.evidence, records.moment
        builds = [(case.builds, [since <= moment for since, _ in case.builds.changes]) for case in cases]
        grounds = (records.program.model_copy(update={"tasks": ()}), evidence.withdrawn, builds)
        kept = self._kept if grounds == self._grounds and evidence.mark >= self._mark else {}
        kept = {name: each for name, each in kept.items() if each.since <= moment <= each.until}
        if ran := earliest_since(records.session, records.program_id, self._mark):
            read = {subject for each in kept.values() for subject in each.subjects}
            added_to = {subject for subject in read if evidence.any_since(subject, ran, None)}
            kept = {name: each for name, each in kept.items() if added_to.isdisjoint(each.subjects)}
        self._kept, self._grounds, self._mark = kept, grounds, evidence.mark


def _can_last(criterion: Criterion) -> bool:
    """An all_pass changes only as a result ages out. Other rules that look back change all the time."""
    rule = criterion.rule
    return isinstance(rule, AllPass) or (not isinstance(rule, Attested) and reach(rule) is None)


def _judged(case: Case, criterion: Criterion) -> _Kept:
    read = _NotedReads(case.evidence)
    verdict = verdicts.judge_criterion(replace(case, evidence=cast(Evidence, read)), criterion)
    until = _FOR_EVER
    if isinstance(criterion.rule, AllPass) and (age := reach(criterion.rule)):
        edge = case.moment - age
        oldest = min((time for time in read.times if time >= edge), default=case.moment)
        until = case.moment if read.asked_more else oldest + age
    return _Kept(verdict, read.subjects, case.moment, until)


@dataclass
class _NotedReads:
    """Evidence that notes what was read from it."""

    evidence: Evidence
    subjects: set[Subject] = field(default_factory=set)
    times: list[datetime] = field(default_factory=list)
    asked_more: bool = False
    """Whether anything was read whose times are not noted."""

    def series(self, subject: Subject) -> Sequence[Series]:
        self.subjects.add(subject)
        return self.evidence.series(subject)

    def latest(self, selection: Selection, depth: int = 1) -> Sequence[Record]:
        return self._noted(self.evidence.latest(selection, depth))

    def earliest(self, selection: Selection) -> Sequence[Record]:
        return self._noted(self.evidence.earliest(selection))

    def __getattr__(self, question: str) -> Any:
        self.asked_more = True
        return getattr(self.evidence, question)

    def _noted(self, found: Sequence[Record]) -> Sequence[Record]:
        self.times += (record.time for record in found)
        return found
