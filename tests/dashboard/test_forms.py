"""Forms, filled in as people fill them in."""

from datetime import date

import pytest

from npi.dashboard.components.inputs import names, pairs
from npi.dashboard.errors import error_text
from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError
from npi.model.formatting import format_date
from npi.model.plan.edits import TaskEdit
from npi.services.auth.tokens import create_token, list_tokens
from npi.services.evidence.ingest import add_evidence
from npi.services.plans.program_edits import edit_program, start_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import load_snapshot
from tests.dashboard.reading import field, plain, press, text_of
from tests.formats.plans.reading import read
from tests.formats.plans.test_mermaid import CHART
from tests.formats.plans.test_trackers import AZURE, NOTION
from tests.support.people import person

ATLAS = {
    "id": "atlas",
    "start": "2027-03-01",
    "tpms": ["tpm"],
    "axes": ["hardware"],
    "phases": ["dvt"],
    "tasks": [
        {"id": "a", "estimate": "2d", "manual": {"start": "2027-03-08"}},
        {"id": "b", "estimate": "3d", "constraint": {"type": "must_start_on", "date": "2027-03-15T13:00"}},
        {"id": "c", "name": "Soak", "estimate": "1d", "after": ["a", "b SS+1d"]},
    ],
}
XID = {"id": "xid", "phase": "dvt", "rule": {"kind": "all_pass", "check": "xid"}}


@pytest.fixture
def stored(demo):
    """Gives the program as it is now."""
    start_program(demo.persona_context("tpm"), ATLAS)
    return lambda name="atlas": load_snapshot(demo.persona_context("tpm"), name).assessment.program


@pytest.fixture
def set_up(open_page, stored):
    return lambda view, **address: open_page("set-up", view=view, **{"program": "atlas"} | address)


def upload(app, name, text):
    return app.file_uploader[0].set_value((name, text.encode(), "text/plain")).run()


def test_an_empty_form_names_its_own_fields(set_up):
    assert plain(press(set_up("groups"), "Add the group").error[0]) == "Fill in: Name, Signers."
    own = set_up("criteria", criterion="+")
    assert plain(press(own, "Save the criterion").error[0]) == "Fill in: Check, Name."
    assert "Fill in: Name" in plain(press(set_up("new-program"), "Create the program").error[0])


def test_a_sites_days_off_move_the_tasks_done_there(set_up, demo):
    year = date.today().year + 2
    tasks = [
        {"id": "build"},
        {"id": "smt", "parent": "build", "estimate": "20d"},
        {"id": "doc", "estimate": "1d"},
    ]
    start_program(
        tpm := demo.persona_context("tpm"),
        ATLAS | {"id": "b", "start": f"{year}-03-01", "tasks": tasks, "calendars": {"Fab": {}}},
    )
    app = set_up("days-off", program="b")
    field(app, "Site").set_value("Fab").run()
    app.multiselect[0].set_value(["build"])
    assert not press(app, "Save the site").error
    before = load_snapshot(tpm, "b").assessment.schedule
    field(app, "Owner or site").set_value("Fab")
    for box, day in zip(app.date_input, (8, 14), strict=True):
        box.set_value(date(year, 3, day))
    assert not press(app, "Add the days off").error
    after = load_snapshot(tpm, "b").assessment.schedule
    assert [(after.finish_of(name) - before.finish_of(name)).days for name in ("smt", "doc")] == [7, 0]


def test_a_criterion_of_ones_own_takes_its_id_from_its_name(set_up, stored):
    app = set_up("criteria", criterion="+")
    for label, value in {"Check (required)": "xid", "Name": "Xid clean", "Per": "run"}.items():
        field(app, label).set_value(value)
    press(app, "Save the criterion")
    assert stored().criterion("xid-clean").rule.per == "run"


def test_every_list_in_a_rule_is_parted_at_its_commas(set_up, stored):
    app = set_up("criteria", criterion="+")
    for label, value in {"Check (required)": "a; b", "Name": "Xid", "Ignore labels": "run, port"}.items():
        field(app, label).set_value(value)
    press(app, "Save the criterion")
    rule = stored().criterion("xid").rule
    assert (rule.check, rule.ignore_labels) == (("a", "b"), ("run", "port"))


