"""The critical path to the gate, the paths behind it, and the long poles."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from npi.model.dates import date_of
from npi.model.formatting import pluralize
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Value, clip, columns, numbers
from npi.reports.pack.document import Bar, Bars, Gantt, Marker, Span
from npi.reports.text.goals import days_words
from npi.schedule.cpm.near_paths import NearPath, near_paths
from npi.schedule.cpm.schedule import Timing

_MAX_SPANS, _MAX_POLES, _MAX_NEAR_PATHS = 25, 10, 8


def critical_path(facts: Facts) -> Iterator[Part]:
    if not facts.is_open:
        yield f"{facts.gate.phase.name} has exited, so no work leads to it."
        return
    schedule = facts.assessment.schedule
    path = [schedule.timing(node) for node in schedule.path_to(facts.path_goal.node)]
    yield _gantt(facts, path)
    rows = [
        (each.task.title, each.task.owner, each.early_start, each.early_finish, _drag(facts, each.task.id))
        for each in path
    ]
    headings = [
        *columns(("Step", 5.5), ("Owner", 2), ("Start", 1.5), ("Finish", 1.5)),
        *numbers("Drag, days"),
    ]
    note = f"Drag is the working days by which {_end(facts)} comes in if that step takes no time."
    yield FullList("Critical path", headings, rows, note=note)
    yield _near_paths(facts)
    yield from _long_poles(facts)


def _end(facts: Facts) -> str:
    return "the gate" if facts.path_goal.phase else "the finish"


def _drag(facts: Facts, node: str) -> float:
    return float(facts.drag[facts.assessment.schedule.position(node)])


def _gantt(facts: Facts, path: Sequence[Timing]) -> Gantt:
    """A long path is drawn whole, several steps to a bar."""
    *steps, last = path
    size = math.ceil(len(steps) / (_MAX_SPANS - 1)) or 1
    spans = [_span(steps[first : first + size]) for first in range(0, len(steps), size)]
    phase_id = facts.path_goal.phase
    markers = [Marker(label="Status date", day=facts.now.moment.date())]
    if facts.fever and facts.fever.goal.phase == phase_id:
        markers.append(Marker(label="Commitment", day=facts.fever.baseline.terms.commitment))
    elif phase_id and (deadline := facts.gate.phase.deadline):
        markers.append(Marker(label="Deadline", day=date_of(deadline)))
    return Gantt(
        title=f"Critical path to the {facts.path_goal.title}" if phase_id else "Critical path to the finish",
        spans=(*spans, _span([last])),
        markers=tuple(markers),
        note=f"The path has {len(path):,} steps, drawn {size:,} to a bar." if size > 1 else "",
    )


def _span(steps: Sequence[Timing]) -> Span:
    start, finish = min(each.early_start for each in steps), max(each.early_finish for each in steps)
    first, others = steps[0].task, len(steps) - 1
    label = f"{clip(first.title, 45)} and {others:,} more" if others else clip(first.title)
    if start >= finish:
        return Span(label=label, start=start.date(), finish=finish.date(), style="milestone")
    is_work = others or first.is_task
    return Span(label=label, start=start.date(), finish=finish.date(), style="work" if is_work else "wait")


def _near_paths(facts: Facts) -> FullList:
    paths = near_paths(facts.assessment.schedule, facts.path_goal.node, limit=1 + _MAX_NEAR_PATHS)
    rows = [_near_path(facts, each) for each in paths[1:]]  # the first is the critical path
    headings = [*columns(("Path", 6), ("Joins at", 3)), *numbers("Steps", "Float, days")]
    note = f"The nearest {_MAX_NEAR_PATHS} at most. Float is to {_end(facts)}, in working days."
    return FullList("Near-critical paths", headings, rows, f"No other path leads to {_end(facts)}.", note)


def _near_path(facts: Facts, path: NearPath) -> Sequence[Value]:
    def title(node: str) -> str:
        return facts.assessment.schedule.timing(node).task.title

    if len(path.tasks) <= 3:
        words = " → ".join(map(title, path.tasks))
    else:
        first, *between, last = path.tasks
        words = f"{title(first)} → ({pluralize(len(between), 'step')}) → {title(last)}"
    return words, title(path.joins) if path.joins else "", len(path.tasks), path.float_days


def _long_poles(facts: Facts) -> Iterator[Part]:
    tasks, drag = facts.assessment.schedule.tasks, facts.drag
    poles = sorted(np.flatnonzero(drag > 0).tolist(), key=lambda n: -drag[n])
    if not poles:
        yield f"There is no long pole: shortening any one step leaves {_end(facts)} where it is."
        return
    bars = (
        Bar(label=clip(tasks[n].title), value=drag[n], text=days_words(drag[n])) for n in poles[:_MAX_POLES]
    )
    note = ""
    if len(poles) > _MAX_POLES:
        note = f'The longest {_MAX_POLES} of {len(poles):,}: see the workbook\'s sheet "Long poles".'
    yield Bars(title="Long poles: drag in working days", bars=tuple(bars), note=note)
    rows = [(tasks[n].title, tasks[n].owner, float(drag[n])) for n in poles]
    yield FullList("Long poles", [*columns(("Step", 6), ("Owner", 2)), *numbers("Drag, days")], rows, limit=0)


def all_tasks(facts: Facts) -> FullList:
    schedule = facts.assessment.schedule
    floats = schedule.float_days_to(facts.node).tolist()
    rows = [
        _task_row(schedule.timing(task.id), spare) for task, spare in zip(schedule.tasks, floats, strict=True)
    ]
    names = columns(("Id", 2), ("Name", 6), ("Under", 2), ("Phase", 1), ("Axis", 2), ("Owner", 2))
    dates = columns(("Start", 1.5), ("Finish", 1.5), ("Progress", 1.3))
    return FullList("Schedule", [*names, *dates, *numbers("Float to the gate", "Total float")], rows, limit=0)


def _task_row(timing: Timing, float_to_gate: float) -> Sequence[Value]:
    task = timing.task
    names = (task.id, task.title, task.parent, task.phase, task.axis, task.owner)
    dates = (timing.early_start, timing.early_finish)
    if timing.done:
        return (*names, *dates, "Finished", None, None)
    progress = "Started" if task.actual_start or task.percent_complete else "Open"
    to_gate = float_to_gate if math.isfinite(float_to_gate) else None
    return (*names, *dates, progress, to_gate, timing.total_float_days)
