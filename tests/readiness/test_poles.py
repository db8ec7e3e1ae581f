import pytest

from npi.model.diagnostics import InputError
from npi.readiness import poles
from npi.readiness.goals import main_phase
from npi.readiness.poles import cutting_plan, decouplings, long_poles
from npi.schedule.cpm.schedule import Schedule
from tests.readiness.assessed import assessed, gated
from tests.schedule.random_programs import EVERYTHING, FACTORY, STATUS, random_tasks, task


def steps(assessment, percent=50, phase=None):
    return [
        ("+".join(t.id for t in s.tasks), s.gain_days) for s in cutting_plan(assessment, phase, percent).steps
    ]


def test_rework_and_reviews_are_poles_of_their_gate():
    found = long_poles(gated(states={"xid": "failed"}), "dvt")
    assert [(p.task.id, p.drag_days) for p in found.poles] == [
        ("burnin", 5),
        ("criterion:xid", 4),
        ("signoff:ads:dvt", 2),
    ]


def test_an_owners_drag_is_joint_and_not_a_sum():
    tasks = task("A", 10, owner="lab"), task("B", 10, owner="lab"), task("C", 4), task("Z", 2, "A", "B", "C")
    found = long_poles(assessed(*tasks), None)
    assert [pole.task.id for pole in found.poles] == ["Z"]
    assert [(each.name, each.drag_days) for each in found.owners] == [("lab", 6), (None, 2)]


def test_an_axis_drags_by_all_its_work_and_rework():
    found = long_poles(gated(states={"xid": "failed"}), "pvt")
    assert {each.name: each.drag_days for each in found.axes} == {"hardware": 9, "workloads": 3, None: 2}


def test_the_main_date_is_the_finish_when_no_work_leads_to_a_gate():
    assert (main_phase(assessed(task("A", 1))), main_phase(gated())) == (None, "pvt")


def test_tied_poles_are_named_as_a_pair():
    assert steps(assessed(task("A", 10), task("B", 10), task("Z", 2, "A", "B"))) == [("A+B", 5), ("Z", 1)]


def test_nearly_tied_poles_are_cut_together():
    assert steps(assessed(task("A", 10), task("B", 9.5), task("Z", 2, "A", "B")))[0] == ("A+B", 5)


def test_the_next_pole_is_found_after_recomputing():
    assert steps(assessed(task("A", 10), task("B", 7), task("Z", 2, "A", "B"))) == [
        ("A", 3),
        ("B", 2),
        ("Z", 1),
    ]


def test_tied_chains_are_cut_at_their_longest_tasks():
    tasks = task("a1", 8), task("a2", 2, "a1"), task("b1", 4), task("b2", 6, "b1")
    assert steps(assessed(*tasks))[0] == ("a1+b2", 3)


def test_a_cut_that_gains_nothing_or_delays_is_never_planned():
    assert steps(assessed(task("A", 10), task("B", 4, "A FF"), task("C", 10, "B SS"))) == [("A", 5), ("C", 5)]


def test_the_plan_says_where_returns_diminish():
    chain = assessed(task("A", 40), task("B", 20, "A"), task("C", 4, "B"), task("D", 2, "C"))
    assert cutting_plan(chain, None).diminishes_after == 2
    assert cutting_plan(chain, None, most_steps=2).diminishes_after is None


@pytest.mark.parametrize("wrong", [(0, 5), (101, 5), (float("nan"), 5), (25, 0)])
def test_an_impossible_cut_is_refused(wrong):
    with pytest.raises(InputError):
        cutting_plan(gated(), None, *wrong)


def test_each_steps_date_equals_recomputation():
    taken = 0
    for seed in range(25):
        assessment = assessed(*random_tasks(seed, EVERYTHING), on=STATUS, calendars={"factory": FACTORY})
        schedule, durations = assessment.schedule, assessment.schedule.durations.copy()
        for step in cutting_plan(assessment, None, 50).steps:
            durations[[schedule.position(each.id) for each in step.tasks]] //= 2
            after = Schedule(schedule.passes, durations).finish
            assert (step.date, step.total_days) == (after, schedule.days_between(after, schedule.finish)), (
                seed
            )
            taken += 1
    assert taken > 25


def links(assessment, phase=None):
    return {
        (each.link.predecessor, each.successor.id): each.gain_days
        for each in decouplings(assessment, phase).links
    }


def test_removing_a_link_gains_only_up_to_the_work_that_it_frees():
    assert links(assessed(task("A", 10), task("B", 3, "A"), task("C", 4, "B"))) == {
        ("A", "B"): 7,
        ("B", "C"): 4,
    }


def test_a_wait_for_a_gate_can_be_removed_but_the_gates_own_links_cannot():
    assert links(gated(), "pvt") == {("gate:dvt", "ramp"): 3}


def test_links_that_were_not_tried_are_counted(monkeypatch):
    monkeypatch.setattr(poles, "MAX_LINKS_TRIED", 1)
    found = decouplings(assessed(task("A", 2), task("B", 9, "A"), task("C", 4, "B")), None)
    assert ([each.successor.id for each in found.links], found.untried) == (["C"], 1)


def test_every_links_gain_equals_the_plan_without_it():
    for seed in range(12):
        tasks, settings = random_tasks(seed, EVERYTHING), {"on": STATUS, "calendars": {"factory": FACTORY}}
        whole, expected = assessed(*tasks, **settings), {}
        for n, each in enumerate(tasks):
            for link in each["after"]:
                freed = each | {"after": [other for other in each["after"] if other != link]}
                finish = assessed(*tasks[:n], freed, *tasks[n + 1 :], **settings).schedule.finish
                if (gain := whole.schedule.days_between(finish, whole.schedule.finish)) > 0:
                    expected[link.split()[0], each["id"]] = gain
        assert links(whole) == expected, seed


def test_a_link_off_the_critical_path_can_gain_through_a_summarys_percent_lag():
    inside = task("a", 2, "X", parent="S"), task("b", 8, "X", parent="S")
    # Without its link, `a` starts S four days sooner. So S is 12 days long, and leads Z by 6 and not 4.
    found = links(assessed(task("X", 4), {"id": "S"}, *inside, task("Z", 20, "S -50%")))
    assert found["X", "a"] == 2
