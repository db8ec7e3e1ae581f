"""DCGM, OCP, SuperBench, nvbandwidth and JUnit."""

import json

import pytest

from npi.model.diagnostics import InputError
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import (
    JUNIT,
    OCP_GOOD_DIMM,
    SUPERBENCH,
    dcgm_report,
    lines,
    nvbandwidth_report,
    ocp_measurement,
    ocp_run,
)


@pytest.mark.parametrize(
    ("statuses", "whole"),
    [
        (["Pass", "Fail"], "fail"),
        (["Pass", "Warn"], "warn"),
        (["Skip"], "skipped"),
        (["Odd"], "error"),
        ([], "error"),
    ],
)
def test_a_dcgm_run_is_as_bad_as_its_worst_gpu(statuses, whole):
    assert read(json.dumps(dcgm_report(memory=statuses))).statuses("dcgm diag") == [whole]


@pytest.mark.parametrize(
    "warnings", ["Too hot", [{"warning": "Too hot"}], [{"warnings": "Too hot", "error_id": 4}]]
)
def test_dcgm_3_has_the_names_of_dcgm_4_and_any_form_of_warning(warnings):
    test = {"name": "GPU Memory", "results": [{"gpu_ids": "0,1", "status": "Fail", "warnings": warnings}]}
    got = read(json.dumps({"DCGM GPU Diagnostic": {"test_categories": [None, {"tests": [None, test]}]}}))
    assert [(each.device, each.message) for each in got.named("dcgm memory")] == [
        ("0", "Too hot"),
        ("1", "Too hot"),
    ]


def test_an_error_beside_a_pass_is_not_a_pass():
    warned = dcgm_report(memory=["Pass"])
    warned["DCGM Diagnostic"]["test_categories"][0]["tests"][0]["results"][0]["warnings"] = "No memory"
    broken = dcgm_report(memory=["Pass"]) | {"runtime_error": "Lost the host engine"}
    assert read(lines(warned, broken)).statuses("dcgm diag") == ["warn", "error"]


def test_a_date_before_a_report_tells_it_from_an_earlier_one_alike():
    report = lines(dcgm_report(memory=["Pass"]))
    monday, tuesday = f"Mon Mar  8 10:00:00 UTC 2027\n{report}", f"2027-03-09T10:00:00+01:00\n{report}"
    first, second = read(monday + tuesday).named("dcgm diag")
    assert read(monday).one("dcgm diag").job == first.job != second.job


def test_a_report_behind_a_launchers_prefix_is_refused_with_the_cause():
    with pytest.raises(InputError, match="before each line"):
        read("n01: " + lines(dcgm_report(memory=["Fail"])))


def test_a_failure_only_in_dcgms_summary_or_in_one_iteration_counts():
    summarised = dcgm_report(memory=["Pass"])
    summarised["DCGM Diagnostic"]["test_categories"][0]["tests"][0]["test_summary"] = {"status": "Fail"}
    iterated = {"iterations": [dcgm_report(memory=[status]) for status in ("Fail", "Pass")]}
    overruled = {"Overall Result": "Fail", "iterations": [dcgm_report(memory=["Pass"])]}
    assert read(lines(summarised, iterated, overruled)).statuses("dcgm diag") == ["fail"] * 3
    assert [(each.device, each.status) for each in read(lines(summarised)).named("dcgm memory")] == [
        ("0", "pass"),
        ("0", "fail"),
    ]


@pytest.mark.parametrize(
    ("test", "limit", "good", "bad"),
    [
        ("EQUAL", True, True, False),
        ("NOT_EQUAL", 1, 2, 1),
        ("LESS_THAN", 5, 4, 5),
        ("LESS_THAN_OR_EQUAL", 5, 5, 6),
        ("GREATER_THAN", 5, 6, 5),
        ("GREATER_THAN_OR_EQUAL", 5, 5, 4),
        ("REGEX_MATCH", ["^a", "^b"], "b1", "c1"),
        ("REGEX_NO_MATCH", "^a", "b", "a"),
        ("IN_SET", [1, 2], 2, 3),
        ("NOT_IN_SET", ["x"], "y", "x"),
    ],
)
def test_a_value_outside_its_limit_fails_an_ocp_run_that_says_it_passed(test, limit, good, bad):
    runs = "".join(ocp_run(ocp_measurement(value, test, limit)) for value in (good, bad))
    assert read(runs).statuses("ocp memtester") == ["pass", "fail"]


