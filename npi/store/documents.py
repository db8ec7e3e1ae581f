"""Parsing a revision's document. Revisions share their unchanged tasks, which are most of their memory."""

from weakref import WeakValueDictionary

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json

from npi.model.plan.tasks import Task
from npi.model.program.program import Program

_TASKS: WeakValueDictionary[bytes, Task] = WeakValueDictionary()
"""Each task that some revision in memory holds, by its JSON."""


class _Document(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    tasks: tuple[object, ...] = ()


def parsed_program(document: str) -> Program:
    """Equal to `Program.model_validate_json(document)`, since a task is validated without the others."""
    fields = dict(_Document.model_validate_json(document))
    texts = [to_json(task) for task in fields["tasks"]]
    tasks = {text: task for text in texts if (task := _TASKS.get(text))}
    new = {text: written for text, written in zip(texts, fields["tasks"], strict=True) if text not in tasks}
    program = Program.model_validate_json(to_json(fields | {"tasks": list(new.values())}))
    for text, task in zip(new, program.tasks, strict=True):
        tasks[text] = _TASKS[text] = task
    return program.model_copy(update={"tasks": tuple(tasks[text] for text in texts)})