def test_weekly_updates_are_switched_on_and_off(set_up, stored):
    for ticked, kept in ((True, "weekly"), (False, None)):
        app = set_up("program")
        field(app, "Owners update weekly").set_value(ticked)
        press(app, "Save")
        assert stored().updates == kept


def test_the_fleet_form_saves_the_gpus_and_names_only_what_changed(set_up, stored, demo):
    app = set_up("fleet")
    field(app, "GPUs per node").set_value(8)
    field(app, "Build").set_value("board=A")
    press(app, "Save")
    assert (stored().gpus_per_node, stored().build) == (8, {"board": "A"})
    entries = load_snapshot(demo.persona_context("tpm"), "atlas").entries
    assert entries[-1].event.reason == "Changed gpus per node, build"


def test_a_criterion_depends_on_the_components_that_are_typed(set_up, stored, demo):
    edit_program(demo.persona_context("tpm"), "atlas", 1, {"build": {"board": "A", "bmc": "1", "os": "9"}})
    app = set_up("criteria", criterion="+")
    for label, value in {"Check (required)": "xid", "Name": "Xid", "Depends on": "board, bmc"}.items():
        field(app, label).set_value(value)
    press(app, "Save the criterion")
    assert stored().criterion("xid").depends_on == ("board", "bmc")


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"servers": [{"count": "8"}]}, "Server deliveries, row 1, “From” is empty. Fill it in."),
        ({"builds": [{"from": "2027-03-01"}]}, "Build changes, row 1, “What changes” is empty."),
        ({"axes": [{"name": "Power"}]}, "Axes, row 1, “Id” is empty."),
        (
            {"product_groups": [{"id": "ads", "review": "soon"}]},
            'Groups, "ads", “Review time”: "soon" is not',
        ),
        ({"criteria": [XID | {"rule": XID["rule"] | {"in_a_row": "x"}}]}, 'Criteria, "xid", “In a row”: "x"'),
        ({"criteria": [XID | {"depends_on": "bmc"}]}, "Name it under Fleet's “Build”, or import units"),
        ({"nodes": "n[1-"}, "“Nodes”: "),
    ],
)
def test_a_fault_is_placed_in_the_forms_words(store, changes, said):
    start_program(person(store, "tpm"), ATLAS)
    with pytest.raises(InputError) as refused:
        edit_program(person(store, "tpm"), "atlas", 1, changes)
    assert said in error_text(refused.value)


def test_a_criterions_owner_uploads_for_it(open_page, stored, demo):
    edit_program(demo.persona_context("tpm"), "atlas", 1, {"criteria": [XID | {"owner": "lab"}]})
    app = open_page("criteria", program="atlas", view="upload-results", **{"as": "lab"})
    app.file_uploader[0].set_value(
        [("x.csv", b"time,check,status,node\n2020-03-01,xid,pass,n1\n", "text/csv")]
    )
    assert "1 added as batch 1" in plain(press(app.run(), "Add the results").success[0])


def test_a_criterion_is_in_its_owners_work_while_it_fails(open_page, stored, demo):
    tpm = demo.persona_context("tpm")
    edit_program(tpm, "atlas", 1, {"criteria": [XID | {"owner": "lab", "after": "c", "rework": "5d"}]})
    listed = ["Criterion" in text_of(open_page("my-work", **{"as": "lab"}))]
    for day, status in ((1, "fail"), (2, "pass")):
        rows = f"time,check,status,node\n2020-03-0{day},xid,{status},n1\n".encode()
        add_evidence(tpm, "atlas", InputFile.of_bytes("x.csv", rows), Supplied())
        listed.append("Criterion" in text_of(open_page("my-work", **{"as": "lab"})))
    assert listed == [False, True, False]


def test_someone_who_may_not_upload_is_told_whom_to_ask(open_page, stored, demo):
    edit_program(demo.persona_context("tpm"), "atlas", 1, {"viewers": ["lab"]})
    for name, told in (("lab", True), ("tpm", False)):
        app = open_page("criteria", program="atlas", **{"as": name})
        assert any("To upload results, ask a TPM" in each.value for each in app.caption) == told


