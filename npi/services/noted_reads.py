"""Judging a criterion again, reading only the series that have changed."""

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

from npi.model.evidence import Record, Selection, Series, Subject, Tally
from npi.store.results import StoredEvidence

FOR_EVER = datetime.max.replace(tzinfo=UTC)
_EVER_SINCE = datetime.min.replace(tzinfo=UTC)
_Item = TypeVar("_Item", Record, Tally)


class Answer(NamedTuple):
    """What one series gave. Until it gains a result, any start from `since` to `oldest` gives the same."""

    found: tuple[Any, ...]
    since: datetime
    oldest: datetime


Notes = dict[Hashable, dict[int, Answer]]
"""By question, and then by series."""


@dataclass
class NotedReads:
    """Evidence at the present moment that notes what is read, and answers from earlier notes where it can."""

    evidence: StoredEvidence
    moment: datetime
    earlier: Mapping[Hashable, Mapping[int, Answer]]
    changed: Container[int]
    """The series that may have gained a result since the earlier notes were taken."""
    notes: Notes = field(default_factory=dict)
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


def _by_series(asked: Sequence[int], since: datetime, items: Sequence[_Item]) -> dict[int, Answer]:
    answers = dict.fromkeys(asked, Answer((), since, FOR_EVER))
    for item in items:
        so_far: Answer = answers[item.series.id]
        time = item.time if isinstance(item, Record) else item.first
        answers[item.series.id] = Answer((*so_far.found, item), since, min(so_far.oldest, time))
    return answers
