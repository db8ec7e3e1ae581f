"""`npi load` of a program that is already stored."""

import pytest

from npi.services.imports.loading import load
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program
from tests.formats.plans.reading import project, read, xml_task

ATLAS = """
id: atlas
start: 2027-03-01
phases: [evt, dvt, pvt]
exited: [evt]
tpms: [tpm]
product_groups:
  - {id: ads, signers: [ads-lead]}
tasks:
  - {id: rack, phase: dvt, estimate: 5d}
  - {id: soak, phase: pvt, estimate: 3d, after: [rack]}
criteria:
  - {id: xid, phase: dvt, rule: {kind: all_pass, check: xid errors}}
  - {id: ecc, phase: pvt, rule: {kind: all_pass, check: ecc}}
"""


def without(text, word):
    return "\n".join(line for line in text.splitlines() if word not in line)


@pytest.fixture
def reload(npi, write):
    assert npi("load", write("atlas.yaml", ATLAS)).code == 0
    return lambda text, *options: npi("load", write("atlas.yaml", text), "--as", "tpm", *options)


def test_the_same_file_again_changes_nothing_and_keeps_the_tools_edits(reload, tool):
    tool.edit("rack", owner="hw-lead")
    tool.edit("extra", "add", estimate="1d")
    assert "unchanged at revision 3" in reload(ATLAS).out


def test_with_no_edits_in_the_tool_the_program_becomes_the_file(reload, tool):
    edited = (
        without(ATLAS, "id: ecc").replace("2027-03-01", "2027-04-05").replace("dvt, pvt]", "dvt, pilot, pvt]")
    )
    edited = edited.replace("tasks:", "supplier_ga: 2027-06-01\ntasks:\n  - {id: order, estimate: 1d}")
    run = reload(edited)
    assert "- criteria.ecc:" in run.out
    assert tool.program.model_dump() == read(edited).program.model_dump()
    reload(ATLAS, "--retire", "order")
    assert tool.program.model_dump() == read(ATLAS).program.model_dump()


def test_a_removed_task_is_plainly_proposed(reload, tool):
    run = reload(without(ATLAS, "id: soak"))
    assert (run.code, "--retire" in run.out, "soak" in tool.tasks) == (0, True, True)


def test_a_missing_task_that_needs_a_removed_phase_says_to_retire_it(reload):
    run = reload(without(without(ATLAS, "id: soak"), "id: ecc").replace(", pvt]", "]"))
    assert (run.code, "--retire soak" in run.err) == (2, True)


def test_a_change_that_a_guard_holds_says_so_and_is_still_a_change_next_time(reload, tool):
    for _ in range(2):
        run = reload(ATLAS.replace("ads-lead", "tpm"))
        assert (run.code, "only proposed" in run.err, tool.revision) == (1, True, 1)


def test_a_reload_does_not_touch_a_veto(reload, npi):
    npi("veto", "atlas", "dvt", "--group", "ads", "--as", "ads-lead", "--reason", "Too slow")
    assert reload(ATLAS.replace("5d", "6d")).code == 0
    assert reload(without(without(ATLAS, "id: ads"), "product_groups")).code == 1
    assert npi("status", "atlas", "--json").json["gates"][1]["groups"][0]["state"] == "vetoed"


def test_a_preview_is_refused_or_held_as_its_load_would_be(reload, npi, tool):
    held = ATLAS.replace("ads-lead", "ads-next")
    waits = "ads-lead or an administrator, since it changes the signers of ads from ads-lead to ads-next"
    assert f"It would only be proposed, and wait for {waits}." in reload(held, "--preview").out
    assert "proposed" not in reload(ATLAS.replace("5d", "6d"), "--preview").out
    assert len(npi("ledger", "atlas", "--json").json) == 1
    assert waits in reload(held).err
    npi("veto", "atlas", "dvt", "--group", "ads", "--as", "ads-lead", "--reason", "Too slow")
    bypass = without(without(ATLAS, "id: ads"), "product_groups")
    previewed, loaded = reload(bypass, "--preview"), reload(bypass)
    assert (previewed.code, previewed.err) == (1, loaded.err)
    assert "has an open veto" in previewed.err


