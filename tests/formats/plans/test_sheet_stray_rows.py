"""Rows that are not tasks, and the questions about them, in plans that are made by hand."""

from datetime import date

import pytest

from npi.services.imports.file_schedules import schedule_file
from tests.formats.plans.reading import errors, places, read, workbook
from tests.formats.plans.sheets import TOTALLED, dates, march, said, styled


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


def test_a_header_that_repeats_for_each_sprint_loses_no_rows():
    def sprint(length, week):
        header = [["TASK", "TASK", "START", "DUE", length], ["ID", "TITLE", "DATE", "DATE", "IN DAYS"]]
        return header + [
            [n, f"Job {week}{n}", march(7 * week + n), march(7 * week + n), 1] for n in range(1, 5)
        ]

    data = workbook(sprint("EXPECTED", 0) + sprint("DURATION", 1))
    assert list(dates(read(data))) == [f"Job {week}{n}" for week in (0, 1) for n in range(1, 5)]


@pytest.mark.parametrize("header", ["Status", "State"])
def test_cancelled_work_takes_no_part(header):
    reading = read(f"Task,Days,{header}\nCable,2,Open\nRepaint,30,Canceled\nRewire,,Won't do")
    assert schedule_file(reading).finish.date() == march(2)
    assert said(reading, "cancelled").startswith("2 tasks")


def test_a_total_with_no_name_is_not_a_task():
    assert list(dates(read("Task,Days\nSolder,5\nInspect,3\n,8"))) == ["Solder", "Inspect"]


def test_fifty_faulty_rows_are_one_question_whose_answer_works(npi, write):
    path = write("plan.csv", "Task,Days\nCable,2\n" + "".join(f"Remark {n},see mail\n" for n in range(50)))
    asked = npi("schedule", path)
    assert (asked.code, asked.err.count("plan.csv")) == (2, 1)
    assert "50 rows" in asked.err
    assert "--skip-rows 3-52" in asked.err
    assert npi("schedule", path, "--json", "--skip-rows", "3-52").json["duration_days"] == 2


def test_a_templates_sample_rows_are_left_out():
    rows = [*TOTALLED, [], ["Template rows:"], ["Sample", date(2011, 1, 3), date(2011, 1, 4)]]
    assert dates(read(workbook(rows))) == dates(read(workbook(TOTALLED)))


def test_a_row_that_describes_the_columns_is_left_out():
    about = [
        "What is to be done",
        "When it begins here",
        "When it is over",
        "The number of days that it takes",
    ]
    reading = read(workbook([["Task", "Start", "End", "Duration"], about, [*TOTALLED[2], 5]]))
    assert list(dates(reading)) == ["Solder"]


def test_a_few_faulty_rows_of_a_chart_are_one_question_with_each_cause():
    table = "Task,Start,End\nA,2027-03-01,2027-03-02\nB,2027-03-09,2027-03-04\nC,2027-03-03,31 Feb 2027"
    (question,) = errors(table)
    assert "before it starts" in question.message
    assert '"31 Feb 2027" is not a date' in question.message
    assert list(dates(read(table, skip_rows=("3-4",)))) == ["A"]
    assert "--skip-rows 3-4" in question.remedy


def test_sums_in_a_table_below_the_tasks_are_no_dates():
    rows = [*TOTALLED[:1], *TOTALLED[2:4], [], ["Role", "Pay", "Rate"], ["Lead", 33762, 19.5]]
    reading = read(workbook(rows))
    assert list(dates(reading)) == ["Solder", "Inspect"]
    assert '"Role", "Lead"' in said(reading, "not-a-task")


def test_a_second_copy_of_the_table_is_left_out():
    rows = [TOTALLED[0], *TOTALLED[2:4]]
    reading = read(workbook([*rows, [], *rows]))
    assert (len(reading.program.tasks), "copies" in said(reading, "not-a-task")) == (2, True)


def test_a_charts_bounds_below_the_tasks_are_no_task():
    rows = [["Task", "Days", "Start", "End"], ["Cable", 2, march(1), march(2)], [], [None, march(9), 46455]]
    assert list(dates(read(workbook(rows)))) == ["Cable"]


def test_a_template_with_only_a_total_of_zero_is_a_question():
    assert places(errors("Task,Start,End,Days\nCable,,,\nAll the work,,,0")) == [(1, "missing-column")]


def test_a_total_under_each_section_is_no_task():
    table = "Task,Days\nBoards,\nSolder,2\nTotal days,2\nRacks,\nCable,3\nTotal days,3"
    assert list(dates(read(table))) == ["Boards", "Solder", "Racks", "Cable"]


@pytest.mark.parametrize(
    "text",
    [
        "Task,Start,End,Days\nSolder,2027-03-01,2027-03-05,5\nSpare,,,0\nCable,2027-03-08,2027-03-09,2",
        "Task,Start,Duration,1,2,3,4,5\nSolder,1,5\nSpare,0,0\nCable,6,2",
    ],
)
def test_a_templates_zero_makes_no_task(text):
    reading = read(text)
    assert dates(reading) == {"Solder": "1 Mar - 5 Mar", "Cable": "8 Mar - 9 Mar"}
    assert '"Spare"' in said(reading, "not-a-task")


