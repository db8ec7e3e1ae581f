"""Importing a team's sheet, and what the ledger and the past make of it."""

import json
import sqlite3

import pytest
from openpyxl import Workbook

from npi.model.diagnostics import InputError
from npi.services.auth.accounts import operator_context
from npi.services.plans.program_edits import edit_program
from npi.services.state.snapshots import load_snapshot
from tests.formats.evidence.tool_samples import SMI_CSV, SMI_QUERY
from tests.support.people import ATLAS, person

SHEET = "serial,node,from,bmc\nSN-017,n01,2027-01-04,1.10\n"
SWAP = "serial,node,from\nSN-073,n01,2027-02-10\n"
PASS = '{"time": "2027-02-01T10:00:00Z", "check": "xid errors", "status": "pass", "node": "n01"}'


@pytest.fixture
def take(npi, write, clock):
    npi("load", write("atlas.yaml", ATLAS))
    return lambda sheet, user="tpm": npi("units", "import", "atlas", write("units.csv", sheet), "--as", user)


def listed(npi, *keys):
    return [tuple(each[key] for key in keys) for each in npi("units", "list", "atlas", "--json").json]


def state(npi, *options):
    return npi("status", "atlas", "--json", *options).json["criteria"][0]["state"]


def test_a_teams_workbook_is_read_and_its_other_columns_are_named(take, npi, tmp_path):
    book = Workbook()
    for row in (
        ("DVT trays",),
        ("Rack", "S/N", "Host name", "Status", "BMC FW version", "BMC IP", "Owner"),
        ("r1", 17, "n01", "Active", 1.1, "192.0.2.1", "lab"),
        (None, "0018", None, "RMA", "0.9"),
        ("Total", None, 2),
    ):
        book.active.append(row)
    book.active["B3"].number_format, book.active["E3"].number_format = "0000", "0.00"
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "trays.xlsx")
    run = npi("units", "import", "atlas", tmp_path / "trays.xlsx", "--as", "hardware-owner")
    assert 'Left out: "BMC IP", "Owner"' in run.err
    assert "no serial are left out: line 5" in run.err
    assert listed(npi, "serial", "node", "state", "rack", "versions") == [
        ("0017", "n01", "in service", "r1", {"bmc": "1.10"}),
        ("0018", None, "repair", "r1", {"bmc": "0.9"}),
    ]
    assert "0 rows added" in take("Serial No.;Hostname\n17.0;N01\n```\n").out


def test_an_old_sheet_adds_nothing_and_undoes_no_swap(take, npi):
    first = "serial,node\nSN-017,n01\n"
    take(first)
    assert "SN-073 replaces SN-017 at n01" in take("serial,node\nSN-073,n01\n").out
    assert "0 rows added" in take(first).out
    assert listed(npi, "serial", "node", "state") == [
        ("SN-017", None, "swapped out"),
        ("SN-073", "n01", "in service"),
    ]


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("serial,node\nA,n01\nB,N01\n", "units.csv:3: B and A (line 2) are both at n01"),
        ("serial,node\nA,n01\na,n02\n", "units.csv:3: A is also in line 2"),
        ("serial,node\n1.23457E+15,n01\n", "has rounded the serial"),
        ("serial,node\nA,n[01-02]\n", "is not one hostname"),
        ("serial,from\nA,03/04/2027\n", "units.csv:2"),
        ("serial,bmc\nA,#REF!\n", "a spreadsheet's error"),
        ("node\nn01\n", "no column of serial numbers"),
    ],
)
def test_a_bad_sheet_is_refused_whole(take, npi, sheet, words):
    run = take(sheet)
    assert (run.code, listed(npi)) == (2, [])
    assert words in run.err


def test_the_past_sees_a_row_from_its_date_and_a_frozen_review_does_not(take, npi, write, store, clock):

    take(SHEET)
    npi("evidence", "add", "atlas", write("r.jsonl", PASS))
    context = operator_context(store, None)
    frozen = load_snapshot(context, "atlas").watermark
    clock.shift(60)
    take(SWAP)
    assert [state(npi, "--as-of", day) for day in ("2027-02-09", "2027-02-10")] == ["met", "missing"]
    assert load_snapshot(context, "atlas", frozen).assessment.evaluation.verdicts["xid-clean"].state == "met"