def test_a_next_revision_needs_a_tpm(reload, npi, write):
    assert npi("load", write("atlas.yaml", ATLAS.replace("5d", "6d"))).code == 1


def test_an_unchanged_program_file_does_not_undo_a_later_import(reload, npi, write, tool):
    npi("import", "atlas", write("update.csv", "id,duration\nrack,8"), "--as", "tpm")
    reload(ATLAS)
    assert (str(tool.tasks["rack"].estimate), tool.tasks["rack"].phase) == ("8d", "dvt")


def test_an_exported_program_file_can_take_back_an_edit_made_in_the_tool(reload, npi, tmp_path, tool):
    tool.edit("rack", estimate="9d")
    npi("export", "atlas", "-o", tmp_path / "out.yaml")
    reload((tmp_path / "out.yaml").read_text().replace("estimate: 9d", "estimate: 5d"))
    assert str(tool.tasks["rack"].estimate) == "5d"


def test_an_undated_table_keeps_its_first_start_and_its_mapping(npi, write, tool, clock):
    path = write("atlas.csv", "id,Length\na,1")
    npi("load", path, "--as", "tpm", "--column", "duration=Length")
    clock.shift(30 * 86400)
    assert npi("load", write("atlas.csv", "id,Length,axis\na,2,Hardware"), "--as", "tpm").code == 0
    program = tool.program
    assert (str(program.start), str(program.tasks[0].estimate), program.axes[0].id) == (
        "2027-03-08",
        "2d",
        "hardware",
    )


def test_a_loaded_plans_own_start_and_day_follow_the_file(npi, write, tool):
    npi("load", write("atlas.xml", project(xml_task(1), MinutesPerDay=600)), "--as", "tpm")
    npi("load", write("atlas.xml", project(xml_task(1), StartDate="2027-04-05T08:00:00")), "--as", "tpm")
    program = tool.program
    assert (program.start.month, program.minutes_per_day, program.tasks[0].constraint) == (4, 480, None)
    assert str(program.tasks[0].estimate) == "1d"


def test_a_program_with_no_tpm_can_be_given_one_by_a_named_operator(npi, write, tool):
    npi("load", write("atlas.yaml", without(ATLAS, "tpms")))
    unnamed = npi("load", write("atlas.yaml", ATLAS))
    assert (unnamed.code, "Name the person who revises it with --as" in unnamed.err) == (1, True)
    assert npi("load", write("atlas.yaml", ATLAS), "--as", "tpm").code == 0
    assert tool.program.tpms == ("tpm",)


def test_the_last_import_is_kept_in_either_database(any_store):
    context = Context(any_store, Caller("cli", "tpm", operator=True))
    for estimate in ("5d", "6d", "7d", "5d"):
        load(context, read(ATLAS.replace("5d", estimate)))
    with read_program(context, "atlas") as tx:
        assert (tx.revised.revision, str(tx.program.tasks[0].estimate)) == (4, "5d")


@pytest.mark.parametrize("then", ["ads-lead", "ads-third"])
def test_a_file_may_undo_or_change_what_its_confirmed_proposal_brought(npi, reload, tool, then):
    assert reload(ATLAS.replace("ads-lead", "ads-next")).code == 1
    assert npi("confirm", "atlas", 2, "--as", "ads-lead").code == 0
    assert f"from ads-next to {then}" in reload(ATLAS.replace("ads-lead", then)).err


def test_a_proposal_that_still_waits_is_not_taken_for_the_files_last_load(reload):
    proposal = ATLAS.replace("ads-lead", "ads-next")
    assert [reload(proposal).err.count("as ledger entry 2") for _ in range(2)] == [1, 1]


