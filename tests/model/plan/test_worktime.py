from datetime import date, datetime

import numpy as np
import pytest

from npi.model.diagnostics import InputError
from npi.model.plan.calendar import Calendar
from npi.model.plan.worktime import WorkTime, wall_minutes
from tests.schedule.plans import days, march, scheduled, span, task
from tests.schedule.random_plans import CALENDARS, OFFICE


def test_holidays_are_skipped_and_working_exceptions_are_used():
    calendar = {"holidays": [march(2)], "exceptions": [{"from": march(6), "hours": "08:00-16:00"}]}
    assert span(scheduled(task("A", 5), calendar=calendar), "A") == (march(1, 8), march(6, 16))


def test_a_shutdown_spans_a_range_of_days():
    calendar = {"exceptions": [{"from": march(3), "to": march(12)}]}
    assert span(scheduled(task("A", 3), calendar=calendar), "A") == days(1, 15)


@pytest.mark.parametrize(("country", "last"), [("US", 6), ("de-by", 5)])
def test_a_country_brings_its_public_holidays(country, last):
    # 4 July 2027 is a Sunday, observed on the Monday.
    schedule = scheduled(task("A", 2), start=date(2027, 7, 2), calendar={"country": country})
    assert schedule.finish == datetime(2027, 7, last, 17)


def test_an_unknown_country_is_an_error():
    with pytest.raises(InputError, match='No public holidays are known for "Atlantis"'):
        scheduled(task("A", 1), calendar={"country": "Atlantis"})


def test_a_plan_may_begin_in_a_shutdown_of_several_years():
    calendar = {"exceptions": [{"from": "2026-01-01", "to": "2031-12-31"}]}
    assert scheduled(task("A", 1), calendar=calendar).finish == datetime(2032, 1, 1, 17)


def test_a_day_is_as_long_as_the_plan_says():
    calendar = {"week": dict.fromkeys(("mon", "tue", "wed"), "08:00-18:00")}
    schedule = scheduled(task("A", 2), calendar=calendar, minutes_per_day=600)
    assert (schedule.finish, schedule.duration_days) == (march(2, 18), 2)


@pytest.mark.parametrize("calendar", [OFFICE, *CALENDARS.values()])
@pytest.mark.parametrize("reach", [3_000, 5_000_000])
def test_every_minute_survives_the_trip_to_ticks_and_back_singly_or_in_bulk(calendar, reach):
    bulk, single = (WorkTime(Calendar(**calendar), march(1)) for _ in range(2))
    walls = wall_minutes(march(6)) + np.random.default_rng(1).integers(-reach, reach, 2000)
    ticks = bulk.ticks(walls)
    assert bulk.walls(ticks).tolist() == walls.tolist() == [single.wall(tick) for tick in ticks.tolist()]
    assert ticks.tolist() == [single.tick(wall) for wall in walls.tolist()]
