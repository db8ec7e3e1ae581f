import io
import json
from datetime import UTC, datetime
from unittest.mock import Mock
from zoneinfo import ZoneInfo

import pytest

from npi.formats.input_file import InputFile
from tests.formats.evidence.reading import Read, read
from tests.formats.evidence.samples import SACCT, SACCT_JSON, SCONTROL, SINFO


def states(text):
    got = read(text)
    assert not got.errors
    return {each.node: each.status for each in got.named("slurm node")}


def test_only_finished_jobs_are_counted_and_the_rest_are_told():
    got = read(SACCT)
    assert [(job.job, job.status, job.value, job.node, job.gpus) for job in got.named("slurm job")] == [
        ("41", "pass", 73 * 3600, "n[01-02]", 16),
        ("42", "fail", 1800, "n03", 3),
        ("43", "skipped", 0, None, None),
    ]
    assert got.values("slurm_job_running") == [7200]
    assert "job steps (1)" in got.said and "not started (1)" in got.said


def test_a_job_ends_in_the_programs_zone_and_names_its_user_and_workload():
    job = read(SACCT, ZoneInfo("Asia/Tokyo")).results[0]
    assert (job.time, job.run_by, job.workload) == (
        datetime(2027, 3, 8, 1, tzinfo=UTC),
        "ads-engineer",
        "burn-in",
    )


def test_a_job_is_the_same_result_as_text_and_as_json():
    assert read(json.dumps(SACCT_JSON)).content == [read(SACCT).content[1]]


@pytest.mark.parametrize(
    "text",
    [
        SACCT.replace("|", "|#"),
        SACCT.replace("|", "\t"),
        SACCT.replace("|", ";"),
        SACCT.replace("\n", "|\n"),
        "$ sacct -P\n" + SACCT + "\n" + SACCT.partition("\n")[0] + "\n",
    ],
)
def test_any_delimiter_and_a_repeated_header_give_the_same_jobs(text):
    got = read(text)
    assert (got.content, got.errors) == (read(SACCT).content, [])


@pytest.mark.parametrize("name", ["a|b|c", "two\nlines", "a\n\nb"])
def test_a_job_name_may_hold_the_delimiter_or_newlines(name):
    job = read(SACCT.replace("burn-in", name)).results[0]
    assert job._replace(workload="burn-in") == read(SACCT).results[0]
    assert job.workload == name


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("|3-01:00:00|n[01-02]|cpu=8,gres/gpu=16", ""),
        ("n[01-02]", "n[01-+"),
        ("08T10:00:00|3-01:00:00|n[", "08|1|n["),
    ],
)
def test_a_cut_row_is_reported_and_does_not_swallow_the_next(before, after):
    got = read(SACCT.replace(before, after))
    assert (got.bad_lines, got.content) == ([2], read(SACCT).content[1:])


def test_sacct_in_fixed_columns_restores_a_state_that_was_cut():
    got = read("""
               JobID    JobName      State                 End
        ------------ ---------- ---------- -------------------
        7              my train OUT_OF_ME+ 2027-03-08T10:00:00
        7.batch           batch  COMPLETED 2027-03-08T10:00:00
        8                       CANCELLED+ 2027-03-08T10:00:00
    """)
    assert [(job.labels["state"], job.workload) for job in got.results] == [
        ("OUT_OF_MEMORY", "my train"),
        ("CANCELLED", None),
    ]


@pytest.mark.parametrize(
    ("status", "written"),
    [
        ("pass", ["idle", "alloc", "mixed-", "allocated+", "idle~", "MIXED+DYNAMIC_NORM", "IDLE+RESERVED"]),
        ("fail", ["down", "drng", "idle*", "mixed$", "maint", "inval", "IDLE+DRAIN", "MIXED+NOT_RESPONDING"]),
        ("error", ["unknown", "novel"]),
    ],
)
def test_a_node_passes_only_if_it_can_run_jobs(status, written):
    assert {states(f"NODELIST|STATE\nn01|{state}\n")["n01"] for state in written} == {status}


def test_a_node_in_several_partitions_is_one_result():
    assert [(each.node, each.gpus, each.message) for each in read(SINFO).results] == [
        ("n01", 8, None),
        ("n02", 4, "fan | psu"),
    ]


def test_sinfos_own_layouts_are_read():
    assert states("""
        PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
        train*       up   infinite      2   idle n[01-02]
        train*       up   infinite      1  down* n03
        spare        up   infinite      0    n/a
    """) == {"n01": "pass", "n02": "pass", "n03": "fail"}
    assert states("""
        Mon Mar 08 10:00:00 2027
        NODELIST   NODES PARTITION       STATE CPUS REASON
        n01            1    train*     drained 96   fan is loud
    """) == {"n01": "fail"}
    assert states("""
        PARTITION AVAIL  NODES       STATE RESERVATION NODELIST
        train*       up      1   allocated             n01
    """) == {"n01": "pass"}


def test_scontrol_gives_the_same_nodes_in_blocks_and_on_one_line():
    one_line = SCONTROL.replace("\n   ", " ")
    assert states(SCONTROL) == states(one_line) == {"n01": "pass", "n02": "fail"}
    assert [each.gpus for each in read(SCONTROL).results] == [4, 8]


def test_a_state_that_was_cut_off_is_not_taken_for_idle():
    got = read(SCONTROL.partition("+DRAIN")[0])
    assert ([each.node for each in got.results], got.bad_lines) == (["n01"], [6])


