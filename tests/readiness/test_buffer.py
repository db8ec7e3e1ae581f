from datetime import date

import pytest

from npi.model.program.buffer import BufferSettings
from npi.readiness.buffer.fever import zone_of
from npi.readiness.buffer.padding import padding_signs
from npi.readiness.buffer.sizing import suggested_size
from npi.readiness.goals import goal
from tests.readiness.assessed import assessed
from tests.schedule.random_programs import task

CHAIN = task("A", 10, range=[8, 13]), task("B", 10, "A", range=[9, 14]), task("C", 1, range=[1, 2])


@pytest.mark.parametrize(
    ("method", "days", "commitment"),
    [
        ("half-chain", 10, date(2027, 4, 9)),
        ("root-sum-squares", 5, date(2027, 4, 2)),
        ("p80", 3, date(2027, 3, 31)),
    ],
)
def test_each_method_sizes_the_buffer_on_top_of_the_uncut_forecast(method, days, commitment):
    plan = assessed(*CHAIN)
    size = suggested_size(plan, goal(plan, None), method)
    assert (size.days, size.commitment, size.default_ranges) == (days, commitment, 0)


def test_finished_work_needs_no_buffer_even_with_no_status_date():
    plan = assessed(task("A", 10, actual_start="2027-03-01", actual_finish="2027-03-12"), task("B", 4, "A"))
    assert suggested_size(plan, goal(plan, None), "half-chain").days == 2


def test_a_size_says_when_it_rests_on_the_default_range():
    plan = assessed(task("A", 10))
    size = suggested_size(plan, goal(plan, None), "root-sum-squares")
    assert (size.days, size.default_ranges) == (5, 1)


@pytest.mark.parametrize(
    ("used", "complete", "zone"),
    [
        (-20, 0, "green"),
        (20, 0, "amber"),
        (40, 0, "red"),
        (40, 50, "green"),
        (80, 100, "amber"),
        (130, 100, "red"),
    ],
)
def test_the_same_use_is_healthier_later_in_the_chain(used, complete, zone):
    assert zone_of(BufferSettings(), used, complete) == zone


def test_zones_are_settings_and_red_lies_above_amber():
    assert zone_of(BufferSettings(amber=(50, 50), red=(60, 60)), 40, 0) == "green"
    with pytest.raises(ValueError, match="red zone"):
        BufferSettings(amber=(50, 95))


def signs(*tasks, **settings):
    return [
        (s.kind, s.subject, s.days, s.critical) for s in padding_signs(assessed(*tasks, **settings).schedule)
    ]


@pytest.mark.parametrize(
    "name",
    [
        "Buffer",
        "DVT buffer (2 weeks)",
        "Contingency for respin",
        "Program margin",
        "bringup_padding",
        "Buffer #2",
        "Buffer: DVT",
        "Contingency - second spin",
        "Third spin (contingency)",
    ],
)
def test_a_task_that_only_holds_time_is_a_sign(name):
    assert signs(task("t", 5, name=name)) == [("buffer_task", "t", 5, True)]


@pytest.mark.parametrize(
    "name",
    [
        "Frame buffer",
        "Tune switch buffers",
        "Buffer overflow test",
        "Voltage margin",
        "Slack alerts",
        "Buffer-pool tuning",
    ],
)
def test_hardwares_own_buffers_and_margins_are_not(name):
    assert signs(task("t", 5, name=name)) == []


def test_a_lag_is_a_sign_unless_it_says_why_or_overlaps():
    explained = {"task": "A", "lag": "9d", "why": "shipping"}
    tasks = (
        task("A", 4),
        task("B", 1, "A +3d"),
        task("C", 1, explained),
        task("D", 1, "A SS+2d"),
        task("E", 1, "A +50%"),
    )
    assert signs(*tasks) == [("unexplained_lag", "B", 3, False), ("unexplained_lag", "E", 2, False)]


@pytest.mark.parametrize(("finished", "last_day", "expected"), [(3, 2, 1), (2, 2, 0), (3, 4, 0)])
def test_an_owner_is_named_after_three_finishes_far_under_estimate(finished, last_day, expected):
    actuals = {"actual_start": "2027-03-01", "actual_finish": f"2027-03-0{last_day}"}
    done = [task(f"t{n}", 5, owner="lab", **actuals) for n in range(finished)]
    assert signs(*done, task("next", 10, owner="lab")) == [("early_finisher", "lab", 6, True)] * expected
    assert signs(*done) == []  # with no work left, there is no estimate to cut
