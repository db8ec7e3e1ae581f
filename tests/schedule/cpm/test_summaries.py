import pytest

from npi.model.diagnostics import InputError
from npi.schedule.explain import explain
from tests.schedule.plans import constraint, days, floats, march, scheduled, span, task, typed

CHILDREN = task("c1", 2, parent="S"), task("c2", 3, parent="S")


def test_a_link_into_a_summary_reaches_its_children():
    schedule = scheduled(task("A", 4), task("S", None, "A"), *CHILDREN)
    assert schedule.duration_days == 7
    assert schedule.path_to() == ["A", "c2"]
    assert floats(schedule) == {"A": 0, "S": 0, "c1": 1, "c2": 0}
    assert span(schedule, "S") == days(5, 9)


@pytest.mark.parametrize(
    ("link", "start"), [("S", 4), ("S SS+1d", 2), ("S FF", 3), ("S SS+100%", 4), ("S +100%", 9)]
)
def test_a_link_out_of_a_summary_goes_by_its_first_start_last_finish_and_length(link, start):
    assert span(scheduled(task("S"), *CHILDREN, task("B", 1, link)), "B") == days(start, start)


def test_percent_lags_on_summaries_may_follow_one_another():
    second = task("T"), task("t1", 1, parent="T"), task("t2", 1, "S +100%", parent="T")
    # S takes 3 days, so t2 is day 7 and T takes 7.
    assert scheduled(task("S"), *CHILDREN, *second, task("B", 1, "T +100%")).duration_days == 15


def test_a_lag_into_a_summary_whose_tasks_are_finished_does_not_move_the_finish():
    done = task("c", 1, parent="S", actual_start=march(1), actual_finish=march(1))
    schedule = scheduled(task("A", 2), task("S", None, "A +20d"), done)
    assert (schedule.finish, floats(schedule)["A"]) == (march(2, 17), 0)


def test_a_summary_has_the_lesser_of_its_start_and_finish_float_as_in_ms_project():
    early, late = task("c1", 1, parent="S"), task("c2", 1, "A", parent="S")
    schedule = scheduled(task("A", 3), task("S"), early, late, task("B", 2, "c1"), task("Z", 10))
    assert floats(schedule) == {"A": 6, "S": 6, "c1": 7, "c2": 6, "B": 7, "Z": 0}


def test_a_summarys_constraint_and_deadline_reach_its_children():
    summary = task("S", constraint=constraint("start_no_earlier_than", 8), deadline=march(9))
    schedule = scheduled(summary, *CHILDREN)
    assert span(schedule, "c2") == days(8, 10)
    assert floats(schedule) == {"S": -1, "c1": 0, "c2": -1}


def test_a_constraint_that_a_summary_cannot_take_is_reported():
    schedule = scheduled(task("S", constraint=constraint("finish_no_earlier_than", 20)), *CHILDREN)
    assert [each.code for each in schedule.warnings] == ["summary-constraint"]


@pytest.mark.parametrize(("last", "held", "forecast"), [(12, 15, 15), (3, 4, 5)])
def test_successors_follow_a_manual_summarys_typed_finish_but_a_forecast_waits_for_its_tasks(
    last, held, forecast
):
    tasks = task("S", manual=typed(2, last)), *CHILDREN, task("B", 1, "S")
    schedule = scheduled(*tasks)
    assert [span(schedule, name) for name in ("S", "c2", "B")] == [
        days(2, last),
        days(2, 4),
        days(held, held),
    ]
    assert [each.code for each in schedule.warnings] == ["pin-overrides-link"] * (held < forecast)
    assert span(scheduled(*tasks, pins_hold=False), "B") == days(forecast, forecast)


def test_a_start_link_follows_a_manual_summarys_typed_start():
    tasks = task("A", 5), task("S", manual=typed(2, 12)), task("c", 1, "A", parent="S"), task("B", 1, "S SS")
    assert span(scheduled(*tasks), "B") == days(2, 2)


def test_a_child_that_waits_for_its_own_summary_is_a_cycle():
    with pytest.raises(InputError, match='the summary "S" includes "c"'):
        scheduled(task("S"), task("c", 1, "S", parent="S"))


def test_a_must_date_does_not_hide_that_its_summary_misses_a_deadline():
    pinned = task("c", 2, parent="S", constraint=constraint("must_start_on", 8))
    schedule = scheduled(task("S", deadline=march(5)), pinned)
    assert floats(schedule) == {"S": -2, "c": -2}
    assert [cause.kind for cause in explain(schedule, "c").late] == ["deadline"]


def test_a_start_link_does_not_bind_a_child_that_starts_later_on_another_calendar():
    calendars = {"midweek": {"week": {"wed": "08:00-16:00"}}}
    children = task("c1", 1, parent="S"), task("c2", 1, parent="S", calendar="midweek")
    schedule = scheduled(task("S"), *children, task("B", 10, "S SS"), calendars=calendars)
    assert floats(schedule) == {"S": 0, "c1": 0, "c2": 1, "B": 0}
