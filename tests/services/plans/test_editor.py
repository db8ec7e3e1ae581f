"""The plan editor's commands and drafts, without a browser."""

import random

import pytest

from npi.model.diagnostics import Refused
from npi.model.plan.edits import TaskEdit, written
from npi.model.plan.tasks_by_id import TasksById
from npi.readiness.assessment import assess
from npi.services.plans.editor import session
from npi.services.plans.editor.commands import Command
from npi.services.plans.editor.drafts import MAX_DRAFT_TASKS, Draft
from npi.services.plans.editor.session import edit_draft, save_draft
from npi.services.plans.editor.warnings import edit_warnings
from npi.services.plans.task_edits import edit_tasks, edited_program
from npi.services.state.cache import clear_cache
from npi.services.state.snapshots import load_snapshot
from tests.support.people import load_program, person

PROGRAM = """
id: p
start: 2027-03-01
phases: [dvt, pvt]
tpms: [tpm, second-tpm]
viewers: [viewer]
axes: [{id: hardware, name: Hardware, owners: hw-lead}, {id: fleet, name: Fleet management}]
tasks:
  - {id: rack, name: Rack, axis: hardware, phase: dvt, estimate: 10d, owner: tester, actual_start: 2027-03-01}
  - {id: lab, name: Lab, axis: hardware, phase: dvt}
  - {id: boot, name: Boot, parent: lab, estimate: 2d, after: [{task: rack, why: It needs power}]}
  - {id: soak, name: Soak, parent: lab, estimate: 5d, after: [boot]}
  - {id: ship, name: Ship, axis: fleet, phase: pvt, estimate: 1d, after: [soak, rack SS+1d]}
  - {id: audit, name: Audit, estimate: 2d, manual: {start: 2027-04-05}}
"""
COLUMNS = ("name", "estimate", "after", "start", "finish", "float", "owner")


class Editor:
    """Keeps the draft between commands, as a browser does."""

    def __init__(self, store, name="tpm"):
        self.context = person(store, name)
        self.last = edit_draft(self.context, "p")

    def attempt(self, do=None, *ids, **given):
        draft = Draft.model_validate_json(self.last.draft.model_dump_json())
        self.last = edit_draft(self.context, "p", draft, do and Command(do=do, ids=ids, **given))
        return self.last

    def do(self, *arguments, **given):
        assert (self.attempt(*arguments, **given).refusal, self.last.fault) == ("", "")
        return self.last

    def type(self, *ids, **cells):
        return self.do("set", *ids, cells=cells)

    def paste(self, text, *ids, columns=COLUMNS, **given):
        return self.do("paste", *ids, text=text, columns=columns, **given)

    def __getitem__(self, name):
        return written(self.last.edited.tasks[name])

    def finish(self, name):
        return str(self.last.edited.assessment.schedule.finish_of(name).date())

    @property
    def outline(self):
        tasks = TasksById(self.last.edited.program.tasks)
        listed = [tasks[name] for name in tasks.numbered]
        return " ".join(f"{task.parent}/{task.id}" if task.parent else task.id for task in listed)

    def save(self):
        """What is stored is what was shown, dates included."""
        shown = self.do().edited.assessment
        save_draft(self.context, "p", self.last.draft)
        stored = load_snapshot(self.context, "p").assessment
        assert stored.program.tasks == shown.program.tasks
        assert list(stored.schedule.early_dates.finish) == list(shown.schedule.early_dates.finish)


@pytest.fixture
def editor(store, clock):
    load_program(store, PROGRAM)
    return Editor(store)


@pytest.fixture
def meanwhile(store, editor):
    def save(task, action="update", **fields):
        other = person(store, "second-tpm")
        edit = TaskEdit(id=task, action=action, fields=fields)
        edit_tasks(other, "p", load_snapshot(other, "p").revision, [edit])

    return save


