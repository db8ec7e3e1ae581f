"""Painted and marked bars, and the band above them, in plans that are made by hand."""

import io
import zipfile

import pytest

from npi.model.plan.duration import Duration
from tests.formats.plans.reading import errors, links, places, read, workbook
from tests.formats.plans.sheets import TOTALLED, dates, march, said, styled, with_shapes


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


def test_the_band_starts_a_network_that_has_bars():
    rows = [["Task", "Days", "After", *map(march, range(15, 20))], ["Cable", 2], ["Soak", 3, 1]]
    reading = read(styled(rows, fills={"D2:E2": "00AA00", "F3:H3": "00AA00"}))
    assert (dates(reading)["Soak"], links(reading)) == ("17 Mar - 19 Mar", {"2": ["1"]})


def test_a_total_under_bars_of_hours_is_not_a_task():
    table = "Task,Week 1,Week 2,Week 3\nCable,8,4,\nSoak,,2,9\nTotal per week,8,6,9"
    assert dates(read(table)) == {"Cable": "1 Mar - 12 Mar", "Soak": "8 Mar - 19 Mar"}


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


def test_the_first_days_under_a_month_may_lack_their_numbers():
    months = ["Task", "March 2027", *[""] * 22, "April 2027"]
    days = ["", "", "", *range(11, 32), *range(1, 6)]
    assert dates(read(workbook([months, days, ["Solder", "x", "x", "x"]]))) == {"Solder": "9 Mar - 11 Mar"}


def test_a_mistyped_first_week_lies_before_the_second():
    rows = [["Task", "3/1-3-7", *map(march, (8, 15, 22, 29, 92))], ["Solder", "x"], ["Cable", "", "x"]]
    assert dates(read(workbook(rows))) == {"Solder": "1 Mar - 5 Mar", "Cable": "8 Mar - 12 Mar"}


@pytest.mark.parametrize(
    ("band", "cable", "soak"),
    [
        ("Task,Q1 2028,Q2 2028,Q3 2028", ("2028-01-01", "2028-06-30"), ("2028-07-01", "2028-09-30")),
        ("Task,2028,2029,2030", ("2028-01-01", "2029-12-31"), ("2030-01-01", "2030-12-31")),
        ("Task,Year 1,Year 2,Year 3", ("2027-03-01", "2029-02-28"), ("2029-03-01", "2030-02-28")),
        ("Task,3月,4月,5月", ("2027-03-01", "2027-04-30"), ("2027-05-01", "2027-05-31")),
        ("Task,S1,S2,S3", ("2027-03-01", "2027-03-14"), ("2027-03-15", "2027-03-21")),
        (
            "Task,Mar 1 - 14,Mar 15 - 28,Mar 29 - Apr 20",
            ("2027-03-01", "2027-03-28"),
            ("2027-03-29", "2027-04-20"),
        ),
        (",March,,April\nTask,KW 12,KW 13,KW 14", ("2027-03-22", "2027-04-04"), ("2027-04-05", "2027-04-11")),
        ("Task,30,31,1,2", ("2027-03-30", "2027-03-31"), ("2027-04-01", "2027-04-01")),
        (
            "Plan of 2027-06-14,,,,\nTask,14,15,16,17",
            ("2027-06-14", "2027-06-15"),
            ("2027-06-16", "2027-06-16"),
        ),
    ],
)
def test_other_bands(band, cable, soak):
    stored = read(f"{band}\nCable,x,x,\nSoak,,,x").stored_dates
    assert [(str(each.start), str(each.finish)) for each in stored.values()] == [cable, soak]


def test_the_upper_of_two_rows_of_dates_begins_each_column():
    firsts, lasts = (list(map(march, range(day, day + 42, 7))) for day in (1, 5))
    rows = [["From", "1//3", *firsts[1:]], ["To", *lasts], ["Cable", None, "x"], ["Soak", None, None, "x"]]
    assert dates(read(workbook(rows))) == {"Cable": "8 Mar - 12 Mar", "Soak": "15 Mar - 19 Mar"}


@pytest.mark.parametrize("band", [",Minutes,,,\nTask,1,2,3,4", "Task,1,2,3,4,1,2,3,4,1,2,3,4"])
def test_a_band_that_cannot_be_put_on_the_calendar_is_one_question(band):
    (question,) = errors(f"{band}\nCable,x,x,,\nSoak,,,,x")
    assert (question.code, "?" in question.remedy) == ("unclear-band", True)