def test_a_signer_is_reminded_of_the_group_and_told_where_to_withdraw(open_page, stored, demo):
    own = {"id": "run", "phase": "dvt", "group": "ads", "rule": {"kind": "all_pass", "check": "run"}}
    changes = {"product_groups": [{"id": "ads", "signers": ["ads-lead"]}], "criteria": [own]}
    edit_program(demo.persona_context("tpm"), "atlas", 1, changes)
    app = open_page("criteria", program="atlas", view="upload-results", **{"as": "ads-lead"})
    rows = b"time,check,status,node\n2020-03-01,run,pass,n1\n"
    for group in ("", "ads"):
        app.file_uploader[0].set_value([("run.csv", rows, "text/csv")])
        assert any("only if it names the group" in plain(each) for each in app.run().caption)
        field(app, "Product group").set_value(group)
        press(app, "Add the results")
    assert "withdraw batch 1 under Batches, and add it again" in plain(app.warning[0])
    assert "Does not count: not for the group ads" in text_of(open_page("sign-off", program="atlas"))


def test_a_change_of_servers_is_saved_with_its_reason(set_up, stored, demo):
    app = set_up("fleet")
    (reason,) = (each for each in app.text_input if (each.key or "").startswith("reason-servers"))
    added = {"edited_rows": {}, "deleted_rows": [], "added_rows": [{"from": "2027-03-01", "count": "8"}]}
    table = reason.key.replace("reason", "list")
    app.session_state[table] = added  # the tester cannot type into a table
    reason.set_value("A rack is lent").run()
    app.session_state[table] = added
    app.button(reason.key.replace("reason", "save")).click().run()
    assert stored().servers[0].count == 8
    assert load_snapshot(demo.persona_context("tpm"), "atlas").entries[-1].event.reason == "A rack is lent"


def test_a_baseline_says_that_it_is_set(open_page, stored):
    app = press(open_page("forecast", program="atlas", view="baseline"), "Set the baseline")
    assert plain(app.success[0]).startswith("The baseline is set.")


def test_a_library_criterion_is_stored_as_the_form_shows_it(set_up, stored):
    app = set_up("criteria", use="sensors-healthy")  # of an axis that the program lacks
    field(app, "Rework").set_value("")
    assert not press(app, "Add the criterion").error
    criterion = stored().criterion("sensors-healthy")
    assert (criterion.axis, criterion.rework) == (None, None)


def test_a_plan_loaded_as_a_program_shows_what_is_left_out(set_up, stored):
    plan = "Issue key,Issue id,Summary,Original Estimate,Inward issue link (Blocks)\nHW-1,1,Rack,28800,HW-9\n"
    app = upload(set_up("new-program"), "racks.csv", plan)
    assert "HW-9" in app.dataframe[0].value.to_string()
    press(app, "Load it")
    assert stored("racks").tasks[0].name == "Rack"


def test_a_file_of_a_stored_program_is_sent_to_the_import(set_up):
    app = upload(set_up("new-program"), "atlas.csv", "id,name,duration\nz,Rack,2\n")
    assert "is here already" in text_of(app)


def test_an_import_speaks_of_controls_and_not_of_options(set_up):
    app = upload(set_up("import"), "plan.csv", "id,name,How long\nz,Rack,2\n")
    assert "Point at the header and the columns under “The sheet" in plain(app.warning[0])
    assert "No new task has a phase" in field(app, "Duration").set_value("How long").run().warning[0].value
    assert not field(app, "Phase, for rows with none").set_value("dvt").run().warning


def test_the_preview_follows_the_answers_and_an_open_question_keeps_the_file(set_up, stored, demo):
    header = "ID,Name,Duration,Depends on\n"
    press(upload(set_up("import"), "plan.csv", header + "1,Rack,40,\n2,Burn,5,1\n3,Ship,9,2"), "Import it")
    edits = [TaskEdit(id="1", fields={"estimate": "50d"}), TaskEdit(id="2", fields={"owner": "lab"})]
    edit_tasks(demo.persona_context("tpm"), "atlas", 2, edits)
    app = upload(set_up("import"), "plan.csv", header + "1,Paint,5,\n2,Rack,60,1\n3,Burn,5,2")
    conflict = next(each for each in app.radio if "Rack" in each.label)
    app = press(app, "Import it")
    assert "Answer the 1 question" in plain(app.error[0])
    assert not app.success
    app = app.radio(conflict.key).set_value("file").run()
    with_ship = next(each.value for each in app.text if "The finish goes" in each.value)
    app = next(each for each in app.multiselect if "retire" in each.label).set_value(["3"]).run()
    said = next(each.value for each in app.text if "The finish goes" in each.value)
    assert "Saved" in plain(press(app, "Import it").success[0])
    finish = load_snapshot(demo.persona_context("tpm"), "atlas").assessment.schedule.finish
    assert said.endswith(f"to {format_date(finish)}.")
    assert not with_ship.endswith(f"to {format_date(finish)}.")


