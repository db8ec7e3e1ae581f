from datetime import date, datetime

import pytest

from npi.services.imports.file_schedules import schedule_file
from tests.formats.plans.reading import errors, links, places, project, read, tasks, xml, xml_link, xml_task


def period(first, last):
    return xml("TimePeriod", FromDate=f"{first}T00:00:00", ToDate=f"{last}T23:59:00")


def hours(*shifts):
    return xml("WorkingTimes", *(xml("WorkingTime", FromTime=start, ToTime=end) for start, end in shifts))


def calendar_of(*children):
    calendars = xml("Calendars", xml("Calendar", *children, UID=1))
    return read(project(xml_task(1), parts=[calendars], CalendarUID=1)).program.calendar


def test_links_use_uids_and_every_kind_of_lag():
    after = (
        xml_link(7),
        xml_link(7, Type=3, LinkLag=-2400, LagFormat=7),
        xml_link(7, Type=0, LinkLag=50, LagFormat=19),
        xml_link(7, Type=2, LinkLag=28800, LagFormat=40),
    )
    reading = read(project(xml_task(7, ID=1), xml_task(3, *after, ID=2)))
    assert links(reading) == {"3": ["7", "7 SS-0.5d", "7 FF+50%", "7 SF+2ed"]}


def test_hierarchy_is_order_and_level_without_blank_rows_or_the_projects_summary():
    levels = {0: 0, 1: 1, 2: 3, 4: 2, 5: 1}
    elements = [xml_task(uid, OutlineLevel=level) for uid, level in levels.items()]
    plan = tasks(project(*elements[:3], xml_task(3, IsNull=1), *elements[3:]))
    assert {task.id: task.parent for task in plan.values()} == {"1": None, "2": "1", "4": "1", "5": None}
    assert plan["1"].estimate is None


def test_stored_dates_are_input_only_for_manual_tasks():
    dates = {"Start": "2027-04-05T08:00:00", "Finish": "2027-04-05T17:00:00"}
    reading = read(project(xml_task(1, **dates), xml_task(2, Manual=1, **dates), StatusDate=dates["Start"]))
    auto, manual = reading.program.tasks
    assert (auto.manual, auto.constraint, manual.manual.start) == (None, None, datetime(2027, 4, 5, 8))
    assert reading.stored_dates["1"].start == reading.status_date == datetime(2027, 4, 5, 8)


def test_durations_are_minutes_whatever_unit_they_are_shown_in():
    elements = xml_task(1, hours=36, DurationFormat=9), xml_task(2, hours=72, DurationFormat=8, Milestone=1)
    plan = tasks(project(*elements, MinutesPerDay=540))
    assert [(str(task.estimate), task.kind) for task in plan.values()] == [
        ("4d", "task"),
        ("3ed", "milestone"),
    ]


def test_a_derived_calendar_inherits_its_bases_week_and_holidays():
    holiday = xml("WeekDay", period("2027-03-02", "2027-03-03"), DayType=0, DayWorking=0)
    saturday = xml("WeekDay", hours(("22:00:00", "00:00:00")), DayType=7, DayWorking=1)
    base = xml("Calendar", xml("WeekDays", holiday), UID=1)
    derived = xml("Calendar", xml("WeekDays", saturday), UID=2, Name="Factory", BaseCalendarUID=1)
    program = read(
        project(xml_task(1, CalendarUID=2), parts=[xml("Calendars", base, derived)], CalendarUID=1)
    ).program
    factory = program.calendars[program.tasks[0].calendar]
    assert factory.week == program.calendar.week | {"sat": ("22:00-24:00",)}
    assert [(each.first.day, each.last.day) for each in factory.exceptions] == [(2, 3)]


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ({"Type": 2, "Month": 11, "MonthDay": 25}, ["2027-12-25"]),
        ({"Type": 3, "Month": 10, "MonthItem": 7, "MonthPosition": 3}, ["2027-11-25"]),
        ({"Type": 4, "Period": 5, "MonthDay": 31}, ["2027-01-31", "2027-06-30", "2027-11-30"]),
        ({"Type": 5, "Period": 6, "MonthItem": 8, "MonthPosition": 4}, ["2027-01-29", "2027-07-30"]),
        ({"Type": 6, "Period": 30, "DaysOfWeek": 32}, ["2027-01-01", "2027-07-30"]),
        ({"Type": 7, "Period": 200}, ["2027-01-01", "2027-07-20"]),
        (
            {"Type": 6, "DaysOfWeek": 2, "EnteredByOccurrences": 1, "Occurrences": 2},
            ["2027-01-04", "2027-01-11"],
        ),
    ],
)
def test_a_recurring_exception_is_its_days_and_not_one_long_holiday(rule, days):
    year = period("2027-01-01", "2027-12-31")
    old_style = xml("WeekDays", xml("WeekDay", year, DayType=0, DayWorking=0))
    calendar = calendar_of(old_style, xml("Exceptions", xml("Exception", year, DayWorking=0, **rule)))
    assert [(str(each.first), each.last) for each in calendar.exceptions] == [(day, None) for day in days]


