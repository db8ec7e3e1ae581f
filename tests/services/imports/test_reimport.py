"""`npi import`."""

import pytest

from npi.formats.input_file import InputFile
from npi.formats.merge.outcome import Choices
from npi.formats.plans.joining import ImportOptions
from npi.model.diagnostics import Refused
from npi.schedule.cpm.schedule import schedule_plan
from npi.services.imports.merging import apply_import, preview_import
from npi.services.imports.uploads import Upload, sheet_of
from npi.services.plans.program_edits import edit_program
from tests.formats.plans.reading import project, xml_link, xml_task
from tests.formats.plans.test_mspdi_resources import assigned, away, staffed
from tests.services.imports.test_exports import EVERYTHING, GATED

ATLAS = """
    id: atlas
    start: 2027-03-01
    tpms: [tpm]
    axes: [hardware, workloads]
    tasks: [{id: A, estimate: 5d}]
"""
RESPELLED = """
    id: atlas
    start: 2027-03-01
    tpms: [tpm]
    calendar: {week: {mon: 09:00-18:00, tue: 16:00-24:00}}
    tasks:
      - {id: all, kind: milestone, estimate: 9d}
      - {id: a, parent: all, estimate: 1d, actual_start: 2027-03-01, actual_finish: 2027-03-02,
         percent_complete: 100}
      - {id: b, parent: all, estimate: 3d, percent_complete: 0, notes: "Ask first\\n", tags: ["x, y"]}
      - {id: c, estimate: 3d, percent_complete: 33.3, deadline: 2027-03-15}
"""
PLAN = "id,name,duration,predecessors\nrack,Rack,2,\nsoak,Soak,3,rack\nship,Ship,1,soak\n"


@pytest.fixture
def bring(npi, write):
    assert npi("load", write("atlas.yaml", ATLAS)).code == 0
    return lambda content, *options, name="plan.csv": npi(
        "import", "atlas", write(name, content), "--as", "tpm", *options
    )


@pytest.fixture
def exported(npi, tmp_path):
    def exported(suffix):
        assert npi("export", "atlas", "-o", tmp_path / f"out{suffix}").code == 0
        return (tmp_path / f"out{suffix}").read_bytes()

    return exported


@pytest.mark.parametrize(("suffix", "five", "seven"), [(".csv", b"5d", b"7d"), (".xml", b"PT40H", b"PT56H")])
def test_a_reimport_takes_the_files_estimate_and_keeps_the_tools_owner(
    bring, exported, tool, suffix, five, seven
):
    file = exported(suffix)
    tool.edit("A", owner="hw-lead")
    assert bring(file.replace(five, seven)).code == 0
    assert [(task.id, str(task.estimate), task.owner) for task in tool.program.tasks] == [
        ("A", "7d", "hw-lead")
    ]


@pytest.mark.parametrize(("choice", "estimate"), [("--take", "7d"), ("--keep", "6d")])
def test_both_sides_changing_the_estimate_is_a_conflict_until_it_is_settled(
    bring, exported, tool, choice, estimate
):
    file = exported(".csv").replace(b"5d", b"7d")
    tool.edit("A", estimate="6d")
    refused = bring(file)
    assert (refused.code, tool.revision) == (1, 2)
    assert "tasks.A.estimate: was 5d; now 6d in the tool, and 7d in the file" in refused.out
    assert bring(file, choice, "tasks.A.estimate").code == 0
    assert bring(file).code == 0
    assert str(tool.tasks["A"].estimate) == estimate


def test_an_export_is_merged_against_the_revision_that_it_came_from(bring, exported, tool):
    tool.edit("A", estimate="6d")
    bring(exported(".csv").replace(b"6d", b"5d"))
    assert str(tool.tasks["A"].estimate) == "5d"


def test_two_edited_copies_of_one_export_do_not_undo_each_other(bring, exported, tool):
    file = exported(".csv")
    bring(file.replace(b"5d", b"7d"), name="first.csv")
    bring(file.replace(b"A,,", b"A,Bring-up,"), name="second.csv")
    assert (tool.tasks["A"].name, str(tool.tasks["A"].estimate)) == ("Bring-up", "7d")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".xml"])
@pytest.mark.parametrize(
    "program", [GATED, EVERYTHING + "    tpms: [tpm]", RESPELLED], ids=["gated", "everything", "respelled"]
)
def test_an_untouched_export_changes_no_task(npi, write, exported, tool, program, suffix):
    npi("load", write("atlas.yaml", program))
    before = tool.tasks
    run = npi("import", "atlas", write(f"back{suffix}", exported(suffix)), "--as", "tpm")
    assert "that the file does not state" not in run.err
    assert (run.code, tool.tasks) == (0, before), run.out


def test_a_preview_shows_the_changes_and_stores_nothing(bring, tool, clock):
    bring(PLAN)
    run = bring(PLAN.replace("Soak,3", "Soak,9") + "pack,Pack,1,ship\n", "--preview")
    assert "~ tasks.soak.estimate: 3d -> 9d\n+ tasks.pack: name Pack, estimate 1d, after ship" in run.out
    assert "from 15 Mar 2027 to 24 Mar 2027" in run.out
    assert (run.code, tool.revision) == (0, 2)


