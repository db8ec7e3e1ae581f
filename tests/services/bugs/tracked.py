"""The small program, with criteria on bugs."""

from datetime import date

from npi.model.bugs.bug import Bug
from npi.services.bugs.edits import BugEdit, edit_bug
from npi.services.bugs.lists import take_bugs
from npi.services.bugs.views import list_bugs
from npi.services.decisions.waivers import request_waiver
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import write_program
from tests.services.decisions.atlas import MINUTE, Atlas

RULE = {"kind": "open_bugs", "severity": ["P0", "P1"]}
BUGS = {"id": "bugs", "axis": "hardware", "phase": "dvt", "rule": RULE}
PVT_BUGS = {"id": "pvt-bugs", "phase": "pvt", "rule": RULE}
JIRA = {"id": "jira", "kind": "files", "path": "/var/log/jira/*"}
IN_20_DAYS = date(2027, 4, 5)


def bug(name="HW-1", severity="P1", status="Open", **fields):
    return Bug(name, fields.pop("title", f"Fault {name}"), severity, status, **fields)


def with_rule(**keys):
    return [BUGS | {"rule": RULE | keys}]


class Tracked(Atlas):
    def __init__(self, store, **settings):
        super().__init__(store, **{"criteria": [BUGS, PVT_BUGS]} | settings)

    def take(self, *bugs, origin="bugs.csv", **options):
        self.now += MINUTE
        with write_program(self.context("tpm"), self.id) as tx:
            return take_bugs(tx, origin, bugs, **options)

    def sync(self, *bugs, **options):
        return self.take(*bugs, origin="jira", tracker=True, **options)

    def edit(self, name="HW-1", by="tpm", reason="Waiting for a part", **fields):
        return self.do(by, edit_bug, name, BugEdit(**fields), reason)

    def waive_bugs(self, *names):
        asked = self.do("hw-owner", request_waiver, "bugs", "Rare", date(2027, 6, 1), bugs=names)
        self.confirm(asked.number, "tpm")

    def register(self, as_of=None):
        return list_bugs(self.context("viewer"), self.id, as_of)

    def states(self, as_of=None):
        return {row.bug.id: row.state for row in self.register(as_of).all}

    def verdict(self, criterion="bugs", as_of=None):
        return self.evaluation(as_of).verdicts[criterion]

    def assessment(self, as_of=None):
        return load_snapshot(self.context("viewer"), self.id, as_of).assessment

    def forecast(self, as_of=None):
        found = self.assessment(as_of).forecast("dvt")
        return found.date.date(), found.unestimated_reasons

    def flags(self, phase="dvt"):
        return [flag.text for flag in self.gate(phase).flags]
