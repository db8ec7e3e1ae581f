import numpy as np
import pytest

from npi.schedule.batch.forward import Runs
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.drag import drag_days
from npi.schedule.drag.longest_paths import is_additive
from tests.schedule.random_programs import (
    EVERYTHING,
    FACTORY,
    STATUS,
    program,
    random_program,
    random_tasks,
    task,
)

MIXES = [
    (),
    ("links",),
    ("links", "floors", "progress"),
    ("links", "summaries"),
    ("links", "calendars"),
    ("links", "percent", "summaries"),
    ("links", "pins", "floors"),
    EVERYTHING,
]


def drag(*tasks, to=None, status=None):
    schedule = schedule_plan(program(*tasks), status)
    return {each.id: days for each, days in zip(schedule.tasks, drag_days(schedule, to), strict=True)}


def test_drag_is_limited_by_parallel_work():
    assert drag(task("A", 10), task("B", 7), task("Z", 2, "A", "B")) == {"A": 3, "B": 0, "Z": 2}


def test_tied_tasks_have_no_drag():
    assert drag(task("A", 10), task("B", 10), task("Z", 2, "A", "B")) == {"A": 0, "B": 0, "Z": 2}


def test_a_task_that_holds_another_by_its_start_has_no_drag():
    assert drag(task("A", 10), task("B", 12, "A SS+3d")) == {"A": 0, "B": 5}


def test_shortening_a_task_held_by_its_finish_can_delay_the_plan():
    assert drag(task("A", 10), task("B", 4, "A FF"), task("C", 10, "B SS"))["B"] == -4


def test_a_task_with_float_can_have_negative_drag():
    # C runs from day 6 to 8. With B empty it runs from 10 to 12, a day past D.
    assert drag(task("A", 10), task("B", 4, "A FF"), task("C", 2, "B SS"), task("D", 11))["B"] == -1


def test_drag_to_a_milestone_ignores_work_that_does_not_lead_there():
    tasks = task("A", 5), task("B", 3), task("DVT", 0, "A", "B"), task("C", 20)
    assert drag(*tasks, to="DVT") == {"A": 2, "B": 0, "DVT": 0, "C": 0}


def test_only_remaining_work_drags():
    done = task("A", 5, actual_start="2027-03-01", actual_finish="2027-03-05")
    begun = task("B", 10, "A", actual_start="2027-03-08", remaining="3d")
    assert drag(done, begun, status=STATUS) == {"A": 0, "B": 3}


def test_a_percent_lag_shrinks_with_its_task():
    assert drag(task("A", 10), task("B", 2, "A FS+50%"))["A"] == 15


def test_an_empty_plan_has_no_drag():
    assert drag() == {}


def finish(schedule, to):
    return schedule.finish_wall if to is None else schedule.dates.early_finish[schedule.position(to)]


@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_drag_equals_recomputation(features):
    found, methods = [], set()
    for seed in range(40):
        status = STATUS if "progress" in features and seed % 3 else None
        schedule = schedule_plan(random_program(seed, features), status, pins_hold=seed % 4 > 0)
        to = None if seed % 2 else schedule.tasks[-1 - seed % 5].id
        expected = []
        for n in range(len(schedule.tasks)):
            durations = schedule.durations.copy()
            durations[n] *= schedule.network.nodes.done[n]
            emptied = Schedule(schedule.passes, durations)
            expected.append(schedule.calendar.work_between(finish(emptied, to), finish(schedule, to)) / 480)
        assert drag_days(schedule, to).tolist() == expected, seed
        found += expected
        methods.add(is_additive(schedule.network))
    assert max(found) > 0
    assert (min(found) < 0) == ("links" in features)
    assert (True in methods) or features not in MIXES[:3]


def test_drag_equals_the_plan_edited_by_hand():
    for seed in range(15):
        tasks = random_tasks(seed, ("links", "calendars", "summaries", "percent", "floors"))
        schedule = schedule_plan(program(*tasks, calendars={"factory": FACTORY}))
        for n, days in enumerate(drag_days(schedule)):
            if estimate := tasks[n].get("estimate"):
                edited = [*tasks[:n], tasks[n] | {"estimate": "0" + estimate[1:]}, *tasks[n + 1 :]]
                after = schedule_plan(program(*edited, calendars={"factory": FACTORY}))
                assert schedule.days_between(after.finish, schedule.finish) == days, (seed, n)


@pytest.mark.parametrize("features", MIXES[2:], ids="+".join)
def test_many_runs_at_once_give_the_dates_of_the_forward_pass(features):
    for seed in range(15):
        schedule = schedule_plan(random_program(seed, features), STATUS if seed % 2 else None)
        runs = Runs(schedule.network)
        tenths = np.random.default_rng(seed).integers(0, 30, (len(schedule.durations), 9))
        durations = schedule.durations[:, None] * tenths // 10
        finishes = runs.forward(durations[runs.layout.order]).finish[runs.layout.row]
        by_level = Passes(schedule.network)
        by_level._forward._narrow = False
        for column, lengths in zip(finishes.T, durations.T, strict=True):
            assert column.tolist() == by_level.forward(lengths.copy()).finish.tolist(), seed
            # Node by node, a milestone may get another tick for the same instant.
            by_node = schedule.passes.forward(lengths.copy()).finish
            assert schedule.network.walls(column).tolist() == schedule.network.walls(by_node).tolist(), seed


def test_a_wide_plan_is_laid_out_in_several_steps_without_losing_an_edge():
    roots = [task(f"r{n}", n % 17 + 1) for n in range(300)]
    joins = [task(f"j{n}", f"{n % 5}ed", *(f"r{k}" for k in range(n, n + n % 7 + 1))) for n in range(290)]
    schedule = schedule_plan(program(*roots, *joins, task("end", 1, *(each["id"] for each in joins))))
    runs = Runs(schedule.network)
    finishes = runs.forward(schedule.durations[runs.layout.order, None]).finish[runs.layout.row, 0]
    assert finishes.tolist() == schedule.early.finish.tolist()
