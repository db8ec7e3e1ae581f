"""Seeded plans that mix every kind of link, lag, calendar, summary, constraint and progress."""

import random
from datetime import date, datetime, time, timedelta
from typing import get_args

from npi.model.plan.tasks import ConstraintType, Plan, Task

START = date(2027, 3, 1)
CALENDARS = {
    "factory": {
        "week": dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat"), "06:00-16:00"),
        "holidays": ["2027-03-09", "2027-03-10"],
    },
    "nights": {"week": dict.fromkeys(("sun", "mon", "wed", "thu"), ("00:00-04:00", "20:00-24:00"))},
}
OFFICE = {
    "holidays": ["2027-03-05"],
    "exceptions": [
        {"from": "2027-03-13", "hours": "09:00-12:00"},
        {"from": "2027-03-17", "to": "2027-03-18"},
    ],
}


def random_case(seed):
    """A plan, a status date, and whether pins hold."""
    return _Maker(random.Random(seed)).case()


class _Maker:
    def __init__(self, chance):
        self.chance, self.tasks, self.closed = chance, [], []
        # Each feature is absent from some plans, so that a failure has a small example.
        self.rates = {
            feature: chance.choice((0, rate))
            for feature, rate in {
                "summary": 0.3,
                "calendar": 0.4,
                "elapsed": 0.2,
                "kind": 0.5,
                "lag": 0.5,
                "constraint": 0.25,
                "manual": 0.15,
                "deadline": 0.2,
                "progress": 0.3,
            }.items()
        }

    def has(self, feature):
        return self.chance.random() < self.rates[feature]

    def case(self):
        for _ in range(self.chance.randint(2, 8)):
            self.add(parent=None, depth=0)
        self.chance.shuffle(self.tasks)
        plan = Plan(start=START, calendar=OFFICE, calendars=CALENDARS, tasks=self.tasks)
        return plan, self.chance.choice((None, self.moment())), self.chance.random() < 0.7

    def add(self, parent, depth):
        """Links come only from tasks and summaries that are complete, so there is no cycle."""
        name = f"{parent or 't'}.{len(self.closed)}"
        count = min(len(self.closed), self.chance.choice((0, 1, 1, 2, 3)))
        fields = {
            "id": name,
            "parent": parent,
            "after": list(map(self.link, self.chance.sample(self.closed, count))),
        }
        if self.has("deadline"):
            fields["deadline"] = self.moment()
        if depth < 2 and self.has("summary"):
            if self.has("constraint"):
                fields["constraint"] = {"type": "start_no_earlier_than", "date": self.moment()}
            for _ in range(self.chance.randint(1, 3)):
                self.add(name, depth + 1)
        else:
            fields |= self.work()
        self.tasks.append(Task(**fields))
        self.closed.append(name)

    def link(self, predecessor):
        kind = self.chance.choice(("SS", "FF", "SF")) if self.has("kind") else "FS"
        lags = ("+1d", "+3h", "-1d", "-5h", "+2ed", "-7eh", "+100%", "-100%", "+200%")
        return f"{predecessor} {kind}{self.chance.choice(lags) if self.has('lag') else ''}"

    def work(self):
        elapsed = "e" if self.has("elapsed") else ""
        fields = {"estimate": f"{self.chance.choice((0, 4, 8, 8, 12, 16, 24, 40))}{elapsed}h"}
        if self.has("calendar"):
            fields["calendar"] = self.chance.choice(list(CALENDARS))
        if self.has("manual"):
            start = self.moment()
            finish = start + timedelta(days=self.chance.randint(1, 4))
            fields["manual"] = {"start": start, "finish": self.chance.choice((None, finish))}
        elif self.has("constraint"):
            fields["constraint"] = {
                "type": self.chance.choice(get_args(ConstraintType)),
                "date": self.moment(),
            }
        fields |= self.progress(elapsed) if self.has("progress") else {}
        if fields.get("manual", {}).get("finish"):
            fields.pop("percent_complete", None)  # the reference works in whole hours
        return fields

    def progress(self, elapsed):
        began = self.day()
        return {"actual_start": began} | self.chance.choice(
            (
                {},
                {"actual_finish": began + timedelta(days=self.chance.randint(0, 4))},
                {"remaining": f"{self.chance.choice((0, 6, 20))}{elapsed}h"},
                {"percent_complete": self.chance.choice((25, 50))},
            )
        )

    def day(self):
        return START + timedelta(days=self.chance.randint(-3, 16))

    def moment(self):
        day = self.day()
        return self.chance.choice((day, datetime.combine(day, time(self.chance.randrange(24)))))
