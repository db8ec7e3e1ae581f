import json
import re
from pathlib import Path

import pytest

from npi.formats.library import Library
from npi.model.diagnostics import InputError
from npi.model.evidence.unit_conversion import factor
from npi.model.program.program import Axis
from npi.services.plans.library import library_criteria
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import JUNIT, SAMPLES, nccl_log
from tests.formats.evidence.tool_samples import TOOL_SAMPLES

SHIPPED = library_criteria(Library())
MANUAL = (Path(__file__).parents[2] / "docs" / "library.md").read_text()
GCM_CHECKS = {
    *("xid errors", "package version", "ipmitool sel"),
    *(
        f"nvidia smi {name}"
        for name in ("gpu_num", "ecc_uncorrected", "running_procs", "bios version mismatch")
    ),
    *(
        f"check {name}"
        for name in ("ibstat", "iblink", "module", "dstate", "mountpoint", "path access", "sensors")
    ),
}
ENTRY = (
    "{id: flow, phase: dvt, parameters: {bar: 2}, rule: {kind: threshold, metric: flow, at_least: '${bar}'}}"
)


def test_the_library_covers_every_axis_and_phase():
    criteria = [each.criterion for each in SHIPPED]
    assert len(criteria) >= 40
    assert {each.phase for each in criteria} == {"por", "evt", "dvt", "pvt", "mp-pilot"}
    for axis in map(Axis.model_validate, Library().axes.values()):
        assert axis.in_production and f"| `{axis.id}` |" in MANUAL
        assert {each.phase for each in criteria if each.axis == axis.id} >= {"por", "evt", "dvt", "pvt"}
    assert {each.axis for each in criteria} == set(Library().axes)


def test_every_criterion_explains_itself_and_uses_its_parameters():
    for each in SHIPPED:
        criterion = each.criterion
        assert criterion.name and criterion.rationale and criterion.rework and criterion.rerun, criterion.id
        assert "It cannot see " in criterion.rationale, criterion.id
        assert re.search(r"[Ee]xample|arXiv|\(\w+/\w+\)", criterion.source), criterion.id
        assert set(re.findall(r"\$\{(\w+)\}", str(each.rule))) == set(each.parameters) != set(), criterion.id


def test_every_criterion_reads_what_a_reader_gives_or_what_the_manual_asks_for():
    suites = [JUNIT.replace("pytest", name) for name in ("emulation", "bring-up")]
    files = [*SAMPLES.values(), *suites, nccl_log("alltoall", ("n01", "n02"))]
    given = [result for file in files for result in read(file).results]
    for criterion in (each.criterion for each in SHIPPED):
        for subject in criterion.rule.subjects:
            by_hand = re.search(rf"`{criterion.id}`.*{subject.kind} `{subject.name}`", MANUAL)
            found = [result for result in given if getattr(result, subject.kind) == subject.name]
            assert by_hand or subject.name in GCM_CHECKS or found, (criterion.id, subject)
            if found and subject == criterion.rule.subjects[0]:
                assert any(fits(criterion.rule, result) for result in found), criterion.id


def fits(rule, result):
    unit = getattr(rule, "unit", None)
    labelled = all(result.labels.get(name) in values for name, values in rule.labels.items())
    return labelled and rule.workload in (None, result.workload) and (not unit or factor(result.unit, unit))


def test_a_program_can_take_every_criterion_and_none_is_met_without_evidence(npi, write, clock):
    ids = [each.criterion.id for each in SHIPPED]
    program = (
        f"id: a\nstart: 2027-03-01\nnodes: n[1-2]\nphases: [por, evt, dvt, pvt, mp-pilot]\ncriteria: {ids}\n"
    )
    assert npi("load", write("a.yaml", program)).code == 0
    states = {each["id"]: each["state"] for each in npi("status", "a", "--json").json["criteria"]}
    assert states == dict.fromkeys(ids, "missing")


