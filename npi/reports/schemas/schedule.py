"""Schedules, their explanations and their checks as the JSON that scripts rely on."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

import numpy as np

from npi.model.nodes.milestones import GateNode
from npi.model.nodes.node import nodes_of
from npi.schedule.cpm.schedule import Days, Schedule
from npi.schedule.network.network import ELAPSED_CALENDAR

if TYPE_CHECKING:
    from npi.schedule.checks import Check
    from npi.schedule.explain import Explanation


def schedule_json(schedule: Schedule, to: str | None = None, drag: Days | None = None) -> dict[str, Any]:
    """`to` is the node that the critical path leads to; by default, the finish."""
    own = [task.is_task for task in schedule.tasks]
    gates = [gate.id for gate in nodes_of(schedule.tasks, GateNode)]
    return {
        "start": schedule.start,
        "finish": schedule.finish,
        "duration_days": schedule.duration_days,
        "critical_path": _own_path(schedule, to),
        "tasks": _tasks(schedule, own, drag),
        "links": _links(schedule, own),
    } | ({"gates": [_gate(schedule, gate) for gate in gates]} if gates else {})


def _own_path(schedule: Schedule, to: str | None) -> list[str]:
    return [node for node in schedule.path_to(to) if schedule.task(node).is_task]


def _tasks(schedule: Schedule, own: list[bool], drag: Days | None) -> list[dict[str, Any]]:
    """Built from whole columns, which is ten times faster than task by task."""
    dates = (walls.astype("datetime64[m]") for walls in schedule.dates)
    floats = schedule.total_float_days, schedule.free_float_days
    columns = (column.tolist() for column in (schedule.network.summary, *dates, *floats, schedule.critical))
    rows = [
        {
            "id": task.id,
            "name": task.name or task.id,
            "summary": summary,
            "early_start": start,
            "early_finish": finish,
            "late_start": late_start,
            "late_finish": late_finish,
            "total_float_days": total,
            "free_float_days": free,
            "critical": critical,
        }
        for task, summary, start, finish, late_start, late_finish, total, free, critical in zip(
            schedule.tasks, *columns, strict=True
        )
    ]
    if drag is not None:
        for row, days in zip(rows, drag.tolist(), strict=True):
            row["drag_days"] = days
    return list(compress(rows, own))


def _links(schedule: Schedule, own: list[bool]) -> list[dict[str, Any]]:
    network = schedule.network
    declared = network.edges.where(network.edges.link >= 0)
    driving, lag_days = schedule.driving.declared, np.zeros(len(schedule.driving.declared))
    per_day = np.where(declared.lag_calendar == ELAPSED_CALENDAR, 1440, network.plan.minutes_per_day)
    lag_days[declared.link] = declared.lag / per_day
    counts = np.diff(network.first_link)
    links = chain.from_iterable(task.after for task in schedule.tasks)
    holders = np.array([task.id for task in schedule.tasks], dtype=object).repeat(counts)
    rows = zip(links, holders.tolist(), lag_days.tolist(), driving.tolist(), strict=True)
    return [
        {"from": link.predecessor, "to": holder, "type": link.type, "lag_days": lag, "driving": drives}
        for link, holder, lag, drives in compress(rows, np.repeat(own, counts).tolist())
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
    figures = {key: value for key, value in timing._asdict().items() if key != "task"}
    causes = {
        key: list(map(asdict, getattr(explanation, key))) for key in ("causes", "calendar", "others", "late")
    }
    return {"id": timing.task.id, "name": timing.task.title, **figures, **causes, "path": explanation.path}


def checks_json(checks: Sequence["Check"]) -> dict[str, Any]:
    return {"checks": [asdict(check) for check in checks]}
