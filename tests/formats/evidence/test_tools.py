"""The everyday tools: what a good run gives, and that nothing less passes."""

import json
from datetime import UTC, datetime

import pytest

from npi.model.diagnostics import InputError
from tests.formats.evidence import tool_samples as tools
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import nccl_log
from tests.formats.evidence.tool_samples import TOOL_SAMPLES, dcgm_table, openhtf_record, redfish_log

TEN = datetime(2027, 3, 8, 10, tzinfo=UTC)
TEXTS = [name for name, text in TOOL_SAMPLES.items() if text[0] not in "[{" or name == "fabric manager log"]


def said(got):
    return [(each.check or each.metric, each.device, each.status, each.value) for each in got.results]


def green_checks(text):
    try:
        return [each for each in read(text.encode()).green if each.check]
    except InputError:
        return []


@pytest.mark.parametrize(
    ("name", "metric", "values", "unit", "time"),
    [
        ("gpu-burn", "gpu_burn_gflops", [50000, 48000], "GFLOP/s", TEN),
        ("gpu-burn", "gpu_burn_temperature", [71, 78], "C", TEN),
        ("STREAM", "stream_triad", [404000.5], "MB/s", None),
        ("HPL", "hpl_gflops", [320000], "GFLOP/s", TEN),
        ("mlxlink", "mlxlink_raw_ber", [2e-8], None, None),
        ("mlxlink JSON", "mlxlink_raw_ber", [2e-8], None, None),
        ("perftest", "perftest_bandwidth", [390.5], "Gb/s", None),
        *((name, "fio_read_bandwidth", [6710.8864], "MB/s", TEN) for name in ("fio", "fio JSON")),
        *((name, "fio_read_latency_p99", [5200], "us", TEN) for name in ("fio", "fio JSON")),
        ("nvbandwidth text", "host_to_device_memcpy_ce", [55.25, 54.5], "GB/s", None),
        *((f"nvidia-smi {form}", "gpu_temperature", [61, 62], "C", TEN) for form in ("-q", "XML", "CSV")),
        ("nvidia-smi CSV", "gpu_power", [512.5], "W", TEN),
        *((name, "gpu_temperature", [60, 61], "C", None) for name in ("amd-smi", "amd-smi JSON")),
        ("OpenHTF", "rail_12v", [12.1], "V", TEN),
        ("vLLM benchmark", "serving_output_throughput", [5000.5], "tokens/s", None),
        ("vLLM benchmark", "serving_ttft_p99", [480.75], "ms", None),
        ("vLLM benchmark JSON", "serving_ttft_median", [120.25], "ms", TEN),
        ("Hugging Face Trainer log", "tokens_per_s_per_gpu", [400], "tokens/s", None),
        ("Hugging Face Trainer log", "step_time", [2], "s", None),
        ("Hugging Face Trainer JSON", "loss", [1.75], None, None),
    ],
)
def test_a_good_run_gives_its_figures(name, metric, values, unit, time):
    found = read(TOOL_SAMPLES[name]).named(metric)
    assert [(each.value, each.unit, each.time) for each in found] == [(each, unit, time) for each in values]


@pytest.mark.parametrize("name", TOOL_SAMPLES)
def test_a_good_run_passes_and_an_emptied_one_does_not(name):
    got = read(TOOL_SAMPLES[name])
    assert got.green == got.results and green_checks(TOOL_SAMPLES[name]) and not got.diagnostics
    assert green_checks("".join(each if each.isspace() else " " for each in TOOL_SAMPLES[name])) == []
    assert green_checks("\0" * len(TOOL_SAMPLES[name])) == []


# Where each verdict is complete. The last three tools print no closing line, so that is their first part.
VERDICT_ENDS = {
    "STREAM": "Solution Validates",
    "NHC": "successfully (2s",
    "vLLM benchmark": f"480.75\n{'=' * 20}",
    "fabric manager log": "available NVSwitches",
    "perftest": f"0.744000\n{'-' * 20}",
    "nvbandwidth text": "NOTE: The reported results",
    "nvidia-smi -q": "Completed\n    Processes",
    "mlxlink": "Recommendation                  : N",
    "nvidia-smi CSV": "512.50 W, 0\n",
    "amd-smi": "TOTAL_UNCORRECTABLE_COUNT: 0\n",
}


