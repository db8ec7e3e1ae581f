"""A store in which every action is open to someone, and the people who try them."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from npi.model.bugs.bug import Bug
from npi.model.plan.edits import TaskEdit
from npi.model.plan.scenarios import Scenario
from npi.readiness.buffer.fever import Baseline, current_baseline
from npi.services.auth.accounts import operator_context
from npi.services.auth.tokens import create_token
from npi.services.bugs.lists import take_bugs
from npi.services.decisions import approvals, delegations, exits, vetoes, waivers
from npi.services.decisions.approvals import NewCondition
from npi.services.plans import baselines, scenarios, task_edits
from npi.services.registers.actions import raise_action
from npi.services.reviews import packs
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot
from npi.services.state.transaction import write_program
from tests.support.people import add_result, join, load_program, person

NOW = datetime.fromisoformat("2027-03-08T12:00:00Z")
LATER = date(2027, 6, 1)
SCENARIO = Scenario.model_validate({"estimates": {"burnin": "9d"}})

PROGRAM = """
id: atlas
name: Confidential platform
start: 2027-03-01
phases: [por, dvt, pvt]
axes: [{id: hardware, owners: [axis-owner]}, {id: workloads, owners: [other-owner]}]
tpms: [tpm]
viewers: [viewer]
suppliers: [supplier, other-supplier]
nodes: n01
build: {firmware: "1"}
builds: [{from: 2027-03-02, components: {firmware: "2"}}]
product_groups:
  - {id: ads, signers: [signer], members: [member]}
  - {id: feed, signers: [other-signer]}
sources: [{id: nodes, kind: sinfo}]
tasks:
  - {id: burnin, name: Secret burn-in, axis: hardware, phase: pvt, estimate: 5d, owner: task-owner,
     after: [trays, competitor]}
  - {id: trays, kind: delivery, axis: hardware, promised: 2027-03-10, quantity: 8, owner: supplier,
     notes: Secret note}
  - {id: competitor, name: Secret part, kind: delivery, promised: 2027-04-20, supplier: other-supplier}
risks: [{id: respin, probability: 40%, impact: 5d, task: burnin, owner: member}]
criteria:
  - {id: designed, axis: hardware, phase: por, rule: {kind: all_pass, check: xid errors}}
  - {id: clean, axis: hardware, phase: dvt, rule: {kind: all_pass, check: xid errors}}
  - {id: soaked, axis: hardware, phase: pvt, rule: {kind: all_pass, check: soak}}
  - {id: documented, axis: hardware, phase: pvt, rule: {kind: attested}}
"""

# Everyone but nobody, the administrator and the operator is known by the name of their role.
SIGNER = {"signer"}
DECIDERS = {"signer", "delegate"}
TPM = {"tpm"}
AXIS_OWNERS = {"tpm", "axis-owner"}
TASK_EDITORS = AXIS_OWNERS | {"task-owner"}
STEWARDS = AXIS_OWNERS | {"signer", "other-signer"}
REPORTERS = STEWARDS | {"other-owner", "member"}
OPERATOR = {"operator"}
ADMINISTRATORS = {"administrator", "operator"}
VIEWERS = REPORTERS | ADMINISTRATORS | {"viewer", "task-owner", "delegate"}
SIGNED_IN = VIEWERS - OPERATOR | {"stranger", "supplier"}
EVERYONE = SIGNED_IN | OPERATOR | {"nobody"}
SUPPLIER = {"supplier"}

HIDDEN_FROM_SUPPLIERS = re.compile(
    "Confidential|Secret|burnin|competitor|other-supplier|signer|-owner|xid errors|n01"
    "|2027-04-2|2\\d Apr|2027-06-01|1 Jun"
)
"""The program's name, its other rows and people, its results, and its forecast and committed dates."""


def context_of(store, role):
    if role == "operator":
        return operator_context(store, None)
    if role == "nobody":
        return Context(store, Caller("dashboard"))
    return person(store, role, administrator=role == "administrator")


@dataclass(frozen=True)
class Scene:
    """PoR has exited, DVT is ready and PVT is vetoed. The numbers are ledger entries."""

    condition: int
    delegation: int
    waiver: int
    token: str
    status: ProgramSnapshot
    baseline: Baseline


def set_scene(store):
    tpm, signer = person(store, "tpm"), person(store, "signer")
    load_program(store, PROGRAM)
    load_program(store, "{id: other, start: 2027-03-01, tpms: [tpm], tasks: [{id: a, estimate: 1d}]}")
    add_result(store, time="2027-03-08T10:00:00Z")
    task_edits.edit_tasks(tpm, "atlas", 1, [TaskEdit(id="burnin", fields={"estimate": "6d"})])
    baselines.set_baseline(tpm, "atlas", LATER)
    scenarios.save_scenario(tpm, "atlas", "Late", SCENARIO)
    delegation = delegations.delegate(signer, "atlas", "ads", "delegate", ["dvt", "pvt"], LATER)
    for phase in ("por", "dvt"):
        approvals.approve(person(store, "other-signer"), "atlas", phase, "feed")
    approvals.approve(signer, "atlas", "por", "ads")
    exits.exit_gate(tpm, "atlas", "por")
    conditions = [NewCondition("Rerun", "tpm", LATER)]
    approval = approvals.approve(signer, "atlas", "dvt", "ads", conditions=conditions)
    vetoes.veto(signer, "atlas", "pvt", "ads", "Slow")
    waiver = waivers.request_waiver(person(store, "axis-owner"), "atlas", "soaked", "No rack", LATER)
    packs.freeze_review(tpm, "atlas", "por")
    with write_program(tpm, "atlas") as tx:
        take_bugs(tx, "bugs.csv", [Bug("HW-1", "Confidential fault", "P2", "Open")])
    raise_action(tpm, "atlas", "Send the report", "member", LATER, 1)
    join(store, "administrator", administrator=True)
    token = create_token(person(store, "member"), ["evidence"], "atlas").token
    now = load_snapshot(tpm, "atlas")
    baseline = current_baseline(now.assessment, now.entries)
    return Scene(approval.number + 1, delegation.number, waiver.number, token.id, now, baseline)
