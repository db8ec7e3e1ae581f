"""Every real file gives the values that its folder's expected.json states."""

import json
from collections import Counter
from datetime import UTC, datetime
from statistics import median

import pytest
from pytest import approx

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.slurm.sacct import jobs
from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError
from npi.model.evidence.hostlist import expand_hosts
from tests.formats.evidence.reading import Read


@pytest.fixture
def samples(shared_data):
    def samples(name):
        folder = shared_data / "evidence" / name
        expected = json.loads((folder / "expected.json").read_text())
        files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
        assert {file for file in files if not file.endswith(("expected.json", ".request.json"))} == set(
            expected
        )
        return [(InputFile.of_path(folder / file), want) for file, want in expected.items()]

    return samples


def clean(source):
    got = Read(source)
    assert not got.errors, source.name
    return got


def test_gcm_records_from_every_sink(samples):
    for source, want in samples("gcm"):
        got = clean(source)
        if "distinct" in want:
            assert len(got.results) == want["records"]
            distinct = list({repr(result): result for result in got.content}.values())
            assert len(distinct) == want["distinct_records"]
            assert [gcm_fields(result) for result in distinct] == want["distinct"]
        elif "temperature_by_gpu" in want:
            assert {each.device: each.value for each in got.named("gpu_temperature")} == want[
                "temperature_by_gpu"
            ]
        elif "node_states" in want:
            assert {each.node: each.labels["state"] for each in got.named("slurm node")} == want[
                "node_states"
            ]
        elif "gauges" in want:
            assert {each.metric: each.value for each in got.results} == want["gauges"]
        elif "nodes_total" in want:
            assert got.values("nodes_total") == [want["nodes_total"]]
        else:  # job steps, the queue, and GCM's own warnings
            uncounted = int(got.said.partition("(")[2].partition(")")[0])
            assert len(got.named("slurm_job_running")) + uncounted == want["records"]
            assert not got.named("slurm job")


def gcm_fields(result):
    code = {"pass": 0, "skipped": 0, "warn": 1, "fail": 2, "error": 3}[result.status]
    fields = {"node": result.node, "health_check": result.check, "type": result.labels["type"]}
    return fields | {"result": code, "job_id": int(result.job or 0)}


def test_real_gcm_warnings_that_hide_a_failure_are_inconclusive(shared_data):
    got = clean(InputFile.of_path(shared_data / "evidence/gcm/file_sink/health_checks.jsonl"))
    plain = [
        each.check for each in got.results if each.status == "warn" and "inconclusive" not in each.labels
    ]
    assert plain == ["xid errors", "slurm state"]
    assert got.statuses("nccl-tests") == ["pass", "fail", "warn", "skipped"]


def test_nccl_tests(samples):
    for source, want in samples("nccl-tests"):
        got = clean(source)
        names = ("nccl run", "nccl_busbw_avg", "nccl_busbw_peak", "nccl_busbw_largest")
        for run, check, *metrics in zip(want["runs"], *map(got.named, names), strict=True):
            assert (
                check.status == {"complete": "pass", "failed": "fail", "incomplete": "error"}[run["outcome"]]
            )
            assert {each.status for each in metrics} == {None if check.status == "pass" else check.status}
            assert (check.gpus, list(expand_hosts(check.node))) == (run["ranks"], run["hosts"])
            assert all(check.message.startswith(host) for host in run["failed_hosts"])
            figures = ("printed_avg_busbw", "peak_busbw_out_of_place", "busbw_out_of_place_at_largest")
            assert [each.value for each in metrics] == [run.get(name) for name in figures]
            if run["collective"]:
                assert check.labels["collective"] + "_perf" == run["collective"]
            if run["rows"]:
                assert int(check.labels["size"]) == run["largest_size_bytes"]


@pytest.mark.parametrize(
    ("name", "collective"), [("allreduce", "all_reduce"), ("broadcast", "broadcast"), ("allgather", None)]
)
def test_an_old_nccl_log_is_given_its_collective_only_where_the_rows_prove_it(shared_data, name, collective):
    got = clean(InputFile.of_path(shared_data / f"evidence/nccl-tests/old_layout_{name}.log"))
    assert got.one("nccl run").labels.get("collective") == collective


