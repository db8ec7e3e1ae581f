"""Whether each open gate is on track, and what is overdue. A gate can be on track long before it is ready."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import numpy as np

from npi.gating.gates.gates import Gate
from npi.gating.gates.inbox import Todo
from npi.model.formatting import format_date, pluralize
from npi.model.nodes.bug import BugNode
from npi.model.nodes.node import Blocker, Node
from npi.model.plan.deliveries import open_ended_text
from npi.model.plan.graph_ids import criterion_node, gate_node, signoff_node, veto_node
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, current_baseline, fever

OutlookState = Literal["on_track", "at_risk", "off_track"]

_REMEDY = "record its progress, or the time that is left"
_MAX_TASKS_NAMED, _MAX_TODOS = 3, 50


@dataclass(frozen=True)
class Outlook:
    state: OutlookState
    reasons: tuple[str, ...] = ()
    """Those that the gate's own blockers do not give."""
    unplanned: bool = False
    """There are no tasks and no criteria, so nothing speaks for the date."""

    @property
    def words(self) -> str:
        return "no plan" if self.unplanned else self.state.replace("_", " ")


def outlook(assessment: Assessment, phase_id: str) -> Outlook | None:
    """By the dates with servers. None for a gate that has exited."""
    gate = assessment.gate(phase_id)
    if gate.state == "exited":
        return None
    if (key := ("outlook", gate.phase.id)) not in assessment.derived:
        assessment.derived[key] = _outlook(assessment.with_servers, gate)
    found: Outlook = assessment.derived[key]
    return found


def due_blockers(assessment: Assessment, gate: Gate) -> list[Blocker]:
    """What people are shown as blockers: all but the criteria that are not due yet."""
    return [blocker for blocker in gate.blockers if blocker.node not in assessment.graph.not_due]


def is_not_due(assessment: Assessment, gate: Gate) -> bool:
    """It is blocked only by criteria that are not due yet, or by the gate before it."""
    others = {gate_node(phase.id) for phase in assessment.program.phases if phase.id != gate.phase.id}
    return bool(gate.blockers) and all(each.node in others for each in due_blockers(assessment, gate))


def _outlook(assessment: Assessment, gate: Gate) -> Outlook:
    baseline = current_baseline(assessment, assessment.evaluation.baselines)
    if baseline and baseline.terms.phase and assessment.gate(baseline.terms.phase).state == "exited":
        baseline = None
    missed = tuple(_missed(assessment, gate, baseline))
    troubles, own = _troubles(assessment, gate), {blocker.node for blocker in gate.blockers}
    own.update(n for n in troubles if assessment.schedule.task(n).promised)  # they are among the overdue
    others = dict.fromkeys(text for node, text in troubles.items() if node not in own)
    reasons = [*_overdue(assessment, gate), *others]
    if missed:
        return Outlook("off_track", (*missed, *reasons))
    if not (assessment.program.tasks or assessment.program.criteria or reasons or troubles):
        return Outlook("at_risk", unplanned=True)
    if baseline and (reading := fever(assessment, baseline)).zone in ("amber", "red"):
        reasons.append(_buffer_text(assessment.program, reading))
    return Outlook("at_risk" if reasons or troubles else "on_track", tuple(reasons))


def _buffer_text(program: Program, reading: Fever) -> str:
    """A review of one gate must not hide that another misses the commitment."""
    text, target, due = f"The buffer is {reading.zone}", reading.goal, reading.baseline.terms.commitment
    if target.unfit_reasons or not _is_after(target.date, program.local(due)):
        return text
    name = target.title if target.phase else "finish"
    return f"{text}, and the {name} is past the commitment of {format_date(due)}"


def _missed(assessment: Assessment, gate: Gate, baseline: Baseline | None) -> Iterator[str]:
    program, forecast = assessment.program, assessment.forecast(gate.phase.id)
    yield from forecast.unfit_reasons[:_MAX_TASKS_NAMED]
    promised = {"deadline": gate.phase.deadline}
    if baseline:
        order = [*(phase.id for phase in program.phases), None]
        if order.index(gate.phase.id) <= order.index(baseline.terms.phase):
            promised["commitment"] = baseline.terms.commitment
    for name, due in promised.items():
        if due and _is_after(forecast.date, program.local(due)):
            yield f"It misses the {name} of {format_date(due)}"


