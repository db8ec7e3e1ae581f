import random

import numpy as np
import pytest

from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import Duration
from npi.model.plan.worktime import WorkTime, wall_minutes
from npi.schedule.calendars import conversion
from npi.schedule.calendars.stack import CalendarStack
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.cpm.sweep import Sweep
from tests.schedule.random_plans import CALENDARS, OFFICE, START, random_case
from tests.schedule.reference import Reference

PLANS = 300


@pytest.fixture(params=["node by node", "level by level"])
def first_seed(request, monkeypatch):
    """Each way of running a pass gets plans of its own."""
    narrow = request.param == "node by node"
    monkeypatch.setattr(Sweep, "_is_narrow", lambda sweep: narrow)
    return PLANS * narrow


def differences(seed):
    plan, status, pins_hold = random_case(seed)
    schedule, reference = schedule_plan(plan, status, pins_hold=pins_hold), Reference(plan, status, pins_hold)
    for task in plan.tasks:
        timing, clock = schedule.timing(task.id), reference.clock(task)
        if task not in reference.leaves:
            leaves = [schedule.timing(leaf.id) for leaf in reference.leaves_of(task)]
            rolled_up = {"early_start": min, "early_finish": max, "late_start": min, "late_finish": max}
            found = {
                name: getattr(timing, name) != pick(getattr(leaf, name) for leaf in leaves)
                for name, pick in rolled_up.items()
            }
        else:
            late = reference.late_finish(task.id)
            start = timing.early_start if task.actual_start else clock.add(late, -reference.late_length(task))
            found = {
                "early start": clock.between(timing.early_start, reference.early_start(task)),
                "early finish": clock.between(timing.early_finish, reference.early_finish(task)),
                "late start": clock.between(timing.late_start, start),
                "late finish": clock.between(timing.late_finish, late),
                "total float": timing.total_float_days * 8 - reference.total_float(task),
                "free float": timing.free_float_days * 8 - reference.free_float(task),
                "critical": timing.critical != (not task.actual_finish and reference.total_float(task) <= 0),
            }
        yield from ((seed, task.id, name, hours) for name, hours in found.items() if hours)


def test_dates_and_float_equal_those_of_a_slow_reference(first_seed):
    assert [each for seed in range(first_seed, first_seed + PLANS) for each in differences(seed)] == []


def test_so_do_they_where_every_link_has_calendars_of_its_own(first_seed, monkeypatch):
    monkeypatch.setattr(conversion, "_MAX_ROUTES", 0)
    assert [each for seed in range(first_seed, first_seed + 40) for each in differences(seed)] == []


def test_a_stack_of_calendars_converts_as_each_does_also_far_beyond_their_tables():
    def calendars():
        return [WorkTime(Calendar(**each), START) for each in (OFFICE, *CALENDARS.values())]

    stack, each, chance = CalendarStack(calendars()), calendars(), np.random.default_rng(1)
    for days in (9, 900, 9000, 9):
        walls = wall_minutes(START) + 30 * chance.integers(-48 * days, 48 * days, 500)
        numbers = chance.integers(0, len(each), 500)
        ticks = [each[number].tick(wall) for number, wall in zip(numbers, walls.tolist(), strict=True)]
        assert stack.walls(np.array(ticks), numbers).tolist() == [
            each[number].wall(tick) for number, tick in zip(numbers, ticks, strict=True)
        ]
        assert stack.ticks(walls, numbers).tolist() == ticks


def test_a_link_drives_exactly_if_it_asks_for_the_start_that_its_task_has():
    judged = 0
    for seed in range(200):
        plan, status, _ = random_case(seed)
        schedule, reference = schedule_plan(plan, status, pins_hold=False), Reference(plan, status, False)
        links = [(task, link) for task in plan.tasks for link in task.after]
        for (task, link), driving in zip(links, schedule.driving.declared, strict=True):
            if task in reference.leaves and task.estimate.amount and not task.actual_start:
                spare = reference.clock(task).between(
                    reference.asks(task, task, link), reference.early_start(task)
                )
                assert driving == (spare == 0), (seed, task.id, link)
                judged += 1
    assert judged > 500


def test_recomputing_with_other_durations_equals_compiling_them(first_seed):
    for seed in range(first_seed, first_seed + 100):
        plan, _, pins_hold = random_case(seed)
        first, chance = schedule_plan(plan, pins_hold=pins_hold), random.Random(seed)
        durations, tasks = first.durations.copy(), list(plan.tasks)
        for number, task in enumerate(tasks):
            if task.estimate and not (task.actual_start or task.manual):
                durations[number] = minutes = chance.choice((0, 90, 480, 2000))
                tasks[number] = task.model_copy(
                    update={"estimate": Duration(minutes, "m", task.estimate.elapsed)}
                )
        compiled = schedule_plan(plan.model_copy(update={"tasks": tuple(tasks)}), pins_hold=pins_hold)
        recomputed = Schedule(first.passes, durations)
        assert [recomputed.timing(t.id)[1:] for t in tasks] == [compiled.timing(t.id)[1:] for t in tasks], (
            seed
        )
