"""Tidy plans that look a little like the untidy ones, and must be read as they stand."""

from datetime import date

import pytest

from tests.formats.plans.reading import errors, read, workbook
from tests.formats.plans.sheets import SECTIONS, TOTALLED, dates, march, parents, said, styled, two_sheets

DAYS = "2027-03-01,2027-03-05"


def names(reading):
    return [task.name for task in reading.program.tasks]


@pytest.mark.parametrize("header", [["Holiday", "From", "To"], ["Name", "Start", "End"]])
@pytest.mark.parametrize(
    "plan",
    [
        [["Task", "Start", "End", "Owner", "Status"], *TOTALLED[2:4]],
        [["Task", "Days", "Owner", "Status"], ["Solder", 5], ["Inspect", 3]],
    ],
)
def test_an_open_sheet_of_days_off_is_not_the_plan(header, plan):
    days_off = [header, ["Spring", march(22), march(23)], ["Founding day", march(29), march(29)]]
    assert names(read(two_sheets(days_off, plan))) == ["Solder", "Inspect"]


@pytest.mark.parametrize(
    ("header", "own"),
    [
        ("Task,Site", ["Install rack", "Install rack", "Audit rack", "Audit rack"]),
        ("Milestone,Notes", ["P0", "P1", "P2", "P3"]),
        ("Milestone,Description", ["P0", "P1", "P2", "P3"]),
        ("Phase,Exit criteria", ["Phase 1", "Phase 2", "Phase 3", "Phase 4"]),
    ],
)
def test_names_are_not_taken_from_the_column_beside_them(header, own):
    rows = zip(own, ("Austin lab", "Berlin lab", "Cork lab", "Delhi lab"), strict=True)
    assert names(read(f"{header},Start,End\n" + "".join(f"{a},{b},{DAYS}\n" for a, b in rows))) == own


@pytest.mark.parametrize("header", ["Forecast End", "ETA", "Expected Completion"])
def test_a_forecast_beside_an_actual_start_finishes_no_task(header):
    reading = read(f"Task,Start,End,Actual Start,{header}\nDesign,{DAYS},2027-03-01,2027-03-12")
    assert reading.program.tasks[0].actual_finish is None


@pytest.mark.parametrize("row", ["Total system test,", "Subtotal,5"])
def test_a_total_among_the_bars_does_not_end_the_chart(row):
    found = names(read(f"Task,Days,Week 1,Week 2,Week 3\nDesign,5,x\n{row}\nDry run,5,,x\nShip,5,,,x"))
    assert {"Design", "Dry run", "Ship"} <= set(found)


@pytest.mark.parametrize(
    ("name", "first"),
    [("Total ionizing dose test", 22), ("Confirm total cost", 22), ("Phase 2", 400), ("Task 9", 400)],
)
def test_a_last_task_after_a_gap_stays(name, first):
    assert names(read(workbook([*TOTALLED, [], [name, march(first), march(first + 1)]])))[-1] == name


def test_an_open_task_in_a_last_undated_section_stays():
    rows = [[*TOTALLED[0], "Owner", "Status"], *TOTALLED[1:], [], ["Launch"]]
    assert "Manual" in names(read(workbook([*rows, ["Manual", None, None, "docs-lead", "Open"]])))


def test_tasks_that_run_throughout_stay_where_all_bars_have_words():
    own = [["Solder", "lab-lead"], ["Cable", None, "lab-lead"], ["Soak", None, None, "lab-lead"]]
    rows = [["Task", "Week 1", "Week 2", "Week 3"], *own, [], [], *([f"Review {n}", "tpm"] for n in "ABC")]
    assert len(names(read(workbook(rows)))) == 6


@pytest.mark.parametrize("header", ["Market", "Main"])
def test_a_column_beside_the_months_is_no_misspelt_month(header):
    found = dates(read(f"Task,{header},Apr,May,Jun\nDesign,US,x,,\nBuild,EU,,x,\nTest,US,,,x"))
    assert found["Test"] == "1 Jun - 30 Jun"


def test_a_timesheet_beside_the_lengths_draws_no_bars():
    found = dates(read("Task,Duration,Mon,Tue,Wed,Thu,Fri\nDesign,10,8,8,,,\nBuild,5,,,8,8,8"))
    assert found["Design"] == "1 Mar - 12 Mar"


def test_dated_projects_keep_their_sections_and_a_last_milestone_stays_outside():
    rows = [TOTALLED[0], ["Apollo", march(1), march(19)], ["Boards"], *TOTALLED[2:4], ["Racks"], TOTALLED[5]]
    indents = {f"A{n}": 1 if n in (3, 6) else 2 for n in range(3, 8)}
    reading = read(styled([*rows, ["Launch", march(22), march(22)]], bold=["A3", "A6"], indents=indents))
    assert parents(reading) == SECTIONS | {"Boards": "Apollo", "Racks": "Apollo"}


