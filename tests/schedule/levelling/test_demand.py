from datetime import datetime

import pytest

from npi.schedule.levelling.demand import Shortage, Week, check_supply, server_demand
from tests.schedule.levelling.plans import delivery, march, scheduled, task


def test_demand_is_given_by_week_axis_and_pool():
    tasks = task("A", "7d", 10, axis="hardware"), task("B", "2d", {"servers": 8, "cpu": 1})
    demand = server_demand(
        scheduled(*tasks, servers=[delivery(1, 16), delivery(8, 64), delivery(1, 2, "cpu")])
    )
    assert demand.weeks == (
        Week("cpu", march(1), 1, 2, 0, 16, {None: 16}, 2),
        Week("servers", march(1), 18, 16, 2, 528, {"hardware": 400, None: 128}, 16),
        Week("servers", march(8), 10, 64, 0, 160, {"hardware": 160}, 64),
    )
    assert (demand.server_hours, demand.by_pool) == (704, {"cpu": 16, "servers": 688})
    assert demand.by_axis == {"hardware": 560, None: 144}


def test_an_elapsed_task_counts_every_hour():
    assert server_demand(scheduled(task("soak", "7ed", 2))).server_hours == 2 * 7 * 24


def test_past_work_counts_as_demand_but_never_as_a_shortage():
    done = task("A", "5d", 100, actual_start=march(1), actual_finish=march(2))
    schedule = scheduled(done, task("B", "5d", 10, actual_start=march(1)), status=march(3))
    assert server_demand(schedule).server_hours == 100 * 16 + 10 * 40
    assert check_supply(schedule).state == "respected"


def test_a_shortage_that_spans_a_weekend_is_one_shortage():
    check = check_supply(scheduled(task("A", "5d", 70), task("B", "1d", 80, "A")))
    assert check.shortages == (
        Shortage("servers", datetime(2027, 3, 1, 8), datetime(2027, 3, 8, 17), 80, 64),
    )
    assert check.sentence.endswith("first from 1 Mar 2027: 80 servers needed, 64 supplied.")


@pytest.mark.parametrize(
    ("needs", "servers", "state"),
    [(64, 64, "respected"), (65, 64, "exceeded"), (1, [], "unstated"), (0, 64, "unused")],
)
def test_a_schedule_says_whether_it_respects_the_supply(needs, servers, state):
    assert check_supply(scheduled(task("A", "1d", needs), servers=servers)).state == state


def test_a_week_that_is_short_gives_the_supply_at_that_moment():
    (week,) = server_demand(scheduled(task("A", "5d", 16), servers=[delivery(1, 4), delivery(4, 32)])).weeks
    assert (week.peak, week.supply, week.supply_when_short) == (16, 32, 4)