@pytest.mark.parametrize(
    ("name", "cells", "fields"),
    [
        ("soak", {"estimate": "1w 2d"}, {"estimate": "7d"}),
        ("soak", {"after": "1, 3SS+2d, gate:dvt"}, None),  # it feeds that gate
        ("ship", {"after": "1, 3SS+2d, gate:dvt"}, {"after": ["rack", "boot SS+2d", "gate:dvt"]}),
        ("ship", {"after": "Boot"}, {"after": ["boot"]}),
        ("ship", {"after": "99"}, None),
        ("ship", {"axis": "hard", "phase": "DVT"}, {"axis": "hardware", "phase": "dvt"}),
        ("ship", {"axis": "optics"}, None),
        (
            "ship",
            {"start": "12 Apr"},
            {"constraint": {"type": "start_no_earlier_than", "date": "2027-04-12"}},
        ),
        ("ship", {"start": "03/04/2027"}, None),
        (
            "ship",
            {"constraint": "Must finish on"},
            {"constraint": {"type": "must_finish_on", "date": "2027-03-24"}},
        ),
        ("ship", {"worst": "4d", "priority": "0"}, {"range": ["1d", "4d"], "priority": 0}),
        ("ship", {"float": "3d"}, None),
        ("soak", {"finish": "30 Mar 2027"}, {"estimate": "10d"}),  # from Wednesday 17 March
        ("soak", {"finish": "2 Mar 2027"}, None),
        ("lab", {"finish": "30 Mar 2027"}, None),
        ("rack", {"finish": "2027-03-16"}, {"remaining": "7d"}),  # from today, Monday 8 March
        ("rack", {"actual_finish": "today"}, {"actual_finish": "2027-03-08"}),
        ("audit", {"start": "2027-04-07"}, {"manual": {"start": "2027-04-07"}}),
        ("audit", {"manual": ""}, {"manual": None}),
    ],
)
def test_a_cell_gives_its_fields_or_is_refused(editor, name, cells, fields):
    done = editor.attempt("set", name, cells=cells)
    assert [edit.fields for edit in done.draft.edits] == ([fields] if fields else [])
    assert bool(done.refusal) == (fields is None)


def test_nothing_is_stored_before_saving_and_the_old_value_again_is_no_change(editor):
    editor.type("boot", estimate="4d", after="1SS")
    assert editor["boot"]["after"] == [{"task": "rack", "type": "SS", "lag": "0d", "why": "It needs power"}]
    assert load_snapshot(editor.context, "p").revision == 1
    assert editor.type("boot", estimate="2 days", after="1").draft.edits == ()


def test_the_same_time_left_typed_a_week_later_counts_from_then(editor, store, clock):
    editor.type("rack", remaining="8d")
    editor.save()
    clock.shift(7 * 86400)
    editor = Editor(store)
    assert editor.finish("rack") == "2027-03-17"
    editor.type("rack", remaining="8d")
    editor.type("ship", name="Deliver")
    assert editor.finish("rack") == "2027-03-24"
    editor.save()


def test_pasted_rows_go_over_the_rows_and_then_are_new_and_may_name_each_other(editor):
    done = editor.paste('Review\t3\r\n"Say ""go"""\t2 days\t6\r\n\'=1+1\t\t7SS\r\n\t\t\r\n', "audit")
    assert done.added == ["say-go", "1-1"]
    assert (editor["audit"]["name"], editor["say-go"]["after"]) == ("Review", ["audit"])
    assert editor["1-1"] == {"name": "=1+1", "estimate": "1d", "after": ["say-go SS"]}
    editor.save()


def test_rows_under_a_header_are_new_and_keep_their_outline_links_and_units(editor):
    lines = [
        "ID\tTask Name\tDuration (hours)\tPredecessors\tCost",
        "1\tOptics\t\t\t",
        "2\t  Order\t16\tRack\t9",
        "3\t  Order\t8\t2FS+1d\t9",
    ]
    done = editor.paste("\n".join(lines), "ship")
    assert editor.outline == "rack lab lab/boot lab/soak optics optics/order optics/order-2 ship audit"
    assert [editor["order"][key] for key in ("estimate", "after", "phase")] == ["16h", ["rack"], "pvt"]
    assert editor["order-2"]["after"] == ["order FS+1d"]
    assert done.notes == ["These columns were not pasted: Cost."]
    editor.save()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Order\t2d\nFit\tsoon", 'Pasted row 2, "Fit", estimate: "soon" is not a duration'),
        ("ID\tName\tPredecessors\n7\tOrder\t1", 'There is no row "1"'),
        ("a\t" * 8, "have 9 columns, and 7 are left"),
        ("a\n" * (MAX_DRAFT_TASKS + 1), "the limit is 10,000"),
    ],
    ids=("value", "link", "columns", "rows"),
)
def test_a_faulty_paste_changes_nothing_and_says_where(editor, text, cause):
    done = editor.attempt("paste", text=text, columns=COLUMNS)
    assert (cause in done.refusal, done.draft.edits) == (True, ())


