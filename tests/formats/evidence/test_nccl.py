import json
from datetime import UTC, datetime

import pytest

from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import NCCL_REPORT, nccl_log

METRICS = ("nccl_busbw_avg", "nccl_busbw_peak", "nccl_busbw_largest")
LOG = nccl_log(busbw=(100, 470, 30))
PREFIXES = ["[1,0]<stdout>:", " 0: ", "[0] ", "n01: ", "2027-03-08T10:00:00Z "]


def behind(prefix, log):
    return "".join(prefix + line for line in log.splitlines(keepends=True))


def figures(log):
    got = read(log)
    assert not got.errors
    return [(got.one(name).value, got.one(name).status) for name in METRICS]


def test_a_run_gives_its_average_peak_and_largest_size():
    assert figures(LOG) == [(199.5, None), (470, None), (30, None)]


def test_a_run_names_its_hosts_collective_ranks_and_size():
    run = read(nccl_log("alltoall", ("n01", "n02", "n02"))).one("nccl run")
    assert (run.node, run.gpus, run.time) == ("n[01-02]", 3, None)
    assert run.labels == {"collective": "alltoall", "ranks": "3", "hosts": "2", "size": "4194304"}


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_launchers_prefix_changes_nothing(prefix):
    assert figures(behind(prefix, LOG)) == figures(LOG)


@pytest.mark.parametrize("prefix", ["", *PREFIXES])
@pytest.mark.parametrize("gap", [" ", ""])
def test_a_log_line_may_break_into_a_row(gap, prefix):
    broken = LOG.replace("-1  90.5 30.00", f"-1{gap}n01:9:9 [0] NCCL INFO Ring 00 done\n  90.5 30.00")
    assert figures(behind(prefix, broken)) == figures(LOG)


def side_by_side(first, second):
    fast = behind(first, nccl_log(hosts=["n01"] * 2, busbw=(1, 2, 400))).splitlines(keepends=True)
    slow = behind(second, nccl_log(hosts=["n02"] * 2, busbw=(1, 2, 40))).splitlines(keepends=True)
    return "".join(one + other for one, other in zip(fast, slow, strict=True))


@pytest.mark.parametrize(
    "prefixes", [("n01: ", "n02: "), ("0: ", "1: "), ("[1,0]<stdout>:", "[1,1]<stdout>:")]
)
def test_runs_that_print_at_once_are_told_apart_by_their_prefix(prefixes):
    found = read(side_by_side(*prefixes)).named("nccl_busbw_largest")
    assert [(each.node, each.value, each.status) for each in found] == [("n01", 400, None), ("n02", 40, None)]


def test_runs_that_print_at_once_with_no_prefix_never_pass():
    assert read(side_by_side("", "")).green == []


def test_another_ranks_failure_fails_the_run():
    log = behind("0: ", nccl_log(hosts=("n01", "n02"))) + "1: n02: Test NCCL failure common.cu:1 'lost'\n"
    assert read(log).statuses("nccl run") == ["fail"]


@pytest.mark.parametrize("prefixes", [("", ""), ("n01: ", "n07: "), ("0: ", "1: ")])
def test_a_host_that_failed_to_begin_has_a_run_of_its_own(prefixes):
    log = behind(prefixes[0], nccl_log(hosts=["n01"] * 2))
    log += behind(
        prefixes[1], "n07: Test HIP failure common.cu:9 'no device'\n .. n07 pid 4: Test failure x\n"
    )
    assert [(each.node, each.status) for each in read(log).named("nccl run")] == [
        ("n01", "pass"),
        ("n07", "fail"),
    ]


def test_columns_are_taken_from_the_header():
    wider = LOG.replace("#wrong  time", "#wrong  i_min  cputime").replace("  0  91.5", "  0  7.5  91.5")
    stamped = wider.replace("#wrong\n", "#wrong  timestamp\n").replace("  0\n", "  0  2027-03-08 10:00:00\n")
    assert figures(stamped) == figures(LOG)
    assert read(stamped).one("nccl run").time == datetime(2027, 3, 8, 10, tzinfo=UTC)


def test_a_blank_operation_does_not_shift_the_columns():
    assert figures(LOG.replace("  sum  ", "       ")) == figures(LOG)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("0 OK", "3 FAILED", "fail"),
        ("199.5", "199.5 FAILED", "fail"),
        ("29.00  0", "29.00  4", "fail"),
        ("# Out", "n01: Test NCCL failure common.cu:1 'unhandled system error'\n# Out", "fail"),
        ("30.00 30.00", "30.00 nan", "error"),
        ("30.00 30.00  0  91.5 29.00 29.00  0", "30.00", "error"),
    ],
)
def test_a_run_that_went_wrong_marks_its_check_and_every_metric(before, after, status):
    assert [result.status for result in read(LOG.replace(before, after)).results] == [status] * 4


