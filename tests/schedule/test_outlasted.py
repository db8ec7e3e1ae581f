"""A simulation does not draw a node that can set no date."""

import numpy as np

from npi.model.program.buffer import RiskSettings
from npi.schedule.batch.forward import Runs
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.risk.ranges import outlasted, remaining_ranges
from tests.schedule.random_programs import EVERYTHING, FACTORY, STATUS, program, random_tasks, task


def skipped_in(schedule):
    ranges = remaining_ranges(schedule, RiskSettings())
    return ranges, outlasted(schedule.network, ranges, list(range(len(schedule.tasks))))


def test_only_what_is_outlasted_at_each_successor_is_skipped():
    lengths = {"longest": 10, "tie": 6, "short": 5, "alone": 1, "shared": 1}  # 150% of 6 is 90% of 10
    tasks = [task(name, days) for name, days in lengths.items()]
    tasks += task("join", 1, "longest", "tie", "short", "shared"), task("other", 1, "shared")
    schedule = schedule_plan(program(*tasks), None)
    assert [schedule.tasks[n].id for n in np.flatnonzero(skipped_in(schedule)[1])] == ["short"]


def test_skipping_changes_no_date_and_no_driving_chain():
    count = 0
    for seed in range(40):
        chance, tasks = np.random.default_rng(seed), random_tasks(seed, EVERYTHING)
        sources = [task(f"s{n}", int(days)) for n, days in enumerate(chance.integers(0, 30, 8))]
        for each in tasks[-3:]:
            links = (f"s{n}{chance.choice([''] * 12 + ['+9d', ' SS', ' FF'])}" for n in range(8))
            each["after"] = [*each["after"], *(link for link in links if chance.random() < 0.5)]
        schedule = schedule_plan(program(*sources, *tasks, calendars={"factory": FACTORY}), STATUS)
        ranges, skipped = skipped_in(schedule)
        durations = np.where(
            chance.random((len(skipped), 16)) < 0.5, ranges.best[:, None], ranges.worst[:, None]
        )
        found = []
        for runs in (Runs(schedule.network), Runs(schedule.network, skipped=skipped)):
            row, ran = runs.layout.row, runs.forward(durations[runs.layout.order], trace=True)
            dates = ran.finish[row[~skipped]], runs.finish_of(ran, None)
            found.append([each.tolist() for each in (*dates, runs.on_driving_chains(ran, None)[row])])
        assert found[0] == found[1], seed
        count += skipped.sum()
    assert count > 20
