"""Criteria's names in place of the ids and keys that verdicts and the ledger use."""

import re
from collections.abc import Iterable, Sequence

from npi.gating.rules.base import MeasuredRule
from npi.gating.verdicts.yields import Failures
from npi.model.evidence.results import Subject
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program


def _subjects_of(criterion: Criterion) -> Sequence[Subject]:
    return criterion.rule.subjects if isinstance(criterion.rule, MeasuredRule) else ()


def without_key(criterion: Criterion, sentence: str) -> str:
    """Beside the criterion's name, a verdict need not give its metric's key, such as `clips_per_s`."""
    match _subjects_of(criterion):
        case [Subject("metric", key)]:
            sentence = sentence.replace(f"No result for {key}", "No result")
            article = "The" if sentence.startswith(key) else "the"
            return sentence.replace(f"{key} is ", f"{article} result is ")
    return sentence


def with_names(program: Program, sentence: str) -> str:
    """The ledger's sentences quote a criterion's id before they quote anything else."""
    titles = {each.id: each.title for each in program.criteria}
    return re.sub(r'"([^"]*)"', lambda found: f'"{titles.get(found[1], found[1])}"', sentence, count=1)


def named_failures(criteria: Iterable[Criterion], failures: Iterable[Failures]) -> list[Failures]:
    """A test that is all that a criterion reads takes that criterion's name."""
    names = {subjects[0].name: each.title for each in criteria if len(subjects := _subjects_of(each)) == 1}
    return [each._replace(test=names.get(each.test, each.test)) for each in failures]
