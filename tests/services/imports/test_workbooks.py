"""One workbook in, and the same way out. 1 March 2027 is a Monday."""

import io
from dataclasses import replace
from datetime import UTC, date, datetime

import openpyxl
import pytest

from npi.formats.input_file import InputFile
from npi.formats.plans.joining import ImportOptions
from npi.formats.units import UnitEdit
from npi.gating.gates.actions import actions_of
from npi.model.diagnostics import InputError
from npi.services.bugs.imports import import_bugs
from npi.services.deliveries.updates import promise
from npi.services.imports.exports import export_program
from npi.services.imports.loading import load, load_file
from npi.services.imports.merging import apply_import, preview_import
from npi.services.imports.uploads import Upload
from npi.services.state.snapshots import load_snapshot
from npi.services.state.transaction import read_program, visible_programs
from npi.services.units.changes import edit_units
from tests.support.people import person, reading_of
from tests.support.workbooks import SIX_SHEETS, edited, workbook

PROGRAM = """
id: atlas
start: 2027-03-01
phases: [dvt]
axes: [hardware]
tpms: [tpm]
criteria:
  - {id: bugs, axis: hardware, phase: dvt, rule: {kind: open_bugs, severity: [P0, P1], max_age: 7d}}
"""


@pytest.fixture
def on(store):
    def on(day):
        return replace(person(store, "tpm"), clock=lambda: datetime(2027, 3, day, 12, tzinfo=UTC))

    load(on(1), reading_of(PROGRAM))
    return on


def upload(data, name="book.xlsx", **more):
    return Upload(InputFile.of_bytes(name, workbook(data) if isinstance(data, dict) else data), **more)


def held(context, program="atlas"):
    with read_program(context, program) as tx:
        return {
            "tasks": {t.id: (t.promised, sorted(e.predecessor for e in t.after)) for t in tx.program.tasks},
            "units": {u.serial: (u.node, u.versions) for u in tx.units.at(tx.moment).units.values()},
            "bugs": {b.id: (b.title, b.status, b.fix_by) for b in tx.bugs.at(tx.moment).bugs.values()},
            "risks": {r.id: (r.task, str(r.impact), r.owner) for r in tx.program.risks},
            "actions": [(each.terms.text, each.terms.open) for each in actions_of(tx.entries)],
        }


def entries(context):
    return len(load_snapshot(context, "atlas").entries)


def notes(preview):
    return "\n".join(
        map(str, (*preview.report.diagnostics, *(d for e in preview.lists for d in e.diagnostics)))
    )


ALL = {
    "tasks": {
        "1": (None, ["D-1"]),
        "2": (None, ["1", "D-2"]),
        "D-1": (date(2027, 3, 12), []),
        "D-2": (date(2027, 3, 5), []),
    },
    "units": {"SN-001": ("t01", (("bmc", "1.10"),)), "SN-002": ("t02", (("bmc", "1.10"),))},
    "bugs": {
        "HW-1": ("Retimer drops the link", "Open", date(2027, 4, 9)),
        "HW-2": ("=Label is crooked", "Closed", None),
    },
    "risks": {"R1": ("2", "15d", "board-lead")},
    "actions": [("Order spare fans", True)],
}


def test_six_sheets_are_previewed_and_imported_together(on):
    before = held(on(1))
    preview = preview_import(on(1), "atlas", upload(SIX_SHEETS))
    assert (held(on(1)), entries(on(1))) == (before, 1)
    assert load_snapshot(on(1), "atlas").assessment.evaluation.verdicts["bugs"].state == "missing"
    imported = apply_import(on(1), "atlas", upload(SIX_SHEETS), previewed=preview.revision).preview
    assert (imported.lists, imported.finish) == (preview.lists, preview.finish)
    assert preview.finish[1].date() == date(2027, 4, 2)  # the trays, and then 15 working days
    assert held(on(1)) == ALL
    assert load_snapshot(on(1), "atlas").assessment.forecast("dvt").date.date() == date(2027, 4, 9)
    assert "Read me" in notes(preview)
    count = entries(on(1))
    assert not apply_import(on(1), "atlas", upload(SIX_SHEETS)).revision.changed
    assert (held(on(1)), entries(on(1))) == (ALL, count)


def test_a_workbook_makes_a_program(on):
    assert len(load_file(on(1), upload(SIX_SHEETS), only_preview=True).preview.lists) == 5
    assert [each.id for each in visible_programs(on(1))] == ["atlas"]
    assert "No criterion counts bugs" in notes(load_file(on(1), upload(SIX_SHEETS)).preview)
    assert held(on(1), "book") == ALL


