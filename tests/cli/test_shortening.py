"""The commands that shorten a plan, on files and on a stored program."""

import json
from datetime import UTC, datetime

import pytest

from npi.cli import output

TABLE = 'id,name,duration,predecessors\nA,Board,10,\nB,Firmware,10,\nZ,Bring-up,2,"A,B"\n'
PROGRAM = """
id: atlas
start: 2027-03-08
phases: [dvt, {id: pvt, signoff: false}]
axes: [hardware]
tpms: [tpm]
viewers: [guest, other]
nodes: n01
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], review: 2d}
tasks:
  - {id: burnin, axis: hardware, phase: dvt, estimate: 5d, actual_start: 2027-03-08}
  - {id: ramp, axis: hardware, phase: pvt, estimate: 13d, after: ["gate:dvt"]}
criteria:
  - {id: xid, axis: hardware, phase: dvt, after: [burnin], rework: 4d,
     rule: {kind: all_pass, check: xid errors}}
"""
"""The chain is 20 days and ends on 2 April."""


@pytest.fixture
def table(write):
    return write("plan.csv", TABLE), "--start", "2027-03-01"


@pytest.fixture
def atlas(npi, write, clock):
    assert npi("load", write("atlas.yaml", PROGRAM)).code == 0


@pytest.fixture
def committed(npi, atlas):
    assert npi("baseline", "atlas", "--as", "tpm").code == 0


def add_result(npi, write, status, time="2027-03-08T10:00:00Z"):
    row = {"time": time, "check": "xid errors", "status": status, "node": "n01"}
    assert npi("evidence", "add", "atlas", write("r.jsonl", json.dumps(row) + "\n")).code == 0


def buffer(npi):
    found = npi("buffer", "atlas", "--json").json
    assert sum(share["days"] for share in found["account"]) == found["buffer"]["used_days"]
    return found["buffer"], {(share["id"], share["cause"]): share["days"] for share in found["account"]}


def forecast(npi):
    return npi("status", "atlas", "--json").json["gates"][-1]["forecast"][:10]


def test_risk_of_a_file_keeps_the_contract(npi, table):
    ran = npi(
        "risk", *table, "--json", "--runs", 4000, "--seed", 3, "--distribution", "pert", "--correlation", 0.3
    )
    assert 12 < ran.json["p50_days"] < ran.json["p80_days"] < 18
    assert {each["id"]: round(each["criticality"], 1) for each in ran.json["tasks"]} == {
        "A": 0.5,
        "B": 0.5,
        "Z": 1,
    }
    assert "3 tasks with no range took the default: 90% to 150%" in ran.err


def test_risk_says_nothing_of_a_default_that_it_did_not_use(npi, write):
    path = write("p.yaml", "{id: p, start: 2027-03-01, tasks: [{id: A, estimate: 10d, range: [5d, 15d]}]}")
    shown = npi("risk", path, "--by", "2027-03-19").out
    assert "default" not in shown
    assert "100% by 19 Mar 2027" in shown


@pytest.mark.parametrize(
    "wrong",
    [("--runs", 0), ("--correlation", 2), ("--correlation", "nan"), ("--distribution", "x"), ("--to", "x")],
)
def test_a_wrong_risk_option_is_bad_usage(npi, table, wrong):
    assert npi("risk", *table, *wrong).code == 2


def test_ctrl_c_stops_a_run_cleanly_and_progress_goes_to_standard_error(npi, table, monkeypatch):
    monkeypatch.setattr(output, "_QUIET_SECONDS", 0)
    ran = npi("risk", *table, "--json")
    assert (ran.json["runs"], "Runs: 100%" in ran.err) == (1000, True)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("npi.schedule.risk.ranges.Sampler.draw", interrupt)
    stopped = npi("risk", *table, "--json")
    assert (stopped.code, stopped.out, "Stopped" in stopped.err) == (130, "", True)


def test_poles_names_a_tied_pair(npi, table):
    assert npi("poles", *table, "--json").json["steps"][0]["tasks"] == ["A", "B"]
    assert "Board, Firmware (together)" in npi("poles", *table).out


def test_a_column_can_be_named_as_for_any_plan_file(npi, write):
    path = write("p.csv", "id,name,Span of it\nA,Board,5\n")
    assert npi("poles", path, "--column", "duration=Span of it", "--json").json["tasks"][0]["drag_days"] == 5


