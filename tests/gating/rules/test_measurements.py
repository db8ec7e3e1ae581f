"""Thresholds, outliers and scaling."""

import pytest

from tests.gating.lab import ago, value

BAR = {"kind": "threshold", "metric": "bw", "at_least": 360}
GBS = BAR | {"unit": "GB/s"}


def test_by_default_the_latest_run_is_judged_whatever_the_roster(lab):
    verdict = lab(BAR, "n[01-64]").after(value(100, hours=2), value(391))
    assert (verdict.state, verdict.value, verdict.silent) == ("met", 391, ())
    assert verdict.summary == "bw is 391 (the bar is at least 360), after 1 failed attempt"


def test_the_worst_value_of_the_latest_run_decides(lab):
    verdict = lab(BAR).after(value(400, "n1"), value(291, "n2"))
    assert (verdict.state, verdict.failing, verdict.unexplained) == ("failed", ("n2",), False)
    assert verdict.summary == "The lowest of 2 values of bw is 291, below 360 on n2"


def test_a_run_is_all_values_of_its_job(lab):
    runs = lab(BAR)
    assert runs.after(value(100, hours=4, job="1"), value(400, hours=3, job="1")).state == "failed"
    assert runs.after(value(400, hours=2, job="11"), value(400, hours=1, job="11")).state == "met"


@pytest.mark.parametrize("statistic", ["latest", "max", "p95"])
@pytest.mark.parametrize("per", ["run", "node"])
@pytest.mark.parametrize(("status", "state"), [("fail", "failed"), ("error", "missing")])
def test_a_latest_run_that_failed_or_was_cut_off_is_never_met(lab, statistic, per, status, state):
    rule = BAR | {"statistic": statistic, "per": per}
    assert lab(rule, "n1").after(value(400, "n1", 2), value(999, "n1", status=status)).state == state


def test_an_error_does_not_clear_a_value_below_the_bar(lab):
    assert lab(BAR).after(value(100, hours=2), value(None, status="error")).state == "failed"


def test_a_value_that_is_not_a_number_is_an_error(lab):
    assert lab(BAR).after(value(float("inf"))).state == "missing"


def test_a_measurement_with_no_value_does_not_lower_a_mean(lab):
    assert lab(BAR | {"statistic": "mean"}).after(value(None, hours=2), value(400)).value == 400


def test_stating_nodes_asks_it_of_each_node(lab):
    values = {"n1": 291, "n2": 300, "n3": 360, "n4": 400}
    verdict = lab(GBS, nodes="n[1-6]").after(*(value(each, node) for node, each in values.items()))
    assert verdict.summary == (
        "2 of 6 nodes below 360 GB/s (lowest: n1, 291 GB/s; also n2); 2 nodes have no result (n5, n6)"
    )


@pytest.mark.parametrize(
    ("number", "unit", "state"),
    [
        (2880, "Gb/s", "met"),
        (2879, "Gbps", "failed"),
        (360_000, "MB/s", "met"),
        (360, None, "met"),
        (999, "ms", "missing"),
    ],
)
def test_units_are_converted_and_one_that_does_not_fit_is_never_green(lab, number, unit, state):
    assert lab(GBS).after(value(number, unit=unit)).state == state


def test_results_in_different_units_need_the_rule_to_state_one(lab):
    verdict = lab(BAR).after(value(400, hours=2, unit="GB/s"), value(400, unit="Gb/s"))
    assert (verdict.state, verdict.summary) == (
        "missing",
        "The results are in GB/s and Gb/s: state the rule's unit",
    )


@pytest.mark.parametrize(
    ("statistic", "figure"),
    [("min", 100), ("max", 900), ("mean", 400), ("median", 300), ("sum", 1600), ("p75", 525)],
)
def test_a_statistic_covers_the_good_runs_of_the_window(lab, statistic, figure):
    results = [value(each, f"n{each % 3}", 1 + place) for place, each in enumerate([100, 200, 400])]
    results += value(0.9, hours=5, unit="TB/s"), value(5, hours=6, status="error"), value(5, hours=30)
    verdict = lab(GBS | {"statistic": statistic, "window": "1d"}).after(*results)
    assert (verdict.value, verdict.sample.size) == (figure, 4)
    assert verdict.state == ("met" if figure >= 360 else "failed")


@pytest.mark.parametrize("statistic", ["latest", "mean"])
@pytest.mark.parametrize("per", ["run", "node"])
def test_too_few_runs_are_missing_however_many_values_each_has(lab, statistic, per):
    runs = lab(BAR | {"statistic": statistic, "per": per, "min_runs": 2}, "n1")
    assert runs.after(value(400, "n1", device="0"), value(400, "n1", device="1")).state == "missing"
    assert runs.after(value(400, "n1", 2, device="0"), value(400, "n1", 2, device="1")).state == "met"


def test_the_values_of_one_job_are_one_run(lab):
    runs = lab(BAR | {"min_runs": 2})
    assert runs.after(*(value(400, hours=hours, job="2") for hours in (1, 2, 3))).state == "missing"
    assert runs.after(value(400, hours=4, job="1")).state == "met"