def test_bad_cells_are_named_by_sheet_and_row_and_nothing_is_stored(on):
    sheets = SIX_SHEETS | {
        "Sheet3": [*SIX_SHEETS["Sheet3"], ["1.23E+15", "t03", "1"]],
        "AIs": [*SIX_SHEETS["AIs"], [2, "Call the lab", "tpm", "31 February 2027"]],
    }
    with pytest.raises(InputError) as refusal:
        apply_import(on(1), "atlas", upload(sheets))
    places = [(each.file, each.line) for each in refusal.value.diagnostics[:-1]]
    assert places == [('book.xlsx, sheet "Sheet3"', 4), ('book.xlsx, sheet "AIs"', 3)]
    assert entries(on(1)) == 1
    apply_import(on(1), "atlas", upload(sheets, skipped_sheets=("Sheet3", "AIs")))
    assert held(on(1)) == ALL | {"units": {}, "actions": []}
    with pytest.raises(InputError, match=r'no sheet "Rsks".*Risks'):
        apply_import(on(1), "atlas", upload(sheets, skipped_sheets=("Rsks",)))


@pytest.mark.parametrize(
    ("title", "rows", "said"),
    [
        ("Bugs", [["ID", "Title", "Severity", "Status"]], "it has no rows"),
        ("Old bugs", SIX_SHEETS["Bug list"], "the sheet is hidden"),
        ("Risks", [["Risk", "Likelihood", "Impact"], ["Respin", "High", "Low"]], 'no column "task"'),
        ("BOM", [["Part", "Supplier", "Qty"], ["Fan", "fan-supplier", 8]], 'no column "Promised"'),
    ],
)
def test_a_list_that_cannot_count_is_named_and_the_plan_still_loads(on, title, rows, said):
    data = workbook({"Plan": [["id", "duration"], ["a", 1]], title: rows}, hidden=["Old bugs"])
    preview = apply_import(on(1), "atlas", upload(data)).preview
    assert said in notes(preview) and not preview.lists
    assert list(held(on(1))["tasks"]) == ["a"]
    assert load_snapshot(on(1), "atlas").assessment.evaluation.verdicts["bugs"].state == "missing"


def test_lists_name_tasks_as_their_own_workbook_does(on):
    apply_import(
        on(1), "atlas", upload({"Plan": [["id", "name", "duration"], [2, "Other", 1]]}, "other.xlsx")
    )
    parts = [["ID", "Part", "ETA", "Needed by"], [2, "Trays", date(2027, 3, 12), 2]]
    sheets = {"Plan": [["id", "duration"], [2, 5]], "Risks": SIX_SHEETS["Risks"], "Parts": parts}
    apply_import(on(1), "atlas", upload(sheets, how=ImportOptions(prefix="hw/")))
    found = held(on(1))
    assert found["risks"]["R1"][0] == "hw/2"
    assert (found["tasks"]["hw/2"][1], found["tasks"]["2"][1]) == (["trays"], [])


def test_a_workbook_may_hold_only_lists(on):
    sheets = {name: SIX_SHEETS[name] for name in ("Read me", "Bug list", "AIs")}
    assert "Read me" in notes(apply_import(on(1), "atlas", upload(sheets)).preview)
    assert held(on(1)) == ALL | {"tasks": {}, "units": {}, "risks": {}}


def test_an_export_loads_as_another_program(on):
    apply_import(on(1), "atlas", upload(SIX_SHEETS))
    data = export_program(on(1), "atlas", ".xlsx")
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert book.sheetnames == ["Plan", "Units", "Bugs", "Risks", "Deliveries", "Actions"]
    assert (book["Bugs"]["B3"].value, book["Bugs"]["B3"].data_type) == ("=Label is crooked", "s")
    load_file(on(1), upload(data, "copy.xlsx"))
    copy = held(on(1), "copy")
    assert copy | {"tasks": {name: copy["tasks"][name] for name in ALL["tasks"]}} == ALL


@pytest.mark.parametrize("suffix", [".csv", ".xml"])
def test_an_exported_row_of_a_bug_does_not_come_back_as_a_task(on, suffix):
    apply_import(on(1), "atlas", upload(SIX_SHEETS))
    apply_import(on(1), "atlas", upload(export_program(on(1), "atlas", suffix), f"atlas{suffix}"))
    assert held(on(1)) == ALL