@pytest.mark.parametrize(
    ("use", "nodes", "file", "state"),
    [
        ("pair-bandwidth", "cnode2-[001-002]", "nccl-tests/v2.17_pair_normal.log", "met"),
        ("pair-bandwidth", "cnode2-[001,004]", "nccl-tests/v2.17_pair_slow_but_ok.log", "failed"),
        ("pair-bandwidth", "cnode2-[005,016]", "nccl-tests/v2.17_failed_network_error.log", "failed"),
        ("pair-bandwidth", "cnode2-[003,008]", "nccl-tests/v2.17_cut_off_no_error.log", "missing"),
        ("node-all-reduce", "cnode3-002", "nccl-tests/v2.17_single_node_cnode3-002.log", "met"),
        ("cluster-all-reduce", "cnode3-[002-011]", "nccl-tests/v2.17_10nodes_5collectives.log", "met"),
        ("dcgm-diagnostics", "n01", "dcgm-diag/v3_level3.json", "met"),
        ("dcgm-diagnostics", "n01", "dcgm-diag/v3_level1.json", "missing"),
        ("driver-deployed", "n01", "dcgm-diag/v4.2.3_level1_config_fail.json", "failed"),
        ("host-to-gpu-bandwidth", "nf5468-m7", "nvbandwidth/v0.8_4gpu.json", "met"),
        ("no-gpu-hangs", "n01", "kernel-log/invented_xid.log", "missing"),
        (
            "{use: no-slow-gpus, with: {metric: kernel-launch/event_overhead}, rule: {worse: higher}}",
            "sb-validation-[01-03]",
            "superbench/three_nodes.jsonl",
            "failed",
        ),
        ("no-hardware-xids", "n01", "kernel-log/invented_xid.log", "failed"),
        ("no-link-flaps", "n01", "kernel-log/invented_link_flap.log", "failed"),
        ("benchmark-converges", "n01", "mlperf/v4.0_llama2_70b_lora_success.txt", "met"),
    ],
)
def test_a_criterion_judges_a_real_file(npi, write, clock, shared_data, use, nodes, file, state):
    program = f"{{id: a, start: 2027-03-01, nodes: '{nodes}', criteria: [{use}]}}"
    assert npi("load", write("a.yaml", program)).code == 0
    options = ("--time", "2027-03-08T10:00", "--node", nodes)
    added = npi("evidence", "add", "a", shared_data / "evidence" / file, *options)
    assert added.code == 0, added.err
    assert [each["state"] for each in npi("status", "a", "--json").json["criteria"]] == [state]


def reading(metric, value, time="2027-03-08T10:00Z", **fields):
    return {"time": time, "metric": metric, "value": value, "node": "n01", **fields}


def canaries(state):
    job = {
        "time": "2027-03-08T10:00Z",
        "check": "slurm job",
        "workload": "canary",
        "node": "n01",
        "value": 60,
    }
    last = {"job": "2", "status": "pass" if state == "COMPLETED" else "fail", "labels": {"state": state}}
    return [job | {"job": "1", "status": "pass", "labels": {"state": "COMPLETED"}}, job | last]


def aged(metric, *runs):
    """The same good runs today, and in January."""
    times = ("2027-03-08T10:00Z", "2027-01-08T10:00Z")
    return [[reading(metric, time=time, **run) for run in runs] for time in times]


HEAT, POWER, TOKENS = "DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_POWER_USAGE", "tokens_per_s_per_gpu"


@pytest.mark.parametrize(
    ("use", "healthy", "broken", "state"),
    [
        ("gpu-temperature", [reading(HEAT, 70)], [reading(HEAT, 0)], "failed"),
        ("gpu-power", [reading(POWER, 650)], [reading(POWER, 0)], "failed"),
        ("telemetry-flowing", [reading(HEAT, 70)], [reading(HEAT, 511)], "failed"),
        ("model-flops-utilisation", [reading("mfu", 41)], [reading("mfu", 130)], "failed"),
        ("{use: canary-jobs, with: {jobs: 1}}", canaries("COMPLETED"), canaries("CANCELLED"), "failed"),
        ("host-to-gpu-bandwidth", *aged("host_to_device_memcpy_ce", {"value": 55}), "stale"),
        ("speed-up", *aged(TOKENS, {"value": 400}), "stale"),
        (
            "scaling-efficiency",
            *aged(TOKENS, {"value": 400, "gpus": 8}, {"value": 390, "gpus": 256}),
            "stale",
        ),
    ],
)
def test_a_broken_fleet_does_not_meet_what_a_healthy_one_does(npi, write, clock, use, healthy, broken, state):
    for name, rows, expected in (("a", healthy, "met"), ("b", broken, state)):
        npi("load", write("a.yaml", f"{{id: {name}, start: 2027-01-01, nodes: n01, criteria: [{use}]}}"))
        assert npi("evidence", "add", name, write("a.jsonl", "\n".join(map(json.dumps, rows)))).code == 0
        assert [each["state"] for each in npi("status", name, "--json").json["criteria"]] == [expected]


