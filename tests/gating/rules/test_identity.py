"""A result speaks only for what it tested."""

import json
from dataclasses import replace

import pytest

from npi.formats.evidence import Supplied, read_results
from npi.formats.input_file import InputFile
from npi.formats.units import UnitEdit
from npi.model.evidence.results import Result
from npi.services.state.context import Caller
from npi.services.units.changes import edit_units
from tests.formats.evidence.samples import nccl_log
from tests.gating.lab import ago, check, passes, value

DIAG = {"kind": "all_pass", "check": "diag"}
BAR = {"kind": "threshold", "metric": "bw", "at_least": 12, "per": "node"}
SECOND = 1 / 3600


def upload(lab, text, hours=None, node=None, name="results.txt"):
    time = ago(hours) if hours else None
    items = read_results(InputFile.of_bytes(name, text.encode()), Supplied(time=time, node=node))
    return lab.add(*(each for each in items if isinstance(each, Result)), time=time).verdict()


def own(status, hours, **more):
    row = {"time": ago(hours).isoformat(), "check": "diag", "status": status, "node": "n1"}
    return json.dumps(row | more) + "\n"


def gcm(name, code, hours, job=0, message="done", **more):
    text = {"node": "n1", "cluster": "lab", "health_check": name, "type": "prolog", "_msg": message} | more
    record = {"int": {"result": code, "job_id": job}, "double": {"end_time": ago(hours).timestamp()}}
    return json.dumps(record | {"normal": text}) + "\n"


def dcgm(gpus, hardware="Pass", note=""):
    def test(name, status):
        return {"name": name, "results": [{"entity_id": gpu, "status": status} for gpu in range(gpus)]}

    tests = [test("software", "Pass"), test("memory", hardware), test("pcie", hardware)]
    return json.dumps({"DCGM Diagnostic": {"test_categories": [{"tests": tests}]}, "note": note})


def nccl(hosts, busbw=400, collective="all_reduce", groups=None):
    ranks = zip(hosts, groups or [0] * len(hosts), strict=True)
    return "\n".join(
        [
            f"# Collective test starting: {collective}_perf",
            "# nThread 1 nGpus 1 minBytes 1024 maxBytes 1024",
            *(
                f"#  Rank {n} Group {group} Pid 7 on {host} device 0 [0x1b] GPU"
                for n, (host, group) in enumerate(ranks)
            ),
            "# size count type redop root time algbw busbw #wrong",
            f"  1024 256 float sum -1 10.0 200.0 {busbw} 0",
            "# Out of bounds values : 0 OK",
            f"# Avg bus bandwidth : {busbw}\n",
        ]
    )


def exporter(gpus, degrees=50, **labels):
    more = "".join(f',{name}="{text}"' for name, text in labels.items())
    lines = (f'DCGM_FI_DEV_GPU_TEMP{{gpu="{gpu}",Hostname="n1"{more}}} {degrees}\n' for gpu in range(gpus))
    return "".join(lines)


NCCL = BAR | {"metric": "nccl_busbw_largest"}
HEAT = {"kind": "threshold", "metric": "DCGM_FI_DEV_GPU_TEMP", "at_most": 85, "per": "node"}


@pytest.mark.parametrize("per", ["node", "run"])
def test_one_collective_does_not_clear_another(lab, per):
    pair, hosts = lab(NCCL | {"per": per}, "n[1-2]"), ["n1", "n2"]
    upload(pair, nccl(hosts, 0.9, "alltoall"), 3)
    verdict = upload(pair, nccl(hosts, 13.5, "sendrecv"), 2)
    assert (verdict.state, verdict.failing) == ("failed", ("n1", "n2"))
    assert "collective alltoall" in verdict.summary
    assert upload(pair, nccl(hosts, 13, "alltoall"), 1).state == "met"


def test_a_run_inside_one_node_does_not_clear_one_across_the_network(lab):
    node = lab(NCCL, "n1")
    upload(node, nccl(["n1", "n2", "n3"], 1), 3)
    assert upload(node, nccl(["n1", "n1"]), 2).state == "failed"
    assert upload(node, nccl(["n1", "n2"]), 1).state == "met"


