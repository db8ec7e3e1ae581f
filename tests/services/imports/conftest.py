import pytest

from npi.model.edits import TaskEdit
from npi.services.context import Caller, Context
from npi.services.records import viewing
from npi.services.task_edits import edit_tasks


class Tool:
    """The stored program `atlas`, as its TPM sees and edits it."""

    def __init__(self, store):
        self.context = Context(store, Caller("dashboard", "tpm"))

    @property
    def program(self):
        with viewing(self.context, "atlas") as records:
            return records.program

    @property
    def revision(self):
        with viewing(self.context, "atlas") as records:
            return records.revised.revision

    @property
    def tasks(self):
        return {task.id: task for task in self.program.tasks}

    def edit(self, task_id, action="update", **fields):
        edit_tasks(self.context, "atlas", self.revision, [TaskEdit(id=task_id, action=action, fields=fields)])


@pytest.fixture
def tool(store):
    return Tool(store)
