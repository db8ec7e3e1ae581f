"""A schedule as the JSON that scripts rely on."""

from typing import Any

from npi.model.nodes import node_kind
from npi.schedule.schedule import Schedule


def schedule_json(schedule: Schedule) -> dict[str, Any]:
    minutes_per_day = schedule.network.plan.minutes_per_day
    timings = (schedule.timing(task.id) for task in schedule.tasks if node_kind(task.id) == "task")
    links = ((task, link) for task in schedule.tasks for link in task.after)
    return {
        "start": schedule.start,
        "finish": schedule.finish,
        "duration_days": schedule.duration_days,
        "critical_path": [node for node in schedule.path_to() if node_kind(node) == "task"],
        "tasks": [
            {"id": timing.task.id, "name": timing.task.title}
            | {key: value for key, value in timing._asdict().items() if key not in ("task", "done")}
            for timing in timings
        ],
        "links": [
            {
                "from": link.predecessor,
                "to": task.id,
                "type": link.type,
                "lag_days": link.lag.minutes(minutes_per_day) / minutes_per_day,
                "driving": driving,
            }
            for (task, link), driving in zip(links, schedule.driving.declared.tolist(), strict=True)
            if node_kind(task.id) == "task"
        ],
    }
