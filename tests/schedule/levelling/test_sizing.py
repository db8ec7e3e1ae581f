import pytest

from npi.schedule.levelling.sizing import server_curve, servers_needed
from tests.schedule.levelling.plans import delivery, march, scheduled, task

TRIO = [task(name, "5d", 48) for name in "ABC"]


@pytest.mark.parametrize(("day", "servers"), [(5, 144), (12, 96), (18, 96), (19, 48)])
def test_a_date_takes_the_fewest_servers_that_meet_it(day, servers):
    assert servers_needed(scheduled(*TRIO), march(day)).servers == {"servers": servers}


def test_no_number_of_servers_beats_the_critical_path():
    needed = servers_needed(scheduled(*TRIO), march(4))
    assert (needed.servers, needed.date.date()) == (None, march(5))


def test_servers_cannot_come_before_the_first_delivery():
    chain = task("A", "5d", 8), task("wait", "5d"), task("B", "5d", 8, "wait")
    schedule = scheduled(*chain, servers=[delivery(8, 8)])
    assert servers_needed(schedule, march(12)).servers == {"servers": 16}


def test_a_plan_with_no_supply_can_be_sized():
    tasks = [task(name, "5d", {"gpu": 8, "cpu": 2}) for name in "ABCD"]
    assert servers_needed(scheduled(*tasks, servers=[]), march(12)).servers == {"cpu": 4, "gpu": 16}


def test_the_curve_gives_each_number_at_which_the_date_comes_in():
    curve = server_curve(scheduled(*TRIO), "servers")
    assert [(point.servers, point.date.date()) for point in curve] == [
        (48, march(19)),
        (96, march(12)),
        (144, march(5)),
    ]


def test_on_one_pools_curve_the_others_stay_as_supplied():
    tasks = [task(name, "5d", {"gpu": 8, "cpu": 2}) for name in "AB"]
    schedule = scheduled(*tasks, servers=[delivery(1, 8, "gpu"), delivery(1, 2, "cpu")])
    assert [(point.servers, point.date.date()) for point in server_curve(schedule, "gpu")] == [(8, march(12))]