def test_a_run_that_crashed_before_it_printed_its_labels_is_cleared_by_a_rerun(lab):
    node = lab({"kind": "all_pass", "check": "nccl run"}, "n1")
    assert upload(node, "n1: Test NCCL failure common.cu:1 'internal error'\n", 2).state == "failed"
    assert upload(node, nccl(["n1", "n1"]), 1).state == "met"


def test_nccl_groups_do_not_add_up_to_a_large_run(lab):
    cluster, hosts = lab(NCCL | {"per": "run", "min_nodes": 2}), ["n1", "n1", "n2", "n2"]
    verdict = upload(cluster, nccl(hosts, groups=[0, 0, 1, 1]), 2)
    assert (verdict.state, "only 1 of the 2 nodes" in verdict.summary) == ("missing", True)
    assert upload(cluster, nccl(hosts, groups=[0, 1, 0, 1]), 1).state == "met"


def test_labels_of_the_own_format_identify_and_the_verdict_says_what_to_rerun(lab):
    node = lab(DIAG, "n1")
    verdict = upload(node, own("fail", 4, labels={"port": 2}) + own("pass", 3, labels={"port": 1}))
    assert verdict.summary == "1 of 1 node failing diag (n1, port 2, failed)"
    assert upload(node, own("pass", 2)).state == "failed"
    assert upload(node, own("pass", 1, labels={"Port": "2"}, bench="b7")).state == "met"


def test_each_failing_test_is_named(lab):
    failures = [check("fail", node, labels={"port": port}) for node, port in ["a1", "a2", "b3"]]
    assert (
        lab(DIAG, "a,b").after(*failures).summary.endswith("(a, port 2, failed; also a [port 1], b [port 3])")
    )


@pytest.mark.parametrize(
    ("rule", "first", "second", "state"),
    [
        ({}, {"bench": 1}, {"bench": 2}, "met"),
        ({"labels": {"bench": ["1", "2"]}}, {"bench": 1}, {"bench": 2}, "failed"),
        ({}, {"labels": {"run": 1}}, {"labels": {"run": 2}}, "failed"),
        ({"ignore_labels": "Run"}, {"labels": {"run": 1}}, {"labels": {"run": 2}}, "met"),
        ({"ignore_labels": "device"}, {"device": "eth0"}, {"device": "ens1"}, "met"),
    ],
)
def test_stray_columns_describe_and_a_rule_may_say_otherwise(lab, rule, first, second, state):
    assert upload(lab(DIAG | rule, "n1"), own("fail", 2, **first) + own("pass", 1, **second)).state == state


def test_a_stray_column_identifies_once_it_comes_under_labels(lab):
    node = lab(DIAG, "n1")
    assert upload(node, own("fail", 2, port=2) + own("pass", 1, port=1)).state == "met"
    verdict = upload(node, own("fail", 2, labels={"port": 2}) + own("pass", 1, labels={"port": 1}))
    assert (verdict.state, node.ingested.added) == ("failed", 0)


@pytest.mark.parametrize(("name", "state"), [("port", "failed"), ("Operator", "met"), ("Run No.", "met")])
def test_labels_that_an_older_npi_stored_are_told_by_their_names(lab, name, state):
    stored = check("fail", hours=2, labels={name: "a"}), check("pass", labels={name: "b"})
    assert lab(DIAG, "n1").after(*stored).state == state


def test_a_rerun_clears_an_older_failure_whose_label_turns_out_to_be_a_stray_column(lab):
    node = lab(DIAG, "n1").add(check("fail", hours=2, labels={"bench": "a"}))
    assert upload(node, own("pass", 1, bench="b")).state == "met"


def test_a_new_pod_or_driver_is_the_same_test(lab):
    node = lab(HEAT, "n1")
    assert upload(node, exporter(2, 99, pod="a", UUID="x", DCGM_FI_DRIVER_VERSION="1"), 2).state == "failed"
    assert upload(node, exporter(2, 60, pod="b", UUID="y", DCGM_FI_DRIVER_VERSION="2"), 1).state == "met"


