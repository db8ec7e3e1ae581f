"""Pass rates, availability, and the rules on jobs."""

import pytest

from npi.gating.rules.support.confidence import highest_count, highest_share
from tests.gating.lab import check, passes

RATE = {"kind": "pass_rate", "check": "diag", "at_least": "90%"}
STATUS = {"COMPLETED": "pass", "CANCELLED": "skipped", "REQUEUED": "error"}


def attempts(**counts):
    statuses = [status for status, number in counts.items() for _ in range(number)]
    return [check(status.rstrip("_"), hours=1 + place / 100) for place, status in enumerate(statuses)]


def job(state, ran, ended=1, nodes="n[1-3]", **more):
    status, labels = STATUS.get(state, "fail"), {"state": state}
    return check(status, nodes, ended, "slurm job", value=ran * 3600, unit="s", labels=labels, **more)


@pytest.mark.parametrize(
    ("counts", "state"),
    [
        ({"pass_": 9, "fail": 1}, "met"),
        ({"pass_": 8, "warn": 1}, "failed"),
        ({"pass_": 9, "skipped": 9}, "met"),
        ({"pass_": 9, "error": 2}, "missing"),
    ],
)
def test_skips_are_left_out_of_a_pass_rate_and_errors_never_help(lab, counts, state):
    assert lab(RATE, "n1").after(*attempts(**counts)).state == state


def test_a_pass_rate_is_counted_against_the_roster(lab):
    assert lab(RATE).after(*attempts(pass_=10)).silent == ("n2", "n3")
    assert lab(RATE | {"per": "run"}).after(*attempts(pass_=10)).state == "met"


@pytest.mark.parametrize(("runs", "state"), [(28, "missing"), (29, "met")])
def test_showing_90_percent_with_95_percent_confidence_takes_29_passes(lab, runs, state):
    assert lab(RATE | {"confidence": "95%"}, "n1").after(*attempts(pass_=runs)).state == state


def test_too_few_attempts_are_missing(lab):
    assert lab(RATE | {"min_runs": 5}, "n1").after(*attempts(pass_=4)).state == "missing"


def test_a_retest_does_not_raise_first_pass_yield(lab):
    verdict = lab(RATE | {"first_attempts": True}).after(check("fail", "n1", 5), *passes("n1", "n2", "n3"))
    assert (verdict.state, verdict.value, verdict.unexplained) == ("failed", 2 / 3, True)


def test_a_share_just_under_the_bar_never_reads_as_the_bar(lab):
    assert "(99.89%; the bar is 99.9%)" in (
        lab(RATE | {"at_least": "99.9%"}, "n1").after(*attempts(pass_=899, fail=1)).summary
    )


@pytest.mark.parametrize(
    ("failures", "trials", "bound"), [(0, 59, 0.04951), (1, 10, 0.39416), (5, 100, 0.10225), (3, 3, 1)]
)
def test_the_bound_on_a_share_is_clopper_pearsons(failures, trials, bound):
    assert highest_share(failures, trials, 0.95) == pytest.approx(bound, abs=1e-5)


@pytest.mark.parametrize(("events", "chi_squared"), [(0, 4.605), (1, 7.779), (9, 28.412), (49, 118.498)])
def test_the_bound_on_a_count_is_half_of_chi_squared(events, chi_squared):
    assert 2 * highest_count(events, 0.9) == pytest.approx(chi_squared, abs=1e-3)


def test_the_bounds_hold_for_large_samples():
    """They approach the normal ones: 1.645 standard deviations."""
    assert highest_count(1_000_000, 0.95) == pytest.approx(1_001_645, abs=3)
    assert highest_share(500_000, 1_000_000, 0.95) == pytest.approx(0.500822, abs=2e-6)


UP = {"kind": "availability", "check": "diag", "at_least": "90%"}


def test_availability_is_weighed_by_time_and_not_by_snapshots(lab):
    n1 = [check("fail", hours=13), *(check("pass", hours=hours) for hours in (4, 3, 2, 1))]
    verdict = lab(UP).after(*n1, *passes("n2", "n3"))
    # n1 was down for 9 h and up for 3 h, and its last state holds for the mean interval of 3 h.
    assert (verdict.state, verdict.value) == ("failed", pytest.approx((6 / 15 + 2) / 3))
    assert verdict.summary.endswith("least available: n1")


@pytest.mark.parametrize("seen", [(4,), (4, 3), (4, 1), (4, 3, 2)])
def test_a_node_that_snapshots_leave_out_is_not_up_meanwhile(lab, seen):
    fleet = [
        each for hours in (4, 3, 2, 1) for each in passes("n1", "n2", *["n3"] * (hours in seen), hours=hours)
    ]
    verdict = lab(UP | {"at_least": "95%"}).after(*fleet)
    assert (verdict.state, verdict.value) == ("missing", pytest.approx((2 + len(seen) / 4) / 3))


def test_a_node_is_not_left_out_by_a_second_source_that_never_lists_it(lab):
    first = [each for hours in (4, 3, 2, 1) for each in passes("n1", "n2", "n3", hours=hours)]
    second = [each for hours in (3.5, 2.5, 1.5, 0.5) for each in passes("n1", "n2", hours=hours)]
    assert lab(UP).after(*first, *second).value == 1


def test_an_unknown_state_is_not_up(lab):
    assert lab(UP, "n1").after(check("pass", hours=2), check("error")).state == "missing"


def test_one_snapshot_is_no_week_of_availability(lab):
    assert lab(UP | {"min_span": "7d"}).after(*passes("n1", "n2", "n3")).state == "missing"