def test_a_missing_row_stays_and_is_proposed_until_it_is_retired(bring, tool):
    bring(PLAN)
    tool.edit("A", after=["ship"])
    shorter = PLAN.replace("ship,Ship,1,soak\n", "")
    for _ in range(2):
        assert 'Task "ship" (Ship) is no longer in the file: proposed for retirement' in bring(shorter).out
        assert "ship" in tool.tasks
    assert bring(shorter, "--retire", "ship").code == 0
    assert (list(tool.tasks), tool.tasks["A"].after) == (["A", "rack", "soak"], ())


def test_a_missing_row_that_is_kept_is_not_proposed_again(bring, tool):
    bring(PLAN)
    shorter = PLAN.replace("ship,Ship,1,soak\n", "")
    bring(shorter, "--keep", "ship")
    assert "ship" not in bring(shorter, "--retire", "all").out
    assert "ship" in tool.tasks


def test_a_task_removed_in_the_tool_stays_removed_unless_the_file_has_changed_it(bring, tool):
    bring(PLAN)
    tool.edit("ship", "remove")
    assert (bring(PLAN).code, "ship" in tool.tasks) == (0, False)
    assert "! tasks.ship:" in bring(PLAN.replace("Ship,1", "Ship,2")).out


def test_links_added_on_each_side_both_survive(bring, tool):
    bring(PLAN)
    tool.edit("ship", after=["soak", "A"])
    bring(PLAN.replace("1,soak", "1,rack"))
    assert {link.predecessor for link in tool.tasks["ship"].after} == {"A", "rack"}


def test_a_blank_cell_clears_a_value_and_an_absent_column_does_not(bring, tool):
    bring("id,duration,owner,notes\nrack,2,hw-lead,Ask first")
    bring("id,duration,notes\nrack,2,")
    assert (tool.tasks["rack"].owner, tool.tasks["rack"].notes) == ("hw-lead", "")


def test_rows_that_go_by_number_keep_their_identity_when_one_is_inserted(bring, tool):
    header = "Task Name,Duration,Predecessors,Assigned To\n"
    bring(header + "Rack,2d,,\nSoak,3d,1,\nShip,1d,2,")
    tool.edit("2", actual_start="2027-03-02")
    assert bring(header + "Order,4d,,\nRack,2d,1,\nLong soak,3d,2,\nShip,1d,3,").code == 0
    rows = [(t.id, t.name, [link.predecessor for link in t.after]) for t in tool.program.tasks[1:]]
    assert rows == [("5", "Order", []), ("1", "Rack", ["5"]), ("2", "Long soak", ["1"]), ("3", "Ship", ["2"])]
    assert tool.tasks["2"].actual_start


def test_the_command_asks_whether_a_new_name_is_a_started_task(bring, tool):
    bring("id,name,duration\n1,Rack,2\n2,Soak,3")
    tool.edit("2", actual_start="2027-03-02")
    renamed = "id,name,duration\n1,Rack,2\n2,Paint,3"
    run = bring(renamed)
    assert (run.code, tool.tasks["2"].name) == (1, "Soak")
    assert '! tasks.2.row: Is the row "Paint" at line 3 the task "2" (Soak)?' in run.out
    assert (bring(renamed, "--take", "tasks.2.row").code, tool.tasks["2"].name) == (0, "Paint")


def test_a_renamed_file_is_the_same_plan_and_another_plan_is_not(bring):
    bring(PLAN)
    assert "retirement" not in bring("id,duration\nboot,1", name="sw.csv").out
    assert (
        '"ship" (Ship) is no longer' in bring(PLAN.replace("ship,Ship,1,soak\n", ""), name="plan (2).csv").out
    )


def test_another_plan_with_the_same_numbers_needs_a_prefix(bring, tool):
    bring(project(*(xml_task(n) for n in (1, 2, 3))), name="hw.xml")
    other = project(*(xml_task(n, Name=f"Other {n}") for n in (1, 2, 3)))
    assert "--prefix" in bring(other, name="sw.xml").err
    assert bring(other, "--prefix", "sw/", name="sw.xml").code == 0
    assert list(tool.tasks) == ["A", "1", "2", "3", "sw/1", "sw/2", "sw/3"]


