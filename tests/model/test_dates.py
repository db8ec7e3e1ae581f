from datetime import date, datetime

import pytest

from npi.model.dates import Dates, parse_moment


@pytest.mark.parametrize(
    "text",
    [
        "2027-06-25",
        "2027/06/25",
        "2027-6-25",
        "25 Jun 2027",
        "25-JUN-2027",
        "June 25, 2027",
        "25.06.2027",
        "6/25/2027",
        "25/06/27",
        "Fri 25 juin 2027",
        "2027-W25-5",
    ],
)
def test_a_spelling_with_one_meaning_is_read(text):
    assert parse_moment(text) == Dates([text]).parse(text) == date(2027, 6, 25)


def test_sept_is_september_in_an_option_as_in_a_table():
    assert parse_moment("1 Sept 2027") == Dates(()).parse("1 Sept 2027") == date(2027, 9, 1)


@pytest.mark.parametrize("text", ["2027-06-25T08:30", "2027-06-25 8:30", "25 Jun 2027, 08:30:00"])
def test_a_time_is_kept(text):
    assert parse_moment(text) == datetime(2027, 6, 25, 8, 30)


def test_ambiguous_day_and_month_are_named_with_both_readings():
    with pytest.raises(ValueError, match=r"day and month are ambiguous\. Write 2027-01-06 or 2027-06-01"):
        parse_moment("01/06/2027")
    assert parse_moment("06/06/2027") == date(2027, 6, 6)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "2027-02-30",
        "2027-13-01",
        "46450",
        "1 Mar 27 10am",
        "1 Mar 2027 10:00 PST",
        "2027-06-25 25:00",
        "0027-03-01",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"is not a date|outside the years"):
        parse_moment(text)


@pytest.mark.parametrize(
    ("serial", "clock"),
    [("46450.3333", (8, 0, 0)), ("46450.33333", (8, 0, 0)), ("46450,41713", (10, 0, 40))],
)
def test_a_serial_keeps_its_seconds_if_it_has_the_decimals_for_them(serial, clock):
    assert Dates([serial]).parse(serial) == datetime(2027, 3, 4, *clock)
