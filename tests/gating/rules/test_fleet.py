"""From the tools' own output to a named fault, through the command line."""

import random

import pytest

FLEET = """
id: fleet
start: 2027-03-01
nodes: "n[0001-2000]"
criteria:
  - {id: zombies, phase: dvt, rule: {kind: outliers, metric: gemm_tflops, within: 10%}}
  - {id: links, phase: dvt, rule: {kind: link_flaps, at_most: 1, window: 7d}}
"""
PAIR = """
id: pair
start: 2027-03-01
criteria:
  - {id: bandwidth, phase: dvt, rule: {kind: threshold, metric: nccl_busbw_largest, at_least: 10, unit: GB/s}}
"""


def gpu_speeds(slow):
    """Healthy GPUs differ by a few percent."""
    chance = random.Random(7)
    yield "time,node,device,metric,value\n"
    for node in range(1, 2001):
        for gpu in range(8):
            speed = chance.gauss(700, 10) / (2 if (node, gpu) == slow else 1)
            yield f"2027-03-08T09:00:00Z,n{node:04},{gpu},gemm_tflops,{speed:.1f}\n"


def syslog(flapping):
    """Every hundredth node had a cable reseated once, which is no fault."""
    for node in range(1, 2001):
        line = f"2027-03-08T{{}}+00:00 n{node:04} kernel: mlx5_core 0000:3b:00.0 eth2: Link {{}}\n"
        yield line.format("01:00:00", "up")
        for minute in range(5 if node == flapping else node % 100 == 0):
            yield line.format(f"05:0{minute}:00", "down")
            yield line.format(f"05:0{minute}:04", "up")
        yield f"2027-03-08T11:00:00+00:00 n{node:04} kernel: audit: backlog limit set\n"


def judged(npi, write, slow=None, flapping=None):
    assert npi("load", write("fleet.yaml", FLEET)).code == 0
    files = write("gpus.csv", "".join(gpu_speeds(slow))), write("syslog", "".join(syslog(flapping)))
    assert npi("evidence", "add", "fleet", *files).code == 0
    return npi("status", "fleet", "--json").json["criteria"]


def test_one_gpu_at_half_speed_and_one_flapping_link_are_named_among_2000_nodes(npi, write, clock):
    zombies, links = judged(npi, write, slow=(1234, 5), flapping=777)
    assert (zombies["state"], zombies["failing_nodes"]) == ("failed", ["n1234"])
    assert "n1234, GPU 5" in zombies["summary"]
    assert (links["state"], links["failing_nodes"]) == ("failed", ["n0777"])
    assert "n0777, eth2, 5 flaps" in links["summary"]


def test_the_same_fleet_without_them_is_clean(npi, write, clock):
    for criterion in judged(npi, write):
        assert criterion["state"] == "met"
        assert criterion["summary"].startswith("2,000 of 2,000 nodes")


@pytest.mark.parametrize(
    ("log", "state"),
    [
        ("v2.17_pair_normal.log", "met"),
        ("v2.17_pair_slow_but_ok.log", "failed"),
        ("v2.17_failed_network_error.log", "failed"),
        ("v2.17_cut_off_no_error.log", "missing"),
    ],
)
def test_a_real_nccl_log_meets_a_bandwidth_bar_only_if_its_run_was_whole_and_fast(
    npi, write, clock, shared_data, log, state
):
    assert npi("load", write("pair.yaml", PAIR)).code == 0
    assert (
        npi("evidence", "add", "pair", shared_data / "evidence/nccl-tests" / log, "--time", "2027-03-08").code
        == 0
    )
    assert npi("status", "pair", "--json").json["criteria"][0]["state"] == state
