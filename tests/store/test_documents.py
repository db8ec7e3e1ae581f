import gc
import weakref

import pytest
from pydantic import ValidationError

from npi.model.program.program import Program
from npi.store.documents import parsed_program
from npi.store.programs import document_of

AWKWARD = [
    {"id": "a", "name": 'Ünï "},{"id":"b"} \\ \u2028 🚦', "priority": 10**30, "percent_complete": 100 / 3},
    {"id": "b", "estimate": "0.1h", "after": ["a SS+50%"], "servers": {"id": 2}, "deadline": "2027-03-01"},
    {"id": "c", "deadline": "2027-03-01T00:00"},
    {"id": "c", "deadline": "2027-03-01T00:00"},
]


def document(*tasks):
    return document_of(Program.model_validate({"id": "p", "start": "2027-03-01", "tasks": tasks}))


@pytest.mark.parametrize("tasks", [[], AWKWARD])
def test_a_document_reads_the_same_whether_or_not_its_tasks_are_known(tasks):
    written = document(*tasks)
    held = parsed_program(document(*tasks[1:2])), parsed_program(written), parsed_program(written)
    assert held[1] == held[2] == Program.model_validate_json(written)
    assert document_of(held[2]) == written


def test_revisions_share_only_the_tasks_that_are_unchanged():
    before = parsed_program(document({"id": "kept"}, {"id": "edited", "estimate": "1d"}))
    after = parsed_program(document({"id": "edited", "estimate": "2d"}, {"id": "kept"}))
    assert after.tasks[1] is before.tasks[0]
    assert [str(each.estimate) for each in (before.tasks[1], after.tasks[0])] == ["1d", "2d"]


def test_a_task_is_freed_with_the_last_revision_that_holds_it():
    task = weakref.ref(parsed_program(document({"id": "freed"})).tasks[0])
    gc.collect()
    assert task() is None


@pytest.mark.parametrize("damaged", ["", "[]", '{"tasks": 5}', '{"id":"p","start":"2027-03-01","tasks":[5]}'])
def test_a_damaged_document_is_invalid(damaged):
    with pytest.raises(ValidationError):
        parsed_program(damaged)