@pytest.mark.parametrize(
    ("sheet", "signoff"),
    [(SWAP, "stale"), ("serial,bmc\nSN-017,1.1\n", "stale"), ("serial,rack\nSN-017,r9\n", "approved")],
)
def test_an_approval_goes_stale_with_the_units_that_it_rests_on(take, npi, write, sheet, signoff):
    take(SHEET)
    npi("evidence", "add", "atlas", write("r.jsonl", PASS))
    assert npi("approve", "atlas", "dvt", "--group", "ads", "--as", "ads-lead").code == 0
    take(sheet)
    assert npi("status", "atlas", "--json").json["gates"][0]["groups"][0]["state"] == signoff


def test_the_audit_names_rows_that_were_altered(take, npi, tmp_path):
    take(SHEET)
    assert npi("audit", "atlas").code == 0
    database = sqlite3.connect(tmp_path / "npi.db")
    with database:
        database.execute("UPDATE unit_rows SET document = replace(document, 'n01', 'n02')")
    database.close()
    run = npi("audit", "atlas")
    assert (run.code, "The change of units, stored by entry 2, was altered" in run.out + run.err) == (1, True)


@pytest.mark.parametrize(
    ("dut", "expected"),
    [
        ({"name": "bench", "metadata": {"serial_number": "SN-017"}}, "met"),
        ({"name": "bench", "platformInfos": [{"info": "Serial Number: SN-017"}]}, "met"),
        ({"dutInfoId": "SN-017"}, "met"),
        ({"name": "bench", "hardwareInfos": [{"hardwareInfoId": "0", "serialNumber": "SN-017"}]}, "missing"),
    ],
)
def test_ocp_gives_the_units_serial_and_not_a_parts(npi, write, clock, dut, expected):
    npi("load", write("atlas.yaml", ATLAS.replace("xid errors", "ocp leak")))
    npi("units", "import", "atlas", write("units.csv", SHEET), "--as", "tpm")
    artifacts = (
        {"testRunStart": {"name": "leak", "dutInfo": dut}},
        {"testRunEnd": {"status": "COMPLETE", "result": "PASS"}},
    )
    lines = (json.dumps({"testRunArtifact": each, "timestamp": "2027-02-01T10:00:00Z"}) for each in artifacts)
    npi("evidence", "add", "atlas", write("ocp.jsonl", "\n".join(lines)))
    assert state(npi) == expected


def test_a_gpu_report_gives_the_unit_at_its_node_serials_and_versions(take, npi, write):
    def give(name, text):
        return npi("units", "import", "atlas", write(name, text), "--as", "tpm")

    assert "Import the sheet of units first" in give("n01.csv", SMI_CSV).err
    take(SHEET)
    assert "cut off" in give("n01.txt", SMI_QUERY[:-300]).err
    assert give("smi-n01.txt", SMI_QUERY).code == 0
    versions = {"bmc": "1.10", "driver": "570.10", "vbios": "96.00.01"}
    assert listed(npi, "serial", "versions") == [
        ("SN-017", versions | {"gpu_serials": "1650000000001 1650000000002"})
    ]
    swapped = SMI_CSV.replace("0002", "0009").replace("10:00", "11:00")
    assert give("all.txt", "".join(f"n01: {line}\n" for line in swapped.splitlines())).code == 0
    assert listed(npi, "versions") == [(versions | {"gpu_serials": "1650000000001 1650000000009"},)]


def test_a_criterion_depends_on_a_component_that_only_units_name(take, npi, write, store):
    take("serial,node,from,bmc,bios\nSN-017,n01,2027-01-04,1.10,7\n")
    criterion = {"id": "xid", "phase": "dvt", "rule": {"kind": "all_pass", "check": "xid errors"}}

    def depend_on(name):
        edit_program(person(store, "tpm"), "atlas", 1, {"criteria": [criterion | {"depends_on": name}]})

    with pytest.raises(InputError, match='Did you mean "bmc"'):
        depend_on("BMC")
    depend_on("bmc")
    npi("evidence", "add", "atlas", write("pass.jsonl", PASS))
    take("serial,from,bios\nSN-017,2027-02-10,8\n")
    assert state(npi) == "met"
    take("serial,from,bmc\nSN-017,2027-02-11,1.11\n")
    assert state(npi) == "stale"
    exported = write("exported.yaml", "")
    assert npi("export", "atlas", "-o", exported).code == npi("schedule", exported).code == 0
