"""Gantt charts and task lists as people make them. 1 March 2027 is a Monday."""

import io
from datetime import date, timedelta

import openpyxl
import pytest
from openpyxl.styles import Font, PatternFill

from npi.reports.text.imports import agreement_sentence
from npi.services.imports.file_schedules import schedule_file
from npi.services.imports.report import import_report
from tests.formats.plans.reading import MONDAY, errors, links, places, read, workbook


def march(day):
    return MONDAY + timedelta(days=day - 1)


def styled(rows, bold=(), fills=None, grouped=(), merged=()):
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows, merged=merged)))
    sheet, data = book.active, io.BytesIO()
    for cell in bold:
        sheet[cell].font = Font(bold=True)
    for cells, colour in (fills or {}).items():
        for cell in (cell for row in sheet[cells] for cell in row):
            cell.fill = PatternFill("solid", fgColor=colour)
    for line in grouped:
        sheet.row_dimensions[line].outlineLevel = 1
    book.save(data)
    return data.getvalue()


def dates(reading):
    schedule = schedule_file(reading)
    timings = (schedule.timing(task.id) for task in reading.program.tasks if task.active)
    return {each.task.title: f"{each.early_start:%-d %b} - {each.early_finish:%-d %b}" for each in timings}


def parents(reading):
    titles = {task.id: task.title for task in reading.program.tasks}
    return {task.title: titles[task.parent] for task in reading.program.tasks if task.parent}


def said(reading, code):
    (found,) = (each for each in reading.diagnostics if each.code == code)
    return found.message


SECTIONS = {"Solder": "Boards", "Inspect": "Boards", "Cable": "Racks"}
TOTALLED = [
    ["Task", "Start", "End"],
    ["Boards", march(1), march(10)],
    ["Solder", march(1), march(5)],
    ["Inspect", march(8), march(10)],
    ["Racks", march(11), march(19)],
    ["Cable", march(11), march(19)],
]
NUMBERS = ["No.", 1, 1.1, 1.2, 2, 2.1]
BARE = [row[:1] if row[0] in SECTIONS.values() else row for row in TOTALLED]
HEADINGS = {
    "names alone": workbook(BARE),
    "bold": styled(TOTALLED, bold=["A2", "A5"]),
    "grouped": styled(TOTALLED, grouped=[3, 4, 6]),
    "coloured": styled(TOTALLED, fills={"A2:C2": "FFCC00", "A5:C5": "00CCFF"}),
    "numbered": workbook([[number, *row] for number, row in zip(NUMBERS, TOTALLED, strict=True)]),
    "to the left": workbook(
        [["Area", *BARE[0]], *(row if len(row) == 1 else [None, *row] for row in BARE[1:])]
    ),
    "with no id": workbook([[n, *row] for n, row in zip(["ID", None, 1, 2, None, 3], BARE, strict=True)]),
}


@pytest.mark.parametrize("data", HEADINGS.values(), ids=HEADINGS)
def test_headings_become_summaries(data):
    reading = read(data)
    assert parents(reading) == SECTIONS
    assert dates(reading)["Boards"] == "1 Mar - 10 Mar"
    assert '"Boards", "Racks"' in said(reading, "headings")


def test_a_bold_total_of_lengths_is_a_summary_and_a_bold_task_is_not():
    rows = [["Task", "Days", "After"], ["Boards", 8], ["Solder", 5], ["Inspect", 3, 2]]
    assert parents(read(styled(rows, bold=["A2"]))) == {"Solder": "Boards", "Inspect": "Boards"}
    assert parents(read(styled(TOTALLED, bold=["A3"]))) == {}
    assert (
        parents(read(styled(TOTALLED[:1] + TOTALLED[2:], fills={"A2:C2": "EEEEEE", "A4:C4": "EEEEEE"}))) == {}
    )


