"""Small seeded plans that use everything that can bend a date."""

import random
from datetime import date, timedelta

from npi.model.program.program import Program

START = date(2027, 3, 1)
STATUS = date(2027, 3, 10)
FACTORY = {
    "week": dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat"), ("06:00-18:00",)),
    "holidays": ["2027-03-16", "2027-03-17"],
}
CONSTRAINTS = {
    "floors": ("start_no_earlier_than", "finish_no_earlier_than"),
    "pins": ("must_start_on", "must_finish_on", "finish_no_later_than", "as_late_as_possible"),
}
EVERYTHING = ("links", "calendars", "summaries", "progress", "percent", "floors", "pins")


def program(*tasks, **settings):
    return Program.model_validate({"id": "p", "start": START, "tasks": tasks} | settings)


def task(name, estimate, /, *after, **fields):
    return {"id": name, "estimate": estimate, "after": after} | fields


def random_tasks(seed, features, count=14):
    """A task follows only what is listed before it, and a summary is listed after its tasks."""
    chance, tasks, closed = random.Random(seed), [], []
    while len(tasks) < count:
        name = f"t{len(tasks)}"
        if "summaries" in features and chance.random() < 0.25:
            outside = list(closed)
            for n in range(chance.randint(1, 3)):
                tasks.append(_work(chance, features, f"{name}.{n}", closed) | {"parent": name})
                closed.append(f"{name}.{n}")
            tasks.append({"id": name, "after": _links(chance, features, outside)})
        else:
            tasks.append(_work(chance, features, name, closed))
        closed.append(name)
    return tasks


def random_program(seed, features):
    return program(*random_tasks(seed, features), calendars={"factory": FACTORY})


def _work(chance, features, name, earlier):
    unit = chance.choice(("d", "d", "ed", "h")) if "calendars" in features else "d"
    work = task(name, f"{chance.choice((0, 1, 2, 3, 3, 5, 5, 8))}{unit}", *_links(chance, features, earlier))
    if "calendars" in features and unit != "ed" and chance.random() < 0.3:
        work["calendar"] = "factory"
    kinds = [kind for feature in features for kind in CONSTRAINTS.get(feature, ())]
    if kinds and chance.random() < 0.2:
        day = START + timedelta(chance.randint(0, 30))
        work["constraint"] = {"type": chance.choice(kinds), "date": day}
    if "progress" in features and len(earlier) < 7 and chance.random() < 0.5:
        work["actual_start"] = START + timedelta(chance.randint(0, 4))
        work |= chance.choice(({"actual_finish": date(2027, 3, 8)}, {"remaining": f"4{unit}"}, {}))
    return work


def _links(chance, features, earlier):
    links = []
    for name in chance.sample(earlier[-6:], min(len(earlier), chance.choice((0, 1, 1, 2, 2, 3)))):
        kind = chance.choice(("FS", "FS", "SS", "FF", "SF")) if "links" in features else "FS"
        lags = ["", "", "+2d", "-1d"] if "links" in features else [""]
        lags += ["+3ed"] * ("calendars" in features) + ["+50%", "-25%"] * ("percent" in features)
        links.append(f"{name} {kind}{chance.choice(lags)}")
    return links
