import pytest

from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.explain import explain
from tests.schedule.plans import constraint, march, scheduled, task, typed
from tests.schedule.random_plans import random_case


def texts(causes):
    return [cause.text for cause in causes]


def test_it_names_the_link_that_drives_and_what_the_others_have_to_spare():
    found = explain(scheduled(task("A", 3), task("B", 1), task("C", 2, "B", "A FS+2d")), "C")
    assert texts(found.causes) == ['It starts after "A" finishes, Wed 3 Mar 2027 17:00 (FS+2d).']
    assert [(cause.task_id, cause.spare_days) for cause in found.others] == [("B", 4)]
    assert found.path == ("A", "C")


def test_the_caller_chooses_how_tasks_are_named():
    schedule = scheduled(task("A", 1, name="Bring-up"), task("B", 1, "A", name="Burn-in"))
    first, second = (explain(schedule, each, name=lambda other: other.title) for each in "AB")
    assert first.late[0].text.startswith("It leads to Burn-in,")
    assert second.causes[0].text.startswith("It starts after Bring-up finishes")


def test_a_link_between_summaries_is_traced_to_the_task_that_ends_last():
    before = task("P"), task("p1", 1, parent="P"), task("p2", 2, parent="P")
    found = explain(
        scheduled(*before, task("S", None, "P"), task("T", parent="S"), task("c", 1, parent="T")), "c"
    )
    assert texts(found.causes) == [
        'Its summary "S" starts after "P" finishes, Tue 2 Mar 2027 17:00, with "p2" (FS).'
    ]


@pytest.mark.parametrize(
    ("fields", "status", "kinds"),
    [
        ({}, None, ["link"]),
        ({}, march(15), ["status_date"]),
        ({"constraint": constraint("start_no_earlier_than", 10)}, None, ["constraint"]),
        ({"constraint": constraint("start_no_earlier_than", 2)}, None, ["link"]),
        ({"constraint": constraint("finish_no_earlier_than", 10)}, None, ["constraint"]),
        ({"constraint": constraint("finish_no_later_than", 3)}, None, ["constraint"]),
        ({"manual": typed(2)}, None, ["manual"]),
        ({"actual_finish": march(9)}, None, ["actual"]),
        ({"actual_start": march(8), "remaining": "1d"}, march(9), ["actual", "actual", "status_date"]),
    ],
)
def test_it_tells_the_kind_of_cause(fields, status, kinds):
    first = task("A", 5, actual_start=march(1), actual_finish=march(5))
    found = explain(scheduled(first, task("B", 2, "A", **fields), status=status), "B")
    assert [cause.kind for cause in found.causes] == kinds


def test_a_link_that_a_pin_overrides_is_shown_with_the_shortfall():
    found = explain(scheduled(task("A", 5), task("B", 2, "A", manual=typed(4))), "B")
    assert found.others[0].spare_days == -2
    assert found.others[0].text.endswith("It is overridden by 2 days.")


def test_a_summarys_constraint_is_named_for_its_child():
    tasks = task("S", constraint=constraint("start_no_earlier_than", 8)), task("c", 1, parent="S")
    assert texts(explain(scheduled(*tasks), "c").causes) == [
        'Its summary "S" has the constraint: start no earlier than Mon 8 Mar 2027.'
    ]


def test_it_names_the_holiday_that_delays_a_start():
    schedule = scheduled(task("A", 1), task("B", 1, "A"), start="2027-07-02", calendar={"country": "US"})
    assert texts(explain(schedule, "B").calendar)[1:] == [
        "On the plan's calendar, work next resumes on Tue 6 Jul 2027 08:00.",
        "Its dates allow for 1 day off: 5 Jul 2027 (Independence Day (observed)).",
    ]


def test_it_tells_what_limits_the_float():
    schedule = scheduled(task("A", 1), task("B", 1, "A", deadline=march(4)), task("C", 9))
    limits = [explain(schedule, name).late for name in "ABC"]
    assert [(cause.kind, cause.task_id) for (cause,) in limits] == [
        ("link", "B"),
        ("deadline", None),
        ("plan_finish", None),
    ]


def test_every_date_has_a_cause_and_the_plans_start_is_never_a_wrong_excuse():
    for seed in range(150):
        plan, status, pins_hold = random_case(seed)
        schedule = schedule_plan(plan, status, pins_hold=pins_hold)
        for number, each in enumerate(plan.tasks):
            found = explain(schedule, each.id)
            assert found.causes, (seed, each.id)
            assert found.late or found.timing.done or found.timing.summary, (seed, each.id)
            if found.causes[0].kind == "plan_start":
                calendar = schedule.network.calendars[schedule.network.nodes.calendar[number]]
                assert (
                    calendar.work_between(schedule.network.start, schedule.dates.early_start[number]) == 0
                ), seed
