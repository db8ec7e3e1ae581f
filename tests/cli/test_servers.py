import json

import pytest

PAIR = """
id: pair
start: 2027-03-01
servers: [{from: 2027-03-01, count: 64}]
tasks:
  - {id: A, estimate: 5d, servers: 48}
  - {id: B, estimate: 5d, servers: 48, priority: 100}
"""
PROGRAM = """
id: atlas
start: 2027-03-08
supplier_ga: 2027-03-08
phases: [dvt, pvt]
axes: [hardware]
tpms: [tpm]
nodes: n1
servers: [{from: 2027-03-01, count: 64}]
tasks:
  - {id: burnin, axis: hardware, phase: dvt, estimate: 5d, servers: 48, priority: 100}
  - {id: soak, axis: hardware, phase: pvt, estimate: 5d, servers: 48}
criteria:
  - {id: clean, axis: hardware, phase: dvt, after: [burnin], rework: 10d, rule: {kind: all_pass, check: xid}}
"""


@pytest.fixture
def pair(write):
    return write("pair.yaml", PAIR)


def test_level_prints_the_contracts_json_and_its_progress_apart(npi, pair):
    run = npi("level", pair, "--json", "--time-limit", 2)
    assert (run.json["duration_days"], run.json["lower_bound_days"]) == (10, 10)
    assert [(t["id"], t["start_day"], t["finish_day"]) for t in run.json["tasks"]] == [
        ("A", 0, 5),
        ("B", 5, 10),
    ]
    assert "10 working days so far; lower bound 10" in run.err


def test_level_reads_as_a_table(npi, pair):
    out = npi("level", pair).out
    assert "Finish: 12 Mar 2027. 10 working days levelled, 5 unlevelled. No levelling is shorter." in out
    assert "48 servers   8 Mar 2027" in out


def test_level_can_suppose_other_servers(npi, pair):
    assert npi("level", pair, "--servers", 96, "--json").json["duration_days"] == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--servers", "many"], "is not a number of servers"),
        (["--servers", "gpu=4"], 'There is no pool "gpu"'),
        (["--servers", "40"], '"A" needs 48 servers, but there are never more than 40'),
        (["--time-limit", "-1"], "out of range"),
        (["--time-limit", "nan"], "out of range"),
    ],
)
def test_bad_input_to_level_is_explained(npi, pair, options, message):
    run = npi("level", pair, *options)
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def test_a_plan_with_no_shortage_keeps_the_dates_of_npi_schedule(npi, write):
    pinned = PAIR.replace("priority: 100", "after: [A], manual: {start: 2027-03-02}").replace("64", "96")
    path = write("pinned.yaml", pinned)
    assert npi("level", path, "--json").json["finish"] == npi("schedule", path, "--json").json["finish"]


def test_a_plan_with_no_tasks_levels_to_nothing(npi, write):
    path = write("empty.yaml", "id: empty\nstart: 2027-03-01\n")
    assert npi("level", path, "--json").json["tasks"] == []
    assert npi("servers", path, "--by", "2027-03-01", "--json").json["server_hours"] == 0


@pytest.mark.parametrize("name", ["j301_4.sm", "j3010_1.sm", "j3018_7.sm", "j3038_5.sm"])
def test_psplib_instances_are_solved_and_proven(npi, shared_data, name):
    folder = shared_data / "plans" / "psplib"
    best = json.loads((folder / "expected.json").read_text())[name]["best_known"]
    found = npi("level", folder / name, "--json", "--time-limit", 120).json
    assert (found["duration_days"], found["lower_bound_days"]) == (best, best)


def test_a_failed_criterion_takes_part_in_the_levelled_gate_dates(npi, write, clock):
    assert npi("load", write("atlas.yaml", PROGRAM)).code == 0
    failure = {"time": "2027-03-08T10:00:00Z", "check": "xid", "status": "fail", "node": "n1"}
    before = npi("level", "atlas", "--json").json
    assert npi("evidence", "add", "atlas", write("r.jsonl", json.dumps(failure) + "\n")).code == 0
    after = npi("level", "atlas", "--json").json
    assert [before["gates"][1][key][:10] for key in ("unlevelled", "forecast")] == [
        "2027-03-12",
        "2027-03-19",
    ]
    assert (before["ttp_days"], after["ttp_days"]) == (11, 18)
    assert [(task["id"], task["start_day"]) for task in after["tasks"]] == [("burnin", 0), ("soak", 5)]


def test_servers_answers_for_a_date(npi, pair):
    found = npi("servers", pair, "--by", "2027-03-05", "--json").json
    assert (found["supply"], found["server_hours"], found["levelled"][:10]) == (
        "exceeded",
        3840,
        "2027-03-12",
    )
    assert [point["servers"] for point in found["curve"]] == [48, 96]
    assert found["by"]["servers_needed"] == {"servers": 96}
    assert [task["id"] for task in found["by"]["drop"]] == ["B"]
    out = npi("servers", pair, "--by", "2027-03-05").out
    assert "5 Mar 2027 takes 96 servers from 1 Mar 2027." in out and "1 task must go" in out


def test_work_that_a_criterion_names_is_never_dropped(npi, write):
    found = npi("servers", write("atlas.yaml", PROGRAM), "--by", "2027-03-12", "--json").json
    assert found["by"]["drop"] is None


def test_servers_still_shows_the_demand_when_a_task_cannot_fit(npi, pair):
    run = npi("servers", pair, "--servers", 40, "--json")
    assert (run.json["levelled"], run.json["weeks"][0]["short"]) == (None, 56)
    assert '"A" needs 48 servers' in run.err


def test_work_with_progress_is_never_dropped(npi, write):
    path = write("begun.yaml", PAIR.replace("priority: 100", "priority: 100, percent_complete: 20"))
    assert npi("servers", path, "--by", "2027-03-05", "--json").json["by"]["drop"] is None


def test_with_no_supply_nothing_is_said_to_fit(npi, write):
    path = write("bare.yaml", PAIR.replace("servers: [{from: 2027-03-01, count: 64}]", ""))
    out = npi("servers", path, "--by", "2027-03-05").out
    assert "5 Mar 2027 takes 96 servers from 1 Mar 2027." in out
    assert "Whether any work must go is not known" in out


def test_a_file_is_levelled_for_its_finish_unless_a_gate_is_named(npi, write):
    tasks = PAIR.replace("priority: 100", "phase: pvt") + "  - {id: C, estimate: 9d, after: [A]}\n"
    path = write("phased.yaml", tasks)
    assert npi("level", path, "--json").json["duration_days"] == 14
    assert npi("level", path, "--to", "pvt", "--json").json["duration_days"] == 19


def test_production_before_supplier_ga_is_not_a_negative_number_of_days(npi, write):
    path = write("early.yaml", PROGRAM.replace("supplier_ga: 2027-03-08", "supplier_ga: 2027-03-29"))
    assert (
        "10 calendar days before supplier GA levelled, 17 calendar days before supplier GA"
        in npi("level", path).out
    )