def test_a_row_of_only_dates_is_left_out_unless_a_name_is_merged_down_to_it():
    rows = [TOTALLED[0], TOTALLED[2], [None, march(8), march(9)], TOTALLED[5]]
    reading = read(workbook(rows))
    assert [task.name for task in reading.program.tasks] == ["Solder", "Cable"]
    assert "for want of a name" in said(reading, "not-a-task")
    merged = read(workbook(rows, merged=["A2:A3"]))
    assert [task.name for task in merged.program.tasks] == ["Solder", "Solder", "Cable"]


def test_a_nameless_row_goes_by_the_name_above_and_not_by_what_every_row_has():
    reading = read("Crew,Task,Start,End\nDay,Solder,2027-03-01,2027-03-05\nNight,,2027-03-08,2027-03-09")
    assert [task.name for task in reading.program.tasks] == ["Solder", "Solder"]
    assert "the name above it (3)" in said(reading, "guessed-name")


def test_a_name_from_another_column_is_noted():
    reading = read("Area,Task,Start,End\n,Solder,2027-03-01,2027-03-05\nRacks,,2027-03-08,2027-03-09")
    assert list(dates(reading)) == ["Solder", "Racks"]
    assert "the text beside it (3)" in said(reading, "guessed-name")


def test_a_total_between_sections_of_lengths_is_no_task():
    assert list(dates(read("Task,Days\nSolder,5\nInspect,3\nTotal,8\nCable,2"))) == [
        "Solder",
        "Inspect",
        "Cable",
    ]


def test_a_table_with_other_columns_far_below_is_left_out_with_a_warning():
    meetings = [[f"Meeting {n}", march(n), 5] for n in (1, 2, 3)]
    reading = read(workbook([TOTALLED[0], TOTALLED[2], TOTALLED[5], *[[]] * 5, *meetings]))
    assert (list(dates(reading)), places(reading.diagnostics)) == (["Solder", "Cable"], [(9, "not-a-task")])


def test_more_notes_under_merged_dates_are_no_task():
    rows = [
        ["Task", "Start", "End", "Needs"],
        [*TOTALLED[2], "iron"],
        [None, None, None, "flux"],
        TOTALLED[5],
    ]
    reading = read(workbook(rows, merged=["B2:B3", "C2:C3"]))
    assert [task.name for task in reading.program.tasks] == ["Solder", "Cable"]
    assert "more about the row above" in said(reading, "not-a-task")


def test_a_dash_names_no_task():
    rows = [["Area", "Task", "Start", "End", "Notes"], ["Build", *TOTALLED[2]], ["Build", *TOTALLED[5]]]
    reading = read(workbook([*rows, ["Risks", "-", "-", "-", "Late parts"]]))
    assert list(dates(reading)) == ["Solder", "Cable"]


def test_the_sums_below_bars_of_hours_are_no_task():
    rows = ["Task,W1,W2,W3,W4", "Solder,8,8,4,", "Cable,4,4,4,8", "Lab hours,12,12,8,8"]
    assert list(dates(read("\n".join(rows)))) == ["Solder", "Cable"]
    assert "Soak" in dates(read("\n".join([*rows[:3], "Soak,8,8,8,8"])))


OWN = ["Boards", "Solder", "Inspect", "Racks", "Cable"]


@pytest.mark.parametrize(
    "row",
    [
        ["Task 5", date(2026, 1, 5), date(2026, 1, 9)],
        [None, date(2026, 1, 5), date(2026, 1, 9), "sample-owner"],
        ["Task 5", "#REF!", "#REF!"],
        ["[Task]", date(2026, 1, 5), date(2026, 1, 9)],
    ],
)
def test_a_templates_sample_that_kept_its_dates_is_left_out_with_a_warning(row):
    reading = read(workbook([[*TOTALLED[0], "Owner"], *TOTALLED[1:], row]))
    assert (list(dates(reading)), places(reading.diagnostics)) == (OWN, [(7, "not-a-task")])


def test_a_row_like_a_sample_is_a_task_among_the_plans_dates():
    assert "Task 5" in dates(read(workbook([*TOTALLED, ["Task 5", march(22), march(23)]])))


def test_a_broken_date_of_a_real_task_is_a_question():
    assert places(errors(workbook([*TOTALLED[:3], ["Ship", "#REF!", march(9)], *TOTALLED[3:]])))[0][0] == 4


def test_a_later_table_under_another_header_is_left_out_with_a_warning():
    log = [["Meeting", "Day", "Room"], *(["Review", march(n), "East"] for n in (2, 9, 16))]
    reading = read(workbook([*TOTALLED, [], [], [], *log]))
    assert (list(dates(reading)), places(reading.diagnostics)) == (OWN, [(10, "not-a-task")])