@pytest.mark.parametrize("jobs", [(7, 7), (0, 0), (7, 8, 7, 8)])
def test_the_worst_mount_of_a_job_stands(lab, jobs):
    node = lab({"kind": "all_pass", "check": "check path access"}, "n1")
    codes = [2] * (len(jobs) // 2) + [0] * (len(jobs) // 2)
    lines = [gcm("check path access", code, 2 - n * SECOND, jobs[n]) for n, code in enumerate(codes)]
    assert upload(node, "".join(lines)).state == "failed"
    assert upload(node, gcm("check path access", 0, 1, jobs[0] and 9, type="epilog")).state == "met"


def test_the_worst_value_of_a_long_job_stands_on_its_node(lab):
    node = lab(BAR, "n1").add(*(value(20 if n else 1, "n1", 20 - n / 60, job="j") for n in range(40)))
    assert node.verdict().state == "failed"
    assert node.after(value(20, "n1", 1, job="j")).state == "met"  # the same name on the next day


def test_the_results_of_one_job_are_one_pass_in_a_row(lab):
    node = lab(DIAG | {"in_a_row": 2}, "n1")
    assert node.after(*(check("pass", hours=hours, job="2") for hours in (1, 2, 3))).state == "missing"
    assert node.after(check("pass", hours=4, job="1")).state == "met"


@pytest.mark.parametrize(
    "where", [lambda site: {"node": f"n1.{site}.example"}, lambda site: {"labels": {"cluster": site}}]
)
def test_hosts_of_one_short_name_are_different_nodes(lab, where):
    node = lab(DIAG, "n1")
    verdict = node.after(check("fail", hours=4, **where("pilot")), check("pass", hours=3, **where("prod")))
    assert (verdict.state, "pilot" in verdict.summary) == ("failed", True)
    assert node.after(check("pass", hours=2)).state == "failed"
    assert node.after(check("pass", hours=1, **where("pilot"))).state == "met"


def test_a_short_name_and_its_only_full_name_are_one_node(lab):
    results = (
        check("fail", "n1.lab", 2),
        check("fail", "n2", 2),
        *passes("n1", "n2.lab"),
        check("pass", "n3.far"),
    )
    assert lab(DIAG).after(*results).state == "met"


@pytest.mark.parametrize(("second", "state"), [("n2.prod", "met"), ("n1.prod", "failed")])
def test_a_unit_that_moves_to_another_domain_is_one_unit(lab, second, state):
    fleet = lab(DIAG, None)
    for hours, node in [(9, "n1"), (2, "n2")]:
        edit = UnitEdit(serial="SN-1", node=node, since=ago(hours).isoformat())
        edit_units(replace(fleet.context, caller=Caller("api", "tpm")), fleet.id, [edit])
    retest = check("pass", second, 1 if second == "n2.prod" else 3)
    assert fleet.after(check("fail", "n1.pilot", 4), retest).state == state


def reading(kind, gpu, hours, bad=False):
    if kind == "check":
        return check("fail" if bad else "pass", hours=hours, device=str(gpu))
    return value({"bw": 1 if bad else 20, "count": 5 if bad else 0}[kind], "n1", hours, device=str(gpu))


@pytest.mark.parametrize("bad", [True, False])
@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (DIAG | {"max_age": "7d"}, "check"),
        (DIAG, "check"),
        (DIAG | {"max_age": "7d", "per": "run"}, "check"),
        (BAR | {"max_age": "7d"}, "bw"),
        (BAR | {"per": "run"}, "bw"),
        (BAR | {"window": "7d", "statistic": "min"}, "bw"),
        (BAR | {"window": "7d", "statistic": "median"}, "bw"),
        ({"kind": "outliers", "metric": "bw", "max_age": "7d"}, "bw"),
        ({"kind": "outliers", "metric": "bw", "window": "7d"}, "bw"),
        ({"kind": "pass_rate", "check": "diag", "at_least": "90%", "window": "7d"}, "check"),
        ({"kind": "event_rate", "check": "diag", "window": "7d"}, "check"),
        ({"kind": "event_rate", "counter": "bw", "window": "7d"}, "count"),
        ({"kind": "event_rate", "metric": "bw", "window": "7d"}, "count"),
    ],
)
def test_a_gpu_that_stops_reporting_never_ages_into_a_pass(lab, rule, kind, bad):
    node = lab(rule, "n1").add(
        *(
            reading(kind, gpu, hours, bad and (gpu, hours) == (7, 200))
            for gpu in range(8)
            for hours in (201, 200)
        )
    )
    verdict = node.after(*(reading(kind, gpu, hours) for gpu in range(7) for hours in (4, 3)))
    assert (verdict.satisfied, "GPU 7" in verdict.summary) == (False, True)
    assert (verdict.state == "failed") == (bad and kind != "count")
    assert node.after(*(reading(kind, gpu, hours) for gpu in range(8) for hours in (2, 1))).state == "met"


