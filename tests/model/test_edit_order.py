"""The edits between two lists of tasks turn the one into the other, order included."""

from hypothesis import given, settings
from hypothesis import strategies as st

from npi.model.plan.edits import edits_between
from npi.model.plan.tasks import Task
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program
from npi.services.plans.task_edits import edited_program
from npi.services.state.context import Caller

TASKS = [Task(id=name, estimate="1d") for name in "abcdefg"]
VERSIONS = [*TASKS, *(task.model_copy(update={"name": "Changed"}) for task in TASKS)]
LISTS = st.lists(st.sampled_from(VERSIONS), unique_by=lambda task: task.id)
EMPTY = Program(id="p", start="2027-03-01", tpms=("tpm",))


@settings(max_examples=150)
@given(LISTS, LISTS)
def test_edits_rebuild_the_list(old, new):
    before, after = (EMPTY.model_copy(update={"tasks": tuple(each)}) for each in (old, new))
    edits = list(edits_between(before, after))
    assert edited_program(Caller("cli", "tpm"), before, TasksById(before.tasks), edits).tasks == after.tasks


def test_a_task_that_is_only_changed_or_only_passed_has_not_moved():
    a, b, c, d = TASKS[:4]
    before = EMPTY.model_copy(update={"tasks": (a, b, c, d)})
    after = EMPTY.model_copy(update={"tasks": (d, a, b.model_copy(update={"name": "B"}), c)})
    assert [(edit.id, edit.below) for edit in edits_between(before, after)] == [("d", ""), ("b", None)]
