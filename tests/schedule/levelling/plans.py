"""Small plans for the levelling tests. They start on Monday 1 March 2027."""

from datetime import date, timedelta
from random import Random

from npi.model.plan.calendar import WEEKDAYS
from npi.model.plan.tasks import Plan
from npi.schedule.cpm.schedule import schedule_plan

START = date(2027, 3, 1)
LAB = {"week": dict.fromkeys(WEEKDAYS, "06:00-22:00")}


def march(day):
    return START + timedelta(days=day - 1)


def task(name, estimate, servers=0, *after, **more):
    return {"id": name, "estimate": estimate, "servers": servers, "after": after, **more}


def delivery(day, count, pool="servers"):
    return {"from": march(day), "count": count, "pool": pool}


def scheduled(*tasks, servers=64, status=None, **more):
    supply = [delivery(1, servers)] if isinstance(servers, int) else servers
    plan = Plan.model_validate({"start": START, "tasks": tasks, "servers": supply, **more})
    return schedule_plan(plan, status)


def days_of(levelled):
    """Each task's start and finish, in working days."""
    schedule = levelled.schedule
    starts, finishes = (levelled.days(walls).tolist() for walls in schedule.dates[:2])
    return {
        each.id: (start, finish) for each, start, finish in zip(schedule.tasks, starts, finishes, strict=True)
    }


def random_schedule(seed):
    """Two pools, every type of link, lags and leads, three calendars, summaries, constraints and progress."""
    chance, tasks, status = Random(seed), [], None
    if seed % 2:
        status = march(8)
        tasks += [
            task("done", "3d", {"a": 8}, actual_start=march(1), actual_finish=march(3)),
            task("begun", "8d", {"a": 3}, actual_start=march(3), remaining=f"{chance.randint(1, 4)}d"),
        ]
    for block in range(chance.randint(3, 7)):
        earlier, parent = [each["id"] for each in tasks], None
        if chance.random() < 0.3:
            tasks.append({"id": (parent := f"s{block}"), "after": _links(chance, earlier, ("FS", "SS"))})
        tasks += [_random_task(chance, f"t{block}.{n}", earlier, parent, seed % 3 > 0) for n in range(3)]
    supply = [
        *(delivery(day, chance.randint(3, 9), pool) for day in (1, chance.randint(9, 20)) for pool in "ab"),
        *(delivery(chance.randint(21, 40), 9, pool) for pool in "ab"),
    ]
    return scheduled(*tasks, servers=supply, status=status, calendars={"lab": LAB})


def _random_task(chance, name, earlier, parent, mixed):
    estimate = chance.choice(["0d", "4h", "1d", "2d", "3d", "5d", "11h", *["30eh", "3ed"] * mixed])
    servers = {pool: chance.randint(0, 8) for pool in chance.sample("ab", chance.randint(1, 2))}
    more = {"parent": parent, "priority": chance.choice([100, 500, 500, 900])}
    if mixed and "e" not in estimate and chance.random() < 0.25:
        more["calendar"] = "lab"
    if chance.random() < 0.2:
        kind = chance.choice(["start_no_earlier_than", "must_start_on", "finish_no_later_than"])
        more["constraint"] = {"type": kind, "date": march(chance.choice([9, 11, 16, 24]))}
    return task(
        name, estimate, servers, *_links(chance, earlier, ("FS", "FS", "SS", "FF", "SF"), mixed), **more
    )


def _links(chance, earlier, kinds, mixed=False):
    lags = ["", "", "+1d", "+3h", "-1d", *["+2ed"] * mixed]
    chosen = chance.sample(earlier, min(len(earlier), chance.randint(0, 2)))
    return [f"{name} {chance.choice(kinds)}{chance.choice(lags)}" for name in chosen]
