"""MS Project's resources, assignments, levelling delays and splits. No task here states its dates."""

import pytest

from npi.model.plan.duration import Duration
from npi.schedule.cpm.schedule import schedule_plan
from tests.formats.plans.reading import errors, places, project, read, xml, xml_link, xml_task
from tests.schedule.plans import days, march, span


def away(first, last):
    period = xml("TimePeriod", FromDate=march(first, 0).isoformat(), ToDate=march(last, 23).isoformat())
    return xml("Exceptions", xml("Exception", period, DayWorking=0))


def assigned(task, resource, *periods, hours=8, **values):
    return xml("Assignment", *periods, TaskUID=task, ResourceUID=resource, Work=f"PT{hours}H0M0S", **values)


def worked(first, last, hours):
    start, finish = (each.isoformat() for each in days(first, last))
    return xml("TimephasedData", Type=1, Start=start, Finish=finish, Value=f"PT{hours}H0M0S")


def staffed(tasks, assignments, lab="Lab", **fields):
    """Resource 2 is away from 3 to 4 March, and resource 3 from 8 to 9 March."""
    calendars = [xml("Calendar", UID=1), xml("Calendar", UID=4, Name="Floor")]
    calendars += (
        xml("Calendar", off, UID=uid, BaseCalendarUID=1) for uid, off in ((2, away(3, 4)), (3, away(8, 9)))
    )
    resources = (
        xml("Resource", UID=2, Name=lab, CalendarUID=2, **fields),
        xml("Resource", UID=3, Name="Ops", CalendarUID=3),
    )
    parts = xml("Calendars", *calendars), xml("Resources", *resources), xml("Assignments", *assignments)
    return project(*tasks, parts=parts, CalendarUID=1)


def spans(content, first_takes=None):
    """With the first task's estimate edited, if that is given."""
    program = read(content).program
    if first_takes:
        first = program.tasks[0].model_copy(update={"estimate": Duration(first_takes)})
        program = program.model_copy(update={"tasks": (first, *program.tasks[1:])})
    schedule = schedule_plan(program)
    return [span(schedule, task.id) for task in program.tasks]


def test_a_resources_days_off_stay_where_they_are_when_an_edit_moves_its_task():
    content = staffed([xml_task(1), xml_task(2, xml_link(1), hours=16)], [assigned(2, 2, hours=16)])
    assert spans(content)[1] == days(2, 5)
    assert spans(content, first_takes=4)[1] == days(5, 8)


@pytest.mark.parametrize(
    ("task", "resource"), [({}, {"Type": 0}), ({"CalendarUID": 4, "IgnoreResourceCalendar": 1}, {})]
)
def test_a_material_or_an_ignored_calendar_moves_nothing(task, resource):
    content = staffed([xml_task(1, hours=24, **task)], [assigned(1, 2, hours=24)], **resource)
    assert spans(content) == [days(1, 3)]


def test_two_resources_of_one_name_keep_their_own_calendars():
    tasks = [xml_task(uid, hours=24) for uid in (1, 2)]
    content = staffed(tasks, [assigned(1, 2, hours=24), assigned(2, 3, hours=24)], lab="ops")
    assert spans(content) == [days(1, 5), days(1, 3)]


def test_where_calendars_differ_the_estimate_comes_from_the_work_and_not_the_duration():
    # The file's seven days are those on which either works.
    content = staffed(
        [xml_task(1, hours=56)], [assigned(1, 2, hours=40), assigned(1, 3, hours=20, Units=0.5)]
    )
    assert str(read(content).program.tasks[0].estimate) == "5d"
    assert spans(content) == [days(1, 9)]
    assert spans(content, first_takes=2) == [days(1, 2)]


def test_a_levelling_delay_moves_with_the_link_that_it_follows():
    content = project(xml_task(1), xml_task(2, xml_link(1), LevelingDelay=28800))
    assert spans(content)[1] == days(4, 4)
    assert spans(content, first_takes=2)[1] == days(5, 5)


@pytest.mark.parametrize("delay", ["Delay", "LevelingDelay"])
def test_an_assignment_that_starts_late_lengthens_its_task(delay):
    content = staffed([xml_task(1), xml_task(2, xml_link(1))], [assigned(2, 3, **{delay: 9600})])
    assert spans(content)[1] == days(2, 4)
    assert spans(content, first_takes=3)[1] == days(4, 10)


def test_a_split_is_the_gap_in_the_work_and_moves_with_its_task():
    periods = worked(2, 2, 8), worked(3, 4, 0), worked(5, 5, 8)
    tasks = [xml_task(1), xml_task(2, xml_link(1), hours=16)]
    content = staffed(tasks, [assigned(2, -65535, *periods, hours=16, WorkContour=8)])
    assert spans(content)[1] == days(2, 5)
    assert spans(content, first_takes=6)[1] == days(9, 12)


def test_a_row_that_stands_for_another_file_keeps_that_files_dates():
    start, finish = (each.isoformat() for each in days(8, 12))
    content = project(xml_task(1, IsSubproject=1, Start=start, Finish=finish), xml_task(2, xml_link(1)))
    assert spans(content) == [days(8, 12), days(15, 15)]


@pytest.mark.parametrize(
    "values", [{"Units": "nan"}, {"Units": "many"}, {"Delay": "1e99"}, {"OvertimeWork": "soon"}]
)
def test_a_bad_assignment_is_reported_at_its_line(values):
    content = staffed([xml_task(1)], [assigned(1, 2, **values)])
    line = content[: content.index("<Assignment>")].count("\n") + 1
    assert places(errors(content)) == [(line, "bad-value")]


@pytest.mark.parametrize("values", [{"hours": 10**9}, {"Units": "0.000002"}, {"Delay": 2 * 10**9}])
def test_work_that_would_take_centuries_is_refused(values):
    content = staffed([xml_task(1)], [assigned(1, 2, **values), assigned(1, 3)])
    assert [found.code for found in errors(content)] == ["bad-value"]