def test_a_draft_holds_no_more_tasks_than_its_limit(editor, monkeypatch):
    monkeypatch.setattr(session, "MAX_DRAFT_TASKS", 1)
    editor.type("boot", owner="lab")
    assert "the limit is 1" in editor.attempt("set", "soak", cells={"owner": "lab"}).refusal


def test_one_pasted_cell_fills_the_selection(editor):
    editor.paste("lab-tech\n", "boot", "soak", "ship", columns=("owner",), fill=True)
    assert [editor[name]["owner"] for name in ("boot", "soak", "ship")] == ["lab-tech"] * 3


@pytest.mark.parametrize(
    ("command", "given", "outline"),
    [
        (("indent", "ship", "audit"), {"beside": "lab"}, "rack lab lab/boot lab/soak lab/ship lab/audit"),
        (("indent", "soak"), {"beside": "boot"}, "rack lab lab/boot boot/soak ship audit"),
        (("outdent", "boot"), {}, "rack lab lab/soak boot ship audit"),
        (("outdent", "boot", "soak"), {}, "rack lab boot soak ship audit"),
        (
            ("move", "lab", "boot"),
            {"beside": "audit", "after": True},
            "rack ship audit lab lab/boot lab/soak",
        ),
        (("move", "audit"), {"beside": "soak"}, "rack lab lab/boot lab/audit lab/soak ship"),
        (("move", "audit", "ship"), {"beside": "rack"}, "audit ship rack lab lab/boot lab/soak"),
        (
            ("insert",),
            {"beside": "boot", "cells": {"name": "Fit"}},
            "rack lab lab/fit lab/boot lab/soak ship audit",
        ),
        (("remove", "lab"), {}, "rack boot soak ship audit"),
        (("remove", "lab"), {"with_children": True}, "rack ship audit"),
        (("remove", "boot", "soak"), {}, "rack lab ship audit"),
    ],
)
def test_the_outline_is_saved_as_it_was_shown(editor, command, given, outline):
    editor.do(*command, **given)
    assert editor.outline == outline
    clear_cache()  # so that it is made again from the draft's edits alone
    editor.save()
    assert editor.outline == outline


def test_a_summary_cannot_be_moved_into_itself(editor):
    assert "into themselves" in editor.attempt("move", "lab", beside="soak").refusal


def test_removing_a_task_names_the_links_that_go_with_it(editor):
    assert editor.do("remove", "soak").notes == ["These waited for it, and have lost that link: Ship."]
    assert editor["ship"]["after"] == ["rack SS+1d"]


def test_rows_are_linked_in_order_and_a_cycle_is_refused(editor):
    editor.do("link", "lab", "soak", "audit")
    assert (editor["audit"]["after"], "after" in editor["lab"]) == (["soak"], False)
    assert "in a circle" in editor.attempt("link", "audit", "boot").refusal
    editor.do("unlink", "soak", "ship", "audit")
    assert (editor["ship"]["after"], editor["soak"]["after"]) == (["rack SS+1d"], ["boot"])


def test_a_child_that_is_set_back_does_not_follow_its_summary_on_saving(editor):
    editor.type("lab", axis="fleet")
    editor.type("boot", axis="hardware")
    assert (editor["boot"]["axis"], editor["soak"]["axis"]) == ("hardware", "fleet")
    editor.save()


def test_one_unsaved_change_is_undone_alone(editor):
    editor.type("soak", estimate="9d", name="Long soak")
    editor.paste("Fit\nTest\t1\t2", beside="lab")
    editor.do("revert", "soak", text="estimate")
    editor.do("revert", "fit", text="task")
    assert editor.outline == "rack test lab lab/boot lab/soak ship audit"
    assert (editor["soak"]["estimate"], editor["soak"]["name"]) == ("5d", "Long soak")


