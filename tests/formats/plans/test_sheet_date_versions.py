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
