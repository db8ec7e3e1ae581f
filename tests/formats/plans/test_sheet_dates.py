"""Dates and periods, in plans that are made by hand."""

from datetime import date

import pytest

from npi.reports.text.imports import agreement_sentence
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.report import import_report
from tests.formats.plans.reading import MONDAY, errors, places, read, workbook
from tests.formats.plans.sheets import TOTALLED, dates, march, said


def test_a_phrase_in_place_of_a_date_is_a_warning():
    reading = read(
        "Task,Start,End\nA,2027-03-01,2027-03-02\nB,2027-03-03,end of term\nC,2027-03-04,2027-03-05"
    )
    assert (list(dates(reading)), places(reading.diagnostics)) == (["A", "B", "C"], [(3, "bad-value")])


def test_one_date_makes_a_milestone():
    reading = read("Task,Start,End\nBuild,2027-03-01,2027-03-05\nReview,2027-03-09,\nExit,,2027-04-05")
    assert [task.kind for task in reading.program.tasks] == ["task", "milestone", "milestone"]
    assert list(dates(reading).values())[1:] == ["9 Mar - 9 Mar", "5 Apr - 5 Apr"]
    past = read("Milestone,Target date\nTape-out,2026-11-03\nPower on,2027-01-12")
    assert dates(past) == {"Tape-out": "3 Nov - 3 Nov", "Power on": "12 Jan - 12 Jan"}


@pytest.mark.parametrize(
    "table",
    [
        "Task,Start week,End week\nBuild,1,2\nSoak,3,5",
        "Task,Start week,End week\nBuild,1E+00,2.00\nSoak,3E+00,5.00",
        "Task,Start,End\nBuild,Week 1,Week 2\nSoak,W3,W5",
        "Task,Start (week),Duration\nBuild,1,2\nSoak,3,3",
        "Task,Start,Weeks,End\nBuild,0,2,2\nSoak,2,3,5",
        "Task,Weeks planned\nBuild,1-2\nSoak,3-5",
        "Task,Start,End\nBuild,WW09,WW10\nSoak,2027-W11,WW13'27",
        "Week,Task,Points\n1-2,Build,5\n3-5,Soak,8",
        "Tarefa,Data de inicio,Previsto\nBuild,2027-03-01,2 semanas\nSoak,2027-03-15,15 dias",
        "Task,Start,Duration\nBuild,2027-03-01,1 week & 5 days\nSoak,2027-03-15,2 weeks and 5 days",
        "Activité,Début du plan,Durée du plan,Début réel,Durée réelle\nBuild,1,10,2,4\nSoak,11,15,9,9",
        "Task,Start (hours),Duration (hours)\nBuild,1,80\nSoak,81,120",
        "ID,Task,Duration,After,Start,End\n1,Build,2,,2027-03-01,2027-03-12\n2,Soak,3,1,2027-03-15,2027-04-02",
        "Task,When\nBuild,1-12 March\nSoak,15 Mar - 2 Apr",
        "Task,Start,End\nBuild,3/1,3/12\nSoak,3/15,4/2",
        "Tarea,Desde,Hasta\nBuild,2027-03-01,2027-03-12\nSoak,2027-03-15,2027-04-02",
        ",Plan,,Actual,\nTask,Start,End,Start,End\nBuild,2027-03-01,2027-03-12,,\nSoak,2027-03-15,2027-04-02,,",
        "Task,Baseline start,Baseline finish,Effort_Var_h\n"
        "Build,2027-03-01,2027-03-12,2\nSoak,2027-03-15,2027-04-02,4",
    ],
)
def test_dates_are_read_however_they_are_written(table):
    assert dates(read(table)) == {"Build": "1 Mar - 12 Mar", "Soak": "15 Mar - 2 Apr"}


def test_weeks_count_from_the_sheets_own_start_and_a_note_says_so():
    reading = read("Project start,2027-06-07,\nTask,Start week,End week\nBuild,2,3", start=MONDAY)
    assert dates(reading) == {"Build": "14 Jun - 25 Jun"}
    assert "7 Jun 2027" in said(reading, "numbered-periods")


