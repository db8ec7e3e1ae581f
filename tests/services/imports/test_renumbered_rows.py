"""Re-importing a sheet whose rows were inserted, removed, moved or renumbered, or whose import was undone."""

import os
import random
from dataclasses import dataclass
from itertools import count

import pytest

from npi.formats.input_file import InputFile
from npi.formats.merge.outcome import Choices
from npi.model.plan.edits import TaskEdit
from npi.services.deliveries.imports import import_deliveries
from npi.services.imports.exports import export_program
from npi.services.imports.merging import apply_import, preview_import
from npi.services.imports.uploads import Upload
from npi.services.plans.program_edits import edit_program, start_program
from npi.services.plans.task_edits import edit_tasks, revision_changes, undo_task_edits
from tests.formats.plans.reading import project, xml_task

SEEDS = int(os.environ.get("RENUMBER_SEEDS", "5"))
ATLAS = {"id": "atlas", "start": "2027-03-01", "tpms": ["tpm"], "axes": ["hardware", "firmware"]}
NUMBERINGS = {
    "numbers": str,
    "tens": lambda n: f"{n}0",
    "codes": lambda n: f"T-{n:02}",
    "outline": lambda n: f"1.{n}",
    "letters": lambda n: chr(64 + n),
}


@pytest.fixture
def bring(tool):
    start_program(tool.context, ATLAS | {"phases": ["evt", "dvt"]})

    def bring(content, name="plan.csv", **choices):
        upload = Upload(InputFile.of_bytes(name, content.encode()))
        chosen = Choices(**{key: frozenset(names) for key, names in choices.items()})
        preview = preview_import(tool.context, "atlas", upload, chosen)
        imported = apply_import(tool.context, "atlas", upload, chosen)
        assert (preview.outcome, preview.finish) == (imported.preview.outcome, imported.preview.finish)
        return imported.preview.outcome

    return bring


def chain(names, number=str):
    """Each row follows the one above it."""
    rows = (
        f"{number(n)},{name},2,{number(n - 1) if n > 1 else ''}" for n, name in enumerate(names.split(), 1)
    )
    return "\n".join(["ID,Name,Duration,Depends on", *rows])


def started(tool):
    return [task.name for task in tool.program.tasks if task.actual_start]


@pytest.mark.parametrize("number", NUMBERINGS.values(), ids=NUMBERINGS)
def test_progress_and_references_stay_with_their_task_when_the_ids_are_renumbered(bring, tool, number):
    bring(chain("Rack Soak Ship", number))
    soak = number(2)
    tool.edit(soak, actual_start="2027-03-02")
    tool.edit("lot", "add", kind="delivery", promised="2027-04-01", after=[soak])
    risks = [{"id": "heat", "name": "Heat", "task": soak, "probability": 0.3, "impact": "2d"}]
    edit_program(tool.context, "atlas", tool.revision, {"risks": risks})
    for _ in range(2):
        assert not bring(chain("Order Rack Soak Ship", number)).conflicts
    tasks = tool.tasks
    after = {task.name: [tasks[link.predecessor].name for link in task.after] for task in tasks.values()}
    assert after == {"Order": [], "Rack": ["Order"], "Soak": ["Rack"], "Ship": ["Soak"], "": ["Soak"]}
    assert started(tool) == [tasks[tool.program.risks[0].task].name] == ["Soak"]


def test_a_tools_own_numbers_are_trusted_until_the_names_show_that_they_shifted(bring, tool):
    def plan(*names):
        return project(*(xml_task(n, Name=name) for n, name in enumerate(names, 1)))

    bring(plan("Rack", "Soak"), "hw.xml")
    tool.edit("2", actual_start="2027-03-02")
    for names in (("Rack", "Burn-in"), ("Order", "Rack", "Burn-in")):
        assert not bring(plan(*names), "hw.xml").conflicts
        assert started(tool) == ["Burn-in"]