def test_starts_and_lengths_count_the_columns_of_a_dated_band():
    rows = [[None] * 3 + list(map(march, range(15, 29))), ["Task", "Start", "Duration", *range(1, 15)]]
    reading = read(workbook([*rows, ["Cable", 2, 7], ["Soak", 9, 2]]))
    assert dates(reading) == {"Cable": "16 Mar - 22 Mar", "Soak": "23 Mar - 24 Mar"}


def test_an_unfilled_start_of_zero_moves_no_other_row():
    table = "Task,Start,Duration,1,2,3,4,5\nCable,1,2\nSoak,3,1\nTask 3,0,0"
    assert dates(read(table))["Cable"] == "1 Mar - 2 Mar"


WEEKS = ["Task", *(f"Week {n}" for n in range(1, 7))]


def test_a_bar_across_the_chart_in_the_colour_of_its_name():
    fills = {"A2:B2": "FF0000", "A3:A3": "00FF00", "C3:C3": "00FF00", "A4:A4": "0000FF", "D4:D4": "0000FF"}
    reading = read(
        styled([WEEKS, ["Solder"], ["Cable"], ["Boot"], ["Report"]], fills=fills | {"A5:G5": "FFFF00"})
    )
    assert dates(reading)["Report"] == "1 Mar - 9 Apr"


def test_a_stripe_behind_each_bold_heading_is_no_bar():
    rows = [WEEKS, ["Boards"], ["Solder"], ["Racks"], ["Cable"]]
    fills = {"B2:G2": "CCCCFF", "B4:G4": "CCCCFF", "B3:B3": "00AA00", "D5:D5": "00AA00"}
    assert dates(read(styled(rows, bold=["A2", "A4"], fills=fills)))["Racks"] == "15 Mar - 19 Mar"


def test_a_bar_settles_a_mistyped_date():
    rows = [["Task", "Start", "End", *map(march, range(1, 13))]]
    rows += [["Solder", march(1), march(2)], ["Cable", march(3), march(4)], ["Boot", march(8), "2027-33-41"]]
    reading = read(styled(rows, fills={"D2:E2": "00AA00", "F3:G3": "00AA00", "K4:N4": "00AA00"}))
    assert dates(reading)["Boot"] == "8 Mar - 11 Mar"
    assert "its bar" in said(reading, "mistyped-date")
    assert [found.line for found in errors(workbook(rows))] == [4]


def test_the_words_over_a_band_name_its_unit_and_no_column():
    rows = [["A long title " * 20], ["Task", "Start", "Duration", "Week", None, None, "Deadline"]]
    reading = read(workbook([*rows, [None] * 3 + [1, 2, 3, 4], ["Cable", 2, 2], ["Soak", 4, 1]]))
    assert dates(reading) == {"Cable": "8 Mar - 19 Mar", "Soak": "22 Mar - 26 Mar"}


def test_a_subtask_to_the_right_of_the_names_has_its_bar():
    rows = [
        ["Task", None, *WEEKS[1:]],
        ["Boards"],
        [None, "Solder", None, "x"],
        ["Ship", None, None, None, "x"],
    ]
    assert dates(read(workbook(rows)))["Solder"] == "8 Mar - 12 Mar"


def test_ranges_of_days_under_the_months():
    table = ",March,,,,April,\nTask,1-5,8-12,15-19,22-26,5-9,12-16\nCable,,x,x\nSoak,,,,,x"
    assert dates(read(table)) == {"Cable": "8 Mar - 19 Mar", "Soak": "5 Apr - 9 Apr"}


def test_one_start_among_many_bars_leaves_the_dates_to_the_bars():
    rows = "Solder,2027-03-01,,x\nCable,,,,x\nBoot,,,,x,x\nSoak,,,,,x"
    assert dates(read(f"Task,Start,End,Week 1,Week 2,Week 3\n{rows}"))["Boot"] == "8 Mar - 19 Mar"


def test_stripes_behind_drawn_shapes_are_a_question():
    rows = [WEEKS, *([f"Step {n}"] for n in range(4))]
    assert places(errors(styled(rows, fills={"B2:G2": "EEEEFF", "B4:G4": "EEEEFF"}))) == [
        (1, "missing-column")
    ]


