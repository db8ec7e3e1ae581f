import pytest

from npi.model.plan.edits import TaskEdit
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import read_program


class Tool:
    """The stored program `atlas`, as its TPM sees and edits it."""

    def __init__(self, store):
        self.context = Context(store, Caller("dashboard", "tpm"))

    @property
    def program(self):
        with read_program(self.context, "atlas") as tx:
            return tx.program

    @property
    def revision(self):
        with read_program(self.context, "atlas") as tx:
            return tx.revised.revision

    @property
    def tasks(self):
        return {task.id: task for task in self.program.tasks}

    def edit(self, task_id, action="update", **fields):
        edit_tasks(self.context, "atlas", self.revision, [TaskEdit(id=task_id, action=action, fields=fields)])


@pytest.fixture
def tool(store):
    return Tool(store)