def test_among_lengths_one_empty_cell_is_a_missing_estimate_and_not_a_heading():
    assert places(errors("Task,Days\nSolder,\nInspect,3\nCable,2")) == [(2, "missing-estimate")]
    assert parents(read("Task,Days\nBoards,\nSolder,5\nInspect,3\nRacks,\nCable,2")) == SECTIONS


def test_a_templates_leftovers_are_left_out_with_a_note():
    reading = read(
        workbook(
            [
                ["Rack plan"],
                ["Project start:", march(1)],
                ["TASK", "OWNER", "START", "END", "DAYS"],
                ["Cable", "lab", march(1), march(3), 3],
                ["Task 2", "Name", "date", "date", "#VALUE!"],
                ["Insert new rows ABOVE this one"],
                [],
                ["Holidays"],
                ["Spring break", None, march(29)],
            ]
        )
    )
    assert dates(reading) == {"Cable": "1 Mar - 3 Mar"}
    assert said(reading, "not-a-task").endswith('"Spring break" (rows 5-6, 8-9)')


def test_a_task_that_awaits_its_dates_is_kept_and_a_mistyped_date_is_an_error():
    table = "Task,Owner,Status,Start,End\nCable,lab,Open,2027-03-01,2027-03-03\nShip,ops,Open,{0},{0}"
    reading = read(table.format("TBD"))
    assert (list(dates(reading)), places(reading.diagnostics)) == (["Cable", "Ship"], [(3, "undated")])
    assert {found.line for found in errors(table.format("31 Feb 2027"))} == {3}


def test_bars_and_their_band_beside_the_dates_are_ignored():
    rows = [
        ["Task", "Start", "End", "Week 1"],
        [None, None, None, *map(march, range(1, 6))],
        ["Cable", march(1), march(2), "x", "x"],
        ["Power", march(4), march(4), None, None, None, "x"],
    ]
    reading = read(workbook(rows), strict=True)
    assert (dates(reading), reading.diagnostics) == ({"Cable": "1 Mar - 2 Mar", "Power": "4 Mar - 4 Mar"}, ())


def test_painted_bars_give_the_dates_and_shading_does_not():
    rows = [
        ["Rack plan"],
        [None, *map(march, range(1, 15))],
        ["Build"],
        ["Cable"],
        ["Power"],
        ["Soak"],
        [],
        ["Key"],
        ["Late"],
    ]
    weekends = {"G3:H6": "DDDDDD", "N3:O6": "DDDDDD"}
    fills = weekends | {
        "A3:O3": "333399",
        "B4:D4": "00AA00",
        "F5:J5": "00AA00",
        "K6:K6": "AA0000",
        "B9:B9": "AA0000",
    }
    reading = read(styled(rows, fills=fills, merged=["K6:M6"]))
    bars = {"Cable": "1 Mar - 3 Mar", "Power": "5 Mar - 9 Mar", "Soak": "10 Mar - 12 Mar"}
    assert dates(reading) == {"Build": "1 Mar - 12 Mar"} | bars
    assert "painted" in said(reading, "bars")


@pytest.mark.parametrize(
    ("band", "cable", "soak"),
    [
        ("Task,Week 1,Week 2,Week 3,Week 4", "1 Mar - 12 Mar", "22 Mar - 26 Mar"),
        (",Weeks,,,\nTask,1,2,3,4", "1 Mar - 12 Mar", "22 Mar - 26 Mar"),
        ("Task,WW10,WW11,WW12,WW13", "8 Mar - 19 Mar", "29 Mar - 2 Apr"),
        ("Task,8 Mar,15 Mar,22 Mar,29 Mar", "8 Mar - 19 Mar", "29 Mar - 2 Apr"),
        ("Start date:,Wk 1 15/03,Wk 2 22/03,Wk 3 29/03,Wk 4 05/04", "15 Mar - 26 Mar", "5 Apr - 9 Apr"),
        (
            "Task,Week 1 (Mar 8 - 12),Week 2 (Mar 15 - 19),Week 3 (Mar 22 - 26),Week 4 (Mar 29 - Apr 2)",
            "8 Mar - 19 Mar",
            "29 Mar - 2 Apr",
        ),
        ("Task,Mar,Apr,May,Jun", "1 Mar - 30 Apr", "1 Jun - 30 Jun"),
        (",March,,April,\nTask,30,31,1,2", "30 Mar - 31 Mar", "2 Apr - 2 Apr"),
    ],
)
def test_marked_bars_are_read_by_the_band_above_them(band, cable, soak):
    assert dates(read(f"{band}\nCable,x,x,,\nSoak,,,,x")) == {"Cable": cable, "Soak": soak}


