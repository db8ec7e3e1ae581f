from datetime import date
from functools import partial

import pytest

from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.readiness.buffer.fever import current_baseline, fever
from npi.readiness.journal import edits
from npi.readiness.notifications import first_watch, slip_notices
from npi.reports.text.diffs import move_sentence, rounded_shares
from npi.reports.text.goals import used_words
from npi.services.decisions.approvals import approve
from npi.services.decisions.exits import exit_gate
from npi.services.decisions.vetoes import veto
from npi.services.notifications import job
from npi.services.plans.baselines import buffer_account, set_baseline
from npi.services.plans.task_edits import edit_tasks
from npi.services.reviews.diffs import compare
from npi.services.state.snapshots import load_snapshot
from tests.readiness.test_countdown import Story, march
from tests.reports.reviewed import PROGRAM
from tests.services.journal.programs import TWO_PATHS, Stored, at, causes_of, task

FAILED, VETO, SIGNOFF = ("criterion:xid", "criterion_failed"), "veto:ads:dvt", "signoff:ads:dvt"
A, B, Z = task("A", 10), task("B", 7), task("Z", 2, "A", "B")
LASTING = [PROGRAM["criteria"][0] | {"rule": {"kind": "all_pass", "check": "xid errors"}}]


@pytest.fixture
def stored(store, clock):
    clock.move_to(at(1))
    return lambda **changes: Stored(store, **changes)


@pytest.fixture
def plan(stored):
    return stored(tasks=[A, B, Z], criteria=[])


def burnt_in(stored, clock, **changes):
    """Everything went to plan, and since 15 March only the review of two days is left."""
    atlas = stored(criteria=LASTING, **changes)
    atlas.save(burnin={"actual_start": "2027-03-01"})
    clock.move_to(at(12, 17))
    atlas.results(n01="pass", n02="pass")
    clock.move_to(at(15))
    atlas.save(burnin={"actual_finish": "2027-03-12"})
    return atlas


def test_a_late_veto_is_charged_only_what_it_added(stored):
    atlas = stored(**TWO_PATHS)
    set_baseline(*atlas.here, Duration(20))
    atlas.save("Boards came late", bringup={"estimate": "11d"})
    atlas.results(n01="fail")
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Too slow", Duration(37))
    assert atlas.causes() == {("bringup", "estimate_changed"): 3, FAILED: 5, (VETO, "veto"): 1}
    said = [(each.subject.owner, each.reasons) for each in compare(*atlas.here).account.shares]
    assert said[1:] == [("board-lead", ("Boards came late",)), ("ads-lead", ("Too slow",))]
    assert said[0][0] == "hw-lead" and "n01" in said[0][1][0]


def test_the_first_slip_keeps_its_days_when_another_path_takes_over(stored):
    atlas = stored(**TWO_PATHS)
    atlas.save(bringup={"estimate": "11d"})
    atlas.save(driver={"estimate": "19d"})
    assert atlas.causes() == {("bringup", "estimate_changed"): 3, ("driver", "estimate_changed"): 3}


def test_a_veto_after_an_approval_takes_its_new_review_too(stored, clock):
    atlas = burnt_in(stored, clock)
    approve(*atlas.acting("ads-lead"), "dvt", "ads")
    clock.move_to(at(15, 13))
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Too slow", Duration(4))
    assert atlas.causes(at(15)) == {(VETO, "veto"): 5.5}  # from the approval at noon


def test_a_failure_after_an_approval_takes_the_new_review_too(stored, clock):
    atlas = burnt_in(stored, clock)
    approve(*atlas.acting("ads-lead"), "dvt", "ads")
    clock.move_to(at(15, 13))
    atlas.results(n01="fail")
    assert atlas.causes(at(15)) == {FAILED: 6.5}


