"""What sets a task's early dates, other than its links, and what limits its late dates."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from npi.model.formatting import format_days
from npi.model.nodes.bug import BugNode
from npi.model.plan.staffing import levelling_delay
from npi.model.plan.worktime import BITS, NEVER, wall_time
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.explain.cause import Cause, Namer, as_typed, constraint_words, manual_summary
from npi.schedule.naming import minute
from npi.schedule.network.network import Role

_MAX_SUCCESSORS = 5


def own_causes(schedule: Schedule, node: int, name: Namer, linked: bool) -> list[Cause]:
    task, network = schedule.tasks[node], schedule.network
    if network.summary[node]:
        return list(_of_summary(schedule, node, name))
    causes = [*_progress(schedule, node), *_own_dates(schedule, node), *_status_date(schedule, node)]
    causes += _manual_summary(schedule, node, name) if network.pins_hold else ()
    if isinstance(task, BugNode):
        due = (
            f"is due on {as_typed(task.fix_by)}" if task.fix_by else "has no date, so it may end at any time"
        )
        causes.insert(0, Cause("constraint", f"The bug's fix {due}."))
    delay = f"It has a levelling delay of {task.levelling_delay}, which comes on top of its links and dates."
    delayed = [Cause("levelling_delay", delay)] if levelling_delay(task) else []
    if causes or linked:
        return causes + delayed
    start = minute(wall_time(network.start))
    unlinked = "Nothing else holds it back" if task.after else "It has no predecessor"
    return [Cause("plan_start", f"{unlinked}, so it starts with the plan, {start}."), *delayed]


def _manual_summary(schedule: Schedule, node: int, name: Namer) -> Iterator[Cause]:
    task, *above = schedule.lineage(schedule.tasks[node])
    if task.manual or task.actual_start or task.finished or (task.constraint and task.constraint.date):
        return
    summary = next((each for each in above if each.manual), None)
    if summary and summary.manual and _is_at(schedule, node, summary.manual.start):
        yield manual_summary(summary, name)


def _of_summary(schedule: Schedule, node: int, name: Namer) -> Iterator[Cause]:
    task, dates = schedule.tasks[node], schedule.dates
    if schedule.network.typed_finish[node] < NEVER:
        yield Cause("manual", "It is scheduled manually: its dates are as typed, whatever its tasks do.")
        return
    children = np.flatnonzero(schedule.network.parent == node)
    first = schedule.tasks[children[dates.early_start[children].argmin()]]
    last = children[dates.early_finish[children].argmax()]
    yield Cause("child", f"It is a summary. It starts with {name(first)}.", first.id)
    if task.manual and task.manual.finish and dates.early_finish[last] < dates.early_finish[node]:
        yield Cause("manual", f"It finishes as typed, {as_typed(task.manual.finish)}.")
    else:
        yield Cause("child", f"It finishes with {name(schedule.tasks[last])}.", schedule.tasks[last].id)


def _progress(schedule: Schedule, node: int) -> Iterator[Cause]:
    task = schedule.tasks[node]
    if task.actual_start:
        yield Cause("actual", f"It started on {as_typed(task.actual_start)}.")
    if task.actual_start and task.resume and not task.finished and _is_at(schedule, node, task.resume):
        yield Cause("actual", f"It is split, and resumes on {as_typed(task.resume)}.")
    if task.actual_finish:
        yield Cause("actual", f"It finished on {as_typed(task.actual_finish)}.")
    elif task.finished:
        yield Cause("actual", "It is complete, with no finish on record, so it keeps its planned place.")
    elif task.promised and schedule.network.delivery[node]:
        passed = ", and is overdue" if node in schedule.network.overrun else ""
        yield Cause("constraint", f"It is promised for {as_typed(task.promised)}{passed}.")
    elif schedule.network.delivery[node]:
        yield Cause("constraint", "It has no promised date, so it takes no time until it has one.")
    elif node in schedule.network.overrun:
        ran_out = "time left" if task.time_left else "estimate"
        yield Cause(
            "actual", f"It has run past its {ran_out}. It keeps {_left(schedule, node)} until it says more."
        )
    elif schedule.network.nodes.done[node]:
        yield Cause("actual", "It is taken as finished on plan, until a week has passed with no word.")
    elif schedule.network.begun[node] and not task.actual_start:
        yield Cause("actual", f"It is taken as started on plan, and has {_left(schedule, node)} left.")
    elif task.actual_start or schedule.network.counted[node]:
        yield Cause("actual", f"It has {_left(schedule, node)} left.")


def _left(schedule: Schedule, node: int) -> str:
    days = int(schedule.durations[node]) / schedule.network.day_minutes(node)
    return format_days(days, "elapsed" if schedule.network.is_elapsed(node) else "working")


def _own_dates(schedule: Schedule, node: int) -> Iterator[Cause]:
    task = schedule.tasks[node]
    if task.finished:
        return
    if task.manual and not task.actual_start:
        manually = f"It is scheduled manually, to start on {as_typed(task.manual.start)}"
        if schedule.network.pinned[node]:
            yield Cause("manual", f"{manually}, whatever its links say.")
        elif _is_at(schedule, node, task.manual.start):
            yield Cause("manual", f"{manually}.")
    elif task.constraint and not task.manual and _constraint_sets(schedule, node):
        yield Cause("constraint", f"Its constraint is: {constraint_words(task.constraint)}.")


def _is_at(schedule: Schedule, node: int, moment: date, finish: bool = False) -> bool:
    office = schedule.network.office_calendar(node)
    wall = office.as_finish(moment) if finish else office.as_start(moment)
    tick = (
        schedule.early.finish[node]
        if finish
        else schedule.early.start[schedule.network.entries.get(node, node)]
    )
    return bool(schedule.network.ticks_at(wall)[node] >> BITS == tick >> BITS)


def _constraint_sets(schedule: Schedule, node: int) -> bool:
    constraint = schedule.tasks[node].constraint
    assert constraint
    if constraint.type == "as_late_as_possible" or not constraint.date:
        return node in schedule.network.as_late_as_possible
    if not constraint.holds_back:
        return bool(schedule.overridden[node])
    return _is_at(schedule, node, constraint.date, finish=not constraint.on_start)


def _status_date(schedule: Schedule, node: int) -> Iterator[Cause]:
    network = schedule.network
    if network.status is None or network.status == network.start or network.nodes.done[node]:
        return
    if (
        network.ticks_at(network.status)[node] >> BITS
        == network.task_starts(schedule.early.start)[node] >> BITS
    ):
        work = "The rest of it runs from" if network.begun[node] else "Unstarted work cannot begin before"
        yield Cause("status_date", f"{work} the status date, {minute(wall_time(network.status))}.")


def late_causes(schedule: Schedule, node: int, name: Namer) -> Iterator[Cause]:
    network, late = schedule.network, schedule.late
    if network.nodes.done[node] or network.summary[node]:
        return
    edges, bounds = schedule.passes.late_bounds(schedule.durations, schedule.early, late)
    tight = edges.where(bounds >> BITS == late.finish[edges.source] >> BITS)
    due = schedule.passes.deadlines(schedule.durations) >> BITS == late.finish >> BITS
    reached, successors = [node], dict[int, None]()
    for source in reached:
        if due[source]:
            whose = "Its" if source == node else f"Its summary {name(schedule.tasks[source])}'s"
            yield _due(schedule, source, whose)
        for target in tight.target[tight.source == source].tolist():
            if network.nodes.role[target] == Role.WORK:
                successors[target] = None
            elif target not in reached:
                reached.append(target)
    for successor in list(successors)[:_MAX_SUCCESSORS]:
        task = schedule.tasks[successor]
        latest = minute(schedule.timing(task.id).late_finish)
        yield Cause("link", f"It leads to {name(task)}, which must finish by {latest}.", task.id)
    if not successors and not due[reached].any():
        yield Cause("plan_finish", f"Only the plan's finish limits it, {minute(schedule.finish)}.")


def _due(schedule: Schedule, node: int, whose: str) -> Cause:
    task, network = schedule.tasks[node], schedule.network
    holder = node
    while holder >= 0:
        if deadline := schedule.tasks[holder].deadline:
            tick = network.ticks_at(network.office_calendar(holder).as_finish(deadline))[node]
            if tick >> BITS == schedule.late.finish[node] >> BITS:
                owner = whose if holder == node else "Its summary's"
                return Cause("deadline", f"{owner} deadline is {as_typed(deadline)}.")
        holder = int(network.parent[holder])
    if task.manual:
        end, typed = ("finish", task.manual.finish) if task.manual.finish else ("start", task.manual.start)
        return Cause("manual", f"{whose} typed {end}, {as_typed(typed)}, counts as a deadline.")
    assert task.constraint
    return Cause("constraint", f"{whose} constraint is: {constraint_words(task.constraint)}.")
