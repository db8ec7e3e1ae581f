"""Headings and outlines, in plans that are made by hand."""

import pytest

from tests.formats.plans.reading import errors, places, read, workbook
from tests.formats.plans.sheets import SECTIONS, TOTALLED, dates, march, parents, said, styled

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


def test_a_headings_start_holds_back_no_row_that_is_dated_earlier():
    rows = [["Task", "Start", "End"], ["Boards", march(8)], *TOTALLED[2:4]]
    reading = read(workbook(rows, indents={"A3": 1, "A4": 1}))
    assert dates(reading)["Solder"] == "1 Mar - 5 Mar"
    assert "Boards" in said(reading, "heading-start")


def test_an_undated_remark_does_not_head_the_bold_row_below_it():
    rows = [TOTALLED[0], TOTALLED[2], ["use the new paste"], TOTALLED[3], ["by eye"], TOTALLED[5]]
    assert parents(read(styled(rows, bold=["A2", "A4", "A6"]))) == {}


def test_a_task_keeps_its_dates_above_an_indented_row_that_has_none():
    rows = [*TOTALLED[:1], *TOTALLED[2:4], ["Use the X-ray"], TOTALLED[5]]
    assert dates(read(workbook(rows, indents={"A4": 1})))["Inspect"] == "8 Mar - 10 Mar"


def test_an_indent_puts_no_row_under_a_task_that_is_over():
    reading = read(workbook([TOTALLED[0], *TOTALLED[2:4]], indents={"A3": 1}))
    assert dates(reading) == {"Solder": "1 Mar - 5 Mar", "Inspect": "8 Mar - 10 Mar"}


@pytest.mark.parametrize("awaiting", [["TBD", "TBD"], []], ids=["to be decided", "counted"])
def test_a_task_that_awaits_its_dates_heads_no_others(awaiting):
    rows = [[f"Step {n}", *(awaiting if n % 2 else [march(n + 1), march(n + 2)])] for n in range(5)]
    numbered = [[None if awaiting else n, *row] for n, row in enumerate(rows, start=1)]
    assert parents(read(workbook([["Item no", "Task", "Start", "End"], *numbered]))) == {}


def test_the_last_of_many_undated_rows_is_no_heading():
    steps = [[name] for name in ("Fit", "Wash", "Dry")]
    assert parents(read(workbook([TOTALLED[0], TOTALLED[2], *steps, TOTALLED[3], *steps, TOTALLED[5]]))) == {}


def test_numbers_outrank_a_heading_that_is_grouped_by_mistake():
    rows = [[number, *row] for number, row in zip(NUMBERS, BARE, strict=True)]
    rows[0][0] = "WBS number"
    assert parents(read(styled(rows, grouped=[3, 4, 5, 6]))) == SECTIONS


def test_a_column_of_levels_nests_the_rows():
    rows = [[level, *row] for level, row in zip(["Level", 1, 2, 2, 1, 2], TOTALLED, strict=True)]
    assert parents(read(workbook(rows))) == SECTIONS


def test_a_heading_whose_finish_is_out_of_date_is_one_like_the_others():
    stale = [["Tests", march(22), march(23)], ["Boot", march(22), march(24)], ["Soak", march(25), march(31)]]
    reading = read(styled([*TOTALLED, *stale], bold=["A2", "A5", "A7"]))
    assert parents(reading) == SECTIONS | {"Boot": "Tests", "Soak": "Tests"}


def test_a_bold_heading_with_the_indent_of_a_task_is_under_no_other():
    indents = dict.fromkeys(("A3", "A4", "A5", "A6"), 1)
    assert parents(read(styled(BARE, bold=["A2", "A5"], indents=indents))) == SECTIONS
    assert parents(read(styled(TOTALLED, bold=["A2", "A5"], indents=indents))) == SECTIONS


def test_a_row_with_no_name_heads_no_indented_rows():
    rows = [[*BARE[0], "Owner"], *BARE[1:3], [None, march(8), march(9), "ads-lead"], *BARE[3:]]
    reading = read(workbook(rows, indents=dict.fromkeys(("A3", "A5", "A7"), 1)))
    assert [task.parent for task in reading.program.tasks] == [None, "1", "1", "1", None, "5"]


def test_a_heading_in_the_column_of_ids():
    table = "ID,Task,Days\nPhase one,,\n1,Solder,5\nPhase two,,\n2,Cable,2"
    assert parents(read(table)) == {"Solder": "Phase one", "Cable": "Phase two"}