def test_a_late_approval_keeps_its_days_and_a_prompt_exit_takes_none(stored, clock):
    atlas = burnt_in(stored, clock)
    set_baseline(*atlas.here, Duration(14))
    clock.move_to(at(24, 10).replace(minute=7))
    approve(*atlas.acting("ads-lead"), "dvt", "ads")
    exit_gate(*atlas.here, "dvt")
    diff = compare(*atlas.here, "dvt")
    assert causes_of(diff.account) == {(SIGNOFF, "signoff"): 5 + 127 / 480}
    assert "has moved 5.5 working days later" in move_sentence(diff)
    now = load_snapshot(*atlas.here)
    reading = fever(now.assessment, current_baseline(now.assessment, now.entries))
    assert used_words(reading) == "5.5 of 14 days (38%)"


@pytest.mark.parametrize(("updates", "hour"), [(None, 15), ("weekly", 15), ("weekly", 20)])
def test_an_exit_straight_after_the_last_approval_moves_no_later_gate(stored, clock, updates, hour):
    tasks = [*PROGRAM["tasks"], task("ramp", 5, "gate:dvt", phase="pvt")]
    atlas = burnt_in(stored, clock, tasks=tasks, updates=updates)
    clock.move_to(at(16, hour))
    approve(*atlas.acting("ads-lead"), "dvt", "ads")
    approved = load_snapshot(*atlas.here).assessment.forecast("pvt").date
    exit_gate(*atlas.here, "dvt")
    assert approved == load_snapshot(*atlas.here).assessment.forecast("pvt").date


def test_a_ready_gate_that_nobody_exits_is_charged_to_the_tpm(stored, clock):
    atlas = burnt_in(stored, clock)
    approve(*atlas.acting("ads-lead"), "dvt", "ads")
    clock.move_to(at(18, 10))
    exit_gate(*atlas.here, "dvt")
    (share,) = compare(*atlas.here, "dvt", at(15)).account.shares
    assert (share.subject.cause, share.subject.owner, share.days) == ("gate_exit", "tpm", 2.75)


def test_an_old_slip_stays_in_the_account_when_a_veto_drives_the_gate(stored, clock):
    atlas = stored(tasks=[task("parts", 20, actual_start="2027-03-01")], criteria=[])
    atlas.save(parts={"estimate": "28d"})
    clock.move_to(at(5, month=4))
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Too slow", Duration(10))
    assert atlas.causes() == {("parts", "estimate_changed"): 8, (VETO, "veto"): 7}


def test_late_evidence_is_charged_when_it_arrives(stored, clock):
    atlas = burnt_in(stored, clock)
    clock.move_to(at(16))
    earlier = atlas.causes(until=date(2027, 3, 15))
    atlas.results("2027-03-15T09:00:00Z", n01="fail")
    assert atlas.causes(until=date(2027, 3, 15)) == earlier == {}
    assert atlas.causes(date(2027, 3, 15)) == {FAILED: 5}


def test_a_pass_that_ages_out_is_charged_once_whenever_anyone_looks(stored, clock):
    atlas = stored(tasks=[task("burnin", 10, actual_start="2027-03-01")])
    atlas.results(n01="pass", n02="pass")
    for moment in (at(8, 13), at(10)):
        clock.move_to(moment)
        assert atlas.causes() == atlas.causes(until=at(8, 13)) == {("criterion:xid", "criterion_rerun"): 1}
    assert atlas.causes(at(8, 13)) == {}


def test_a_rerun_that_falls_due_is_not_charged_to_the_task_that_finished_on_time(stored, clock):
    atlas = stored(tasks=[task("burnin", 10, actual_start="2027-03-01")])
    clock.move_to(at(12, 17))
    atlas.save(burnin={"actual_finish": "2027-03-12"})
    assert atlas.causes() == {("criterion:xid", "criterion_rerun"): 1}


def test_rework_that_runs_out_is_not_updated(stored, clock):
    atlas = burnt_in(stored, clock)
    atlas.results(n01="fail")
    clock.move_to(at(24))
    assert atlas.causes() == {FAILED: 5, ("criterion:xid", "not_updated"): 3}