def test_a_labelled_failure_never_ages_out_behind_another_tests_passes(lab):
    results = check("fail", hours=50, labels={"port": "2"}), check("pass", labels={"port": "1"})
    assert lab(DIAG | {"max_age": "1d"}, "n1").after(*results).state == "failed"


def test_gpus_may_be_tested_one_by_one_and_one_may_be_retested_alone(lab):
    node = lab(DIAG, "n1").add(*(reading("check", gpu, 90 - gpu, bad=gpu == 3) for gpu in range(8)))
    assert node.after(reading("check", 3, 1)).state == "met"


@pytest.mark.parametrize(
    ("rule", "report"),
    [
        ({"kind": "all_pass", "check": "dcgm memory"}, lambda gpus, n: dcgm(gpus, note=n)),
        ({"kind": "all_pass", "check": "dcgm diag"}, lambda gpus, n: dcgm(gpus, note=n)),
        (HEAT, lambda gpus, n: exporter(gpus, 50 + n)),
        (NCCL, lambda gpus, n: nccl(["n1"] * gpus, 400 + n)),
        (NCCL | {"per": "run"}, lambda gpus, n: nccl(["n1"] * gpus, 400 + n)),
    ],
)
def test_a_node_must_show_the_stated_gpus_or_else_the_most_that_it_has(lab, rule, report):
    node = lab(rule, "n1")
    states = [upload(node, report(gpus, n), 9 - n, "n1").state for n, gpus in enumerate([8, 7, 2, 8])]
    assert states == ["met", "missing", "missing", "met"]
    assert upload(lab(rule, "n1", {"gpus_per_node": 8}), report(7, 0), 1, "n1").state == "missing"
    smaller = lab(rule, "n1", {"gpus_per_node": 4})
    assert [upload(smaller, report(gpus, n), 9 - n, "n1").state for n, gpus in enumerate([8, 4])] == [
        "met"
    ] * 2


def test_a_gpu_that_a_new_build_loses_is_missed(lab):
    builds = {"build": {"fw": "1"}, "builds": [{"from": "2027-03-07", "components": {"fw": "2"}}]}
    node = lab(DIAG, "n1", builds).add(*(reading("check", gpu, 100) for gpu in range(4)))
    assert (
        "GPU 3 has stopped reporting" in node.after(*(reading("check", gpu, 1) for gpu in range(3))).summary
    )


def test_a_dcgm_run_that_skipped_all_hardware_tests_is_no_first_attempt(lab):
    rule = {"kind": "pass_rate", "check": "dcgm diag", "first_attempts": True, "at_least": "95%"}
    node = lab(rule, "n1")
    assert upload(node, dcgm(2, "Skip"), 2, "n1").state == "missing"
    assert upload(node, dcgm(2), 1, "n1").state == "met"


@pytest.mark.parametrize("rule", [{"kind": "all_pass"}, {"kind": "pass_rate", "at_least": "90%"}])
def test_when_nvml_cannot_start_each_of_its_checks_is_silent(lab, rule):
    node = lab(rule | {"check": "nvidia smi gpu_num"}, "n1")
    dead = gcm("nvidia smi", 1, 2, message="pynvml error: Driver Not Loaded")
    verdict = upload(node, gcm("nvidia smi gpu_num", 0, 3) + dead)
    assert (verdict.silent, "Driver Not Loaded" in verdict.summary) == (("n1",), True)
    assert upload(node, gcm("nvidia smi gpu_num", 0, 1)).state == "met"


