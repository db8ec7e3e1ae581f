"""What a gate's reviewers should know, though it does not block."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from npi.model.formatting import format_age, format_date, truncated_list
from npi.model.plan.graph_ids import criterion_node, gate_node
from npi.model.plan.tasks import Task
from npi.model.program.criteria import Verdict
from npi.model.program.program import Phase, Program

_ENABLEMENT_AXES = {"system-software", "tooling"}
_ENABLEMENT_TAGS = {"enablement", "tooling"}


@dataclass(frozen=True)
class Flag:
    kind: Literal[
        "eased",
        "removed",
        "typed_in",
        "bug_eased",
        "late_failure",
        "restored",
        "regression",
        "never_passed",
        "enablement",
        "lapsing_waiver",
    ]
    text: str
    node: str


HOW_GREEN = ("eased", "removed", "typed_in", "bug_eased")
"""The kinds of flag that say how one person turned a criterion green."""


@dataclass(frozen=True)
class GateHistory:
    """What earlier revisions and batches say about the gates."""

    flags: tuple[tuple[str, Flag], ...] = ()
    """Each with the id of its gate's phase."""
    unjudged_at_exit: tuple[str, ...] = ()
    """The criteria of exited gates that the exit did not judge on their present terms."""
    restored: tuple[datetime, datetime] | None = None
    """When the backup that this store came from was made, and when it was restored."""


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


def late_failures(
    program: Program, verdicts: Mapping[str, Verdict], gate: Phase, first: bool
) -> Iterator[Flag]:
    """The first open gate also gets those of the phases that have exited."""
    phases = {each.id for each in program.phases[: program.phases.index(gate)] if first} | {gate.id}
    for criterion in program.criteria:
        if criterion.phase in phases and (late := verdicts[criterion.id].late_failure):
            where = f" of {truncated_list(late.nodes)}" if late.nodes else ""
            text = (
                f"{criterion.title}: A failure{where} came in batch {late.batch}, after the pass that "
                f"clears it. It is dated {_local(program, late.time)}, so the clock may have been behind"
            )
            yield Flag("late_failure", text, criterion_node(criterion.id))


def restored_store(program: Program, backup: datetime, restored: datetime, gate: Phase) -> Flag:
    text = (
        f"This store was restored on {_local(program, restored)} from a backup that was "
        f"{format_age(restored - backup)} old. Results, vetoes and decisions after {_local(program, backup)} "
        "may be missing"
    )
    return Flag("restored", text, gate_node(gate.id))


def _local(program: Program, moment: datetime) -> str:
    local = moment.astimezone(program.zone)
    return f"{format_date(local)} at {local:%H:%M}"


def carried_enablement(program: Program, carried: Sequence[str], into: Phase) -> Iterator[Flag]:
    names = set(carried)
    for task in program.tasks if names else ():
        if task.id in names and task.active and not task.finished and is_enablement(task):
            text = f"Enablement or tooling work was carried into {into.name}: {task.title}"
            yield Flag("enablement", text, task.id)
