"""Server links keep a schedule within the supply, whatever its tasks turn out to take."""

from datetime import datetime, time, timedelta
from random import Random

import numpy as np
import pytest

from npi.model.program.buffer import RiskSettings
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.drag import drag_days
from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.handovers import within_supply
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.queue import queued
from npi.schedule.levelling.variants import unpinned
from npi.schedule.risk.simulation import simulate
from tests.schedule.levelling.checker import faults
from tests.schedule.levelling.plans import delivery, march, random_schedule, scheduled, task


def linked(schedule, *goals):
    found = within_supply(schedule, goals)
    assert not found.unfit
    return found.schedule


def overruns(schedule):
    returns = schedule.network.handovers.returns
    return bool((schedule.early_walls.finish[returns.source] > returns.wall).any())


@pytest.mark.parametrize("seed", range(60))
def test_the_links_give_the_placed_dates_and_pass_an_independent_check(seed):
    schedule = unpinned(random_schedule(seed))
    within = linked(schedule)
    assert list(faults(within, march(8) if seed % 2 else None)) == []
    placed, walls = queued(Problem(schedule), schedule.network.plan.servers, []), schedule.network.walls
    assert (walls(within.early.start) == walls(placed.starts)).all()


def test_no_run_uses_more_servers_than_exist_unless_it_keeps_some_that_must_go_back():
    outcomes = set()
    for seed in range(60):
        within, chance = linked(random_schedule(seed)), np.random.default_rng(seed)
        for _ in range(5):
            factors = chance.uniform(0.3, 2.5, len(within.durations))
            run = Schedule(within.passes, np.ceil(within.durations * factors).astype(np.int64))
            outcomes.add((check_supply(run).state == "exceeded", overruns(run)))
    assert outcomes == {(False, False), (False, True), (True, True)}


def test_a_simulation_counts_the_runs_that_keep_servers_past_a_fall_in_supply():
    def share(last_day):
        work = task("A", "5d", 16, range=["5d", "15d"])
        within = linked(scheduled(work, servers=[delivery(1, 16), delivery(last_day + 1, 4)]))
        return simulate(within, RiskSettings()).over_supply

    assert share(19) == 0
    assert share(12) == pytest.approx(0.25, abs=0.04)  # the last half of a triangle's base


def test_runs_wait_for_servers_even_where_the_planned_dates_do_not():
    tasks = task("A", "5d", 16, range=["5d", "9d"]), task("prepare", "5d"), task("B", "5d", 16, "prepare")
    schedule = scheduled(*tasks, servers=16)
    within, certain = linked(schedule), RiskSettings(best_percent=100, worst_percent=100)
    assert within.finish == schedule.finish
    assert simulate(schedule, certain).spreads[None].days(80) == 10
    assert simulate(within, certain).spreads[None].days(80) > 12


def test_two_chains_that_each_have_their_servers_are_not_tied_together():
    tasks = [task("A1", "3d", 8), task("x", "3d", 0, "A1"), task("A2", "5d", 8, "x")]
    tasks += [task("B1", "4d", 8), task("y", "1d", 0, "B1"), task("B2", "2d", 8, "y")]
    within = linked(scheduled(*tasks, servers=16))
    links = within.network.handovers.links
    assert {
        (tasks[a]["id"][0], tasks[b]["id"][0]) for a, b in zip(links.source, links.target, strict=True)
    } <= {
        ("A", "A"),
        ("B", "B"),
    }


def test_the_path_and_drag_run_through_a_wait_for_servers():
    schedule = scheduled(task("A", "5d", 48), task("B", "3d", 48), task("C", "6d"))
    within = linked(schedule)
    assert (schedule.path_to(), within.path_to()) == (["C"], ["A", "B"])
    assert drag_days(within).tolist() == [2, 2, 0]


def test_a_task_that_waits_for_anothers_servers_is_not_also_tied_to_a_delivery():
    supply = [delivery(1, 16), delivery(8, 24)]
    within = linked(scheduled(task("A", "10d", 16), task("B", "3d", 16), servers=supply))
    assert drag_days(within).tolist() == [10, 3]


