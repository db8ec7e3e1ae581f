import random

import numpy as np
import pytest
from pytest import approx

from npi.model.program.buffer import RiskSettings
from npi.model.registers.risks import Risk
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.risk.simulation import simulate
from tests.schedule.random_programs import EVERYTHING, STATUS, program, random_program, task

CERTAIN = RiskSettings(best_percent=100, worst_percent=100)


def risk(name, on, probability="100%", impact="15d", **more):
    return Risk(id=name, task=on, probability=probability, impact=impact, **more)


def run(tasks, *risks, status=None, settings=CERTAIN, runs=1000, **options):
    schedule = schedule_plan(program(*tasks), status, pins_hold=False)
    return simulate(schedule, settings, runs=runs, risks=risks, **options)


def days(simulation, percent=80):
    return simulation.spreads[None].days(percent)


def test_a_40_percent_risk_of_15_days_on_20_gives_p50_20_and_p80_35():
    ran = run([task("layout", 20)], risk("respin", "layout", "40%"), rank=True)
    assert (ran.spreads[None].schedule.duration_days, days(ran, 50), days(ran, 80)) == (20, 20, 35)
    assert (ran.ranking[0].p80_days, ran.ranking[0].mean_days) == (15, approx(6, abs=0.6))


def test_risks_strike_at_their_odds_and_independently():
    risks = [risk("a", "t", 0.3, "1d"), risk("b", "t", 0.5, "2d"), risk("never", "t", 0, "9d")]
    _, counts = np.unique(run([task("t", 1)], *risks, runs=40_000).spreads[None].walls, return_counts=True)
    assert counts / 40_000 == approx([0.35, 0.15, 0.35, 0.15], abs=0.01)


MILESTONE = {"id": "m", "kind": "milestone"}
DATED = {"constraint": {"type": "finish_no_earlier_than", "date": "2027-03-12"}}


@pytest.mark.parametrize(
    ("tasks", "on", "impact", "expected"),
    [
        ([task("a", 5), MILESTONE | {"after": ["a"]}, task("b", 2, after=["m SS"])], "m", "15d", 22),
        ([MILESTONE | DATED], "m", "3d", 13),
        ([{"id": "m", "kind": "delivery", "promised": "2027-03-12"}, task("b", 2, after=["m"])], "m", 3, 15),
        (
            [{"id": "s"}, task("a", 2, parent="s"), task("b", 3, parent="s"), task("c", 1, after=["s"])],
            "s",
            4,
            8,
        ),
        ([task("a", 5)], "a", "2ew", 15),
        ([task("soak", "4ed")], "soak", "5d", 9),
        ([task("a", 5), task("b", 30)], "a", "15d", 30),
    ],
)
def test_it_delays_milestones_summaries_and_elapsed_tasks(tasks, on, impact, expected):
    assert days(run(tasks, risk("r", on, impact=impact))) == expected


@pytest.mark.parametrize(
    ("progress", "state", "added"),
    [
        ({"actual_start": "2027-03-01", "remaining": "1d"}, "open", 15),
        ({"actual_start": "2027-03-01", "remaining": "0d"}, "open", 15),
        ({"actual_start": "2027-03-01", "actual_finish": "2027-03-05"}, "open", 0),
        ({"active": False}, "open", 0),
        ({}, "retired", 0),
        ({}, "occurred", 0),
    ],
)
def test_it_is_drawn_while_it_is_open_and_its_task_is_unfinished(progress, state, added):
    tasks = [task("a", 20, **progress), task("b", 1, after=["a"])]
    late = risk("r", "a", state=state, retire_by="2027-03-02")
    assert days(run(tasks, late, status=STATUS)) - days(run(tasks, status=STATUS)) == added


def test_one_risk_changes_no_other_draw():
    tasks, ranges = [task("a", 9), task("b", 8), task("idle", 1)], RiskSettings()
    first, second, harmless = risk("x", "a", 0.3), risk("y", "b", 0.6), risk("z", "idle", 0.5, "1h")

    def walls(*risks):
        return run(tasks, *risks, settings=ranges, runs=3000).spreads[None].walls.tolist()

    assert walls(harmless) == walls() != walls(first)
    assert walls(harmless, second, first) == walls(first, second)


@pytest.mark.parametrize("seed", range(12))
def test_each_gain_is_what_simulating_without_that_risk_gives(seed):
    chance = random.Random(seed)
    schedule = schedule_plan(random_program(seed, EVERYTHING), STATUS if seed % 2 else None, pins_hold=False)
    ids = [each.id for each in schedule.tasks]
    risks = [risk(f"r{n}", chance.choice(ids), chance.random(), chance.randint(1, 9)) for n in range(8)]

    def figures(risks, rank=False):
        ran = simulate(schedule, RiskSettings(), runs=100, seed=seed, risks=risks, rank=rank)
        walls = ran.spreads[None].walls
        mean = schedule.calendar.work_between(walls * 0 + schedule.network.start, walls).mean()
        return ran, np.array([days(ran), mean / schedule.network.plan.minutes_per_day])

    ran, with_all = figures(risks, rank=True)
    for gain in ran.ranking:
        _, without = figures([each for each in risks if each is not gain.risk])
        assert [gain.p80_days, gain.mean_days] == approx(with_all - without, abs=1e-3)
    ranks = [(each.p80_days, each.mean_days) for each in ran.ranking]
    assert ranks and ranks == sorted(ranks, reverse=True)