def test_dates_with_no_year_run_on_into_the_next():
    reading = read("Plan for 2025,,\nTask,Start,End\nBuild,15 Dec,9 Jan\nSoak,12 Jan,16 Jan")
    assert schedule_file(reading).finish.date() == date(2026, 1, 16)
    assert "2025" in said(reading, "assumed-year")


def test_a_start_on_a_saturday_is_said_to_move():
    reading = read("Task,Start,Duration\nSoak,2027-03-13,2")
    assert dates(reading) == {"Soak": "15 Mar - 16 Mar"}
    assert "starts on Saturday 13 Mar 2027, a day off, and is moved" in said(reading, "day-off")
    assert agreement_sentence(import_report(reading).agreement).startswith("The dates of 0 of 1 task agree")


def test_a_week_with_its_dates_is_merged_down_its_tasks():
    rows = [
        ["Week", "Goals"],
        ["1 (3/15/27 - 3/19/27)", "Solder"],
        ["", "Inspect"],
        ["2 (3/22/27 - 3/26/27)", "Cable"],
    ]
    assert dates(read(workbook(rows, merged=["A2:A3"]))) == {
        "Solder": "15 Mar - 19 Mar",
        "Inspect": "15 Mar - 19 Mar",
        "Cable": "22 Mar - 26 Mar",
    }


def test_two_due_dates_are_no_start_and_finish():
    reading = read("Task,Draft due,Review due\nGuide,2027-03-02,2027-03-09\nNotes,2027-03-03,2027-03-10\n")
    assert [task.kind for task in reading.program.tasks] == ["milestone", "milestone"]


def test_a_date_among_numbered_periods_is_warned_of():
    reading = read("Task,Start,Duration\nSolder,2021-03-01,2\nCable,3,1\nBoot,4,1\n")
    assert places(reading.diagnostics) == [(2, "stray-dates")]


@pytest.mark.parametrize(
    "table",
    [
        "Task,When\nBuild,1 Mar - 12 Mar\nSoak,15 Mar - 26 Mar",
        "Task,When\nBuild,Mar 1- Mar12\nSoak,Mar 15 to Mar 26",
        "Task,Start,End\nBuild,1-3,12-3\nSoak,15-3,26-3",
    ],
)
def test_a_second_day_is_no_year(table):
    assert dates(read(table)) == {"Build": "1 Mar - 12 Mar", "Soak": "15 Mar - 26 Mar"}


@pytest.mark.parametrize("year", [1405, 2570])
def test_dates_of_another_calendar_are_one_question(year):
    (question,) = errors(
        "Task,Start,End\n" + "".join(f"T{n},{year}/03/0{n},{year}/04/0{n}\n" for n in (1, 2))
    )
    assert "Gregorian" in question.remedy


def test_days_and_months_that_a_spreadsheet_swapped():
    rows = [
        ["Task", "Start", "End"],
        ["Build", "15/3/2027", date(2027, 2, 4)],
        ["Soak", date(2027, 6, 4), "16/4/2027"],
    ]
    reading = read(workbook(rows))
    assert dates(reading) == {"Build": "15 Mar - 2 Apr", "Soak": "6 Apr - 16 Apr"}
    assert "2027-02-04 is read as 2027-04-02" in said(reading, "mistyped-date")
    rows[1][2], rows[2][1] = date(2027, 4, 2), date(2027, 4, 6)
    assert read(workbook(rows)).diagnostics == ()


def test_a_finish_that_a_formula_puts_before_a_start_with_no_length():
    rows = [
        ["Task", "Start", "Days", "End"],
        ["Build", march(1), 2, march(2)],
        ["Review", march(4), None, march(3)],
    ]
    assert dates(read(workbook(rows)))["Review"] == "4 Mar - 4 Mar"


def test_an_actual_finish_before_its_start_is_not_used():
    rows = [[*TOTALLED[0], "Actual start", "Actual end"], [*TOTALLED[2], march(1), date(2027, 1, 3)]]
    reading = read(workbook(rows))
    assert (dates(reading), places(reading.diagnostics)) == ({"Solder": "1 Mar - 5 Mar"}, [(2, "bad-value")])