def test_no_snapshot_stands_for_more_than_a_day(lab):
    rule = UP | {"min_span": "7d"}
    two_bursts = [check("pass", hours=hours) for hours in (*range(1, 10), *range(200, 210))]
    assert "watched for only 41 h of 168 h" in lab(rule, "n1").after(*two_bursts).summary
    daily = [check("pass", hours=1 + 24 * day) for day in range(8)]
    assert lab(rule, "n[1-2]").after(*daily, *passes("n2"), *passes("n2", hours=200)).silent == ("n2",)


def test_passes_that_name_no_node_do_not_raise_availability(lab):
    n1 = [check("fail" if hours == 3 else "pass", hours=hours) for hours in range(1, 7)]
    assert lab(UP, "n1").after(*n1, check("pass", None)).state == "failed"


JOBS = {"kind": "job_success", "at_least": "75%"}


def test_stored_records_that_are_no_attempts_are_left_out(lab):
    stored = (
        job("COMPLETED", 1, job="1"),
        job("RESIZING", 1, 2, job="1"),
        job("DEADLINE", 0, nodes=None, job="2"),
    )
    assert lab(JOBS).after(*stored).summary.startswith("1 of 1 job")


def test_cancelled_jobs_are_left_out_unless_the_rule_says_otherwise(lab):
    states = ["COMPLETED"] * 3 + ["NODE_FAIL", "CANCELLED"]
    jobs = [job(state, 1, job=str(place)) for place, state in enumerate(states)]
    assert lab(JOBS).after(*jobs).summary == (
        "3 of 4 jobs passed (75%; the bar is 75%); 1 NODE_FAIL; 1 cancelled or otherwise left out"
    )
    assert lab(JOBS | {"ignore_states": []}).after(*jobs).state == "failed"


def test_a_job_that_two_tools_report_counts_once(lab):
    assert (
        lab(JOBS).after(job("COMPLETED", 1, job="7"), job("COMPLETED", 1, job="7", gpus=24)).sample.size == 1
    )


def test_jobs_on_other_hardware_do_not_dilute_the_rate(lab):
    others = [job("COMPLETED", 1, nodes="old1", job=str(number)) for number in range(9)]
    verdict = lab(JOBS).after(job("FAILED", 1), *others)
    assert (verdict.state, verdict.off_roster) == ("failed", ("old1",))


FAILURES = {"kind": "failure_rate", "at_most": 5, "states": ["NODE_FAIL"]}


@pytest.mark.parametrize(
    ("days", "state", "expected"),
    [
        (4.6, "COMPLETED", "missing"),
        (4.7, "FAILED", "met"),
        (1, "NODE_FAIL", "failed"),
        (8, "NODE_FAIL", "met"),
    ],
)
def test_a_failure_rate_is_met_only_once_its_upper_bound_is_under_the_bar(lab, days, state, expected):
    """At 90%, no failure bounds the count by 2.303 and one by 3.890: 461 and 778 node-days."""
    assert lab(FAILURES, "n[1-100]").after(job(state, 24 * days, nodes="n[1-100]")).state == expected


def test_a_short_clean_test_says_how_long_it_must_be(lab):
    assert lab(FAILURES).after(job("COMPLETED", 24)).summary.endswith("90% confidence takes 461 node-days")


def test_effective_training_time_pays_for_restarts_lost_work_and_waiting(lab):
    rule = {"kind": "effective_training_time", "at_least": "90%", "restart": "15m", "checkpoint_every": "1h"}
    verdict = lab(rule).after(job("NODE_FAIL", 4, ended=7, job="7"), job("COMPLETED", 5, job="7"))
    # Ten hours, less one in the queue, two starts and half a checkpoint interval.
    assert (verdict.state, verdict.value) == ("failed", 0.8)
    assert lab(rule).after(job("COMPLETED", 5)).state == "met"
    assert lab(rule | {"min_span": "1d"}).after(job("COMPLETED", 5)).state == "missing"


SOAK = {"kind": "soak", "hours": 10}


def test_soak_hours_add_up_but_runs_that_overlap_count_once(lab):
    node = lab(SOAK, "n1")
    assert "only 7 h of 10 h" in node.after(job("COMPLETED", 6), job("COMPLETED", 6, ended=2)).summary
    assert node.after(job("COMPLETED", 3, ended=20)).state == "met"


def test_a_failure_starts_the_soak_again(lab):
    node = lab(SOAK, "n1")
    assert node.after(job("COMPLETED", 50, ended=30), job("NODE_FAIL", 1, ended=20)).state == "failed"
    assert node.after(job("COMPLETED", 9, ended=10)).state == "missing"
    assert node.after(job("COMPLETED", 1)).state == "met"


def test_an_unbroken_soak_is_one_run(lab):
    runs = job("COMPLETED", 6), job("COMPLETED", 6, ended=7)
    assert lab(SOAK | {"unbroken": True, "per": "run"}).after(*runs).state == "missing"
    assert lab(SOAK | {"per": "run"}).after(*runs).summary == "Soaked for 12 h (the bar is 10 h)"


def test_hours_that_ran_on_an_earlier_build_are_no_soak_of_this_one(lab):
    builds = {
        "build": {"firmware": "1"},
        "builds": [{"from": "2027-03-08T06:00", "components": {"firmware": "2"}}],
    }
    assert lab(SOAK, "n1", builds).after(job("COMPLETED", 12)).state == "stale"


def test_a_node_that_drops_out_of_the_snapshots_is_silent(lab):
    snapshots = (*passes("n1", "n2", "n3", hours=50), *passes("n2", hours=20), *passes("n1"))
    verdict = lab({"kind": "availability", "check": "diag", "at_least": 0.9}).after(*snapshots)
    assert (verdict.state, verdict.silent) == ("missing", ("n3",))