def test_rows_with_only_a_bar_beside_a_heading_with_dates():
    rows = [[*TOTALLED[0], *map(march, range(1, 13))], TOTALLED[1], ["Solder"], ["Inspect"]]
    reading = read(styled(rows, fills={"D3:H3": "00AA00", "K4:M4": "00AA00"}))
    assert dates(reading) == dates(read(workbook(TOTALLED[:4])))


def test_a_coloured_ground_is_no_part_of_a_long_bar():
    fills = {"B2:G4": "CCCCFF", "B2:B2": "FF0000", "C3:C3": "00FF00", "D4:F4": "0000FF"}
    assert (
        dates(read(styled([WEEKS, ["Solder"], ["Cable"], ["Soak"]], fills=fills)))["Soak"] == "15 Mar - 2 Apr"
    )


def test_words_beside_a_painted_bar_do_not_lengthen_it():
    rows = [["Task", *map(march, range(1, 6))], ["Cable", None, None, None, "SPRING", "BREAK"], ["Soak"]]
    reading = read(styled(rows, fills={"B2:C2": "00AA00", "D3:E3": "00AA00"}))
    assert dates(reading) == {"Cable": "1 Mar - 2 Mar", "Soak": "3 Mar - 4 Mar"}


def test_a_fiscal_year_above_the_band_gives_its_year():
    assert "2025" in said(read(",FY25,,\nTask,April,May,June\nCable,x,,\nSoak,,x,x"), "assumed-year")


def test_a_column_ends_on_the_last_day_of_its_range():
    band = ",March,,,,April,\nTask,2-4,9-11,16-18,23-25,6-8,13-15"
    reading = read(f"{band}\nCable,x,,,,,\nSoak,,x,x,,,")
    assert dates(reading) == {"Cable": "2 Mar - 4 Mar", "Soak": "9 Mar - 18 Mar"}


def test_a_long_bar_in_the_colour_of_its_name_is_no_shading():
    rows = [["Task", *map(march, range(1, 16))], ["Cable"], ["Soak"]]
    reading = read(styled(rows, fills={"B2:C2": "00AA00", "A3:A3": "AA0000", "E3:M3": "AA0000"}))
    assert dates(reading) == {"Cable": "1 Mar - 2 Mar", "Soak": "4 Mar - 12 Mar"}


def test_counts_with_no_header_beside_a_counted_band_are_starts_and_lengths():
    rows = [["Activity", None, None, *range(1, 9)], ["Solder", 1, 5], ["Cable", 6, 2]]
    assert dates(read(workbook(rows))) == {"Solder": "1 Mar - 5 Mar", "Cable": "8 Mar - 9 Mar"}


def test_a_range_that_is_longer_than_the_bands_others_keeps_its_end():
    band = "Task,3/1-3/7,3/8-3/28,3/29-4/4,4/5-4/11,4/12-4/18"
    assert dates(read(f"{band}\nCable,x,,,,\nSoak,,x,,,"))["Soak"] == "8 Mar - 26 Mar"


STEPS = {"B2:C2": "FFCC00", "D3:D3": "FFCC00", "E4:F4": "FFCC00"}


@pytest.mark.parametrize(
    "header",
    [["Task"], ["Task", *(f"Term 1, part {n}" for n in range(5))], ["Task", *(1, 2, 3, 4) * 3]],
    ids=["none", "words", "back in time"],
)
def test_bars_under_no_band_that_can_be_read_ask_what_a_column_is(header):
    data = styled([header, ["Solder"], ["Cable"], ["Soak"]], fills=STEPS)
    (question,) = errors(data)
    assert (question.code, "--unit" in question.remedy) == ("unclear-band", True)
    answered = dates(read(data, unit=Duration(1, "w")))
    assert answered == {"Solder": "1 Mar - 12 Mar", "Cable": "15 Mar - 19 Mar", "Soak": "22 Mar - 2 Apr"}


def test_a_chart_may_go_on_below_under_later_weeks():
    table = "Task,W1,W2,W3\nOrder,x,,\nPrint,x,,\nSolder,x,x,\nCable,,,x\n,W4,W5,W6\nBoot,x,,\nSoak,,x,x"
    assert list(dates(read(table)).items())[3:] == [
        ("Cable", "15 Mar - 19 Mar"),
        ("Boot", "22 Mar - 26 Mar"),
        ("Soak", "29 Mar - 9 Apr"),
    ]


