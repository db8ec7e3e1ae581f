from npi.schedule.levelling.dropping import work_to_drop
from tests.schedule.levelling.plans import march, scheduled, task

MUST = task("must", "5d", 48, priority=900)


def dropped(drops):
    return [each.task.id for each in drops.tasks]


def test_the_lowest_priority_goes_first():
    schedule = scheduled(MUST, task("should", "5d", 48), task("could", "5d", 48, priority=100))
    assert dropped(work_to_drop(schedule, march(19))) == []
    assert dropped(work_to_drop(schedule, march(12))) == ["could"]
    assert dropped(work_to_drop(schedule, march(5))) == ["could", "should"]


def test_lesser_work_that_still_fits_is_kept():
    schedule = scheduled(MUST, task("large", "5d", 48), task("small", "5d", 8, priority=100))
    drops = work_to_drop(schedule, march(5))
    assert (dropped(drops), drops.tasks[0].server_hours, drops.date.date()) == (["large"], 1920, march(5))


def test_kept_work_that_waits_for_dropped_work_is_named():
    schedule = scheduled(MUST, task("tuning", "5d", 48, priority=100), task("report", "1d", 0, "tuning"))
    assert work_to_drop(schedule, march(5)).tasks[0].needed_by == ("report",)


def test_nothing_is_proposed_if_it_would_not_meet_the_date():
    drops = work_to_drop(scheduled(MUST, task("could", "5d", 48)), march(4))
    assert (drops.meets, drops.tasks, drops.date.date()) == (False, (), march(5))


def test_started_work_and_work_of_the_top_priority_never_go():
    begun = task("begun", "5d", 48, actual_start=march(1), priority=1)
    drops = work_to_drop(scheduled(MUST, MUST | {"id": "also"}, begun), march(5))
    assert (drops.meets, drops.candidates) == (False, 0)


def test_lesser_work_that_can_never_fit_goes():
    assert dropped(work_to_drop(scheduled(MUST, task("huge", "1d", 500)), march(30))) == ["huge"]