@pytest.mark.parametrize(
    ("name", "command", "given"),
    [
        ("viewer", ("set", "rack"), {"cells": {"remaining": "1d"}}),
        ("tester", ("set", "rack"), {"cells": {"name": "Mine"}}),
        ("tester", ("set", "boot"), {"cells": {"remaining": "1d"}}),
        ("tester", ("move", "rack"), {"beside": "audit"}),
        ("hw-lead", ("remove", "soak"), {}),  # it would take a link from another axis's task
        ("hw-lead", ("insert",), {"cells": {"name": "Of no axis"}}),
    ],
)
def test_a_command_needs_the_role_and_so_does_a_draft(editor, store, name, command, given):
    other = Editor(store, name)
    assert "Only a TPM" in other.attempt(*command, **given).refusal
    draft = editor.do(*command, **given).draft
    assert "Only a TPM" in edit_draft(other.context, "p", draft).fault
    with pytest.raises(Refused, match="Only a TPM"):
        save_draft(other.context, "p", draft)


def test_owners_save_what_is_theirs(editor, store):
    owner, lead = Editor(store, "tester"), Editor(store, "hw-lead")
    owner.type("rack", finish="2027-03-19")
    lead.do("insert", beside="soak", cells={"name": "Fit"})
    owner.save()
    lead.save()
    assert (lead.finish("rack"), lead["fit"]["axis"]) == ("2027-03-19", "hardware")


@pytest.mark.parametrize("column", ["finish", "promised"])
def test_the_owner_of_a_delivery_gives_a_new_date(store, meanwhile, column):
    meanwhile("trays", "add", kind="delivery", owner="vendor", promised="2027-03-12")
    vendor = Editor(store, "vendor")
    vendor.type("trays", **{column: "19 Mar"})
    vendor.save()
    assert (vendor["trays"]["promised"], vendor.finish("trays")) == ("2027-03-19", "2027-03-19")


def test_what_is_typed_outlasts_a_save_by_someone_else(editor, meanwhile):
    editor.type("soak", estimate="9d")
    editor.paste("Fit\t2d\nTest\t1d\tFit", beside="ship")
    meanwhile("soak", owner="lab-tech")
    meanwhile("fit", "add", name="Fit", estimate="7d")
    editor.save()
    assert editor.outline == "rack lab lab/boot lab/soak fit-2 test ship audit fit"
    assert (editor["soak"]["owner"], editor["soak"]["estimate"]) == ("lab-tech", "9d")
    assert (editor["fit"]["estimate"], editor["test"]["after"]) == ("7d", ["fit-2"])


def test_a_save_that_is_sent_twice_adds_its_rows_once(editor):
    draft = editor.paste("Fit\nTest").draft
    assert [save_draft(editor.context, "p", draft).changed for _ in range(2)] == [True, False]


@pytest.mark.parametrize(("choice", "estimate"), [("keep mine", "9d"), ("keep theirs", "7d")])
def test_the_second_editor_of_a_field_is_asked_rather_than_obeyed(editor, meanwhile, choice, estimate):
    draft = editor.type("soak", estimate="9d", notes="Hot room").draft
    meanwhile("soak", estimate="7d")
    said = 'estimate of "Soak" is now 7d (it was 5d; yours is 9d)'
    with pytest.raises(Refused, match="whose change stands"):
        save_draft(editor.context, "p", draft)
    assert [each.text for each in editor.do().draft.conflicts] == [said]
    editor.do(choice, text=said)
    editor.save()
    assert (editor["soak"]["estimate"], editor["soak"]["notes"]) == (estimate, "Hot room")


def test_a_change_to_a_task_that_was_removed_meanwhile_can_bring_it_back(editor, meanwhile):
    editor.type("audit", estimate="3d")
    meanwhile("audit", "remove")
    editor.do("keep mine", text=editor.do().draft.conflicts[0].text)
    assert (editor["audit"]["name"], editor["audit"]["estimate"]) == ("Audit", "3d")


def test_a_command_on_a_plan_that_has_just_changed_overwrites_nothing(editor, meanwhile):
    meanwhile("soak", estimate="7d")
    assert "is now 7d" in editor.attempt("set", "soak", cells={"estimate": "9d"}).refusal
    meanwhile("fit", "add", estimate="1d", parent="lab")
    assert "numbers have changed" in editor.attempt("set", "audit", cells={"after": "5"}).refusal