def test_a_grey_ground_and_the_words_beside_a_bar_are_not_bars():
    rows = [
        ["Task", *map(march, range(1, 11))],
        ["Cable", *[None] * 8, "late"],
        ["Soak", "ask the lab", "or ops"],
    ]
    fills = {"B2:K3": "D9D9D9", "K2:K2": "BFBFBF", "B2:C2": "00AA00", "I3:J3": "FFC000"}
    assert dates(read(styled(rows, fills=fills))) == {"Cable": "1 Mar - 2 Mar", "Soak": "8 Mar - 9 Mar"}
    assert dates(read(styled(rows[:2], fills={"B2:J2": "999999"}))) == {"Cable": "1 Mar - 9 Mar"}


def test_one_mark_among_many_rows_is_a_question_and_not_a_plan():
    table = "Task,Week 1,Week 2,Week 3\nToday,,x,\n" + "".join(f"Step {n},,,\n" for n in "abcdef")
    assert places(errors(table)) == [(1, "missing-column")]


def test_a_table_whose_dates_are_all_empty_is_a_question():
    assert places(errors("Task,Owner,Status,Start,End\nCable,lab,Open,,\nSoak,lab,Open,,")) == [
        (1, "missing-column")
    ]


def test_the_band_starts_a_network_that_has_bars():
    rows = [["Task", "Days", "After", *map(march, range(15, 20))], ["Cable", 2], ["Soak", 3, 1]]
    reading = read(styled(rows, fills={"D2:E2": "00AA00", "F3:H3": "00AA00"}))
    assert (dates(reading)["Soak"], links(reading)) == ("17 Mar - 19 Mar", {"2": ["1"]})


def test_a_header_that_repeats_for_each_sprint_loses_no_rows():
    def sprint(length, week):
        header = [["TASK", "TASK", "START", "DUE", length], ["ID", "TITLE", "DATE", "DATE", "IN DAYS"]]
        return header + [
            [n, f"Job {week}{n}", march(7 * week + n), march(7 * week + n), 1] for n in range(1, 5)
        ]

    data = workbook(sprint("EXPECTED", 0) + sprint("DURATION", 1))
    assert list(dates(read(data))) == [f"Job {week}{n}" for week in (0, 1) for n in range(1, 5)]


def test_a_headings_start_holds_back_no_row_that_is_dated_earlier():
    rows = [["Task", "Start", "End"], ["Boards", march(8)], *TOTALLED[2:4]]
    reading = read(workbook(rows, indents={"A3": 1, "A4": 1}))
    assert dates(reading)["Solder"] == "1 Mar - 5 Mar"
    assert "Boards" in said(reading, "heading-start")


def test_a_phrase_in_place_of_a_date_is_a_warning():
    reading = read(
        "Task,Start,End\nA,2027-03-01,2027-03-02\nB,2027-03-03,end of term\nC,2027-03-04,2027-03-05"
    )
    assert (list(dates(reading)), places(reading.diagnostics)) == (["A", "B", "C"], [(3, "bad-value")])


def test_a_row_whose_dates_are_far_from_its_calendar_days_gets_a_warning():
    rows = [["Task", "Start", "End", "Days"], *([f"T{n}", march(n), march(n + 9), 9] for n in (1, 2, 3))]
    assert places(read(workbook([*rows, ["Ship", march(1), march(385), 9]])).diagnostics) == [
        (5, "dates-apart")
    ]


