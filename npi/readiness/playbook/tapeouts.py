"""Tape-outs wait on their own work and not on gates, and performance is known before the PVT tape-out."""

from collections.abc import Iterator
from itertools import pairwise

from npi.model.formatting import format_date, pluralize
from npi.model.plan.graph_ids import criterion_node, gate_node
from npi.model.plan.tasks import Task
from npi.readiness.playbook.findings import Audit, Finding, Practice, Work
from npi.readiness.playbook.gate_waits import GateWait, affordable_trials, gate_waits, unlinked

_DECOUPLED = Practice(
    "decoupled-tapeouts",
    "Tape-outs are decoupled from gates",
    "Let it wait for its own tasks and criteria, or for the hardware axis's exit.",
)
_EARLY_PERFORMANCE = Practice(
    "performance-before-tapeout",
    "Performance is validated before the PVT tape-out",
    "Run it on DVT hardware, while the design can still change.",
)
_MARK_TAPEOUTS = "Set the kind of each tape-out to `tapeout`."


def decoupled_tapeouts(work: Work) -> Audit:
    if not work.tapeouts:
        return _DECOUPLED.not_checked("The plan has no tape-out.", _MARK_TAPEOUTS)
    held = [(tapeout, *waiting) for tapeout in work.tapeouts if (waiting := _waiting(work, tapeout))]
    trials = affordable_trials(work.schedule)
    return _DECOUPLED.judged(
        (_held_finding(work, *each, with_gain=number < trials) for number, each in enumerate(held)),
        f"The plan ties {pluralize(len(held), 'tape-out')} to a gate.",
        "No tape-out waits on a gate.",
    )


def _waiting(work: Work, tapeout: Task) -> tuple[Task, list[GateWait]] | None:
    """The tape-out if it follows a gate, or else the task on its driving path that follows one.

    Design work rightly follows Development Approval, so on the path only the validation gates count.
    """
    schedule = work.schedule
    if waits := gate_waits(schedule, tapeout, {gate_node(gate.phase.id) for gate in work.gates}):
        return tapeout, waits
    validation = {gate_node(gate.phase.id) for name in ("evt", "dvt", "pvt") for gate in work.phases(name)}
    for before, after in reversed(list(pairwise(schedule.path_to(tapeout.id)))):
        task = schedule.task(after)
        if before in validation and (waits := gate_waits(schedule, task, [before])):
            return task, waits
    return None


def _held_finding(
    work: Work, tapeout: Task, waiting: Task, waits: list[GateWait], with_gain: bool
) -> Finding:
    schedule, days = work.schedule, None
    gate = schedule.task(waits[0].link.predecessor)
    text = f"{tapeout.title} {'waited' if tapeout.finished else 'waits'} for the {gate.title}"
    if waiting is not tapeout:
        text += f", through {waiting.title}"
    if with_gain and not tapeout.finished:
        freed = unlinked(schedule, {waiting.id: waits}).finish_of(tapeout.id)
        days = schedule.days_between(freed, schedule.finish_of(tapeout.id))
        if days > 0:
            text += f"; without that it could be on {format_date(freed)}"
    return Finding(tapeout.id, text, days)


def early_performance(work: Work) -> Audit:
    if (tapeout := work.pvt_tapeout) is None:
        return _EARLY_PERFORMANCE.not_checked("The plan has no PVT tape-out.", _MARK_TAPEOUTS)
    criteria = work.assessment.program.criteria
    nodes = [task.id for task in work.tasks if work.is_performance(task)]
    nodes += [criterion_node(criterion.id) for criterion in criteria if work.is_performance(criterion)]
    if not nodes:
        return _EARLY_PERFORMANCE.not_checked(
            "Nothing is marked as performance validation.", "Tag such work `performance`."
        )
    late = list(_late_performance(work, tapeout, nodes))
    when = f"{tapeout.title} ({format_date(work.schedule.finish_of(tapeout.id))})"
    failure = f"Performance validation after {when}: {len(late):,} of {len(nodes):,}."
    return _EARLY_PERFORMANCE.judged(late, failure, f"All performance validation lands by {when}.")


def _late_performance(work: Work, tapeout: Task, nodes: list[str]) -> Iterator[Finding]:
    schedule, unestimated = work.schedule, work.assessment.graph.unestimated
    taped_out = schedule.finish_of(tapeout.id)
    for timing in map(schedule.timing, nodes):
        node, days = timing.task, schedule.days_between(taped_out, timing.early_finish)
        if node.id in unestimated:
            yield Finding(node.id, f"{unestimated[node.id]}, so it may land after the tape-out")
        elif days > 0:
            yield Finding(
                node.id,
                f"{node.title} {'landed' if timing.done else 'lands'} on {format_date(timing.early_finish)}",
                days,
            )
