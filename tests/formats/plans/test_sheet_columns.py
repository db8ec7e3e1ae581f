"""Which column holds what, in plans that are made by hand."""

import io
import re
import zipfile

import pytest

from tests.formats.plans.reading import errors, links, places, read, workbook
from tests.formats.plans.sheets import TOTALLED, dates, march, said, styled, two_sheets


def test_a_table_whose_dates_are_all_empty_is_a_question():
    assert places(errors("Task,Owner,Status,Start,End\nCable,lab,Open,,\nSoak,lab,Open,,")) == [
        (1, "missing-column")
    ]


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


def test_a_column_that_numbers_milestones_makes_none():
    reading = read("Task,Milestone,Duration\nSolder,1,2d\nCable,2,3d\n")
    assert [task.kind for task in reading.program.tasks] == ["task", "task"]


def test_a_stray_date_makes_no_column_of_finishes():
    rows = [["Task", "Start", "Days needed"], *([f"Step {n}", march(n), 1] for n in range(1, 5))]
    rows[2] += [None, march(30)]
    assert dates(read(workbook(rows)))["Step 2"] == "2 Mar - 2 Mar"


def test_remarks_under_dependencies_link_nothing():
    rows = [
        [*TOTALLED[0], "Dependencies"],
        [*TOTALLED[2], "Paste must arrive"],
        [*TOTALLED[3], "Needs the lab"],
    ]
    reading = read(workbook(rows))
    assert (links(reading), places(reading.diagnostics)) == ({}, [(1, "unknown-link")])


def test_the_ids_are_in_the_column_that_the_links_name_though_a_heading_has_none():
    rows = [
        ["Code", *TOTALLED[0], "After"],
        [None, "Boards"],
        ["1.1", *TOTALLED[2]],
        ["1.2", *TOTALLED[3], "1.1"],
    ]
    assert links(read(workbook(rows))) == {"1.2": ["1.1"]}


def test_the_id_after_2_9_is_2_10():
    reading = read(
        workbook([["ID", "Task", "Days"], [2.1, "Solder", 1], [2.9, "Cable", 1], [2.10, "Boot", 1]])
    )
    assert [task.id for task in reading.program.tasks] == ["2.1", "2.9", "2.10"]


def test_a_task_is_not_taken_for_a_missing_header():
    reading = read(workbook([TOTALLED[2], TOTALLED[3], TOTALLED[5]]))
    assert dates(reading) == {
        "Solder": "1 Mar - 5 Mar",
        "Inspect": "8 Mar - 10 Mar",
        "Cable": "11 Mar - 19 Mar",
    }


@pytest.mark.parametrize("title", ["", "Rack plan\nOwner,lab-lead\n\n"])
def test_a_csv_file_of_names_and_dates_needs_no_header(title):
    reading = read(f"{title}Solder,2027-03-01,2027-03-02\nCable,2027-03-03,2027-03-05")
    assert dates(reading) == {"Solder": "1 Mar - 2 Mar", "Cable": "3 Mar - 5 Mar"}
    assert 0 not in [found.line for found in reading.diagnostics]


def test_a_strict_open_xml_workbook():
    usual, data = zipfile.ZipFile(io.BytesIO(workbook(TOTALLED))), io.BytesIO()
    with zipfile.ZipFile(data, "w") as strict:
        for name in usual.namelist():
            namespace = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
            strict.writestr(name, re.sub(namespace, rb"purl.oclc.org/ooxml/\1/", usual.read(name)))
    assert dates(read(data.getvalue())) == dates(read(workbook(TOTALLED)))


def test_a_share_of_the_effort_is_no_length():
    assert dates(read("Task,% of Effort,Effort (days)\nSolder,100%,5")) == {"Solder": "1 Mar - 5 Mar"}


def test_it_asks_when_most_rows_have_their_dates_in_an_unread_column():
    text = "Task,Begun on,Start,Days\nSolder,2027-03-01,2027-03-01,9\nCable,2027-03-08,,\nSoak,2027-03-09,,"
    (error,) = errors(text)
    assert error.message == '2 rows have no date under "Start", but have one under "Begun on"'
    assert dates(read(text, columns={"start": "Begun on"}))["Soak"] == "9 Mar - 9 Mar"


def test_it_asks_about_the_row_that_names_the_tasks_and_lists_its_columns_with_no_header():
    rows = [[None, None, None, None, "Actual start", "% complete"], [], ["Activity", None, None, "Crew"]]
    data = workbook([*rows, ["Solder", 1, 5, "Day"], ["Cable", 6, 2, "Night"]])
    (error,) = errors(data)
    assert "(Activity, column 2, column 3, Crew)" in error.message
    answered = read(data, columns={"start": "column 2", "duration": "column 3"})
    assert dates(answered) == {"Solder": "1 Mar - 5 Mar", "Cable": "8 Mar - 9 Mar"}


