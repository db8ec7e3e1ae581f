import pytest

PROGRAM = """
id: atlas
start: 2027-03-08
phases: [pvt]
tpms: [tpm]
nodes: "n[1-2]"
servers: [{from: 2027-03-01, count: 64}]
tasks:
  - {id: a, phase: pvt, estimate: 10d, servers: 32}
  - {id: b, phase: pvt, estimate: 10d, servers: 32}
criteria:
  - {id: boots, phase: pvt, rule: {kind: all_pass, check: boot}}
"""
RESULTS = """
time,check,status,node
2027-03-08T08:00Z,boot,fail,n1
2027-03-08T09:00Z,boot,pass,n1
2027-03-08T09:00Z,boot,pass,n2
"""


@pytest.fixture(autouse=True)
def loaded(npi, write, clock):
    assert npi("load", write("atlas.yaml", PROGRAM)).code == 0
    assert npi("evidence", "add", "atlas", write("results.csv", RESULTS)).code == 0


def test_a_verdict_comes_with_its_basis(npi):
    basis = "first-pass yield 1 of 2; a sample of 2 nodes"
    assert npi("status", "atlas", "--json").json["criteria"][0]["basis"].startswith(basis)
    assert basis in npi("status", "atlas").out
    assert basis in npi("gate", "atlas", "pvt").out


def test_a_low_first_pass_yield_is_printed_once(npi):
    assert "first-pass yield" in npi("status", "atlas", "--json").json["criteria"][0]["summary"]
    assert npi("status", "atlas").out.count("first-pass yield") == 1


def test_the_buffer_shows_once_there_is_a_baseline(npi, clock):
    assert npi("status", "atlas", "--json").json["buffer"] is None
    assert "buffer" not in npi("status", "atlas").out
    assert npi("baseline", "atlas", "--buffer", "4d", "--as", "tpm").code == 0
    clock.shift(86_400)  # nothing has started, so a day is lost
    assert npi("status", "atlas", "--json").json["buffer"]["used_percent"] == 25
    shown = npi("status", "atlas").out
    assert "Commitment for the PVT gate: 25 Mar 2027." in shown
    assert "buffer used 1 of 4 days (25%)" in shown


def test_a_forecast_says_whether_it_respects_server_supply(npi, write):
    assert "These dates respect server supply." in npi("status", "atlas").out
    assert npi("load", write("atlas.yaml", PROGRAM.replace("64", "48")), "--as", "tpm").code == 0
    assert npi("status", "atlas", "--json").json["supply"] == "exceeded"
    assert "With 64 servers from" in npi("status", "atlas").out


def test_the_tables_fit_the_stated_width(npi, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    assert max(map(len, npi("status", "atlas").out.splitlines())) in range(90, 101)
