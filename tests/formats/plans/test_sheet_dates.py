"""Dates and periods, in plans that are made by hand."""

from datetime import date

import pytest

from npi.reports.text.imports import agreement_sentence
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.report import import_report
from tests.formats.plans.reading import MONDAY, errors, links, places, read, workbook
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


def test_a_date_among_numbered_periods_is_one_question():
    table = "Task,Start,Duration\nSolder,2027-03-08,2\nCable,3,1\nBoot,4,1\n"
    (question,) = errors(table)
    assert (question.line, "--skip-rows 3-4" in question.remedy) == (3, True)
    assert dates(read(table, skip_rows=("3-4",))) == {"Solder": "8 Mar - 9 Mar"}


@pytest.mark.parametrize("header", ["Task,Stard date,End date,Cost", "Task,Start,Data fine,Duration"])
def test_the_dates_beside_a_start_or_a_finish_are_the_other_end(header):
    reading = read(f"{header}\nSolder,2027-03-01,2027-03-08,7\nCable,2027-03-09,2027-03-16,7")
    assert dates(reading) == {"Solder": "1 Mar - 8 Mar", "Cable": "9 Mar - 16 Mar"}


def test_columns_of_dates_outrank_the_periods_that_draw_the_bars():
    rows = [
        ["Task", None, None, "Start"],
        ["Solder", march(8), march(9), 1],
        ["Cable", march(10), march(12), 2],
    ]
    assert dates(read(workbook(rows))) == {"Solder": "8 Mar - 9 Mar", "Cable": "10 Mar - 12 Mar"}


def test_the_projects_start_may_share_a_cell_with_its_label():
    reading = read('"Start date: March 15, 2027",,\nTask,Start,End\nSolder,Week 1,Week 2')
    assert dates(reading) == {"Solder": "15 Mar - 26 Mar"}


HANDED_OVER = """
    ID,Task,Start,End,Duration,Predecessors
    1,Solder,2027-03-01,2027-03-15,14,
    2,Cable,2027-03-15,2027-03-29,14,1
    3,Boot,2027-03-{},2027-03-31,2,2
"""


def test_a_row_that_starts_on_its_predecessors_last_day_keeps_its_dates():
    reading = read(HANDED_OVER.format(29))
    assert dates(reading) == {
        "Solder": "1 Mar - 15 Mar",
        "Cable": "15 Mar - 29 Mar",
        "Boot": "29 Mar - 31 Mar",
    }
    assert links(reading) == {"2": ["1 FS-1d"], "3": ["2 FS-1d"]}
    assert "(3-4)" in said(reading, "same-day-links")


def test_a_link_moves_a_row_that_starts_earlier_still_and_says_so():
    reading = read(HANDED_OVER.format(26))
    assert dates(reading)["Boot"] == "30 Mar - 2 Apr"
    assert "(4)" in said(reading, "links-move-dates")


def test_one_start_on_the_same_day_among_next_days_is_out_of_date():
    days = [(1, 2), (3, 4), (5, 8), (8, 9)]
    rows = [[f"Step {n}", march(a), march(b), n - 1 or None] for n, (a, b) in enumerate(days, start=1)]
    assert dates(read(workbook([["Task", "Start", "End", "After"], *rows])))["Step 4"] == "9 Mar - 10 Mar"


def test_a_dated_row_is_linked_to_the_nearest_of_two_rows_of_one_name():
    rows = [["Test", march(1), march(2)], ["Test", march(3), march(4)], ["Ship", march(5), march(5), "Test"]]
    reading = read(workbook([["Task", "Start", "End", "After"], *rows]))
    assert (links(reading), places(reading.diagnostics)) == ({"3": ["2"]}, [(4, "ambiguous-name")])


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


def test_a_range_of_days_as_a_finish_is_its_last_day_and_no_year():
    reading = read("Task,Start,End\nSolder,2027-03-01,Mar 10-12\nCable,Mar 15-16,2027-03-19")
    assert dates(reading) == {"Solder": "1 Mar - 12 Mar", "Cable": "15 Mar - 19 Mar"}
    assert schedule_file(reading).timing("1").early_finish.year == 2027


def test_a_date_with_no_year_takes_the_short_year_of_the_others():
    reading = read("Task,Start,End\nSolder,February 18th,2/22/19\nCable,2/25/19,2/26/19")
    assert reading.program.start == date(2019, 2, 18)


