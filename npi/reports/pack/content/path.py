"""The critical path to the gate, the paths behind it, and the long poles."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from npi.model.moments import date_of
from npi.model.nodes import node_kind
from npi.model.wording import count
from npi.reports.goal_words import days_words
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import Part, Value, WholeList, clip, columns, numbers
from npi.reports.pack.document import Bar, Bars, Gantt, Marker, Span
from npi.schedule.near_paths import NearPath, near_paths
from npi.schedule.schedule import Timing

_MOST_SPANS, _MOST_POLES, _MOST_NEAR_PATHS = 25, 10, 8


def critical_path(facts: Facts) -> Iterator[Part]:
    if not facts.is_open:
        yield f"{facts.gate.phase.name} has exited, so no work leads to it."
        return
    schedule = facts.assessment.schedule
    path = [schedule.timing(node) for node in facts.assessment.path_to(facts.gate.phase.id)]
    yield _gantt(facts, path)
    rows = [
        (each.task.title, each.task.owner, each.early_start, each.early_finish, _drag(facts, each.task.id))
        for each in path
    ]
    headings = [
        *columns(("Step", 5.5), ("Owner", 2), ("Start", 1.5), ("Finish", 1.5)),
        *numbers("Drag, days"),
    ]
    note = "Drag is the working days by which the gate comes in if that step takes no time."
    yield WholeList("Critical path", headings, rows, note=note)
    yield _near_paths(facts)
    yield from _long_poles(facts)


def _drag(facts: Facts, node: str) -> float:
    return float(facts.drag[facts.assessment.schedule.position(node)])


def _gantt(facts: Facts, path: Sequence[Timing]) -> Gantt:
    """A long path is drawn whole, several steps to a bar."""
    *steps, gate = path
    size = math.ceil(len(steps) / (_MOST_SPANS - 1)) or 1
    spans = [_span(steps[first : first + size]) for first in range(0, len(steps), size)]
    markers = [Marker(label="Status date", day=facts.now.moment.date())]
    if facts.fever and facts.fever.goal.phase == facts.gate.phase.id:
        markers.append(Marker(label="Commitment", day=facts.fever.baseline.terms.commitment))
    elif deadline := facts.gate.phase.deadline:
        markers.append(Marker(label="Deadline", day=date_of(deadline)))
    return Gantt(
        title=f"Critical path to the {facts.gate.phase.name} gate",
        spans=(*spans, _span([gate])),
        markers=tuple(markers),
        note=f"The path has {len(path):,} steps, drawn {size:,} to a bar." * (size > 1),
    )


def _span(steps: Sequence[Timing]) -> Span:
    start, finish = min(each.early_start for each in steps), max(each.early_finish for each in steps)
    first, more = steps[0].task, f" and {len(steps) - 1:,} more" * (len(steps) > 1)
    return Span(
        label=clip(first.title, 45) + more if more else clip(first.title),
        start=start.date(),
        finish=finish.date(),
        style="milestone" if start >= finish else "work" if more or node_kind(first.id) == "task" else "wait",
    )


def _near_paths(facts: Facts) -> WholeList:
    rows = [
        _near_path(facts, each)
        for each in near_paths(facts.assessment.schedule, facts.node, most=1 + _MOST_NEAR_PATHS)[1:]
    ]
    headings = [*columns(("Path", 6), ("Joins at", 3)), *numbers("Steps", "Float, days")]
    note = f"The nearest {_MOST_NEAR_PATHS} at most. Float is to this gate, in working days."
    return WholeList("Near-critical paths", headings, rows, "No other path leads to the gate.", note)


def _near_path(facts: Facts, path: NearPath) -> Sequence[Value]:
    def title(node: str) -> str:
        return facts.assessment.schedule.timing(node).task.title

    ends = path.tasks if len(path.tasks) <= 3 else (path.tasks[0], None, path.tasks[-1])
    words = " → ".join(title(node) if node else f"({count(len(path.tasks) - 2, 'step')})" for node in ends)
    return words, title(path.joins) if path.joins else "", len(path.tasks), path.float_days


def _long_poles(facts: Facts) -> Iterator[Part]:
    tasks, drag = facts.assessment.schedule.tasks, facts.drag
    poles = sorted(np.flatnonzero(drag > 0).tolist(), key=lambda n: -drag[n])
    if not poles:
        yield "There is no long pole: shortening any one step leaves the gate where it is."
        return
    bars = (
        Bar(label=clip(tasks[n].title), value=drag[n], text=days_words(drag[n])) for n in poles[:_MOST_POLES]
    )
    note = f'The longest {_MOST_POLES} of {len(poles):,}: see the workbook\'s sheet "Long poles".'
    yield Bars(
        title="Long poles: drag in working days", bars=tuple(bars), note=note * (len(poles) > _MOST_POLES)
    )
    rows = [(tasks[n].title, tasks[n].owner, float(drag[n])) for n in poles]
    yield WholeList("Long poles", [*columns(("Step", 6), ("Owner", 2)), *numbers("Drag, days")], rows, most=0)


def all_tasks(facts: Facts) -> WholeList:
    schedule = facts.assessment.schedule
    floats = schedule.float_days_to(facts.node).tolist()
    rows = [
        _task_row(schedule.timing(task.id), spare) for task, spare in zip(schedule.tasks, floats, strict=True)
    ]
    names = columns(("Id", 2), ("Name", 6), ("Under", 2), ("Phase", 1), ("Axis", 2), ("Owner", 2))
    dates = columns(("Start", 1.5), ("Finish", 1.5), ("Progress", 1.3))
    return WholeList("Schedule", [*names, *dates, *numbers("Float to the gate", "Total float")], rows, most=0)


def _task_row(timing: Timing, float_to_gate: float) -> Sequence[Value]:
    task = timing.task
    progress = (
        "Finished" if timing.done else "Started" if task.actual_start or task.percent_complete else "Open"
    )
    floats = (float_to_gate if math.isfinite(float_to_gate) else None, timing.total_float_days)
    return (
        *(task.id, task.title, task.parent, task.phase, task.axis, task.owner),
        *(timing.early_start, timing.early_finish, progress),
        *((None, None) if timing.done else floats),
    )