@pytest.mark.parametrize("name", TOOL_SAMPLES)
def test_a_run_cut_before_its_verdict_never_passes(name):
    whole, mark = TOOL_SAMPLES[name], VERDICT_ENDS.get(name)
    find = whole.rindex if name == "nvidia-smi -q" else whole.index
    end = find(mark) + len(mark) if mark else len(whole.rstrip())
    lengths = {*range(1, end, 23), *(at + 1 for at in range(end - 1) if whole[at] == "\n"), end - 1}
    passing = [length for length in lengths if green_checks(whole[:length])]
    if name == "nvidia-smi -q":  # one GPU of two is also what `-i 0` prints, and is an error for the node
        passing = [n for n in passing if "error" not in read(whole[:n]).statuses("gpu health")]
    assert passing == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("gpu-burn", "GPU 1: OK", "GPU 1: O#"),
        ("gpu-burn", "800 (48000 Gflop/s)", "8#0 (48#00 Gflop/s)"),
        ("STREAM", "402000.5", "40#000.5"),
        ("STREAM", "402000.5", "inf"),
        ("STREAM", "Add:", "A#d:"),
        ("HPL", "3.2000e+05", "3.2#00e+05"),
        ("HPL", "PASSED", "PAS#ED"),
        ("NHC", "successfully", "succ#ssfully"),
        ("fabric manager log", "configured", "con#igured"),
        ("mlxlink", "2E-8", "2#-8"),
        ("mlxlink", "State     ", "St#te     "),
        ("mlxlink JSON", "2E-8", "2#-8"),
        ("mlxlink JSON", '"State"', '"St#te"'),
        ("perftest", "390.50", "39#.50"),
        ("perftest", "390.50               0.744000", ""),
        ("fio", "BW=6400", "BW=6#00"),
        ("fio", "err= 0", "err= #"),
        ("fio JSON", '"error"', '"er#or"'),
        ("fio JSON", '"iops": 6400', '"iops": NaN'),
        ("dcgmi diag table", "Pass - All", "Pa#s - All"),
        ("dcgmi diag table", "| GPU Memory", "# GPU Memory"),
        ("nvbandwidth text", "55.25", "95.25"),
        ("nvbandwidth text", "55.25", "5#.25"),
        ("nvidia-smi -q", "Occurred        : No", "Occurred        : N#"),
        ("nvidia-smi -q", "ECC Errors", "EC# Errors"),
        ("nvidia-smi XML", "</temperature>", "</temp#rature>"),
        ("nvidia-smi XML", "61 C", "Unknown Error"),
        ("nvidia-smi CSV", "W, 0", "W, #"),
        ("nvidia-smi CSV", "W, 0", "W"),
        ("nvidia-smi CSV", "W, 0", "W,"),
        ("amd-smi", "UNCORRECTABLE_COUNT: 0", "UNCORRECTABLE_COUNT: #"),
        ("amd-smi", "TOTAL_UNCORRECTABLE", "TOTAL_UNCOR#ECTABLE"),
        ("amd-smi JSON", 'uncorrectable_count": 0', 'uncorrectable_count": "N/A"'),
        ("Redfish event log", '"OK"', '"O#"'),
        ("Redfish event log", 'count": 2', 'count": 50'),
        ("OpenHTF", '"PASS"', '"PA#S"'),
        ("vLLM benchmark", "5000.50", "5#00.50"),
        ("vLLM benchmark", "Successful", "Succ#ssful"),
        ("vLLM benchmark", "     0\n", "     #\n"),
        ("vLLM benchmark JSON", "5000.5", "NaN"),
        ("Hugging Face Trainer log", "1.75", "1.#5"),
        ("Hugging Face Trainer log", "0.0, 'epoch': 1.0}", "0."),
        ("Hugging Face Trainer log", "32.0", "3#.0"),
        ("Hugging Face Trainer JSON", "32.0", "3#.0"),
    ],
)
def test_a_garbled_run_does_not_pass(name, old, new):
    assert old in TOOL_SAMPLES[name]
    checks = [each.status for each in read(TOOL_SAMPLES[name].replace(old, new, 1)).results if each.check]
    assert {"error", "fail"} & set(checks)


