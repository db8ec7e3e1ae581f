"""Painted, marked and drawn bars in plans that are made by hand."""

import io
import zipfile

import pytest

from tests.formats.plans.reading import errors, places, read, workbook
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


def test_a_total_under_bars_of_hours_is_not_a_task():
    table = "Task,Week 1,Week 2,Week 3\nCable,8,4,\nSoak,,2,9\nTotal per week,8,6,9"
    assert dates(read(table)) == {"Cable": "1 Mar - 12 Mar", "Soak": "8 Mar - 19 Mar"}


def test_names_beside_their_bars():
    rows = [[f"Week {n}" for n in (1, 2, 3, 4)], ["", "Solder"], ["", "Inspect"], [""] * 4 + ["Cable"]]
    reading = read(styled(rows, fills={"A2:A2": "FF0000", "B3:C3": "FF0000", "D4:D4": "FF0000"}))
    assert dates(reading) == {
        "Solder": "1 Mar - 5 Mar",
        "Inspect": "8 Mar - 19 Mar",
        "Cable": "22 Mar - 26 Mar",
    }


def test_a_key_to_the_colours_is_no_task():
    steps, teams = [[f"Step {n}"] for n in range(7)], [["Power"], ["Thermal"], ["Firmware"]]
    colours = ("FF0000", "00FF00", "0000FF")
    fills = {f"{column}{n + 2}:{column}{n + 2}": colours[n % 3] for n, column in enumerate("BCDEFDE")}
    fills |= {f"B{n + 10}:B{n + 10}": colour for n, colour in enumerate(colours)}
    reading = read(styled([["Task", *(f"Week {n}" for n in range(1, 6))], *steps, [], *teams], fills=fills))
    assert [[name] for name in dates(reading)] == steps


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


def test_a_subtask_to_the_right_of_the_names_has_its_bar():
    rows = [
        ["Task", None, *WEEKS[1:]],
        ["Boards"],
        [None, "Solder", None, "x"],
        ["Ship", None, None, None, "x"],
    ]
    assert dates(read(workbook(rows)))["Solder"] == "8 Mar - 12 Mar"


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


def test_a_long_bar_in_the_colour_of_its_name_is_no_shading():
    rows = [["Task", *map(march, range(1, 16))], ["Cable"], ["Soak"]]
    reading = read(styled(rows, fills={"B2:C2": "00AA00", "A3:A3": "AA0000", "E3:M3": "AA0000"}))
    assert dates(reading) == {"Cable": "1 Mar - 2 Mar", "Soak": "4 Mar - 12 Mar"}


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


def test_a_heading_that_repeats_the_weekdays_has_no_bar():
    days = "Mon,Tue,Wed,Thu,Fri,Mon,Tue,Wed,Thu,Fri,Mon"
    rows = ["No,Task,Week 1,,,,,Week 2,,,,,Week 3", f",,{days}", "Boards", "1,Solder,x", "2,Inspect,,x"]
    found = dates(read("\n".join([*rows, f"Racks,,{days}", "3,Cable,,,,x"])))
    assert (found["Boards"], found["Racks"]) == ("1 Mar - 2 Mar", "4 Mar - 4 Mar")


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


@pytest.mark.parametrize(("shift", "soak"), [(0, "9 Mar - 10 Mar"), (1, None)])
def test_a_row_with_only_a_bar_takes_its_dates_if_the_other_bars_fit_theirs(shift, soak):
    band = [["Task", "Start", "End", "March", *[None] * 30, "April"], [None] * 3 + [*range(1, 32), 1, 2]]
    dated = [[f"T{n}", march(n), march(n), *[None] * (n - 1 + shift), "x"] for n in (1, 2, 3, 4)]
    reading = read(workbook([*band, *dated, ["Soak", *[None] * 10, "x", "x"]]))
    assert dates(reading).get("Soak") == soak


def test_a_title_well_above_the_band_is_not_the_header():
    title = [["Rack lab", "Project Start:", march(8)], ["lab-lead", "Project End:", march(40)], [], []]
    bars = [["Solder", None, None, "x"], ["Cable", None, None, None, "x"], ["Soak", *[None] * 4, "x"]]
    rows = [*title, ["Work", None, None, *(f"Week {n}" for n in range(1, 5))], *bars]
    assert dates(read(workbook(rows))) == {
        "Solder": "8 Mar - 12 Mar",
        "Cable": "15 Mar - 19 Mar",
        "Soak": "22 Mar - 26 Mar",
    }


FOUR_WEEKS = ["Task", *(f"Week {n}" for n in range(1, 5))]


