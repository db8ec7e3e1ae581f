import json
import sqlite3

import pytest

PROGRAM = """
id: atlas
start: 2027-03-01
phases: [dvt, pvt]
tpms: [tpm]
build: {firmware: "1.0"}
nodes: "n[1-2]"
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead]}
tasks:
  - {id: fix, estimate: 3d}
criteria:
  - {id: xid, phase: dvt, rule: {kind: all_pass, check: xid}}
  - {id: safety, phase: pvt, rule: {kind: attested}}
"""
ADS = ("--group", "ads", "--as", "ads-lead")
WHY = ("--reason", "Because")


@pytest.fixture
def report(npi, write, clock):
    assert npi("load", write("atlas.yaml", PROGRAM)).code == 0

    def report(minute, **statuses):
        time = f"2027-03-08T11:{minute}:00Z"
        rows = (
            json.dumps({"time": time, "check": "xid", "status": s, "node": n}) for n, s in statuses.items()
        )
        assert npi("evidence", "add", "atlas", write("r.jsonl", "\n".join(rows) + "\n")).code == 0

    report(10, n1="pass", n2="pass")
    return report


def state(npi, criterion="xid"):
    criteria = npi("status", "atlas", "--json").json["criteria"]
    return next(each["state"] for each in criteria if each["id"] == criterion)


def test_gate_exits_1_unless_it_is_ready_or_exited(npi, report):
    waiting = npi("gate", "atlas", "dvt")
    assert (waiting.code, "Ads has not signed off" in waiting.out) == (1, True)
    assert npi("approve", "atlas", "dvt", *ADS, "--seen", waiting.out.split()[-1]).code == 0
    assert npi("gate", "atlas", "DVT", "--json").json["groups"][0]["by"] == "ads-lead"
    assert npi("exit", "atlas", "dvt", "--as", "tpm").code == 0
    assert [npi("gate", "atlas", phase).code for phase in ("dvt", "pvt", "xvt")] == [0, 1, 2]
    assert npi("gate", "atlas", "dvt", "--as-of", "2027-03-07").code == 1
    assert "went stale" in npi("reopen", "atlas", "dvt", "--as", "tpm", *WHY).out


def test_a_waiver_is_asked_for_confirmed_and_revoked(npi, report):
    report(20, n2="fail")
    asked = npi("waive", "atlas", "xid", "--until", "2027-03-20", "--as", "tpm", *WHY)
    assert "It waits for ads-lead: npi confirm atlas 2" in asked.out
    assert [todo["number"] for todo in npi("waiting", "atlas", "--as", "ads-lead", "--json").json] == [2]
    assert [npi("confirm", "atlas", 2, "--as", name).code for name in ("tpm", "ads-lead")] == [1, 0]
    (waiver,) = npi("status", "atlas", "--json").json["waivers"]
    assert (state(npi), waiver["state"], waiver["nodes"]) == ("waived", "live", "n2")
    assert npi("revoke", "atlas", 2, "--as", "tpm", *WHY).code == 0
    assert state(npi) == "failed"


def test_evidence_is_withdrawn_carried_and_attested(npi, report, write, clock):
    report(20, n2="fail")
    for answer, number, then in (("reject", 2, "failed"), ("confirm", 4, "met")):
        assert npi("withdraw", "atlas", 2, "--as", "tpm", *WHY).code == 0
        assert npi(answer, "atlas", number, "--as", "ads-lead", *WHY).code == 0
        assert state(npi) == then
    assert npi("load", write("atlas.yaml", PROGRAM.replace("1.0", "1.1")), "--as", "tpm").code == 0
    assert npi("carry", "atlas", "xid", "--from", "1.0", "--as", "tpm", *WHY).code == 0
    assert npi("attest", "atlas", "safety", "--link", "https://wiki.example/cert", "--as", "tpm").code == 0
    assert (state(npi), state(npi, "safety")) == ("met", "met")


def test_a_delegate_approves_with_a_condition_that_the_signer_closes(npi, report):
    assert npi("delegate", "atlas", "dvt", *ADS, "--to", "deputy", "--until", "2027-03-20").code == 0
    approve = ("approve", "atlas", "dvt", "--group", "ads", "--as", "deputy", "--condition", "Runbook")
    assert npi(*approve).code == 2
    assert "deputy for ads-lead" in npi(*approve, "--owner", "tpm", "--due", "2027-03-20").out
    (condition,) = npi("status", "atlas", "--json").json["gates"][1]["conditions"]
    assert condition == {"number": 4, "group": "ads", "text": "Runbook", "owner": "tpm", "due": "2027-03-20"}
    assert npi("close", "atlas", 4, "--as", "ads-lead", *WHY).code == 0
    assert "closed condition 4" in npi("ledger", "atlas", "--since", 4).out


def test_a_condition_added_to_a_standing_approval_is_shown_and_a_retry_adds_nothing(npi, report):
    approve = ("approve", "atlas", "dvt", *ADS)
    assert npi(*approve).code == 0
    with_condition = (*approve, "--condition", "Runbook", "--owner", "tpm", "--due", "2027-03-20")
    added = npi(*with_condition).out
    assert added.startswith("Entry 3: ads-lead approved")
    assert "Entry 4: ads-lead set a condition" in added
    assert npi(*with_condition).out == added


def test_a_veto_is_recorded_even_if_one_of_its_tasks_is_wrong(npi, report):
    assert npi("veto", "atlas", "dvt", *ADS, *WHY, "--estimate", "soon").code == 2
    vetoed = npi("veto", "atlas", "dvt", *ADS, *WHY, "--estimate", "2d", "--task", "fix", "--task", "nope")
    assert (vetoed.code, 'does not wait for "nope"' in vetoed.err) == (0, True)
    assert npi("status", "atlas", "--json").json["gates"][0]["forecast"] == "2027-03-12T17:00:00"
    assert npi("lift", "atlas", "dvt", *ADS, *WHY).code == 0


def test_loading_a_guarded_revision_says_that_it_waits_and_for_whom(npi, report, write):
    loaded = npi("load", write("atlas.yaml", PROGRAM.replace("ads-lead", "tpm")), "--as", "tpm")
    assert loaded.code == 1
    assert "stays at revision 1" in loaded.out + loaded.err
    assert "ads-lead or an administrator" in loaded.out + loaded.err
    assert npi("ledger", "atlas", "--json").json[-1]["waits_for"]


def test_changing_one_ledger_row_with_sql_makes_the_audit_fail_and_name_it(npi, report, tmp_path):
    npi("veto", "atlas", "dvt", *ADS, *WHY)
    npi("lift", "atlas", "dvt", *ADS, *WHY)
    newest = npi("audit", "atlas", "--json").json["newest_hash"]
    assert "that of entry 3" in npi("audit", "atlas", "--hash", newest).out
    database = sqlite3.connect(tmp_path / "npi.db", isolation_level=None)
    database.execute("UPDATE ledger_entry SET act = replace(act, 'Because', 'Never mind') WHERE number = 2")
    database.close()
    audited = npi("audit", "atlas")
    assert (audited.code, "Entry 2 does not match its hash" in audited.out) == (1, True)
