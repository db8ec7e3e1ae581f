import threading
from datetime import datetime

import pytest

from npi.model.diagnostics import InputError
from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.diagnostics import NeverFits
from npi.schedule.levelling.genetic import GeneticSearch
from npi.schedule.levelling.level import level
from tests.schedule.levelling.plans import days_of, delivery, march, scheduled, task

PAIR = task("A", "5d", 48), task("B", "5d", 48)


def codes(levelled):
    return [warning.code for warning in levelled.warnings]


def test_two_tasks_of_48_servers_on_64_take_turns():
    levelled = level(scheduled(*PAIR))
    assert (levelled.unlevelled.duration_days, levelled.duration_days, levelled.lower_bound_days) == (
        5,
        10,
        10,
    )
    assert days_of(levelled) == {"A": (0, 5), "B": (5, 10)}


def test_with_96_servers_they_run_side_by_side():
    assert days_of(level(scheduled(*PAIR, servers=96))) == {"A": (0, 5), "B": (0, 5)}


def test_of_equal_finishes_the_higher_priority_goes_first():
    assert days_of(level(scheduled(PAIR[0], task("B", "5d", 48, priority=900))))["B"] == (0, 5)


def test_of_equal_finishes_the_one_that_keeps_a_deadline_wins():
    assert days_of(level(scheduled(PAIR[0], task("B", "5d", 48, deadline=march(5)))))["B"] == (0, 5)


def test_a_deadline_that_levelling_misses_is_reported():
    due = [task(name, "5d", 48, deadline=march(5)) for name in "AB"]
    assert codes(level(scheduled(*due))) == ["deadline-missed"]


def test_a_task_waits_for_the_delivery_that_makes_it_fit():
    levelled = level(scheduled(PAIR[0], servers=[delivery(1, 16), delivery(10, 64)]))
    assert days_of(levelled) == {"A": (7, 12)}
    assert levelled.optimal


def test_a_pool_is_empty_before_its_first_delivery():
    assert days_of(level(scheduled(task("A", "1d", 1), servers=[delivery(3, 4)]))) == {"A": (2, 3)}


def test_a_task_needs_all_its_pools_at_once():
    tasks = task("A", "2d", {"gpu": 4}), task("B", "3d", {"cpu": 4}), task("C", "1d", {"gpu": 1, "cpu": 1})
    assert level(scheduled(*tasks, servers=[delivery(1, 4, "gpu"), delivery(1, 4, "cpu")])).duration_days == 4


def test_a_task_keeps_its_servers_over_the_weekend():
    soak = task("soak", "1ed", 48, constraint={"type": "start_no_earlier_than", "date": march(6)})
    levelled = level(scheduled(task("A", "7d", 48), soak))
    assert levelled.schedule.timing("soak").early_start == datetime(2027, 3, 9, 17)


def test_a_summary_and_what_follows_it_move_with_its_tasks():
    inside = [each | {"parent": "S"} for each in PAIR]
    days = days_of(level(scheduled({"id": "S"}, *inside, task("Z", "1d", 0, "S"))))
    assert (days["S"], days["Z"]) == ((0, 10), (10, 11))


def test_a_percent_lag_of_a_stretched_summary_cannot_undo_the_levelling():
    inside = [each | {"parent": "S"} for each in PAIR]
    levelled = level(scheduled({"id": "S"}, *inside, task("Y", "2d", 48, "S +20%"), task("Z", "2d", 48, "Y")))
    assert days_of(levelled)["Y"] == (11, 13)


def test_a_pinned_task_keeps_its_date_even_if_the_plan_gets_longer():
    pinned = task("B", "2d", 48, constraint={"type": "must_start_on", "date": march(4)})
    levelled = level(scheduled(task("A", "10d", 48), pinned), time_limit=60)
    assert days_of(levelled) == {"A": (5, 15), "B": (3, 5)}
    assert codes(levelled) == []


def test_a_pin_does_not_hide_a_wait_for_servers():
    levelled = level(scheduled(*PAIR, task("Z", "1d", 0, "A", "B", manual={"start": march(8)})))
    assert days_of(levelled)["Z"] == (10, 11)
    assert codes(levelled) == ["pin-moved"]


def test_work_under_way_keeps_its_servers():
    begun = task("B", "5d", 48, actual_start=march(1), priority=1)
    levelled = level(scheduled(task("A", "9d", 48), task("Z", "9d", 0, "A"), begun, status=march(3)))
    assert (days_of(levelled)["B"], days_of(levelled)["A"]) == ((0, 5), (5, 14))


