"""The band of days, weeks or months above the bars, in plans that are made by hand."""

from datetime import date

import pytest

from npi.model.plan.duration import Duration
from tests.formats.plans.reading import errors, links, places, read, workbook
from tests.formats.plans.sheets import dates, march, said, styled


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


def test_the_band_starts_a_network_that_has_bars():
    rows = [["Task", "Days", "After", *map(march, range(15, 20))], ["Cable", 2], ["Soak", 3, 1]]
    reading = read(styled(rows, fills={"D2:E2": "00AA00", "F3:H3": "00AA00"}))
    assert (dates(reading)["Soak"], links(reading)) == ("17 Mar - 19 Mar", {"2": ["1"]})


def test_years_head_their_rows_under_one_band_of_months():
    rows = [["Task", "Jan", "Feb", "Mar", "Apr"], [2028], ["Solder", "", "x"], [2029], ["Cable", "", "", "x"]]
    stored = read(workbook(rows)).stored_dates
    assert [str(each.start) for each in stored.values()] == ["2028-02-01", "2029-03-01"]


def test_a_band_with_one_wrong_year():
    band = [march(1), march(8), march(15), march(22).replace(year=2026), march(29)]
    reading = read(workbook([["Task", *band], ["Solder", "x"], ["Cable", "", "", "x", "x"]]))
    assert dates(reading)["Cable"] == "15 Mar - 26 Mar"
    assert "22 Mar 2026 is read as 22 Mar 2027" in said(reading, "mistyped-date")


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


def test_the_words_over_a_band_name_its_unit_and_no_column():
    rows = [["A long title " * 20], ["Task", "Start", "Duration", "Week", None, None, "Deadline"]]
    reading = read(workbook([*rows, [None] * 3 + [1, 2, 3, 4], ["Cable", 2, 2], ["Soak", 4, 1]]))
    assert dates(reading) == {"Cable": "8 Mar - 19 Mar", "Soak": "22 Mar - 26 Mar"}


def test_ranges_of_days_under_the_months():
    table = ",March,,,,April,\nTask,1-5,8-12,15-19,22-26,5-9,12-16\nCable,,x,x\nSoak,,,,,x"
    assert dates(read(table)) == {"Cable": "8 Mar - 19 Mar", "Soak": "5 Apr - 9 Apr"}


def test_a_fiscal_year_above_the_band_gives_its_year():
    assert "2025" in said(read(",FY25,,\nTask,April,May,June\nCable,x,,\nSoak,,x,x"), "assumed-year")


def test_a_column_ends_on_the_last_day_of_its_range():
    band = ",March,,,,April,\nTask,2-4,9-11,16-18,23-25,6-8,13-15"
    reading = read(f"{band}\nCable,x,,,,,\nSoak,,x,x,,,")
    assert dates(reading) == {"Cable": "2 Mar - 4 Mar", "Soak": "9 Mar - 18 Mar"}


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


def test_the_days_of_one_month_under_the_word_month():
    rows = [
        [None, "Month"],
        [None, "April"],
        ["Task", *range(1, 31)],
        ["Cable", "x"],
        ["Soak", *[None] * 4, "x"],
    ]
    assert dates(read(workbook(rows))) == {"Cable": "1 Apr - 1 Apr", "Soak": "5 Apr - 5 Apr"}


def test_a_band_of_only_some_days_of_its_months():
    table = ",March,,,,,April,,,\nDate,19,22,24,26,29,2,5,7,9\nCable,,x,,,,,,,\nSoak,,,,,,,x,,"
    assert dates(read(table)) == {"Cable": "22 Mar - 23 Mar", "Soak": "5 Apr - 6 Apr"}


def test_a_band_of_four_uneven_dates():
    table = ",2027-03-02,2027-03-05,2027-03-08,2027-03-19\nCable,x,,,\nSoak,,x,,"
    assert dates(read(table)) == {"Cable": "2 Mar - 4 Mar", "Soak": "5 Mar - 5 Mar"}