@pytest.mark.parametrize(
    ("rule", "lines", "state"),
    [
        ({"kind": "event_rate", "metric": "xid"}, ["habanalabs hl0: Found device"], "missing"),
        ({"kind": "event_rate", "metric": "xid"}, ["i915 0000:00:02.0: ready", "NVRM: loading"], "met"),
        ({"kind": "link_flaps"}, ["habanalabs hl0: Found device"], "met"),
        ({"kind": "event_rate", "metric": "xid"}, ["amdgpu 0000:1b:00.0: amdgpu: ready"], "met"),
        ({"kind": "event_rate", "metric": "xid"}, ["amdgpu 0000:1b:00.0: GPU reset begin!"], "failed"),
        ({"kind": "link_flaps", "at_most": 3}, ["ice: probe of 0000:1b:00.0 failed with error -5"], "failed"),
    ],
)
def test_a_log_shows_a_node_watched_only_if_its_gpu_driver_is_known(lab, rule, lines, state):
    node = lab(rule, "n1")
    for hours, texts in [(9, lines), (2, ["mark"])]:
        log = "".join(
            f"{ago(hours - n / 2).isoformat()} n1 kernel: {text}\n" for n, text in enumerate([*texts, "end"])
        )
        assert upload(node, log).state == state


def test_jobs_that_share_a_node_count_its_time_once(lab):
    rule = {"kind": "failure_rate", "at_most": 5}
    jobs = [check("pass" if n else "fail", name="slurm job", value=86400, job=str(n)) for n in range(8)]
    assert lab(rule).after(*jobs).value == 1000


def test_a_soak_of_one_test_does_not_clear_anothers_failure(lab):
    def run(status, hours, port):
        return check(status, hours=hours, value=7200, labels={"port": port})

    node = lab({"kind": "soak", "check": "diag", "hours": 2}, "n1")
    assert "n1, port 2" in node.after(run("fail", 9, "2"), run("pass", 5, "1")).summary
    assert node.after(run("pass", 1, "2")).state == "met"


def test_outliers_are_found_among_like_tests(lab):
    def round_of(hours, slow=10):
        speeds = {"fast": [400] * 3, "slow": [10, 10, slow]}
        return [
            value(each[n], f"n{n + 1}", hours, labels={"kind": kind})
            for kind, each in speeds.items()
            for n in range(3)
        ]

    fleet = lab({"kind": "outliers", "metric": "bw"})
    assert fleet.after(*round_of(2)).state == "met"
    assert fleet.after(*round_of(1, slow=5)).failing == ("n3",)


def test_a_verdict_that_follows_failures_says_so(lab):
    nodes = ("n1", "n2", "n3", "n4")
    failures = (check("fail", node, hours) for node in nodes for hours in range(2, 11))
    verdict = lab(DIAG, "n[1-4]").after(*passes(*nodes, hours=20), *failures, *passes(*nodes))
    assert verdict.summary == "4 of 4 nodes pass, after 36 failed attempts"
    values = value(11_000, "n1", 3, unit="MB/s"), value(13_000, "n1", 2, unit="MB/s"), value(12, "n1")
    assert lab(BAR | {"unit": "GB/s"}, "n1").after(*values).summary.endswith("after 1 failed attempt")


@pytest.mark.parametrize(("hours", "state"), [(3, "missing"), (30, "met")])
def test_an_amd_log_that_an_older_npi_stored_counts_for_nothing_until_it_leaves_the_window(lab, hours, state):
    node = lab({"kind": "event_rate", "metric": "xid", "window": "1d"}, "n1")
    node.add(
        Result(
            ago(hours), metric="kernel_log_span", value=60.0, unit="s", node="n1", labels={"driver": "amdgpu"}
        )
    )
    log = "".join(f"{ago(hour).isoformat()} n1 kernel: mark\n" for hour in (2, 1))
    assert upload(node, log).state == state


def test_a_verdict_says_that_a_run_did_not_check_its_data_until_one_does(lab):
    node = lab({"kind": "all_pass", "check": "nccl run"}, "n01")
    verdict = upload(node, nccl_log().replace(".00  0", ".00  N/A"), hours=2)
    assert (verdict.state, verdict.summary.endswith("without checking its data on n01")) == ("met", True)
    assert "checking" not in upload(node, nccl_log(), hours=1).summary


@pytest.mark.parametrize("name", ["junit boards", "fans"])
def test_a_verdict_says_that_a_test_passed_on_a_retry(lab, name):
    report = (
        '<testsuite name="boards"><testcase name="fans"><flakyError message="once"/></testcase></testsuite>'
    )
    verdict = upload(lab({"kind": "all_pass", "check": name}, "n1"), report, hours=1, node="n1")
    assert (verdict.state, "retried it on n1" in verdict.summary) == ("met", True)