def test_the_days_of_one_named_month():
    rows = [[None, "April 2027"], ["Task", *range(1, 31)], ["Solder", *[None] * 4, "x", "x"], ["Soak", "x"]]
    assert dates(read(workbook(rows))) == {"Solder": "5 Apr - 6 Apr", "Soak": "1 Apr - 1 Apr"}
    rows = [[None] * 3 + ["April 2027"], ["Task", "Start", "Duration", *range(1, 31)], ["Soak", 26, 10]]
    assert dates(read(workbook(rows))) == {"Soak": "26 Apr - 5 May"}


def test_the_numbers_under_one_quarter_are_not_its_days():
    rows = [[None, "Q2 2027"], ["Task", *range(1, 14)], ["Solder", "x", "x"], ["Soak", None, None, "x"]]
    assert "--unit 1w" in read(workbook(rows)).diagnostics[0].remedy


def test_a_first_month_with_one_column_is_its_last_week():
    table = "Task,Mar,Apr,,,,May,,,,Jun\nSolder,x,,,,,,,,,\nSoak,,x,x,x,x,,,,,"
    assert dates(read(table)) == {"Solder": "24 Mar - 31 Mar", "Soak": "1 Apr - 30 Apr"}


def test_the_date_after_a_days_number_says_more():
    table = "Task,Day 1 (Mar 18),Day 2 (Mar 19),Day 3 (Mar 20),Day 4 (Mar 21),Day 5 (Mar 22)\nSoak,,x,x,x,x"
    assert dates(read(table)) == {"Soak": "19 Mar - 22 Mar"}


@pytest.mark.parametrize("notes", ["", ",Notes"])
def test_words_in_the_bars_name_the_tasks_beside_a_column_of_groups(notes):
    rows = ["Boards,Order,,,", ",,Solder,,", ",,,Inspect,", ",,,Rework,", "Racks,,,,Cable"]
    reading = read("\n".join(row + notes for row in ("Area,W1,W2,W3,W4", *rows)))
    assert '"Area" does not' in said(reading, "guessed-column")
    found = dates(reading)
    assert list(found) == ["Order", "Solder", "Inspect", "Rework", "Cable"]
    assert found["Inspect"] == "15 Mar - 19 Mar"


def test_one_word_in_many_bars_with_no_name_is_a_question():
    rows = ["Boards,Order,,,", ",,Waiting,,", ",,,Waiting,", ",,,Waiting,", "Racks,,,,Cable"]
    table = "\n".join(["Area,W1,W2,W3,W4", *rows])
    (question,) = errors(table)
    assert (question.line, "--column name=" in question.remedy) == (3, True)
    assert dates(read(table, columns={"name": ""}))["Cable"] == "22 Mar - 26 Mar"


SHAPED = [["Task", "W1", "W2", "W3", "W4"], ["Solder"], ["Cable"], ["Soak"]]


def test_bars_that_are_drawn_as_shapes():
    bars = [((1, 1.1), (2.9, 1.9)), ((2.9, 1.95), (4.1, 2.9)), ((4, 3), (5, 4))]
    assert dates(read(with_shapes(workbook(SHAPED), bars))) == {
        "Solder": "1 Mar - 12 Mar",
        "Cable": "15 Mar - 19 Mar",
        "Soak": "22 Mar - 26 Mar",
    }


def test_a_line_down_the_chart_or_a_few_shapes_change_no_painted_bar():
    painted = styled(SHAPED, fills={"B2:C2": "FFCC00", "D3:D3": "FFCC00", "E4:E4": "FFCC00"})
    shapes = [((2.5, 0), (2.6, 4)), ((4.2, 1.1), (4.8, 1.9))]
    assert dates(read(with_shapes(painted, shapes))) == dates(read(painted))


def test_a_damaged_drawing_leaves_the_painted_bars():
    painted = styled(SHAPED, fills={"B2:C2": "FFCC00", "D3:D3": "FFCC00", "E4:E4": "FFCC00"})
    with zipfile.ZipFile(damaged := io.BytesIO(with_shapes(painted, [])), "a") as archive, pytest.warns():
        archive.writestr("xl/drawings/drawing1.xml", "<wsDr>")  # it warns of the second part of that name
    assert dates(read(damaged.getvalue())) == dates(read(painted))