def test_a_failed_diagnosis_names_its_part_and_leaves_the_others_sound():
    bad = {"diagnosis": {"verdict": "stuck-bit", "type": "FAIL", "hardwareInfoId": "h1"}}
    got = read(ocp_run(OCP_GOOD_DIMM, bad))
    assert [(each.device, each.status) for each in got.results] == [
        (None, "fail"),
        ("dimm0", "pass"),
        ("dimm1", "fail"),
    ]


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (None, "error"),
        (("ERROR", "PASS"), "error"),
        (("COMPLETE", "FAIL"), "fail"),
        (("SKIP", "PASS"), "skipped"),
    ],
)
def test_nothing_passes_in_an_ocp_run_that_went_wrong_for_no_named_reason(end, status):
    got = read(ocp_run(OCP_GOOD_DIMM, ocp_measurement(12), end=end))
    assert [each.status for each in got.results] == [status] * 3


def test_a_later_pass_in_the_same_ocp_run_does_not_hide_a_failure():
    bad = {"diagnosis": {"verdict": "stuck-bit", "type": "FAIL", "hardwareInfoId": "h0"}}
    log = ocp_run(bad, OCP_GOOD_DIMM).replace("10:00:00", "09:00:00", 3)
    failed, passed = read(log).named("ocp memtester/march")
    assert (failed.status, failed.time, failed.job) == ("fail", passed.time, passed.job)
    assert passed.job != read(ocp_run(bad, OCP_GOOD_DIMM)).results[-1].job


def test_each_subcomponent_is_a_device():
    measured = ocp_measurement(12)["measurement"] | {"subcomponent": {"name": "rank", "location": "1"}}
    assert read(ocp_run({"measurement": measured})).one("speed").device == "dimm1/rank/1"


@pytest.mark.parametrize(("key", "node"), [("name", "n09"), ("dutInfoId", "n09"), ("hostname", "n01")])
def test_the_supplied_node_wins_over_an_ocp_name_that_need_not_be_a_host(key, node):
    log = ocp_run().replace('"name": "n01"', f'"{key}": "n01"')
    assert [read(log, node=given).one("ocp memtester").node for given in (None, "n09")] == ["n01", node]


def test_a_damaged_ocp_line_may_hide_a_failure():
    got = read(ocp_run(OCP_GOOD_DIMM, OCP_GOOD_DIMM).replace('"good"', '"go', 1))
    assert (got.bad_lines, got.green) == ([3], [])


def test_a_pattern_that_would_take_for_ever_is_given_up():
    got = read(ocp_run(ocp_measurement("a" * 60 + "b", "REGEX_MATCH", "^(a|aa)+$")))
    assert ("too slow" in got.said, got.green) == (True, [])


def test_superbench_keys_give_metric_and_rank():
    figures = [
        (each.metric, each.device, each.value) for each in read(lines(SUPERBENCH[0])).results if each.metric
    ]
    assert figures == [("gemm-flops/fp16_tc_flops", "0", 700), ("nccl-bw:ib/busbw", None, 40)]


def test_a_superbench_node_that_failed_or_lacks_a_figure_does_not_pass():
    failed = {"node": "n04", "gemm-flops/return_code:0": 3, "nccl-bw:ib/busbw": 40}
    got = read(lines(SUPERBENCH[0], failed, SUPERBENCH[1] | {"nccl-bw:ib/busbw": float("nan")}))
    assert got.statuses("superbench") == ["pass", "fail", "error"]
    assert got.statuses("gemm-flops/fp16_tc_flops") == [None, "fail", None]


@pytest.mark.parametrize("verdict", ["gpu_3_pass", "sgemm_correctness"])
def test_a_benchmark_that_found_a_faulty_gpu_fails_whatever_it_returned(verdict):
    nodes = ({"node": f"n{sound}", "burn/return_code": 0, f"burn/{verdict}": sound} for sound in (1, 0))
    got = read(lines(*nodes))
    assert got.statuses("superbench") == got.statuses("superbench burn") == ["pass", "fail"]


