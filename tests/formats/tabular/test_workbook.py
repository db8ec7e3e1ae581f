import io
import zipfile
from datetime import datetime

import pytest

from npi.formats.tabular import workbook as limits
from tests.formats.plans.reading import errors, links, read, tasks, workbook

HEADER = ["id", "name", "duration", "predecessors"]


def rewritten(data, part, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return packed.getvalue()


def test_ids_keep_the_zeros_that_their_cells_show():
    rows = [HEADER, [402, "A", 1], [1.1, "B", 2.5, 402], [1.1, "C", 1, "1.10"]]
    reading = read(workbook(rows, formats={"A2": "0000", "A3": "0.00"}))
    assert links(reading) == {"1.10": ["0402"], "1.1": ["1.10"]}


def test_the_table_is_found_on_a_later_sheet_below_a_title():
    rows = [["Atlas plan"], [], [None, "ID", "Duration", "Start"], [None, "a", 2, datetime(2027, 4, 5)]]
    reading = read(workbook(rows, before=["Notes"]))
    assert str(reading.program.start) == "2027-04-05"
    assert reading.place_of("a") == ('plan.csv, sheet "Plan"', 4)
    assert "not Notes" in str(reading.diagnostics[0])


def test_a_percent_cell_is_what_it_shows():
    data = workbook([["id", "duration", "% complete"], ["a", 1, 0.25]], formats={"C2": "0%"})
    assert tasks(data)["a"].percent_complete == 25


def test_a_formula_that_was_saved_without_its_value_is_not_taken_for_a_blank():
    [error] = errors(workbook([HEADER, ["a", "A", 1], ["b", "B", 1, "=A2"]]))
    assert (error.line, "#NOT CALCULATED" in error.message) == (3, True)


def test_a_workbook_that_unpacks_too_far_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    data = rewritten(workbook([HEADER]), "xl/worksheets/sheet1.xml", lambda part: part + b" " * 2**21)
    assert errors(data)[0].code == "too-large"


def test_a_row_number_in_the_billions_does_not_hang(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    data = workbook([HEADER, ["a", "A", 1]])
    far = rewritten(
        data, "xl/worksheets/sheet1.xml", lambda part: part.replace(b'row r="2"', b'row r="9999999999"')
    )
    assert errors(far)[0].code == "too-large"


def test_an_entity_in_a_workbook_reaches_nothing(write):
    secret = write("secret.txt", "s3cret")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    data = workbook([HEADER, ["a", "A", 7]])
    part = "xl/worksheets/sheet1.xml"
    [error] = errors(rewritten(data, part, lambda xml: doctype + xml.replace(b">7<", b">&e;<")))
    assert error.code == "bad-workbook"
    assert "s3cret" not in str(error)


@pytest.mark.parametrize("damage", [lambda data: data[:500], lambda data: b"PK\x03\x04" + b"x" * 99])
def test_a_damaged_workbook_is_an_input_error(damage):
    assert errors(damage(workbook([HEADER])))[0].code == "bad-workbook"
