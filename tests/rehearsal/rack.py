"""A rack-scale platform: its workbook and set-up, and what its people do."""

import json
from datetime import UTC, date, datetime, timedelta

from npi.model.evidence.hostlist import expand_hosts
from npi.services.plans.program_edits import edit_program
from npi.services.state.snapshots import load_snapshot
from tests.support.api import bearer_for
from tests.support.people import person
from tests.support.workbooks import workbook

START = date(2027, 3, 1)
TRAYS = "t[01-16]"
BUG_HEADER = ["ID", "Title", "Severity", "Status", "Owner", "Phase", "Due date"]
PEOPLE = ("tpm", "board-lead", "ads-lead")


def day(number):
    """The date of a working day. Day 1 is Monday 1 March, and day 5n is the Friday of week n."""
    weeks, days = divmod(number - 1, 5)
    return START + timedelta(weeks=weeks, days=days)


WORKBOOK = {
    "Schedule": [
        ["ID", "Task", "Duration", "Predecessors", "Phase", "Axis", "Owner", "Servers"],
        ["bringup", "Board bring-up", "4d", "boards", "EVT", "Hardware", "board-lead", None],
        ["power", "Power sequencing", "3d", "bringup", "EVT", "Hardware", "board-lead", None],
        ["build", "Build the DVT racks", "3d", "gate:evt", "DVT", "Hardware", "board-lead", None],
        ["burnin", "Burn-in", "5d", "build", "DVT", "Hardware", "board-lead", 8],
        ["thermal", "Thermal corners", "4d", "build", "DVT", "Hardware", "board-lead", 8],
        ["train", "Ranking model run", "4d", "burnin, thermal", "DVT", "Workloads", "ads-lead", None],
        ["pilot", "Build the pilot racks", "5d", "gate:dvt", "PVT", "Hardware", "board-lead", None],
        ["soak", "Pilot soak", "5d", "pilot", "PVT", "Hardware", "board-lead", None],
        ["ramp", "Ramp the line", "5d", "gate:pvt", "MP", "Hardware", "board-lead", None],
    ],
    "Parts": [
        ["ID", "Part", "Vendor", "Qty", "ETA", "Phase", "Axis"],
        ["boards", "Compute boards", "board-supplier", 16, day(3), "EVT", "Hardware"],
    ],
    "Trays": [
        ["Serial", "Hostname", "Rack", "Slot", "Board", "BMC"],
        *([f"SN-{n:03}", f"t{n:02}", f"r{(n + 7) // 8}", (n - 1) % 8 + 1, "A", "1.0"] for n in range(1, 17)),
    ],
    "Bugs": [BUG_HEADER, ["HW-1", "Label is crooked", "P3", "Open", "board-lead", "DVT", None]],
    "Risks": [
        ["ID", "Risk", "Likelihood", "Impact (days)", "Task"],
        ["R1", "Board respin", "30%", 5, "power"],
    ],
    "Actions": [["Action", "Owner", "Due"], ["Order spare trays", "board-lead", day(20)]],
}

SET_UP = f"""
id: rack
name: Rack-scale platform
start: {START}
updates: weekly
phases: [evt, dvt, pvt, mp]
axes: [{{id: hardware, owners: board-lead}}, workloads]
tpms: tpm
suppliers: board-supplier
build: {{board: A, bmc: "1.0"}}
servers: [{{from: {START}, count: 16}}]
product_groups: [{{id: ads, name: Ads, signers: ads-lead, review: 2d}}]
"""


def _on_every_tray(name, phase, after, component, **more):
    rule = {"kind": "all_pass", "check": name}
    placed = {"id": name, "axis": "hardware", "phase": phase, "after": after}
    return placed | {"rule": rule, "depends_on": [component], "rerun": "1d"} | more


