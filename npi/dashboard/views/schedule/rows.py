"""From the graph's nodes to the rows of a Gantt chart."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from npi.dashboard import task_lists
from npi.dashboard.charts.gantt import Look, Row
from npi.dashboard.headline import baseline_of
from npi.dashboard.visit import Visit
from npi.model.nodes import gate_node, node_kind
from npi.model.wording import day_count
from npi.schedule.schedule import Schedule, Timing
from npi.schedule.worktime import wall_time
from npi.services.baselines import baseline_status

GROUP_PREFIX = "\x1f"
"""No task's id holds it."""
_KIND_WORDS = {"criterion": "Criterion: ", "veto": "Veto: "}


@dataclass(frozen=True)
class Group:
    phase: str | None
    axis: str | None
    title: str
    nodes: Sequence[str]
    start: datetime
    finish: datetime
    is_gate: bool = False

    @property
    def key(self) -> str:
        return f"{self.phase or ''}:{self.axis or ''}"


Line = tuple[Group, bool] | str
"""A group and whether it is open, or a node."""


def without_pass_throughs(schedule: Schedule, path: Sequence[str]) -> list[str]:
    """Leaves out the axis exits, criteria and sign-offs that take no time."""
    return [
        n
        for n in path
        if node_kind(n) in ("task", "gate", "veto") or schedule.durations[schedule.position(n)]
    ]


def node_rows(visit: Visit, nodes: Sequence[str], critical: bool = False) -> list[Row]:
    schedule, baseline = visit.assessment.schedule, baseline_of(visit)
    then = None
    if baseline:
        held = visit.per_plan(
            ("baseline", baseline.entry.hash),
            lambda: baseline_status(visit.context, visit.program_id, baseline),
        )
        then = held.assessment.schedule
    rows = []
    for timing in map(schedule.timing, nodes):
        task, slack = timing.task, f"{day_count(timing.total_float_days)} of float"
        planned = (
            then.timing(task.id).early_finish
            if then and task.id in then.network.index
            else task.baseline_finish
        )
        rows.append(
            Row(
                task.id,
                _KIND_WORDS.get(node_kind(task.id), "") + task.title,
                _look(timing, critical),
                timing.early_start,
                timing.early_finish,
                " · ".join(filter(None, (task.owner, "" if timing.done or critical else slack))),
                None if timing.done or critical else timing.late_finish,
                planned,
            )
        )
    return rows


def _look(timing: Timing, critical: bool) -> Look:
    kind = node_kind(timing.task.id)
    if kind == "gate" or timing.task.kind == "tapeout":
        return "Gate" if kind == "gate" else "Tape-out"
    if timing.early_start >= timing.early_finish:
        return "Milestone"
    if kind != "task":
        return "Rework, veto or review"
    return "Done" if timing.done else "Critical" if critical or timing.critical else "Has float"


def outline(visit: Visit) -> list[Group]:
    """Each phase's axes and then its gate; last, the tasks with no phase."""
    program, schedule = visit.program, visit.assessment.schedule
    members: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    delays = [
        n for n, task in enumerate(schedule.tasks) if node_kind(task.id) != "task" and schedule.durations[n]
    ]
    for n in sorted((*task_lists.by_start(visit), *delays), key=schedule.dates.early_start.__getitem__):
        members[schedule.tasks[n].phase, schedule.tasks[n].axis].append(n)
    phases = [*((phase.id, f"{phase.name} · ") for phase in program.phases), (None, "No phase · ")]
    axes = [*((axis.id, axis.title) for axis in program.axes), (None, "No axis")]
    groups = []
    for phase, prefix in phases:
        for axis, title in axes:
            if found := members.get((phase, axis)):
                start, finish = (
                    schedule.dates.early_start[found].min(),
                    schedule.dates.early_finish[found].max(),
                )
                nodes = [schedule.tasks[n].id for n in found]
                groups.append(Group(phase, axis, prefix + title, nodes, wall_time(start), wall_time(finish)))
        if phase:
            when = schedule.timing(gate_node(phase)).early_finish
            groups.append(Group(phase, None, "", [gate_node(phase)], when, when, is_gate=True))
    return groups


def outline_lines(groups: Sequence[Group], is_open: Callable[[Group], bool]) -> list[Line]:
    lines: list[Line] = []
    for group in groups:
        if not group.is_gate:
            lines.append((group, is_open(group)))
        if group.is_gate or is_open(group):
            lines += group.nodes
    return lines


def outline_rows(visit: Visit, lines: Sequence[Line]) -> list[Row]:
    nodes = iter(node_rows(visit, [line for line in lines if isinstance(line, str)]))
    return [next(nodes) if isinstance(line, str) else _group_row(*line) for line in lines]


def _group_row(group: Group, is_open: bool) -> Row:
    label = f"{'▼' if is_open else '►'} {group.title} ({len(group.nodes):,})"
    return Row(GROUP_PREFIX + group.key, label, "Group", group.start, group.finish, "Click to open or close")
