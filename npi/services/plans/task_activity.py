"""Finds the owners whose tasks have had no update for a week."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from npi.model.plan.tasks import Task
from npi.model.plan.worktime import wall_minutes
from npi.services.state.context import Context
from npi.services.state.snapshots import snapshot_of
from npi.services.state.transaction import read_program

QUIET_SPAN = timedelta(days=7)


@dataclass(frozen=True)
class SilentOwner:
    owner: str | None
    tasks: tuple[Task, ...]


def silent_owners(context: Context, program_id: str) -> list[SilentOwner]:
    """Work that is under way or should be, and whose record has not changed for a week. The most first."""
    with read_program(context, program_id) as tx:
        schedule, today = snapshot_of(tx).assessment.schedule, tx.today
        if tx.entries[0].time > tx.moment - QUIET_SPAN:
            return []
        stated, week_ago = tx.stated_days.days, today - QUIET_SPAN
        tx.rewind(tx.moment - QUIET_SPAN)
        then = {task.id: task for task in tx.program.tasks}
    network = schedule.network
    due = schedule.dates.early_start < wall_minutes(today + timedelta(days=1))
    silent = defaultdict(list)
    for n in np.flatnonzero(due & ~network.summary & ~network.finished).tolist():
        task = schedule.tasks[n]
        if task.is_task and then.get(task.id) == task and stated.get(task.id, week_ago) <= week_ago:
            silent[task.owner].append(task)
    owners = (SilentOwner(owner, tuple(tasks)) for owner, tasks in silent.items())
    return sorted(owners, key=lambda each: -len(each.tasks))