def test_a_total_under_bars_of_hours_is_not_a_task():
    table = "Task,Week 1,Week 2,Week 3\nCable,8,4,\nSoak,,2,9\nTotal per week,8,6,9"
    assert dates(read(table)) == {"Cable": "1 Mar - 12 Mar", "Soak": "8 Mar - 19 Mar"}


def test_an_undated_remark_does_not_head_the_bold_row_below_it():
    rows = [TOTALLED[0], TOTALLED[2], ["use the new paste"], TOTALLED[3], ["by eye"], TOTALLED[5]]
    assert parents(read(styled(rows, bold=["A2", "A4", "A6"]))) == {}


def test_working_days_beside_bars_that_show_weekends_are_said_to_be_so():
    tasks = "".join(f"T{n},{march(n)},5\n" for n in (1, 8, 15, 22))
    reading = read(f"Task,Start,Days,M,T,W,T,F,S,S\n,,,1,2,3,4,5,6,7\n{tasks}")
    assert "working days" in said(reading, "working-days")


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


@pytest.mark.parametrize(
    ("table", "code"),
    [
        ("Task,Start,End,Days\nA,2027-03-02,2027-03-16,14\nB,2027-03-17,2027-03-30,13", "length-from-dates"),
        ("Task,Start,End,Days\nA,2027-03-02,2027-03-16,15\nB,2027-03-17,2027-03-30,14", "length-from-dates"),
        ("Task,Start,Due,Days\nA,2027-03-02,2027-03-16,14\nB,2027-03-17,2027-03-30,13", "length-from-dates"),
        ("Task,Start,End,Hours\nA,2027-03-02,2027-03-16,6\nB,2027-03-17,2027-03-30,20", "length-from-dates"),
        (
            "Task,Start,Days,M,T,W,T,F,S,S\n,,,1,2,3,4,5,6,7\nA,2027-03-02,15\nB,2027-03-17,14",
            "calendar-days",
        ),
    ],
)
def test_a_duration_that_is_not_working_time_yields_to_the_dates(table, code):
    reading = read(table)
    assert dates(reading) == {"A": "2 Mar - 16 Mar", "B": "17 Mar - 30 Mar"}
    assert said(reading, code)


def test_working_days_stay_working_days(npi, write):
    assert dates(read("Task,Start,Days\nA,2027-03-01,10\nB,2027-03-15,10"))["B"] == "15 Mar - 26 Mar"
    path = write("plan.csv", "Task,Start,End,Days\nA,2027-03-01,2027-03-15,14")
    assert npi("schedule", path, "--json", "--unit", "1d").json["finish"] == "2027-03-18T17:00:00"


def test_a_start_on_a_saturday_is_said_to_move():
    reading = read("Task,Start,Duration\nSoak,2027-03-13,2")
    assert dates(reading) == {"Soak": "15 Mar - 16 Mar"}
    assert "starts on Saturday 13 Mar 2027, a day off, and is moved" in said(reading, "day-off")
    assert agreement_sentence(import_report(reading).agreement).startswith("The dates of 0 of 1 task agree")


@pytest.mark.parametrize(
    "header", ["Estimate,Sprint", "Story points,Team", "Effort,Team", "Estimate (pts),Team"]
)
def test_points_are_asked_about_once_and_never_read_as_days(header, npi, write):
    table = f"Title,{header}\n" + "".join(f"Story {n},8,a\n" for n in range(50))
    (question,) = errors(table)
    assert "--unit" in question.remedy
    assert npi("schedule", write("plan.csv", table), "--json", "--unit", "2h").json["duration_days"] == 2


def test_a_trackers_original_estimate_is_in_hours():
    reading = read("ID,Work Item Type,Title,Original Estimate,Remaining Work\n7,Task,Cable,24,24")
    assert dates(reading) == {"Cable": "1 Mar - 3 Mar"}


