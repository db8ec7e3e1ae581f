"""Dates that are typed wrongly in a sheet. 1 March 2027 is a Monday."""

from datetime import date

import pytest

from tests.formats.plans.reading import errors, places, read, workbook
from tests.formats.plans.sheets import dates, said


def sheet(start, end, days="", more=""):
    return (
        "Task,Start,End,Days\nSolder,01/03/2027,05/03/2027,5\nInspect,08/03/2027,12/03/2027,5\n"
        f"Cable,{start},{end},{days}\nBoot,22/03/2027,26/03/2027,5\n{more}"
    )


@pytest.mark.parametrize(
    "row",
    [
        ("15/03/20227", "19/03/2027", 5),
        ("15/03/3037", "19/03/2027"),
        ("15/032027", "19/03/2027"),
        ("15/03/2027", "19/0/2027", 5),
        ("15/03/2027", "19/03/2026"),
        ("15/03/2028", "19/03/2027"),
        ("15/03/2027", "19/03/2028", 5),
        ("15/03/2027", "19/02/2027", 5),
        ("15 Mar 2027", "19 Mar 202", 5),
    ],
)
def test_the_rest_of_the_row_settles_a_mistyped_date(row):
    reading = read(sheet(*row))
    assert dates(reading) == dates(read(sheet("15/03/2027", "19/03/2027", 5)))
    assert str(reading.program.tasks[2].estimate) == "5d"
    assert reading.stored_dates["3"].start.year == 2027
    assert places(reading.diagnostics) == [(4, "mistyped-date")]
    assert " Mar 2027, which fits the row's other date" in said(reading, "mistyped-date")


@pytest.mark.parametrize(
    "row",
    [
        ("15/03/2027", "19/0/2027"),  # any month would do
        ("15/03/2027", "19/02/2027"),
        ("15/03/2027", "19/03/20227", 40),  # the length says otherwise
        ("15/03/20227", "19/03/20227", 5),
        ("15/03/2027", "soon 2027", 5),
    ],
)
def test_a_date_that_nothing_settles_is_refused(row):
    assert {found.line for found in errors(sheet(*row)) if found.severity == "error"} == {4}


def test_a_long_task_is_no_typo():
    reading = read(sheet("15/03/2027", "19/03/2028"))
    assert not places(reading.diagnostics)
    assert reading.stored_dates["3"].finish.year == 2028


def test_a_year_that_was_dragged_down_goes_by_its_weekday():
    reading = read(sheet("Mon 15/03/29", "Fri 19/03/29", 5), date_order="dmy")
    assert str(reading.stored_dates["3"].start) == "2027-03-15"
    assert places(reading.diagnostics) == [(4, "mistyped-date")] * 2


def test_a_row_years_from_the_rest_is_warned_of():
    reading = read(sheet("15/03/2027", "19/03/2027", 5, "Sample,17/01/2011,21/01/2011,5"))
    assert places(reading.diagnostics) == [(6, "stray-dates")]


def test_a_row_that_kept_last_years_number_is_warned_of():
    reading = read(sheet("15/03/2027", "19/03/2027", 5, "Ship,06/04/2026,10/04/2026,5"))
    assert places(reading.diagnostics) == [(6, "stray-dates")]


def test_an_actual_start_in_1900_is_not_used():
    reading = read(
        "Task,Start,Days,Actual start\nCable,2027-03-01,2,2027-03-01\nSoak,2027-03-08,2,1900-01-31"
    )
    assert (dates(reading)["Soak"], places(reading.diagnostics)) == ("8 Mar - 9 Mar", [(3, "mistyped-date")])


def test_formulas_that_were_all_saved_as_1970_give_no_dates():
    zero = "1970-01-01T02:00:00"
    reading = read(f"Task,Days,Start,End\nCable,2,{zero},{zero}\nSoak,3,{zero},{zero}")
    assert (str(reading.program.start), dates(reading)["Soak"]) == ("2027-03-01", "1 Mar - 3 Mar")
    assert places(reading.diagnostics) == [(1, "mistyped-date")] * 2


def test_one_swapped_date_at_the_end_of_long_tasks():
    rows = [["Draw", "15/09/2027", "21/09/2027"], ["Build", "29/09/2027", "19/11/2027"]]
    rows = [["Task", "Start", "End"], *rows, ["Ship", "26/11/2027", date(2027, 1, 12)]]
    assert dates(read(workbook(rows)))["Ship"] == "26 Nov - 1 Dec"
