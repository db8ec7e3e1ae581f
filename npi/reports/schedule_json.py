"""Schedules, their explanations and their checks as the JSON that scripts rely on."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from npi.model.nodes import node_kind
from npi.schedule.network import ELAPSED_CALENDAR
from npi.schedule.schedule import Days, Schedule

if TYPE_CHECKING:
    from npi.schedule.checks import Check
    from npi.schedule.why import Explanation

_TASK_KEYS = (
    "id",
    "name",
    "summary",
    "early_start",
    "early_finish",
    "late_start",
    "late_finish",
    "total_float_days",
    "free_float_days",
    "critical",
    "drag_days",
)


def schedule_json(schedule: Schedule, to: str | None = None, drag: Days | None = None) -> dict[str, Any]:
    """`to` is the node that the critical path leads to; by default, the finish."""
    kinds = [node_kind(task.id) for task in schedule.tasks]
    own = [kind == "task" for kind in kinds]
    gates = [task.id for task, kind in zip(schedule.tasks, kinds, strict=True) if kind == "gate"]
    return {
        "start": schedule.start,
        "finish": schedule.finish,
        "duration_days": schedule.duration_days,
        "critical_path": _own_path(schedule, to),
        "tasks": _tasks(schedule, own, drag),
        "links": _links(schedule, own),
    } | ({"gates": [_gate(schedule, gate) for gate in gates]} if gates else {})


def _own_path(schedule: Schedule, to: str | None) -> list[str]:
    return [node for node in schedule.path_to(to) if node_kind(node) == "task"]


def _tasks(schedule: Schedule, own: list[bool], drag: Days | None) -> list[dict[str, Any]]:
    """Built from whole columns, which is ten times faster than task by task."""
    columns = [
        [task.id for task in schedule.tasks],
        [task.title for task in schedule.tasks],
        schedule.network.summary.tolist(),
        *(walls.astype("datetime64[m]").tolist() for walls in schedule.dates),
        schedule.total_float_days.tolist(),
        schedule.free_float_days.tolist(),
        schedule.critical.tolist(),
        *([] if drag is None else [drag.tolist()]),
    ]
    rows = zip(*columns, strict=True)
    return [dict(zip(_TASK_KEYS, row, strict=False)) for row, listed in zip(rows, own, strict=True) if listed]


def _links(schedule: Schedule, own: list[bool]) -> list[dict[str, Any]]:
    network = schedule.network
    declared = network.edges.where(network.edges.link >= 0)
    driving, lag_days = schedule.driving.declared, np.zeros(len(schedule.driving.declared))
    per_day = np.where(declared.lag_calendar == ELAPSED_CALENDAR, 1440, network.plan.minutes_per_day)
    lag_days[declared.link] = declared.lag / per_day
    figures = zip(lag_days.tolist(), driving.tolist(), strict=True)
    return [
        {"from": link.predecessor, "to": task.id, "type": link.type, "lag_days": lag, "driving": drives}
        for task, listed in zip(schedule.tasks, own, strict=True)
        for link, (lag, drives) in zip(task.after, figures, strict=False)
        if listed
    ]


def _gate(schedule: Schedule, node: str) -> dict[str, Any]:
    timing = schedule.timing(node)
    return {
        "phase": timing.task.phase,
        "forecast": timing.early_finish,
        "total_float_days": timing.total_float_days,
        "critical_path": _own_path(schedule, node),
    }


def explanation_json(explanation: "Explanation") -> dict[str, Any]:
    timing = explanation.timing
    figures = {key: value for key, value in timing._asdict().items() if key in _TASK_KEYS}
    causes = {
        key: list(map(asdict, getattr(explanation, key))) for key in ("causes", "calendar", "others", "late")
    }
    return {"id": timing.task.id, "name": timing.task.title, **figures, **causes, "path": explanation.path}


def checks_json(checks: Sequence["Check"]) -> dict[str, Any]:
    return {"checks": [asdict(check) for check in checks]}
