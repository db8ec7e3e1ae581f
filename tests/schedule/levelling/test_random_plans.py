from itertools import product
from random import Random

import pytest

from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.level import level
from npi.schedule.levelling.variants import unpinned
from tests.schedule.levelling.checker import faults
from tests.schedule.levelling.plans import delivery, march, random_schedule, scheduled, task


def status_of(seed):
    return march(8) if seed % 2 else None


@pytest.mark.parametrize("seed", range(120))
def test_every_levelled_schedule_passes_an_independent_check(seed):
    levelled = level(unpinned(random_schedule(seed)), time_limit=0.1 if seed % 10 in (0, 3) else 0)
    assert list(faults(levelled.schedule, status_of(seed))) == []
    assert levelled.unlevelled.duration_days <= levelled.lower_bound_days <= levelled.duration_days
    assert (levelled.delay_days >= 0).all()


@pytest.mark.parametrize("seed", range(30))
def test_the_supply_check_agrees_with_the_independent_one(seed):
    schedule = unpinned(random_schedule(seed))
    short = any("is short" in fault for fault in faults(schedule, status_of(seed)))
    assert (check_supply(schedule).state == "exceeded") == short
    assert check_supply(level(schedule).schedule).state == "respected"


def test_the_independent_check_sees_a_shortage_and_a_broken_link():
    pinned = task("B", "2d", 48, "A", manual={"start": march(2)})
    found = list(faults(scheduled(task("A", "5d", 48), pinned)))
    assert found[:2] == ["B breaks A", "servers is short at 2027-03-02 08:00:00"]


@pytest.mark.parametrize("seed", range(10))
def test_the_heuristic_gives_the_same_dates_every_time(seed):
    first, second = (level(random_schedule(seed)).schedule.dates for _ in range(2))
    assert (first.early_start == second.early_start).all()


def shortest_by_trying_all(jobs, links, early, late):
    """Jobs are (days, servers); the supply changes from `early` to `late` on day 3."""

    def valid(starts):
        ends = [(start, start + days) for start, (days, _) in zip(starts, jobs, strict=True)]
        return all(
            ends[after][kind[1] == "F"] >= ends[before][kind[0] == "F"] + lag
            for before, after, kind, lag in links
        ) and all(
            sum(need for (a, b), (_, need) in zip(ends, jobs, strict=True) if a <= day < b)
            <= (early if day < 3 else late)
            for day in range(max(end for _, end in ends))
        )

    return next(
        end for end in range(1, 30) if any(map(valid, product(*(range(end - days + 1) for days, _ in jobs))))
    )


@pytest.mark.parametrize("seed", range(25))
def test_the_search_finds_and_proves_what_trying_every_schedule_finds(seed):
    chance = Random(seed)
    jobs = [(chance.randint(1, 3), chance.randint(1, 4)) for _ in range(5)]
    links = [(n, n + 2, chance.choice(["FS", "SS", "FF"]), chance.randint(0, 1)) for n in (0, 1)]
    early, late = chance.randint(2, 6), chance.randint(4, 6)
    tasks = (
        task(
            str(n),
            days,
            need,
            *(f"{before} {kind}+{lag}d" for before, after, kind, lag in links if after == n),
        )
        for n, (days, need) in enumerate(jobs)
    )
    schedule = scheduled(*tasks, servers=[delivery(1, early), delivery(4, late)])
    shortest, searched = shortest_by_trying_all(jobs, links, early, late), level(schedule, time_limit=60)
    assert level(schedule).lower_bound_days <= shortest
    assert (searched.duration_days, searched.lower_bound_days) == (shortest, shortest)