def _is_after(moment: datetime, due: date) -> bool:
    return moment > due if isinstance(due, datetime) else moment.date() > due


def _troubles(assessment: Assessment, gate: Gate) -> dict[str, str]:
    """By node: what leads to the gate and is failed, stale, vetoed, or due with no estimate."""
    evaluation, graph, schedule = assessment.evaluation, assessment.graph, assessment.schedule
    found = {node: why for node, why in graph.unestimated.items() if node not in graph.not_due}
    for criterion in assessment.program.criteria:
        if (state := evaluation.verdicts[criterion.id].state) in ("failed", "stale"):
            fault = "has failed" if state == "failed" else "has stale evidence"
            found[criterion_node(criterion.id)] = f"“{criterion.title}” {fault}"
    for each in (each for each in evaluation.gates if each.state != "exited"):
        for signoff in each.signoffs:
            group, phase = signoff.group, each.phase
            if signoff.state == "vetoed":
                found[veto_node(group.id, phase.id)] = f"{group.title} has vetoed {phase.name}"
            elif signoff.state == "stale":
                found[signoff_node(group.id, phase.id)] = f"{group.title} must approve {phase.name} again"
    found = {
        node: why for node, why in found.items() if not schedule.network.nodes.done[schedule.position(node)]
    }
    leading = assessment.leading_to(gate_node(gate.phase.id), {node: node for node in found})
    return {node: found[node] for node in leading}


def _overdue(assessment: Assessment, gate: Gate) -> Iterator[str]:
    schedule = assessment.schedule
    yield from assessment.overdue_conditions(gate)
    if not schedule.overdue.any():
        return
    floats = schedule.float_days_to(gate_node(gate.phase.id))
    leading = np.flatnonzero(schedule.overdue & np.isfinite(floats))
    first_node = len(assessment.program.tasks)
    bugs = [n for n in leading[leading >= first_node] if isinstance(schedule.tasks[n], BugNode)]
    leading = np.setdiff1d(leading, np.array(bugs, dtype=leading.dtype))  # the graph's reasons name them
    for number in leading[np.argsort(floats[leading], kind="stable")][:_MAX_TASKS_NAMED].tolist():
        yield _overdue_text(schedule.tasks[number])
    if (more := len(leading) - _MAX_TASKS_NAMED) > 0:
        yield pluralize(more, "more task is overdue", "more tasks are overdue")


def _overdue_text(task: Task) -> str:
    if task.promised:
        return open_ended_text(task)
    return task.overdue_text if isinstance(task, Node) else f"{task.title} is overdue"


def overdue_todos(assessment: Assessment, person: str) -> list[Todo]:
    """What has run out of time, and is theirs to finish or to give a new time."""
    schedule, program = assessment.with_servers.schedule, assessment.program
    overdue = (schedule.tasks[number] for number in np.flatnonzero(schedule.overdue).tolist())
    theirs = sorted(
        (task for task in overdue if person in answerers(program, task)), key=lambda task: task.is_task
    )
    todos = [
        Todo(
            "overdue",
            f"{_overdue_text(task)}: {_remedy(task)}.",
            task.phase,
            getattr(task, "group_id", None),
            node=task.id,
        )
        for task in theirs[:_MAX_TODOS]
    ]
    if (more := len(theirs) - _MAX_TODOS) > 0:
        todos.append(Todo("overdue", f"{pluralize(more, 'more task is', 'more tasks are')} overdue."))
    return todos


def _remedy(task: Task) -> str:
    if task.promised:
        return "record its arrival, or a new promised date"
    return task.overdue_remedy if isinstance(task, Node) else _REMEDY


def answerers(program: Program, task: Task) -> tuple[str, ...]:
    """Who is asked about it: its owner, or else its axis's owners, or else the TPMs."""
    if group := getattr(task, "group_id", None):
        return program.group(group).signers or program.tpms
    others = (program.axis(task.axis).owners if task.axis else ()) or program.tpms
    if not task.owner or program.is_supplier(task.owner):
        return others
    # A tracker's assignee may have no account here.
    return (task.owner, *others) if not task.is_task and isinstance(task, BugNode) else (task.owner,)