def test_padding_lists_its_signs(npi, write):
    path = write("p.csv", "id,name,duration,predecessors\nA,Board,5,\nB,Buffer,3,A\n")
    assert [each["subject"] for each in npi("padding", path, "--json").json] == ["B"]
    assert "reads as a buffer of 3 days" in npi("padding", path).out


def test_a_file_gets_suggested_sizes_but_no_fever(npi, table):
    found = npi("buffer", *table, "--json").json
    assert (found["buffer"], found["suggested"][0]["method"], found["suggested"][0]["days"]) == (
        None,
        "half-chain",
        6,
    )


@pytest.mark.parametrize(
    ("size", "commitment", "method"),
    [
        ((), "2027-04-16", "half-chain"),
        (("--buffer", "1w"), "2027-04-09", "stated"),
        (("--commit", "2027-04-07"), "2027-04-07", "stated"),
    ],
)
def test_a_baseline_records_the_forecast_the_commitment_and_the_method(npi, atlas, size, commitment, method):
    found = npi("baseline", "atlas", "--as", "tpm", "--json", *size).json["baseline"]
    assert (found["forecast"][:10], found["commitment"], found["method"]) == (
        "2027-04-02",
        commitment,
        method,
    )
    assert npi("risk", "atlas", "--json").json["due"] == commitment
    assert npi("audit", "atlas").code == 0


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("--as", "ads-lead"), 1),
        (("--as", "tpm", "--commit", "2027-04-02"), 1),
        (("--as", "tpm", "--buffer", "0d"), 1),
        (("--as", "tpm", "--buffer", "50%"), 2),
        (("--as", "tpm", "--buffer", "5d", "--method", "p80"), 2),
    ],
)
def test_a_baseline_needs_a_tpm_and_some_buffer(npi, atlas, arguments, code):
    assert npi("baseline", "atlas", *arguments).code == code
    assert npi("buffer", "atlas", "--json").json["baseline"] is None


def test_a_failure_that_ran_before_the_baseline_but_arrived_after_it_uses_buffer(npi, write, committed):
    add_result(npi, write, "fail")
    fever, shares = buffer(npi)
    assert (fever["used_percent"], fever["zone"], shares) == (
        40,
        "red",
        {("criterion:xid", "criterion_failed"): 4},
    )
    assert "criterion failed" in npi("buffer", "atlas").out


def test_a_veto_uses_buffer_and_use_may_pass_the_whole(npi, committed):
    veto = ("veto", "atlas", "dvt", "--group", "ads", "--as", "ads-lead", "--reason", "Loss diverges")
    assert npi(*veto, "--estimate", "20d").code == 0
    fever, shares = buffer(npi)
    assert (fever["used_percent"], shares) == (150, {("veto:ads:dvt", "veto"): 15})


def test_an_open_ended_forecast_is_never_shown_as_on_track(npi, committed):
    assert buffer(npi)[0]["zone"] == "green"
    assert npi("veto", "atlas", "dvt", "--group", "ads", "--as", "ads-lead", "--reason", "Loss").code == 0
    assert buffer(npi)[0]["zone"] == "unknown"
    assert "at most" in npi("risk", "atlas").out
    for command in (["poles"], ["risk"], ["buffer"], ["trend"], ["what-if", "--late", "burnin=1h"]):
        assert "no earlier than" in npi(*command, "atlas").out


@pytest.fixture
def approved(npi, write, committed, clock):
    """On Monday 15 March, with burn-in done on time."""
    clock.move_to(datetime(2027, 3, 15, 9, tzinfo=UTC))
    done = PROGRAM.replace("actual_start: 2027-03-08", "actual_start: 2027-03-08, actual_finish: 2027-03-12")
    assert npi("load", write("atlas.yaml", done), "--as", "tpm").code == 0
    add_result(npi, write, "pass", "2027-03-15T08:00:00Z")
    assert npi("approve", "atlas", "dvt", "--group", "ads", "--as", "ads-lead").code == 0


def test_a_quick_review_returns_buffer_also_after_the_gate_exits(npi, approved):
    returned = {("signoff:ads:dvt", "signoff"): -2 + 0.125}  # approved an hour into the day
    assert buffer(npi)[1] == returned
    assert npi("exit", "atlas", "dvt", "--as", "tpm").code == 0
    assert buffer(npi)[1] == returned
    assert "used 0% (2 days ahead of the baseline)" in npi("buffer", "atlas").out


