"""Checks a schedule's dates against its plan, hour by hour, with none of the product's arithmetic."""

from collections import Counter
from datetime import datetime, time, timedelta

HOUR = timedelta(hours=1)


def office(hour):
    return hour.weekday() < 5 and 8 <= hour.hour < 17 and hour.hour != 12


def lab(hour):
    return 6 <= hour.hour < 22


def always(hour):
    return True


def hours(start, finish):
    return (start + n * HOUR for n in range(int((finish - start) / HOUR)))


def worked(calendar, start, finish):
    return sum(map(calendar, hours(start, finish))) - sum(map(calendar, hours(finish, start)))


def moved(calendar, moment, by):
    """The first instant that lies so many working hours on."""
    later = moment
    while by < 0:
        later -= HOUR
        by += calendar(later)
    while by > 0:
        by -= calendar(later)
        later += HOUR
    while later != moment and not calendar(later - HOUR):
        later -= HOUR
    return later


def faults(schedule, status=None):
    plan = schedule.network.plan
    tasks = {task.id: task for task in plan.tasks}
    children = {name: [task for task in plan.tasks if task.parent == name] for name in tasks}
    details = [task for task in plan.tasks if not children[task.id]]
    spans = {task.id: schedule.timing(task.id)[2:4] for task in details}
    for name, under in children.items():
        if under:
            spans[name] = (min(spans[t.id][0] for t in under), max(spans[t.id][1] for t in under))
    now = datetime.combine(status or plan.start, time())
    for task in (each for each in details if not each.finished):
        holders = (task, tasks[task.parent]) if task.parent else (task,)
        links = [(holder, link) for holder in holders for link in holder.after]
        yield from _date_faults(task, *spans[task.id], now if status else None)
        yield from (
            f"{task.id} breaks {link}" for holder, link in links if not _holds(task, holder, link, spans)
        )
    yield from _shortages(plan, details, spans, now if status else datetime.min)


def _calendar(task):
    return always if task.estimate.elapsed else lab if task.calendar else office


def _date_faults(task, start, finish, now):
    if task.actual_start:
        if start.date() != task.actual_start or worked(office, now, finish) < task.remaining.minutes() / 60:
            yield f"{task.id} has lost its progress"
        return
    if worked(_calendar(task), start, finish) != task.estimate.minutes() / 60:
        yield f"{task.id} has the wrong length"
    if now and start < now:
        yield f"{task.id} starts in the past"
    if task.constraint and "start" in task.constraint.type and start.date() < task.constraint.date:
        yield f"{task.id} starts before its constraint"


def _holds(task, holder, link, spans):
    source = spans[link.predecessor][link.type[0] == "F"]
    target = spans[task.id][link.type[1] == "F"]
    counted_on = always if link.lag.elapsed else lab if holder.calendar else office
    allowed = moved(counted_on, source, link.lag.minutes() // 60)
    return worked(_calendar(task), allowed, target) >= 0


def _shortages(plan, details, spans, since):
    used = Counter()
    for task in details:
        needs = task.servers if isinstance(task.servers, dict) else {"servers": task.servers}
        for hour in hours(*spans[task.id]):
            used.update({(hour, pool): servers for pool, servers in needs.items() if hour >= since})
    for (hour, pool), servers in used.items():
        delivered = [each for each in plan.servers if each.pool == pool and each.since <= hour.date()]
        if servers > (max(delivered, key=lambda each: each.since).count if delivered else 0):
            yield f"{pool} is short at {hour}"
