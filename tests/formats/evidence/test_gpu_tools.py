"""gpu-burn, the table of dcgmi, nvidia-smi and amd-smi."""

import json

from tests.formats.evidence import tool_samples as tools
from tests.formats.evidence.reading import read, said
from tests.formats.evidence.tool_samples import dcgm_table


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


def test_a_query_saved_from_a_spreadsheet_gives_the_same():
    header, *rows = (line.split(", ") for line in tools.SMI_CSV.splitlines())
    table = [[*map(str.upper, header), "My notes"], *([*row, "ok"] for row in rows), [""] * 7]
    for separator, quote in ((";", ""), ("\t", ""), (",", '"')):
        text = "".join(separator.join(quote + cell + quote for cell in row) + "\n" for row in table)
        assert said(read(text.encode())) == said(read(tools.SMI_CSV))


def test_a_query_that_leaves_out_ecc_shows_no_health():
    got = read("index, temperature.gpu\n0, 61\n")
    assert said(got) == [("gpu_temperature", "0", None, 61)]


def test_gpu_burn_into_a_pipe_repeats_its_opening_as_it_stops():
    child = "Using compare file: compare.ptx\nBurning for 60 seconds.\nFreed memory for dev 0\n"
    for stop in (f"Killing processes.. {child}{child}done", f"Killing processes with SIGTERM\n{child}done"):
        assert said(read(tools.GPU_BURN.replace("Killing processes.. done", stop))) == said(
            read(tools.GPU_BURN)
        )
    hung = tools.GPU_BURN[: tools.GPU_BURN.index("done")] + "\n"
    idle = "".join(line for line in tools.GPU_BURN.splitlines(keepends=True) if "%" not in line)
    assert read(hung + idle).statuses("gpu-burn") == ["error"] * 4


def test_amd_smis_counts_for_each_block_stand_in_for_its_totals():
    block = "        {}:\n            CORRECTABLE_COUNT: 2\n            UNCORRECTABLE_COUNT: {}\n"
    counts = {"UMC": 0, "GFX": 3}
    blocks = "    ECC_BLOCKS:\n" + "".join(block.format(*each) for each in counts.items())
    report = {name: {"correctable_count": 2, "uncorrectable_count": n} for name, n in counts.items()}
    for got in (read(f"GPU: 0\n{blocks}"), read(json.dumps([{"gpu": 0, "ecc_blocks": report}]))):
        assert got.statuses("gpu health") == ["fail"]
        assert (got.values("gpu_ecc_corrected"), got.values("gpu_ecc_uncorrected")) == ([4], [3])
    assert read(tools.AMD_GPU.format(0) + blocks).values("gpu_ecc_corrected") == [3]
