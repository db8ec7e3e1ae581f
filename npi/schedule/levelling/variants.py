"""Other schedules of the same plan."""

from collections.abc import Iterable

import numpy as np

from npi.model.plan.tasks import Task
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.network.compiler import compile_plan


def unpinned(schedule: Schedule) -> Schedule:
    """The same schedule, except that links push pinned dates: a pin must not hide a wait for servers."""
    if not (old := schedule.network).pins_hold:
        return schedule
    network, count = compile_plan(old.plan, old.status_date, pins_hold=False).network, len(schedule.tasks)
    return Schedule(Passes(network), np.append(schedule.durations[:count], network.nodes.duration[count:]))


def rescheduled(schedule: Schedule, changed: Iterable[Task]) -> Schedule:
    """With those tasks in place of the ones of the same id."""
    plan, by_id = schedule.network.plan, {task.id: task for task in changed}
    tasks = tuple(by_id.get(task.id, task) for task in plan.tasks)
    return schedule_plan(
        plan.model_copy(update={"tasks": tasks}), schedule.network.status_date, pins_hold=False
    )