def test_a_failure_before_any_header_is_a_failed_run_on_that_host():
    run = read("n07: Test CUDA failure common.cu:9 'no device'\n").one("nccl run")
    assert (run.status, run.node) == ("fail", "n07")


def test_a_good_run_does_not_finish_the_cut_off_one_before_it():
    assert read(LOG.partition("# Out")[0] + LOG).statuses("nccl run") == ["error", "pass"]


def test_a_run_is_the_same_after_its_file_grows_and_differs_from_another_that_ended_alike():
    first, second = read(LOG + "#\n# Collective test concluded\n" + nccl_log()).named("nccl run")[:2]
    assert read(LOG).one("nccl run") == first
    assert first.job != second.job


def test_localhost_gives_way_to_the_supplied_node():
    assert read(nccl_log(hosts=["localhost"] * 2), node="n09").one("nccl run").node == "n09"


def test_the_json_report_gives_the_same_metrics_and_its_own_time():
    assert figures(json.dumps(NCCL_REPORT)) == [(25, None), (30, None), (20, None)]
    run = read(json.dumps(NCCL_REPORT)).one("nccl run")
    assert (run.labels["collective"], run.node, run.time.hour) == ("all_gather", "n[01-02]", 10)
    assert read(json.dumps(NCCL_REPORT | {"out_of_bounds": {"okay": "false"}})).green == []


def test_an_old_log_takes_its_collective_from_the_command_line_and_is_not_guessed_at():
    unnamed = LOG.partition("\n")[2]
    runs = read("$ mpirun build/sendrecv_perf -b 1M\n" + unnamed + unnamed).named("nccl run")
    assert [run.labels.get("collective") for run in runs] == ["sendrecv", None]


def test_a_host_name_of_absurd_length_is_not_a_host():
    assert read(nccl_log(hosts=["9" * 5000, "n01"])).one("nccl run").node == "n01"


def test_a_run_that_shares_its_file_with_another_tool_is_not_dropped_silently():
    assert "Left out: nccl-tests" in read("NodeName=n01 State=IDLE \n" + nccl_log()).said


def test_trailing_spaces_do_not_make_it_another_run():
    log = nccl_log().replace("# Out of bounds", "#\n# Out of bounds")
    assert read(log.replace("\n", " \n")).content == read(log).content


@pytest.mark.parametrize("host", ["4e1d00c3a9b7", "10-2-0-7", "12"])
@pytest.mark.parametrize("gap", [" ", ""])
def test_a_log_line_of_a_host_that_begins_with_a_digit_changes_no_cell(host, gap):
    log = nccl_log(hosts=(host, host), busbw=(100, 470, 30))
    broken = log.replace("30.00  0  91.5", f"30.00  0{gap}{host}:9:9 [0] NCCL INFO Ring 00 done\n  91.5")
    assert broken != log and figures(broken) == figures(LOG)
    assert read(broken.replace("30.00  0", "30.00  7")).statuses("nccl run") == ["fail"]


def test_a_row_after_the_footer_is_not_the_runs():
    late = LOG + "8388608 2097152  float  sum  -1  90.5 480.00 480.00  0  91.5 480.00 480.00  0\n"
    assert (figures(late), "rows after the end" in read(late).said) == (figures(LOG), True)


def test_an_old_alltoall_leaves_its_operation_blank():
    old = LOG.replace("  root", "").replace("  sum  -1", "").replace("#wrong", "error")
    assert figures(old) == figures(LOG)


def test_a_run_that_did_not_check_its_data_is_labelled():
    assert read(LOG.replace(".00  0", ".00  N/A")).one("nccl run").labels["unchecked"] == "true"
    assert "unchecked" not in read(LOG.replace(".00  0\n", ".00  N/A\n")).one("nccl run").labels


@pytest.mark.parametrize("ranks", [(0, 4), range(8)])
def test_a_report_lists_only_the_first_gpu_of_each_process(ranks):
    devices = [{"rank": rank, "hostname": f"n0{rank // 4}"} for rank in ranks]
    report = NCCL_REPORT | {"config": {"nthreads": 2, "ngpus": 2, "devices": devices}}
    run = read(json.dumps(report)).one("nccl run")
    assert (run.gpus, run.node) == (8, "n[00-01]")