def test_tasks_inserted_as_1a_and_1b_do_not_make_a_summary():
    rows = f"1,Build,2027-03-01,2027-03-12\n1a,Order parts,{DAYS}\n1b,Order stencil,{DAYS}\n2,Ship,{DAYS}"
    assert parents(read(f"ID,Task,Start,End\n{rows}")) == {}


def test_a_column_of_teams_does_not_end_a_section():
    own = [["Kickoff", march(1), march(1)], ["Boards"], *TOTALLED[2:4], ["Rework", march(9), march(9)]]
    teams = ["Team", "PM", "EE", "EE", "QA", "QA", "QA", "QA"]
    rows = [
        [team, *row] for team, row in zip(teams, [TOTALLED[0], *own, ["Racks"], TOTALLED[5]], strict=True)
    ]
    assert parents(read(workbook(rows))) == SECTIONS | {"Rework": "Boards"}


def test_a_hidden_milestone_stays():
    rows = [*TOTALLED, ["Milestone 1", march(19), march(19)]]
    assert names(read(styled(rows, hidden=[7])))[-1] == "Milestone 1"


@pytest.mark.parametrize(
    "header",
    ["Last Update", "Next update", "Last commit", "Current week", "Customer Commit", "Revised Start"],
)
def test_another_date_is_no_newer_version_of_a_rows_dates(header):
    reading = read(f"Task,Start,End,{header}\nLayout,{DAYS},2027-03-17")
    assert (dates(reading), reading.unused_columns) == ({"Layout": "1 Mar - 5 Mar"}, (header,))


def test_a_row_may_go_back_to_last_december():
    reading = read("Task,Start,End\nLayout,1/18,2/19\nFab,2/22,3/19\nBMC port,12/14,2/26\nBIOS,1/11,3/26")
    assert [str(each.start) for each in reading.stored_dates.values()][2:] == ["2026-12-14", "2027-01-11"]


@pytest.mark.parametrize("titles", ["Kickoff,Sprint 1,Sprint 2,Release", "Design,Review,Fab,Build"])
def test_a_band_may_have_a_title_above_each_date(titles):
    band = ",".join(str(march(n)) for n in (1, 8, 15, 22))
    found = dates(read(f",{titles}\nTask,{band}\nCable,x,,,\nSoak,,x,x,\nShip,,,,x"))
    assert (len(found), found["Soak"]) == (3, "8 Mar - 19 Mar")


def test_a_reports_week_in_its_title_moves_no_bar():
    band = ",".join(str(march(n)) for n in (1, 8, 15, 22))
    found = dates(read(f"Week ending 26 Feb status report,,,,\nTask,{band}\nCable,x,,,\nSoak,,x,x,"))
    assert found["Cable"] == "1 Mar - 5 Mar"


def test_milestone_codes_do_not_name_rows_that_have_names():
    reading = read(f"Milestone,Work package,Start,End\nM1,Layout,{DAYS}\nM1,Fab,{DAYS}\nM2,SMT,{DAYS}")
    assert names(reading) == ["Layout", "Fab", "SMT"]


def test_a_task_about_a_total_stays_though_its_dates_are_anothers():
    assert len(names(read(f"Task,Start,End\nQuote,{DAYS}\nVerify BOM cost total,{DAYS}\nShip,{DAYS}"))) == 3


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("Est. (USD)", "5000"),
        ("Est (hrs)", "16"),
        ("Est. ($)", "$50"),
        ("Likely", "Yes"),
        ("Lead time", "6 wks"),
    ],
)
def test_costs_odds_and_lead_times_do_not_replace_dates(header, text):
    assert dates(read(f"Task,{header},Start,Due\nLayout,{text},{DAYS}")) == {"Layout": "1 Mar - 5 Mar"}
    for end in ("Due", "ETA", "Delivery date"):
        assert dates(read(f"Item,{header},{end}\nPCB,{text},2027-05-05")) == {"PCB": "5 May - 5 May"}


def test_a_cost_is_no_length_even_with_nothing_else():
    assert [found.code for found in errors("Task,Est. ($)\nLayout,50")] == ["missing-column"]


@pytest.mark.parametrize(
    "other",
    [[["No", "Item", "Est. ($)", "PIC"], [1, "PCB", 50, "lab"]], [["Part", "Lead time"], ["PCB", "6 weeks"]]],
)
def test_a_budget_or_a_list_of_parts_is_not_the_plan(other):
    assert names(read(two_sheets([["Milestone", "Date"], ["EVT", march(5)]], other))) == ["EVT"]


