import pytest

from npi.model.diagnostics import InputError, Refused
from npi.model.plan.edits import TaskEdit
from npi.services.plans.program_edits import copy_program, edit_program, start_program
from npi.services.plans.task_edits import edit_tasks, revision_changes, undo_task_edits
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import current_snapshot, load_snapshot
from tests.support.api import session_for
from tests.support.drafts import unsaved_moves

PROGRAM = """
id: p
start: 2027-03-08
phases: [dvt]
tpms: [tpm]
viewers: [tester]
axes: [{id: hardware, owners: hw-lead}, fleet]
tasks:
  - {id: a, axis: hardware, phase: dvt, estimate: 5d, owner: tester, actual_start: 2027-03-08}
  - {id: b, axis: fleet, phase: dvt, estimate: 3d, after: a}
"""


@pytest.fixture
def acting(npi, write, store, clock):
    assert npi("load", write("p.yaml", PROGRAM)).code == 0
    return lambda name="tpm": Context(store, Caller("dashboard", name))


def edit(task_id, **fields):
    return [TaskEdit(id=task_id, fields=fields)]


def tasks(context, program_id="p"):
    return {task.id: task for task in load_snapshot(context, program_id).assessment.program.tasks}


def test_two_editors_of_different_fields_both_keep_their_edit(acting):
    edit_tasks(acting(), "p", 1, edit("a", estimate="7d"))
    edit_tasks(acting("hw-lead"), "p", 1, edit("a", name="Bring-up"))
    assert (str(tasks(acting())["a"].estimate), tasks(acting())["a"].name) == ("7d", "Bring-up")


@pytest.mark.parametrize(
    ("edits", "fault"),
    [
        (edit("a", id="renamed"), "cannot be changed"),
        ([TaskEdit(id="b", action="remove"), *edit("b", estimate="1d")], "already removed"),
        (
            [TaskEdit(id="c", action="add", fields={"estimate": days}) for days in ("1d", "2d")],
            "already added",
        ),
    ],
)
def test_an_edit_that_cannot_take_effect_is_not_passed_over(acting, edits, fault):
    with pytest.raises(InputError, match=fault):
        edit_tasks(acting(), "p", 1, edits)


def test_the_second_editor_of_one_field_is_refused_and_told_the_new_value(acting):
    edit_tasks(acting(), "p", 1, edit("a", estimate="7d"))
    with pytest.raises(Refused, match='estimate of "a" is now 7d'):
        edit_tasks(acting("hw-lead"), "p", 1, [*edit("a", estimate="9d", name="Lost")])
    assert tasks(acting())["a"].name == ""


def test_an_edit_of_a_task_removed_meanwhile_is_refused(acting):
    edit_tasks(acting(), "p", 1, [TaskEdit(id="b", action="remove")])
    with pytest.raises(Refused, match="was removed"):
        edit_tasks(acting(), "p", 1, edit("b", estimate="1d"))


def test_a_preview_gives_the_gates_move_and_saves_nothing(acting):
    moves = unsaved_moves(acting(), "p", "a", remaining="9d")
    assert [(move.after.title, move.days) for move in moves] == [("DVT gate", 4), ("Finish", 4)]
    assert load_snapshot(acting(), "p").revision == 1


def test_a_preview_gives_the_finish_of_a_plan_that_leads_to_no_gate(acting, npi, write):
    bare = "{id: bare, start: 2027-03-08, tpms: [tpm], tasks: [{id: a, estimate: 5d}]}"
    assert npi("load", write("bare.yaml", bare)).code == 0
    moves = unsaved_moves(acting(), "bare", "a", estimate="7d")
    assert [(move.after.title, move.days) for move in moves] == [("Finish", 2)]


