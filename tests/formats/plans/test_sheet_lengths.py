"""What the lengths count, in plans that are made by hand."""

import pytest

from tests.formats.plans.reading import errors, places, read, workbook
from tests.formats.plans.sheets import dates, march, said, styled


def test_a_row_whose_dates_are_far_from_its_calendar_days_gets_a_warning():
    rows = [["Task", "Start", "End", "Days"], *([f"T{n}", march(n), march(n + 9), 9] for n in (1, 2, 3))]
    assert places(read(workbook([*rows, ["Ship", march(1), march(385), 9]])).diagnostics) == [
        (5, "dates-apart")
    ]


def test_working_days_beside_bars_that_show_weekends_are_said_to_be_so():
    tasks = "".join(f"T{n},{march(n)},5\n" for n in (1, 8, 15, 22))
    reading = read(f"Task,Start,Days,M,T,W,T,F,S,S\n,,,1,2,3,4,5,6,7\n{tasks}")
    assert "working days" in said(reading, "working-days")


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


def test_a_range_of_lengths_is_a_range():
    reading = read("Task,Duration,Pessimistic\nSolder,2-4 days,\nCable,1 to 2 weeks,\nBoot,1d,2-3 days\n")
    found = [(str(task.estimate), *map(str, task.range)) for task in reading.program.tasks]
    assert found == [("3d", "2d", "4d"), ("1.5w", "1w", "2w"), ("1d", "1d", "3d")]
    assert "their middle, 3d" in said(reading, "length-range")
    assert places(errors("Task,Duration\nSolder,4-2 days\n")) == [(2, "bad-estimate")]


def test_dates_overrule_a_range_of_lengths():
    (task,) = read("Task,Start,End,Duration\nSolder,2027-03-01,2027-03-05,2-3 days\n").program.tasks
    assert (str(task.estimate), task.range) == ("5d", None)


def test_the_columns_of_a_stacked_bar_chart():
    reading = read("Task,Days since start,Days left for completion\nSolder,1,2\nCable,3,1\n")
    assert dates(reading) == {"Solder": "2 Mar - 3 Mar", "Cable": "4 Mar - 4 Mar"}
    reading = read("Task,Weeks since start,Start week,End week\nSolder,1,2027-03-08,2027-03-12\n")
    assert dates(reading) == {"Solder": "8 Mar - 12 Mar"}


STARTS = [["Task", "Start", "Days to Complete"], ["Solder", march(2), 10], ["Cable", march(3), 14]]
IN_CALENDAR_DAYS = {"Solder": "2 Mar - 11 Mar", "Cable": "3 Mar - 16 Mar"}


@pytest.mark.parametrize("header", ["Days to Complete", "Days to compleet", "Pituus"])
def test_a_bar_chart_draws_calendar_days(header):
    reading = read(styled([["Task", "Start", header], *STARTS[1:]], chart=True))
    assert dates(reading) == IN_CALENDAR_DAYS
    assert "calendar days" in said(reading, "calendar-days")


def test_a_band_of_weeks_draws_calendar_days():
    rows = [[*STARTS[0], *map(march, range(1, 40, 7))], *STARTS[1:]]
    assert dates(read(workbook(rows))) == IN_CALENDAR_DAYS


def test_days_that_cross_a_weekend_are_said_to_be_working_days():
    reading = read(workbook(STARTS))
    assert dates(reading) == {"Solder": "2 Mar - 15 Mar", "Cable": "3 Mar - 22 Mar"}
    assert "working days" in said(reading, "working-days")
    assert read("Task,Start,Days\nSolder,2027-03-01,5").diagnostics == ()


def test_calendar_days_hold_for_a_row_with_no_finish():
    rows = [
        ["Task", "Start", "End", "Days"],
        ["Solder", march(2), march(11), 10],
        ["Cable", march(3), None, 14],
    ]
    assert dates(read(workbook(rows))) == IN_CALENDAR_DAYS


def test_starts_count_hours_if_the_rows_follow_by_them():
    table = "Task,Start,Duration (hours),Complete (hours)\nSolder,0,16,12\nCable,16,8,0\nBoot,24,8,0"
    assert dates(read(table)) == {
        "Solder": "1 Mar - 2 Mar",
        "Cable": "3 Mar - 3 Mar",
        "Boot": "4 Mar - 4 Mar",
    }


