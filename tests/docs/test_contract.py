"""The core of the commands and their JSON, used as a script would use them."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

PROGRAM = """
format: 1
id: orion
name: Orion inference platform
start: 2027-03-01
supplier_ga: 2027-03-15
phases: [dvt, pvt]
axes: [hardware, workloads]
tpms: [tpm]
build: {hardware: DVT2, firmware: "3.10"}
nodes: "g[1-3]"
servers: [{from: 2027-03-01, count: 4}, {from: 2027-03-29, count: 32}]
product_groups:
  - {id: search, name: Search, signers: [search-lead], review: 2d}
tasks:
  - {id: power, name: Power-on, axis: hardware, phase: dvt, estimate: 3d,
     actual_start: 2027-03-01, actual_finish: 2027-03-03}
  - {id: soak, axis: hardware, phase: dvt, estimate: 6d, after: ["power SS+1d"], servers: 3, range: [5d, 12d]}
criteria:
  - {id: ecc, axis: hardware, phase: dvt, after: [soak], rework: 4d,
     rule: {kind: all_pass, check: ecc errors, max_age: 7d}}
  - {id: speed, axis: workloads, phase: dvt, group: search,
     rule: {kind: threshold, metric: queries_per_s, at_least: 900}}
"""
TASK_KEYS = {"id", "name", "summary", "early_start", "early_finish", "late_start", "late_finish"} | {
    "total_float_days",
    "free_float_days",
    "critical",
}
AS_SIGNER = ("--group", "search", "--as", "search-lead")


def by_id(items):
    return {each["id"]: each for each in items}


def days_of(task):
    return task["early_start"][:10], task["early_finish"][:10]


@pytest.fixture
def program(write):
    return write("orion.yaml", PROGRAM)


@pytest.fixture
def on_table(npi, write):
    def run(command, *rows, options=()):
        table = write("plan.csv", "\n".join(["id,name,duration,predecessors", *rows, ""]))
        return npi(command, table, "--json", "--start", "2027-03-01", *options)

    return run


@pytest.fixture
def on_tasks(npi, write):
    def run(command, *tasks, options=(), **keys):
        plan = write("plan.json", json.dumps({"id": "p", "start": "2027-03-01", "tasks": tasks, **keys}))
        return npi(command, plan, "--json", *options).json

    return run


class TestFiles:
    def test_a_schedule_has_its_keys_and_only_the_declared_links(self, npi, program):
        found = npi("schedule", program, "--json").json
        assert (found["start"], found["critical_path"][-1]) == ("2027-03-01T08:00:00", "soak")
        assert (found["finish"], found["duration_days"]) == ("2027-03-11T17:00:00", 9)  # 1, 6, 2 to review
        assert [set(task) for task in found["tasks"]] == [TASK_KEYS, TASK_KEYS]
        assert found["links"] == [
            {"from": "power", "to": "soak", "type": "SS", "lag_days": 1, "driving": True}
        ]

    def test_risk_is_repeatable_and_takes_a_distribution_and_a_correlation(self, npi, program):
        def risk(*options):
            return npi("risk", program, "--json", "--runs", 300, "--seed", 7, *options).json

        plain = risk()
        assert plain == risk("--distribution", "triangular")
        assert 9 < plain["p50_days"] < plain["p80_days"] < 16
        assert by_id(plain["tasks"])["soak"]["criticality"] == 1
        assert risk("--distribution", "pert")["p80_days"] < plain["p80_days"]
        assert risk("--correlation", 1)["p80_days"] > plain["p80_days"]

    @pytest.mark.parametrize(("supply", "days"), [(64, 10), (96, 5)])
    def test_levelling_keeps_within_the_servers(self, on_tasks, supply, days):
        tasks = [{"id": name, "estimate": "5d", "servers": 48} for name in "AB"]
        servers = [{"from": "2027-03-01", "count": supply}]
        found = on_tasks("level", *tasks, servers=servers, options=("--time-limit", 5))
        assert found["duration_days"] == found["lower_bound_days"] == days
        assert sorted((t["start_day"], t["finish_day"]) for t in found["tasks"]) == [(0, 5), (days - 5, days)]
        assert set(by_id(found["tasks"])) == {"A", "B"}

    @pytest.mark.parametrize(
        "content",
        [
            '{"time": "2027-03-08T09:00:00Z", "check": "ecc errors", "status": "pass", "node": "g1"}\n'
            '{"time": "2027-03-08T09:30:00Z", "metric": "queries_per_s", "value": 915, "unit": "1/s"}\n',
            "time,check,status,metric,value,unit,node\n"
            "2027-03-08T09:00:00Z,ecc errors,pass,,,,g1\n2027-03-08T09:30:00Z,,,queries_per_s,915,1/s,\n",
        ],
    )
    def test_parsed_results_hold_null_where_the_file_has_nothing(self, npi, write, content):
        keys = ("check", "status", "metric", "value", "unit", "node", "device")
        found = npi("evidence", "parse", write("results", content), "--json").json
        assert [[each[key] for key in keys] for each in found] == [
            ["ecc errors", "pass", None, None, None, "g1", None],
            [None, None, "queries_per_s", 915, "1/s", None, None],
        ]
        assert datetime.fromisoformat(found[0]["time"]) == datetime.fromisoformat("2027-03-08T09:00Z")

    def test_commands_on_a_file_make_no_store(self, npi, program, tmp_path):
        for command in ("schedule", "risk", "level"):
            assert npi(command, program, "--json").json
        assert not (tmp_path / "npi.db").exists()

    def test_a_table_with_no_ids_or_dates_numbers_its_rows_and_starts_today(self, npi, write, clock):
        found = npi("schedule", write("p.csv", "name,duration,predecessors\nA,2,\nB,1,1\n"), "--json").json
        assert (found["start"][:10], found["critical_path"]) == ("2027-03-08", ["1", "2"])

    def test_an_exports_loose_link_is_a_warning_beside_the_json_unless_strict(self, npi, write):
        header = "Summary,Issue key,Issue id,Issue Type,Original Estimate,Inward issue link (Blocks)"
        export = write("jira.csv", f"{header}\nRack,HW-1,101,Task,28800,HW-9\n")
        run = npi("schedule", export, "--json")
        assert run.json["critical_path"] == ["HW-1"]
        assert "jira.csv:2" in run.err and "HW-9" in run.err
        strict = npi("schedule", export, "--json", "--strict")
        assert (strict.code, strict.out) == (2, "")

    def test_an_unknown_key_is_an_error_with_a_suggestion(self, npi, write):
        run = npi("schedule", write("p.yaml", PROGRAM.replace("rework", "rewrok")), "--json")
        assert (run.code, run.out) == (2, "")
        assert 'Did you mean "rework"?' in run.err

    @pytest.mark.parametrize(
        "line",
        [
            "schedule absent.csv --json",
            "schedule FILE --json --as-of soon",
            "risk FILE --json --runs 0",
            "risk FILE --json --seed -1",
            "risk FILE --json --correlation 2",
            "risk FILE --json --correlation nan",
            "risk FILE --json --distribution normal",
            "level FILE --json --time-limit -1",
            "level FILE --json --time-limit nan",
            "evidence parse FILE --json",
            "status absent --json",
            "status",
            "stauts",
        ],
    )
    def test_bad_input_exits_2_with_only_a_message(self, npi, program, line):
        run = npi(*(program if word == "FILE" else word for word in line.split()))
        assert (run.code, run.out) == (2, "")
        assert run.err


class TestWorkedSchedules:
    def test_a_lag_is_on_the_critical_path(self, on_table):
        found = on_table("schedule", "A,A,3,", "B,B,2,A FS+2d", "C,C,6,").json
        assert (found["finish"][:10], found["critical_path"]) == ("2027-03-09", ["A", "B"])
        assert [(t["critical"], t["total_float_days"]) for t in found["tasks"]] == [(1, 0), (1, 0), (0, 1)]

    def test_each_gate_has_its_own_path(self, on_tasks):
        work = (("A", 5, "dvt"), ("B", 3, "dvt"), ("C", 20, "pvt"))
        tasks = [{"id": name, "estimate": days, "phase": phase} for name, days, phase in work]
        gates = on_tasks("schedule", *tasks, phases=["dvt", "pvt"])["gates"]
        assert [gate["critical_path"] for gate in gates] == [["A"], ["C"]]

    def test_finish_to_finish_holds_back_the_start(self, on_table):
        found = on_table("schedule", "A,A,10,", "B,B,8,A FF").json
        assert days_of(found["tasks"][1]) == ("2027-03-03", "2027-03-12")

    def test_a_link_to_a_summary_reaches_its_tasks(self, on_tasks):
        children = [{"id": f"c{n}", "estimate": n + 1, "parent": "S"} for n in (1, 2)]
        found = on_tasks("schedule", {"id": "A", "estimate": 4}, {"id": "S", "after": "A"}, *children)
        assert (found["duration_days"], found["critical_path"]) == (7, ["A", "c2"])
        assert (by_id(found["tasks"])["S"]["summary"], by_id(found["tasks"])["c1"]["total_float_days"]) == (
            1,
            1,
        )

    def test_unstarted_work_waits_for_the_status_date(self, on_table):
        found = on_table("schedule", "A,A,5,", options=("--as-of", "2027-03-08")).json
        assert days_of(found["tasks"][0]) == ("2027-03-08", "2027-03-12")

    def test_a_deadline_gives_negative_float_and_pins_nothing(self, on_tasks):
        phases = [{"id": "dvt", "deadline": "2027-03-05"}]
        (gate,) = on_tasks("schedule", {"id": "A", "estimate": 7, "phase": "dvt"}, phases=phases)["gates"]
        assert (gate["forecast"][:10], gate["total_float_days"]) == ("2027-03-09", -2)

    @pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Taipei"])
    def test_dates_do_not_depend_on_the_viewers_zone(self, on_tasks, clock, zone):
        clock.move_to(datetime(2027, 3, 12, 23, tzinfo=ZoneInfo(zone)))  # sets the process's zone too
        found = on_tasks("schedule", {"id": "A", "estimate": 2}, start="2027-03-12")
        assert found["finish"] == "2027-03-15T17:00:00"

    @pytest.mark.parametrize(
        ("rows", "days", "drag"),
        [
            (["A,A,10,", "B,B,7,", 'Z,Z,2,"A,B"'], 12, [3, 0, 2]),
            (["A,A,10,", "B,B,10,", 'Z,Z,2,"A,B"'], 12, [0, 0, 2]),
            (["A,A,10,", "B,B,12,A SS+3d"], 15, [0, 5]),
            (["A,A,10,", "B,B,4,A FF", "C,C,10,B SS"], 16, [6, -4, 6]),
        ],
    )
    def test_drag_is_what_the_finish_would_gain(self, on_table, rows, days, drag):
        found = on_table("schedule", *rows, options=["--drag"]).json
        assert (found["duration_days"], [task["drag_days"] for task in found["tasks"]]) == (days, drag)

    def test_six_even_chances_rarely_all_come_off(self, on_tasks):
        tasks = [{"id": name, "estimate": 10, "range": [5, 15]} for name in "ABCDEF"]
        found = on_tasks("risk", *tasks, options=("--runs", 20_000, "--by", "2027-03-12"))
        assert found["chance"] == pytest.approx(0.5**6, abs=0.003)

    def test_a_repeated_id_names_both_rows(self, on_table):
        run = on_table("schedule", "soak,Soak,7,", "soak,Soak,12,")
        assert (run.code, run.out) == (2, "")
        assert "plan.csv:3" in run.err and "plan.csv:2" in run.err


class TestStore:
    @pytest.fixture(autouse=True)
    def loaded(self, npi, program, clock):
        assert npi("load", program).code == 0

    @pytest.fixture
    def add(self, npi, write):
        def add(*rows, time="2027-03-08T09:00:00Z"):
            files = [write(f"{n}.jsonl", json.dumps({"time": time} | row)) for n, row in enumerate(rows)]
            return npi("evidence", "add", "orion", *files).code

        return add

    @pytest.fixture
    def states(self, npi):
        """Of the DVT gate, its group and each criterion."""

        def states(*options):
            found = npi("status", "orion", "--json", *options).json
            dvt = found["gates"][0]
            return " ".join(each["state"] for each in (dvt, *dvt["groups"], *found["criteria"]))

        return states

    @pytest.fixture
    def green(self, add):
        assert (
            add(*map(ecc, ("g1", "g2", "g3")), {"metric": "queries_per_s", "value": 915, "group": "search"})
            == 0
        )

    @pytest.fixture
    def approved(self, npi, green, clock):
        assert npi("approve", "orion", "dvt", *AS_SIGNER).code == 0
        clock.shift(3600)

    def test_status_has_its_keys_and_exits_0_on_a_blocked_program(self, npi):
        found = npi("status", "orion", "--json").json
        dvt, pvt = found["gates"]
        assert (dvt["phase"], dvt["state"], len(dvt["blockers"])) == ("dvt", "blocked", 2)
        assert [(group["id"], group["state"]) for group in dvt["groups"]] == [("search", "pending")]
        assert found["ttp_days"] == (datetime.fromisoformat(pvt["forecast"]) - datetime(2027, 3, 15)).days
        assert [(each["id"], each["state"]) for each in found["criteria"] if each["summary"]] == [
            ("ecc", "missing"),
            ("speed", "missing"),
        ]

    def test_a_silent_or_skipping_node_is_named_and_bars_approval(self, npi, add, states):
        add(ecc("g1"), ecc("g2", "skipped"))
        assert states() == "blocked pending missing missing"
        summary = npi("status", "orion", "--json").json["criteria"][0]["summary"]
        assert "g2" in summary and "g3" in summary
        assert npi("approve", "orion", "dvt", *AS_SIGNER).code == 1

    def test_one_failure_fails_a_criterion_whose_coverage_is_short(self, add, states):
        add(ecc("g1", "fail"))
        assert states() == "blocked pending failed missing"

    def test_as_of_goes_by_when_results_ran(self, green, states):
        assert states("--as-of", "2027-03-07") == "blocked pending missing missing"
        assert states() == "awaiting_signoff pending met met"
        assert states("--as-of", "2027-03-20") == "blocked pending stale met"

    def test_a_result_from_the_far_future_is_refused(self, add):
        assert add(ecc("g1"), time="2031-01-01T00:00:00Z") == 2

    def test_only_the_holder_of_a_role_acts(self, npi, green, states):
        assert npi("approve", "orion", "dvt", "--group", "search", "--as", "tpm").code == 1
        assert npi("approve", "orion", "dvt", "--group", "search").code == 2
        assert npi("approve", "orion", "dvt", "--group", "serach", "--as", "search-lead").code == 2
        assert npi("exit", "orion", "dvt", "--as", "tpm").code == 1
        assert states() == "awaiting_signoff pending met met"

    def test_an_exit_is_history(self, npi, approved, add, states):
        assert states() == "ready approved met met"
        assert npi("exit", "orion", "dvt", "--as", "tpm").code == 0
        add(ecc("g1", "fail"), time="2027-03-08T13:00:00Z")
        assert states().startswith("exited")
        assert npi("audit", "orion").code == 0

    def test_a_later_pass_does_not_restore_an_approval(self, approved, add, states):
        add(ecc("g2", "fail"), time="2027-03-08T12:10:00Z")
        add(ecc("g2"), time="2027-03-08T12:20:00Z")
        assert states() == "awaiting_signoff stale met met"

    def test_a_veto_blocks_a_green_gate_and_lifting_is_not_approving(self, npi, approved, states, write):
        assert npi("veto", "orion", "dvt", *AS_SIGNER, "--reason", "Tail latency").code == 0
        assert states() == "blocked vetoed met met"
        assert npi("approve", "orion", "dvt", *AS_SIGNER).code == 1
        no_signoff = write("orion.yaml", PROGRAM.replace("[dvt, pvt]", "[{id: dvt, signoff: false}, pvt]"))
        assert npi("load", no_signoff, "--as", "tpm").code == 1
        assert npi("lift", "orion", "dvt", "--group", "search", "--as", "tpm", "--reason", "Late").code == 1
        assert npi("lift", "orion", "dvt", *AS_SIGNER, "--reason", "Mended").code == 0
        assert states() == "awaiting_signoff pending met met"

    def test_a_revision_needs_a_person_and_a_new_build_outdates_all(self, npi, approved, states, write):
        revised = write("orion.yaml", PROGRAM.replace("3.10", "3.11"))
        assert npi("load", revised).code != 0
        assert states() == "ready approved met met"
        assert npi("load", revised, "--as", "tpm").code == 0
        assert states() == "blocked stale stale stale"

    @pytest.mark.parametrize(
        ("suffix", "start"), [("html", b"<!"), ("pdf", b"%PDF"), ("pptx", b"PK"), ("xlsx", b"PK")]
    )
    def test_a_review_pack_takes_the_format_of_its_name(self, npi, green, tmp_path, suffix, start):
        pack = tmp_path / f"review.{suffix}"
        assert npi("report", "orion", "dvt", "-o", pack).code == 0
        assert pack.read_bytes().startswith(start)


def ecc(node, status="pass"):
    return {"check": "ecc errors", "status": status, "node": node}