def test_days_that_pass_go_to_the_work_that_stood_still(plan, clock):
    plan.save(B={"actual_start": "2027-03-01"})
    clock.move_to(at(4))
    assert plan.causes() == {("A", "time_passing"): 3}
    plan.save(A={"actual_start": "2027-03-04"}, B={"remaining": "1d"})
    clock.move_to(at(22))
    assert plan.causes(at(4)) == {("A", "not_updated"): 3}


def test_a_late_report_of_work_that_went_to_plan_gives_its_days_back(stored, clock):
    atlas = stored(tasks=[task("A", 2), task("B", 7, "A")], criteria=[])
    clock.move_to(at(8))
    assert atlas.causes() == {("A", "time_passing"): 5}
    atlas.save(
        A={"actual_start": "2027-03-01", "actual_finish": "2027-03-02"}, B={"actual_start": "2027-03-03"}
    )
    assert atlas.causes() == {}


def test_starting_late_and_running_long_are_told_apart(stored, clock):
    atlas = stored(tasks=[A], criteria=[], updates="weekly")
    clock.move_to(at(5))
    atlas.save(A={"actual_start": "2027-03-03", "remaining": "11d"})
    assert atlas.causes() == {("A", "started_late"): 2, ("A", "ran_long"): 3}


@pytest.mark.parametrize(
    ("tasks", "causes"),
    [
        ([A, task("B", 12), Z], {("B", "estimate_changed"): 2}),
        ([task("A", 2), B, Z], {("A", "estimate_changed"): -3}),
        (
            [task("Z", 1, "A", "B"), task("A", 11), B],
            {("A", "estimate_changed"): 1, ("Z", "estimate_changed"): -1},
        ),
        ([A, B, task("Z", 2, "A", "N"), task("N", 8, "B", phase=None)], {("N", "task_added"): 5}),
        ([A | {"active": False}, B, Z], {("A", "task_removed"): -3}),
        ([A, task("B", 9, "A"), Z], {("B", "link_changed"): 7, ("B", "estimate_changed"): 2}),
        (
            [A, B, Z | {"constraint": {"type": "start_no_earlier_than", "date": "2027-03-18"}}],
            {("Z", "date_constraint"): 3},
        ),
        (
            [A, B, Z, {"id": "S", "after": ["Z"]}, task("a", 4, parent="S"), task("b", 1, "a", parent="S")],
            {("a", "task_added"): 4, ("b", "task_added"): 1},
        ),
    ],
)
def test_each_task_of_a_revision_is_charged_in_the_order_of_the_graph(plan, tasks, causes):
    plan.load(tasks=tasks)
    assert plan.causes() == causes


def test_a_removed_task_takes_its_links_with_it(plan):
    edit_tasks(*plan.here, 1, [TaskEdit(id="Z", fields={"after": ["B"]}), TaskEdit(id="A", action="remove")])
    assert plan.causes() == {("A", "task_removed"): -3}


def test_a_large_revision_is_searched_for_the_tasks_that_moved_the_date(stored, monkeypatch):
    def chains(longer):
        side = [task(f"side{n}", 1 + bool(longer)) for n in range(300)]
        return [*side, task("A", 10 + longer), task("Z", 2 + 2 * longer, "A")]

    atlas, tried = stored(tasks=chains(0), criteria=[]), []
    monkeypatch.setattr(edits, "assess", lambda *a, real=edits.assess, **k: tried.append(1) or real(*a, **k))
    atlas.load(tasks=chains(1))
    assert atlas.causes() == {("A", "estimate_changed"): 1, ("Z", "estimate_changed"): 2}
    assert 0 < len(tried) < 20


def test_a_revision_that_adds_a_criterion_with_its_task_still_names_each_task(plan):
    plan.load(tasks=[task("A", 11), B, Z, task("burnin", 3, "Z")], criteria=LASTING)
    assert plan.causes() == {("A", "estimate_changed"): 1, ("burnin", "task_added"): 3}


