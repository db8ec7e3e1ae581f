"""A program from its first load to an exit. The clock stands still, so each run stores the same rows."""

import json
from contextlib import closing
from datetime import UTC, date, datetime
from functools import partial

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.services.admin.audit import audit
from npi.services.decisions import approvals, exits, vetoes
from npi.services.decisions.approvals import NewCondition
from npi.services.evidence.ingest import add_evidence
from npi.services.imports.loading import load_file
from npi.services.imports.merging import apply_import
from npi.services.imports.uploads import Upload
from npi.services.state.context import Caller, Context
from npi.store.database import Store
from tests.services.decisions.atlas import NODES, SETTINGS, XID
from tests.support.workbooks import SIX_SHEETS, edited, workbook

NOW = datetime(2027, 3, 8, 12, tzinfo=UTC)
PLAN = b"id,name,duration,start,predecessors\n1,Rack,3d,2027-03-01,\n2,Cable,2d,,1\n"
WORKBOOK = edited(workbook(SIX_SHEETS), ("Long-lead parts", "D-2", "Needed by", 2))
CONDITIONS = [NewCondition(text, "hw-owner", date(2027, 4, 1)) for text in ("Fix fans", "Retest")]


def context(store, name="tpm"):
    return Context(store, Caller("cli", name, operator=True), lambda: NOW)


def load(store, name, data):
    return load_file(context(store), Upload(InputFile.of_bytes(name, data)))


def load_program(store, **changes):
    return load(store, "atlas.json", json.dumps(SETTINGS | {"criteria": [XID]} | changes).encode())


def add_results(store, hour, status="pass", each_node=25):
    rows = (
        {
            "time": f"2027-03-08T{hour:02}:00:00Z",
            "check": "xid",
            "status": status,
            "node": node,
            "job": f"{hour}.{job}",
        }
        for job in range(each_node)
        for node in NODES
    )
    data = "".join(json.dumps(row) + "\n" for row in rows).encode()
    return add_evidence(context(store), "atlas", InputFile.of_bytes("results.jsonl", data), Supplied())


def import_workbook(store):
    return apply_import(context(store), "atlas", Upload(InputFile.of_bytes("book.xlsx", WORKBOOK)))


def decide(store, service, group, reason="", **options):
    return service(context(store, f"{group}-lead"), "atlas", "dvt", group, reason, **options)


STEPS = {
    "load a plan": partial(load, name="site.csv", data=PLAN),
    "load a program": load_program,
    "revise it": partial(load_program, tasks=[{"id": "burnin", "estimate": "5d"}]),
    "add passes": partial(add_results, hour=9),
    "approve with conditions": partial(decide, service=approvals.approve, group="ads", conditions=CONDITIONS),
    "add failures, which make that stale": partial(add_results, hour=10, status="fail"),
    "veto": partial(decide, service=vetoes.veto, group="feed", reason="Loss diverges"),
    "add later passes": partial(add_results, hour=11),
    "lift": partial(decide, service=vetoes.lift, group="feed", reason="Fixed"),
    "approve again": partial(decide, service=approvals.approve, group="ads"),
    "approve": partial(decide, service=approvals.approve, group="feed"),
    "exit": lambda store: exits.exit_gate(context(store), "atlas", "dvt"),
    "import a workbook's plan, units, bugs, risks, deliveries and actions": import_workbook,
}


def run(step, url):
    with closing(Store(url)) as store:
        step(store)


def verifies(store):
    return audit(context(store), "atlas").intact