def test_a_bar_that_is_merged_down_two_tasks_is_both_of_theirs():
    rows = [FOUR_WEEKS, ["Solder"], ["Cable"], ["Power"], ["Soak"]]
    fills = dict.fromkeys(["B2:B2", "C3:C3", "E5:E5"], "00AA00")
    found = dates(read(styled(rows, fills=fills, merged=["C3:D4"])))
    assert found["Cable"] == found["Power"] == "8 Mar - 19 Mar"


def test_a_table_of_roles_in_the_charts_columns_is_left_out():
    roles = [
        ["Who", "Code", None, "Role"],
        *([role, "LAB", None, "Runs it"] for role in ("lab-lead", "fw-lead")),
    ]
    rows = [FOUR_WEEKS, ["Solder"], ["Cable"], ["Soak"], [], [], *roles]
    fills = dict.fromkeys(["B2:B2", "C3:D3", "E4:E4"], "00AA00") | {"B7:B9": "AA0000"}
    reading = read(styled(rows, fills=fills))
    assert (list(dates(reading)), places(reading.diagnostics)) == (
        ["Solder", "Cable", "Soak"],
        [(7, "not-a-task")],
    )


def test_letters_name_the_bars_below_the_bands_title():
    assert dates(read("Weeks,1,2,3,4\nA,x,,,\nB,,x,x,\nC,,,,x"))["B"] == "8 Mar - 19 Mar"


def test_dates_that_lie_far_from_their_bar_are_noted():
    rows = [["Task", "Start", "End", *map(march, range(1, 8))]]
    rows += [[f"T{n}", march(n), march(n), *[None] * (n - 1), "x"] for n in (1, 2, 3, 4)]
    reading = read(workbook([*rows, ["Soak", march(64), march(64), *[None] * 4, "x"]]))
    assert (dates(reading)["Soak"], said(reading, "bar-apart")[-3:]) == ("3 May - 3 May", "(6)")


def test_shapes_that_have_one_corner_and_a_size_are_bars():
    data = workbook([FOUR_WEEKS, ["Solder"], ["Cable"], ["Soak"]])
    corners = [((1.1, 1.2), (2.1, 1.8)), ((2, 2.2), (3.9, 2.8)), ((3.9, 2.9), (4.9, 3.7))]
    assert dates(read(with_shapes(data, corners, by_size=True))) == {
        "Solder": "1 Mar - 5 Mar",
        "Cable": "8 Mar - 19 Mar",
        "Soak": "22 Mar - 26 Mar",
    }


def test_a_mark_in_a_headings_row_does_not_make_it_a_task():
    dated = [[f"T{n}", march(n), march(n), *[None] * (n - 1), "x"] for n in (1, 2, 3, 4)]
    rows = [["Task", "Start", "End", *map(march, range(1, 8))], ["Boards", *[None] * 7, "WO"], *dated]
    assert dates(read(styled(rows, bold=["A2"])))["Boards"] == "1 Mar - 4 Mar"


def test_typed_finishes_count_for_more_than_a_few_painted_cells():
    rows = [["Task", "End", *map(march, range(1, 8))], *([f"T{n}", march(n)] for n in range(15, 20))]
    found = dates(read(styled(rows, fills={"C2:C2": "00AA00", "D3:D3": "00AA00"})))
    assert list(found.values()) == [f"{n} Mar - {n} Mar" for n in range(15, 20)]


def test_subtasks_in_a_column_of_their_own_have_bars():
    rows = [
        ["Tareas", "Subtareas", *FOUR_WEEKS[1:]],
        *([name, None, "x"] for name in ("Quote", "Order", "Pay")),
    ]
    assert dates(read(workbook([*rows, [None, "Solder", None, None, "x"]])))["Solder"] == "15 Mar - 19 Mar"


def test_stripes_behind_marked_bars_are_no_bars():
    rows = [["Task", *map(march, range(1, 5))]]
    rows += [[f"Lot {letter}", *[None] * n, "x"] for n, letter in enumerate("ABCD")]
    bars = dict.fromkeys(("B2:B2", "C3:C3", "D4:D4", "E5:E5"), "0070C0")
    reading = read(styled(rows, fills={"A3:E3": "DDEEFF", "A5:E5": "DDEEFF"} | bars))
    assert list(dates(reading).values()) == [f"{day} Mar - {day} Mar" for day in range(1, 5)]


def test_a_bar_ends_a_row_that_has_only_a_start():
    rows = [["Task", "Start", *map(march, range(1, 30, 7))], ["Cable", march(2), "x", "x"]]
    rows += [["Soak", march(17), None, None, "x", "x"], ["Ship", march(30)]]
    found = dates(read(workbook(rows)))
    assert found == {"Cable": "2 Mar - 12 Mar", "Soak": "17 Mar - 26 Mar", "Ship": "30 Mar - 30 Mar"}
