"""A program with work of every kind, on Monday 8 March 2027."""

import re
from datetime import date

from npi.services.week.answers import Answer, answer_work
from npi.services.week.work import my_work
from tests.services.bugs.tracked import BUGS, Tracked

PEOPLE = ("tpm", "viewer", "hw-owner", "lab-lead", "ads-lead", "vendor", "assignee", "fitter")
TASKS = [
    {"id": "rack", "name": "Rack", "estimate": "10d", "actual_start": "2027-03-01"},
    {"id": "cable", "name": "Cable", "estimate": "3d", "after": ["rack"]},
    {"id": "soak", "name": "Secret soak", "estimate": "5d", "after": ["cable", "trays"]},
    {"id": "trays", "name": "Trays", "kind": "delivery", "promised": "2027-03-10", "supplier": "vendor"},
    {"id": "fans", "name": "Secret fans", "kind": "delivery", "promised": "2027-03-05", "owner": None},
]
HIDDEN = re.compile("Secret|Confidential|Rack|DVT|tpm|-owner|-lead|blocks")


def march(day):
    return date(2027, 3, day)


class Busy(Tracked):
    def __init__(self, store, tasks=TASKS, **settings):
        tasks = [{"axis": "hardware", "phase": "dvt", "owner": "lab-lead"} | task for task in tasks]
        own = {"name": "Confidential", "tasks": tasks, "criteria": [BUGS], "suppliers": ["vendor"]}
        super().__init__(store, **own | settings)

    def work(self, name):
        return next((each for each in my_work(self.context(name)) if each.program_id == self.id), None)

    def items(self, name):
        return [(item.id, item.due, item.overdue) for item in self.work(name).items]

    def answer(self, by, *given, **named):
        return self.do(by, answer_work, Answer(*given, **named))

    def finish(self, task):
        return self.assessment().with_servers.schedule.finish_of(task).date()
