"""Levelled dates, and demand for servers, as JSON."""

from typing import Any

from npi.model.plan.worktime import wall_time
from npi.readiness.goals import goal, open_phases
from npi.readiness.servers import ForDate, LevelledProgram, ServerOutlook
from npi.reports.schemas.poles import goal_json
from npi.schedule.levelling.demand import Demand, Hours, SupplyCheck
from npi.schedule.levelling.level import Levelled


def levelled_json(program: LevelledProgram) -> dict[str, Any]:
    levelled = program.levelled
    return {
        "duration_days": levelled.duration_days,
        "lower_bound_days": levelled.lower_bound_days,
        "unlevelled_days": levelled.unlevelled.duration_days,
        "interrupted": levelled.interrupted,
        "start": levelled.unlevelled.start,
        "finish": levelled.schedule.finish,
        "ttp_days": program.assessment.ttp_days if open_phases(program.assessment) else None,
        "gates": [
            goal_json(goal(program.assessment, phase))
            | {"unlevelled": program.unlevelled.forecast(phase).date}
            for phase in open_phases(program.assessment)
        ],
        "tasks": _tasks(levelled),
    }


def _tasks(levelled: Levelled) -> list[dict[str, Any]]:
    schedule = levelled.schedule
    start, finish = schedule.dates.early_start, schedule.dates.early_finish
    columns = (
        schedule.network.summary,
        levelled.days(start),
        levelled.days(finish),
        levelled.delay_days,
        start,
        finish,
    )
    return [
        {
            "id": task.id,
            "name": task.title,
            "summary": summary,
            "start_day": start_day,
            "finish_day": finish_day,
            "delay_days": delay,
            "start": wall_time(begins),
            "finish": wall_time(ends),
        }
        for task, summary, start_day, finish_day, delay, begins, ends in zip(
            schedule.tasks, *(column.tolist() for column in columns), strict=True
        )
        if task.is_task
    ]


def supply_json(check: SupplyCheck) -> dict[str, Any]:
    return {"supply": check.state, "shortages": [shortage._asdict() for shortage in check.shortages]}


def demand_json(demand: Demand) -> dict[str, Any]:
    return {
        "server_hours": demand.server_hours,
        "pools": [{"pool": pool, "server_hours": hours} for pool, hours in demand.by_pool.items()],
        "axes": _axes(demand.by_axis),
        "weeks": [
            {key: value for key, value in week._asdict().items() if key != "by_axis"}
            | {"axes": _axes(week.by_axis)}
            for week in demand.weeks
        ],
    }


def _axes(hours: Hours) -> list[dict[str, Any]]:
    return [{"axis": axis, "server_hours": each} for axis, each in hours.items()]


def outlook_json(outlook: ServerOutlook) -> dict[str, Any]:
    return {
        **goal_json(outlook.goal),
        "levelled": outlook.levelled.goal.date if outlook.levelled else None,
        **supply_json(outlook.check),
        **demand_json(outlook.demand),
        "curve": [
            {"pool": pool} | point._asdict() for pool, curve in outlook.curves.items() for point in curve
        ],
        "by": _for_date(outlook.for_date) if outlook.for_date else None,
    }


def _for_date(answer: ForDate) -> dict[str, Any]:
    needed, drops = answer.needed, answer.drops
    dropped = [
        {
            "id": each.task.id,
            "name": each.task.title,
            "priority": each.task.priority,
            "server_hours": each.server_hours,
            "needed_by": each.needed_by,
        }
        for each in drops.tasks
    ]
    return {
        "date": answer.by,
        "servers_needed": needed.servers,
        "with_servers": needed.date,
        "drop": dropped if drops.meets else None,
        "with_drops": drops.date,
    }
