"""What holds for every kind of rule: ages, builds, whose runs count, and the order of arrival."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from npi.model.evidence.results import Result
from npi.store.database import Store
from tests.gating.lab import NOW, Lab, ago, check, passes, value

RULE = {"kind": "all_pass", "check": "diag"}
DAILY = RULE | {"max_age": "1d"}
BAR = {"kind": "threshold", "metric": "bw", "at_least": 380}
NEW_FIRMWARE = {
    "build": {"hardware": "DVT1", "firmware": "1.2"},
    "builds": [{"from": "2027-03-08T06:00", "components": {"firmware": "1.3"}}],
}


@pytest.mark.parametrize(("hours", "state"), [(24, "met"), (24.001, "stale")])
def test_a_result_counts_until_it_is_older_than_max_age(lab, hours, state):
    assert lab(DAILY, "n1").after(check("pass", hours=hours)).state == state


def test_ages_are_elapsed_time_when_the_clocks_change(lab):
    node = lab(DAILY, "n1").add(check("pass")._replace(time=datetime(2026, 10, 31, 18, 30, tzinfo=UTC)))
    noon = datetime(2026, 11, 1, 11, tzinfo=ZoneInfo("America/Los_Angeles"))  # 24.5 h on, in a 25 h day
    assert node.verdict(moment=noon).state == "stale"


def test_stale_means_it_would_have_had_enough_evidence(lab):
    assert lab(DAILY).after(*passes("n1", "n2", hours=30)).state == "missing"
    verdict = lab(DAILY).after(*passes("n1", "n2"), *passes("n3", hours=30))
    assert (verdict.state, verdict.silent, verdict.unresolved_failure) == ("stale", ("n3",), False)
    assert (
        verdict.summary == "2 of 3 nodes pass; 1 node has no result (n3); the rest of the evidence is too old"
    )


def test_an_old_failure_on_the_same_build_is_unresolved(lab):
    verdict = lab(DAILY, "n1").after(check("fail", hours=30))
    assert (verdict.state, verdict.unresolved_failure) == ("stale", True)
    assert verdict.summary == "Too old (7 Mar 2027): 1 of 1 node failing diag (n1, failed)"


def test_a_failure_on_an_earlier_build_is_not_unresolved(lab):
    verdict = lab(RULE, "n1", NEW_FIRMWARE).after(check("fail", hours=7))
    assert (verdict.state, verdict.unresolved_failure) == ("stale", False)
    assert verdict.summary.startswith("From another build")


@pytest.mark.parametrize(
    ("hours", "named", "state"),
    [
        (6, None, "met"),
        (6.001, None, "stale"),
        (7, "firmware=1.3", "met"),
        (1, "firmware=1.2", "stale"),
        (1, "1.2", "stale"),
        (1, "some other platform", "stale"),
    ],
)
def test_a_result_belongs_to_the_build_it_names_or_else_to_the_one_when_it_ran(lab, hours, named, state):
    assert lab(RULE, "n1", NEW_FIRMWARE).after(check("pass", hours=hours, build=named)).state == state


def test_a_later_result_of_an_old_build_hides_nothing_of_the_present_one(lab):
    results = check("fail", hours=2), check("pass", build="firmware=1.2")
    assert lab(RULE, "n1", NEW_FIRMWARE).after(*results).state == "failed"


def test_only_the_components_that_a_criterion_depends_on_outdate_its_evidence(lab):
    assert lab(RULE, "n1", NEW_FIRMWARE, depends_on=["hardware"]).after(check("pass", hours=7)).state == "met"


def test_results_count_again_when_their_build_comes_back(lab):
    back = {"from": "2027-03-08T10:00", "components": {"firmware": "1.2"}}
    program = NEW_FIRMWARE | {"builds": [*NEW_FIRMWARE["builds"], back]}
    assert lab(RULE, "n1", program).after(check("pass", hours=7), check("fail", hours=4)).state == "met"


def test_an_earlier_moment_sees_only_what_had_run_by_then(lab):
    node = lab(RULE, "n1").add(check("pass", hours=1), check("fail", hours=3))
    assert [node.verdict(moment=ago(hours)).state for hours in (4, 3, 1)] == ["missing", "failed", "met"]


def test_first_pass_yield_and_the_sample_stand_beside_the_verdict(lab):
    verdict = lab(RULE).after(check("fail", "n1", 5), check("error", "n2", 5), *passes("n1", "n2", "n3"))
    assert verdict.summary == "3 of 3 nodes pass, after 1 failed attempt; first-pass yield 2 of 3"
    # 1 - 0.05 ** (1 / 3)
    assert verdict.basis.endswith("3 nodes, which rules out a failure rate above 63.2% (95% confidence)")


def test_evidence_lapses_when_one_node_too_many_grows_old(lab):
    results = *passes("n1", hours=20), *passes("n2", hours=10), *passes("n3", hours=1)
    strict = lab(DAILY).add(*results)
    lapses = strict.verdict().lapses
    assert lapses == NOW + timedelta(hours=4)
    assert [strict.verdict(moment=lapses + timedelta(seconds=s)).state for s in (0, 1)] == ["met", "stale"]
    assert lab(DAILY, tolerance="34%").after(*results).lapses == NOW + timedelta(hours=14)


def test_evidence_lapses_with_the_next_dated_build(lab):
    node = lab(RULE, "n1", NEW_FIRMWARE).add(check("pass", hours=9))
    assert node.verdict(moment=ago(8)).lapses == ago(6) - timedelta(microseconds=1)


def test_with_a_window_max_age_bounds_only_the_newest_result(lab):
    rule = BAR | {"statistic": "mean", "window": "7d", "max_age": "1d"}
    runs = lab(rule)
    assert runs.after(value(500, hours=60), value(300, hours=30)).state == "stale"
    assert runs.after(value(370)).value == 390


def test_a_window_that_has_emptied_is_stale(lab):
    assert lab(BAR | {"statistic": "mean", "window": "1d"}).after(value(400, hours=30)).state == "stale"


def test_a_groups_criterion_counts_that_groups_results(lab):
    ads = lab(BAR, group="ads")
    verdict = ads.after(value(400, hours=2), value(400, group="feed"))
    assert verdict.state == "missing"
    assert verdict.summary.endswith("does not count, as it is not for the group ads")
    assert ads.after(value(391, hours=3, group="ads")).state == "met"


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ({"run_by": "vendor"}, "run by Ads's own people"),
        ({"run_by": None}, "run by Ads's own people"),
        ({"stack": "nightly"}, "on the stack prod"),
        ({"gpus": 256}, "on 512 GPUs or more"),
        ({"gpus": None}, "on 512 GPUs or more"),
    ],
)
def test_a_pvt_workload_counts_only_the_groups_own_people_on_its_stack_at_scale(lab, wrong, reason):
    right = {"group": "ads", "run_by": "Ads-Eng", "stack": "prod", "gpus": 512}
    ads = lab(BAR | {"min_gpus": 512}, phase="pvt", group="ads")
    verdict = ads.after(value(400, **right | wrong))
    assert verdict.state == "missing"
    assert verdict.summary.endswith(f"it is not {reason}")
    assert ads.after(value(400, hours=2, **right)).state == "met"


def test_a_run_that_broke_off_before_it_printed_a_label_still_counts(lab):
    runs = lab(BAR | {"labels": {"collective": "all_reduce"}, "min_gpus": 8})
    good = value(400, hours=3, gpus=8, labels={"collective": "all_reduce"})
    other = value(None, hours=2, status="fail", labels={"collective": "alltoall"})
    assert runs.after(good, other).state == "met"
    assert runs.after(value(None, status="fail")).state == "failed"


def test_the_times_of_setbacks_leave_out_what_cannot_break_the_rule(lab):
    node = lab(RULE).add(check("fail", hours=5), check("fail", hours=3), check("pass", hours=2))
    assert node.harmful_times(ago(5)) == [ago(3)]
    assert lab(BAR).add(value(1, hours=3), value(400)).harmful_times(ago(5)) == [ago(3)]


EVERY_KIND = [
    RULE | {"in_a_row": 2, "max_age": "3h"},
    RULE | {"per": "run"},
    {"kind": "pass_rate", "check": "diag", "at_least": 0.5},
    BAR,
    BAR | {"per": "node"},
    BAR | {"statistic": "median", "window": "3h"},
    BAR | {"statistic": "mean", "per": "node"},
    {"kind": "outliers", "metric": "bw"},
    {"kind": "event_rate", "check": "diag"},
    {"kind": "event_rate", "counter": "bw"},
    {"kind": "availability", "check": "diag", "at_least": 0.5},
    {"kind": "job_success", "check": "diag", "at_least": 0.5},
    {"kind": "failure_rate", "check": "diag", "at_most": 50_000},
    {"kind": "effective_training_time", "check": "diag", "at_least": 0.5},
    {"kind": "soak", "check": "diag", "hours": 0.1},
    {"kind": "scaling", "metric": "bw", "from_gpus": 8, "to_gpus": 16, "at_least": 0.9},
]
RESULTS = st.builds(
    lambda name, hours, **fields: Result(ago(hours), **name, **fields),
    st.sampled_from([{"check": "diag"}, {"metric": "bw"}]),
    st.integers(1, 4),
    status=st.sampled_from([None, "pass", "pass", "warn", "fail", "error", "skipped"]),
    value=st.sampled_from([300, 400, 400, 7200]),
    node=st.sampled_from([None, "n1", "n2", "n3", "n[1-3]", "x"]),
    device=st.sampled_from([None, "0", "1"]),
    job=st.sampled_from([None, "7"]),
    gpus=st.sampled_from([8, 16]),
)


def verdicts_of_every_kind(store, batches):
    criteria = [{"id": f"c{place}", "phase": "dvt", "rule": rule} for place, rule in enumerate(EVERY_KIND)]
    fleet = Lab(store, RULE, program={"criteria": criteria})
    for batch in batches:
        fleet.add(*batch)
    return fleet.verdicts()


@settings(max_examples=20, phases=[Phase.generate])  # shrinking through a store takes minutes
@given(st.lists(RESULTS, min_size=8, max_size=25), st.randoms())
def test_a_verdict_does_not_depend_on_the_order_in_which_results_arrive(shared_store, results, chance):
    shuffled = chance.sample(results, len(results))
    again = verdicts_of_every_kind(shared_store, [shuffled[5:], shuffled[:7]])  # and two come twice
    assert verdicts_of_every_kind(shared_store, [results]) == again


@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.tuples(RESULTS, st.sampled_from(["error", "skipped"])), min_size=5, max_size=20))
def test_errors_and_skips_alone_meet_no_rule(shared_store, pairs):
    results = [result._replace(status=status) for result, status in pairs]
    assert {each.state for each in verdicts_of_every_kind(shared_store, [results]).values()} == {"missing"}


def test_postgresql_gives_the_same_verdicts_as_sqlite(shared_store, postgres_url):
    statuses = ["pass", "fail", "pass", "error", "pass"]
    results = [
        result
        for n in range(30)
        for shared in [{"node": f"n{n % 4}", "hours": 1 + n // 8, "gpus": 8 << n % 2, "job": f"{n // 4}%"}]
        for result in (check(statuses[n % 5], value=3600.0 * n, **shared), value(370 + n, **shared))
    ]
    postgres = Store(postgres_url)
    assert verdicts_of_every_kind(postgres, [results]) == verdicts_of_every_kind(shared_store, [results])
    postgres.close()


@pytest.mark.parametrize(
    ("status", "build", "state", "told"),
    [
        ("pass", "Firmware=1.1", "stale", False),
        ("pass", "Firmware=B2,driver=550", "met", False),
        ("fail", "b2", "failed", False),
        ("pass", "fw=1.1", "met", True),
        ("fail", "firmware=B22", "stale", False),
    ],
)
def test_a_build_matches_in_any_case_and_an_unknown_one_is_told(lab, status, build, state, told):
    node = lab({"kind": "all_pass", "check": "diag"}, "n1", {"build": {"firmware": "B2"}})
    earlier = passes("n1", hours=2) if status == "fail" else []
    verdict = node.after(*earlier, check(status, build=build))
    assert (verdict.state, f"does not list ({build})" in verdict.summary) == (state, told)