def test_a_remark_with_no_indent_heads_no_bold_heading():
    rows = [*BARE[:3], ["Spring break"], *BARE[3:]]
    indents = {"A2": 1, "A3": 2, "A5": 2, "A6": 1, "A7": 2}
    assert parents(read(styled(rows, bold=["A2", "A6"], indents=indents))) == SECTIONS


def test_a_bold_row_with_only_the_first_start_of_the_rows_below_it():
    rows = [TOTALLED[0], TOTALLED[1][:2], *TOTALLED[2:4]]
    assert parents(read(styled(rows, bold=["A2"]))) == {"Solder": "Boards", "Inspect": "Boards"}


def test_a_heading_may_end_a_little_before_its_rows():
    steps = [[f"Step {day}", march(day), march(day + 2)] for day in (2, 5, 10)]
    reading = read(styled([TOTALLED[0], ["Boards", march(1), march(11)], *steps], bold=["A2"]))
    assert list(parents(reading).values()) == ["Boards"] * 3


def renamed(rows, **names):
    return [[names.get(row[0], row[0]), *row[1:]] for row in rows]


@pytest.mark.parametrize(
    "data",
    [
        styled(renamed(BARE, Solder=" Solder"), bold=["A2", "A5"]),
        workbook(renamed(BARE, Inspect="    Inspect"), indents={"A3": 1, "A6": 1}),
        styled(BARE, bold=["A2"], fills={"A2:C2": "FFCC00", "A5:C5": "00CCFF"}),
    ],
    ids=["a stray space", "spaces for an indent", "one heading is not bold"],
)
def test_a_slip_in_one_rows_looks_keeps_the_outline(data):
    assert parents(read(data)) == SECTIONS


def test_a_mark_before_a_name_is_an_indent():
    reading = read(workbook(renamed(TOTALLED, **{name: f"> {name}" for name in SECTIONS})))
    assert parents(reading) == {f"> {name}": heading for name, heading in SECTIONS.items()}


def test_a_bold_heading_with_no_number_heads_numbers_of_any_depth():
    rows = renamed(BARE, Solder="1.1 Solder", Inspect="2. Inspect", Cable="3. Cable")
    assert list(parents(read(styled(rows, bold=["A2", "A5"]))).values()) == ["Boards", "Boards", "Racks"]


def test_a_bold_first_row_with_the_dates_of_the_whole_plan_heads_it():
    rows = [TOTALLED[0], ["Pilot", march(1), march(19)], ["Order", march(1), march(2)], *TOTALLED[1:]]
    tops = dict.fromkeys(("Order", "Boards", "Racks"), "Pilot")
    assert parents(read(styled(rows, bold=["A2", "A4", "A7"]))) == SECTIONS | tops


def test_a_bold_row_with_only_a_length_heads_dated_rows():
    rows = [[*TOTALLED[0], "Days"], ["Boards", None, None, 1], [*TOTALLED[2], 5], [*TOTALLED[3], 3]]
    assert parents(read(styled(rows, bold=["A2"]))) == {"Solder": "Boards", "Inspect": "Boards"}


def test_among_bare_headings_one_with_outdated_dates_is_a_heading_too():
    more = [["Halls"], ["Cool", march(22), march(23)], ["Sites"], ["Ship", march(24), march(25)]]
    rows = [BARE[0], ["Boards", march(1), march(3)], *BARE[2:], *more]
    assert parents(read(styled(rows, bold=["A2", "A5", "A7", "A9"])))["Inspect"] == "Boards"


def test_a_year_heads_the_headings_below_it():
    rows = [BARE[0], ["2027"], ["Order", march(1), march(1)], *BARE[1:]]
    assert parents(read(workbook(rows))) == SECTIONS | dict.fromkeys(("Order", "Boards", "Racks"), "2027")


def test_it_says_when_a_row_keeps_its_dates_and_so_heads_nothing():
    rows = [[number, *row] for number, row in zip(["No.", "1", "1.1", "1.1.1"], BARE, strict=False)]
    reading = read(workbook(rows))
    assert dates(reading)["Solder"] == "1 Mar - 5 Mar"
    assert '"Solder"' in said(reading, "not-a-heading")


