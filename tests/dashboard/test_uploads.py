"""Uploading results, in a real browser."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from npi.formats.input_file import InputFile
from npi.services.evidence.previews import preview_files
from tests.dashboard.driving import Person
from tests.gating.lab import Lab
from tests.support.browser import sign_in
from tests.support.workbooks import SIX_SHEETS, workbook

REPORT = "time,check,status,device\n{},diag,pass,0\n"
PROGRAM = """
id: atlas
start: 2020-01-06
tpms: [tpm]
nodes: "n[01-03]"
criteria: [{id: diag, phase: dvt, rule: {kind: all_pass, check: diag}}]
"""


@pytest.mark.parametrize(
    ("roster", "name", "node"),
    [
        ("n[1-12]", "dcgm_N12_2027-03-08.csv", "n12"),
        ("n[1-12]", "n1-to-n2.csv", ""),
        ("n[1-12]", "n13.csv", ""),
        ("gpu-1,gpu-1-b", "diag-gpu-1-b.csv", "gpu-1-b"),
        ("n1.pilot.example,n1.prod.example", "n1.csv", ""),
        ("n1.pilot.example,n1.prod.example", "n1.prod.example.csv", "n1.prod.example"),
        (None, "diag-t17.csv", "t17"),
    ],
)
def test_a_node_is_taken_from_a_name_that_holds_exactly_one(store, roster, name, node):
    lab = Lab(store, {"kind": "all_pass", "check": "diag"}, roster)
    source = InputFile.of_bytes(name, REPORT.format("2027-03-08").encode())
    [preview] = preview_files(lab.context, lab.id, [source])
    assert (preview.needs_node, preview.named_node) == (True, node)


def test_many_nodes_reports_go_in_at_once_and_the_form_empties(start_server, page, store, npi, write):
    npi("load", write("atlas.yaml", PROGRAM))
    server, report = (
        start_server("serve"),
        REPORT.format((datetime.now(UTC) - timedelta(hours=1)).isoformat()),
    )
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    tpm.open("criteria?program=atlas&view=upload-results")
    files = [write(name, report) for name in ("diag-n01.csv", "n02_diag.csv", "third.csv")]
    tpm.main.locator("input[type=file]").set_input_files(files)
    tpm.sees("Say which node this is from: third.csv")
    expect(tpm.main.get_by_role("textbox").nth(1)).to_have_value("n02")
    expect(tpm.main.get_by_role("button", name="Add the results")).to_be_disabled()
    tpm.main.get_by_role("textbox").nth(2).fill("n03")
    page.keyboard.press("Enter")
    tpm.settle()
    tpm.press("Add the results")
    tpm.sees(re.compile(r"\(n03\): 1 added"))
    expect(tpm.main.get_by_role("button", name="Add the results")).to_be_disabled()
    expect(tpm.main).not_to_contain_text("Node of")
    assert npi("status", "atlas", "--json").json["criteria"][0]["state"] == "met"


def test_a_workbook_with_a_bad_sheet_goes_in_without_it(start_server, page, store, npi, write):
    npi("load", write("atlas.yaml", PROGRAM.replace("tpms:", "phases: [dvt]\ntpms:")))
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    tpm.open("set-up?program=atlas&view=import")
    tpm.upload(write("book.xlsx", workbook(SIX_SHEETS | {"AIs": [["Action", "Due"], ["Call", "soon"]]})))
    tpm.sees(re.compile(r'sheet "AIs":.?2: In "Due"'))
    tpm.choose("Sheets to leave out", "AIs")
    tpm.sees("notes on these sheets")
    assert npi("bugs", "list", "atlas", "--json").json == []
    tpm.press("Import it")
    tpm.sees("Saved")
    assert [bug["id"] for bug in npi("bugs", "list", "atlas", "--json").json] == ["HW-1", "HW-2"]


def test_a_sheet_is_pointed_at_once_and_not_asked_about_again(start_server, page, store, npi, write):
    npi("load", write("atlas.yaml", PROGRAM.replace("2020-01-06", "2037-03-02")))
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    rows = [
        ["Lab work", "Draft", "Private"],
        ["What", "Size"],
        ["Cable", 4],
        ["Ask the lab", "later"],
        ["Soak", 6],
    ]
    tpm.open("set-up?program=atlas&view=import")
    tpm.upload(write("lab.xlsx", workbook({"Lab": rows})))
    tpm.sees("Point at the header and the columns")
    tpm.choose("Header", "2: What")
    tpm.choose("Name", "What")
    tpm.choose(re.compile("Duration"), "Size")
    tpm.choose("A duration of 1 is", "Four hours")
    tpm.press("Skip the 1 row with a fault")
    tpm.sees("Read 2 tasks")
    expect(tpm.main.locator("canvas td", has_text="4 Mar 2037")).to_be_attached()
    tpm.press("Import it")
    tpm.sees("Saved as revision 2")
    tpm.upload(write("lab v2.xlsx", workbook({"Lab": [["New title"], *rows, ["Ship", 2]]})))
    tpm.sees("Read 3 tasks")
    tpm.sees("1 change.")


def test_next_weeks_forecast_moves_a_milestone_and_leaves_its_baseline(start_server, page, store, npi, write):
    npi("load", write("atlas.yaml", PROGRAM.replace("2020-01-06", "2037-03-02")))
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    plan = "Milestone,POR,Forecast,Slip (wks)\nEVT exit,2037-05-22,2037-06-05,2\nDVT exit,2037-08-14,{},\n"
    tpm.open("set-up?program=atlas&view=import")
    tpm.upload(write("odm.csv", plan.format("")))
    tpm.sees("Read 2 tasks")
    tpm.press("Import it")
    tpm.sees("Saved as revision 2")
    tpm.upload(write("odm week 2.csv", plan.format("2037-08-28")))
    tpm.sees("1 change.")
    expect(tpm.main.locator("canvas td", has_text="28 Aug 2037").first).to_be_attached()


def test_a_list_with_no_header_is_imported_whole(start_server, page, store, npi, write):
    npi("load", write("atlas.yaml", PROGRAM.replace("2020-01-06", "2037-03-02")))
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm = Person(page, server.url)
    tpm.open("set-up?program=atlas&view=import")
    tpm.upload(write("lab.csv", "Cable,2037-03-02,2037-03-03\nSoak,2037-03-04,2037-03-06\n"))
    tpm.sees("Read 2 tasks")
    tpm.press("Import it")
    tpm.sees("Saved as revision 2")
