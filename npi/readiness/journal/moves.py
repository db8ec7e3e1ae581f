"""How far each date with servers moved between two assessments."""

from datetime import datetime

from npi.model.journal import FINISH, Subject
from npi.model.nodes.node import Node
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.tasks import Task
from npi.readiness.assessment import Assessment


def dates_of(assessment: Assessment) -> dict[str, datetime]:
    """By phase. A gate that was declared closed has no forecast."""
    schedule = assessment.with_servers.schedule
    phases = (gate.phase.id for gate in assessment.evaluation.gates if not gate.declared)
    return {phase: schedule.finish_of(gate_node(phase)) for phase in phases} | {FINISH: schedule.finish}


def moves_of(before: Assessment, after: Assessment) -> dict[str, int]:
    """Working minutes, for the dates that both have and that moved."""
    old = dates_of(before)
    changed = ((phase, new) for phase, new in dates_of(after).items() if old.get(phase, new) != new)
    return {phase: moved for phase, new in changed if (moved := minutes_between(after, old[phase], new))}


def minutes_between(assessment: Assessment, start: datetime, end: datetime) -> int:
    return round(assessment.schedule.days_between(start, end) * assessment.program.minutes_per_day)


def driving_path(assessment: Assessment, phase_id: str) -> list[str]:
    return assessment.with_servers.schedule.path_to(gate_node(phase_id) if phase_id else None)


def subject_of(assessment: Assessment, task: Task, cause: str) -> Subject:
    """Without an owner of its own, it belongs to its axis's owners. A gate belongs to the TPMs."""
    program = assessment.program
    axis = (name for axis in program.axes if axis.id == task.axis for name in axis.owners)
    owners = program.tpms if task.phase and task.id == gate_node(task.phase) else axis
    title = task.slip_title if isinstance(task, Node) else task.title
    return Subject(task.id, title, task.owner or task.supplier or ", ".join(owners), cause)
