"""What each state does to the dates. The status date is Monday 8 March 2027."""

from datetime import UTC, date, datetime

import pytest

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.gates import judge_gates
from npi.gating.gates.time_left import ledger_time_left
from npi.model.formatting import with_article
from npi.model.ledger.events import Actor, Approved, Entry, Exited, Vetoed
from npi.model.program.builds import BuildHistory
from npi.model.program.criteria import Verdict
from npi.model.program.program import Program
from npi.readiness.assessment import assess
from npi.readiness.axis_grid import axis_grid
from npi.reports.text.status import axis_date_words

TODAY = date(2027, 3, 8)
DONE = {"actual_start": "2027-03-01", "actual_finish": "2027-03-05"}
CRITERION = {
    "id": "c",
    "axis": "hw",
    "phase": "dvt",
    "after": "a",
    "rule": {"kind": "all_pass", "check": "x"},
}
TIMED = {"rework": "5d", "rerun": "2d"}


def assessed(
    state="met", task=DONE, criterion=TIMED, acts=(), tasks=(), old_failure=False, review=None, **keys
):
    program = Program.model_validate(
        {
            "id": "p",
            "start": "2027-03-01",
            "phases": ["dvt", "pvt"],
            "axes": [{"id": "hw"}],
            "product_groups": [{"id": "ads", "review": review}],
            "tasks": [{"id": "a", "axis": "hw", "phase": "dvt", "estimate": "3d"} | task, *tasks],
            "criteria": [CRITERION | criterion],
        }
        | keys
    )
    verdicts = {criterion.id: Verdict(state="missing", summary="") for criterion in program.criteria}
    verdicts["c"] = Verdict(state=state, summary="", unresolved_failure=old_failure)
    when, actor = datetime(2027, 3, 5, 15, tzinfo=UTC), Actor(name="x", via="cli")
    times = {"vetoed": datetime.combine(TODAY, when.timetz())}
    entries = [
        Entry(number=n, time=times.get(event.kind, when), actor=actor, event=event, hash="")
        for n, event in enumerate(acts, 1)
    ]
    gates = judge_gates(program, verdicts, entries)
    left = ledger_time_left(program, entries, gates)
    return assess(
        program, ProgramEvaluation(verdicts, gates, BuildHistory.of(program), time_left=left), TODAY
    )


def days(assessment, phase="dvt"):
    return assessment.schedule.days_between(TODAY, assessment.forecast(phase).date)


@pytest.mark.parametrize(
    ("state", "task", "expected"),
    [
        ("met", DONE, 0),
        ("waived", DONE, 0),
        ("met", {}, 3),
        ("failed", DONE, 5),
        ("failed", {}, 3 + 5),
        ("stale", DONE, 2),
        ("missing", {}, 3),
        ("missing", DONE, 2),
    ],
)
def test_a_criterion_takes_the_time_of_its_state(state, task, expected):
    assessment = assessed(state, task)
    assert days(assessment) == expected
    assert not assessment.forecast("dvt").unestimated_reasons


def test_a_failure_that_has_grown_old_still_takes_its_rework():
    assert days(assessed("stale", old_failure=True)) == 5


@pytest.mark.parametrize("state", ["failed", "stale", "missing"])
def test_with_no_estimate_this_and_every_later_forecast_is_no_earlier_than(state):
    assessment = assessed(state, criterion={})
    assert assessment.forecast("dvt").unestimated_reasons
    assert assessment.forecast("pvt").unestimated_reasons


def test_a_pending_sign_off_takes_the_review_time_and_an_approved_one_none():
    assert days(assessed(review="4d")) == 4
    assert days(assessed(review="4d", acts=[Approved(phase="dvt", group="ads", seen={})])) == 0


def test_a_veto_takes_its_estimate_or_tasks_and_then_the_review():
    veto = {"phase": "dvt", "group": "ads", "reason": "r"}
    assert days(assessed(review="1d", acts=[Vetoed(**veto, estimate="6d")])) == 7
    fix = [{"id": "fix", "estimate": "9d"}]
    assessment = assessed(review="1d", tasks=fix, acts=[Vetoed(**veto, tasks=("fix",))])
    assert days(assessment) == 10
    assert assessment.path_to("dvt") == ["fix", "veto:ads:dvt", "signoff:ads:dvt", "gate:dvt"]
    assert assessed(acts=[Vetoed(**veto)]).forecast("dvt").unestimated_reasons