@pytest.mark.parametrize(("answer", "progress", "missing"), [("take", "Paint", []), ("keep", "Soak", ["2"])])
def test_a_new_name_in_the_place_of_a_started_task_is_asked_about(bring, tool, answer, progress, missing):
    bring(chain("Rack Soak Ship"))
    assert not bring(chain("Rack Soak Pack")).conflicts
    tool.edit("2", actual_start="2027-03-02")
    (question,) = bring(chain("Rack Paint Pack")).unsettled
    assert (question.key, question.file, started(tool)) == ("tasks.2.row", '"Paint" at line 3', ["Soak"])
    outcome = bring(chain("Rack Paint Pack"), **{answer: [question.key]})
    assert (started(tool), [each.id for each in outcome.missing]) == ([progress], missing)
    assert not bring(chain("Rack Paint Pack")).conflicts


def test_a_task_that_another_waits_for_is_asked_about_too(bring, tool):
    bring(chain("Rack Soak"))
    tool.edit("ramp", "add", estimate="1d", after=["2"])
    assert [each.key for each in bring(chain("Rack Paint")).unsettled] == ["tasks.2.row"]


def test_an_arrival_stays_with_its_delivery_when_their_sheet_is_renumbered(bring, tool):
    def deliver(*parts):
        rows = "".join(f"{n},{part},acme,2027-04-01\n" for n, part in enumerate(parts, 1))
        sheet = InputFile.of_bytes("parts.csv", f"ID,Part,Supplier,Promised\n{rows}".encode())
        import_deliveries(tool.context, "atlas", sheet)

    deliver("Trays", "Fans")
    tool.edit("1", actual_finish="2027-03-01")
    for _ in range(2):
        deliver("Cables", "Trays", "Fans")
    arrived = [(task.name, task.finished) for task in tool.program.tasks]
    assert arrived == [("Trays", True), ("Fans", False), ("Cables", False)]


def test_rows_of_one_name_and_no_id_keep_their_progress(bring, tool):
    def sheet(*days):
        rows = (f",Review,2027-03-{day:02},2027-03-{day:02}" for day in days)
        return "\n".join(["ID,Name,Start,Finish", "1,Rack,2027-03-01,2027-03-02", *rows])

    bring(sheet(8, 15))
    tool.edit("review~2", owner="lab")
    assert [each.file for each in bring(sheet(3, 8, 15), take=["all"]).conflicts] == ['"Review" at line 5']
    assert [task.constraint.date.day for task in tool.program.tasks if task.owner] == [15]


def test_a_second_plan_with_the_same_names_and_its_own_ids_overwrites_nothing(bring, tool):
    bring(chain("Design Build", lambda n: f"HW{n}"), "hw.csv")
    bring(chain("Design Build", lambda n: f"SW{n}"), "sw.csv")
    assert sorted(tool.tasks) == ["HW1", "HW2", "SW1", "SW2"]


@dataclass
class Row:
    name: str
    days: int
    """No two rows have the same, so the test can tell which task is which."""


def shuffled(chance, rows, new_row):
    """A new row never has the name of one just deleted: that is the same as editing its duration."""
    gone, added = set(), []
    for _ in range(chance.randint(1, 3)):
        action = chance.choice(["insert", "delete", "move", "replace"])
        row = rows.pop(chance.randrange(len(rows))) if action != "insert" and len(rows) > 2 else None
        if action == "move" and row:
            rows.insert(chance.randint(0, len(rows)), row)
            continue
        gone.add(row and row.name)
        if action != "delete":
            added.append(new_row())
    for row in added:
        row.name = f"Step {row.days}" if row.name in gone else row.name
        rows.insert(chance.randint(0, len(rows)), row)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_progress_stays_with_its_task_or_the_import_asks(bring, tool, seed):
    chance, days, number = random.Random(seed), count(1), list(NUMBERINGS.values())[seed % 5]

    def new_row():
        length = next(days)
        return Row(chance.choice(["Review", "Test", f"Step {length}", f"Step {length}"]), length)

    def sheet():
        lines = (f"{number(n)},{row.name},{row.days}" for n, row in enumerate(rows, 1))
        return "\n".join(["ID,Name,Duration", *lines])

    rows = [new_row() for _ in range(8)]
    bring(sheet())
    for _ in range(10):
        fresh = [task for task in tool.program.tasks if not task.remaining and chance.random() < 0.5]
        edits = [TaskEdit(id=task.id, fields={"remaining": str(task.estimate)}) for task in fresh]
        if edits:
            edit_tasks(tool.context, "atlas", tool.revision, edits)
        before = tool.tasks
        shuffled(chance, rows, new_row)
        if questions := bring(sheet(), retire=["all"]).unsettled:
            assert tool.tasks == before
            answers = {"take": [], "keep": []}
            for each in questions:
                row = rows[int(each.file.split()[-1]) - 2]
                is_it = row.days == before[each.path[1]].estimate.amount
                assert not (is_it and row.name.startswith("Step")), "a name of its own needs no question"
                answers["take" if is_it else "keep"].append(each.key)
            assert not bring(sheet(), retire=["all"], **answers).unsettled
        tasks = tool.program.tasks
        assert sorted(task.estimate.amount for task in tasks) == sorted(row.days for row in rows)
        recorded = {task.estimate for task in before.values() if task.remaining}
        for task in tasks:
            assert task.remaining == (task.estimate if task.estimate in recorded else None)