@pytest.mark.parametrize("header", ["Status", "State"])
def test_cancelled_work_takes_no_part(header):
    reading = read(f"Task,Days,{header}\nCable,2,Open\nRepaint,30,Canceled\nRewire,,Won't do")
    assert schedule_file(reading).finish.date() == march(2)
    assert said(reading, "cancelled").startswith("2 tasks")


OUTLINE = (
    "WBS,Task,Days,After\n1,Boards,,\n1.1,Solder,5,\n1.2,Inspect,3,{}\n2,Racks,,\n2.1,Cable,2,{}\n3,Ship,1,"
)


def test_links_beside_outline_numbers_may_count_rows():
    reading = read(OUTLINE.format(2, 3))
    assert links(reading) == {"1.2": ["1.1"], "2.1": ["1.2"]}
    assert "row numbers" in said(reading, "links-by-row")
    assert links(read(OUTLINE.format(1.1, 1))) == {"1.2": ["1.1"], "2.1": ["1"]}


def test_a_range_of_rows_links_to_each():
    assert links(read("Task,Days,After\nA,1,\nB,1,\nC,1,\nD,1,1-3")) == {"4": ["1", "2", "3"]}


def test_a_total_with_no_name_is_not_a_task():
    assert list(dates(read("Task,Days\nSolder,5\nInspect,3\n,8"))) == ["Solder", "Inspect"]


def test_fifty_faulty_rows_are_one_question_whose_answer_works(npi, write):
    path = write("plan.csv", "Task,Days\nCable,2\n" + "".join(f"Remark {n},see mail\n" for n in range(50)))
    asked = npi("schedule", path)
    assert (asked.code, asked.err.count("plan.csv")) == (2, 1)
    assert "50 rows" in asked.err
    assert "--skip-rows 3-52" in asked.err
    assert npi("schedule", path, "--json", "--skip-rows", "3-52").json["duration_days"] == 2


def test_the_sheet_the_header_and_an_unnamed_column_can_be_pointed_at():
    rows = [["Task", "Days"], ["Old plan", 1], [None, "Span"], ["Cable", 3]]
    data = workbook(rows, before=["Notes"])
    answers = {"sheet": "plan", "header_row": "3", "columns": {"name": "column 1", "duration": "Span"}}
    assert dates(read(data, **answers)) == {"Cable": "1 Mar - 3 Mar"}
    assert places(errors(data, sheet="Plans")) == [(None, "unknown-sheet")]
    assert places(errors(data, header_row="9")) == [(None, "unknown-header")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        (
            "cp1250",
            ("Příprava výroby", "Zkouška těsnosti", "Měření účinnosti chlazení", "Předání zákazníkovi"),
        ),
        (
            "cp1250",
            ("Gyártás előkészítése", "Hűtőrendszer tesztelése", "Minőségellenőrzés", "Átadás a vevőnek"),
        ),
        ("cp1254", ("Üretim hazırlığı", "Soğutma sistemi testi", "Güç kaynağı ölçümü", "Müşteriye teslim")),  # noqa: RUF001
    ],
)
def test_names_in_a_windows_code_page_come_out_right(encoding, names):
    data = ("Task,Days\n" + "".join(f"{name},2\n" for name in names)).encode(encoding)
    assert tuple(dates(read(data))) == names


def test_a_range_of_lengths_is_a_range():
    reading = read("Task,Duration,Pessimistic\nSolder,2-4 days,\nCable,1 to 2 weeks,\nBoot,1d,2-3 days\n")
    found = [(str(task.estimate), *map(str, task.range)) for task in reading.program.tasks]
    assert found == [("3d", "2d", "4d"), ("1.5w", "1w", "2w"), ("1d", "1d", "3d")]
    assert "their middle, 3d" in said(reading, "length-range")
    assert places(errors("Task,Duration\nSolder,4-2 days\n")) == [(2, "bad-estimate")]


def test_dates_overrule_a_range_of_lengths():
    (task,) = read("Task,Start,End,Duration\nSolder,2027-03-01,2027-03-05,2-3 days\n").program.tasks
    assert (str(task.estimate), task.range) == ("5d", None)