def test_undo_reverses_one_revision_and_keeps_later_edits(acting):
    edit_tasks(
        acting(), "p", 1, [*edit("a", estimate="7d"), TaskEdit(id="c", action="add", fields={"estimate": 1})]
    )
    edit_tasks(acting(), "p", 2, edit("b", estimate="4d"))
    undo_task_edits(acting(), "p", 2)
    assert {name: str(task.estimate) for name, task in tasks(acting()).items()} == {"a": "5d", "b": "4d"}


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("hw-lead", edit("b", estimate="1d")),
        ("hw-lead", edit("a", axis="fleet")),
        ("tester", edit("a", phase=None)),
        ("tester", [TaskEdit(id="a", action="remove")]),
    ],
)
def test_owners_change_only_what_is_theirs(acting, name, edits):
    with pytest.raises(Refused, match="Only"):
        edit_tasks(acting(name), "p", 1, edits)
    assert edit_tasks(acting(name), "p", 1, edit("a", remaining="1d")).number == 2


@pytest.mark.parametrize(
    "edits",
    [
        edit("a", estimate="soon"),
        edit("a", estimate=None),
        edit("a", after="b"),
        edit("a", after="c"),
        edit("a", actual_finish="2027-03-01"),
        [TaskEdit(id="a", action="remove")],
    ],
)
def test_an_edit_that_breaks_the_plan_changes_nothing(acting, edits):
    with pytest.raises(InputError):
        edit_tasks(acting(), "p", 1, edits)
    assert load_snapshot(acting(), "p").revision == 1


def test_settings_clash_only_on_the_same_key(acting):
    edit_program(acting(), "p", 1, {"name": "Atlas"})
    edit_program(acting(), "p", 1, {"nodes": "n[1-4]"})
    with pytest.raises(Refused, match="name"):
        edit_program(acting(), "p", 1, {"name": "Other"})
    program = load_snapshot(acting(), "p").assessment.program
    assert (program.name, program.nodes, len(program.tasks)) == ("Atlas", "n[1-4]", 2)


def test_a_copy_keeps_estimates_and_links_but_no_progress(acting):
    copy_program(acting(), "p", {"id": "q", "start": "2028-01-03"})
    copied = tasks(acting(), "q")
    assert (copied["a"].actual_start, copied["b"]) == (None, tasks(acting())["b"])


def test_the_shared_status_follows_each_change_and_is_hidden_from_outsiders(acting):
    assert current_snapshot(acting(), "p") is current_snapshot(acting("hw-lead"), "p")
    edit_tasks(acting(), "p", 1, edit("b", estimate="4d"))
    assert current_snapshot(acting(), "p").revision == 2
    with pytest.raises(InputError, match="no program"):
        current_snapshot(acting("stranger"), "p")


def test_a_copy_keeps_the_components_that_its_criteria_depend_on(acting):
    builds = [{"from": "2027-03-09", "components": {"driver": "550"}}]
    criteria = [{"id": "c", "phase": "dvt", "depends_on": ["driver"], "rule": {"kind": "attested"}}]
    edit_program(acting(), "p", 1, {"builds": builds, "criteria": criteria})
    copy_program(acting(), "p", {"id": "next", "start": "2028-01-03"})
    assert load_snapshot(acting(), "next").assessment.program.build == {"driver": "550"}


def test_the_tasks_that_share_a_summarys_phase_follow_it_and_an_undo_moves_only_those(acting, npi, write):
    nested = """
    id: nested
    start: 2027-03-08
    phases: [evt, dvt, pvt]
    tpms: [tpm]
    tasks:
      - {id: top, phase: dvt}
      - {id: middle, parent: top}
      - {id: inherits, parent: middle, estimate: 1d}
      - {id: earlier, parent: top, phase: evt, estimate: 1d}
      - {id: later, parent: top, phase: pvt, estimate: 1d}
    """
    assert npi("load", write("nested.yaml", nested)).code == 0
    edit_tasks(acting(), "nested", 1, edit("top", phase="pvt"))
    assert [task.phase for task in tasks(acting(), "nested").values()] == ["pvt", "pvt", "pvt", "evt", "pvt"]
    undo_task_edits(acting(), "nested", 2)
    assert [task.phase for task in tasks(acting(), "nested").values()] == ["dvt", "dvt", "dvt", "evt", "pvt"]