@pytest.mark.parametrize(
    ("name", "old", "new", "status", "words"),
    [
        ("gpu-burn", "GPU 1: OK", "GPU 1: FAULTY", "fail", "FAULTY"),
        ("gpu-burn", "errors: 0 - 0 ", "errors: 12  (WARNING!)- 0 ", "fail", "wrong answers (12)"),
        ("gpu-burn", "errors: 0 - 0 ", "errors: 0 - -5331  (DIED!)", "fail", "died"),
        ("gpu-burn", "Killing", "Failure during compute: x\nKilling", "fail", "Failure during compute"),
        ("STREAM", "Solution Validates", "Failed Validation on array a[]", "fail", "Failed Validation"),
        ("HPL", "PASSED", "FAILED", "fail", "FAILED"),
        ("HPL", "0 tests skipped", "2 tests skipped", "error", "skipped"),
        ("NHC", "Node Health Check completed", "ERROR:  nhc:  Health check failed:  No IB.", "fail", "No IB"),
        ("mlxlink", ": Active", ": Polling", "fail", "Polling"),
        ("mlxlink JSON", '"0"', '"15"', "fail", "No issue"),
        ("perftest", " 65536 ", " Completion with error at client\n 65536 ", "fail", "Completion with error"),
        ("perftest", "390.50", "0.00", "fail", "no data"),
        ("fio", "err= 0", "err= 5 (file:io_u.c:1, func=io_u error)", "fail", "error 5"),
        ("fio", "fio-3.36\n", "fio-3.36\nfio: terminating on signal 2\n", "error", "signal"),
        ("fio JSON", '"error": 0', '"error": 84', "fail", "error 84"),
        (
            "nvbandwidth text",
            "memcpy CE",
            " Invalid value when checking the pattern at 0x1\n",
            "fail",
            "Invalid",
        ),
        ("nvidia-smi -q", "Occurred        : No", "Occurred        : Yes", "fail", "remapping failed"),
        ("nvidia-smi -q", "Parity     : 0", "Parity     : 2", "fail", "uncorrected ECC"),
        (
            "nvidia-smi -q",
            "Action                   : None",
            "Action                   : Reset",
            "fail",
            "reset",
        ),
        (
            "nvidia-smi -q",
            "Slowdown           : Not Active",
            "Slowdown           : Active",
            "fail",
            "slowing",
        ),
        (
            "nvidia-smi -q",
            "Current                   : 16x",
            "Current                   : 8x",
            "warn",
            "x8 of x16",
        ),
        ("nvidia-smi -q", "Completed", "In Progress", "fail", "in progress"),
        ("nvidia-smi -q", "61 C", "GPU requires reset", "fail", "requires reset"),
        ("nvidia-smi XML", ">No<", ">Yes<", "fail", "remapping failed"),
        ("nvidia-smi CSV", "61,", "[GPU is lost],", "fail", "lost"),
        ("amd-smi", "UNCORRECTABLE_COUNT: 0", "UNCORRECTABLE_COUNT: 1", "fail", "uncorrected ECC"),
        ("Redfish event log", '"OK"', '"Critical"', "fail", "1 Critical event, such as: Fan 2"),
        ("OpenHTF", '"PASS"', '"ABORTED"', "error", "ABORTED"),
        ("mlxlink JSON", '0,\n    "message": "success', '1, "message": "No device', "fail", "No device"),
        ("vLLM benchmark", "     0\n", "     50\n", "fail", "50 of 250 requests failed"),
        ("vLLM benchmark", "5000.50", "0.00", "fail", "no tokens"),
        ("vLLM benchmark JSON", '"completed": 200', '"completed": 150', "fail", "50 of 200 requests failed"),
        ("Hugging Face Trainer log", "1.75", "nan", "fail", "loss is not a number"),
        ("Hugging Face Trainer log", "1.75, 'grad_norm': 0.75", "0.0, 'grad_norm': nan", "fail", "gradient"),
        ("Hugging Face Trainer log", "1.75, 'grad_norm': 0.75", "0.0", "fail", "prints NaN"),
        ("Hugging Face Trainer log", "{'train_", "{'eval_loss': nan}\n{'train_", "fail", "not a number"),
        ("Hugging Face Trainer log", "{'train_runtime", "CUDA out of memory\n", "fail", "out of memory"),
        ("Hugging Face Trainer JSON", "1.75", "NaN", "fail", "loss is not a number"),
    ],
)
def test_a_fault_is_found_and_named(name, old, new, status, words):
    assert old in TOOL_SAMPLES[name]
    got = read(TOOL_SAMPLES[name].replace(old, new, 1))
    first = next(each for each in got.results if each.check and each.status != "pass")
    assert first.status == status and words in first.message
    if (
        "smi" not in name and name != "gpu-burn"
    ):  # a GPU's readings stay true, and each GPU has its own verdict
        assert [each for each in got.green if each.metric] == []