def test_line_breaks_that_are_spelt_out_are_named_as_the_cause():
    (error,) = errors(r"Task,Start,Days\nSolder,2027-03-01,5\nCable,2027-03-08,2")
    assert "all on one line" in error.message


def test_beside_a_wordier_task_a_name_is_the_owners():
    rows = [
        "ads-lead,Solder the boards,2027-03-01,2027-03-02",
        "lab-lead,Cable the racks,2027-03-03,2027-03-04",
    ]
    found = read("\n".join(["Name,Task,Start,End", *rows])).program.tasks
    assert [(task.name, task.owner) for task in found] == [
        ("Solder the boards", "ads-lead"),
        ("Cable the racks", "lab-lead"),
    ]


def test_one_header_may_span_the_numbers_and_the_names():
    rows = [
        ["Activities", None, "Start", "End"],
        ["Boards"],
        [1, "Solder", march(1), march(2)],
        [2, "Inspect", march(3), march(4)],
    ]
    assert list(dates(read(workbook(rows)))) == ["Boards", "Solder", "Inspect"]


def test_a_templates_owner_and_progress_are_read():
    (task,) = read(
        "Task,Task owner,Start,End,PCT of task complete\nSolder,ads-lead,2027-03-01,2027-03-05,40%"
    ).program.tasks
    assert (task.owner, task.percent_complete) == ("ads-lead", 40)


def test_a_lone_date_beside_the_lengths_is_the_start():
    found = dates(read("Task,Date,Days\nSolder,2027-03-08,2\nCable,2027-03-15,3"))
    assert found == {"Solder": "8 Mar - 9 Mar", "Cable": "15 Mar - 17 Mar"}


def test_a_task_that_says_milestone_is_not_taken_for_the_header():
    rows = ["Rack plan,,W1,W2,W3,W4", "Kickoff,Milestone,x", "Solder,8,x,x", "Ship,Milestone,,,,x"]
    assert list(dates(read("\n".join(rows)))) == ["Kickoff", "Solder", "Ship"]


def test_a_task_with_a_range_of_dates_is_not_taken_for_the_header():
    table = "Thời gian,Nội dung\n15/3 - 17/3,Plan the work\n18/3 - 19/3,Solder\n22/3 - 24/3,Cable"
    assert list(dates(read(table))) == ["Plan the work", "Solder", "Cable"]


def test_a_band_below_the_bars_does_not_lose_the_first_tasks():
    table = "Solder,x,,\nExtra features,,x,\nSoak,,,x\n,W1,W2,W3"
    assert dates(read(table)) == {
        "Solder": "1 Mar - 5 Mar",
        "Extra features": "8 Mar - 12 Mar",
        "Soak": "15 Mar - 19 Mar",
    }


def test_a_subtask_names_the_row_that_has_no_task():
    rows = ["Boards,,2027-03-01,2027-03-02", "Racks,,2027-03-03,2027-03-04", ",Cable,2027-03-05,2027-03-08"]
    assert list(dates(read("\n".join(["Task,Subtask,Start,End", *rows])))) == ["Boards", "Racks", "Cable"]


def test_progress_beside_the_starts_is_no_length():
    rows = [["Task", "Start", "Completed"], ["Solder", march(2), "80%"], ["Cable", march(3), "0%"]]
    assert dates(read(styled(rows, chart=True))) == {"Solder": "2 Mar - 2 Mar", "Cable": "3 Mar - 3 Mar"}


def test_a_link_to_0_is_none_and_linked_rows_may_count_calendar_days():
    rows = ["Order,2027-03-01,7,0", "Solder,2027-03-08,7,1", "Cable,2027-03-15,7,2", "Soak,2027-03-22,2,3"]
    reading = read("\n".join(["Task,Start,Duration,Dependency", *rows]))
    assert links(reading) == {"2": ["1"], "3": ["2"], "4": ["3"]}
    assert dates(reading)["Soak"] == "22 Mar - 23 Mar"


def test_letters_as_ids_have_names_beside_them_and_ranges_of_links():
    reading = read('ID,Tâches,Pré-requis,Durée\nA,Order,,2\nB,Solder,A,3\nC,Cable,,1\nD,Soak,"A - B, C",1')
    assert (links(reading)["D"], dates(reading)["Soak"]) == (["A", "B", "C"], "8 Mar - 8 Mar")


def test_a_title_right_above_the_header_is_not_taken_for_it():
    rows = [["One action each"], ["#", "Date Created", "Description", "Original Due Date", "Status"]]
    rows += [[1, march(1), "Solder", march(10)], [2, march(1), "Cable", march(12)]]
    assert dates(read(workbook(rows))) == {"Solder": "10 Mar - 10 Mar", "Cable": "12 Mar - 12 Mar"}