def test_an_import_that_was_undone_can_be_made_again(bring, tool):
    first = chain("Rack Soak Ship")
    second = "ID,Name,Duration,Depends on\n1,Soak,5,\n2,Rack,2,1\n3,Cable,1,2"
    for content in (first, second):
        before = tool.program.tasks
        bring(content, retire=["all"])
        imported = tool.program.tasks
        undo_task_edits(tool.context, "atlas", tool.revision)
        assert tool.program.tasks == before
        assert not bring(content, retire=["all"]).conflicts
        assert tool.program.tasks == imported != before


def test_only_what_was_undone_of_an_import_comes_back(bring, tool):
    bring(chain("Rack Soak"))
    longer = chain("Rack Soak").replace(",2,", ",4,")
    bring(longer)
    made = tool.revision
    undo_task_edits(tool.context, "atlas", made, revision_changes(tool.context, "atlas", made)[0])
    tool.edit("2", estimate="9d")
    tool.edit("2", estimate="4d")
    undo_task_edits(tool.context, "atlas", tool.revision)
    bring(longer)
    assert [str(task.estimate) for task in tool.program.tasks] == ["4d", "9d"]


OUTLINE = (
    "id,name,duration,parent\nevt,EVT,,\na,A,1,evt\nsub,Sub,,evt\nb,B,1,sub\nc,C,1,sub\ndvt,DVT,,\nd,D,1,dvt"
)


@pytest.mark.parametrize("through", ["plan", "export"])
def test_a_row_moved_under_another_summary_takes_its_phase_and_axis(bring, tool, through):
    bring(OUTLINE)
    tool.edit("evt", phase="evt", axis="hardware")
    tool.edit("dvt", phase="dvt", axis="firmware")
    tool.edit("c", phase="dvt", axis="hardware")
    content = OUTLINE if through == "plan" else export_program(tool.context, "atlas", ".csv").decode()
    lines = content.split("\n")
    row = next(n for n, line in enumerate(lines) if line.startswith("sub,"))
    parent = lines[0].lower().split(",").index("parent")
    lines[row] = ",".join(
        "dvt" if n == parent else cell for n, cell in enumerate(lines[row].strip().split(","))
    )
    assert "tasks.b.phase" in [each.key for each in bring("\n".join(lines)).changes]
    assert not bring("\n".join(lines)).changes
    placed = {name: (task.phase, task.axis) for name, task in tool.tasks.items()}
    assert placed["sub"] == placed["b"] == placed["c"] == ("dvt", "firmware")
    assert placed["a"] == ("evt", "hardware")


def test_a_moved_row_keeps_the_phase_that_its_own_cell_gives(bring, tool):
    plan = "id,duration,parent,phase\nevt,,,evt\na,1,evt,evt\nb,1,evt,\nc,1,evt,\ndvt,,,dvt\nd,1,dvt,"
    bring(plan)
    bring(plan.replace("a,1,evt", "a,1,dvt").replace("b,1,evt", "b,1,dvt"))
    assert (tool.tasks["a"].phase, tool.tasks["b"].phase) == ("evt", "dvt")