def test_years_head_their_rows_under_one_band_of_months():
    rows = [["Task", "Jan", "Feb", "Mar", "Apr"], [2028], ["Solder", "", "x"], [2029], ["Cable", "", "", "x"]]
    stored = read(workbook(rows)).stored_dates
    assert [str(each.start) for each in stored.values()] == ["2028-02-01", "2029-03-01"]


def test_names_beside_their_bars():
    rows = [[f"Week {n}" for n in (1, 2, 3, 4)], ["", "Solder"], ["", "Inspect"], [""] * 4 + ["Cable"]]
    reading = read(styled(rows, fills={"A2:A2": "FF0000", "B3:C3": "FF0000", "D4:D4": "FF0000"}))
    assert dates(reading) == {
        "Solder": "1 Mar - 5 Mar",
        "Inspect": "8 Mar - 19 Mar",
        "Cable": "22 Mar - 26 Mar",
    }


def test_a_band_with_one_wrong_year():
    band = [march(1), march(8), march(15), march(22).replace(year=2026), march(29)]
    reading = read(workbook([["Task", *band], ["Solder", "x"], ["Cable", "", "", "x", "x"]]))
    assert dates(reading)["Cable"] == "15 Mar - 26 Mar"
    assert "22 Mar 2026 is read as 22 Mar 2027" in said(reading, "mistyped-date")


def test_a_key_to_the_colours_is_no_task():
    steps, teams = [[f"Step {n}"] for n in range(7)], [["Power"], ["Thermal"], ["Firmware"]]
    colours = ("FF0000", "00FF00", "0000FF")
    fills = {f"{column}{n + 2}:{column}{n + 2}": colours[n % 3] for n, column in enumerate("BCDEFDE")}
    fills |= {f"B{n + 10}:B{n + 10}": colour for n, colour in enumerate(colours)}
    reading = read(styled([["Task", *(f"Week {n}" for n in range(1, 6))], *steps, [], *teams], fills=fills))
    assert [[name] for name in dates(reading)] == steps


def test_a_templates_sample_rows_are_left_out():
    rows = [*TOTALLED, [], ["Template rows:"], ["Sample", date(2011, 1, 3), date(2011, 1, 4)]]
    assert dates(read(workbook(rows))) == dates(read(workbook(TOTALLED)))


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


def test_the_names_are_in_the_column_that_every_dated_row_fills():
    rows = [["Boards", "Solder"], ["", "Inspect"], ["", "Cable"]]
    reading = read(
        workbook([["Activity", "Sub tasks", "Start", "End"], *([*row, march(1), march(2)] for row in rows)])
    )
    assert list(dates(reading)) == ["Solder", "Inspect", "Cable"]


def test_the_names_are_in_the_column_that_the_links_name():
    reading = read(
        "No,Activities,Task,Dependencies,Days\n1,Solder,Fit parts,,2\n2,Inspect,Use X-ray,Solder,1\n"
    )
    assert dates(reading) == {"Solder": "1 Mar - 2 Mar", "Inspect": "3 Mar - 3 Mar"}


def test_a_band_of_dotted_dates_with_the_month_first():
    rows = [
        ["Task", "3.1.27", "3.8.27", "3.15.27", "3.22.27", "3.29.27"],
        ["Solder", "", "x"],
        ["Cable", "x"],
    ]
    assert dates(read(workbook(rows))) == {"Solder": "8 Mar - 12 Mar", "Cable": "1 Mar - 5 Mar"}


def test_days_that_are_numbered_seven_to_a_week_include_weekends():
    weeks = ["", *(cell for n in (1, 2, 3) for cell in (f"Week {n}", *[""] * 6))]
    rows = [weeks, ["Task", *(f"Day {n}" for n in range(1, 22))], ["Solder", *[""] * 7, "x", "x"]]
    assert dates(read(workbook(rows))) == {"Solder": "8 Mar - 9 Mar"}


