"""A schedule, why a task has its dates, and the plan checks.

Tasks and links are typed dicts that are not validated, since there may be 50,000.
"""

from itertools import chain, compress
from typing import Any, NotRequired

import numpy as np
from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from npi.model.nodes.milestones import GateNode
from npi.model.nodes.node import nodes_of
from npi.model.plan.staffing import ELAPSED_CALENDAR
from npi.reports.schemas.base import LocalTime, Number, Schema, TaskJson, at
from npi.schedule.checks import Check
from npi.schedule.cpm.schedule import Days, Schedule
from npi.schedule.explain.cause import Cause


class TimingJson(TypedDict):
    id: str
    name: str
    summary: bool
    early_start: LocalTime
    early_finish: LocalTime
    late_start: LocalTime
    late_finish: LocalTime
    total_float_days: float
    free_float_days: float
    critical: bool
    drag_days: NotRequired[float]


LinkJson = TypedDict("LinkJson", {"from": str, "to": str, "type": str, "lag_days": float, "driving": bool})


class GatePathJson(Schema):
    phase: str = at("task.phase")
    forecast: LocalTime = at("early_finish")
    total_float_days: Number
    critical_path: list[str]


class ScheduleJson(Schema):
    """`gates` is absent if the plan has none."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    start: LocalTime
    finish: LocalTime
    duration_days: Number
    critical_path: list[str]
    tasks: list[TimingJson]
    links: list[LinkJson]
    gates: list[GatePathJson] = Field(default_factory=list)

    def plain(self) -> dict[str, Any]:
        return {key: value for key, value in self if key != "gates" or value}


def schedule_json(schedule: Schedule, to: str | None = None, drag: Days | None = None) -> ScheduleJson:
    """`to` is the node that the critical path leads to; by default, the finish."""
    own = [task.is_task for task in schedule.tasks]
    gates = [gate.id for gate in nodes_of(schedule.tasks, GateNode)]
    return ScheduleJson.model_construct(
        start=schedule.start,
        finish=schedule.finish,
        duration_days=schedule.duration_days,
        critical_path=_own_path(schedule, to),
        tasks=_tasks(schedule, own, drag),
        links=_links(schedule, own),
        gates=[GatePathJson.of(schedule.timing(g), critical_path=_own_path(schedule, g)) for g in gates],
    )


def _own_path(schedule: Schedule, to: str | None) -> list[str]:
    return [node for node in schedule.path_to(to) if schedule.task(node).is_task]


def _tasks(schedule: Schedule, own: list[bool], drag: Days | None) -> list[TimingJson]:
    """Built from whole columns, which is ten times faster than task by task."""
    dates = (walls.astype("datetime64[m]") for walls in schedule.dates)
    floats = schedule.total_float_days, schedule.free_float_days
    columns = (column.tolist() for column in (schedule.network.summary, *dates, *floats, schedule.critical))
    rows: list[TimingJson] = [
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


def _links(schedule: Schedule, own: list[bool]) -> list[LinkJson]:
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


class ExplanationJson(TaskJson):
    summary: bool
    early_start: LocalTime
    early_finish: LocalTime
    late_start: LocalTime
    late_finish: LocalTime
    total_float_days: Number
    free_float_days: Number
    critical: bool
    done: bool
    causes: list[Cause]
    calendar: list[Cause]
    others: list[Cause]
    late: list[Cause]
    path: list[str]


class WhyJson(ExplanationJson):
    with_servers: ExplanationJson | None
    """Null unless a wait for servers moves it."""


class ChecksJson(Schema):
    checks: list[Check]