def test_rows_that_close_their_sections_head_nothing():
    rows = [BARE[0], BARE[2], ["End of soldering"], BARE[3], ["End of boards"], BARE[5]]
    assert parents(read(workbook(rows))) == {}


def test_a_number_with_no_space_after_it_does_not_lift_a_bold_heading():
    rows = renamed(BARE, Boards="1.Boards", Solder="1.1 Solder", Racks="2. Racks", Cable="2.1 Cable")
    del rows[3]
    assert parents(read(styled(rows, bold=["A2", "A4"]))) == {
        "1.1 Solder": "1.Boards",
        "2.1 Cable": "2. Racks",
    }


@pytest.mark.parametrize("repeated", [[], [BARE[0]]])
def test_the_first_of_the_numbered_headings_may_stand_above_the_header(repeated):
    rows = [["Phase 1"], BARE[0], BARE[2], [], ["Phase 2"], *repeated, BARE[5]]
    assert parents(read(workbook(rows))) == {"Solder": "Phase 1", "Cable": "Phase 2"}


def test_a_numbered_heading_may_stand_to_the_left_of_the_names():
    rows = [["Area", *BARE[0]], *(row if len(row) == 1 else [None, *row] for row in BARE[1:])]
    assert parents(read(workbook([[n, *row] for n, row in zip(NUMBERS, rows, strict=True)]))) == SECTIONS


def test_a_number_puts_no_row_under_a_task_that_is_over():
    reading = read(workbook([["WBS", *BARE[0]], ["1", "Boards"], ["1.1", *BARE[2]], ["1.1.1", *BARE[3]]]))
    assert dates(reading)["Solder"] == "1 Mar - 5 Mar"
    assert '"Solder"' in said(reading, "not-a-heading")


def test_the_header_of_the_names_is_no_heading_when_it_stands_a_row_lower():
    assert list(dates(read(",W1,W2,W3\nTasks,,,\nSolder,x,,\nSoak,,x,x"))) == ["Solder", "Soak"]
    assert list(dates(read("Name,W1,W2,W3\nActivities,x,,\nSoak,,x,x"))) == ["Activities", "Soak"]


def test_a_row_with_a_templates_zeros_heads_nothing():
    rows = [["Task", "Start", "Duration", *range(1, 9)], ["Order", 0, 0], ["Solder", 1, 2], ["Soak", 3, 2]]
    assert parents(read(workbook(rows))) == {}


def test_a_row_with_no_bullet_ends_the_bulleted_rows_above_it():
    rows = [
        ["Task", "Start", "End"],
        ["Boards"],
        ["*Solder", march(1), march(2)],
        ["Ship", march(3), march(4)],
    ]
    assert parents(read(workbook(rows))) == {"*Solder": "Boards"}


def test_numbered_headings_stand_though_half_of_them_are_out_of_date():
    rows = [["No", "Task", "Start", "End"]]
    for n, first in enumerate((1, 8, 15, 22), start=1):
        rows += [[f"{n}", f"Stage {n}", march(first + (n > 2)), march(first + 4)]]
        rows += [[f"{n}.{m}", f"Step {n}{m}", march(first), march(first + 4)] for m in (1, 2)]
    reading = read(workbook(rows))
    assert set(parents(reading).values()) == {"Stage 1", "Stage 2"}
    assert '"Stage 3", "Stage 4"' in said(reading, "not-a-heading")


def test_a_heading_that_stands_twice_and_is_linked_to_by_its_first_row():
    rows = [
        ["WBS", "Task", "Predecessor", "Start", "End"],
        ["1", "Boards"],
        ["1", "Boards", None, march(1), march(10)],
    ]
    rows += [["1.1", "Solder", "1", march(1), march(5)], ["1.2", "Inspect", "1.1", march(8), march(10)]]
    reading = read(workbook(rows))
    assert dates(reading) == {
        "Boards": "1 Mar - 10 Mar",
        "Solder": "1 Mar - 5 Mar",
        "Inspect": "8 Mar - 10 Mar",
    }
    assert places(reading.diagnostics) == [(4, "linked-to-parent")]


def test_a_heading_in_the_column_of_its_rows_numbers():
    rows = [["WBS", None, "Task", "Start", "End"], [1, "Boards"], [None, 1.1, *TOTALLED[2]]]
    rows += [[None, 1.2, *TOTALLED[3]], [2, "Racks"], [None, 2.1, *TOTALLED[5]]]
    assert parents(read(workbook(rows))) == SECTIONS


