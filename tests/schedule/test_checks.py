import pytest

from npi.schedule.checks import check_plan
from tests.schedule.plans import constraint, march, scheduled, task, typed

STATUS_DATE = march(8)
SOUND = {
    "A": {"estimate": 5, "actual_start": march(1), "actual_finish": march(5), "baseline_finish": march(5)},
    "B": {"estimate": 5, "after": "A", "baseline_finish": march(12)},
    "C": {"estimate": 5, "after": "B"},
    "D": {"estimate": 2, "after": "B"},
    "Z": {"estimate": 0, "after": ["C", "D"], "deadline": march(19)},
}


def checked(status=STATUS_DATE, baseline=None, **changes):
    fields = {
        name: {"owner": "tpm"} | SOUND.get(name, {}) | changes.get(name, {}) for name in SOUND | changes
    }
    tasks = [task(name).model_validate({"id": name} | each) for name, each in fields.items()]
    return {check.id: check for check in check_plan(scheduled(*tasks, status=status), baseline)}


def test_a_sound_plan_passes_all_fourteen():
    assert [check.state for check in checked().values()] == ["passed"] * 14


@pytest.mark.parametrize(
    ("check", "changes", "offenders"),
    [
        ("missing-links", {"Z": {"after": "C"}}, "D"),
        ("missing-links", {"D": {"after": []}}, "D"),
        ("leads", {"D": {"after": "B -1d"}}, "D"),
        ("lags", {"D": {"after": "B +10%"}}, "D"),
        ("link-types", {"D": {"after": "B SS"}}, "D"),
        ("hard-constraints", {"D": {"constraint": constraint("finish_no_later_than", 19)}}, "D"),
        ("hard-constraints", {"D": {"manual": typed(15)}}, "D"),
        ("high-float", {"C": {"estimate": 47}, "Z": {"deadline": None}}, "D"),
        ("negative-float", {"Z": {"deadline": march(18)}}, "BCZ"),
        ("long-tasks", {"C": {"estimate": 45}}, "C"),
        ("long-tasks", {"C": {"estimate": "70ed"}}, "C"),
        ("invalid-dates", {"C": {"actual_start": march(9)}}, "C"),
        ("invalid-dates", {"D": {"after": [], "manual": typed(2, 3)}}, "D"),
        ("unowned-work", {"C": {"owner": None}, "Z": {"owner": None}}, "C"),
        ("missed-finishes", {"A": {"baseline_finish": march(4)}}, "A"),
        ("missed-finishes", {"B": {"baseline_finish": march(5)}}, "B"),
        ("critical-path", {"Z": {"constraint": constraint("must_finish_on", 19)}}, "Z"),
        ("critical-path", {"C": {"manual": typed(15)}}, "C"),
        ("critical-path-length-index", {"Z": {"deadline": march(18)}}, "BCZ"),
        ("baseline-execution-index", {"B": {"baseline_finish": march(5)}}, "B"),
    ],
)
def test_each_check_fails_on_its_fault_and_names_the_tasks(check, changes, offenders):
    found = checked(**changes)[check]
    assert (found.state, found.tasks) == ("failed", tuple(offenders))


def test_the_indexes_are_ratios_of_working_days_and_of_tasks():
    found = checked(Z={"deadline": march(18)}, B={"baseline_finish": march(5)})
    assert found["critical-path-length-index"].value == 9 / 10
    assert found["baseline-execution-index"].value == 1 / 2


def test_a_must_finish_date_does_not_hide_a_low_length_index():
    found = checked(Z={"deadline": None, "constraint": constraint("must_finish_on", 12)})
    assert found["critical-path-length-index"].value == 5 / 10


def test_a_share_at_the_limit_passes_and_still_names_the_task():
    chain = {f"t{n}": {"estimate": 1, "after": f"t{n - 1}" if n else "Z"} for n in range(16)}
    found = checked(C={"estimate": 45}, **chain)["long-tasks"]
    assert (found.state, found.value, found.tasks) == ("passed", 0.05, ("C",))


def test_a_summarys_links_count_for_its_tasks():
    found = checked(S={"after": "B"}, D={"after": [], "parent": "S"}, Z={"after": ["C", "S"]})
    assert found["missing-links"].tasks == ()


def test_finished_work_is_not_counted():
    assert checked(A={"estimate": 60, "owner": None})["long-tasks"].tasks == ()


def test_a_recorded_baseline_takes_the_place_of_the_tasks_own():
    assert checked(baseline={"A": march(3)})["missed-finishes"].tasks == ("A",)


def test_what_cannot_be_judged_says_why_and_is_never_a_pass():
    undated = checked(status=None)
    unplanned = checked(A={"baseline_finish": None}, B={"baseline_finish": None}, Z={"deadline": None})
    progress = {"missed-finishes", "baseline-execution-index"}
    for found, expected, reason in (
        (undated, progress | {"invalid-dates"}, "no status date"),
        (unplanned, progress | {"critical-path-length-index"}, "no baseline"),
    ):
        assert {name for name, check in found.items() if check.state == "not_judged"} == expected
        assert all(reason in found[name].summary for name in expected)


def test_an_empty_plan_passes_nothing():
    assert {check.state for check in check_plan(scheduled(status=march(8)))} == {"not_judged"}


def test_the_critical_path_test_calls_tasks_by_their_names():
    found = checked(B={"name": "Bring-up"}, C={"name": "Burn-in", "manual": typed(15)}, D={"estimate": 1})
    assert found["critical-path"].summary == 'The critical path starts at "Burn-in", which no delay moves.'
    found = checked(B={"name": "Bring-up"})
    assert found["critical-path"].summary == 'A delay of 600 days to "Bring-up" reaches the finish.'
