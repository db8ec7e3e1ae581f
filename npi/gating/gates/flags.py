"""What a gate's reviewers should know, though it does not block."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from npi.model.plan.graph_ids import criterion_node
from npi.model.plan.tasks import Task
from npi.model.program.criteria import Verdict
from npi.model.program.program import Phase, Program

_ENABLEMENT_AXES = {"system-software", "tooling"}
_ENABLEMENT_TAGS = {"enablement", "tooling"}


@dataclass(frozen=True)
class Flag:
    kind: Literal["regression", "enablement", "lapsing_waiver"]
    text: str
    node: str


def is_enablement(task: Task) -> bool:
    """Enablement or tooling work, which should be over before PVT."""
    tags = {tag.casefold() for tag in task.tags}
    return bool(tags & _ENABLEMENT_TAGS) or (task.axis in _ENABLEMENT_AXES and "validation" not in tags)


def regressions(program: Program, exited: Phase, verdicts: Mapping[str, Verdict]) -> Iterator[Flag]:
    for criterion in (each for each in program.criteria if each.phase == exited.id):
        verdict = verdicts[criterion.id]
        if verdict.needs_rework:
            text = f"{criterion.title} has regressed since {exited.name} exited: {verdict.summary}"
            yield Flag("regression", text, criterion_node(criterion.id))


def carried_enablement(program: Program, carried: Sequence[str], into: Phase) -> Iterator[Flag]:
    names = set(carried)
    for task in program.tasks if names else ():
        if task.id in names and task.active and not task.finished and is_enablement(task):
            text = f"Enablement or tooling work was carried into {into.name}: {task.title}"
            yield Flag("enablement", text, task.id)
