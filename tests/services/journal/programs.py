"""Stored programs whose journals the tests read."""

import json
from datetime import UTC, datetime

from npi.model.plan.edits import TaskEdit
from npi.services.plans.task_edits import edit_tasks
from npi.services.reviews.diffs import compare
from npi.services.state.snapshots import load_snapshot
from tests.reports.reviewed import PROGRAM, Atlas
from tests.support.people import load_program


def at(day, hour=12, month=3):
    return datetime(2027, month, day, hour, tzinfo=UTC)


def task(name, days, *after, **fields):
    return {
        "id": name,
        "estimate": f"{days}d",
        "after": list(after),
        "phase": "dvt",
        "axis": "hardware",
    } | fields


TWO_PATHS = {
    "tasks": [
        task("bringup", 8, owner="board-lead"),
        task("driver", 12, "bringup", owner="driver-lead"),
        task("burnin", 20, "bringup"),
        task("workload", 4, "driver"),
        task("pilot", 20, "gate:dvt", phase="pvt"),
    ],
}
"""Burn-in ends on day 28 and the workload on day 24. The review takes 2 more."""


class Stored(Atlas):
    def __init__(self, store, **changes):
        super().__init__(store, **changes)
        self.document = PROGRAM | changes

    def load(self, **changes):
        self.document = self.document | changes
        load_program(self.store, json.dumps(self.document), "tpm")

    def save(self, reason="", **fields_by_task):
        edits = [TaskEdit(id=name, fields=fields) for name, fields in fields_by_task.items()]
        edit_tasks(*self.here, load_snapshot(*self.here).revision, edits, reason)

    def causes(self, since=None, until=None, phase="dvt"):
        return causes_of(compare(*self.here, phase, since, until).account)


def causes_of(account):
    return {(share.subject.id, share.subject.cause): share.days for share in account.shares}