def test_a_work_week_changes_only_its_own_days():
    saturday = xml("WeekDays", xml("WeekDay", hours(("09:00:00", "13:00:00")), DayType=7, DayWorking=1))
    calendar = calendar_of(xml("WorkWeeks", xml("WorkWeek", period("2027-03-01", "2027-03-10"), saturday)))
    assert [(each.first, each.hours) for each in calendar.exceptions] == [
        (date(2027, 3, 6), ("09:00-13:00",))
    ]


def test_custom_fields_give_axis_and_phase_by_alias_or_by_mapping():
    defined = (
        xml("ExtendedAttribute", FieldID=1, Alias="Phase"),
        xml("ExtendedAttribute", FieldID=2, FieldName="Text2"),
    )
    values = (
        xml("ExtendedAttribute", FieldID=1, Value="DVT"),
        xml("ExtendedAttribute", FieldID=2, Value="Hardware"),
    )
    content = project(xml_task(1, *values), parts=[xml("ExtendedAttributes", *defined)])
    assert "not read: Text2" in str(read(content).diagnostics[0])
    task = tasks(content, columns={"axis": "text2"})["1"]
    assert (task.axis, task.phase) == ("hardware", "dvt")


def test_without_levels_the_outline_number_nests_tasks():
    assert tasks(project(xml_task(1, OutlineNumber="1"), xml_task(2, OutlineNumber="1.1")))["2"].parent == "1"


def test_each_bad_task_is_reported_at_its_line():
    content = project(xml_task(1, Duration="5 days"), xml_task(2, ConstraintType=4), xml_task(1))
    assert places(errors(content)) == [(2, "bad-value"), (3, "bad-value"), (4, "duplicate-id")]


def test_a_link_into_another_file_is_a_warning():
    reading = read(project(xml_task(1, xml_link(99, CrossProject=1))))
    assert (links(reading), places(reading.diagnostics)) == ({}, [(2, "unknown-link")])


def test_a_file_that_is_cut_short_says_where():
    assert places(errors(project(xml_task(1), xml_task(2))[:-30])) == [(3, "bad-xml")]


def test_an_entity_reaches_nothing(write):
    doctype = f'<!DOCTYPE Project [<!ENTITY e SYSTEM "{write("secret", "s3cret").as_uri()}">]>'
    assert places(errors(doctype + project(xml_task(1, Name="&e;")))) == [(1, "xml-doctype")]


def test_endless_nesting_is_refused():
    assert errors(project("<a>" * 100_000))[0].code == "too-large"


@pytest.mark.parametrize(
    ("resume", "finish"),
    [
        ("2027-03-03T08", "2027-03-05T17"),
        ("2027-03-11T13", "2027-03-16T12"),
        ("2027-12-30T08", "2028-01-03T17"),
    ],
)
def test_the_rest_of_a_started_task_runs_from_where_it_resumes(resume, finish):
    progress = {"ActualStart": "2027-03-01T08:00:00", "RemainingDuration": "PT24H0M0S", "PercentComplete": 40}
    reading = read(project(xml_task(1, hours=40, Resume=f"{resume}:00:00", **progress)))
    timing = schedule_file(reading).timing("1")
    assert (timing.early_start.day, timing.early_finish) == (1, datetime.fromisoformat(finish))
    assert bool(timing.task.resume) == (resume != "2027-03-03T08")


def test_multiple_critical_paths_are_noted():
    [note] = read(project(xml_task(1), MultipleCriticalPaths=1)).diagnostics
    assert note.code == "multiple-paths"


def test_a_calendar_entry_with_no_period_is_left_out_with_a_warning():
    entries = (
        xml("Exception", DayWorking=0),
        xml("Exception", period("2027-03-02", "2027-03-02"), DayWorking=0),
    )
    calendars = xml("Calendars", xml("Calendar", xml("Exceptions", *entries), UID=1))
    reading = read(project(xml_task(1), parts=[calendars], CalendarUID=1))
    assert [each.first for each in reading.program.calendar.exceptions] == [date(2027, 3, 2)]
    assert [found.code for found in reading.diagnostics] == ["undated-entry"]