def test_a_label_that_is_merged_down_the_chart_is_no_part_of_the_first_bar():
    rows = [SHAPED[0], ["Solder", None, None, None, "END"], *SHAPED[2:], ["Boot"], ["Ship"]]
    fills = dict.fromkeys(("B2:B2", "C3:C3", "C4:D4", "D5:D5", "D6:D6"), "00AA00") | {"E2:E2": "AA0000"}
    assert dates(read(styled(rows, fills=fills, merged=["E2:E6"])))["Solder"] == "1 Mar - 5 Mar"


def test_a_coloured_ground_behind_marked_bars_is_no_bar():
    rows = [["Task", *(f"W{n}" for n in range(1, 9))]]
    rows += [[f"Step {n}", *[None] * n, "lab"] for n in range(8)]
    fills = {"B2:H4": "FFEEDD", "B5:H7": "DDEEFF"}
    fills |= {f"{column}{line}:{column}{line}": "00AA00" for line, column in enumerate("BCDEFGHI", start=2)}
    rows += [[f"Step {n}", "lab"] for n in range(8, 11)]
    found = dates(read(styled(rows, fills=fills | {"B10:B12": "00AA00"})))
    assert (found["Step 1"], found["Step 4"]) == ("8 Mar - 12 Mar", "29 Mar - 2 Apr")


def test_five_columns_to_a_week_are_its_working_days_whenever_it_begins():
    table = "Task,Week 1,,,,,Week 2,,,,,Week 3\nCable,,x,x,x\nSoak,,,,,x,x"
    assert dates(read(table, start=march(4))) == {"Cable": "5 Mar - 9 Mar", "Soak": "10 Mar - 11 Mar"}


def test_a_mistyped_day_in_an_even_band_is_corrected_with_a_warning():
    days = ["2027-04-01", *(march(1 + 7 * n).isoformat() for n in range(1, 9)), "2027-04-03"]
    reading = read(f"Task,{','.join(days)}\nCable,x,x\nSoak,,,,,,,,,,x")
    assert dates(reading) == {"Cable": "1 Mar - 12 Mar", "Soak": "3 May - 7 May"}
    assert "1 Apr 2027 is read as 1 Mar 2027" in said(reading, "mistyped-date")


def test_day_numbers_in_the_format_of_dates_are_not_in_1900():
    numbers = ",".join(f"1900-01-{day:02}" for day in (29, 30, 31, 1, 2, 3))
    found = dates(read(f",March,,,April\nTask,{numbers}\nCable,x,x\nSoak,,,,x,x"))
    assert found == {"Cable": "29 Mar - 30 Mar", "Soak": "1 Apr - 2 Apr"}


def test_the_unit_beside_the_band_comes_before_one_in_a_title():
    table = "Update it each day,,,,\n\nWeek,1,2,3,4\nCable,x,x,,\nSoak,,,,x"
    assert dates(read(table)) == {"Cable": "1 Mar - 12 Mar", "Soak": "22 Mar - 26 Mar"}


def test_numbered_starts_with_no_lengths_leave_the_dates_to_the_bars():
    table = "Task,Start,W1,W2,W3,W4\nCable,1,x,x,,\nSoak,4,,,,x"
    assert dates(read(table)) == {"Cable": "1 Mar - 12 Mar", "Soak": "22 Mar - 26 Mar"}


def test_the_colour_on_both_sides_of_a_bar_is_its_rows_ground():
    fills = {"B2:E3": "CCDDFF", "B4:E4": "FFDDCC", "B2:C2": "0044AA", "C3:D3": "0044AA", "D4:D4": "AA4400"}
    found = dates(read(styled(SHAPED, fills=fills)))
    assert found == {"Solder": "1 Mar - 12 Mar", "Cable": "8 Mar - 19 Mar", "Soak": "15 Mar - 19 Mar"}


def test_words_below_a_chart_do_not_replace_its_names():
    rows = ["Solder,x", "Cable,,x", "Soak,,,x", "", ",,ask the lab", ",,order flux", ",,book a rack"]
    assert list(dates(read("\n".join(["Task,W1,W2,W3", *rows])))) == ["Solder", "Cable", "Soak"]


