"""Other schedules of the same plan."""

from collections.abc import Iterable

import numpy as np

from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import wall_time
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.compiler import compile_plan
from npi.schedule.network.network import Network


def unpinned(schedule: Schedule) -> Schedule:
    """The same schedule, except that links push pinned dates: a pin must not hide a wait for servers."""
    if not schedule.network.pins_hold:
        return schedule
    network, count = _forecast_network(schedule, schedule.network.plan), len(schedule.tasks)
    return Schedule(Passes(network), np.append(schedule.durations[:count], network.nodes.duration[count:]))


def rescheduled(schedule: Schedule, changed: Iterable[Task]) -> Schedule:
    """With those tasks in place of the ones of the same id."""
    plan, by_id = schedule.network.plan, {task.id: task for task in changed}
    tasks = tuple(by_id.get(task.id, task) for task in plan.tasks)
    return Schedule(Passes(_forecast_network(schedule, plan.model_copy(update={"tasks": tasks}))))


def _forecast_network(schedule: Schedule, plan: Plan) -> Network:
    status = schedule.network.status
    return compile_plan(plan, None if status is None else wall_time(status), pins_hold=False)
