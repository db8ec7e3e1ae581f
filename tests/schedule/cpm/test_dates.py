from datetime import date, datetime

import pytest

from npi.model.diagnostics import InputError, NotFound
from tests.schedule.plans import SEVEN_DAYS, constraint, days, floats, march, scheduled, span, task, typed


def test_a_lag_counts_working_days_and_a_parallel_task_has_float():
    schedule = scheduled(task("A", 3), task("B", 2, "A FS+2d"), task("C", 6))
    assert schedule.finish == march(9, 17)
    assert floats(schedule) == {"A": 0, "B": 0, "C": 1}
    assert schedule.critical.tolist() == [True, True, False]


def test_finish_to_finish_makes_the_successor_end_with_its_predecessor():
    assert span(scheduled(task("A", 10), task("B", 8, "A FF")), "B") == days(3, 12)


@pytest.mark.parametrize(
    ("tasks", "length"),
    [
        ((task("A", 10), task("B", 12, "A SS+3d")), 15),
        ((task("A", 10), task("B", 4, "A FF"), task("C", 10, "B SS")), 16),
        ((task("A", 10), task("B", 4, "A SF+12d")), 12),
        ((task("A", "1w"), task("B", "4h", "A")), 5.5),
    ],
)
def test_the_plan_lasts_as_long_as_its_longest_chain(tasks, length):
    assert scheduled(*tasks).duration_days == length


def test_a_deadline_gives_negative_float_and_never_pins_the_forecast():
    schedule = scheduled(task("A", 7), task("gate", 0, "A", deadline=march(5)))
    assert schedule.timing("gate").early_finish == march(9, 17)
    assert floats(schedule) == {"A": -2, "gate": -2}


def test_elapsed_work_runs_through_the_weekend():
    schedule = scheduled(task("A", 5), task("soak", "48eh", "A"), task("B", 1, "soak"))
    assert span(schedule, "soak") == (march(5, 17), march(7, 17))
    assert span(schedule, "B") == days(8, 8)
    assert schedule.critical.all()


def test_an_elapsed_lag_uses_up_the_weekend():
    assert span(scheduled(task("A", 5), task("B", 1, "A FS+3ed")), "B") == days(9, 9)


@pytest.mark.parametrize(("link", "start"), [("A +50%", 9), ("A -50%", 3), ("A SS+25%", 2)])
def test_a_percent_lag_is_a_share_of_the_predecessor(link, start):
    assert span(scheduled(task("A", 4), task("B", 1, link)), "B") == days(start, start)


def test_a_percent_lag_on_a_started_task_goes_by_its_whole_estimate():
    begun = task("A", 8, actual_start=march(1), remaining="6d")
    assert span(scheduled(begun, task("B", 1, "A SS+50%"), status=march(3)), "B") == days(5, 5)


def test_an_ff_link_does_not_put_a_task_before_the_plan_but_an_sf_link_may():
    schedule = scheduled(task("A", 1), task("B", 5, "A FF"), task("C", 2, "A SF"))
    assert span(schedule, "B") == days(1, 5)
    assert schedule.start == datetime(2027, 2, 25, 8)


def test_a_lag_counts_on_the_successors_calendar():
    tasks = task("A", 5), task("B", 1, "A FS+1d", calendar="lab")
    assert span(scheduled(*tasks, calendars={"lab": SEVEN_DAYS}), "B") == (march(7, 9), march(7, 17))


@pytest.mark.parametrize(
    ("kind", "day", "start", "float_of_a", "float_of_b"),
    [
        ("start_no_earlier_than", 10, 10, 2, 0),
        ("finish_no_earlier_than", 11, 10, 2, 0),
        ("must_start_on", 10, 10, 2, 0),
        ("must_start_on", 4, 4, -2, -2),
        ("must_finish_on", 5, 4, -2, -2),
        ("start_no_later_than", 4, 4, -2, -2),
        ("start_no_later_than", 10, 8, 0, 0),
        ("finish_no_later_than", 5, 4, -2, -2),
    ],
)
def test_constraints_work_as_in_ms_project(kind, day, start, float_of_a, float_of_b):
    schedule = scheduled(task("A", 5), task("B", 2, "A", constraint=constraint(kind, day)))
    assert span(schedule, "B") == days(start, start + 1)
    assert floats(schedule) == {"A": float_of_a, "B": float_of_b}


