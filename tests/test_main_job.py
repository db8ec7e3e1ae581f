"""A real plan and real health checks in; the critical path, gate status and sign-off out."""

import json
from datetime import UTC, datetime

import numpy as np
import pytest

PROGRAM = """
id: atlas
start: 2027-03-01
supplier_ga: 2027-03-01
phases: [dvt, pvt]
axes: [hardware, workloads]
tpms: [tpm]
nodes: "n[01-02]"
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], review: 2d}
  - {id: feed, name: Feed, signers: [feed-lead]}
tasks:
  - {id: burnin, axis: hardware, phase: dvt, estimate: 5d,
     actual_start: 2027-03-01, actual_finish: 2027-03-05}
criteria:
  - {id: xid-clean, axis: hardware, phase: dvt, after: [burnin], rework: 5d,
     rule: {kind: all_pass, check: xid errors, max_age: 7d}}
"""


def gate(npi, phase="dvt"):
    return next(each for each in npi("status", "atlas", "--json").json["gates"] if each["phase"] == phase)


def add_xid_results(npi, write, time="2027-03-08T10:00:00Z", **statuses):
    rows = [{"time": time, "check": "xid errors", "status": s, "node": n} for n, s in statuses.items()]
    assert (
        npi("evidence", "add", "atlas", write("r.jsonl", "\n".join(map(json.dumps, rows)) + "\n")).code == 0
    )


@pytest.fixture
def ready(npi, write, clock):
    assert npi("load", write("atlas.yaml", PROGRAM)).code == 0
    add_xid_results(npi, write, n01="pass", n02="pass")
    assert gate(npi)["state"] == "awaiting_signoff"
    for group in ("ads", "feed"):
        assert npi("approve", "atlas", "dvt", "--group", group, "--as", f"{group}-lead").code == 0


def test_passing_evidence_and_every_approval_make_a_gate_ready(npi, ready):
    assert gate(npi)["state"] == "ready"
    assert npi("exit", "atlas", "dvt", "--as", "ads-lead").code == 1
    assert npi("exit", "atlas", "dvt", "--as", "tpm").code == 0
    assert gate(npi)["state"] == "exited"


def test_one_veto_blocks_a_ready_gate(npi, ready):
    assert (
        npi("veto", "atlas", "dvt", "--group", "feed", "--as", "feed-lead", "--reason", "Loss diverges").code
        == 0
    )
    assert (gate(npi)["state"], gate(npi)["no_earlier_than"]) == ("blocked", True)
    refused = npi("exit", "atlas", "dvt", "--as", "tpm")
    assert refused.code == 1
    assert "Loss diverges" in refused.err


def test_a_failure_after_approval_costs_rework_and_a_new_review(npi, write, ready, clock):
    clock.shift(3600)
    add_xid_results(npi, write, "2027-03-08T12:30:00Z", n02="fail")
    assert {group["state"] for group in gate(npi)["groups"]} == {"stale"}
    assert gate(npi)["forecast"] == "2027-03-16T17:00:00"  # from Monday the 8th: 5 days, then 2


def test_real_health_checks_move_the_forecast_of_a_real_plan(npi, write, clock, shared_data):
    clock.move_to(datetime(2026, 12, 25, 12, tzinfo=UTC))
    program = f"""
        id: atlas
        start: 2026-12-21
        phases: [dvt]
        plans:
          - {{file: {shared_data / "plans/mspdi/software_development.xml"}, axis: hardware, phase: dvt}}
        criteria:
          - {{id: xid, axis: hardware, phase: dvt, after: ["86"], rework: 5d, nodes: "node[01-02]",
             rule: {{kind: all_pass, check: xid errors}}}}
          - {{id: nccl, axis: hardware, phase: dvt, nodes: "node01,node04",
             rule: {{kind: all_pass, check: nccl-tests}}}}
    """
    assert npi("load", write("atlas.yaml", program)).code == 0
    before = gate(npi)["forecast"]
    assert (
        npi("evidence", "add", "atlas", shared_data / "evidence/gcm/file_sink/health_checks.jsonl").code == 0
    )
    xid, nccl = npi("status", "atlas", "--json").json["criteria"]
    assert (xid["state"], xid["failing_nodes"]) == ("failed", ["node02"])
    assert "node02" in xid["summary"]
    assert (nccl["state"], nccl["silent_nodes"]) == ("missing", ["node04"])
    assert gate(npi)["state"] == "blocked"
    assert np.busday_count(before[:10], gate(npi)["forecast"][:10]) == 5


@pytest.mark.parametrize("estimate", ["\udcff", "-3d", "soon"], ids=ascii)
def test_a_veto_with_an_estimate_that_is_no_length_is_bad_input(npi, ready, estimate):
    veto = ("veto", "atlas", "dvt", "--group", "feed", "--as", "feed-lead", "--reason", "Loss diverges")
    assert npi(*veto, f"--estimate={estimate}").code == 2