def test_nvbandwidth_gives_a_figure_for_each_gpu_on_its_host():
    cells = read(json.dumps(nvbandwidth_report())).named("host_to_device_memcpy_ce")
    assert [(each.node, each.device, each.value, each.unit) for each in cells] == [
        ("n01", "0", 55.5, "GB/s"),
        ("n01", "2", 54, "GB/s"),
    ]


@pytest.mark.parametrize(
    "changes", [{"status": "Error"}, {"error": "Bad copy"}, {"bandwidth_matrix": [["N/A"]]}]
)
def test_an_nvbandwidth_case_that_went_wrong_marks_its_metric(changes):
    got = read(json.dumps(nvbandwidth_report(**changes)))
    assert (got.green, set(got.statuses("host_to_device_memcpy_ce"))) == ([], {"error"})


def test_of_a_case_that_goes_both_ways_only_the_total_is_read():
    each_way, total = [["N/A", "390"], ["380", "N/A"]], [["N/A", "780"], ["760", "N/A"]]
    got = read(json.dumps(nvbandwidth_report(bandwidth_matrix=each_way * 2 + total)))
    assert [(each.labels["peer"], each.device, each.value) for each in got.results if each.metric] == [
        ("0", "1", 780),
        ("1", "0", 760),
    ]


def test_a_waived_case_lets_no_older_figure_stand():
    got = read(json.dumps(nvbandwidth_report(status="Waived", bandwidth_matrix=None)))
    assert got.statuses("host_to_device_memcpy_ce") == ["skipped"]


def test_junit_gives_the_suite_and_each_case():
    assert [(each.check, each.status, each.node, each.time.hour) for each in read(JUNIT).results] == [
        ("junit pytest", "pass", "n01", 10),
        ("kernels.matmul", "pass", "n01", 10),
        ("kernels.fp8", "skipped", "n01", 10),
    ]


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("skipped", "failure", "fail"),
        ("skipped", "error", "error"),
        ('"matmul"', '"matmul" status="notrun"', "skipped"),
        ("hostname", 'errors="1" hostname', "error"),
        ("</testsuite></testsuites>", "", "error"),
        ("</testsuite>", '<testcase time="0.000" /></testsuite>', "error"),
        ('"matmul"', '"matmul" status="timeout"', "error"),
        ("<testsuites", '<testsuites xmlns="urn:reports"', "pass"),
    ],
)
def test_a_junit_suite_passes_only_if_it_ran_whole_and_something_passed(before, after, status):
    assert read(JUNIT.replace(before, after)).statuses("junit pytest") == [status]


def test_xml_entities_are_not_expanded():
    got = read('<!DOCTYPE a [<!ENTITY e "x">]><testsuite name="&e;"><testcase name="a"/></testsuite>')
    assert (len(got.errors), got.green) == (1, [])


@pytest.mark.parametrize(
    ("numbers", "status"), [((0, 1, 2, 3), "pass"), ((5, 7, 6, 8), "pass"), ((0, 1, 3, 4), "error")]
)
def test_a_gap_in_ocps_sequence_numbers_is_a_lost_line(numbers, status):
    records = zip(map(json.loads, ocp_run(OCP_GOOD_DIMM).splitlines()), numbers, strict=True)
    got = read(
        lines(
            {"schemaVersion": {"major": 2}},
            *(record | {"sequenceNumber": number} for record, number in records),
        )
    )
    assert {each.status for each in got.results} == {status}


@pytest.mark.parametrize(("total", "status"), [(1, "pass"), (2, "error")])
def test_an_ocp_series_must_have_the_count_that_it_states(total, status):
    series = {"measurementSeriesId": "s"}
    log = ocp_run(
        {"measurementSeriesStart": series | {"name": "fan"}},
        {"measurementSeriesElement": series | {"value": 4}},
        {"measurementSeriesEnd": series | {"totalCount": total}},
    )
    assert read(log).statuses("ocp memtester") == [status]