def test_as_late_as_possible_takes_its_late_dates_but_not_in_a_forecast():
    tasks = task("A", 10), task("B", 2, constraint=constraint("as_late_as_possible")), task("C", 1, "B")
    assert [span(scheduled(*tasks), name) for name in "BC"] == [days(10, 11), days(12, 12)]
    assert span(scheduled(*tasks, pins_hold=False), "B") == days(1, 2)


def test_a_milestone_as_late_as_possible_does_not_pass_the_finish():
    schedule = scheduled(task("A", 5), task("M", 0, constraint=constraint("as_late_as_possible")))
    assert schedule.timing("M").early_finish == schedule.finish == march(5, 17)


@pytest.mark.parametrize("pin", [{"manual": typed(4, 5)}, {"constraint": constraint("must_finish_on", 5)}])
def test_a_pin_holds_with_a_warning_but_a_forecast_shows_the_slip(pin):
    tasks = task("A", 5), task("B", 2, "A", **pin)
    held, forecast = scheduled(*tasks), scheduled(*tasks, pins_hold=False)
    assert span(held, "B") == days(4, 5)
    assert [each.code for each in held.warnings] == ["pin-overrides-link"]
    assert span(forecast, "B") == days(8, 9)
    assert floats(forecast)["B"] == -2
    assert forecast.warnings == ()


def test_typed_dates_give_a_task_with_no_estimate_its_length():
    assert span(scheduled(task("A", manual=typed(3, 9)), task("B", 1, "A")), "B") == days(10, 10)


def test_a_manual_milestone_on_a_bare_date_falls_at_the_end_of_that_day():
    schedule = scheduled(task("M", kind="milestone", manual=typed(3, 3)), task("B", 1, "M"))
    assert span(schedule, "M") == (march(3, 17), march(3, 17))
    assert span(schedule, "B") == days(4, 4)


def test_free_float_is_what_a_task_can_lose_without_moving_another():
    schedule = scheduled(task("A", 1), task("B", 1, "A"), task("C", 5))
    assert schedule.free_float_days.tolist() == [0, 3, 0]
    assert schedule.total_float_days.tolist() == [3, 3, 0]


def test_the_plan_sets_how_little_float_is_critical():
    schedule = scheduled(task("A", 5), task("B", 4), task("C", 3), critical_float_days=1)
    assert schedule.critical.tolist() == [True, True, False]


def test_an_inactive_task_takes_no_part():
    schedule = scheduled(task("A", 5, active=False), task("B", 1, "A"))
    assert [each.id for each in schedule.tasks] == ["B"]
    assert span(schedule, "B") == days(1, 1)


def test_a_link_from_nowhere_is_an_error():
    with pytest.raises(NotFound, match='Did you mean "burnin"'):
        scheduled(task("burnin", 5), task("B", 1, "burn-in"))


def test_a_plan_with_no_tasks_has_no_length():
    schedule = scheduled()
    assert (schedule.duration_days, schedule.path_to(), schedule.warnings) == (0, [], ())


def test_a_cycle_is_told_link_by_link():
    with pytest.raises(InputError) as error:
        scheduled(task("A", 1, "C"), task("B", 1, "A"), task("C", 1, "B"), task("D", 1, "C"))
    assert [line.strip() for line in error.value.diagnostics[0].message.splitlines()[1:]] == [
        '"B" waits for "A"',
        '"C" waits for "B"',
        '"A" waits for "C"',
    ]


def test_a_schedule_past_the_year_9998_is_refused():
    chain = [task(str(n), "36000ed", *([str(n - 1)] if n else [])) for n in range(30)]
    with pytest.raises(InputError, match="outside the years"):
        scheduled(*chain, start=date(9000, 1, 1))
