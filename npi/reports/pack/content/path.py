"""The critical path to the gate, the paths behind it, and the long poles."""

import math
from collections.abc import Iterator, Sequence

from npi.model.dates import date_of
from npi.model.formatting import format_date, format_days, half_days, pluralize
from npi.model.nodes.node import work_title
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Topic, Value, brief, clip, columns, numbers
from npi.reports.pack.document import Gantt, Marker, Span
from npi.reports.text.goals import days_words
from npi.schedule.cpm.near_paths import NearPath, near_paths
from npi.schedule.cpm.schedule import Timing

_MAX_SPANS, _MAX_NEAR_PATHS = 16, 8
_MAX_NEAR_SHOWN, _MAX_STEPS_ABOVE_NEAR = 2, 7


def critical_path(facts: Facts) -> Topic | None:
    if not facts.is_open:
        return None
    schedule = facts.assessment.schedule
    path = [schedule.timing(node) for node in schedule.path_to(facts.path_goal.node)]
    rows = [
        (each.task.title, each.task.owner, each.early_start, each.early_finish, _drag(facts, each.task.id))
        for each in path
    ]
    headings = [
        *columns(("Step", 5.5), ("Owner", 2), ("Start", 1.5), ("Finish", 1.5)),
        *numbers("Drag, days"),
    ]
    note = f"Drag is the working days by which {_end(facts)} comes in if that step takes no time."
    lists = [FullList("Critical path", headings, rows, note=note, limit=0), _long_poles(facts)]
    if not any(map(_is_step, path)):
        return Topic(f"No open work leads to {_end(facts)}", lists)
    steps = [*filter(_is_step, path[:-1]), path[-1]]
    near = brief(_near_paths(facts), _MAX_NEAR_SHOWN if len(steps) <= _MAX_STEPS_ABOVE_NEAR else 0, "Steps")
    return Topic(_finding(facts), [_gantt(facts, steps), near, *lists])


def _is_step(timing: Timing) -> bool:
    """A node that takes no time only joins the others."""
    return timing.task.is_task or timing.early_start < timing.early_finish


def _finding(facts: Facts) -> str:
    if not (poles := facts.poles):
        return f"Shortening any one step leaves {_end(facts)} where it is"
    title, days = clip(work_title(facts.assessment.schedule.tasks[poles[0]])), float(facts.drag[poles[0]])
    added = format_days(half_days(days) or days, "working")
    return f"The longest pole is “{title}”: it adds {added} to {_end(facts)}"


def _end(facts: Facts) -> str:
    return f"the {facts.name} gate" if facts.path_goal.phase else "the finish"


def _drag(facts: Facts, node: str) -> float:
    return float(facts.drag[facts.assessment.schedule.position(node)])


def _gantt(facts: Facts, path: Sequence[Timing]) -> Gantt:
    """A long path is drawn whole, several steps to a bar."""
    *steps, last = path
    size = math.ceil(len(steps) / (_MAX_SPANS - 1)) or 1
    spans = [_span(facts, steps[first : first + size]) for first in range(0, len(steps), size)]
    phase_id = facts.path_goal.phase
    markers = [Marker(label="Today", day=facts.now.moment.date())]
    if facts.fever and facts.fever.goal.phase == phase_id:
        markers.append(Marker(label="Commitment", day=facts.fever.baseline.terms.commitment))
    elif phase_id and (deadline := facts.gate.phase.deadline):
        markers.append(Marker(label="Deadline", day=date_of(deadline)))
    return Gantt(
        title="",
        spans=(*spans, _span(facts, [last])),
        markers=tuple(markers),
        note=" ".join(_notes(facts, path, size)),
    )


def _notes(facts: Facts, path: Sequence[Timing], size: int) -> Iterator[str]:
    if size > 1:
        yield f"The path has {len(path):,} steps, drawn {size:,} to a bar."
    if any(_drag(facts, each.task.id) for each in path) and size == 1:
        yield f"Drag is the working days by which {_end(facts)} comes in if that step takes no time."
    if facts.assessment.schedule.network.handovers:
        yield "A step may follow another only because it waits for its servers."


def _span(facts: Facts, steps: Sequence[Timing]) -> Span:
    start, finish = min(each.early_start for each in steps), max(each.early_finish for each in steps)
    first, others = steps[0].task, len(steps) - 1
    drag = 0 if others else half_days(_drag(facts, first.id))
    said = (None if others else first.owner, f"drag {days_words(drag)}" if drag else "")
    return Span(
        label=f"{clip(first.title, 40)} and {others:,} more" if others else clip(work_title(first)),
        start=start.date(),
        finish=finish.date(),
        style="milestone" if start >= finish else "work" if others or first.is_task else "wait",
        text=" · ".join(clip(each, 20) for each in said if each) or format_date(finish),
    )


def _near_paths(facts: Facts) -> FullList:
    paths = near_paths(facts.assessment.schedule, facts.path_goal.node, limit=1 + _MAX_NEAR_PATHS)
    rows = [_near_path(facts, each) for each in paths[1:]]  # the first is the critical path
    headings = [*columns(("Path", 6), ("Joins at", 3)), *numbers("Steps", "Float, days")]
    note = f"Float is to {_end(facts)}, in working days."
    if len(rows) == _MAX_NEAR_PATHS:
        note += " Paths with more float are not listed."
    return FullList("Near-critical paths", headings, rows, note=note)


def _near_path(facts: Facts, path: NearPath) -> Sequence[Value]:
    def title(node: str) -> str:
        return facts.assessment.schedule.timing(node).task.title

    work = [node for node in path.tasks if _is_step(facts.assessment.schedule.timing(node))] or path.tasks
    if len(work) <= 2:
        words = " → ".join(map(title, work))
    else:
        first, *between, last = work
        words = f"{title(first)} → ({pluralize(len(between), 'step')}) → {title(last)}"
    return words, title(path.joins) if path.joins else "", len(path.tasks), path.float_days


def _long_poles(facts: Facts) -> FullList:
    tasks = facts.assessment.schedule.tasks
    rows = [(work_title(tasks[n]), tasks[n].owner, float(facts.drag[n])) for n in facts.poles]
    return FullList(
        "Long poles", [*columns(("Step", 6), ("Owner", 2)), *numbers("Drag, days")], rows, limit=0
    )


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
