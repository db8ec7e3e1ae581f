import pytest
from pydantic import ValidationError

from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import Duration, parse_duration
from npi.model.plan.links import Link, parse_link
from npi.model.plan.tasks import Task, checked_task


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("5", 2400),
        ("1.5 Weeks", 3600),
        ("4h", 240),
        ("3 days?", 1440),
        ("3ed", 4320),
        ("1ew", 10080),
        ("1mo", 9600),
    ],
)
def test_a_duration_is_working_time_unless_it_says_elapsed(text, minutes):
    assert parse_duration(text).minutes() == minutes


@pytest.mark.parametrize("text", ["", "d", "5 parsecs", "1e3", "nan", "40000d", "-1d", "50%"])
def test_an_estimate_must_be_a_length_of_time(text):
    with pytest.raises(ValidationError):
        Task(id="A", estimate=text)


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("bring-up", Link("bring-up")),
        ("rack-2d", Link("rack-2d")),
        ("bringup ss + 2 days", Link("bringup", "SS", Duration(2))),
        ("bringup -50%", Link("bringup", "FS", Duration(-50, "%"))),
        ("gate:dvt FF", Link("gate:dvt", "FF")),
    ],
)
def test_a_link_names_its_predecessor_type_and_lag(text, link):
    assert parse_link(text) == link


@pytest.mark.parametrize("name", ["A", "a SS", "c++1", "rack -2d"])
def test_a_link_is_written_so_that_it_reads_back_the_same(name):
    task = Task(id="B", after=(Link(name), Link(name, "SF", Duration(-1.5, "h", elapsed=True))))
    assert Task.model_validate_json(task.model_dump_json()) == task


def test_a_checked_task_equals_a_validated_one():
    fields = {"id": "B", "estimate": Duration(2), "after": (Link("A"),)}
    assert checked_task(fields) == Task(**fields)
    assert checked_task(fields).model_dump(exclude_unset=True) == Task(**fields).model_dump(
        exclude_unset=True
    )


@pytest.mark.parametrize(
    ("week", "fault"),
    [
        ({"mon": "22:00-06:00"}, "night shift"),
        ({"mon": ["08:00-12:00", "11:00-15:00"]}, "overlap"),
        ({}, "no working time"),
    ],
)
def test_a_week_that_cannot_be_worked_is_refused(week, fault):
    with pytest.raises(ValidationError, match=fault):
        Calendar(week=week)
