import random

import pytest

from npi.model.diagnostics import InputError
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import MAX_TASKS, checked_task
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.cpm.sweep import Sweep
from npi.schedule.explain import explain
from npi.schedule.network.compiler import compile_plan
from tests.schedule.plans import SEVEN_DAYS, plan, task
from tests.schedule.random_plans import CALENDARS

DAY = Duration(1)


def large(tasks):
    return schedule_plan(plan().model_copy(update={"tasks": tuple(map(checked_task, tasks))}))


def test_a_chain_of_100_000_tasks_is_one_critical_path():
    schedule = large(
        {"id": str(n), "estimate": DAY, "after": (Link(str(n - 1)),) if n else ()} for n in range(100_000)
    )
    assert schedule.duration_days == len(schedule.path_to()) == schedule.critical.sum() == 100_000


def test_a_link_between_two_large_summaries_adds_edges_rather_than_multiplying_them():
    children = [{"id": f"{top}{n}", "parent": top, "estimate": DAY} for top in "PS" for n in range(5000)]
    schedule = large([{"id": "P"}, {"id": "S", "after": (Link("P"), Link("P", "SS"))}, *children])
    assert (schedule.duration_days, schedule.path_to()) == (2, ["P0", "S0"])
    assert len(schedule.network.edges.source) < 25_000


def test_an_outline_may_be_deeper_than_pythons_stack():
    nested = [{"id": f"s{n + 1}", "parent": f"s{n}", "estimate": DAY} for n in range(1200)]
    schedule = large([{"id": "A", "estimate": DAY}, {"id": "s0", "after": (Link("A"),)}, *nested])
    assert (schedule.duration_days, schedule.free_float_days.max()) == (2, 0)
    assert [cause.task_id for cause in explain(schedule, "s1200").causes] == ["A"]


@pytest.mark.parametrize(("width", "node_by_node"), [(10, True), (400, False)])
def test_many_links_across_calendars_are_carried_a_level_at_a_time(width, node_by_node):
    names = (None, "lab", "factory")
    tasks = [
        task(str(n), 1, *(str(n - width - k) for k in range(3) if n >= width + k), calendar=names[n % 3])
        for n in range(20 * width)
    ]
    network = compile_plan(plan(*tasks, calendars={"lab": SEVEN_DAYS, "factory": SEVEN_DAYS})).network
    assert Sweep(network, network.edges.pushes, backward=False)._is_narrow() == node_by_node


def test_a_plan_past_the_limit_is_refused():
    with pytest.raises(InputError, match="500,001 tasks, and the limit is 500,000"):
        schedule_plan(plan().model_copy(update={"tasks": (task("A", 1),) * (MAX_TASKS + 1)}))


def test_both_sweeps_agree_over_decades_on_several_calendars(monkeypatch):
    """The calendars' tables grow during the pass: forwards, and backwards from a deadline long missed."""
    names, chance = (None, *CALENDARS), random.Random(1)
    tasks = [
        task(
            str(n),
            chance.randint(0, 90),
            *(f"{n - k} {chance.choice(('FS', 'FS', 'SS+3d', 'FF-5eh'))}" for k in (1, 2) if n >= k),
            calendar=chance.choice(names),
            deadline="2027-06-01" if n == 199 else None,
        )
        for n in range(200)
    ]
    timings = []
    for narrow in (True, False):
        monkeypatch.setattr(Sweep, "_is_narrow", lambda sweep, narrow=narrow: narrow)
        schedule = schedule_plan(plan(*tasks, calendars=CALENDARS))
        timings.append([schedule.timing(str(n)) for n in range(200)])
    assert timings[0] == timings[1]
    assert timings[0][0].late_start.year < 2015 and timings[0][-1].early_finish.year > 2040