@pytest.mark.parametrize(
    "plan",
    [
        "Part,What,Start,End\nTop case,Cut tool,{0}\nTop case,First shots,{0}",
        "Build,Test,Start,End\nCut tool,Yes,{0}\nFirst shots,No,{0}",
        "Test,Description,Start,End\nT-01,Cut tool,{0}\nT-02,First shots,{0}",
        "Who,What,Start,End\nlab-lead,Cut tool,{0}\nfab-lead,First shots,{0}",
        "Who,Start,End\nCut tool,{0}\nFirst shots,{0}",
    ],
)
def test_parts_tests_and_people_name_the_tasks_only_if_nothing_else_does(plan):
    assert names(read(plan.format(DAYS))) == ["Cut tool", "First shots"]


@pytest.mark.parametrize(
    "results",
    [
        "test,start,end,result\nboot,2027-03-01T10:00:00,2027-03-01T10:05:00,pass",
        f"serial,test,start,end,result\nSN1,burn-in,{DAYS},pass",
        "test,value,target,start,result\nfan,5,6,2027-03-01,pass",
        "#,Test,Result,Who,Date\n1,boot,pass,lab-lead,2027-03-01",
    ],
)
def test_results_of_tests_are_no_plan(results):
    assert "It holds evidence" in errors(results)[0].message


@pytest.mark.parametrize(
    ("plan", "days"),
    [
        ("Task,Start,End\nLayout,WW9 (3/1),WW10 (3/8)\nFab,WW11 (3/15),WW11 (3/15)", "1 Mar - 12 Mar"),
        ("Task,Start,End\nLayout,WW9 (3/1),WW10 (3/8)\nFab,WW11 (3/15),WW11 (3/17)", "1 Mar - 12 Mar"),
        ("Task,Start,End\nLayout,WW9 (2/28),WW10 (3/7)", "1 Mar - 12 Mar"),
        ("Task,Start,End\nLayout,WW9 (3/5),WW10 (3/12)\nFab,WW11 (3/19),WW11 (3/19)", "1 Mar - 12 Mar"),
        ("Task,Start,End\nLayout,WW9 (3/2),WW11 (3/15)", "2 Mar - 15 Mar"),
        ("Task,Week\nLayout,Week 1 (Mar 1)\nFab,Week 2 (Mar 8)", "1 Mar - 5 Mar"),
        ("Milestone,Task,When\nEVT,Layout,WW10", "8 Mar - 12 Mar"),
        ("Task,Opened,Closed,Review\nLayout,2027-03-01,2027-03-12,2027-03-19", "1 Mar - 12 Mar"),
    ],
)
def test_a_task_keeps_its_length(plan, days):
    assert dates(read(plan))["Layout"] == days


def test_a_cell_with_two_days_is_asked_about():
    assert "3/19 (now 3/26)" in errors("Task,Start,End\nLayout,3/1,3/12\nFab,3/15,3/19 (now 3/26)")[0].message


def test_a_typed_forecast_finish_shows_that_no_tool_computed_the_dates():
    rows = "Layout,2027-03-01,2027-03-12,,2027-03-12\nFab,2027-03-22,2027-03-26,1,2027-03-26"
    assert (
        dates(read(f"Task Name,Start,Finish,Predecessors,Forecast Finish\n{rows}"))["Fab"]
        == "22 Mar - 26 Mar"
    )


@pytest.mark.parametrize(
    ("plan", "day"),
    [
        ("Task,Start,End,Actual finish\nTooling,2026-07-20,2027-02-12,19 Feb", "2027-02-19"),
        ("Task,Start,End,Actual finish\nTooling,1/12/2025,2/13/2025,2/19", "2025-02-19"),
    ],
)
def test_an_actual_finish_takes_the_year_of_the_planned_finish(plan, day):
    assert str(read(plan).program.tasks[0].actual_finish) == day


@pytest.mark.parametrize("header", ["Task,Date code,Date", "Task,Lot,End"])
def test_a_code_like_a_year_and_week_is_no_date(header):
    reading = read(f"{header}\nPCB arrives,W2612,2027-03-10\nPSU arrives,W2640,2027-03-24")
    assert list(dates(reading).values()) == ["10 Mar - 10 Mar", "24 Mar - 24 Mar"]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("Launch,Week 50,Week 52\nKickoff,Week 1,Week 2\nEVT,Week 10,Week 20", {"start": march(1)}),
        ("Launch,Week 50,Week 52\nPVT,Week 35,Week 49\nEVT,Week 10,Week 34\nKickoff,Week 1,Week 2", {}),
    ],
)
def test_weeks_that_are_listed_out_of_order_count_from_the_start(rows, options):
    assert dates(read(f"Task,Start,End\n{rows}", **options))["Kickoff"] == "1 Mar - 12 Mar"