def random_command(chance, tasks):
    name, other = chance.choices(tasks.ids, k=2)
    cells = (
        {"after": f"{chance.randint(1, len(tasks))}{chance.choice(('', 'SS', 'FF+2d'))}"},
        {"estimate": chance.choice(("3d", "2ed"))},
        {"name": chance.choice(("Rack", "Other"))},
        {"axis": chance.choice(("hardware", "fleet")), "phase": chance.choice(("dvt", "pvt"))},
        {"start": "2027-03-22"},
        {"actual_start": "2027-03-01", "remaining": "2d"},
    )
    return chance.choice(
        (
            *({"do": "set", "ids": (name,), "cells": each} for each in cells),
            *({"do": "insert", "beside": other, "cells": each} for each in cells[:3]),
            *({"do": do, "ids": (name,), "beside": other} for do in ("indent", "outdent", "move", "remove")),
            {"do": "link", "ids": (name, other)},
        )
    )


def test_any_run_of_commands_and_undos_shows_what_its_draft_gives_afresh(editor, monkeypatch):
    def shown(program, assessment, tasks):
        dates = [assessment.schedule.timing(task.id) for task in assessment.schedule.tasks]
        return program.tasks, dates, tasks.numbered, dict(tasks.positions)

    monkeypatch.setattr(session, "_MAX_CACHED_TASKS", 0)  # so that an undo is worked out
    chance, drafts, refused = random.Random(1), [editor.last.draft], 0
    for step in range(120):
        undoes = chance.random() < 0.2
        draft = chance.choice(drafts[-4:]) if undoes else drafts[-1]
        command = None if undoes else Command(**random_command(chance, editor.last.edited.tasks))
        editor.last = now = edit_draft(editor.context, "p", draft, command)
        drafts.append(now.draft)
        refused += bool(now.refusal)
        saved, edited = now.saved.program, now.edited.assessment
        program = edited_program(now.caller, saved, TasksById(saved.tasks), now.draft.edits)
        fresh = assess(program, edited.evaluation, edited.status_date)
        assert not now.fault, step
        assert shown(edited.program, edited, now.edited.tasks) == shown(
            program, fresh, TasksById(program.tasks)
        ), step
    assert 5 < refused < 50


def test_a_draft_that_no_longer_fits_is_kept_until_its_cause_is_undone(editor, meanwhile):
    editor.type("audit", after="5", notes="Keep this")
    meanwhile("ship", after=["audit"])
    assert "in a circle" in editor.attempt().fault
    editor.do("revert", "audit", text="after")
    assert editor["audit"]["notes"] == "Keep this"


@pytest.mark.parametrize(
    ("name", "cells", "warning"),
    [
        ("rack", {"actual_finish": "2028-03-08"}, "finished on 8 Mar 2028, which is 366 days from now"),
        ("rack", {"actual_start": "2026-03-01"}, "before the program began"),
        ("soak", {"finish": "2028-03-23"}, "moves from 23 Mar 2027 to 23 Mar 2028"),
        ("rack", {"actual_finish": "today"}, None),
        ("soak", {"estimate": "30d"}, None),
    ],
)
def test_a_date_that_looks_like_a_slip_of_the_hand_is_warned_of(editor, name, cells, warning):
    done = editor.type(name, **cells)
    found = list(edit_warnings(done.saved, done.edited, done.draft.edits, done.today))
    assert [warning in each for each in found] == ([True] if warning else [])


def test_a_levelling_delay_and_splits_can_be_cleared_and_a_new_owner_takes_over_a_part(store):
    fields = "owner: a, assignments: [a, b], levelling_delay: 7ed, splits: [{after: 1d, pause: 5d}]"
    held = "constraint: {type: start_no_earlier_than, date: 2099-03-02}"
    last = f"  - {{id: z, estimate: 2d, {held}, {fields}}}"
    load_program(store, PROGRAM + last + "\ndays_off: [{who: c, from: 2099-03-03}]")
    editor = Editor(store)
    assert editor.finish("z") == "2099-03-17"
    for cells, day in (({"levelling_delay": ""}, 10), ({"splits": ""}, 3), ({"owner": "c"}, 4)):
        editor.type("z", **cells)
        assert editor.finish("z") == f"2099-03-{day:02}"
    editor.save()
