import json

import pytest

PROGRAM = """
id: atlas
start: 2027-03-01
phases: [dvt, pvt]
axes: [tooling]
tpms: [tpm]
build: {hardware: DVT1, firmware: "1.0"}
builds:
  - {from: "2027-03-02T09:00", components: {firmware: "1.1"}}
  - {from: "2027-03-04T09:00", components: {firmware: "1.2"}}
  - {from: "2027-04-01T09:00", components: {firmware: "2.0"}}
tasks:
  - {id: repair, name: Repair automation, axis: tooling, phase: pvt, estimate: 5d}
"""


@pytest.fixture
def atlas(npi, write, clock):
    def with_runs(*runs):
        assert npi("load", write("atlas.yaml", PROGRAM)).code == 0
        rows = [json.dumps({"metric": "tokens", "value": 1, "workload": "llm"} | run) + "\n" for run in runs]
        assert npi("evidence", "add", "atlas", write("runs.jsonl", "".join(rows))).code == 0
        found = npi("playbook", "atlas", "--json").json
        return [build["hours"] for build in found["builds"]], found["audits"][-1]

    return with_runs


def test_hours_run_from_each_builds_arrival_to_its_first_workload_result(npi, atlas):
    hours, audit = atlas({"time": "2027-03-02T12:30:00Z"}, {"time": "2027-03-04T15:00:00Z"})
    assert (hours, audit["state"]) == ([3.5, 6], "clear")
    assert "firmware=1.1   2 Mar 2027 09:00   3.5" in npi("playbook", "atlas").out


def test_a_run_on_another_build_does_not_count(atlas):
    old = {"time": "2027-03-04T10:00:00Z", "build": "firmware=1.0"}
    hours, audit = atlas(old, {"time": "2027-03-06T09:00:00Z"})
    assert hours == [None, 48]
    assert [finding["text"] for finding in audit["findings"]] == [
        "firmware=1.1 was replaced after 2 days with no workload result",
        "firmware=1.2 had its first workload result after 2 days",
    ]


def test_a_build_that_still_waits_is_flagged(atlas):
    _, audit = atlas({"time": "2027-03-02T10:00:00Z"})
    assert [each["text"] for each in audit["findings"]] == [
        "firmware=1.2 has no workload result after 4 days"
    ]


def test_a_file_is_audited_without_evidence(npi, write):
    out = npi("playbook", write("atlas.yaml", PROGRAM)).out
    assert "✖ Flagged: PVT stays clean" in out and "- Repair automation is planned in PVT" in out
    assert "○ Not checked: Each build runs a workload within a day\n  No evidence was read." in out