def test_a_column_that_counts_years():
    reading = read("Phase,Description,Year\nA,Research,1\nB,Prototype,2")
    timing = schedule_file(reading).timing("2")
    assert (timing.early_start.date(), timing.early_finish.date()) == (date(2028, 3, 1), date(2029, 2, 28))


def test_one_word_for_both_dates_is_a_remark():
    reading = read(
        "Task,Start,End\nSolder,2027-03-01,2027-03-02\nRework,Optional,Optional\nCable,2027-03-03,2027-03-04"
    )
    assert list(dates(reading)) == ["Solder", "Cable"]
    assert (3, "bad-value") in places(reading.diagnostics)


def test_a_formulas_dates_in_1900_do_not_start_the_plan():
    reading = read(
        workbook([TOTALLED[0], TOTALLED[2], ["Spare", date(1900, 1, 6), date(1900, 1, 10)], TOTALLED[5]])
    )
    assert (list(dates(reading)), reading.program.start) == (["Solder", "Cable"], MONDAY)
    assert "1900" in said(reading, "mistyped-date")


def test_a_footnote_with_a_month_and_two_numbers_is_no_date():
    tasks = "Solder,1,2\nCable,3,1\nSoak,4,1"
    reading = read(f"Task,Start week,Weeks\n{tasks}\n\nNote on dates,12 weeks starting from 28 Sep,")
    assert dates(reading) == {
        "Solder": "1 Mar - 12 Mar",
        "Cable": "15 Mar - 19 Mar",
        "Soak": "22 Mar - 26 Mar",
    }


def test_a_dated_rows_link_to_itself_is_left_out_with_a_warning():
    reading = read(
        "ID,Task,Start,End,After\n1,Cable,2027-03-01,2027-03-02,---\n2,Soak,2027-03-03,2027-03-04,2"
    )
    assert (links(reading), places(reading.diagnostics)) == ({}, [(3, "linked-to-itself")])


def test_a_link_that_moves_a_row_with_a_start_and_a_length_is_noted():
    reading = read("Task,Start,Days,After\nCable,2027-03-01,5,\nSoak,2027-03-03,2,1")
    assert (dates(reading)["Soak"], said(reading, "links-move-dates")[-3:]) == ("8 Mar - 9 Mar", "(3)")


@pytest.mark.parametrize(
    ("when", "days"),
    [
        ("Early April 2027", "1 Apr - 9 Apr"),
        ("Mid-April", "15 Apr - 15 Apr"),
        ("late April", "21 Apr - 30 Apr"),
        ("End of April 2027", "30 Apr - 30 Apr"),
        ("Beginning of Q2 2027", "1 Apr - 1 Apr"),
        ("end Q2", "30 Jun - 30 Jun"),
    ],
)
def test_parts_of_a_month_or_a_quarter(when, days):
    assert dates(read(f"Task,Start,End\nCable,2027-03-01,2027-03-02\nSoak,{when},{when}"))["Soak"] == days


def test_a_roadmap_of_rough_finishes_is_a_list_of_milestones():
    found = dates(read("Tasks,Finish by\nCable,End of March 2027\nSoak,Mid- April 2027"))
    assert found == {"Cable": "31 Mar - 31 Mar", "Soak": "15 Apr - 15 Apr"}


def test_dates_that_may_have_the_year_first_ask_for_their_order():
    plan = "Task,Start,End\nCable,27/3/1,27/3/15\nSoak,27/3/16,27/4/2"
    assert places(errors(plan)) == [(1, "ambiguous-date")]
    assert dates(read(plan, date_order="ymd"))["Soak"] == "16 Mar - 2 Apr"


def test_two_words_for_a_finish_leave_the_row_its_start_with_a_warning():
    reading = read("Task,Start,End\nCable,2027-03-01,2027-03-02\nSoak,2027-03-03,En cours")
    assert (dates(reading)["Soak"], places(reading.diagnostics)) == ("3 Mar - 3 Mar", [(3, "bad-value")])


def days(reading):
    return [str(each.finish) for each in reading.stored_dates.values()]


@pytest.mark.parametrize(
    "text",
    [
        *("5/21 (WW20)", "WW20 (5/21)", "5/21 (TBC)", "2027-05-21 (done)", "~5/21", "5/21*", "5/21?"),
        *("WW20", "WW20.5", "27WW20", "2027 WW20.5"),
    ],
)
def test_a_milestones_date_as_a_tpm_writes_it(text):
    assert days(read(f"Milestone,Date\nKickoff,3/15\nEVT exit,{text}")) == ["2027-03-15", "2027-05-21"]