def test_a_task_waits_for_a_gate_only_if_it_says_so():
    pvt = {"id": "b", "phase": "pvt", "estimate": "10d"}
    assert days(assessed("failed", tasks=[pvt]), "pvt") == 10
    assert days(assessed("failed", tasks=[pvt | {"after": "gate:dvt"}]), "pvt") == 15


def test_an_exited_gate_keeps_its_date_and_carried_work_feeds_the_next():
    assessment = assessed("failed", task={}, acts=[Exited(phase="dvt")], supplier_ga="2027-03-01")
    assert assessment.forecast("dvt").date == datetime(2027, 3, 5, 15)
    assert assessment.path_to("pvt") == ["a", "gate:pvt"]
    assert assessment.ttp_days == 9  # 1 March to Wednesday the 10th


def test_a_pinned_date_does_not_hide_a_slip():
    pinned = {"id": "b", "phase": "dvt", "estimate": "1d", "after": "criterion:c"}
    pinned["constraint"] = {"type": "must_finish_on", "date": "2027-03-09"}
    assessment = assessed("failed", tasks=[pinned])
    assert days(assessment) == 6
    assert assessment.schedule.timing("b").total_float_days == -4


def test_a_deadline_gives_negative_float_and_never_pins_the_gate():
    assessment = assessed("failed", phases=[{"id": "dvt", "deadline": "2027-03-10"}])
    assert (days(assessment), assessment.forecast("dvt").float_days) == (5, -2)


def test_a_task_begun_after_a_met_criterion_is_not_out_of_sequence():
    begun = {"id": "b", "estimate": "5d", "after": "criterion:c", "actual_start": "2027-03-08"}
    assert not assessed(tasks=[begun]).schedule.warnings


def test_an_axis_with_finished_work_and_no_criteria_is_not_green():
    grid = axis_grid(assessed(tasks=[{"id": "b", "axis": "hw", "phase": "pvt", "estimate": "1d"} | DONE]))
    assert (grid["hw", "dvt"].state, grid["hw", "pvt"].state) == ("met", "unjudged")


@pytest.mark.parametrize(("rework", "expected"), [({}, "≥ 12 Mar 2027"), ({"rework": "1d"}, "15 Mar 2027")])
def test_an_axis_behind_a_failure_with_no_estimate_has_only_a_bound_for_its_date(rework, expected):
    tasks = [{"id": name, "axis": "hw", "phase": name, "estimate": "5d"} for name in ("dvt", "pvt")]
    criterion = CRITERION | {"after": ["dvt"]} | rework
    grid = axis_grid(assessed("failed", tasks=tasks, criteria=[criterion]))
    assert [axis_date_words(grid["hw", name]) for name in ("dvt", "pvt")] == [expected, "12 Mar 2027"]


@pytest.mark.parametrize(("name", "words"), [("EVT", "an EVT"), ("MP", "an MP"), ("Hack", "a Hack")])
def test_a_phase_gets_the_article_that_it_is_spoken_with(name, words):
    assert with_article(name) == words


@pytest.mark.parametrize("after", ["criterion:c", "axis:hw:dvt"])
@pytest.mark.parametrize(("task", "expected"), [(DONE, 2), ({}, 3)])
def test_a_missing_criterion_is_due_once_what_it_follows_is_over_wherever_it_is_listed(after, task, expected):
    follower = CRITERION | TIMED | {"id": "follower", "axis": None, "after": after}
    assert days(assessed(task=task, criteria=[follower, CRITERION])) == expected


def test_the_longer_of_two_vetoes_counts_though_one_is_in_elapsed_time():
    veto = {"phase": "dvt", "group": "ads", "reason": "r"}
    assert days(assessed(acts=[Vetoed(**veto, estimate="5d"), Vetoed(**veto, estimate="3ed")])) == 5