def test_gpu_burn_fails_a_gpu_that_did_no_work_though_it_prints_ok():
    dead = tools.GPU_BURN.replace("400 (49000", "0 (0").replace("800 (48000", "0 (0")
    assert [each[1:3] for each in said(read(dead)) if each[0] == "gpu-burn"] == [("0", "pass"), ("1", "fail")]
    assert read(dead).statuses("gpu_burn_gflops") == [None, "error"]
    row = "{0}.0%  proc'd: {0} (50000 Gflop/s) - 7 (50000 Gflop/s)   errors: 0 - 0   temps: 70 C - 30 C \r"
    hung = "".join(map(row.format, range(10, 101, 10))) + "\nTested 2 GPUs:\n\tGPU 0: OK\n\tGPU 1: OK\n"
    assert read(hung).statuses("gpu-burn") == ["pass", "fail"]
    assert read("Burning for 5 seconds.\nTested 1 GPUs:\n\tGPU 0: OK\n").statuses("gpu-burn") == ["error"]


def test_gpu_burn_ends_on_long_lines_that_almost_show_progress():
    noise = ("1.0%  proc'd: errors: " * 400 + "\n") * 50
    assert read(noise + tools.GPU_BURN).statuses("gpu-burn") == ["pass"] * 2


PREFIXES = {
    "colours": lambda line: f"\x1b[32m{line}\x1b[0m",
    "a container's log": lambda line: f"2027-03-08T10:00:00.123456789Z {line}",
    "mpirun": lambda line: f"[1,0]<stdout>:{line}",
    "srun": lambda line: f" 0: {line}",
}


@pytest.mark.parametrize("name", TEXTS)
def test_prefixes_prompts_and_further_runs_change_nothing(name):
    text = TOOL_SAMPLES[name]
    once = said(read(text))
    for prefixed in PREFIXES.values():
        assert said(read("".join(f"{prefixed(line)}\n" for line in text.splitlines()).encode())) == once
    assert said(read(f"[root@n01 ~]# ./run\n{text}[root@n01 ~]# ./run\n{text}[root@n01 ~]# ")) == 2 * once
    mixed = read("".join(f"n01: {line}\nn02: {line.replace('n01', 'n02')}\n" for line in text.splitlines()))
    assert sorted(map(repr, said(mixed))) == sorted(map(repr, 2 * once))
    assert [each.node for each in mixed.results].count("n02") == len(once)


def test_a_run_is_known_by_its_own_lines_and_the_date_before_it():
    def jobs(text):
        return [each.job for each in read(text).named("nhc")]

    first, second = jobs(tools.NHC + tools.NHC)
    assert jobs(tools.NHC) == jobs(f"$ nhc -v\n{tools.NHC}$ exit\n") == [first] != [second]
    assert jobs(f"Mon Mar  8 10:00:00 UTC 2027\n{tools.NHC}") != [first]