def test_the_import_asks_whether_a_row_is_an_edited_task(set_up, stored, demo):
    press(upload(set_up("import"), "plan.csv", "ID,Name,Duration\n1,Rack,4\n2,Burn,5"), "Import it")
    edit_tasks(demo.persona_context("tpm"), "atlas", 2, [TaskEdit(id="2", fields={"estimate": "7d"})])
    app = upload(set_up("import"), "plan.csv", "ID,Name,Duration\n1,Rack,4\n2,Paint,1")
    app = next(each for each in app.radio if "Is the row" in each.label).set_value("tool").run()
    press(app, "Import it")
    assert {task.name: str(task.estimate) for task in stored().tasks[3:]} == {
        "Rack": "4d",
        "Burn": "7d",
        "Paint": "1d",
    }


@pytest.mark.parametrize("plan", [NOTION, AZURE, CHART], ids=["notion", "azure", "mermaid"])
def test_another_tools_plan_is_imported_as_the_command_reads_it(set_up, stored, plan):
    press(upload(set_up("import"), "plan.txt", plan), "Import it")
    wanted = [(task.name, task.estimate) for task in read(plan).program.tasks]
    assert [(task.name, task.estimate) for task in stored().tasks[3:]] == wanted


def test_a_custom_field_of_ms_project_can_be_chosen(set_up, stored):
    plan = """<Project xmlns="http://schemas.microsoft.com/project"><StartDate>2027-03-01T08:00:00</StartDate>
      <ExtendedAttributes><ExtendedAttribute><FieldID>7</FieldID><Alias>Lot</Alias></ExtendedAttribute>
      </ExtendedAttributes><Tasks><Task><UID>9</UID><Name>Rack</Name><Duration>PT8H0M0S</Duration>
      <ExtendedAttribute><FieldID>7</FieldID><Value>DVT</Value></ExtendedAttribute></Task></Tasks></Project>"""
    app = upload(set_up("import"), "plan.xml", plan)
    press(field(app, "Phase").set_value("Lot").run(), "Import it")
    assert {task.id: task.phase for task in stored().tasks}["9"] == "dvt"


def test_an_undo_stays_on_its_revision_when_another_is_saved(open_page, stored, demo):
    tpm = demo.persona_context("tpm")
    edit_tasks(tpm, "atlas", 1, [TaskEdit(id="a", fields={"estimate": "7d"})])
    app = field(open_page("plan", program="atlas", view="history"), "What to undo").set_value("all").run()
    edit_tasks(tpm, "atlas", 2, [TaskEdit(id="c", fields={"estimate": "9d"})])
    press(app, "Undo")
    assert [str(task.estimate) for task in stored().tasks] == ["2d", "3d", "9d"]


def test_the_history_names_each_change_and_undoes_one_alone(open_page, stored, demo):
    edits = [TaskEdit(id=name, fields={"estimate": "7d"}) for name in "ac"]
    edit_tasks(demo.persona_context("tpm"), "atlas", 1, edits)
    app = open_page("plan", program="atlas", view="history")
    assert field(app, "What to undo").options[2] == "Soak: estimate 1d → 7d"
    press(field(app, "What to undo").set_value("1").run(), "Undo")
    assert [str(task.estimate) for task in stored().tasks] == ["7d", "3d", "1d"]