@pytest.mark.parametrize(
    "band",
    [
        "22 - 28 Mar,29 - 4 Apr,5 - 11 Apr,12 - 18 Apr",
        "22nd - 28th Mar,29th Mar - 4th Apr,5th -11th Apr,12th - 18th Apr",
        "Mar 22-28,Mar 29-4,Apr 5-11,Apr 12-18",
        "Mar 22nd - 28th,Mar 29th - 4th,Apr 5th - 11th,Apr 12th - 18th",
        "Semana 1 (22/03/27),Semana 2 (29/03/27),Semana 3 (05/04/27),Semana 4 (12/04/27)",
        '"week 1\n22/03 - 28/03","week 2\n29/03 - 04/04","week 3\n05/04 - 11/04","week 4\n12/04 - 18/04"',
        "March 22: boards are in the lab,March 29,April 5,April 12 DUE is the first test report",
        '"4주차\n준비",5주차,6주차,7주차',
        "第４週,第５週,第６週,第７週",
    ],
)
def test_labels_of_weeks_as_people_write_them(band):
    assert dates(read(f"Task,{band}\nCable,,x,,\nSoak,,,x,x")) == {
        "Cable": "29 Mar - 2 Apr",
        "Soak": "5 Apr - 16 Apr",
    }


def test_a_range_of_days_may_begin_in_the_year_before():
    stored = read("Task,When\nCable,28 - 4 Jan 2027\nSoak,5 - 8 Jan 2027").stored_dates["1"]
    assert (str(stored.start), str(stored.finish)) == ("2026-12-28", "2027-01-04")


def test_days_with_no_label_keep_their_places_in_the_band():
    band = [*map(march, range(1, 8)), None, None, *map(march, range(10, 13))]
    rows = [["Task", *band], ["Cable", "x"], ["Soak", *[None] * 8, "x", "x"]]
    assert dates(read(workbook(rows)))["Soak"] == "9 Mar - 10 Mar"


def test_a_month_that_shows_two_of_its_weeks_is_not_stretched():
    weeks = ",".join(f"Week {n}" for n in (1, 2, 1, 2, 3, 4, 1, 2))
    found = dates(read(f",March,,April,,,,May,\nTask,{weeks}\nCable,x,,,,,\nSoak,,,x,x"))
    assert found == {"Cable": "1 Mar - 5 Mar", "Soak": "1 Apr - 15 Apr"}


def test_one_date_after_ranges_is_one_day():
    band = "1 Mar - 7 Mar,8 Mar - 14 Mar,15 Mar - 21 Mar,2027-03-24"
    assert dates(read(f"Task,{band}\nCable,x,x,,\nReview,,,,x"))["Review"] == "24 Mar - 24 Mar"


def test_one_date_out_of_order_in_an_uneven_band_is_corrected_with_a_warning():
    band = [march(n) for n in (2, 8, 15, 22, 1, 36, 45)]
    reading = read(workbook([["Task", *band], ["Solder", "x"], ["Cable", *[None] * 4, "x"]]))
    assert dates(reading)["Cable"] == "29 Mar - 2 Apr"
    assert "1 Mar 2027 is read as 29 Mar 2027" in said(reading, "mistyped-date")


@pytest.mark.parametrize(
    "band",
    [
        "Wednesday,Thursday,Friday,Monday,Tuesday",
        "Miércoles,Jueves,Viernes,Lunes,Martes,\nHoras,9:00,9:00,9:00,9:00,9:00,14:00",
    ],
)
def test_a_band_of_weekdays_alone_begins_on_the_first_such_day(band):
    reading = read(f"Task,{band}\nCable,x,x,,,\nSoak,,,x,x,\nShip,,,,,x")
    assert dates(reading) == {"Cable": "3 Mar - 4 Mar", "Soak": "5 Mar - 8 Mar", "Ship": "9 Mar - 9 Mar"}
    assert "3 Mar 2027" in said(reading, "assumed-month")