def test_a_legend_above_the_bars_is_not_taken_for_the_header():
    legend = [None, None, None, "Duración del plan", "Inicio real", "% completado"]
    rows = [
        legend,
        [],
        ["Actividad", "Inicio del plan", "Duración del plan"],
        [None, None, None, *range(1, 9)],
    ]
    reading = read(workbook([*rows, *([f"Step {n}", n, 2] for n in range(1, 8))]))
    assert (reading.columns["name"], dates(reading)["Step 3"]) == ("Actividad", "3 Mar - 4 Mar")


def test_the_open_sheet_is_read_before_a_like_one_unless_it_is_much_shorter():
    fuller = [
        ["Task", "Start", "End", "Owner", "Status"],
        *([f"T{n}", march(n), march(n)] for n in range(1, 9)),
    ]
    assert "Solder" in dates(read(two_sheets(TOTALLED, fuller)))
    assert "T1" in dates(read(two_sheets(TOTALLED[:3], fuller)))


WORK = ["Solder", "Inspect", "Cable", "Power on", "Soak"]


@pytest.mark.parametrize(
    "labels",
    [
        ["Stage", "Boards", None, None, "Racks", None],
        ["Phase", *(f"Phase {n}" for n in (1, 2, "3a", "3b", 4))],
    ],
    ids=["groups", "codes"],
)
def test_names_stand_beside_a_column_of_labels(labels):
    rows = [
        ["Sprint / Epic" if labels[2] else "Process", "Start", "End"],
        *([name, march(1), march(2)] for name in WORK),
    ]
    assert list(dates(read(workbook([[a, *row] for a, row in zip(labels, rows, strict=True)])))) == WORK


def test_a_group_that_is_merged_over_the_names_is_a_task_with_its_bar():
    rows = [["Phase", "Task", "Week 1", "Week 2", "Week 3"], *(["Build", name, "x"] for name in WORK)]
    reading = read(workbook([*rows, ["Report", None, None, None, "x"]], merged=["A7:B7"]))
    assert dates(reading)["Report"] == "15 Mar - 19 Mar"


def test_a_list_of_weeks_and_names_needs_no_header():
    assert dates(read("Weekly plan,\nWeek1,Solder\nWeek2,Cable\nWeek3,Soak")) == {
        "Solder": "1 Mar - 5 Mar",
        "Cable": "8 Mar - 12 Mar",
        "Soak": "15 Mar - 19 Mar",
    }


def test_a_lone_date_is_the_start_beside_lengths_with_an_unusual_header():
    reading = read("Date,Task,Number of days\n2027-03-08,Cable,2\n2027-03-15,Soak,3")
    assert dates(reading) == {"Cable": "8 Mar - 9 Mar", "Soak": "15 Mar - 17 Mar"}


def test_actual_dates_under_a_header_of_two_rows_place_their_row_with_a_note():
    rows = [
        ["Task", "Plan", None, "Actual"],
        [None, "Start", "End", "Start", "Finished"],
        ["Cable", march(1), march(2), march(3), march(9)],
        ["Soak", march(8), march(9)],
    ]
    reading = read(workbook(rows))
    assert dates(reading) == {"Cable": "3 Mar - 9 Mar", "Soak": "8 Mar - 9 Mar"}
    assert said(reading, "actual-dates").endswith("(3)")
    planned = read(workbook(rows), columns={"actual_start": "", "actual_finish": ""})
    assert dates(planned)["Cable"] == "1 Mar - 2 Mar"


def test_korean_headers_alone_do_not_make_an_export():
    assert read("WBS,TASK,시작일,종료일\n1,Cable,2027-03-01,2027-03-02").format == "table"


def test_excels_escapes_of_control_characters_are_no_part_of_a_name():
    assert list(dates(read(workbook([["Task", "Days"], ["_x0008_Cable_x000D_", 1]])))) == ["Cable"]


def test_a_chart_is_read_before_a_list_of_bare_lengths():
    chart = [["Task", "Week 1", "Week 2", "Week 3"], ["Cable", "x"], ["Soak", None, "x", "x"]]
    reading = read(two_sheets(chart, [["Task", "Hours", "Status"], ["Cable", 4], ["Soak", 6]]))
    assert dates(reading)["Soak"] == "8 Mar - 19 Mar"


def test_a_few_dates_among_week_numbers_are_the_ones_asked_about():
    rows = "".join(f"T{n},{n},{n}\n" for n in range(1, 13))
    (found,) = errors(f"Task,Start week,End week\n{rows}Soak,2027-07-14,2027-08-15")
    assert (found.line, found.code, "--skip-rows" in found.remedy) == (14, "mixed-starts", False)