def test_the_dates_are_those_with_servers(stored):
    tasks = [task("A", 10, servers=8), task("B", 7, servers=8)]
    atlas = stored(tasks=tasks, criteria=[], servers=[{"from": "2027-03-01", "count": 16}])
    atlas.load(servers=[{"from": "2027-03-01", "count": 8}])
    atlas.save(B={"estimate": "9d"})
    assert atlas.causes() == {("atlas", "servers"): 7, ("B", "estimate_changed"): 2}


def test_the_buffer_account_adds_up_to_the_buffer_used_after_a_new_holiday(plan):
    set_baseline(*plan.here, Duration(10), phase_id="dvt")
    plan.save(A={"estimate": "13d"})
    plan.load(calendar={"holidays": ["2027-03-11", "2027-03-22"]})
    now = load_snapshot(*plan.here)
    baseline = current_baseline(now.assessment, now.entries)
    account = buffer_account(plan.tpm, now, baseline)
    assert account.days == fever(now.assessment, baseline).used_days == 4
    assert causes_of(account) == {("A", "estimate_changed"): 3, ("atlas", "calendar"): 1}


def test_days_off_and_a_levelling_delay_are_charged_by_name(stored):
    atlas = stored(tasks=[A | {"owner": "lab"}, B, Z], criteria=[])
    atlas.load(days_off=[{"who": "lab", "from": "2027-03-03", "to": "2027-03-04", "name": "Audit"}])
    atlas.save(Z={"levelling_delay": "1ed"})
    audit = "days-off:Audit for lab, 3 Mar 2027 to 4 Mar 2027"
    assert atlas.causes() == {(audit, "days_off"): 2, ("Z", "delay"): 1}


def test_a_comparison_starts_from_the_first_plan_and_then_from_the_baseline(stored, clock):
    atlas = stored(tasks=[], criteria=[])
    atlas.load(tasks=[A, B, Z])
    atlas.save(A={"estimate": "11d"})
    assert atlas.causes() == {("A", "estimate_changed"): 1}
    set_baseline(*atlas.here, Duration(10))
    atlas.save(Z={"estimate": "4d"})
    assert atlas.causes() == {("Z", "estimate_changed"): 2}


def test_a_slip_notice_lists_the_causes_since_the_date_that_was_told(stored, clock):
    atlas = stored(**TWO_PATHS)
    atlas.save(bringup={"estimate": "9d"})
    told = load_snapshot(*atlas.here)
    watch = first_watch(told.assessment, told.watermark.moment)
    atlas.save("Bad firmware", driver={"estimate": "19d"})
    now = load_snapshot(*atlas.here)
    (notice,), _ = slip_notices(
        now.assessment, now.watermark.moment, watch, partial(job._causes, atlas.tpm, now)
    )
    assert notice.message.text.splitlines()[:2] == [
        "DVT moved by 3 working days, from 12 Apr 2027 to 15 Apr 2027.",
        "- driver, estimate raised: +3 (driver-lead: Bad firmware)",
    ]


def test_the_parts_shown_are_half_days_that_add_up_to_the_total_shown(stored):
    chain = [task(f"t{n}", 1, *[f"t{n - 1}"][:n]) for n in range(5)]
    atlas = stored(tasks=chain, criteria=[])
    atlas.save(t0={"estimate": "3d"}, **{f"t{n}": {"estimate": "9h"} for n in range(1, 5)})
    diff = compare(*atlas.here)
    assert [days for _, days in rounded_shares(diff.account)] == [2, 0.5]
    assert "has moved 2.5 working days later" in move_sentence(diff)


def test_a_start_on_the_day_that_the_work_before_it_finished_is_an_early_start(store):
    tasks = """
      - {id: a, phase: dvt, estimate: 5d, actual_start: 2027-03-01}
      - {id: b, phase: dvt, estimate: 5d, after: a}"""
    story = Story(store, f"tasks: {tasks}")
    story.edit(march(5, 10), "a", actual_finish="2027-03-05")
    story.edit(march(5, 11), "b", actual_start="2027-03-05")
    (share,) = compare(story.by("tpm", 8), "p", "dvt").account.shares
    assert (share.subject.id, share.subject.cause, share.days) == ("b", "started_late", -1)
