from datetime import date

import pytest

from npi.model.diagnostics import InputError
from npi.model.plan.scenarios import Scenario
from npi.readiness.what_if.apply import apply_scenario
from npi.readiness.what_if.impact import impact
from tests.readiness.assessed import assessed, gated
from tests.schedule.random_programs import EVERYTHING, FACTORY, STATUS, random_tasks, task

PLAN = task("A", 10), task("B", 7), task("Z", 2, "A", "B")


def suppose(assessment, **changes):
    return impact(assessment, Scenario.model_validate(changes))


def moves(assessment, **changes):
    return {move.after.phase: move.days for move in suppose(assessment, **changes).moves}


def test_a_delay_within_float_does_not_matter():
    found = suppose(assessed(*PLAN), late={"B": "2d"})
    assert (found.matters, found.delays[0].absorbed_days) == (False, 2)


def test_a_delay_beyond_float_moves_the_date_by_the_rest():
    found = suppose(assessed(*PLAN), late={"B": "4d"})
    assert (found.matters, found.delays[0].absorbed_days, found.main.days) == (True, 3, 1)


def test_a_delay_can_move_one_gate_and_not_the_next():
    program = gated(task("tooling", 12, phase="pvt"))
    assert moves(program, late={"burnin": "2d"}) == {"dvt": 2, "pvt": 0, None: 0}


def test_a_late_task_finishes_exactly_that_much_later_however_it_is_placed():
    tried = 0
    for seed in range(25):
        plan = assessed(
            *random_tasks(seed, EVERYTHING, 8),
            on=STATUS if seed % 2 else None,
            calendars={"factory": FACTORY},
        )
        for timing in (plan.schedule.timing(each.id) for each in plan.program.tasks):
            if not (timing.summary or timing.done or timing.task.calendar):
                late = apply_scenario(plan, Scenario(late={timing.task.id: "4d"})).schedule.timing(
                    timing.task.id
                )
                assert plan.schedule.days_between(timing.early_finish, late.early_finish) == 4, (seed, timing)
                tried += 1
    assert tried > 100


def test_a_later_change_replaces_an_earlier_one_to_the_same_thing():
    first = Scenario.model_validate(
        {"late": {"A": 1, "B": 2}, "link": {"Z": ["A", "B"]}, "unlink": {"B": "A"}}
    )
    second = Scenario.model_validate({"drop": "A", "link": {"B": "A SS"}, "unlink": {"Z": ["A", "C"]}})
    assert first.with_changes(second).changes == [
        "B is 2d late",
        "B waits for A SS",
        "Z waits for B",
        "Z does not wait for C",
        "A is dropped",
    ]


def test_a_review_can_be_late():
    assert moves(gated(), late={"signoff:ads:dvt": "3d"})["pvt"] == 3


def test_a_new_estimate_also_moves_stated_remaining_time():
    begun = assessed(task("A", 10, actual_start="2027-03-01", remaining="3d"), on=STATUS)
    assert moves(begun, estimates={"A": "14d"}) == {None: 4}


def test_links_can_be_added_changed_and_removed():
    plan = assessed(*PLAN)
    assert moves(plan, link={"B": "A"}) == {None: 7}
    assert moves(plan, link={"Z": "A FS+1d"}) == {None: 1}
    assert moves(plan, unlink={"Z": "A"}) == {None: -2}


def test_the_work_around_a_dropped_task_keeps_its_order():
    chain = assessed(task("A", 5), task("B", 3, "A"), task("C", 2, "B"), task("D", 4, "C"))
    assert moves(chain, drop=["B", "C"]) == {None: -5}


def test_a_dropped_summary_takes_its_tasks_and_passes_on_its_links():
    tasks = task("A", 5), {"id": "S", "after": ["A"]}, task("s1", 3, parent="S"), task("Z", 1, "S")
    assert moves(assessed(*tasks), drop="S") == {None: -3}


def test_a_failing_criterion_costs_its_rework():
    assert moves(gated(), fail="xid") == {"dvt": 4, "pvt": 4, None: 4}


def test_a_failure_with_no_rework_estimate_matters_though_no_date_moves():
    found = suppose(gated(rework=None), fail="xid")
    assert (found.main.days, found.matters, bool(found.main.after.unestimated_reasons)) == (0, True, True)


def test_a_change_of_servers_is_compared_on_levelled_dates():
    supply = [{"from": "2027-03-01", "count": 64}]
    plan = assessed(task("A", 5, servers=48), task("B", 5, servers=48), servers=supply)
    found = suppose(plan, servers=[{"from": "2027-03-01", "count": 96}])
    assert (found.levelled, found.main.before.date.date(), found.main.days) == (True, date(2027, 3, 12), -5)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"late": {"burnn": "1d"}}, 'Did you mean "burnin"'),
        ({"late": {"done": "1d"}}, "has finished"),
        ({"drop": "done"}, "has finished"),
        ({"estimates": {"S": "1d"}}, "is a summary"),
        ({"late": {"ramp": "1d"}, "drop": "ramp"}, "two ways"),
        ({"unlink": {"ramp": "burnin"}}, "has no link"),
        ({"link": {"ramp": "nothing"}}, 'no task "nothing"'),
        ({"link": {"ramp": "off"}}, "is inactive"),
        ({"unlink": {"s": "done"}}, 'Its summary "S" has that link'),
        ({"link": {"burnin": "ramp"}}, "circle"),
        ({"fail": "xdi"}, 'Did you mean "xid"'),
        ({"servers": [{"from": "2027-03-01", "count": 1, "pool": "gpu"}]}, "no pool"),
    ],
)
def test_a_change_that_does_not_fit_the_plan_is_explained(changes, said):
    program = gated(
        task("done", 1, actual_finish="2027-03-01"),
        {"id": "S", "after": ["done"]},
        task("s", 1, parent="S"),
        task("off", 1, active=False),
    )
    with pytest.raises(InputError, match=said):
        suppose(program, **changes)


def test_a_link_from_a_tasks_start_does_not_use_up_the_float_of_its_finish():
    plan = assessed(task("A", 4), task("B", 10, "A SS+1d"), task("Z", 1, "A", "B"))
    found = suppose(plan, late={"A": "9d"})
    assert (found.delays[0].float_days, found.delays[0].absorbed_days, found.main.days) == (7, 7, 2)


def test_a_gate_that_waits_only_for_a_tasks_start_gives_its_finish_no_limit():
    found = suppose(gated(task("A", 2), task("B", 20, "A SS", phase="pvt")), late={"A": "30d"})
    assert (found.delays[0].float_days, found.main.days) == (None, 0)


def test_a_late_task_still_follows_a_predecessor_that_is_cut_in_the_same_scenario():
    plan = assessed(task("A", 10), task("C", 1), task("B", 3, "A", "C FF"))
    assert moves(plan, late={"B": "2d"}, estimates={"A": "5d"}) == {None: -3}


def test_servers_can_be_supposed_for_a_plan_that_never_fits_its_own():
    plan = assessed(
        task("A", 5, servers=48), task("B", 5, servers=48), servers=[{"from": "2027-03-01", "count": 16}]
    )
    found = suppose(plan, servers=[{"from": "2027-03-01", "count": 64}])
    assert (found.main.after.date.date(), found.main.after.unestimated_reasons) == (date(2027, 3, 12), ())
    assert found.main.before.unfit_reasons == (found.unfit, found.unfit.replace('"A"', '"B"'))
    assert '"A" needs 48 servers' in found.unfit
