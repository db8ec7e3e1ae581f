"""Tables that give a date as planned, as now expected, and as it came about."""

from datetime import date

import pytest

from tests.formats.plans.reading import errors, places, read, workbook
from tests.formats.plans.sheets import dates, march, said

EXITS = "EVT exit,2027-05-21,2027-06-04,2\nDVT exit,2027-08-13,2027-08-06,-1\nPVT exit,2027-10-15,,"


@pytest.mark.parametrize(
    "header",
    [
        "Plan,Forecast,Slip (wks)",
        "Baseline,Current,Slip (days)",
        "POR,Commit,Delta",
        "POR Date,Commit Date,Slip",
        "Date,Revised date,Slip",
        "Original,WW08 update,Slip",
    ],
)
def test_a_milestone_goes_by_its_newest_date_and_keeps_the_first_as_its_baseline(header):
    reading = read(f"Milestone,{header}\n{EXITS}")
    assert list(dates(reading).values()) == ["4 Jun - 4 Jun", "6 Aug - 6 Aug", "15 Oct - 15 Oct"]
    assert [str(task.baseline_finish) for task in reading.program.tasks][:2] == ["2027-05-21", "2027-08-13"]
    assert reading.unused_columns == (header.split(",")[2],)


def test_the_newest_is_known_by_its_header_wherever_it_stands():
    reading = read("Milestone,Forecast,Plan\nEVT exit,2027-06-04,2027-05-21")
    assert dates(reading) == {"EVT exit": "4 Jun - 4 Jun"}


def test_the_plan_can_be_chosen_over_the_forecast():
    reading = read(f"Milestone,Plan,Forecast,Slip\n{EXITS}", columns={"finish": "Plan"})
    assert dates(reading)["EVT exit"] == "21 May - 21 May"


@pytest.mark.parametrize(
    "header",
    [
        "Plan Start,Plan End,Forecast Start,Forecast End",
        "Start,Finish,Forecast Start,Forecast Finish",
        "Original Start,Original End,Revised Start,Revised End",
        "Plan Start,Plan Finish,Fcst Start,Fcst Finish",
    ],
)
def test_a_task_goes_by_its_forecast_where_it_has_one(header):
    rows = [["Layout", *map(march, (1, 19, 8, 26))], ["Bring-up", march(29), march(31)]]
    reading = read(workbook([["Task", *header.split(",")], *rows]))
    assert dates(reading) == {"Layout": "8 Mar - 26 Mar", "Bring-up": "29 Mar - 31 Mar"}
    assert (reading.format, reading.unused_columns) == ("table", ())


def test_a_revised_due_date_is_the_deadline():
    reading = read("Task,Days,Due date,Revised date\nCable,2,2027-03-05,2027-03-12\nSoak,3,2027-03-19,")
    assert [task.deadline for task in reading.program.tasks] == [march(12), march(19)]


@pytest.mark.parametrize("header", ["Plan,Forecast,Actual", "Target date,Commit date,Actual date"])
def test_a_first_row_with_all_its_dates_is_done_and_is_no_band(header):
    reading = read(
        f"Milestone,{header}\nKickoff,2027-01-08,2027-01-15,2027-01-22\nEVT exit,2027-05-21,2027-06-04,"
    )
    assert dates(reading) == {"Kickoff": "22 Jan - 22 Jan", "EVT exit": "4 Jun - 4 Jun"}
    assert [task.actual_finish for task in reading.program.tasks] == [date(2027, 1, 22), None]


def test_a_forecast_beside_lengths_and_links_is_named_as_unread():
    reading = read("Task,Days,After,Forecast start\nCable,2,,2027-03-08\nSoak,3,Cable,2027-03-10")
    assert (dates(reading)["Cable"], "Forecast start" in said(reading, "unused-columns")) == (
        "1 Mar - 2 Mar",
        True,
    )


def test_a_date_for_each_stage_is_one_question():
    plan = (
        "Program,EVT,DVT,PVT\nOrion,2027-05-21,2027-08-13,2027-10-15\nVega,2027-07-23,2027-10-15,2027-12-17"
    )
    assert places(errors(plan)) == [(1, "ambiguous-columns")]
    assert dates(read(plan, columns={"start": "EVT", "finish": "PVT"}))["Orion"] == "21 May - 15 Oct"


def test_a_plan_whose_forecast_is_still_empty():
    assert dates(read("Milestone,POR,Forecast\nEVT exit,2027-05-21,")) == {"EVT exit": "21 May - 21 May"}