def test_dcgm_diag(samples):
    words = {"Pass": "pass", "Fail": "fail", "Skip": "skipped"}
    for source, want in samples("dcgm-diag"):
        whole, *tests = clean(source).results
        assert whole.status == ("error" if want["runtime_error"] else "fail" if want["failures"] else "pass")
        assert {(each.check, each.device or "node"): each.status for each in tests} == {
            (f"dcgm {name.lower().removeprefix('gpu ')}", gpu): words[status]
            for name, statuses in want["results"].items()
            for gpu, status in statuses.items()
        }
        assert [
            {
                "test": each.check.removeprefix("dcgm "),
                "gpu": each.device,
                "error_ids": [int(each.labels["error_id"])],
                "severities": [int(each.labels["error_severity"])],
            }
            for each in tests
            if each.status == "fail"
        ] == want["failures"]


def test_sacct(samples):
    for source, want in samples("slurm-sacct"):
        got = clean(source)
        if "jobs" in want:
            for job, result in zip(want["jobs"], got.results, strict=True):
                ended = datetime.fromtimestamp(job["end"] or job["start"] + job["elapsed_s"], UTC)
                assert (result.job, result.labels["state"]) == (str(job["job_id"]), job["state"])
                assert (result.node, result.gpus, result.time) == (job["nodes"], job["gpus"], ended)
                assert (result.value, result.status != "pass") == (job["elapsed_s"], True)
            continue
        rows = [job for _, job in jobs(Feed(source))]
        assert Counter(job.state for job in rows) == want["states_all_rows"]
        assert Counter(each.labels["state"] for each in got.results) == want["states_job_rows"]
        assert f"job steps ({want['step_rows']})" in got.said


def test_slurm_nodes(samples):
    for source, want in samples("slurm-nodes"):
        got = {result.node: result for result in clean(source).results}
        assert set(got) == set(want["nodes"])
        for name, node in want["nodes"].items():
            node = {"state": node} if isinstance(node, str) else node
            state = node["state"] if isinstance(node["state"], str) else "+".join(node["state"])
            assert got[name].labels["state"] == state
            assert got[name].status == ("fail" if "drained" in state else "pass")
            assert (got[name].message or "none") == (node.get("reason") or "none")
            if "gres" in node:
                assert node["gres"].startswith(f"gpu:gen:{got[name].gpus}")
            if "gpus" in node:
                assert (got[name].gpus or 0) == node["gpus"]


def test_ocp(samples):
    for source, want in samples("ocp-tv"):
        whole, *parts = clean(source).results
        faulty = want["values_outside_limits"] or "FAIL" in want["diagnoses"]
        assert (whole.check, whole.node) == (f"ocp {want['name']}", want["dut"])
        assert whole.status == ("error" if want["errors"] else "fail" if faulty else "pass")
        assert Counter(part.status.upper() for part in parts if part.check) == want["diagnoses"]
        measured = [part for part in parts if part.metric]
        assert len(measured) == want["measurements"] + want["series_elements"]
        outside = [[part.metric, part.device[-1], part.value] for part in measured if part.status]
        assert sorted(outside) == sorted(
            [name, part[-1], value] for name, part, value in want["values_outside_limits"]
        )


def test_superbench(samples):
    for source, want in samples("superbench"):
        got = clean(source)
        assert [each.node for each in got.named("superbench")] == want["nodes"]
        for node in want["nodes"]:
            own = [each for each in got.results if each.node == node and each.check != "superbench"]
            assert sum(each.value is not None for each in own) == want["metrics_per_node"][node]
            assert (
                sum(each.value is None and each.status == "fail" for each in own)
                == want["missing_or_null"][node]
            )
        failed = [each for each in got.results if each.check and each.value]
        assert [[each.node, f"{each.check.split()[1]}/return_code"] for each in failed] == want[
            "nonzero_return_codes"
        ]
        for metric, values in want["spot_check"].items():
            assert {each.node: each.value for each in got.named(metric)} == values
        for node, gaps in want["over_5pct_from_median"].items():
            for key, gap in gaps.items():
                values = {
                    each.node: each.value for each in got.results if f"{each.metric}:{each.device}" == key
                }
                assert values[node] / median(values.values()) - 1 == approx(gap, abs=1e-3)