def test_a_work_week_after_a_date_is_not_its_year():
    reading = read("Task,Start,End\nLayout,3/1 (WW9),4/16 (WW15)\nBring-up,4/19 (WW16),5/21 (WW20)")
    assert (str(reading.program.start), days(reading)) == ("2027-03-01", ["2027-04-16", "2027-05-21"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3/15 5/21 12/17", "2027-03-15 2027-05-21 2027-12-17"),
        ("3/15 10/15 2/18", "2027-03-15 2027-10-15 2028-02-18"),
        ("1/15 12/17 2/18", "2027-01-15 2026-12-17 2027-02-18"),
    ],
)
def test_a_long_gap_does_not_send_a_date_into_the_year_before(typed, meant):
    rows = "".join(f"M{n},{day}\n" for n, day in enumerate(typed.split()))
    assert days(read(f"Milestone,Date\n{rows}")) == meant.split()


@pytest.mark.parametrize("ends", ["3/15 (Mon),3/19 (Fri)", "3月15日,3月19日", "3월 15일,3월 19일"])
def test_days_with_no_year_beside_a_weekday_or_in_asian_forms(ends):
    assert dates(read(f"Task,Start,End\nLayout,{ends}")) == {"Layout": "15 Mar - 19 Mar"}


@pytest.mark.parametrize("form", ["w/c {}", "W/C {}", "week of {}", "Wk commencing {}"])
def test_a_finish_that_names_a_week_by_its_first_day_is_its_friday(form):
    rows = f"Layout,{form.format('1 Mar')},{form.format('8 Mar')}\nFab,15 Mar,{form.format('21 Mar')}"
    assert dates(read(f"Task,Start,End\n{rows}")) == {"Layout": "1 Mar - 12 Mar", "Fab": "15 Mar - 26 Mar"}


@pytest.mark.parametrize(
    ("plan", "options", "layout"),
    [
        ("Task,Start,End\nLayout,Week 35,Week 36", {}, "30 Aug - 10 Sep"),
        ("Task,W35,W36,W37\nLayout,x,x,\nFab,,,x", {}, "30 Aug - 10 Sep"),
        ("Task,Start,End\nLayout,Week 35,Week 36", {"start": date(2027, 8, 30)}, "30 Aug - 10 Sep"),
        ("Task,Start,End\nLayout,Week 35,Week 36", {"start": date(2027, 3, 1)}, "25 Oct - 5 Nov"),
        ("Task,Start,End\nLayout,Week 35,Week 36\nFab,Week 2,Week 4", {}, "25 Oct - 5 Nov"),
        ("Task,Start week,End week\nFab,50,51\nLayout,52,2", {}, "21 Dec - 15 Jan"),
        ("Task,W2709,W2710,W2711\nLayout,x,x,\nFab,,,x", {}, "1 Mar - 12 Mar"),
    ],
)
def test_weeks_that_begin_late_in_a_year_are_those_of_the_calendar(plan, options, layout):
    assert dates(read(plan, **options))["Layout"] == layout


@pytest.mark.parametrize(
    ("plan", "year"),
    [
        ("Task,Start,End\nLayout,Mon 3/16,Fri 3/20\nFab,Mon 3/23,Fri 3/27", 2026),
        ("Task,Start,End\nLayout,Mon 3/15,Fri 3/19\nFab,Mon 3/22,Fri 3/26", 2027),
        ("Task,Start,End\nLayout,Mon 3/16,Fri 3/19\nFab,Mon 3/22,Fri 3/26", 2027),
        ("Task,Mar 13 (Mon),Mar 14 (Tue),Mar 15 (Wed)\nLayout,x,x,\nFab,,,x", 2028),
        (",Thu,Fri,Sat,Sun,Mon\nTask,13 Mar,14 Mar,15 Mar,16 Mar,17 Mar\nLayout,x,x,,,\nFab,,,,,x", 2025),
    ],
)
def test_weekdays_give_the_year(plan, year):
    reading = read(plan)
    assert reading.program.start.year == year
    assert str(year) in said(reading, "assumed-year")


def test_a_week_beside_hours_places_each_row():
    found = dates(read("Week,Quarter,Task,Time\nWeek 1,Q1,Cable,16 hrs\nWeek 3,Q1,Soak,8 hrs"))
    assert found == {"Cable": "1 Mar - 2 Mar", "Soak": "15 Mar - 15 Mar"}