def test_a_withdrawal_stays_on_its_batch_when_another_arrives(open_page, stored, demo):
    def add(check):
        row = f'{{"time": "2026-01-05T10:00:00Z", "check": "{check}", "status": "pass"}}'
        add_evidence(demo.persona_context("tpm"), "atlas", InputFile.of_bytes("r", row.encode()), Supplied())

    edit_program(demo.persona_context("tpm"), "atlas", 1, {"tpms": ["tpm", "second-tpm"]})
    add("boot")
    app = open_page("criteria", program="atlas", view="batches")
    field(app, "Batch").set_value(1)
    field(app, "Why it is wrong").set_value("Wrong rack")
    add("fans")
    assert not press(app, "Ask to withdraw it").error
    assert load_snapshot(demo.persona_context("tpm"), "atlas").entries[-1].event.batch == 1


def test_a_revocation_stays_on_its_token_when_another_is_made(set_up, demo):
    tpm = demo.persona_context("tpm")
    for _ in range(3):
        create_token(tpm, ["read"])
    chosen = list_tokens(tpm)[1].id
    app = field(set_up("tokens"), "Token").set_value(chosen).run()
    create_token(tpm, ["read"])
    press(app, "Revoke it")
    assert [token.id for token in list_tokens(tpm) if token.state == "revoked"] == [chosen]


def test_a_token_is_for_the_chosen_one_of_two_programs_of_one_name(set_up, demo):
    tpm = demo.persona_context("tpm")
    for name in ("x", "y"):
        start_program(tpm, ATLAS | {"id": name, "name": "Twin"})
    for name in ("x", "y"):
        app = set_up("tokens")
        field(app, "In program").set_value(name)
        app.multiselect[0].set_value(["read"])
        press(app, "Make a token")
    assert sorted(token.program for token in list_tokens(tpm)) == ["x", "y"]


def test_a_criterions_link_with_a_reason_reads_as_a_link_and_keeps_it(set_up, stored, demo):
    rule = {"kind": "all_pass", "check": "boot", "per": "run"}
    criterion = {"id": "x", "phase": "dvt", "rule": rule, "after": [{"task": "a", "why": "It boots them"}]}
    edit_program(demo.persona_context("tpm"), "atlas", 1, {"criteria": [criterion]})
    app = set_up("criteria", criterion="x")
    assert app.multiselect[0].value == ["a FS 0d"]
    field(app, "Rework").set_value("2d")
    assert press(app, "Save the criterion").success
    assert stored().criterion("x").after[0].why == "It boots them"


def test_criteria_of_one_name_can_be_told_apart(set_up, demo):
    same = {"name": "Boots", "phase": "dvt", "rule": {"kind": "all_pass", "check": "boot", "per": "run"}}
    edit_program(demo.persona_context("tpm"), "atlas", 1, {"criteria": [same | {"id": n} for n in "xy"]})
    app = field(set_up("criteria"), "Criterion").set_value("x").run()
    assert field(app, "Id").value == "x"


@pytest.mark.parametrize("typed", ["tpm, lab", "tpm; lab;", "tpm\N{FULLWIDTH COMMA}lab"])
def test_names_are_parted_as_people_list_them(typed):
    assert names(typed) == ["tpm", "lab"]


def test_a_build_with_no_component_gets_an_example():
    with pytest.raises(InputError, match="like hardware=DVT1"):
        pairs("DVT1")


def test_a_plan_that_is_guessed_wrongly_is_imported_in_the_chosen_encoding(set_up, stored):
    plan = "id,name,duration\nz,Montáž skříně,2\n".encode("cp1250")
    app = set_up("import").file_uploader[0].set_value(("plan.csv", plan, "text/csv")).run()
    wrong = field(app, "Text encoding").set_value("utf-8").run()
    assert any("bytes are not utf-8" in table.value.to_csv() for table in wrong.dataframe)
    press(field(app, "Text encoding").set_value("cp1250").run(), "Import it")
    assert stored().tasks[-1].name == "Montáž skříně"


def test_results_are_added_in_the_chosen_encoding(open_page, stored):
    rows = "time,check,status\n2020-03-01,skříně,pass\n".encode("cp1250")
    app = open_page("criteria", program="atlas", view="upload-results")
    app = app.file_uploader[0].set_value([("results.csv", rows, "text/csv")]).run()
    app = press(field(app, "Text encoding").set_value("cp1250").run(), "Add the results")
    assert "skříně" in app.dataframe[0].value.to_string()