def test_a_task_may_take_the_servers_of_its_own_successor():
    tasks = task("wait", "6d"), task("A", "2d", 16, "wait"), task("B", "2d", 16, "A SS-5d")
    within = linked(scheduled(*tasks, servers=16))
    assert (within.start_of("B").date(), within.start_of("A").date()) == (march(2), march(9))
    assert within.network.handovers.returns.source.tolist() == [2]


def test_a_task_that_needs_loaned_servers_goes_before_they_are_returned():
    tasks = task("long", "8d", 8), task("after", "9d", 0, "long"), task("big", "5d", 16)
    within = linked(scheduled(*tasks, servers=[delivery(1, 16), delivery(8, 8)]))
    assert (within.start_of("big").date(), within.start_of("long").date()) == (march(1), march(8))


def test_a_task_with_no_room_is_named_with_the_reason():
    tasks = task("A", "5d", 40), task("B", "9d", 12), task("C", "1d", {"gpu": 1})
    assert within_supply(scheduled(*tasks, servers=[delivery(1, 12), delivery(8, 4)]), []).unfit == {
        "A": '"A" needs 40 servers, but there are never more than 12',
        "B": '"B" needs 12 servers, but no room was found for it before the supply falls',
        "C": '"C" needs 1 "gpu" server, but there are none',
    }


def _plan_to_follow(seed, updates):
    chance, tasks = Random(seed), []
    for number in range(14):
        earlier = chance.sample([each["id"] for each in tasks], min(number, chance.randint(0, 2)))
        links = [name + chance.choice(["", "", "", " FS+1d", " SS+2d"]) for name in earlier]
        estimate, priority = chance.choice(["1d", "2d", "4h", "5d", "8d", "3ed"]), chance.choice([100, 500])
        tasks.append(task(f"t{number}", estimate, chance.choice([0, 3, 4, 8]), *links, priority=priority))
    supply = [delivery(1, chance.choice([4, 8])), delivery(chance.randint(5, 25), chance.choice([8, 11]))]
    return scheduled(*tasks, servers=supply, status=march(1), updates=updates)


@pytest.mark.parametrize("updates", [None, "weekly"])
@pytest.mark.parametrize("seed", range(12))
def test_a_plan_that_goes_as_forecast_keeps_every_date_from_day_to_day(seed, updates):
    schedule = _plan_to_follow(seed, updates)
    plan, first = schedule.network.plan, linked(schedule, "t9")

    def as_of(each, today):
        start, finish = first.start_of(each.id), first.finish_of(each.id)
        now = datetime.combine(today, time(8))
        actuals = {
            "actual_start": start if start < now else None,
            "actual_finish": finish if finish <= now else None,
        }
        return each.model_copy(update=actuals)

    for today in (march(1) + timedelta(days=days) for days in range(1, 60, 2)):
        reported = today - timedelta(days=today.weekday() if updates else 0)
        tasks = tuple(as_of(each, reported) for each in plan.tasks)
        later = schedule_plan(plan.model_copy(update={"tasks": tasks}), today, pins_hold=False)
        assert linked(later, "t9").early_dates.finish.tolist() == first.early_dates.finish.tolist(), today


def test_a_patched_schedule_has_the_links_of_a_fresh_one():
    schedule = scheduled(task("A", "5d", 48), task("B", "5d", 48), task("C", "5d", 48))
    plan, paths = schedule.network.plan, []
    for change in ({}, {"notes": "x"}, {"priority": 900}, {"servers": 16}, {"servers": 48}, {"priority": 1}):
        plan = plan.model_copy(update={"tasks": (*plan.tasks[:2], plan.tasks[2].model_copy(update=change))})
        schedule = schedule_plan(plan, like=schedule)
        within = linked(schedule)
        assert within.path_to() == linked(schedule_plan(plan)).path_to()
        assert within.tasks == plan.tasks
        paths.append("".join(within.path_to()))
    assert paths == ["ABC", "ABC", "CAB", "AB", "CAB", "ABC"]