def test_node_states_are_read_from_json():
    nodes = [{"name": "n01", "state": ["IDLE", "DRAIN"]}, {"name": "n02", "state": "idle", "state_flags": []}]
    groups = [{"nodes": {"nodes": ["n01", "n02"]}, "node": {"state": ["DOWN"]}}]
    assert states(json.dumps({"meta": {"slurm": {}}, "nodes": nodes})) == {"n01": "fail", "n02": "pass"}
    assert states(json.dumps({"meta": {"slurm": {}}, "sinfo": groups})) == {"n01": "fail", "n02": "fail"}


def test_a_file_is_not_read_again_for_each_of_its_json_reports():
    def openings(reports):
        nodes = ({"name": f"n{number}", "state": ["IDLE"]} for number in range(reports))
        data = "\n".join(json.dumps({"meta": {"slurm": {}}, "nodes": [node]}) for node in nodes).encode()
        opener = Mock(side_effect=lambda: io.BytesIO(data))
        assert len(Read(InputFile("sample", opener)).results) == reports
        return opener.call_count

    assert openings(20) == openings(1)


def test_a_node_that_did_not_change_is_new_evidence_in_a_snapshot_that_did():
    assert read(SINFO).results[0] != read(SINFO.replace("drained", "idle")).results[0]


def test_a_step_whose_id_was_cut_before_its_dot_is_not_taken_for_a_job():
    got = read("""
        JobID             State
        ------------ ----------
        12345678_100     FAILED
        12345678_10+  COMPLETED
        1234567.bat+  COMPLETED
    """)
    assert (got.statuses("slurm job"), got.bad_lines) == (["fail"], [4])


GOOD, CRASHED, AT_THE_END = "COMPLETED|0:0", "CANCELLED|0:11", "CANCELLED|0:15"


@pytest.mark.parametrize(
    ("derived", "steps", "status"),
    [
        ("0:11", {}, "fail"),
        ("0:11", {"batch": GOOD}, "fail"),  # cut off before its steps
        ("0:11", {"batch": GOOD, "0": GOOD, "1": CRASHED}, "fail"),
        ("0:9", {"1": GOOD}, "fail"),  # it lost a node, and went on
        ("0:15", {}, "error"),
        ("0:15", {"batch": GOOD, "0": AT_THE_END}, "fail"),
        ("0:15", {"batch": GOOD}, "pass"),  # requeued
        ("1:0", {"batch": GOOD, "0": GOOD}, "fail"),  # cut off before its last step
        ("0:0", {"0": AT_THE_END, "extern": "OUT_OF_MEMORY|0:125"}, "pass"),
        ("0:0", {"0": "FAILED|1:0"}, "fail"),
        ("", {"0": CRASHED}, "fail"),
        ("", {"0": "OUT_OF_MEMORY|0:125"}, "fail"),
        ("", {"0": AT_THE_END}, "pass"),
    ],
)
def test_a_completed_job_passes_only_if_its_own_steps_ended_well(derived, steps, status):
    rows = "".join(f"7_1.{name}|{end}|\n" for name, end in steps.items())
    got = read(f"JobID|State|ExitCode|DerivedExitCode\n7_1|{GOOD}|{derived}\n{rows}8|{GOOD}|0:0\n")
    assert got.statuses("slurm job") == [status, "pass"]
    assert got.results[0].labels["state"] == ("COMPLETED" if status == "pass" else "STEP_FAILED")


@pytest.mark.parametrize(("earlier", "status"), [("7|NODE_FAIL", "pass"), ("6|NODE_FAIL", "fail")])
def test_a_code_that_no_step_explains_is_excused_only_by_an_earlier_attempt(earlier, status):
    got = read(f"JobID|State|ExitCode|DerivedExitCode\n{earlier}|0:0|0:0\n7|{GOOD}|0:9\n7.0|{GOOD}|\n")
    assert got.statuses("slurm job") == ["fail", status]


def test_newer_json_gives_a_crashed_step_and_a_count_may_be_null():
    crash = {
        "status": ["SIGNALED"],
        "return_code": {"set": False},
        "signal": {"id": {"set": True, "number": 11}},
    }
    job = SACCT_JSON["jobs"][0] | {"state": {"current": ["COMPLETED"]}, "derived_exit_code": crash}
    job["tres"] = {
        "allocated": [{"type": "energy", "count": None}, {"type": "gres", "name": "gpu", "count": 4}]
    }
    step = {"step": {"id": "42.3"}, "state": ["CANCELLED"], "exit_code": crash}
    got = read(json.dumps(SACCT_JSON | {"jobs": [job, job | {"steps": [step]}]}))
    assert [(each.status, each.gpus, each.message) for each in got.results] == [
        ("fail", 4, "A step ended with 0:11"),
        ("fail", 4, "Step 3 ended as CANCELLED 0:11"),
    ]


def test_a_resize_and_a_deadline_missed_in_the_queue_are_no_attempts():
    got = read(
        "JobID|State|ElapsedRaw|NodeList\n1|RESIZING|9|n1\n2|DEADLINE|0|None assigned\n3|DEADLINE|60|n1\n"
    )
    assert [(each.job, each.status) for each in got.results] == [("3", "fail")]
    assert "earlier size (1)" in got.said and "not started (1)" in got.said