def test_what_follows_the_total_of_a_chart_is_left_out():
    rows = ["Task,Duration,Week 1,Week 2,Week 3", "Solder,5,x", "Cable,5,,x", "Soak,5,,,x"]
    reading = read("\n".join([*rows, "Total days,15", "Spare days,3"]))
    assert list(dates(reading)) == ["Solder", "Cable", "Soak"]


def test_the_second_row_of_a_merged_header_is_no_heading():
    rows = [["Area", "Task", "Start", "End"], ["Name"], *([None, *row] for row in TOTALLED[1:])]
    assert list(dates(read(workbook(rows, merged=["B1:B2"])))) == OWN


def test_a_name_above_its_peoples_rows_is_one_task():
    people = [[None, role, march(1), march(3)] for role in ("lab-lead", "fw-lead")]
    rows = [["Task", "Resource", "Start", "End"], ["Cable"], *people, ["Soak", "All", march(4), march(5)]]
    assert [task.name for task in read(workbook(rows)).program.tasks] == ["Cable", "Soak"]


def test_a_titled_table_of_deadlines_below_the_plan_is_left_out():
    deadlines = [["Key dates"], ["Date", "Milestone"], *([march(n), f"Review {n}"] for n in (2, 9, 16))]
    assert list(dates(read(workbook([*TOTALLED, [], [], *deadlines])))) == OWN


def test_words_in_one_row_after_a_gap_do_not_end_the_table():
    more = [["Ship", "Summer", "Autumn"], *([f"T{n}", march(n), march(n)] for n in (22, 23, 24))]
    assert places(errors(workbook([*TOTALLED, [], [], *more]))) == [(9, "bad-value")]


def test_a_total_with_no_name_is_left_out_though_notes_follow_it():
    rows = [["Task", "Days"], ["Solder", 2], ["Cable", 3], [None, 5], [], ["Ask the lab first"]]
    assert list(dates(read(workbook(rows)))) == ["Solder", "Cable"]


def test_hidden_rows_are_left_out_only_if_they_are_a_templates():
    rows = [*TOTALLED, ["Actividad 14", march(2), march(3)], ["Actividad 15", march(4), march(5)]]
    reading = read(styled(rows, hidden=[3, 7]))
    assert (list(dates(reading)), "hides" in said(reading, "not-a-task")) == ([*OWN, "Actividad 15"], True)


def test_a_total_with_both_dates_is_left_out_after_a_gap():
    assert list(dates(read(workbook([*TOTALLED, [], ["Total General", march(1), march(19)]])))) == OWN
    assert "Total soak" in dates(read(workbook([*TOTALLED, ["Total soak", march(1), march(19)]])))


def test_subtotals_with_no_name_are_left_out():
    reading = read("Task,Days\nSolder,2\nCable,3\n,5\nSoak,1\nShip,1\n,2\nReport,4")
    assert list(dates(reading)) == ["Solder", "Cable", "Soak", "Ship", "Report"]


def test_totals_with_their_rows_dates_are_left_out():
    totals = [["Racks sub-total", march(11), march(19)], ["Program total", march(1), march(19)]]
    rows = [*TOTALLED[:4], ["Boards total", march(1), march(10)], *TOTALLED[4:], *totals]
    assert list(dates(read(workbook([*rows, ["Check the total", march(22), march(22)]])))) == [
        *OWN,
        "Check the total",
    ]


def test_a_small_table_above_the_plan_is_named_as_unread():
    reading = read(workbook([["Milestone", "Date"], ["EVT exit", march(26)], [], *TOTALLED]))
    assert [(found.line, found.code) for found in reading.diagnostics] == [(1, "second-table")]


def test_a_row_that_is_struck_through_is_noted():
    reading = read(styled(TOTALLED, struck=["A4"]))
    assert (list(dates(reading)), said(reading, "struck-rows")[-3:]) == (OWN, "(4)")


def test_hidden_samples_in_a_group_of_their_own_are_left_out():
    rows = [*TOTALLED, ["Task 4", march(-150), march(-145)]]
    assert "Task 4" not in dates(read(styled(rows, hidden=[7], grouped=[7])))


@pytest.mark.parametrize("name", ["Task 4", "Activity 07", "Task Thirteen", "[Task]"])
def test_a_row_with_a_templates_name_is_read_with_a_note(name):
    reading = read(workbook([*TOTALLED, [name, march(22), march(23)]]))
    assert (dates(reading)[name], name in said(reading, "sample-names")) == ("22 Mar - 23 Mar", True)


def test_a_title_with_its_date_is_no_second_table():
    titles = [["Project title", "Atlas", "Company", "Acme"], ["Lead", "tpm", "Date", march(1)], []]
    assert "second-table" not in [found.code for found in read(workbook([*titles, *TOTALLED])).diagnostics]


def test_the_ends_of_a_charts_axis_are_no_task():
    assert len(dates(read(workbook([*TOTALLED, [], [46447, 46465]])))) == len(TOTALLED) - 1