def test_the_dcgm_table_gives_each_gpu_its_own_result():
    warning = ("Warning", "GPU 1 has too many errors. Run a field diagno"), ("", "stic.")
    third = dcgm_table(*tools.DCGM_OPENING, ("GPU Memory", "Pass - GPU: 0"), ("", "Fail - GPU: 1"), *warning)
    rows = (
        ("memory", "Fail"),
        ("", "GPU0: Pass"),
        ("", "GPU1: Fail"),
        ("Warning: GPU1", warning[0][1]),
        warning[1],
    )
    for got in (read(third), read(dcgm_table(*tools.DCGM_OPENING, *rows))):
        assert got.statuses("dcgm diag") == ["fail"]
        assert [(each.device, each.status, each.message) for each in got.named("dcgm memory")] == [
            ("0", "pass", None),
            ("1", "fail", "GPU 1 has too many errors. Run a field diagnostic."),
        ]
    assert [each.device for each in read(tools.DCGM_TABLE).named("dcgm memory")] == ["0", "1"]
    assert read(tools.DCGM_TABLE.replace("Pass - All", "Skip - All")).statuses("dcgm diag") == ["skipped"]
    assert read("Error: Unable to complete diagnostic for group 1.\n").statuses("dcgm diag") == ["error"]


def test_perftest_gives_gigabits_and_the_latency_of_the_smallest_size():
    # 390.5 MiB/s is 390.5 * 2**20 * 8 bits a second.
    assert read(tools.PERFTEST.replace("Gb/sec", "MB/sec")).values("perftest_bandwidth") == [3.275751]
    header = " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] 99% percentile[usec]"
    table = f"{header}\n 2 1000 1.0 9.0 1.1 1.2 2.0\n 4 1000 1.0 9.0 1.3 1.4 2.0\n{tools.RULE}\n"
    assert read(table.encode()).values("perftest_latency") == [1.2]


def test_fio_adds_up_the_clones_of_a_job_and_reads_version_2():
    report = json.dumps({"fio version": "fio-3.36", "jobs": [tools.FIO_JOB] * 2})
    assert read(report).values("fio_read_iops") == [12800]
    old = tools.FIO.replace("read: IOPS=6400, BW=6400MiB/s", "read : io=1.0GB, bw=1000KB/s, iops=250, runt=")
    assert read(old).values("fio_read_bandwidth") == [1.024]


def test_the_fabric_manager_is_judged_from_each_start():
    fault = "[Mar 08 2027 11:00:00] [ERROR] [tid 7] detected NVSwitch {} error 20034 on fid 0\n"
    log = tools.FABRIC_MANAGER
    got = read(
        log + fault.format("fatal") + fault.format("non-fatal") + log + fault.format("non-fatal") + log
    )
    assert [(each.status, each.time.hour) for each in got.results] == [
        ("fail", 11),
        ("warn", 11),
        ("pass", 10),
    ]
    journal = "Mar 08 10:00:00 n07 nv-fabricmanager[9]: request to query NVSwitch device information failed\n"
    assert [(each.node, each.status) for each in read(journal).results] == [("n07", "fail")]


def test_a_counter_that_a_port_lacks_is_no_fault():
    assert read(TOOL_SAMPLES["mlxlink JSON"].replace("2E-8", "N/A")).statuses("mlxlink") == ["pass"]


def test_a_port_or_a_log_speaks_only_for_itself():
    assert read(tools.MLXLINK).one("mlxlink").device == "mlx5_3"
    assert read(redfish_log({})).one("redfish log").device == "1/SEL"


