"""Which tasks have the same people in the same way, so that one of them can stand for all."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from npi.model.plan.staffing import staffing_inputs
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import Ints


class Crews(NamedTuple):
    numbers: dict[Hashable, int]
    crew: Ints
    """By task: one of those numbers."""

    def examples(self) -> tuple[Ints, Ints]:
        """The first task of each crew, in order; and for each task, the place of its example among them."""
        first = np.full(len(self.numbers), len(self.crew))
        np.minimum.at(first, self.crew, np.arange(len(self.crew)))
        examples = np.sort(first[first < len(self.crew)])
        return examples, examples.searchsorted(first)[self.crew]


def crew_of(task: Task) -> Hashable:
    return task.owner, task.assignments, task.calendar, staffing_inputs(task)


def read_crews(tasks: Sequence[Task], known: Crews | None = None) -> Crews:
    """`known` has -1 for the tasks that are to be read."""
    numbers, crew = (dict(known.numbers), known.crew.copy()) if known else ({}, np.full(len(tasks), -1))
    unread = np.flatnonzero(crew < 0)
    crew[unread] = [numbers.setdefault(crew_of(tasks[n]), len(numbers)) for n in unread.tolist()]
    return Crews(numbers, crew)