@pytest.mark.parametrize(
    ("use", "tool", "old", "new"),
    [
        ("gpus-healthy", "amd-smi", "UNCORRECTABLE_COUNT: 0", "UNCORRECTABLE_COUNT: 1"),
        ("gpu-burn", "gpu-burn", "800 (48000", "0 (0"),
        ("node-hpl", "HPL", "3.2000e+05", "2.9000e+05"),
        ("memory-bandwidth", "STREAM", "404000.5", "350000.5"),
        ("local-disk-bandwidth", "fio", "BW=6400", "BW=3200"),
        (
            "nvlink-fabric-up",
            "fabric manager log",
            "[INFO] [tid 7] Successfully",
            "[ERROR] [tid 7] failed to",
        ),
        ("bmc-log-clean", "Redfish event log", '"OK"', '"Critical"'),
        ("rdma-bandwidth", "perftest", "390.50", "195.25"),
        ("links-clean", "mlxlink", "15E-255", "3E-9"),
        ("node-health-check", "NHC", "Node Health Check completed", "ERROR:  nhc:  Health check failed: "),
        ("serving-throughput", "vLLM benchmark", "5000.50", "3000.50"),
        ("training-throughput", "Hugging Face Trainer log", "400.0", "300.0"),
        ("factory-test", "OpenHTF", '"PASS"', '"FAIL"'),
    ],
)
def test_each_everyday_tool_meets_and_fails_its_criterion(npi, write, clock, use, tool, old, new):
    good = TOOL_SAMPLES[tool].replace("SN-017", "n01")
    for name, text, expected in (("a", good, "met"), ("b", good.replace(old, new), "failed")):
        npi("load", write("a.yaml", f"{{id: {name}, start: 2027-01-01, nodes: n01, criteria: [{use}]}}"))
        npi("evidence", "add", name, write("out", text), "--node", "n01", "--time", "2027-03-08T10:00")
        assert [each["state"] for each in npi("status", name, "--json").json["criteria"]] == [expected]


def test_with_sets_parameters_and_other_keys_override():
    written = {"use": "burn-in", "with": {"hours": "24"}, "phase": "evt", "rule": {"unbroken": "true"}}
    criterion = Library().criterion(written)
    assert (criterion["name"], criterion["phase"]) == ("Every node runs 24 hours under load", "evt")
    assert criterion["rule"] == {"kind": "soak", "hours": "24", "workload": "burn-in", "unbroken": "true"}


@pytest.mark.parametrize(
    ("written", "said"),
    [({"use": "burnin"}, '"burn-in"?'), ({"use": "burn-in", "with": {"hour": "1"}}, '"hours"?')],
)
def test_a_misspelt_name_gets_a_suggestion(written, said):
    with pytest.raises(InputError, match=re.escape(said)):
        Library().criterion(written)


def test_a_teams_entry_replaces_the_shipped_one(write, tmp_path):
    write("criteria/ours.yml", ENTRY.replace("id: flow", "id: burn-in"))
    assert Library([tmp_path]).criterion({"use": "burn-in"})["rule"]["metric"] == "flow"


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("{name: Flow}", "needs an id"),
        ("{id: other, rule: kind}", "needs a rule"),
        (ENTRY, "two entries"),
        (ENTRY.replace("id: flow", "id: other").replace("${bar}", "${barr}"), 'Did you mean "bar"'),
    ],
)
def test_a_wrong_entry_is_reported_with_its_place(write, tmp_path, entry, said):
    write("criteria/ours.yaml", f"- {ENTRY}\n- {entry}\n")
    with pytest.raises(InputError, match=f"ours.yaml:2: .*{said}"):
        Library([tmp_path]).criterion({"use": "flow"})


def test_the_manuals_examples_work(npi, write, tmp_path, monkeypatch):
    program, entry = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    write("criteria/cooling.yaml", entry)
    monkeypatch.setenv("NPI_LIBRARY", str(tmp_path))
    assert npi("load", write("atlas.yaml", program)).code == 0
    assert npi("criteria", "coolant-flow", "--json").json["rule"]["at_least"] == 2.5


@pytest.mark.parametrize(
    ("use", "tool", "crash"),
    [
        ("serving-throughput", "vLLM benchmark", "Starting initial single prompt test run...\n"),
        ("rdma-bandwidth", "perftest", " Completion with error at client\n"),
        ("local-disk-bandwidth", "fio", "seq-read: (g=0): rw=read\n"),
        ("training-throughput", "Hugging Face Trainer log", "[INFO|trainer.py:1] ** Running training **\n"),
    ],
)
def test_a_run_that_dies_before_its_figures_ends_an_older_pass(npi, write, clock, use, tool, crash):
    npi("load", write("a.yaml", f"{{id: a, start: 2027-01-01, nodes: n01, criteria: [{use}]}}"))
    states, good = [], TOOL_SAMPLES[tool]
    again = good + good.replace("mlx5_3", "mlx5_4").replace("60.0", "70.0")  # one adapter cannot clear a node
    for text, time in ((good, "10:00"), (crash, "11:00"), (again, "12:00")):
        text = f"Mon Mar  8 {time}:00 UTC 2027\n{text.replace('10:00', time)}"
        npi("evidence", "add", "a", write("out", text), "--node", "n01", "--time", f"2027-03-08T{time}")
        states += [each["state"] for each in npi("status", "a", "--json").json["criteria"]]
    assert [each == "met" for each in states] == [True, False, True]