def test_a_misspelt_month_keeps_its_place_in_the_band():
    found = dates(read("Task,June,July,August,Septmber\nWeeks,all,all,all,all\nCable,x,,,\nSoak,,,,x"))
    assert found == {"Cable": "1 Jun - 30 Jun", "Soak": "1 Sep - 30 Sep"}


def test_notes_below_a_band_that_is_below_the_bars_are_left_out():
    names = ["Solder", "Inspect", "Cable", "Soak"]
    notes = [[f"Week {n}", "the lab is open all week"] for n in (1, 2, 3)]
    rows = [*([name] for name in names), [None, *(f"Week {n}" for n in range(1, 6))], [], *notes]
    fills = dict.fromkeys(["B1:B1", "C2:C2", "D3:D3", "E4:F4"], "00AA00")
    found = dates(read(styled(rows, fills=fills)))
    assert (list(found), found["Soak"]) == (names, "22 Mar - 2 Apr")


def test_a_first_week_whose_date_cannot_be_read_keeps_its_column():
    weeks = ["Semana 1\n1 MZ", *(f"Semana {n}\n{7 * n - 6} MAR" for n in (2, 3, 4, 5))]
    rows = [["Task", "Owner", *weeks], ["Cable", "lab", "x"], ["Soak", "lab", None, "x"]]
    assert dates(read(workbook(rows))) == {"Cable": "1 Mar - 5 Mar", "Soak": "8 Mar - 12 Mar"}


@pytest.mark.parametrize(
    "band",
    [
        "Task,Week ending,5 Mar,12 Mar,19 Mar,26 Mar,2 Apr,9 Apr",
        ",,W/E (Fri),,,,,\nTask,Owner,7 Mar,14 Mar,21 Mar,28 Mar,4 Apr,11 Apr",
        ",,Mar,,,,,Apr\nTask,WW,9,10,11,12,13,14",
        ",,Sprint 1,Sprint 2,Sprint 3,Sprint 4,Sprint 5,Sprint 6\n"
        "Task,Owner,1 Mar,8 Mar,15 Mar,22 Mar,29 Mar,5 Apr",
    ],
)
def test_weeks_that_go_by_their_last_days_or_their_numbers(band):
    found = dates(read(f"{band}\nLayout,,x,x,,,,\nBring-up,,,,x,x,x,x"))
    assert found == {"Layout": "1 Mar - 12 Mar", "Bring-up": "15 Mar - 9 Apr"}


@pytest.mark.parametrize(
    ("band", "soak"),
    [("1Q27,2Q27,3Q27,4Q27", "1 Apr - 30 Jun"), ("1H27,2H27,H1'28,H2 2028", "1 Jul - 31 Dec")],
)
def test_quarters_and_halves_with_the_number_first(band, soak):
    assert dates(read(f"Task,{band}\nCable,x,,,\nSoak,,x,,"))["Soak"] == soak


def test_one_date_of_a_band_that_is_a_year_ahead_moves_no_other():
    band = [march(1), march(8), date(2028, 3, 15), march(22), march(29)]
    reading = read(workbook([["Task", *band], ["Cable", "x"], ["Soak", None, None, "x", "x"]]))
    assert (dates(reading)["Soak"], reading.program.tasks[1].constraint.date.year) == (
        "15 Mar - 26 Mar",
        2027,
    )
    assert places(reading.diagnostics) == [(1, "mistyped-date")]


@pytest.mark.parametrize(("first", "year"), [(2, 2026), (1, 2027), (7, 2027)])
def test_ranges_of_five_days_are_working_weeks(first, year):
    band = ",".join(f"Mar {day}-{day + 4}" for day in range(first, first + 21, 7))
    assert str(year) in said(read(f"Task,{band}\nCable,x,,\nSoak,,x,x"), "assumed-year")