def test_a_line_down_the_chart_is_no_bar():
    rows = [["Task", *(f"Week {n}" for n in range(1, 9))], *([f"Step {n}"] for n in range(6))]
    fills = {f"{column}{n + 2}:{column}{n + 2}": "00FF00" for n, column in enumerate("BCDEFG")}
    assert dates(read(styled(rows, fills=fills | {"I2:I4": "FF0000"}))) == dates(
        read(styled(rows, fills=fills))
    )


def test_a_label_in_a_bar_does_not_make_its_row_the_header():
    rows = [
        ["Things", *(march(1 + 7 * n) for n in range(5))],
        ["Solder", "", "Deadline"],
        ["Cable"],
        ["Boot"],
    ]
    reading = read(styled(rows, fills={"B2:C2": "00FF00", "D3:D3": "00FF00", "E4:F4": "00FF00"}))
    assert list(dates(reading)) == ["Solder", "Cable", "Boot"]


def test_the_columns_of_a_stacked_bar_chart():
    reading = read("Task,Days since start,Days left for completion\nSolder,1,2\nCable,3,1\n")
    assert dates(reading) == {"Solder": "2 Mar - 3 Mar", "Cable": "4 Mar - 4 Mar"}
    reading = read("Task,Weeks since start,Start week,End week\nSolder,1,2027-03-08,2027-03-12\n")
    assert dates(reading) == {"Solder": "8 Mar - 12 Mar"}


def test_a_task_keeps_its_dates_above_an_indented_row_that_has_none():
    rows = [*TOTALLED[:1], *TOTALLED[2:4], ["Use the X-ray"], TOTALLED[5]]
    assert dates(read(workbook(rows, indents={"A4": 1})))["Inspect"] == "8 Mar - 10 Mar"


def test_a_column_that_numbers_milestones_makes_none():
    reading = read("Task,Milestone,Duration\nSolder,1,2d\nCable,2,3d\n")
    assert [task.kind for task in reading.program.tasks] == ["task", "task"]


def test_two_due_dates_are_no_start_and_finish():
    reading = read("Task,Draft due,Review due\nGuide,2027-03-02,2027-03-09\nNotes,2027-03-03,2027-03-10\n")
    assert [task.kind for task in reading.program.tasks] == ["milestone", "milestone"]


def test_a_date_among_numbered_periods_is_warned_of():
    reading = read("Task,Start,Duration\nSolder,2021-03-01,2\nCable,3,1\nBoot,4,1\n")
    assert places(reading.diagnostics) == [(2, "stray-dates")]


def test_the_first_days_under_a_month_may_lack_their_numbers():
    months = ["Task", "March 2027", *[""] * 22, "April 2027"]
    days = ["", "", "", *range(11, 32), *range(1, 6)]
    assert dates(read(workbook([months, days, ["Solder", "x", "x", "x"]]))) == {"Solder": "9 Mar - 11 Mar"}


def test_an_indent_puts_no_row_under_a_task_that_is_over():
    reading = read(workbook([TOTALLED[0], *TOTALLED[2:4]], indents={"A3": 1}))
    assert dates(reading) == {"Solder": "1 Mar - 5 Mar", "Inspect": "8 Mar - 10 Mar"}


def test_a_row_that_describes_the_columns_is_left_out():
    about = [
        "What is to be done",
        "When it begins here",
        "When it is over",
        "The number of days that it takes",
    ]
    reading = read(workbook([["Task", "Start", "End", "Duration"], about, [*TOTALLED[2], 5]]))
    assert list(dates(reading)) == ["Solder"]


def test_a_mistyped_first_week_lies_before_the_second():
    rows = [["Task", "3/1-3-7", *map(march, (8, 15, 22, 29, 92))], ["Solder", "x"], ["Cable", "", "x"]]
    assert dates(read(workbook(rows))) == {"Solder": "1 Mar - 5 Mar", "Cable": "8 Mar - 12 Mar"}