@pytest.mark.parametrize(("number", "state"), [(59, "failed"), (60, "met"), (80, "met"), (81, "failed")])
def test_a_bar_may_have_both_ends(lab, number, state):
    assert lab(BAR | {"at_least": 60, "at_most": 80}).after(value(number)).state == state


def test_a_bar_may_be_a_multiple_of_a_stated_reference(lab):
    verdict = lab(BAR | {"at_least": 1.1, "relative_to": {"name": "Gen 1", "value": 100}}).after(value(110))
    assert verdict.state == "met"
    assert verdict.summary.endswith("the bar is 1.1 times Gen 1's 100")


def test_a_measured_reference_sets_the_bar_and_never_counts_as_this_platform(lab):
    runs = lab(BAR | {"at_least": 1.5, "max_age": "1d", "relative_to": {"build": "gen1"}})
    assert "No usable result of bw on the reference" in runs.after(value(300, hours=2)).summary
    assert runs.after(value(200, hours=90, build="gen1")).state == "met"
    verdict = runs.after(value(250, build="hardware=gen1"))
    assert (verdict.state, verdict.value) == ("failed", 300)


OUTLIERS = {"kind": "outliers", "metric": "bw"}


def gpus(hours=1, **slow):
    return [
        value(slow.get(f"n{node}_{gpu}", 100), f"n{node}", hours, device=str(gpu))
        for node in (1, 2, 3)
        for gpu in (0, 1)
    ]


def test_a_slow_gpu_is_named_against_the_fleets_median(lab):
    verdict = lab(OUTLIERS).after(*gpus(n2_1=50, n3_0=95, n1_0=200))
    assert verdict.summary == "1 of 3 nodes over 5% below the fleet's median of 100 (n2, GPU 1, 50)"


@pytest.mark.parametrize(("worse", "failing"), [("higher", ("n1",)), ("either", ("n1", "n2"))])
def test_a_rule_says_which_side_is_worse(lab, worse, failing):
    assert lab(OUTLIERS | {"worse": worse}).after(*gpus(n2_1=50, n1_0=200)).failing == failing


def test_a_slow_gpu_stays_slow_behind_an_error_and_is_cleared_by_a_good_run(lab):
    fleet = lab(OUTLIERS).add(*gpus(3, n2_1=50))
    assert fleet.after(value(None, "n2", 2, device="1", status="error")).failing == ("n2",)
    assert fleet.after(*gpus(1)).state == "met"


def test_over_a_window_each_devices_mean_is_compared(lab):
    assert lab(OUTLIERS | {"window": "1d"}).after(*gpus(3, n2_1=50), *gpus(1)).failing == ("n2",)


def test_only_odd_values_and_the_newest_are_setbacks_to_look_at(lab):
    fleet = lab(OUTLIERS).add(*gpus(4), *gpus(3, n2_1=50), *gpus(2), *gpus(1))
    assert fleet.harmful_times(ago(5)) == [ago(3), ago(1)]


def test_too_few_peers_show_nothing(lab):
    verdict = lab(OUTLIERS, "n[1-2]").after(value(100, "n1"), value(100, "n2"), value(100, "stranger"))
    assert (verdict.state, verdict.unexplained) == ("missing", True)


SCALING = {"kind": "scaling", "metric": "bw", "from_gpus": 8, "to_gpus": 512, "at_least": "90%"}


@pytest.mark.parametrize(("large", "state"), [(360, "met"), (359, "failed")])
def test_scaling_compares_the_latest_speed_per_gpu_at_two_sizes(lab, large, state):
    verdict = lab(SCALING).after(value(400, gpus=8), value(1, hours=2, gpus=512), value(large, gpus=512))
    assert (verdict.state, verdict.value) == (state, large / 400)


def test_scaling_divides_a_total_by_its_gpus(lab):
    assert lab(SCALING | {"per_gpu": False}).after(value(80, gpus=8), value(5120, gpus=1024)).value == 0.5


def test_scaling_needs_a_good_run_at_both_sizes(lab):
    runs = lab(SCALING)
    assert runs.after(value(400, gpus=8), value(400, gpus=256)).summary == "No run on 512 GPUs or more"
    assert runs.after(value(400, gpus=512, status="fail")).state == "failed"


def test_values_that_a_statistic_leaves_out_for_their_unit_are_told(lab):
    rule = {"kind": "threshold", "metric": "bw", "statistic": "min", "at_least": 50, "unit": "GB/s"}
    verdict = lab(rule).after(value(1, hours=2, unit="gb/s"), value(60, unit="GB/s"))
    assert "1 value in gb/s left out" in verdict.summary


def test_a_run_that_failed_before_it_printed_its_size_counts_against_scaling(lab):
    runs = lab({"kind": "scaling", "metric": "bw", "from_gpus": 8, "to_gpus": 64, "at_least": 0.9})
    assert (
        runs.after(value(100, hours=4, gpus=8), value(95, hours=3, gpus=64), value(1, hours=2)).state == "met"
    )
    assert runs.after(value(None, status="fail")).state == "failed"
