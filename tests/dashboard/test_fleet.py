"""The Fleet page, without a browser and in Chromium."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from openpyxl import Workbook

from npi.dashboard.charts.fleet import racks_of
from npi.gating.selection.placement import Placement
from npi.gating.verdicts.node_states import NodeState
from npi.model.fleet import Fleet
from tests.dashboard.driving import Person
from tests.support.browser import sign_in
from tests.support.people import load_program

PROGRAM = """
id: atlas
start: 2026-01-05
phases: [dvt]
tpms: [tpm]
viewers: [viewer]
criteria:
  - {id: leak, name: Leak test, phase: dvt, rule: {kind: all_pass, check: leak}}
"""


def test_a_swapped_tray_must_be_tested_again(start_server, store, page, npi, write, tmp_path):
    load_program(store, PROGRAM)
    server = start_server("serve")
    sign_in(page, server, store, "tpm")
    tpm, book = Person(page, server.url), Workbook()
    for row in (("Atlas trays",), (), ("Serial No.", "Hostname", "Config", "Rack", "Slot", "BMC")):
        book.active.append(row)
    for n in range(36):
        book.active.append(
            (f"SN-{n + 1:03}", f"t{n + 1:02}", "AB"[n % 2], f"r{n // 18 + 1}", n % 18 + 1, "1.10")
        )
    book.save(tmp_path / "trays.xlsx")

    def upload(name, *rows):
        now = datetime.now(UTC)
        lines = (f"{now - timedelta(hours=hours)},leak,{status},{node}" for hours, status, node in rows)
        tpm.go("Criteria", "Upload results")
        tpm.upload(write(name, "\n".join(["time,check,status,node", *lines])))
        tpm.press("Add the results")
        tpm.sees(f"{name}: ")

    def racks_show(text, screenshot):
        tpm.go("Fleet", "Racks")
        tpm.sees(text)
        page.screenshot(path=tmp_path / f"{screenshot}.png")

    tpm.open("fleet?view=import")
    tpm.upload(tmp_path / "trays.xlsx")
    tpm.press("Import it")
    tpm.sees("36 rows added")
    upload("first.csv", (2, "fail", "t03"), (1, "pass", "t[01-36]"))
    racks_show("Passing (36)", "met")

    tpm.view("Edit")
    tpm.type("At node", "t17")
    tpm.type("Serial of the new unit", "SN-073")
    tpm.press("Put it in")
    tpm.sees("SN-073 replaces SN-017 at t17")
    page.screenshot(path=tmp_path / "edit.png")
    racks_show("Silent (1)", "swapped")
    tpm.sees("1 node has no result (t17)")

    page.locator(".scatterlayer .trace").first.locator(".point").click(force=True)
    tpm.sees("SN-073 at t17")
    tpm.sees("No result has come for it")

    upload("second.csv", (0, "pass", "t17"))
    racks_show("Passing (36)", "retested")
    assert npi("status", "atlas", "--json").json["criteria"][0]["state"] == "met"
    tpm.view("Build matrix")
    tpm.sees("94.4%")
    tpm.sees("Units that failed it")
    page.screenshot(path=tmp_path / "matrix.png")
    tpm.open("fleet?view=unit&unit=SN-017")
    tpm.sees("swapped out")
    page.screenshot(path=tmp_path / "unit.png")


@pytest.mark.parametrize("program", ["kestrel", "osprey"])
@pytest.mark.parametrize("view", ["racks", "unit", "build-matrix", "all-units", "edit", "import"])
def test_each_view_opens_with_a_table_and_without(open_page, program, view):
    app = open_page("fleet", program=program, view=view, unit="k23")
    assert not app.error
    assert not app.toast


def test_only_those_who_may_change_units_are_offered_it(open_page):
    app = open_page("fleet", program="kestrel", **{"as": "genai-lead"})
    assert app.get("button_group")[0].options == ["Racks", "Unit", "Build matrix", "All units"]


def test_a_racks_versions_are_changed_at_once(open_page, npi):
    app = open_page("fleet", program="kestrel", view="edit")
    fields = {each.label: each for each in app.text_input}
    fields["Serials, nodes or racks"].set_value("r1, k64")
    fields["Versions"].set_value("bmc=9.10")
    next(each for each in app.button if each.label == "Save the change").click().run()
    units = json.loads(npi("units", "list", "kestrel", "--json").out)
    assert sum(each["versions"].get("bmc") == "9.10" for each in units) == 17


@pytest.mark.parametrize(
    ("names", "racks"),
    [
        (["r10n2", "r2n10", "r2n9", "r10n1"], {"r2": ["r2n9", "r2n10"], "r10": ["r10n1", "r10n2"]}),
        (["n10", "n9"], {"n9 to n10": ["n9", "n10"]}),
    ],
)
def test_hostnames_alone_give_racks(names, racks):
    found = racks_of(Placement.of(Fleet()), (NodeState(name, "pass") for name in names))
    assert {rack: [slot.name for slot in slots] for rack, slots in found.items()} == racks
