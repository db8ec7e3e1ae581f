"""A small stored program, and the things that happen to it between reviews."""

import json

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.plan.edits import TaskEdit
from npi.reports.pack.document import Table
from npi.services.evidence.ingest import add_evidence
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import load_snapshot
from tests.support.people import load_program, person

PROGRAM = {
    "id": "atlas",
    "name": "Atlas",
    "start": "2027-03-01",
    "supplier_ga": "2027-03-01",
    "phases": ["dvt", "pvt"],
    "axes": [{"id": "hardware", "owners": ["hw-lead"]}],
    "tpms": ["tpm"],
    "nodes": "n[01-02]",
    "build": {"firmware": "1.2"},
    "product_groups": [{"id": "ads", "name": "Ads", "signers": ["ads-lead"], "review": "2d"}],
    "tasks": [
        {"id": "burnin", "name": "Burn-in", "axis": "hardware", "phase": "dvt", "estimate": "10d"},
        {"id": "pilot", "axis": "hardware", "phase": "pvt", "estimate": "5d", "after": ["gate:dvt"]},
    ],
    "criteria": [
        {
            "id": "xid",
            "name": "No Xid errors",
            "axis": "hardware",
            "phase": "dvt",
            "after": ["burnin"],
            "rework": "5d",
            "rerun": "1d",
            "rule": {"kind": "all_pass", "check": "xid errors", "max_age": "7d"},
        }
    ],
}


class Atlas:
    def __init__(self, store, **changes):
        self.store, self.tpm = store, person(store, "tpm")
        self.here = (self.tpm, "atlas")
        load_program(store, json.dumps(PROGRAM | changes))

    def acting(self, name):
        return person(self.store, name), "atlas"

    def revise(self, **changes):
        load_program(self.store, json.dumps(PROGRAM | changes), "tpm")

    def edit(self, task, action="update", **fields):
        edit_tasks(
            *self.here, load_snapshot(*self.here).revision, [TaskEdit(id=task, action=action, fields=fields)]
        )

    def results(self, time=None, **statuses):
        time = time or self.tpm.clock().isoformat()
        rows = ({"time": time, "check": "xid errors", "status": s, "node": n} for n, s in statuses.items())
        source = InputFile.of_bytes("results.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())
        return add_evidence(*self.here, source, Supplied())


def blocks_of(pack):
    return [block for part in (*pack.slides, *pack.sections) for block in part.blocks]


def table_of(pack, title):
    return next(block for block in blocks_of(pack) if isinstance(block, Table) and block.title == title)


def slide_of(pack, topic):
    return next(slide for slide in pack.slides if slide.topic == topic)


def listed(pack, title):
    return next((listing.rows for listing in pack.listings if listing.title == title), ())
