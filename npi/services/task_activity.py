"""Who owes an update on their tasks."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from npi.model.nodes import node_kind
from npi.model.plan import Task
from npi.schedule.worktime import wall_minutes
from npi.services.context import Context
from npi.services.records import viewing
from npi.services.status import status_of

QUIET_SPAN = timedelta(days=7)


@dataclass(frozen=True)
class SilentOwner:
    owner: str | None
    tasks: tuple[Task, ...]


def silent_owners(context: Context, program_id: str) -> list[SilentOwner]:
    """Work that is under way or should be, and whose record has not changed for a week. The most first."""
    with viewing(context, program_id) as records:
        schedule, today = status_of(records).assessment.schedule, records.today
        if records.entries[0].time > records.moment - QUIET_SPAN:
            return []
        records.rewind(records.moment - QUIET_SPAN)
        then = {task.id: task for task in records.program.tasks}
    network = schedule.network
    due = schedule.dates.early_start < wall_minutes(today + timedelta(days=1))
    silent = defaultdict(list)
    for n in np.flatnonzero(due & ~network.summary & ~network.nodes.done[: len(due)]).tolist():
        task = schedule.tasks[n]
        if node_kind(task.id) == "task" and then.get(task.id) == task:
            silent[task.owner].append(task)
    owners = (SilentOwner(owner, tuple(tasks)) for owner, tasks in silent.items())
    return sorted(owners, key=lambda each: -len(each.tasks))
