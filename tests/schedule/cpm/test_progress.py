import pytest

from tests.schedule.plans import constraint, days, floats, march, scheduled, span, task, typed


def codes(schedule):
    return [each.code for each in schedule.warnings]


def test_unstarted_work_cannot_begin_before_the_status_date():
    schedule = scheduled(task("A", 5), status=march(8))
    assert span(schedule, "A") == days(8, 12)
    assert codes(schedule) == ["late-start"]


def test_a_review_is_not_a_task_that_is_overdue_to_start(npi, write):
    program = """
    id: p
    start: 2027-03-01
    product_groups: [{id: ads, signers: [ads-lead], review: 5d}]
    tasks: [{id: a, phase: dvt, estimate: 5d}]
    """
    run = npi("schedule", write("p.yaml", program), "--as-of", "2027-03-08")
    assert "1 task overdue to start, moved to the status date: a." in run.err


@pytest.mark.parametrize(("status", "first"), [(None, 15), (march(22), 15), (march(10), 8)])
def test_complete_work_with_no_dates_keeps_its_planned_place_up_to_the_status_date(status, first):
    done = task("A", 2, percent_complete=100, constraint=constraint("start_no_earlier_than", 15))
    assert span(scheduled(done, status=status), "A") == days(first, first + 1)


def test_finished_work_keeps_its_dates_and_is_not_critical():
    schedule = scheduled(
        task("A", 5, actual_start=march(2), actual_finish=march(3)), task("B", 1, "A"), status=march(4)
    )
    assert [span(schedule, name) for name in "AB"] == [days(2, 3), days(4, 4)]
    assert (schedule.critical.tolist(), schedule.path_to(), codes(schedule)) == ([False, True], ["B"], [])


@pytest.mark.parametrize(
    ("progress", "last"), [({"remaining": "2d"}, 9), ({"percent_complete": 60}, 11), ({}, 12)]
)
def test_started_work_needs_its_remaining_time_from_the_status_date(progress, last):
    schedule = scheduled(task("A", 10, actual_start=march(1), **progress), status=march(8))
    assert span(schedule, "A") == days(1, last)


def test_with_no_status_date_started_work_runs_on_from_its_actual_start():
    schedule = scheduled(task("A", 5), task("B", 4, "A", actual_start=march(2), percent_complete=50))
    assert span(schedule, "B") == days(2, 5)
    assert floats(schedule)["A"] == -2  # B's late finish, less its remaining two days


@pytest.mark.parametrize(("link", "event"), [("A", "finished"), ("A SS+5d", "started")])
def test_work_started_out_of_sequence_keeps_its_start_and_the_rest_waits(link, event):
    begun = task("B", 4, link, actual_start=march(1), remaining="2d")
    schedule = scheduled(
        task("A", 5, constraint=constraint("start_no_earlier_than", 3)), begun, status=march(3)
    )
    assert span(schedule, "B") == days(1, 11)
    assert [each.message for each in schedule.warnings] == [
        f'"B" started out of sequence, before "A" {event}; the rest of it waits'
    ]


def test_overdue_work_is_flagged_and_never_assumed_done():
    schedule = scheduled(task("A", 2, actual_start=march(1)), status=march(15))
    assert span(schedule, "A") == days(1, 15)
    assert (codes(schedule), schedule.timing("A").done) == (["overdue"], False)


@pytest.mark.parametrize("pin", [{"manual": typed(1, 2)}, {"constraint": constraint("must_finish_on", 2)}])
def test_no_pin_keeps_unstarted_work_before_the_status_date(pin):
    schedule = scheduled(task("A", 2, **pin), status=march(8))
    assert span(schedule, "A") == days(8, 9)
    assert (floats(schedule)["A"], codes(schedule)) == (-5, ["late-start"])


def test_time_left_of_an_elapsed_task_is_elapsed_too():
    schedule = scheduled(task("soak", "10ed", actual_start=march(1), remaining="2d"), status=march(5))
    assert schedule.finish == march(7, 8)


def test_work_complete_without_dates_does_not_end_in_the_future():
    schedule = scheduled(task("A", 10, percent_complete=100), task("B", 1, "A"), status=march(8))
    assert span(schedule, "B") == days(8, 8)


def test_a_finish_recorded_after_the_status_date_is_flagged():
    assert codes(scheduled(task("A", 1, actual_finish=march(9)), status=march(8))) == ["future-actual"]