def test_a_redfish_event_stands_until_it_is_resolved_whatever_its_date():
    critical = {"Severity": "Critical"}
    assert read(redfish_log(critical | {"Resolved": True})).statuses("redfish log") == ["pass"]
    assert read(redfish_log(critical | {"EntryCode": "Deassert"})).statuses("redfish log") == ["pass"]
    unset = read(redfish_log(critical | {"Created": "1970-01-01T00:00:20Z"}))
    assert [(each.status, each.time) for each in unset.results] == [("fail", None)] * 2
    assert "$expand" in read(redfish_log(Members=[{"@odata.id": "/1"}])).one("redfish log").message


def test_openhtf_names_the_unit_and_fails_on_a_measurement_whatever_its_outcome():
    got = read(openhtf_record("FAIL"))
    assert {(each.serial, each.status) for each in got.results} == {("SN-017", "fail")}
    assert read(openhtf_record(phases=[])).statuses("openhtf openhtf_test") == ["error"]


def test_one_redfish_entry_cannot_show_that_a_log_is_clean():
    entry = {"@odata.type": "#LogEntry.v1_6_1.LogEntry", "EntryType": "SEL", "Id": "1", "Severity": "OK"}
    assert "one entry" in read(json.dumps(entry)).one("redfish log").message
    assert read(json.dumps(entry | {"Severity": "Critical"})).statuses("redfish log") == ["fail"]


def test_a_summary_of_nhc_gives_each_node_its_result_though_it_quotes_the_kernel():
    failed = "ERROR: nhc: Health check failed: check_xid: [ 5.000000] NVRM: Xid (PCI:0002:00:00): 79"
    got = read(f"n01 | Healthy\nn02 | {failed}\nn03 | ERROR: No results\n")
    assert [(each.node, each.status) for each in got.named("nhc")] == [
        ("n01", "pass"),
        ("n02", "fail"),
        ("n03", "error"),
    ]


def test_an_older_serving_benchmark_is_held_to_the_requests_that_it_sent():
    older = tools.SERVING.replace("Failed requests:", "Total input tokens:")
    bar = older.replace("====", "100%|###| 250/250 [00:10<00:00, 20it/s]\n====", 1)
    runs = f"Namespace(num_prompts=200)\n{older}Namespace(num_prompts=250)\n{older}{bar}{older}"
    assert read(runs).statuses("serving benchmark") == ["pass", "fail", "fail", "pass"]
    dead = "Starting initial single prompt test run...\nValueError: Initial test run failed - no server\n"
    assert read(dead + dead[:43] + older).statuses("serving benchmark") == ["fail", "pass"]
    assert read(dead).one("serving benchmark").labels == {}


def test_each_load_of_a_serving_benchmark_is_a_test_of_its_own():
    sweep = read(tools.SERVING + tools.SERVING.replace("64", "None").replace("inf", "2.5"))
    assert [each.labels for each in sweep.named("serving_output_throughput")] == [
        {"concurrency": "64", "rate": "unlimited"},
        {"concurrency": "unlimited", "rate": "2.5"},
    ]
    assert read(TOOL_SAMPLES["vLLM benchmark JSON"]).results[0].labels == sweep.results[0].labels


def test_the_trainers_ways_of_printing_one_run_give_the_same():
    *steps, summary = tools.TRAINER.splitlines(keepends=True)
    rows = sorted((tools.TRAINER_HISTORY[-1] | {"train_runtime": "0:01:00.00"}).items())
    table = "***** train metrics *****\n" + "".join(f"  {name:25} = {value}\n" for name, value in rows)
    quoted = "".join(f"{ {name: str(n) for name, n in each.items()} }\n" for each in tools.TRAINER_HISTORY)
    barred = "".join(f" 50%|#  | 1/2 [00:01<00:01]\r     \r{line}" for line in [*steps, summary])
    two_nodes = "".join(f"0: {line}1: {line}" for line in [*steps, summary])
    repeated = f"{tools.TRAINER}TrainOutput(global_step=30, metrics={summary.strip()})\n{table}"
    for text in (quoted, barred, two_nodes, repeated):
        assert said(read(text.encode())) == said(read(tools.TRAINER))
    assert read("".join(steps) + table).values("samples_per_s") == [32]


