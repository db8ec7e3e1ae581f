"""Levelled dates, and demand for servers."""

from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator

from npi.model.plan.worktime import wall_time
from npi.readiness.goals import goal, open_phases
from npi.readiness.servers import LevelledProgram, ServerOutlook
from npi.reports.schemas.base import LocalTime, Number, Schema, TaskJson, at
from npi.reports.schemas.buffer import GoalJson
from npi.schedule.levelling.level import Levelled


class LevelledGateJson(GoalJson):
    unlevelled: LocalTime


class LevelledTaskJson(Schema):
    id: str
    name: str
    summary: bool
    start_day: Number
    finish_day: Number
    delay_days: Number
    start: Annotated[datetime, BeforeValidator(wall_time)]
    finish: Annotated[datetime, BeforeValidator(wall_time)]


class LevelledJson(Schema):
    duration_days: Number
    lower_bound_days: Number
    unlevelled_days: Number = at("unlevelled.duration_days")
    interrupted: bool
    start: LocalTime = at("unlevelled.start")
    finish: LocalTime = at("schedule.finish")
    ttp_days: int | None
    gates: list[LevelledGateJson]
    tasks: list[LevelledTaskJson]


def levelled_json(program: LevelledProgram) -> LevelledJson:
    assessment = program.assessment
    gates = [
        LevelledGateJson.of(goal=goal(assessment, phase), unlevelled=program.unlevelled.forecast(phase).date)
        for phase in open_phases(assessment)
    ]
    ttp_days = assessment.ttp_days if gates else None
    return LevelledJson.of(program.levelled, ttp_days=ttp_days, gates=gates, tasks=_tasks(program.levelled))


def _tasks(levelled: Levelled) -> list[LevelledTaskJson]:
    schedule = levelled.schedule
    dates = schedule.dates.early_start, schedule.dates.early_finish
    columns = (schedule.network.summary, *map(levelled.days, dates), levelled.delay_days, *dates)
    rows = zip(schedule.tasks, *(column.tolist() for column in columns), strict=True)
    return LevelledTaskJson.rows((t.id, t.title, *rest) for t, *rest in rows if t.is_task)


class ShortageJson(Schema):
    pool: str
    start: LocalTime
    finish: LocalTime
    needed: int
    supply: int


class PoolHoursJson(Schema):
    pool: str
    server_hours: Number


class AxisHoursJson(Schema):
    axis: str | None
    server_hours: Number


_ByPool = Annotated[list[PoolHoursJson], BeforeValidator(lambda hours: PoolHoursJson.rows(hours.items()))]
_ByAxis = Annotated[list[AxisHoursJson], BeforeValidator(lambda hours: AxisHoursJson.rows(hours.items()))]


class WeekJson(Schema):
    pool: str
    monday: LocalTime
    peak: int
    supply: int
    short: int
    server_hours: Number
    axes: _ByAxis = at("by_axis")


class CurvePointJson(Schema):
    pool: str
    servers: int
    date: LocalTime


class DroppedJson(TaskJson):
    priority: int = at("task.priority")
    server_hours: Number
    needed_by: list[str]


class ForDateJson(Schema):
    date: LocalTime = at("by")
    servers_needed: dict[str, int] | None = at("needed.servers")
    with_servers: LocalTime = at("needed.date")
    drop: Annotated[list[DroppedJson] | None, BeforeValidator(lambda d: d.tasks if d.meets else None)] = at(
        "drops"
    )
    with_drops: LocalTime | None = at("drops.date")


class OutlookJson(GoalJson):
    levelled: LocalTime | None = at("levelled.goal.date", None)
    supply: str = at("check.state")
    shortages: list[ShortageJson] = at("check.shortages")
    server_hours: Number = at("demand.server_hours")
    pools: _ByPool = at("demand.by_pool")
    axes: _ByAxis = at("demand.by_axis")
    weeks: list[WeekJson] = at("demand.weeks")
    curve: list[CurvePointJson]
    by: ForDateJson | None = at("for_date")


def outlook_json(outlook: ServerOutlook) -> OutlookJson:
    curve = [
        CurvePointJson.of(point, pool=pool) for pool, points in outlook.curves.items() for point in points
    ]
    return OutlookJson.of(outlook, curve=curve)
