import math
from datetime import date

import numpy as np
import pytest
from pytest import approx

from npi.model.diagnostics import InputError
from npi.model.program.buffer import RiskSettings
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.risk.simulation import simulate
from tests.schedule.random_programs import EVERYTHING, STATUS, program, random_program, task

CERTAIN = RiskSettings(best_percent=100, worst_percent=100)


def run(*tasks, status=None, runs=20_000, seed=0, goal=None, **settings):
    schedule = schedule_plan(program(*tasks), status, pins_hold=False)
    return simulate(schedule, RiskSettings(**settings), runs=runs, seed=seed, goal=goal)


def days(simulation, percent):
    return simulation.spreads[None].days(percent)


def test_six_axes_each_on_time_in_half_the_runs_are_all_on_time_in_one_of_64():
    axes = [task(f"axis{n}", 10, range=[5, 15]) for n in range(6)]
    assert run(axes[0]).spreads[None].chance_by(date(2027, 3, 12)) == approx(0.5, abs=0.012)
    together = run(*axes, runs=100_000)
    assert together.spreads[None].chance_by(date(2027, 3, 12)) == approx(0.016, abs=0.0015)
    assert together.criticality == approx([1 / 6] * 6, abs=0.006)


def test_triangular_percentiles_match_the_formula():
    found = run(task("A", 10, range=[8, 20]))
    assert days(found, 50) == approx(20 - math.sqrt(0.5 * 12 * 10), abs=0.08)
    assert days(found, 80) == approx(20 - math.sqrt(0.2 * 12 * 10), abs=0.08)


@pytest.mark.parametrize("estimate", [8, 10, 20])
def test_pert_percentiles_match_numpys_beta(estimate):
    peak = (estimate - 8) / 12
    expected = 8 + 12 * np.random.default_rng(1).beta(1 + 4 * peak, 5 - 4 * peak, 200_000)
    found = run(task("A", estimate, range=[8, 20]), distribution="pert")
    for percent in (5, 50, 80, 95):
        assert days(found, percent) == approx(np.percentile(expected, percent), abs=0.12)


def test_correlation_widens_a_chain_without_changing_any_one_task():
    chain = [task(f"t{n}", 10, *[f"t{n - 1}"] * (n > 0), range=[5, 15]) for n in range(9)]
    one = 5 - math.sqrt(0.2 * 10 * 5)  # how far one task's P80 lies past its estimate
    assert days(run(*chain, correlation=1), 80) == approx(90 + 9 * one, abs=0.5)
    assert days(run(*chain), 80) == approx(90 + 3 * 0.8416 * math.sqrt(25 / 6), abs=0.3)
    assert days(run(chain[0], correlation=0.5), 80) == approx(10 + one, abs=0.07)


def test_the_same_seed_gives_the_same_answer_and_another_does_not():
    tasks = task("A", 10), task("B", 9)
    first, again, other = (run(*tasks, runs=500, seed=seed) for seed in (7, 7, 8))
    assert first.spreads[None].walls.tolist() == again.spreads[None].walls.tolist()
    assert first.criticality.tolist() == again.criticality.tolist()
    assert first.spreads[None].walls.tolist() != other.spreads[None].walls.tolist()


def test_a_task_with_no_range_takes_the_default_and_is_counted():
    found = run(task("A", 10), task("B", 0, "A"), task("C", 2, "B", range=[2, 2]))
    assert found.ranges.assumed.tolist() == [True, False, False]
    assert (days(found, 0), days(found, 100)) == approx((11, 17), abs=0.15)


def test_a_started_tasks_range_shrinks_with_what_is_left_and_finished_work_is_certain():
    done = task("A", 5, range=[1, 50], actual_start="2027-03-01", actual_finish="2027-03-05")
    begun = task("B", 10, "A", range=[5, 20], actual_start="2027-03-08", remaining="2d")
    found = run(done, begun, status=STATUS)
    assert (days(found, 0), days(found, 100)) == approx((7 + 1, 7 + 4), abs=0.1)
    assert found.criticality.tolist() == [0, 1]


def test_a_milestone_with_a_range_is_a_delay_that_may_happen():
    assert days(run(task("respin", 0, range=[0, 10])), 75) == approx(5, abs=0.1)


def test_an_elapsed_range_runs_through_the_weekend():
    assert run(task("soak", "7ed", range=["7ed", "7ed"])).spreads[None].date(50).day == 8


def test_a_range_that_excludes_its_estimate_is_widened_with_a_warning():
    found = run(task("A", 25, range=[20, 8]))
    assert '"A"' in found.ranges.warnings[0].message
    assert days(found, 100) == approx(25, abs=0.05)


def test_a_summary_is_critical_whenever_one_of_its_tasks_is_and_its_own_range_is_refused_aloud():
    found = run({"id": "S", "range": [1, 99]}, task("a", 5, parent="S"), task("b", 5, parent="S"))
    assert found.criticality == approx([1, 0.5, 0.5], abs=0.015)
    assert "summary" in found.ranges.warnings[0].message


def test_sensitivity_is_the_correlation_of_a_duration_with_the_finish():
    found = run(task("A", 20, range=[12, 28]), task("B", 20, "A", range=[14, 26]), task("C", 1))
    assert found.sensitivity == approx([0.8, 0.6, 0], abs=0.015)


def test_criticality_is_to_the_chosen_goal():
    found = run(task("A", 5), task("DVT", 0, "A"), task("C", 20), goal="DVT", runs=50)
    assert found.criticality.tolist() == [1, 1, 0]


def test_a_pinned_date_does_not_hide_the_risk():
    pinned = task("ship", 0, "A", constraint={"type": "must_finish_on", "date": "2027-03-12"})
    found = run(task("A", 10, range=[10, 20]), pinned, goal="ship")
    assert found.spreads["ship"].chance_by(date(2027, 3, 12)) < 0.01


def test_with_no_uncertainty_every_run_is_the_schedule():
    for seed in range(40):
        schedule = schedule_plan(
            random_program(seed, EVERYTHING), STATUS if seed % 2 else None, pins_hold=False
        )
        found = simulate(schedule, CERTAIN, runs=3)
        assert found.spreads[None].days(80) == schedule.duration_days, seed
        assert set(found.criticality) <= {0, 1}


def test_with_no_uncertainty_criticality_is_the_schedules():
    for seed in range(40):
        schedule = schedule_plan(random_program(seed, ()))
        assert simulate(schedule, CERTAIN, runs=1).criticality.tolist() == schedule.critical.tolist(), seed


def test_many_runs_on_several_calendars_stay_exact():
    soak = task("soak", "3ed", "A", range=["3ed", "3ed"])
    found = run(task("A", 4, range=[4, 4]), soak, task("B", 1, "soak", range=[1, 1]))
    assert found.spreads[None].by_day() == {date(2027, 3, 8): 20_000}


def test_progress_is_reported_and_raising_from_it_stops_the_runs():
    told = []

    def stop(done, total):
        told.append((done, total))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(schedule_plan(program(task("A", 1))), CERTAIN, runs=10_000, progress=stop)
    assert told == [(2048, 10_000)]


@pytest.mark.parametrize("wrong", [{"runs": 0}, {"runs": 10**9}, {"seed": -1}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(InputError):
        run(task("A", 1), **wrong)