def test_the_program_file_does_not_undo_the_edits_that_an_export_carried(reload, npi, tool, tmp_path):
    tool.edit("rack", owner="hw-lead")
    tool.edit("soak", "remove")
    npi("export", "atlas", "-o", tmp_path / "out.yaml")
    assert npi("load", tmp_path / "out.yaml", "--as", "tpm").code == 0
    assert "unchanged at revision 3" in reload(ATLAS).out


def test_two_edited_copies_of_one_exported_program_do_not_undo_each_other(reload, npi, write, tool, tmp_path):
    npi("export", "atlas", "-o", tmp_path / "out.yaml")
    text = (tmp_path / "out.yaml").read_text()
    npi("load", write("first.yaml", text.replace("5d", "6d")), "--as", "tpm")
    npi("load", write("second.yaml", text.replace("3d", "4d")), "--as", "tpm")
    assert [str(task.estimate) for task in tool.program.tasks] == ["6d", "4d"]


@pytest.mark.parametrize("command", ["load", "import"])
def test_a_row_inserted_in_one_of_its_plans_shifts_no_edit(reload, npi, write, tool, command):
    text, header = ATLAS + "plans: [{file: sw.csv, prefix: sw/}]", "Task,Duration,Predecessors\n"
    write("sw.csv", header + "Port,2d,\nTune,3d,1")
    reload(text.replace("id: xid,", "id: xid, after: sw/2,"))
    tool.edit("sw/1", actual_finish="2027-03-02")
    table = write("sw.csv", header + "Spec,1d,\nPort,2d,1\nTune,3d,2")
    if command == "load":
        assert reload(text.replace("id: xid,", "id: xid, after: sw/3,")).code == 0
    else:
        assert npi("import", "atlas", table, "--prefix", "sw/", "--as", "tpm").code == 0
    assert [task.name for task in tool.program.tasks if task.finished] == ["Port"]
    assert tool.tasks[tool.program.criterion("xid").after[0].predecessor].name == "Tune"


def test_a_renumbered_table_among_its_plans_shifts_no_edit_or_criterion(reload, write, tool):
    text, header = ATLAS + "plans: [{file: sw.csv, prefix: sw/}]", "ID,Task,Duration\n"
    write("sw.csv", header + "T1,Port,2d\nT2,Tune,3d")
    reload(text.replace("id: xid,", "id: xid, after: sw/T2,"))
    tool.edit("sw/T1", actual_finish="2027-03-02")
    write("sw.csv", header + "T1,Spec,1d\nT2,Port,2d\nT3,Tune,3d")
    assert reload(text.replace("id: xid,", "id: xid, after: sw/T3,")).code == 0
    assert [task.name for task in tool.program.tasks if task.finished] == ["Port"]
    assert tool.tasks[tool.program.criterion("xid").after[0].predecessor].name == "Tune"


def test_a_partly_dated_table_loads_again_unchanged(npi, write):
    table = write("atlas.csv", "id,duration,start\na,2,2027-03-01\nb,1,")
    npi("load", table, "--as", "tpm")
    assert "unchanged at revision 1" in npi("load", table, "--as", "tpm").out


def test_a_table_with_no_dates_takes_a_new_start_and_then_keeps_it(npi, write, tool):
    table = write("atlas.csv", "id,duration\na,2")
    for options in ((), ("--start", "2027-05-03"), ()):
        assert npi("load", table, "--as", "tpm", *options).code == 0
    assert str(tool.program.start) == "2027-05-03"


def test_an_export_that_became_a_program_of_its_own_loads_again_unchanged(reload, npi, tmp_path):
    npi("export", "atlas", "-o", tmp_path / "copy.csv")
    npi("load", tmp_path / "copy.csv", "--as", "tpm")
    again = npi("load", tmp_path / "copy.csv", "--as", "tpm")
    assert again.out.strip() == "copy is unchanged at revision 1."
