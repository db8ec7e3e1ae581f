"""The input of the plan writers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import Duration
from npi.model.plan.tasks import Task
from npi.model.program.program import Program

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Cell = str | float | date | None


class Computed(NamedTuple):
    start: datetime
    finish: datetime
    working_minutes: int
    total_float_days: float
    critical: bool


@dataclass(frozen=True)
class Export:
    """A scheduled program, ready to be written as a plan."""

    program: Program
    rows: tuple[Task, ...]
    """Its tasks, and the gates, criteria and sign-offs that bear on their dates."""
    computed: Mapping[str, Computed]
    """For each active row."""
    status_date: date | None
    revision: str | None
    """The digest of the stored revision, against which a re-import is merged."""
    counted_down: Mapping[str, Duration]
    """The rows whose time left is that of the status date, and not the one stated on an earlier day."""
    as_start: Callable[[date, str | None], datetime]
    """Gives a bare date the time that it stands for on the named calendar."""
    as_finish: Callable[[date, str | None], datetime]
    public_holidays: Callable[[Calendar], Iterable[date]]
    lists: Sequence[tuple[str, Sequence[Sequence[Cell]]]] = ()
    """The further sheets of a workbook: each one's name, and its header and rows."""

    def outline(self) -> Iterator[tuple[Task, int]]:
        """Each row with its depth from 0, and each summary just before its children."""
        children: dict[str | None, list[Task]] = {}
        for task in self.rows:
            children.setdefault(task.parent, []).append(task)
        waiting = [(task, 0) for task in reversed(children.get(None, ()))]
        while waiting:
            task, depth = waiting.pop()
            yield task, depth
            waiting += ((child, depth + 1) for child in reversed(children.get(task.id, ())))


def storable(text: str) -> str:
    """XML, and so Excel, cannot hold control characters."""
    return _NOT_IN_XML.sub(" ", text)