def test_a_new_date_replaces_the_current_one():
    reading = read("Milestone,New Date,Current Date\nEVT exit,2027-06-04,2027-05-21")
    assert dates(reading) == {"EVT exit": "4 Jun - 4 Jun"}


@pytest.mark.parametrize(
    "plan",
    [
        "Task,ETA,POR,Actual\nFab,2027-04-02,2027-03-22,",
        "Task,POR,Latest\nFab,2027-03-22,2027-04-02",
        "Task,Start,ETA,Baseline,Commit\nFab,2027-03-15,2027-04-02,2027-03-22,2027-03-24",
        "Milestone,POR,WW10 update,WW08 update\nFab,2027-03-05,2027-04-02,2027-03-12",
        "Milestone,POR,WW12 update,WW40 update\nFab,2027-03-05,2027-03-12,2027-04-02",
        "Milestone,POR,WW01 update,WW51 update\nFab,2027-03-05,2027-04-02,2027-03-12",
    ],
)
def test_the_newest_of_other_headers(plan):
    assert dates(read(plan))["Fab"].endswith("- 2 Apr")


@pytest.mark.parametrize(
    ("header", "day"),
    [
        ("Revised", "2027-01-20"),
        ("Vendor commit", "2027-02-24"),
        ("Current date", "2027-03-16"),
        ("ETA", "2027-04-30"),
    ],
)
def test_another_kind_of_date_replaces_no_finish(header, day):
    reading = read(
        f"Task,Start,End,{header}\nLayout,2027-03-01,2027-03-12,{day}\nFab,2027-03-15,2027-03-26,{day}"
    )
    assert dates(reading) == {"Layout": "1 Mar - 12 Mar", "Fab": "15 Mar - 26 Mar"}
    assert reading.unused_columns == (header,)


def test_an_order_date_before_the_versions_is_the_start():
    reading = read("Item,Order date,Commit,Forecast\nPCB,2027-03-01,2027-04-12,2027-04-14")
    assert dates(reading) == {"PCB": "1 Mar - 14 Apr"}


def test_a_new_start_after_the_old_finish_is_warned_of():
    rows = [["Layout", *map(march, (1, 19, 8, 26))], ["Bring-up", *map(march, (22, 26, 29))]]
    reading = read(workbook([["Task", "Start", "End", "Forecast Start", "Forecast End"], *rows]))
    assert dates(reading) == {"Layout": "8 Mar - 26 Mar", "Bring-up": "22 Mar - 26 Mar"}
    assert places(reading.diagnostics) == [(3, "older-date")]


@pytest.mark.parametrize(("text", "warned"), [("TBD", True), ("#REF!", True), ("same", False), ("-", False)])
def test_forecasts_with_no_date_leave_the_others_in_use(text, warned):
    reading = read(
        f"Milestone,POR,Forecast\nEVT,2027-05-21,2027-06-04\nDVT,2027-08-13,{text}\nPVT,2027-10-15,{text}"
    )
    assert list(dates(reading).values()) == ["4 Jun - 4 Jun", "13 Aug - 13 Aug", "15 Oct - 15 Oct"]
    assert places(reading.diagnostics) == [(3, "older-date")] * warned


def test_a_mistyped_forecast_is_warned_of():
    rows = "EVT,2027-05-21,2027-06-04\nDVT,2027-08-13,2027-08-20\nPVT,2027-10-15,2027-11-31"
    assert places(read(f"Milestone,POR,Forecast\n{rows}").diagnostics) == [(4, "older-date")]


def test_a_heading_may_have_a_remark_for_its_forecast():
    rows = "EVT,,,at risk\nLayout,2027-03-01,2027-03-12,2027-03-19\nFab,2027-03-22,2027-03-26,2027-03-31"
    assert dates(read(f"Task,Start,End,Forecast\n{rows}"))["EVT"] == "1 Mar - 31 Mar"


@pytest.mark.parametrize(
    ("text", "day"), [("2/16", date(2027, 2, 16)), ("WW6", date(2027, 2, 12)), ("12/30", date(2026, 12, 30))]
)
def test_an_actual_date_with_no_year_lies_near_the_planned_one(text, day):
    reading = read(f"Milestone,Due,Actual\nKickoff,2027-01-29,{text}\nEVT,2027-05-21,")
    assert [task.actual_finish for task in reading.program.tasks] == [day, None]
