import random
from collections import Counter
from datetime import date

from npi.readiness.slips.account import account
from tests.readiness.assessed import assessed, gated
from tests.schedule.random_programs import EVERYTHING, FACTORY, STATUS, random_tasks, task

MONDAY, NEXT_MONDAY = date(2027, 3, 1), date(2027, 3, 8)
BURNT_IN = {"actual_start": "2027-03-01", "actual_finish": "2027-03-05"}


def shares(before, after, phase=None):
    found = account(before, after, phase)
    assert sum(share.minutes for share in found.shares) == found.minutes
    assert found.days == after.schedule.days_between(found.before.date, found.after.date)
    return {(share.task.id, share.cause): share.days for share in found.shares}


def plan(a=None, b=None, z=None, *more, **settings):
    tasks = task("A", 10) | (a or {}), task("B", 7) | (b or {}), task("Z", 2, "A", "B") | (z or {})
    return assessed(*tasks, *more, **{"on": MONDAY} | settings)


def test_nothing_changed_nothing_to_account_for():
    assert shares(plan(), plan()) == {}


def test_a_raised_estimate_is_charged_only_beyond_its_float():
    assert shares(plan(), plan(b={"estimate": 12})) == {("B", "estimate_changed"): 2}


def test_a_cut_estimate_returns_only_its_drag():
    assert shares(plan(), plan({"estimate": 2})) == {("A", "estimate_changed"): -3}


def test_changes_that_cancel_are_both_listed():
    found = shares(plan(), plan({"estimate": 11}, None, {"estimate": 1}))
    assert found == {("A", "estimate_changed"): 1, ("Z", "estimate_changed"): -1}


def test_starting_late_and_running_long_are_told_apart():
    late = {"actual_start": "2027-03-03", "remaining": "10d"}
    found = shares(plan(), plan(late, {"actual_start": "2027-03-01"}, on=NEXT_MONDAY))
    assert found == {("A", "started_late"): 2, ("A", "ran_long"): 3}


def test_finished_work_keeps_its_share():
    a, b = ({"actual_start": "2027-03-01", "actual_finish": f"2027-03-{day}"} for day in ("17", "09"))
    found = shares(plan(), plan(a, b, {"actual_start": "2027-03-19"}, on=date(2027, 3, 22)))
    assert found == {("A", "ran_long"): 3, ("Z", "started_late"): 1}


def test_work_that_nobody_starts_slips_with_time():
    assert shares(plan(), plan(on=NEXT_MONDAY)) == {("A", "time_passing"): 5}


def test_an_added_task_and_its_removal_mirror_each_other():
    longer = plan(None, None, {"after": ["A", "N"]}, task("N", 8, "B"))
    assert shares(plan(), longer) == {("N", "task_added"): 5}
    assert shares(longer, plan()) == {("N", "task_removed"): -5}


def test_an_added_link_and_its_removal_mirror_each_other():
    assert shares(plan(), plan(b={"after": ["A"]})) == {("B", "link_changed"): 7}
    assert shares(plan(b={"after": ["A"]}), plan()) == {("B", "link_changed"): -7}


def test_a_new_holiday_is_charged_to_the_calendar():
    assert shares(plan(), plan(calendar={"holidays": ["2027-03-11"]})) == {("A", "calendar"): 1}


def test_a_new_constraint_is_named():
    pinned = plan(z={"constraint": {"type": "start_no_earlier_than", "date": "2027-03-18"}})
    assert shares(plan(), pinned) == {("Z", "date_constraint"): 3}


def test_a_task_held_by_its_finish_passes_the_blame_on():
    before = plan(None, {"after": ["A FF"], "actual_start": "2027-03-01"}, {"after": ["B"]})
    after = plan({"estimate": 13}, {"after": ["A FF"], "actual_start": "2027-03-01"}, {"after": ["B"]})
    assert shares(before, after) == {("A", "estimate_changed"): 3}


def test_a_slip_is_traced_into_a_summary():
    def grouped(days):
        return assessed({"id": "S"}, task("a", days, parent="S"), task("b", 3, parent="S"), task("Z", 1, "S"))

    assert shares(grouped(2), grouped(6)) == {("a", "estimate_changed"): 3}


def test_a_failed_criterion_is_charged_its_rework_and_credited_when_it_clears():
    failed, met = (gated(burnin=BURNT_IN, on=NEXT_MONDAY, states={"xid": each}) for each in ("failed", "met"))
    assert shares(gated(on=MONDAY), failed, "pvt") == {("criterion:xid", "criterion_failed"): 4}
    assert shares(failed, met, "pvt") == {("criterion:xid", "criterion_failed"): -4}


def test_time_that_passes_while_a_failure_stands_is_charged_to_the_failure():
    days = (NEXT_MONDAY, date(2027, 3, 11))
    before, after = (gated(burnin=BURNT_IN, on=day, states={"xid": "failed"}) for day in days)
    assert shares(before, after, "dvt") == {("criterion:xid", "criterion_failed"): 3}


def test_a_review_that_nobody_starts_slips_with_time():
    waiting = gated(burnin=BURNT_IN, on=STATUS, states={"xid": "met"})
    assert shares(gated(on=MONDAY), waiting, "dvt") == {("signoff:ads:dvt", "time_passing"): 2}


def test_the_shares_of_any_two_plans_add_up_exactly():
    causes = Counter()
    for seed in range(150):
        chance, tasks = random.Random(seed), random_tasks(seed, EVERYTHING)
        if seed % 3:
            edits = ({"estimate": chance.randint(0, 9)}, {"after": []}, {"active": False}, {}, {}, {})
            others = [each | chance.choice(edits) if "estimate" in each else each for each in tasks]
        else:
            others = random_tasks(seed + 1000, EVERYTHING)
        calendar = {"holidays": ["2027-03-12"] * (seed % 2)}
        one = assessed(*tasks, on=STATUS, calendars={"factory": FACTORY})
        other = assessed(*others, on=date(2027, 3, 11), calendars={"factory": FACTORY}, calendar=calendar)
        causes.update(cause for pair in ((one, other), (other, one)) for _, cause in shares(*pair))
    assert len(causes) >= 8


def test_a_percent_lag_from_a_summary_grows_with_its_tasks_and_is_not_blamed_on_the_calendar():
    before, after = (
        assessed({"id": "S"}, task("c", days, parent="S"), task("Z", 1, "S +50%")) for days in (4, 8)
    )
    assert shares(before, after) == {("c", "estimate_changed"): 4, ("S", "estimate_changed"): 2}