CRITERIA = [
    _on_every_tray("boot", "evt", "power", "board", rework="5d"),
    _on_every_tray("leak", "dvt", "burnin", "board", rework="3d"),
    _on_every_tray("sensors", "dvt", "burnin", "bmc", rework="3d"),
    {
        "id": "bugs",
        "axis": "hardware",
        "phase": "dvt",
        "rule": {"kind": "open_bugs", "severity": ["P0", "P1"]},
    },
    {
        "id": "speed",
        "axis": "workloads",
        "phase": "dvt",
        "group": "ads",
        "after": "train",
        "rework": "5d",
        "rule": {"kind": "threshold", "metric": "samples_per_s", "at_least": 900},
    },
    _on_every_tray("stable", "pvt", "soak", "board", rework="4d"),
]

ACTUAL_DAYS = {
    "bringup": (6, 9),
    "power": (10, 12),
    "respin": (13, 17),
    "build": (19, 21),
    "burnin": (22, 26),
    "thermal": (27, 30),
    "train": (31, 34),
    "pilot": (43, 45),
    "soak": (46, 50),
    "ramp": (56, 59),
}
"""The first and last day on which each task is really worked on."""


class Team:
    """Acts through the command line and the API, as the people named."""

    def __init__(self, npi, api, store, clock, write):
        self.npi, self.api, self.store, self.clock, self.write = npi, api, store, clock, write
        self.today, self.reported = 1, set()

    def on(self, number, hour):
        self.today = number
        self.clock.move_to(datetime.combine(day(number), datetime.min.time(), UTC) + timedelta(hours=hour))

    def run(self, name, *arguments):
        ran = self.npi(*arguments, "--as", name)
        assert ran.code == 0, ran.err
        return ran

    def ask(self, name, method, path, **options):
        headers = bearer_for(self.store, name, "read", "plan", "decide")
        answer = self.api.request(method, f"/programs/rack{path}", headers=headers, **options)
        assert answer.is_success, answer.text
        return answer

    @property
    def revision(self):
        return load_snapshot(person(self.store, "tpm"), "rack").revision

    def begin(self):
        self.run("tpm", "load", self.write("rack.yaml", SET_UP))
        self.run("tpm", "import", "rack", self.write("rack.xlsx", workbook(WORKBOOK)))
        self.set_up(criteria=CRITERIA)

    def set_up(self, reason="", **changes):
        edit_program(person(self.store, "tpm"), "rack", self.revision, changes, reason)

    def edit(self, *edits, reason=""):
        self.ask(
            "tpm", "PATCH", "/tasks", json={"base_revision": self.revision, "edits": edits, "reason": reason}
        )

    def report_progress(self):
        """At the end of a day: every start and finish since the last report."""
        edits = {}
        for task, days in ACTUAL_DAYS.items():
            for key, number in zip(("actual_start", "actual_finish"), days, strict=True):
                if number <= self.today and (task, key) not in self.reported:
                    self.reported.add((task, key))
                    edits.setdefault(task, {})[key] = str(day(number))
        if edits:
            self.edit(*({"id": task, "fields": fields} for task, fields in edits.items()))

    def add_results(self, *rows):
        now = {"time": datetime.now(UTC).isoformat()}
        path = self.write("results.jsonl", "".join(json.dumps(now | row) + "\n" for row in rows))
        self.run("tpm", "evidence", "add", "rack", path)

    def test_trays(self, check, trays=TRAYS, failing=None):
        statuses = {tray: "fail" if tray == failing else "pass" for tray in expand_hosts(trays)}
        self.add_results(*({"check": check, "status": each, "node": tray} for tray, each in statuses.items()))

    def change_units(self, *edits, reason):
        self.ask("board-lead", "PATCH", "/units", json={"edits": edits, "reason": reason})

    def list_bugs(self, *rows):
        self.run(
            "tpm",
            "bugs",
            "import",
            "rack",
            self.write("bugs.xlsx", workbook({"Bugs": [*WORKBOOK["Bugs"], *rows]})),
        )

    def close_gate(self, phase, signed):
        self.report_progress()
        if signed:
            self.run("ads-lead", "approve", "rack", phase, "--group", "ads")
        self.run("tpm", "exit", "rack", phase)