def test_the_trainer_is_judged_run_by_run_and_may_overflow_once():
    cut = tools.TRAINER[: tools.TRAINER.index("{'train_")]
    overflowed = tools.TRAINER.replace("0.75", "inf")
    assert read(tools.TRAINER + cut + overflowed).statuses("training run") == ["pass", "error", "pass"]
    assert read(overflowed.replace("1.5,", "inf,").replace("1.25", "nan")).statuses("training run") == [
        "fail"
    ]
    for step, status in ((20, "error"), (30, "pass")):
        checkpoint = {"global_step": step, "max_steps": 30, "log_history": tools.TRAINER_HISTORY[:2]}
        assert read(json.dumps(checkpoint)).statuses("training run") == [status]


def test_the_trainers_count_of_all_tokens_is_divided_among_the_gpus():
    counted = tools.TRAINER.replace("'train_loss'", "'num_input_tokens_seen': 96000, 'train_loss'")
    assert read(counted, gpus=8).values("tokens_per_s_per_gpu") == [96000 / 60 / 8]
    assert read(counted).values("tokens_per_s_per_gpu") == [] and "--gpus" in read(counted).said
    resumed = read(f"Continuing training from global step 20\n{tools.TRAINER}")
    assert [each.metric for each in resumed.results] == [None, "loss"]


def test_a_query_saved_from_a_spreadsheet_gives_the_same():
    header, *rows = (line.split(", ") for line in tools.SMI_CSV.splitlines())
    table = [[*map(str.upper, header), "My notes"], *([*row, "ok"] for row in rows), [""] * 7]
    for separator, quote in ((";", ""), ("\t", ""), (",", '"')):
        text = "".join(separator.join(quote + cell + quote for cell in row) + "\n" for row in table)
        assert said(read(text.encode())) == said(read(tools.SMI_CSV))


def test_a_query_that_leaves_out_ecc_shows_no_health():
    got = read("index, temperature.gpu\n0, 61\n")
    assert said(got) == [("gpu_temperature", "0", None, 61)]


def test_a_test_is_read_in_preference_to_the_gpu_report_before_it():
    for padding in ("", "launcher: waiting for nodes\n" * 12_000):
        assert read(tools.SMI_QUERY + padding + nccl_log()).statuses("nccl run") == ["pass"]
    assert "Left out: STREAM" in read(tools.GPU_BURN + tools.STREAM).said
    assert "Left out: gpu-burn" in read(f"{tools.GPU_BURN}[    5.000000] NVRM: loading the module\n").said


@pytest.mark.parametrize(
    ("content", "look", "remedy"),
    [
        (b"| NVIDIA-SMI 570.10  Driver Version: 570.10 |\n", "summary table of nvidia-smi", "nvidia-smi -q"),
        (b"0, NVIDIA H100, 61, 81559 MiB\n", "CSV with no header", "noheader"),
        (b"===== test session starts =====\n", "pytest's console output", "--junitxml"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page", "raw file"),
        (b"\x7fELF\n" + tools.HPL.encode(), "a program", "what it printed"),
        (b"%PDF-1.7\n", "a PDF", "tool itself wrote"),
        (b"\x00" * 257 + b"ustar" + b"\x00" * 250, "a tar archive", "Unpack"),
        (b"rack;flow\nr1;2,5\n", "a table with the columns rack, flow", "check and status"),
        (b'[{"rack": "r1", "flow": 2.5}]', "JSON with the keys rack, flow", "docs/readers.md"),
        (b'{"rack": "r1", "flow', "damaged JSON with the keys rack", "whole"),
        (b'<?xml version="1.0"?><report/>', "XML whose root is <report>", "JUnit"),
        (b"\n\x1b[1mflowtest 1.2\x1b[0m\n", 'text that begins "flowtest 1.2"', "docs/readers.md"),
    ],
)
def test_a_refusal_says_what_the_file_looks_like_and_what_to_do(content, look, remedy):
    with pytest.raises(InputError) as refused:
        read(content)
    (found,) = refused.value.diagnostics
    assert look in found.message and remedy in found.remedy