def test_a_supposed_failure_after_approval_costs_a_new_review(npi, approved):
    assert npi("what-if", "atlas", "--fail", "xid", "--json").json["move_days"] == 4 + 2 - 0.125


def test_a_new_baseline_needs_a_reason_and_keeps_the_history(npi, committed, clock):
    clock.move_to(datetime(2027, 3, 22, 12, tzinfo=UTC))
    assert npi("baseline", "atlas", "--as", "tpm").code == 2
    assert npi("baseline", "atlas", "--as", "tpm", "--reason", "Burn-in overran").code == 0
    trend = npi("trend", "atlas", "--points", 6, "--json").json
    assert [each["commitment"] for each in trend["baselines"]] == ["2027-04-16", "2027-04-22"]
    used = [(p["time"][5:10], p["buffer"]["baseline"], p["buffer"]["used_days"]) for p in trend["points"]]
    assert used == [("03-08", 1, 0), ("03-12", 1, 0), ("03-17", 1, 3), ("03-22", 2, 0)]
    assert trend["points"][1]["buffer"]["complete_percent"] == pytest.approx(20)


def test_what_if_gives_each_gates_move_and_the_buffer(npi, committed):
    found = npi("what-if", "atlas", "--late", "burnin=4d", "--json").json
    assert [each["move_days"] for each in found["dates"]] == [4, 4, 4]
    assert (found["buffer_before"]["used_percent"], found["buffer"]["used_percent"]) == (0, 40)


@pytest.mark.parametrize(
    "wrong",
    [
        (),
        ("--late", "A"),
        ("--late", "A=soon"),
        ("--late", "A=1d", "--late", "A=2d"),
        ("--servers", "many"),
        ("--drop", "A", "--save", "x"),
    ],
)
def test_a_malformed_what_if_is_bad_usage(npi, table, wrong):
    assert npi("what-if", *table, *wrong).code == 2


def test_scenarios_compare_side_by_side_and_change_nothing_until_adopted(any_url, npi, committed):
    assert npi("what-if", "atlas", "--late", "burnin=4d", "--save", "slow").code == 0
    assert npi("what-if", "atlas", "--unlink", "ramp=gate:dvt", "--save", "early ramp").code == 0
    compared = npi("scenario", "compare", "atlas", "--json").json
    assert {each["name"]: each["impact"]["move_days"] for each in compared} == {"slow": 4, "early ramp": -7}
    assert "24 Mar 2027 (-7)" in npi("scenario", "compare", "atlas").out
    assert forecast(npi) == "2027-04-02"
    assert npi("scenario", "adopt", "atlas", "slow", "--as", "guest").code == 1
    assert npi("scenario", "adopt", "atlas", "slow", "--as", "tpm").code == 0
    assert forecast(npi) == "2027-04-08"
    assert [each["name"] for each in npi("scenario", "list", "atlas", "--json").json] == ["early ramp"]


def test_a_scenario_that_no_longer_fits_is_named_beside_the_others(npi, atlas):
    for name, change in (
        ("gone", ("--drop", "ramp")),
        ("slow", ("--late", "ramp=1d")),
        ("xid", ("--fail", "xid")),
    ):
        assert npi("what-if", "atlas", *change, "--save", name).code == 0
    assert npi("scenario", "adopt", "atlas", "gone", "--as", "tpm").code == 0
    slow, xid = npi("scenario", "compare", "atlas", "--json").json
    assert ("ramp" in slow["fault"], xid["impact"]["move_days"]) == (True, 4)


def test_a_supposed_failure_cannot_be_adopted(npi, atlas):
    assert npi("what-if", "atlas", "--fail", "xid", "--save", "xid").code == 0
    assert npi("scenario", "adopt", "atlas", "xid", "--as", "tpm").code == 1


def test_only_its_author_or_a_tpm_replaces_or_removes_a_scenario(npi, atlas):
    save = ("what-if", "atlas", "--late", "ramp=1d", "--save", "mine", "--as")
    assert [npi(*save, user).code for user in ("guest", "other", "guest")] == [0, 1, 0]
    assert [
        npi("scenario", "remove", "atlas", "mine", "--as", user).code for user in ("other", "tpm", "tpm")
    ] == [1, 0, 2]


