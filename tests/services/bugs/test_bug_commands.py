"""Bugs through the commands: import, waiver, packs, audit and backup."""

import sqlite3

import pytest
from openpyxl import load_workbook

from tests.reports.reading_back import ENDINGS, text_of

PROGRAM = """
id: atlas
start: 2027-03-01
phases: [dvt]
axes: [hardware]
tpms: [tpm]
product_groups: [{id: ads, signers: ads-lead}]
criteria: [dvt-bugs-closed]
"""
HEADER = "id,title,severity,status,fix_by\n"
ROWS = "HW-1,=Tray hangs,Critical,Open,2027-04-05\nHW-2,Fan noise,Low,Done,\n"


@pytest.fixture
def take(npi, write, clock):
    npi("load", write("atlas.yaml", PROGRAM))

    def take(rows, *options, name="bugs.csv"):
        return npi("bugs", "import", "atlas", write(name, HEADER + rows), "--as", "tpm", *options)

    return take


def listed(npi, *keys):
    return [tuple(each[key] for key in keys) for each in npi("bugs", "list", "atlas", "--json").json]


def state(npi, *options):
    return npi("status", "atlas", "--json", *options).json["criteria"][0]["state"]


def test_a_file_fails_the_gate_until_its_bug_is_waived_and_grows_stale(take, npi):
    assert take(ROWS, "--dry-run", "--json").json["changed"] == 2
    assert state(npi) == "missing"
    take(ROWS)
    assert listed(npi, "id", "severity", "open") == [("HW-1", "P1", True), ("HW-2", "P3", False)]
    assert npi("status", "atlas", "--json").json["gates"][0]["forecast"] == "2027-04-05T17:00:00"
    assert "bug:HW-1 > criterion:dvt-bugs-closed" in npi("why", "atlas", "gate:dvt").out
    assert "fix is due on Mon 5 Apr 2027" in npi("why", "atlas", "bug:HW-1").out
    terms = ("--bugs", "HW-1", "--until", "2027-06-01", "--reason", "Rare", "--as", "tpm")
    assert "it covers the bug HW-1" in npi("waive", "atlas", "dvt-bugs-closed", *terms).out
    npi("confirm", "atlas", 3, "--as", "ads-lead")
    assert (state(npi), state(npi, "--as-of", "2027-03-16")) == ("waived", "stale")
    assert npi("status", "atlas", "--json").json["waivers"][0]["bugs"] == ["HW-1"]


def test_an_export_under_a_new_name_continues_its_list_and_another_list_stays_apart(take, npi):
    take(ROWS + "HW-3,Leak,P0,Open,\n")
    take("SW-1,Crash,P2,Open,\n", name="software.csv")
    assert take(ROWS, "--json", name="bugs (1).csv").json["origin"] == "bugs.csv"
    assert [name for name, vanished in listed(npi, "id", "vanished") if vanished] == ["HW-3"]
    settled = npi("bugs", "edit", "atlas", "HW-3", "--settle", "--reason", "Deleted", "--as", "tpm")
    assert "Signers will be told: settled HW-3" in settled.out


def test_every_format_of_the_pack_lists_the_open_bugs(take, npi, tmp_path):
    take(ROWS)
    for ending in ENDINGS:
        assert npi("report", "atlas", "dvt", "-o", pack := tmp_path / f"pack{ending}").code == 0
        assert "=Tray hangs Blocks DVT" in text_of(ending, pack.read_bytes())
    cells = [cell for row in load_workbook(tmp_path / "pack.xlsx")["Open bugs"] for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=Tray hangs"] == ["s"]


def test_a_backup_keeps_the_bugs_and_the_audit_finds_an_altered_one(take, npi, tmp_path, monkeypatch):
    take(ROWS)
    take(ROWS)
    assert npi("backup", tmp_path / "backup.gz").code == 0
    monkeypatch.setenv("NPI_DATABASE_URL", f"sqlite:///{tmp_path / 'new.db'}")
    assert npi("restore", tmp_path / "backup.gz").code == 0
    assert (listed(npi, "id"), npi("audit", "atlas").code) == ([("HW-1",), ("HW-2",)], 0)
    with sqlite3.connect(tmp_path / "new.db") as database:
        database.execute("UPDATE bug_rows SET document = replace(document, 'Open', 'Done')")
    database.close()
    audited = npi("audit", "atlas")
    assert audited.code == 1
    assert "The change of bugs, stored by entry 2, was altered" in audited.out + audited.err