def test_spaces_that_centre_the_names_make_no_outline():
    rows = [[f"{' ' * (2 * n)}Step {n}", march(1), march(5)] for n in range(1, 11)]
    assert parents(read(workbook([TOTALLED[0], *rows]))) == {}


def test_lettered_rows_lie_under_their_number_and_go_by_their_descriptions():
    codes = ["Task", "1", "1A", "1B", "2", "2A"]
    rows = [[code, *row, "lab"] for code, row in zip(codes, TOTALLED, strict=True)]
    assert parents(read(workbook([["Task", "Description", "Start", "End", "Site"], *rows[1:]]))) == SECTIONS


def test_a_heading_ends_where_the_side_column_begins_another_group():
    rows = [
        ["Stage", "Task", "Start", "End"],
        ["Plan", "Quote", march(1), march(2)],
        [None, "Order", march(3), march(3)],
        ["Build", "Boards"],
        [None, "Solder", march(4), march(5)],
        [None, "Inspect", march(8), march(9)],
        ["Close", "Ship", march(10), march(11)],
        [None, "Invoice", march(12), march(12)],
    ]
    assert parents(read(styled(rows, bold=["B4"]))) == {"Solder": "Boards", "Inspect": "Boards"}


def test_a_heading_that_spans_its_one_row_is_a_summary_like_the_others():
    rows = [*TOTALLED, ["Soak", march(22), march(31)], ["Burn in", march(24), march(31)]]
    assert parents(read(styled(rows, bold=["A2", "A5", "A7"]))) == SECTIONS | {"Burn in": "Soak"}


def test_bold_makes_no_heading_of_a_task_where_most_tasks_are_bold():
    rows = [BARE[0], ["Boards"], *([name, march(1), march(5)] for name in ("Cut", "Etch", "Drill", "Plate"))]
    assert set(parents(read(styled(rows, bold=["A2", "A3", "A5", "A6"]))).values()) == {"Boards"}


def test_a_heading_typed_over_a_task_is_known_by_its_colour():
    rows = [*BARE, ["Soak"], ["Burn in", march(22), march(26)], ["Report", march(29), march(29)]]
    colours = ["AA0000", "FFAAAA", "FFAAAA", "00AA00", "AAFFAA", "0000AA", "AAAAFF", "AAAAFF"]
    data = styled(
        rows,
        bold=["A2", "A5"],
        indents={f"A{n}": 1 if n in (2, 5) else 2 for n in range(2, 10)},
        fills={f"A{n}:C{n}": colour for n, colour in enumerate(colours, start=2)},
    )
    assert parents(read(data)) == SECTIONS | {"Burn in": "Soak", "Report": "Soak"}


def test_headings_that_differ_only_by_the_colour_of_their_bars():
    names = ["Boards", "Solder", "Inspect", "Racks", "Cable", "Power"]
    rows = [["Task", *(f"Week {n}" for n in range(1, 7))], *([name] for name in names)]
    tasks = dict.fromkeys(["B3:B3", "C4:C4", "E6:E6", "F7:G7"], "00AA00")
    reading = read(styled(rows, fills=tasks | dict.fromkeys(["B2:C2", "E5:G5"], "0000AA")))
    assert parents(reading) == SECTIONS | {"Power": "Racks"}


def test_headings_that_are_merged_across_from_different_columns_are_of_one_rank():
    rows = [[None, *BARE[0]], ["Boards"], *([None, *row] for row in BARE[2:])]
    assert parents(read(workbook(rows, merged=["A2:D2", "B5:D5"]))) == SECTIONS


def test_a_number_that_a_template_broke_stays_in_its_section():
    numbers = ["WBS", 1, 1.1, 0.1, 2, 2.1]
    rows = [[n, *row] for n, row in zip(numbers, BARE, strict=True)]
    assert parents(read(workbook([*rows[:3], [], *rows[3:]]))) == SECTIONS
    assert "Inspect" not in parents(read(workbook(rows)))


def test_sections_that_each_repeat_the_header():
    rows = [[*row, "Start", "End"] if len(row) == 1 else row for row in BARE[1:]]
    assert parents(read(workbook(rows))) == SECTIONS


def test_a_first_heading_is_not_taken_for_the_header():
    rows = [["Feladat", "Felelős", "Kezdete", "Vége"], *([row[0], None, *row[1:]] for row in BARE[1:])]
    assert parents(read(workbook([["Rack plan"], *rows]))) == SECTIONS


