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
    kind: Literal[
        "eased", "removed", "typed_in", "regression", "never_passed", "enablement", "lapsing_waiver"
    ]
    text: str
    node: str


HOW_GREEN = ("eased", "removed", "typed_in")
"""The kinds of flag that say how one person turned a criterion green."""


@dataclass(frozen=True)
class GateHistory:
    """What earlier revisions and batches say about the gates."""

    flags: tuple[tuple[str, Flag], ...] = ()
    """Each with the id of its gate's phase."""
    unjudged_at_exit: tuple[str, ...] = ()
    """The criteria of exited gates that the exit did not judge on their present terms."""


NO_HISTORY = GateHistory()


def is_enablement(task: Task) -> bool:
    """Enablement or tooling work, which should be over before PVT."""
    tags = {tag.casefold() for tag in task.tags}
    return bool(tags & _ENABLEMENT_TAGS) or (task.axis in _ENABLEMENT_AXES and "validation" not in tags)


def regressions(
    program: Program, exited: Phase, verdicts: Mapping[str, Verdict], unjudged: Sequence[str]
) -> Iterator[Flag]:
    for criterion in (each for each in program.criteria if each.phase == exited.id):
        verdict = verdicts[criterion.id]
        if verdict.needs_rework and criterion.id in unjudged:
            text = f"{criterion.title} never passed: {exited.name} exited without it. {verdict.summary}"
            yield Flag("never_passed", text, criterion_node(criterion.id))
        elif verdict.needs_rework:
            text = f"{criterion.title} has regressed since {exited.name} exited: {verdict.summary}"
            yield Flag("regression", text, criterion_node(criterion.id))


def carried_enablement(program: Program, carried: Sequence[str], into: Phase) -> Iterator[Flag]:
    names = set(carried)
    for task in program.tasks if names else ():
        if task.id in names and task.active and not task.finished and is_enablement(task):
            text = f"Enablement or tooling work was carried into {into.name}: {task.title}"
            yield Flag("enablement", text, task.id)
