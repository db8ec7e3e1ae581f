from datetime import date, datetime

import pytest

from npi.formats.plans.table.cells import guarded, unguarded
from npi.formats.tabular.numbers import Numbers
from npi.model.dates import AmbiguousDateError, Dates


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-04",
        "2027/3/4",
        "20270304",
        "4.3.2027",
        "04.03.27",
        "4 Mar 2027",
        "March 4, 2027",
        "04/Mar/27",
        "4. März 2027",
        "4 de marzo de 2027",
        "Thu 3/4/27",
        "Thu 04/03/27",
        "2027年3月4日",
        "2027. 3. 4.",
        "46450",
    ],
)
def test_a_date_with_one_meaning_needs_no_help(text):
    assert Dates([text]).parse(text) == date(2027, 3, 4)


@pytest.mark.parametrize(
    ("time", "hour"),
    [
        ("5:00 PM", 17),
        ("5:00 CH", 17),
        ("8:00 SA", 8),
        ("12:00 AM", 0),
        ("12:00 p. m.", 12),
        ("오후 5:00", 17),
    ],
)
def test_local_words_for_am_and_pm_are_known(time, hour):
    assert Dates([]).parse(f"04 March 2027 {time}") == datetime(2027, 3, 4, hour)


@pytest.mark.parametrize(("other", "month"), [("15/03/2027", 4), ("03/15/2027", 3)])
def test_another_date_in_the_table_settles_day_and_month(other, month):
    assert Dates(["03/04/2027", other]).parse("03/04/2027").month == month


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDateError, match="4 Mar 2027 or 3 Apr 2027"):
        Dates(["03/04/2027", "05/05/2027"]).parse("03/04/2027")
    assert Dates([], "mdy").parse("03/04/2027") == date(2027, 3, 4)


def test_two_digit_years_are_those_that_stay_close_together():
    cells = ["15-05-11 08:00", "02-06-11 17:00", "28-06-11 17:00"]
    assert Dates(cells).parse(cells[0]) == datetime(2011, 5, 15, 8)


def test_a_date_against_the_order_of_the_others_is_an_error():
    with pytest.raises(ValueError, match="not in the order of the other dates"):
        Dates(["13/01/2027", "14/01/2027", "01/15/2027"]).parse("01/15/2027")


@pytest.mark.parametrize("text", ["soon", "4 March", "2027-02-30", "1/2/3/4", "4 Mar 2027 25:00", "12"])
def test_what_is_no_date_is_an_error(text):
    with pytest.raises(ValueError, match="is not a date"):
        Dates([text]).parse(text)


@pytest.mark.parametrize("text", ["1234.5", "1,234.5", "1.234,5", "1\xa0234,5", "1234,5", "1.2345e3"])
def test_a_number_with_one_meaning_needs_no_help(text):
    assert Numbers([text]).parse(text) == 1234.5


def test_the_column_settles_whether_a_comma_marks_thousands():
    assert Numbers(["1,200", "2,5"]).parse("1,200") == 1.2
    assert Numbers(["1,200", "2.5"]).parse("1,200") == 1200
    with pytest.raises(ValueError, match=r"could be 1200 or 1\.2"):
        Numbers(["1,200", "3"]).parse("1,200")


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "1,2,3", ""])
def test_what_is_no_finite_number_is_an_error(text):
    with pytest.raises(ValueError, match="is not a number"):
        Numbers([text]).parse(text)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "'=quoted", "'tis", "plain"])
def test_guarded_text_is_no_formula_and_comes_back_as_it_was(text):
    assert guarded(text)[0] not in "=+-@"
    assert unguarded(guarded(text)) == text