def test_prefix_placement_mapping_and_date_order_are_remembered(bring, tool):
    table = "id,Length,after,deadline\n1,2,A,03/04/2027"
    options = ("--prefix", "hw/", "--axis", "Hardware", "--phase", "DVT", "--column", "duration=Length")
    assert bring(table, *options, "--date-order", "dmy").code == 0
    assert bring(table.replace("1,2", "1,4")).code == 0
    task = tool.tasks["hw/1"]
    assert (str(task.estimate), task.axis, task.phase, task.deadline.month) == ("4d", "hardware", "dvt", 4)
    assert (list(tool.tasks), task.after[0].predecessor) == (["A", "hw/1"], "A")


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        ("id,duration,phase\nx,1,Build", (), 'plan.csv:2: Task "x" names the phase "build"'),
        ("id,duration,after\nx,1,nowhere", (), 'plan.csv:2: Task "x" depends on "nowhere"'),
        ("id,duration,phase,after\nx,1,dvt,gate:dvt", (), "plan.csv:2: "),
        (PLAN, ("--take", "tasks.typo"), 'no conflict "tasks.typo"'),
        ("id: other\nstart: 2027-03-01", (), 'It is the program "other"'),
    ],
)
def test_a_faulty_import_says_where_and_stores_nothing(bring, tool, table, options, said):
    run = bring(table, *options)
    assert (run.code, tool.revision) == (2, 1)
    assert said in run.err


def test_only_a_tpm_may_import(bring, npi, write):
    assert npi("import", "atlas", write("p.csv", PLAN), "--as", "ads-lead").code == 1


def test_an_upload_is_mapped_previewed_and_applied_on_the_revision_that_was_seen(bring, tool):
    source = InputFile.of_bytes("lab.csv", b"Ref,Task,Length\nx,Rack,2\n")
    sheet = sheet_of(tool.context, "atlas", Upload(source))
    assert (sheet.headers, sheet.mapping, sheet.rows[1].cells) == (
        ("Ref", "Task", "Length"),
        {"name": "Task"},
        ("x", "Rack", "2"),
    )
    upload = Upload(source, ImportOptions(columns={"id": "Ref", "duration": "Length"}))
    seen = preview_import(tool.context, "atlas", upload)
    assert [change.key for change in seen.outcome.changes] == ["tasks.x"]
    tool.edit("A", owner="hw-lead")
    with pytest.raises(Refused, match="from revision 1 to 2"):
        apply_import(tool.context, "atlas", upload, Choices(), seen.revision)
    assert apply_import(tool.context, "atlas", upload, Choices(), 2).revision.number == 3
    assert sheet_of(tool.context, "atlas", Upload(source)).mapping["duration"] == "Length"


def test_a_plan_does_not_undo_the_edits_that_an_export_of_its_name_carried(bring, exported, tool):
    bring(PLAN, "--prefix", "hw/")
    bring("id,duration,owner\nboot,1,", name="atlas.csv")
    tool.edit("boot", estimate="4d", owner="fw-lead")
    tool.edit("hw/ship", "remove")
    before = tool.tasks
    assert bring(exported(".csv"), name="atlas.csv").code == bring(exported(".csv")).code == 0
    again = bring("id,duration,owner\nboot,1,", name="atlas.csv"), bring(PLAN)
    assert (tool.tasks, [run for run in again if "retirement" in run.out]) == (before, [])


def test_a_table_that_is_imported_again_without_its_prefix_is_warned_of(bring):
    bring(PLAN, "--prefix", "hw/")
    assert '--prefix "hw/"' in bring(PLAN, "--preview", name="plan (2).csv").err


def test_a_short_plan_with_the_same_numbers_overwrites_nothing(bring, tool):
    bring("id,name,duration\n1,Kickoff,1\n2,Rack,2", name="hw.csv")
    assert "--prefix" in bring("id,name,duration\n1,Port,3\n2,Tune,4", name="sw.csv").err
    assert bring("id,name,duration\n2,Build the rack,2", name="fix.csv").code == 0
    assert [task.name for task in tool.program.tasks[1:]] == ["Kickoff", "Build the rack"]


def test_a_date_that_moves_within_its_day_is_a_change(bring, tool):
    bring(project(xml_task(1, Deadline="2027-03-05T08:00:00")), name="hw.xml")
    bring(project(xml_task(1, Deadline="2027-03-05T17:00:00")), name="hw.xml")
    assert tool.tasks["1"].deadline.hour == 17


def test_no_first_task_of_a_later_plan_moves_to_the_programs_start(bring, tool):
    due = {"ConstraintType": 7, "ConstraintDate": "2027-07-30T17:00:00"}
    elements = xml_task(1, **due), xml_task(2, Active=0), xml_task(3, xml_link(2))
    bring(project(*elements, StartDate="2027-06-07T08:00:00"), name="hw.xml")
    schedule = schedule_plan(tool.program)
    assert [schedule.timing(name).early_start.month for name in "13"] == [6, 6]
    assert tool.tasks["1"].deadline.month == 7


def test_a_reimport_follows_a_resources_calendar_and_keeps_days_off_given_in_the_tool(bring, tool):
    plan = staffed([xml_task(1, hours=24)], [assigned(1, 2, hours=24)])
    assert bring(plan, name="plan.xml").code == 0
    assert schedule_plan(tool.program).finish_of("1").day == 5
    edit_program(tool.context, "atlas", tool.revision, {"days_off": [{"who": "lab", "from": "2027-03-01"}]})
    assert schedule_plan(tool.program).finish_of("1").day == 8
    assert bring(plan.replace(away(3, 4), ""), name="plan.xml").code == 0
    assert schedule_plan(tool.program).finish_of("1").day == 4
