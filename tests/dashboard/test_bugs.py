"""The Bugs tab, and the bugs on other pages."""

from datetime import date, timedelta

import pytest

from npi.formats.input_file import InputFile
from npi.services.bugs.edits import BugEdit, edit_bug
from npi.services.bugs.imports import import_bugs
from tests.dashboard.reading import field, plain, press, text_of
from tests.support.people import load_program, person

PROGRAM = f"""
id: p
start: {date.today()}
phases: [dvt]
axes: [{{id: hardware, owners: [hardware-owner]}}]
tpms: [tpm]
viewers: [lead]
criteria: [dvt-bugs-closed]
"""
HEADER = "id,title,severity,status,owner,serials,url\n"
ROW = "HW-1,<b>Hangs</b>,P1,Open,lead,SN-17,javascript:alert(1)\n"


@pytest.fixture
def take(demo):
    load_program(demo.store, PROGRAM)
    return lambda rows: import_bugs(
        person(demo.store, "tpm"), "p", InputFile.of_bytes("bugs.csv", (HEADER + rows).encode())
    )


def test_a_file_is_previewed_and_imported_and_its_vanished_bugs_are_settled(open_page, take):
    take(ROW)
    app = open_page("bugs-and-risks", program="p", view="import-bugs")
    app.file_uploader[0].set_value(("bugs.csv", HEADER.encode(), "text/csv")).run()
    assert "Not stored yet. bugs.csv: 1 bug vanished" in plain(app.info[0])
    assert "1 bug vanished" in plain(press(app, "Import it").success[0])
    app = open_page("bugs-and-risks", program="p", bugs="vanished")
    field(app, "Why it no longer applies").set_value("Deleted")
    assert "Signers will be told" in plain(press(app, "Settle").success[0])


def test_its_owner_gives_a_bug_a_date(open_page, take):
    take(ROW)
    app = open_page("bugs-and-risks", program="p", bug="HW-1", **{"as": "lead"})
    assert not any("javascript:alert" in each.proto.body for each in app.get("html"))
    app.date_input[0].set_value(date.today() + timedelta(days=9))
    field(app, "Why, in a sentence").set_value("A part is late")
    assert "HW-1 will be fixed by" in plain(press(app, "Save the bug").success[0])


def test_a_unit_and_a_criterion_list_their_bugs_and_one_is_waived(open_page, take):
    take(ROW)
    assert "HW-1 <b>Hangs</b>" in text_of(open_page("fleet", program="p", view="unit", unit="sn-17"))
    app = open_page("criteria", program="p", criterion="dvt-bugs-closed")
    assert "HW-1 <b>Hangs</b>" in text_of(app)
    app.multiselect[0].set_value(["HW-1"])
    field(app, "Why it can be waived").set_value("Rare")
    assert "it covers the bug HW-1" in plain(press(app, "Ask").success[0])


def test_restating_is_offered_only_until_a_bugs_date_sets_the_rework(open_page, take, demo):
    def offered():
        app = open_page("criteria", program="p", criterion="dvt-bugs-closed", **{"as": "hardware-owner"})
        return "Restate the rework" in [each.proto.popover.label for each in app.get("popover")]

    take(ROW)
    assert offered()
    edit_bug(
        person(demo.store, "lead"), "p", "HW-1", BugEdit(fix_by=date.today() + timedelta(days=9)), "Late"
    )
    assert not offered()