def test_an_export_has_one_warning_for_its_rows_with_no_estimate():
    rows = "".join(f"HW-{n},Story {n},\n" for n in range(1, 31))
    reading = read(f"Issue key,Summary,Original Estimate\nHW-99,Cable,28800\n{rows}")
    assert said(reading, "missing-estimate").endswith("30 rows have none: 3-32")


def test_lengths_count_weeks_if_the_rows_follow_by_them():
    tasks = [[f"Step {day}", march(day), weeks] for day, weeks in ((1, 2), (15, 1), (22, 1), (29, 2))]
    reading = read(workbook([["Task", "Start", "Duration", *map(march, range(1, 40, 7))], *tasks]))
    assert dates(reading)["Step 29"] == "29 Mar - 9 Apr"
    assert "weeks" in said(reading, "weeks")


def test_a_chart_stacks_a_column_of_lengths_for_each_team():
    rows = [["Start", "Task", "Power", "Thermal"], [march(1), "Solder", 3, 0], [march(2), "Cable", 0, 9]]
    assert dates(read(styled(rows, chart=True))) == {"Solder": "1 Mar - 3 Mar", "Cable": "2 Mar - 10 Mar"}


def test_linked_rows_go_by_their_dates_if_hardly_any_length_fits_them():
    def last_task(*days):
        rows = [
            [f"Step {n}", march(7 * n + 1), march(7 * n + 5), each, n or None] for n, each in enumerate(days)
        ]
        return dates(read(workbook([["Task", "Start", "End", "Days", "After"], *rows])))["Step 3"]

    assert (last_task(2, 1, 2, 2), last_task(5, 5, 2, 2)) == ("22 Mar - 26 Mar", "22 Mar - 23 Mar")


@pytest.mark.parametrize("word", ["Ongoing", "Variable", "-"])
def test_ongoing_work_takes_no_time_unless_links_make_its_length_matter(word):
    reading = read(f"Task,Duration\nSolder,1 week\nSupport,{word}")
    assert dates(reading) == {"Solder": "1 Mar - 5 Mar", "Support": "1 Mar - 1 Mar"}
    assert f'"{word}"' in said(reading, "undated")
    assert places(errors("Task,Duration,After\nSupport,Ongoing,\nSolder,5,1")) == [(2, "bad-estimate")]


def test_with_no_links_a_row_keeps_its_dates_though_its_days_leave_out_a_holiday():
    rows = [[name, march(first), march(first + 11), 10] for name, first in (("A", 1), ("B", 8), ("C", 15))]
    reading = read(workbook([["Task", "Start", "End", "Days"], *rows, ["D", march(22), march(26), 4]]))
    assert dates(reading)["D"] == "22 Mar - 26 Mar"
    assert "(5)" in said(reading, "length-from-dates")


def test_rounded_weeks_do_not_move_a_rows_finish():
    rows = ["Solder,2027-03-01,2027-03-05,1", "Cable,2027-03-08,2027-03-12,1", "Boot,2027-03-15,2027-03-19,1"]
    reading = read("\n".join(["Task,Start,End,Duration (weeks)", *rows, "Soak,2027-03-22,2027-03-29,1"]))
    assert dates(reading)["Soak"] == "22 Mar - 29 Mar"


def test_one_days_work_on_a_sunday_stays_there():
    rows = [
        ["Task", "Start", "End", "Days"],
        *([f"T{n}", march(n), march(n + 4), 3] for n in (4, 11, 18)),
    ]
    assert dates(read(workbook([*rows, ["Move", march(28), march(28), 1]])))["Move"] == "28 Mar - 28 Mar"


def test_a_chart_whose_rows_start_on_weekends_counts_calendar_days():
    starts = [(5, 1), (8, 5), (15, 5), (22, 5), (29, 2), (6, 1), (14, 1), (20, 4)]
    tasks = "".join(f"T{day},{march(day)},{days}\n" for day, days in starts)
    assert (
        dates(read(f"Task,Start,Days,M,T,W,T,F,S,S\n,,,1,2,3,4,5,6,7\n{tasks}"))["T20"] == "22 Mar - 23 Mar"
    )


def test_a_length_with_nothing_to_place_it_among_dates_is_noted():
    reading = read("Task,Start,Days\nSolder,2027-03-08,2\nCable,2027-03-15,2\nSoak,,3")
    assert said(reading, "no-start").endswith("(4)")