def test_bold_rows_whose_dates_all_miss_their_sections_are_noted():
    rows = [TOTALLED[0]]
    for n in (1, 8, 15):
        rows += [[f"Stage {n}", march(n), march(n)], [f"T{n}", march(n + 1), march(n + 4)]]
    reading = read(styled(rows, bold=["A2", "A4", "A6"]))
    assert (parents(reading), '"Stage 15"' in said(reading, "not-a-heading")) == ({}, True)


def test_a_heading_right_above_another_ranks_higher_by_its_colour():
    rows = [BARE[0], ["EVT"], *BARE[1:], ["DVT"], ["Soak"], ["Burn in", march(22), march(26)]]
    upper, lower = ["A2", "A8"], ["A3", "A6", "A9"]
    fills = {f"{cell}:{cell}": "0000AA" if cell in upper else "AAAAFF" for cell in upper + lower}
    above = {"Boards": "EVT", "Racks": "EVT", "Soak": "DVT", "Burn in": "Soak"}
    assert parents(read(styled(rows, bold=upper + lower, fills=fills))) == SECTIONS | above


def test_each_heading_may_stand_above_a_header_of_its_own():
    rows = [line for row in BARE[1:] for line in ([row, BARE[0]] if len(row) == 1 else [row])]
    assert parents(read(workbook(rows))) == SECTIONS


def test_a_repeated_header_may_have_other_capitals():
    rows = [["Boards", "START", "END"], *BARE[2:4], ["Racks", "Start", "End"], BARE[5]]
    assert parents(read(workbook(rows))) == SECTIONS


def test_a_heading_with_a_start_and_a_length_may_span_gaps_between_its_rows():
    rows = [["Task", "Start", "Days"]]
    for n, gap in ((1, 0), (8, 0), (15, 2)):
        rows += [[f"Stage {n}", march(n), 2 + gap], [f"A{n}", march(n), 1], [f"B{n}", march(n + 1 + gap), 1]]
    assert parents(read(styled(rows, bold=["A2", "A5", "A8"])))["B15"] == "Stage 15"


def test_an_indented_heading_does_not_take_the_dates_of_a_task_that_is_over():
    rows = [["Task", "Start", "Days"], ["Quote", march(2), 2], ["Boards"], ["Solder", march(3), 9]]
    reading = read(styled(rows, bold=["A2", "A3"], indents={"A3": 1, "A4": 2}))
    assert (parents(reading), dates(reading)["Quote"]) == ({"Solder": "Boards"}, "2 Mar - 3 Mar")


def test_a_heading_that_is_indented_too_far_stays_in_its_section():
    rows = [["Task", "Start", "Days"], ["EVT"], ["Quote", march(2), 2], ["Boards"], ["Solder", march(1), 9]]
    reading = read(styled(rows, bold=["A2", "A4"], indents={"A3": 1, "A4": 2, "A5": 3}))
    assert parents(reading) == {"Quote": "EVT", "Boards": "EVT", "Solder": "Boards"}


def test_remarks_between_numbered_rows_head_nothing():
    rows = [["No", "Task", "Start", "End"], [1, "Boards"], ["1.1", "Solder", march(1), march(5)]]
    rows += [[None, "To check"], [None, "Paste"], ["1.2", "Inspect", march(8), march(10)]]
    rows += [[2, "Racks"], ["2.1", "Cable", march(11), march(19)]]
    assert parents(read(styled(rows, bold=["B2", "B4", "B7"]))) == SECTIONS


def test_numbered_phases_head_the_rows_that_they_span():
    rows = [
        [{"Boards": "Phase 1: Boards", "Racks": "Phase 2"}.get(name, name), *days] for name, *days in TOTALLED
    ]
    assert parents(read(workbook(rows))) == {"Solder": rows[1][0], "Inspect": rows[1][0], "Cable": "Phase 2"}
    rows[1][2], rows[4][2] = march(2), march(12)
    assert parents(read(workbook(rows))) == {}


def test_a_header_of_the_names_below_the_band_heads_nothing():
    rows = [
        [None, None, *map(march, range(1, 6))],
        ["Задача", "Кто"],
        ["Пайка", "lab", "x"],
        ["Тест", "lab", None, "x"],
    ]
    assert list(dates(read(workbook(rows)))) == ["Пайка", "Тест"]