@pytest.mark.parametrize(
    "wrong", [("--late", "A=-1d"), ("--estimate", "A=soon"), ("--link", "Z=A SS+x"), ("--servers", "4@soon")]
)
def test_a_wrong_value_in_a_what_if_names_its_option(npi, table, wrong):
    assert f"Invalid value for {wrong[0]}" in npi("what-if", *table, *wrong).err


def test_a_new_baseline_stays_with_the_gate_that_was_committed_to(npi, atlas):
    assert npi("baseline", "atlas", "--as", "tpm", "--to", "dvt").code == 0
    again = npi("baseline", "atlas", "--as", "tpm", "--reason", "More room", "--buffer", "9d", "--json")
    assert again.json["baseline"]["phase"] == "dvt"


def test_once_the_committed_gate_exits_questions_move_on_but_its_buffer_stays(npi, approved):
    assert npi("baseline", "atlas", "--as", "tpm", "--to", "dvt", "--buffer", "2d", "--reason", "x").code == 0
    assert npi("exit", "atlas", "dvt", "--as", "tpm").code == 0
    assert [npi(each, "atlas", "--json").json["phase"] for each in ("poles", "risk", "buffer")] == [
        "pvt",
        "pvt",
        "dvt",
    ]


SOAK = (
    "{id: p, start: 2027-03-01, timezone: Asia/Taipei, tasks: [{id: A, estimate: 12eh, range: [12eh, 12eh]}]}"
)
"""It ends at 20:00."""


@pytest.mark.parametrize(
    ("by", "chance"), [("2027-03-01", 1), ("2027-03-01T19:00", 0), ("2027-03-01T12:00Z", 1)]
)
def test_a_date_to_meet_lasts_all_day_and_a_time_may_name_its_zone(npi, write, by, chance):
    assert npi("risk", write("p.yaml", SOAK), "--by", by, "--json").json["chance"] == chance


def test_a_files_status_date_may_name_its_zone(npi, write):
    asked = write("p.yaml", SOAK), "--as-of", "2027-03-02T02:00Z", "--json"
    assert npi("poles", *asked).json["forecast"] == npi("schedule", *asked).json["finish"]


def test_a_failed_criterion_can_be_supposed_waived_or_reworked_sooner(npi, write, atlas):
    assert "takes no time now" in npi("what-if", "atlas", "--rework", "xid=1d").err
    add_result(npi, write, "fail")

    def move(*options):
        return npi("what-if", "atlas", "--json", *options).json["move_days"]

    assert (move("--waive", "xid"), move("--rework", "xid=1d")) == (-4, -3)
    assert npi("what-if", "atlas", "--waive", "xid", "--save", "waived", "--as", "tpm").code == 0
    assert npi("scenario", "compare", "atlas", "--json").json[0]["impact"]["move_days"] == -4
    assert npi("scenario", "adopt", "atlas", "waived", "--as", "tpm").code == 1
    assert "two ways" in npi("what-if", "atlas", "--waive", "xid", "--fail", "xid").err


def test_a_veto_can_be_supposed_lifted_or_given_a_length(npi, atlas):
    assert "Ads has no open veto" in npi("what-if", "atlas", "--lift", "ads").err
    npi("veto", "atlas", "dvt", "--group", "ads", "--as", "ads-lead", "--reason", "Slow")
    lifted = npi("what-if", "atlas", "--lift", "ads", "--json").json
    assert (lifted["forecast"][:10], lifted["no_earlier_than"]) == ("2027-04-02", False)
    assert npi("what-if", "atlas", "--lift", "ads:dvt", "--json").json["forecast"] == lifted["forecast"]
    stated = npi("what-if", "atlas", "--remaining", "veto:ads:dvt=20d", "--json").json
    assert (stated["move_days"] >= 15, stated["no_earlier_than"]) == (True, False)


def test_each_step_of_the_cutting_plan_gives_its_date_when_tried(npi, write, atlas):
    add_result(npi, write, "fail")
    steps, cuts = npi("poles", "atlas", "--json").json["steps"], []
    assert len(steps) == 4
    for step in steps:
        cuts += (
            f"--remaining={task}={left}" for task, left in zip(step["tasks"], step["remaining"], strict=True)
        )
        assert npi("what-if", "atlas", "--json", *cuts).json["forecast"] == step["forecast"]