def test_an_old_export_undoes_nothing_and_does_not_pass_for_a_fresh_list_of_bugs(on):
    apply_import(on(1), "atlas", upload(SIX_SHEETS))
    data = export_program(on(1), "atlas", ".xlsx")
    promise(on(2), "atlas", "D-1", date(2027, 3, 17), "The press is down")
    edit_units(on(2), "atlas", [UnitEdit(serial="SN-001", node="t09")])
    bugs = b"id,title,severity,status\nHW-1,Retimer drops the link,P1,Closed\n"
    import_bugs(on(2), "atlas", InputFile.of_bytes("bugs.csv", bugs))
    now, count = held(on(12)), entries(on(12))
    assert not apply_import(on(12), "atlas", upload(data)).revision.changed
    assert (held(on(12)), entries(on(12))) == (now, count)
    assert load_snapshot(on(12), "atlas").assessment.evaluation.verdicts["bugs"].state == "stale"

    changes = (
        ("Units", "SN-001", "bmc version", "1.11"),
        ("Deliveries", "D-1", "Quantity", 70),
        ("Plan", "D-2", "Promised", date(2027, 3, 15)),
        ("Risks", "R1", "owner", None),
        ("Bugs", "HW-2", "status", "Open"),
        ("Actions", "action-1", "state", "closed"),
    )
    apply_import(on(12), "atlas", upload(edited(data, *changes)))
    assert held(on(12)) == {
        "tasks": now["tasks"] | {"D-2": (date(2027, 3, 15), [])},
        "units": now["units"] | {"SN-001": ("t09", (("bmc", "1.11"),))},
        "bugs": now["bugs"] | {"HW-2": ("=Label is crooked", "Open", None)},
        "risks": {"R1": ("2", "15d", None)},
        "actions": [("Order spare fans", False)],
    }
    with read_program(on(12), "atlas") as tx:
        assert tx.units.at(tx.moment).units["SN-001"].since.day == 12


def test_a_cell_that_both_changed_and_a_deleted_row_are_named(on):
    apply_import(on(1), "atlas", upload(SIX_SHEETS))
    data = export_program(on(1), "atlas", ".xlsx")
    edit_units(on(2), "atlas", [UnitEdit(serial="SN-001", node="t09")])
    gone = [
        ("Risks", "R1", name, None)
        for name in ("name", "probability", "impact", "task", "owner", "state", "id")
    ]
    said = notes(
        apply_import(on(3), "atlas", upload(edited(data, ("Units", "SN-001", "node", "t05"), *gone))).preview
    )
    assert 'sheet "Units":2: warning: "node" has since been changed in npi too' in said
    assert "deleted from the export are kept: R1" in said


def test_the_commands_say_what_each_sheet_did(npi, write):
    path = write("book.xlsx", workbook(SIX_SHEETS))
    assert "nothing in book has changed" in npi("load", path, "--as", "tpm", "--preview").out
    loaded = npi("load", path, "--as", "tpm", "--skip-sheet", "AIs")
    assert 'Sheet "Long-lead parts" (deliveries): 2 added' in loaded.out and "AIs" not in loaded.out
    assert 'Sheet "AIs" (actions): 1 added' in npi("import", "book", path, "--as", "tpm").out


def test_with_nobody_to_answer_for_its_lists_the_plan_alone_is_loaded(npi, write):
    sheets = {"Plan": [["id", "duration"], ["a", 1]], "AIs": SIX_SHEETS["AIs"]}
    loaded = npi("load", write("book.xlsx", workbook(sheets)))
    assert loaded.code == 0 and "Name a TPM with --as" in loaded.err


@pytest.mark.parametrize("cell", [("Duration", "soon"), ("Predecessors", 2)], ids=["cell", "cycle"])
def test_a_fault_in_the_plan_names_its_sheet(on, cell):
    data = edited(workbook(SIX_SHEETS), ("Schedule", 1, *cell))
    with pytest.raises(InputError, match=r'^book\.xlsx, sheet "Schedule":2: '):
        preview_import(on(1), "atlas", upload(data))


def test_a_sheet_that_is_pointed_at_is_the_plan_whatever_its_name(on):
    sheets = {"Notes": [["Ask first"]], "Actions": [["Action", "Due"], ["Order fans", date(2027, 3, 19)]]}
    apply_import(on(1), "atlas", upload(sheets, how=ImportOptions(sheet="actions")))
    assert (list(held(on(1))["tasks"]), held(on(1))["actions"]) == (["1"], [])