def test_the_days_of_one_month_under_the_word_month():
    rows = [
        [None, "Month"],
        [None, "April"],
        ["Task", *range(1, 31)],
        ["Cable", "x"],
        ["Soak", *[None] * 4, "x"],
    ]
    assert dates(read(workbook(rows))) == {"Cable": "1 Apr - 1 Apr", "Soak": "5 Apr - 5 Apr"}


def test_a_heading_that_repeats_the_weekdays_has_no_bar():
    days = "Mon,Tue,Wed,Thu,Fri,Mon,Tue,Wed,Thu,Fri,Mon"
    rows = ["No,Task,Week 1,,,,,Week 2,,,,,Week 3", f",,{days}", "Boards", "1,Solder,x", "2,Inspect,,x"]
    found = dates(read("\n".join([*rows, f"Racks,,{days}", "3,Cable,,,,x"])))
    assert (found["Boards"], found["Racks"]) == ("1 Mar - 2 Mar", "4 Mar - 4 Mar")


def test_a_band_of_only_some_days_of_its_months():
    table = ",March,,,,,April,,,\nDate,19,22,24,26,29,2,5,7,9\nCable,,x,,,,,,,\nSoak,,,,,,,x,,"
    assert dates(read(table)) == {"Cable": "22 Mar - 23 Mar", "Soak": "5 Apr - 6 Apr"}


def test_a_band_of_four_uneven_dates():
    table = ",2027-03-02,2027-03-05,2027-03-08,2027-03-19\nCable,x,,,\nSoak,,x,,"
    assert dates(read(table)) == {"Cable": "2 Mar - 4 Mar", "Soak": "5 Mar - 5 Mar"}


def test_a_name_after_the_last_bar_under_a_title():
    rows = [["Rack plan"], [f"Day {n}" for n in range(1, 7)]]
    rows += [[*[None] * n, f"Step {n}"] for n in range(1, 7)]
    fills = {f"{column}{line}:{column}{line}": "00AA00" for line, column in enumerate("ABCDEF", start=3)}
    assert dates(read(styled(rows, fills=fills)))["Step 6"] == "8 Mar - 8 Mar"


def test_a_bar_that_is_merged_down_as_far_as_its_name_is_a_bar():
    rows = [SHAPED[0], ["Solder"], *[[]] * 4, ["Cable"]]
    data = styled(rows, fills={"B2:B2": "00AA00", "C7:C7": "00AA00"}, merged=["A2:A6", "B2:B6"])
    assert dates(read(data)) == {"Solder": "1 Mar - 5 Mar", "Cable": "8 Mar - 12 Mar"}


def test_weekly_meetings_that_are_painted_down_the_chart_are_no_bars():
    rows = [["Task", *map(march, range(1, 22))], *([f"Step {n}"] for n in range(1, 8))]
    fills = {
        "C2:C5": "AA00AA",
        "J2:J5": "AA00AA",
        "Q2:Q3": "AA00AA",
        "E2:F8": "00AA00",
        "L8:M8": "00AA00",
        "E3:F4": "FFFFFF",
        "L3:L4": "00AA00",
    }
    found = dates(read(styled(rows, fills=fills)))
    assert (found["Step 1"], found["Step 2"]) == ("4 Mar - 5 Mar", "11 Mar - 11 Mar")


def test_a_title_far_above_the_band_is_not_the_header():
    rows = [["Group 1", None, None, None, "Planned chart"], *[[]] * 4, [None, None, "March", None, "April"]]
    rows += [
        [None, None, *map(march, (15, 22, 36, 43, 50))],
        ["Boards", "Solder", "x"],
        [None, "Cable", None, "x"],
    ]
    assert dates(read(workbook([*rows, [None, "Soak", None, None, "x"]])))["Cable"] == "22 Mar - 26 Mar"


def test_a_chart_with_smartsheets_headers_is_no_export():
    rows = [
        ["Task Name", "Predecessors", "Start", "Duration", "March"],
        [*[None] * 4, *map(march, range(1, 20))],
    ]
    reading = read(workbook([*rows, ["Solder", None, march(1), 2], ["Cable", None, march(8), 1]]))
    assert dates(reading) == {"Solder": "1 Mar - 2 Mar", "Cable": "8 Mar - 8 Mar"}
