"""A program that has one person in each role, and those people as callers."""

import json

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.services.auth.accounts import operator_context, set_administrator
from npi.services.auth.invitations import accept_invitation, invite
from npi.services.evidence.ingest import add_evidence
from npi.services.imports.files import options_for, read_file
from npi.services.imports.loading import load
from npi.services.state.context import Caller, Context

PASSWORD = "correct horse battery"

ATLAS = """
id: atlas
name: Atlas
start: 2027-03-01
phases: [dvt, pvt]
axes: [{id: hardware, owners: [hardware-owner]}, {id: workloads, owners: [workloads-owner]}]
tpms: [tpm]
viewers: [viewer]
nodes: n01
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], members: [ads-engineer]}
  - {id: feed, name: Feed, signers: [feed-lead@example.com]}
tasks:
  - {id: burnin, axis: hardware, phase: dvt, estimate: 5d, owner: task-owner}
  - {id: soak, axis: hardware, phase: pvt, estimate: 5d, after: [burnin]}
criteria:
  - {id: xid-clean, axis: hardware, phase: dvt, rule: {kind: all_pass, check: xid errors}}
"""


def reading_of(text=ATLAS):
    return read_file(InputFile.of_bytes("atlas.yaml", text.encode()), options_for(None))


def load_program(store, text=ATLAS, name=None):
    return load(operator_context(store, name), reading_of(text))


def result_line(status="pass", time="2020-01-01T00:00:00Z"):
    return (
        json.dumps({"time": time, "check": "xid errors", "status": status, "node": "n01"}) + "\n"
    ).encode()


def add_result(store, status="pass", time="2020-01-01T00:00:00Z", program="atlas"):
    source = InputFile.of_bytes("results.jsonl", result_line(status, time))
    return add_evidence(operator_context(store, None), program, source, Supplied())


def person(store, name, administrator=False):
    return Context(store, Caller("dashboard", name, administrator=administrator))


def nobody(store):
    return Context(store, Caller("dashboard"))


def join(store, name, administrator=False):
    """Gives the person an account with PASSWORD, and returns their session's secret."""
    link = invite(operator_context(store, None), name)
    if administrator:
        set_administrator(operator_context(store, None), name, True)
    return accept_invitation(nobody(store), link.secret, PASSWORD)