def test_work_under_way_that_does_not_fit_together_pauses_with_a_warning():
    levelled = level(scheduled(*(each | {"actual_start": march(1)} for each in PAIR), status=march(3)))
    assert days_of(levelled) == {"A": (0, 5), "B": (0, 8)}
    assert codes(levelled) == ["paused"]


def test_paused_work_holds_no_servers_also_without_a_status_date():
    begun = (each | {"actual_start": march(1), "percent_complete": 40} for each in PAIR)
    levelled = level(scheduled(*begun))
    assert days_of(levelled) == {"A": (0, 5), "B": (0, 8)}
    assert check_supply(levelled.schedule).state == "respected"


def test_finished_work_stays_put_and_holds_its_servers_while_it_ran():
    done = task("A", "5d", 48, actual_start=march(1), actual_finish=march(3))
    assert days_of(level(scheduled(done, PAIR[1]))) == {"A": (0, 3), "B": (3, 8)}


def test_a_goal_has_first_call_on_the_servers():
    schedule = scheduled(PAIR[0], task("long", "20d", 0, "A"), PAIR[1], task("gate", "0d", 0, "B"))
    assert days_of(level(schedule))["gate"] == (10, 10)
    assert days_of(level(schedule, goal="gate"))["gate"] == (5, 5)


def test_a_task_that_needs_servers_on_loan_gets_them_before_they_go_back():
    tasks = task("A", "5d", 16), task("Z", "20d", 0, "A"), task("big", "5d", 64)
    assert days_of(level(scheduled(*tasks, servers=[delivery(1, 64), delivery(8, 16)])))["big"] == (0, 5)


def test_the_search_packs_a_closing_window_that_no_rule_does():
    # 2 x 6 days of room: 3 + 3 beside 2 + 2 + 2. Longest first leaves a day over.
    tasks = [task(f"t{n}", days, 1) for n, days in enumerate((3, 3, 2, 2, 2))]
    assert level(scheduled(*tasks, servers=[delivery(1, 2), delivery(9, 0)])).duration_days == 6


@pytest.mark.parametrize(
    ("tasks", "servers", "message"),
    [
        ([task("A", "5d", 65)], 64, '"A" needs 65 servers, but there are never more than 64'),
        ([task("A", "5d", {"gpus": 1})], [delivery(1, 8, "gpu")], 'no such pool. Did you mean "gpu"?'),
        ([task("A", "9d", 48)], [delivery(1, 64), delivery(8, 16)], "never that many for long enough"),
        (PAIR, [delivery(1, 64), delivery(8, 16)], "no order was found that leaves it room"),
    ],
)
def test_a_task_that_can_never_fit_is_named(tasks, servers, message):
    with pytest.raises(NeverFits) as error:
        level(scheduled(*tasks, servers=servers))
    assert message in str(error.value)


def test_an_absurd_need_is_refused():
    with pytest.raises(InputError, match="more than 10,000,000 servers"):
        level(scheduled(task("A", "5d", 10**30)))


@pytest.mark.parametrize(
    ("tasks", "servers", "code"),
    [
        (PAIR, [], "no-supply"),
        ([{"id": "S", "servers": 8}, task("A", "1d", parent="S")], 4, "summary-servers"),
        ([PAIR[0]], [delivery(1, 16), delivery(1, 48)], "repeated-supply"),
    ],
)
def test_what_does_not_count_is_reported(tasks, servers, code):
    assert codes(level(scheduled(*tasks, servers=servers))) == [code]


def test_ctrl_c_gives_the_best_so_far_and_leaves_no_thread(monkeypatch):
    step, threads = GeneticSearch.step, threading.active_count()

    def step_until_the_solver_runs(evolution):
        if threading.active_count() > threads:
            raise KeyboardInterrupt
        step(evolution)

    monkeypatch.setattr(GeneticSearch, "step", step_until_the_solver_runs)
    tasks = [task(f"t{n}", 1 + n * 7 % 9, {"a": 1 + n * 5 % 7, "b": 1 + n * 3 % 8}) for n in range(60)]
    levelled = level(scheduled(*tasks, servers=[delivery(1, 10, pool) for pool in "ab"]), time_limit=600)
    assert levelled.interrupted
    assert check_supply(levelled.schedule).state == "respected"
    assert threading.active_count() == threads