@pytest.mark.parametrize(
    ("plan", "options"),
    [
        ("Plan 2027\nTask,Start,End\nLayout,Mon 2 Mar,Fri 13 Mar", {}),
        ("Task,Start,End\nLayout,Mon 2 Mar,Fri 13 Mar", {"start": march(1)}),
        ("Task,Start,End\nLayout,Mon 3/2,Fri 3/12\nFab,Mon 3/16,Fri 3/26", {}),
    ],
)
def test_stale_weekdays_move_no_plan_to_another_year(plan, options):
    assert "2027" in said(read(plan, **options), "assumed-year")


def test_a_bar_may_have_the_colour_of_its_name_and_end_in_a_mark():
    rows = [["Task", *map(march, range(1, 6))]]
    rows += [[f"Lot {letter}", *[None] * (n + 1), "x"] for n, letter in enumerate("ABC")]
    fills = dict.fromkeys(("A2:B2", "A3:A4", "C3:C3", "D4:D4"), "0070C0")
    fills |= dict.fromkeys(("C2:C2", "D3:D3", "E4:E4"), "FF0000")
    found = dates(read(styled(rows, fills=fills)))
    assert list(found.values()) == [f"{day} Mar - {day + 1} Mar" for day in range(1, 4)]


def test_a_phase_with_no_number_heads_the_numbered_rows_below_it():
    rows = [[None, "Phase A"], [1, "Design"], ["1.1", "Draw"], [None, "Review"], ["1.2", "Layout"]]
    rows += [[None, "Check"], ["1.3", "Release"], [None, "Phase B"], [2, "Build"], ["2.1", "Fab"]]
    rows = [row if n in (0, 1, 7, 8) else [*row, march(n), march(n)] for n, row in enumerate(rows)]
    reading = read(styled([["No", "Task", "Start", "End"], *rows], bold=["B2", "B3", "B9", "B10"]))
    assert (parents(reading)["Design"], parents(reading)["Build"]) == ("Phase A", "Phase B")


def test_a_phase_with_events_in_it_keeps_its_dates():
    rows = [
        ["Phase 1: EVT", 1, 12],
        ["Report", 8, 11],
        ["Exit", 12, 12],
        ["Phase 2", 15, 26],
        ["Review", 22, 25],
    ]
    reading = read(workbook([["Task", "Start", "End"], *([name, march(a), march(b)] for name, a, b in rows)]))
    assert (dates(reading)["Phase 1: EVT"], parents(reading)) == ("1 Mar - 12 Mar", {})


def test_overlapping_tasks_beside_one_date_in_text_are_not_swapped():
    rows = [["Layout", date(2027, 2, 1), date(2027, 4, 1)], ["Fab", date(2027, 3, 3), date(2027, 5, 3)]]
    rows = [["Task", "Start", "End"], *rows, ["Test", date(2027, 5, 4), "6/30/2027"]]
    assert dates(read(workbook(rows)))["Layout"] == "1 Feb - 1 Apr"


def test_a_mark_in_one_column_leaves_a_start_a_milestone():
    rows = "EVT,2027-02-08,x,,,\nDVT,2027-05-10,,x,,\nMP,2027-10-04,,,,x"
    assert dates(read(f"Milestone,Start,Q1 2027,Q2 2027,Q3 2027,Q4 2027\n{rows}"))["MP"] == "4 Oct - 4 Oct"


@pytest.mark.parametrize(
    ("row", "days"),
    [
        ("WW9 (3/7),WW11 (3/21)", "1 Mar - 19 Mar"),
        ("w/c 6 Mar,w/c 13 Mar", "8 Mar - 19 Mar"),
        ("w/c 1 Mar 2027,w/c 8 Mar 2027", "1 Mar - 12 Mar"),
        ("Week of 3/15/2027,Week of 3/22/2027", "15 Mar - 26 Mar"),
    ],
)
def test_weeks_by_one_of_their_days(row, days):
    assert dates(read(f"Task,Start,End\nLayout,{row}")) == {"Layout": days}


def test_a_last_row_may_be_named_by_five_digits():
    assert names(read(f"Task,Start,End\n31001,{DAYS}\n41003,2027-03-22,")) == ["31001", "41003"]


def test_an_actual_finish_with_no_year_follows_the_start():
    reading = read("Task,Start,Duration,Actual finish\nTooling,2026-03-02,36w,15 Nov")
    assert "2026-11-15" in said(reading, "recorded-year")
    assert reading.program.tasks[0].actual_finish == date(2026, 11, 15)
