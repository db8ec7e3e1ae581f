"""From the graph's nodes to the rows of a Gantt chart."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from npi.dashboard.charts.gantt import Look, Row
from npi.dashboard.components import task_lists
from npi.dashboard.components.headline import baseline_of
from npi.dashboard.components.layout import updating_note
from npi.dashboard.context import PageContext
from npi.model.formatting import format_days
from npi.model.nodes.milestones import GateNode
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.worktime import wall_time
from npi.schedule.cpm.schedule import Schedule, Timing
from npi.services.figures.catalog import BASELINE_DATES

GROUP_PREFIX = "\x1f"
"""Marks the id of a group's row. It is a control character, which no task's id can hold."""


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
    return [n for n in path if schedule.task(n).always_shown or schedule.durations[schedule.position(n)]]


def node_rows(page: PageContext, nodes: Sequence[str], critical: bool = False) -> list[Row]:
    """`critical` says that the nodes are a critical path, whatever their float to the plan's finish."""
    baselined = _baseline_finishes(page)
    return [_node_row(page.assessment.schedule.timing(node), baselined, critical) for node in nodes]


def _baseline_finishes(page: PageContext) -> Mapping[str, datetime]:
    if not (baseline := baseline_of(page)):
        return {}
    dates = page.figure(BASELINE_DATES).value
    if dates and dates.entry == baseline.entry.hash:  # a baseline's dates never change
        return dates.finishes
    updating_note("The baseline's dates are being worked out.")
    return {}


def _node_row(timing: Timing, baselined: Mapping[str, datetime], critical: bool) -> Row:
    task, shows_float = timing.task, not (timing.done or critical)
    slack = f"{format_days(timing.total_float_days)} of float" if shows_float else ""
    return Row(
        id=task.id,
        label=task.label_prefix + task.title,
        look=_look(timing, critical),
        start=timing.early_start,
        finish=timing.early_finish,
        note=" · ".join(filter(None, (task.owner, slack))),
        float_until=timing.late_finish if shows_float else None,
        baseline_finish=baselined.get(task.id, task.baseline_finish),
    )


def _look(timing: Timing, critical: bool) -> Look:
    if isinstance(timing.task, GateNode):
        return "Gate"
    if timing.task.kind == "tapeout":
        return "Tape-out"
    if timing.early_start >= timing.early_finish:
        return "Milestone"
    if not timing.task.is_task:
        return "Rework, bug, veto or review"
    if timing.done:
        return "Done"
    return "Critical" if critical or timing.critical else "Has float"


def outline(page: PageContext) -> list[Group]:
    """Each phase's axes and then its gate; last, the tasks with no phase."""
    program, schedule = page.program, page.assessment.schedule
    members: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    delays = [n for n, task in enumerate(schedule.tasks) if not task.is_task and schedule.durations[n]]
    for n in sorted((*task_lists.by_start(page), *delays), key=schedule.dates.early_start.__getitem__):
        members[schedule.tasks[n].phase, schedule.tasks[n].axis].append(n)
    phases = [*((phase.id, f"{phase.name} · ") for phase in program.phases), (None, "No phase · ")]
    axes = [*((axis.id, axis.title) for axis in program.axes), (None, "No axis")]
    groups = []
    for phase, prefix in phases:
        for axis, title in axes:
            if found := members.get((phase, axis)):
                start = schedule.dates.early_start[found].min()
                finish = schedule.dates.early_finish[found].max()
                nodes = [schedule.tasks[n].id for n in found]
                groups.append(Group(phase, axis, prefix + title, nodes, wall_time(start), wall_time(finish)))
        if phase:
            when = schedule.finish_of(gate_node(phase))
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


def outline_rows(page: PageContext, lines: Sequence[Line]) -> list[Row]:
    nodes = iter(node_rows(page, [line for line in lines if isinstance(line, str)]))
    return [next(nodes) if isinstance(line, str) else _group_row(*line) for line in lines]


def _group_row(group: Group, is_open: bool) -> Row:
    label = f"{'▼' if is_open else '►'} {group.title} ({len(group.nodes):,})"
    return Row(GROUP_PREFIX + group.key, label, "Group", group.start, group.finish, "Click to open or close")
