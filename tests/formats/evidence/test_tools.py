"""What holds for every everyday tool: a good run gives its figures, and nothing less passes."""

from datetime import UTC, datetime

import pytest

from npi.model.diagnostics import InputError
from tests.formats.evidence import tool_samples as tools
from tests.formats.evidence.reading import read, said
from tests.formats.evidence.samples import nccl_log
from tests.formats.evidence.tool_samples import TOOL_SAMPLES

TEN = datetime(2027, 3, 8, 10, tzinfo=UTC)
TEXTS = [name for name, text in TOOL_SAMPLES.items() if text[0] not in "[{" or name == "fabric manager log"]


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


def test_a_test_is_read_in_preference_to_the_gpu_report_before_it():
    for padding in ("", "launcher: waiting for nodes\n" * 12_000):
        assert read(tools.SMI_QUERY + padding + nccl_log()).statuses("nccl run") == ["pass"]
    assert "Left out: STREAM" in read(tools.GPU_BURN + tools.STREAM).said
    assert "Left out: gpu-burn" in read(f"{tools.GPU_BURN}[    5.000000] NVRM: loading the module\n").said


def test_a_tools_own_error_prefix_is_no_host():
    failed = "ERROR:  nhc:  Health check failed:  check_hw_ib:  No IB.\n"
    assert read(failed, node="n07").one("nhc").node == "n07"
    assert read(f"n02: {failed}", node="n07").one("nhc").node == "n02"
