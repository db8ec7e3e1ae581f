import time

import pytest

TABLE = """
id,name,duration,predecessors
A,Bring-up,3,
B,Burn-in,2,A FS+2d
C,Racks,6,
"""
PROGRAM = """
id: atlas
start: 2027-03-01
timezone: Asia/Taipei
phases: [dvt, {id: pvt, deadline: 2027-03-24}]
tpms: [tpm]
tasks:
  - {id: A, phase: dvt, estimate: 5d}
  - {id: B, phase: dvt, estimate: 3d}
  - {id: C, phase: pvt, estimate: 20d}
  - {id: D, name: Ship, phase: pvt, estimate: 1d, after: "gate:dvt", manual: {start: 2027-03-03}}
"""


@pytest.fixture
def table(write):
    return write("plan.csv", TABLE), "--start", "2027-03-01"


@pytest.fixture
def program(write):
    return write("atlas.yaml", PROGRAM)


def test_the_json_has_exactly_the_names_that_scripts_rely_on(npi, table):
    found = npi("schedule", *table, "--json").json
    assert found.pop("tasks")[2] == {
        "id": "C",
        "name": "Racks",
        "summary": False,
        "early_start": "2027-03-01T08:00:00",
        "early_finish": "2027-03-08T17:00:00",
        "late_start": "2027-03-02T08:00:00",
        "late_finish": "2027-03-09T17:00:00",
        "total_float_days": 1,
        "free_float_days": 1,
        "critical": False,
    }
    assert found == {
        "start": "2027-03-01T08:00:00",
        "finish": "2027-03-09T17:00:00",
        "duration_days": 7,
        "critical_path": ["A", "B"],
        "links": [{"from": "A", "to": "B", "type": "FS", "lag_days": 2, "driving": True}],
    }


def test_drag_is_added_on_request(npi, table):
    assert [task["drag_days"] for task in npi("schedule", *table, "--drag", "--json").json["tasks"]] == [
        1,
        1,
        0,
    ]
    assert "Drag" in npi("schedule", *table, "--drag").out


def test_links_are_listed_as_declared_with_their_lags_in_days(npi, write):
    tasks = """[{id: A, estimate: 4d}, {id: off, estimate: 1d, active: false}, {id: S, after: "A SS+25%"},
        {id: B, parent: S, estimate: 1d, after: [off, "A FF+3ed"]}]"""
    path = write("p.yaml", f"id: p\nstart: 2027-03-01\ntasks: {tasks}")
    assert [tuple(link.values()) for link in npi("schedule", path, "--json").json["links"]] == [
        ("A", "S", "SS", 1, False),
        ("off", "B", "FS", 0, False),
        ("A", "B", "FF", 3, True),
    ]


def test_gates_are_listed_apart_from_the_plans_own_tasks(npi, program):
    found = npi("schedule", program, "--json").json
    assert [task["id"] for task in found["tasks"]] == ["A", "B", "C", "D"]
    assert [(gate["phase"], gate["forecast"], gate["critical_path"]) for gate in found["gates"]] == [
        ("dvt", "2027-03-05T17:00:00", ["A"]),
        ("pvt", "2027-03-26T17:00:00", ["C"]),
    ]


@pytest.mark.parametrize(
    ("target", "path"), [("DVT", ["A"]), ("gate:pvt", ["C"]), ("B", ["B"]), ("ship", ["D"])]
)
def test_the_path_leads_to_a_gate_or_task_by_phase_id_or_name(npi, program, target, path):
    assert npi("schedule", program, "--to", target, "--json").json["critical_path"] == path


def test_an_unknown_or_ambiguous_target_is_an_input_error(npi, write):
    path = write("plan.csv", TABLE.replace("Racks", "Burn-in"))
    unknown, ambiguous = (npi("why", path, name) for name in ("Bringup", "Burn-in"))
    assert (unknown.code, ambiguous.code) == (2, 2)
    assert 'Did you mean "Bring-up"?' in unknown.err
    assert "Use its id: B, C." in ambiguous.err


def test_the_tables_show_the_critical_path_then_the_next_longest(npi, table):
    critical, others = npi("schedule", *table).out.split("Next-longest paths")
    assert "1 Mar 2027 to 9 Mar 2027: 7 working days" in critical
    assert "Burn-in" in critical and "Racks" not in critical
    assert others.split()[-2:] == ["1d", "C"]
    assert "Racks" in npi("schedule", *table, "--all").out
    assert "Next-longest" not in npi("schedule", *table, "--paths", "0").out


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Taipei"])
def test_dates_are_the_same_for_every_viewer(npi, write, monkeypatch, zone):
    path = write("p.yaml", "{id: p, start: 2027-03-12, tasks: [{id: A, estimate: 2d}]}")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        run = npi("schedule", path, "--json")
    time.tzset()
    assert run.json["finish"] == "2027-03-15T17:00:00"


def test_a_status_time_with_a_zone_is_taken_to_the_programs(npi, program):
    found = npi("schedule", program, "--as-of", "2027-03-08T02:00Z", "--json").json
    assert found["tasks"][0]["early_start"] == "2027-03-08T10:00:00"


def test_why_tells_the_link_that_sets_a_date(npi, table):
    assert (
        'It starts after "A" [Bring-up] finishes, Wed 3 Mar 2027 17:00 (FS+2d).'
        in npi("why", *table, "B").out
    )


def test_why_holds_a_pin_in_a_file_but_explains_the_forecast_of_a_stored_program(npi, program):
    npi("load", program)
    typed, stored = (
        npi("why", plan, "D", "--as-of", "2027-03-01", "--json").json for plan in (program, "atlas")
    )
    assert (typed["early_start"], typed["causes"][0]["kind"]) == ("2027-03-03T08:00:00", "manual")
    assert (stored["early_start"], stored["causes"][0]["task_id"]) == ("2027-03-08T08:00:00", "gate:dvt")


def test_check_lists_offenders_and_is_only_advice(npi, table):
    run = npi("check", *table)
    assert run.code == 0
    assert "Lags: B." in run.out and "Not judged" in run.out


def test_a_stored_program_is_checked_as_typed_and_against_its_recorded_baseline(npi, program, clock):
    npi("load", program)
    assert npi("baseline", "atlas", "--as", "tpm").code == 0
    clock.move_to("2027-03-12T04:00Z")
    checks = {check["id"]: check for check in npi("check", "atlas", "--json").json["checks"]}
    assert len(checks) == 14
    assert (checks["hard-constraints"]["tasks"], checks["missed-finishes"]["tasks"]) == (["D"], ["B"])


@pytest.mark.parametrize(
    ("name", "message"), [("plan.csv", "plan.csv: It cannot be read"), ("atlas", "no program")]
)
def test_a_missing_file_is_not_taken_for_a_program(npi, name, message):
    run = npi("check", name)
    assert run.code == 2
    assert message in run.err