def test_a_column_of_the_tasks_lengths_is_not_their_names():
    rows = [["Tasks", None, "Task start", "Task end", "Task duration"]]
    rows += [[n, name, march(n), march(n), f"{n}hrs 5min"] for n, name in enumerate(WORK, start=1)]
    assert list(dates(read(workbook(rows)))) == WORK


def test_a_full_row_with_a_length_is_not_the_header():
    reading = read(
        workbook([["plan", "예상소요시간"], *([name, "2시간", "lab"] for name in WORK), ["Ship", "1시간"]])
    )
    assert list(dates(reading)) == [*WORK, "Ship"]


def test_chinese_headers_of_a_daily_plan():
    assert dates(read("日期,功能模块\n2027-03-01,Cable\n2027-03-02,Soak"))["Soak"] == "2 Mar - 2 Mar"


def test_numbered_items_go_by_their_descriptions():
    reading = read(
        "Item,Description,Start,Finish\nEVT,,,\n1,Layout,2027-03-01,2027-03-19\n2,Soak,2027-03-22,2027-04-02"
    )
    assert list(dates(reading)) == ["EVT", "Layout", "Soak"]


def test_a_sheet_of_holidays_is_the_plan_only_if_no_other_has_anything():
    holidays = [["Holiday", "Start", "End"], ["Spring", march(22), march(23)]]
    milestones = [["Milestone", "Date"], ["EVT exit", march(26)]]
    assert list(dates(read(two_sheets(milestones, holidays, "Holidays 2027")))) == ["EVT exit"]
    assert list(dates(read(two_sheets([], holidays, "Holidays")))) == ["Spring"]


@pytest.mark.parametrize(
    ("plan", "retimer"),
    [
        ("Part,Lead time\nCPU,8 weeks\nRetimer,15 working days\nPSU,1 week", "1 Mar - 19 Mar"),
        ("Part,Order date,Lead time (weeks)\nCPU,2027-03-01,8\nRetimer,2027-03-15,2", "15 Mar - 26 Mar"),
        ("ID,Task,Est.,After\n1,CPU,5d,\n2,Retimer,2d,#1", "8 Mar - 9 Mar"),
        ("Task,Optimistic,Likely,Pessimistic\nCPU,1,2,4\nRetimer,2,3,9", "1 Mar - 3 Mar"),
    ],
)
def test_lead_times_and_other_names_for_a_length(plan, retimer):
    found = dates(read(plan))
    assert ("CPU" in found, found["Retimer"]) == (True, retimer)


@pytest.mark.parametrize("header", ["Area,Test,Start,End,Result", "Area,Test name,Start,End,Status"])
def test_a_labs_schedule_of_tests_is_a_plan_and_no_evidence(header):
    rows = "Thermal,Temp cycle,2027-03-01,2027-03-19,Pass\nThermal,HALT,2027-04-19,2027-04-23,"
    assert list(dates(read(f"{header}\n{rows}\nOverall,,2027-03-01,2027-04-23,"))) == ["Temp cycle", "HALT"]


@pytest.mark.parametrize("header", ["PIC", "Who", "Verantwortlich", "负责人", "担当者", "담당자"])
def test_other_headers_of_the_owner(header):
    assert read(f"Task,Days,{header}\nCable,2,lab-lead").program.tasks[0].owner == "lab-lead"


def test_a_link_may_say_after():
    found = dates(read("Task,Days,Depends on\nLayout,5,\nFab,3,after Layout\nSolder,2,After Fab + 2d"))
    assert found["Solder"] == "15 Mar - 16 Mar"


def test_an_unread_header_is_named_on_one_line():
    reading = read(workbook([["Task", "Days", "Cost\n(USD)"], ["Cable", 2, 50]]))
    assert said(reading, "unused-columns").endswith(": Cost (USD)")


def test_a_link_to_row_zero_with_decimals_is_none():
    assert links(read("ID,Task,Days,After\n1.0,Cable,2,0.0\n2.0,Soak,3,1.0")) == {"2": ["1"]}


def test_dates_under_milestone_are_finishes():
    assert dates(read("Task,Milestone\nCable,2027-03-05")) == {"Cable": "5 Mar - 5 Mar"}


def test_typed_lengths_under_the_headers_of_ms_project_go_by_their_dates():
    rows = "Cable,9,2027-03-01,2027-03-10,lab-lead\nSoak,7,2027-03-11,2027-03-18,lab-lead"
    found = dates(read(f"Task Name,Duration,Start,Finish,Resource Names\n{rows}"))
    assert found == {"Cable": "1 Mar - 10 Mar", "Soak": "11 Mar - 18 Mar"}
