import math

import pytest

from npi.schedule.cpm.near_paths import NearPath, near_paths
from npi.schedule.cpm.schedule import schedule_plan
from tests.schedule.plans import SEVEN_DAYS, constraint, scheduled, task
from tests.schedule.random_plans import random_case

GATES = task("A", 5), task("B", 3), task("DVT", 0, "A", "B"), task("C", 20), task("PVT", 0, "DVT", "C")


def test_each_gate_has_its_own_critical_path():
    schedule = scheduled(*GATES)
    assert (schedule.path_to("DVT"), schedule.path_to("PVT")) == (["A", "DVT"], ["C", "PVT"])
    assert schedule.float_days_to("DVT").tolist() == [0, 2, 0, math.inf, math.inf]


def test_a_slack_link_between_two_critical_tasks_is_not_on_the_path():
    schedule = scheduled(task("A", 2), task("B", 3, "A"), task("C", 1, "A", "B"))
    assert schedule.path_to() == ["A", "B", "C"]
    assert schedule.driving.declared.tolist() == [True, False, True]


def test_a_deadline_elsewhere_does_not_change_the_path_to_the_finish():
    assert scheduled(task("A", 5), task("B", 3, deadline="2027-03-01")).path_to() == ["A"]


def test_weekend_work_drives_a_milestone_rather_than_what_ended_on_friday():
    tasks = task("A", 2), task("B", 3, "A"), task("lab", 7, calendar="lab"), task("M", 0, "B", "lab")
    schedule = scheduled(*tasks, calendars={"lab": SEVEN_DAYS})
    assert schedule.path_to() == ["lab", "M"]
    assert scheduled(*tasks[:3], calendars={"lab": SEVEN_DAYS}).path_to() == ["lab"]


def test_float_to_a_task_is_traced_through_a_must_date():
    pinned = task("B", 1, "A", constraint=constraint("must_start_on", 4))
    assert scheduled(task("A", 1), pinned, task("C", 1, "B")).float_days_to("C").tolist() == [2, 0, 0]


def test_the_next_longest_paths_say_where_they_leave_and_join():
    tasks = (
        *(task("A", 1), task("B", 10, "A"), task("Z", 1, "B", "C2", "S")),
        *(task("C1", 4, "A"), task("C2", 4, "C1")),
        *(task("S"), task("D", 3, parent="S"), task("E", 7)),
    )
    assert near_paths(scheduled(*tasks)) == [
        NearPath(("A", "B", "Z"), 0),
        NearPath(("C1", "C2"), 2, leaves="A", joins="Z"),
        NearPath(("E",), 5),
        NearPath(("D",), 8, joins="Z"),
    ]


def test_only_work_that_leads_to_the_gate_is_on_its_paths():
    assert near_paths(scheduled(*GATES), "DVT") == [
        NearPath(("A", "DVT"), 0),
        NearPath(("B",), 2, joins="DVT"),
    ]


def test_an_equally_long_path_comes_next_with_no_float():
    paths = near_paths(scheduled(task("A", 10), task("B", 10), task("Z", 2, "A", "B")), limit=2)
    assert [(path.tasks, path.float_days) for path in paths] == [(("A", "Z"), 0), (("B",), 0)]


@pytest.mark.parametrize("pins_hold", [True, False])
def test_every_unfinished_task_is_on_exactly_one_path(pins_hold):
    for seed in range(100):
        plan, status, _ = random_case(seed)
        schedule = schedule_plan(plan, status, pins_hold=pins_hold)
        listed = [name for path in near_paths(schedule, limit=1000) for name in path.tasks]
        assert sorted(listed) == sorted(t.id for t in plan.tasks if t.estimate and not t.finished), seed