@pytest.mark.parametrize("finished", [{"percent_complete": 100}, {"actual_finish": "2027-03-08"}])
@pytest.mark.parametrize("progress", [{"remaining": "2d"}, {"percent_complete": 60}])
def test_time_left_reopens_a_finished_task(acting, finished, progress):
    edit_tasks(acting(), "p", 1, edit("a", **finished))
    edit_tasks(acting("tester"), "p", 2, edit("a", **progress))
    assert str(load_snapshot(acting(), "p").assessment.schedule.finish_of("a").date()) == "2027-03-09"


def test_no_time_left_reopens_nothing(acting):
    edit_tasks(acting(), "p", 1, edit("a", percent_complete=100))
    edit_tasks(acting(), "p", 2, edit("a", remaining="0d"))
    assert tasks(acting())["a"].finished


def test_a_name_in_another_case_is_the_same_person(acting, store):
    session_for(store, "lab-tech")
    edit_program(acting(), "p", 1, {"tpms": ["TPM"], "viewers": ["Lab-Tech"]})
    edit_tasks(acting(), "p", 2, edit("b", owner="Tester"))
    assert edit_tasks(acting("tester"), "p", 3, edit("b", remaining="1d")).number == 4
    assert load_snapshot(acting("lab-tech"), "p").assessment.program.tpms == ("tpm",)


def test_a_new_program_has_one_spelling_of_each_person(acting, store):
    session_for(store, "tpm")
    owned = [
        {"id": name, "estimate": 1, "owner": owner} for name, owner in zip("ab", ("Lab", "LAB"), strict=True)
    ]
    start_program(acting(), {"id": "q", "start": "2027-03-08", "tpms": ["TPM"], "tasks": owned})
    assert {task.owner for task in tasks(acting(), "q").values()} == {"Lab"}


def test_a_revision_reads_by_name_and_one_change_is_undone_alone(acting):
    edit_tasks(acting(), "p", 1, edit("a", name="Bring-up"))
    edit_tasks(acting(), "p", 2, [*edit("a", estimate="7d", notes="Late"), *edit("b", after=None)])
    changes = revision_changes(acting(), "p", 3)
    said = ["Bring-up: estimate 5d → 7d", "Bring-up: notes empty → Late", "b: predecessors Bring-up → empty"]
    assert list(map(str, changes)) == said
    assert load_snapshot(acting(), "p").entries[-1].event.reason == f"Edited 2 tasks: {', '.join(said)}"
    undo_task_edits(acting(), "p", 3, changes[0])
    a, b = tasks(acting()).values()
    assert (str(a.estimate), a.notes, b.after) == ("5d", "Late", ())


def test_a_task_is_listed_where_its_edit_says_and_an_undo_restores_the_order(acting):
    edit_tasks(acting(), "p", 1, [TaskEdit(id="c", action="add", fields={"estimate": 1}, below="a")])
    edit_tasks(acting(), "p", 2, [TaskEdit(id="b", below=""), TaskEdit(id="c", action="remove")])
    assert list(tasks(acting())) == ["b", "a"]
    with pytest.raises(Refused, match="Only"):
        edit_tasks(acting("tester"), "p", 3, [TaskEdit(id="a", below="")])
    undo_task_edits(acting(), "p", 3)
    assert list(tasks(acting())) == ["a", "c", "b"]


def test_removing_a_summary_alone_is_one_error(acting):
    summary = TaskEdit(id="s", action="add", fields={"name": "Lab"})
    edit_tasks(acting(), "p", 1, [summary, *edit("a", parent="s"), *edit("b", parent="s")])
    with pytest.raises(InputError) as refusal:
        edit_tasks(acting(), "p", 2, [TaskEdit(id="s", action="remove")])
    assert [each.message for each in refusal.value.diagnostics] == ['"Lab" is the summary of 2 tasks']