def test_nvbandwidth(samples):
    for source, want in samples("nvbandwidth"):
        got = clean(source)
        cases = Counter(each.status for each in got.results[1:] if each.check)
        assert cases == {"pass": want["status_counts"]["Passed"], "skipped": want["status_counts"]["Waived"]}
        assert {each.metric for each in got.green if each.metric} == set(want["passed"])
        waived = [(each.status, each.value) for each in got.results if each.metric and each.status]
        assert waived == [("skipped", None)] * want["status_counts"]["Waived"]
        for name, case in want["passed"].items():
            assert {
                "min": min(got.values(name)),
                "max": max(got.values(name)),
                "unit": got.named(name)[0].unit,
            } == case
            assert len({each.device for each in got.named(name)}) == want["gpus"]


def test_mlperf(samples):
    for source, want in samples("mlperf"):
        got = clean(source)
        run, succeeded = got.one("mlperf run"), want["status"] == "success"
        assert run.labels == {
            "benchmark": want["benchmark"],
            "global_batch_size": str(want["global_batch_size"]),
        }
        assert (run.status, bool(got.green)) == ("pass" if succeeded else "fail", succeeded)
        assert got.values("time_to_train") == [approx(want["time_to_train_s"])]
        assert got.values("eval_accuracy") == [want["last_eval_accuracy"]]


def test_training_logs(samples):
    for source, want in samples("training-logs"):
        got = clean(source)
        steps = [int(each.message.split()[1]) for each in got.named("step_loss")]
        assert steps == (want.get("steps") or want["iterations"])
        if "steps" in want:
            assert got.values("step_tokens_per_s_per_gpu") == want["tokens_per_s_per_gpu"][1:]
            assert got.values("tokens_per_s_per_gpu") == [want["median_tps_without_first"]]
            assert got.values("mfu") == [want["median_mfu_pct_without_first"]]
            assert got.values("loss") == [want["last_loss"]]
            continue
        assert [1000 * seconds for seconds in got.values("step_duration")] == approx(want["ms_per_iteration"])
        assert got.values("step_loss") == want["lm_loss"]
        assert got.values("step_tflops_per_gpu") == want.get("tflops_per_gpu", [])
        batch = got.one("samples_per_s").value * got.one("step_time").value
        assert batch == approx(want["global_batch_size"], rel=1e-3)


def test_kernel_logs(samples):
    for source, want in samples("kernel-log"):
        got = clean(source)
        lines = Counter(
            (each.device, each.value) for each in got.results if each.metric in ("xid", "xid_repeat")
        )
        wanted = Counter({(each["pci"], each["xid"]): each["lines"] for each in want.get("xid_lines", ())})
        if ("0000:4c:00", 79) in wanted:  # the driver's own message that it fell off the bus is a repeat
            wanted["0000:4c:00", 79] += 1
        assert lines == wanted
        assert got.values("xid") == [code for _, code in wanted if code != 154]
        assert Counter(each.labels["code"] for each in got.named("sxid")) == want.get("sxid_lines", {})
        assert [each.device for each in got.named("link_down")] == [want.get("interface")] * want.get(
            "link_down_events", 0
        )
        assert got.values("link_outage") == want.get("completed_outages_s", [])


def test_prometheus(samples):
    for source, want in samples("prometheus"):
        if want.get("status") == "error":
            with pytest.raises(InputError, match=want["errorType"]):
                Read(source)
            continue
        results = clean(source).results
        if "values" in want:
            assert {each.metric: each.value for each in results} == want["values"]
            assert {(each.node, each.device) for each in results} == {(want["host"], want["gpu"])}
        elif "value" in want:
            assert [each.value for each in results] == [want["value"]]
        else:
            assert len(results) == sum(series["points"] for series in want["series"])
            for series in want["series"]:
                assert_series(series, results)


def assert_series(series, results):
    def labels(result):
        return {"Hostname": result.node, "gpu": result.device, **result.labels}

    own = [each for each in results if series["labels"].items() <= labels(each).items()]
    values = [each.value for each in own if each.status is None]
    assert (len(own), len(own) - len(values)) == (series["points"], series["non_finite"])
    assert (min(values, default=None), max(values, default=None)) == (series["min"], series["max"])
    assert own[-1].value == (None if series["non_finite"] else float(series["last"]))
