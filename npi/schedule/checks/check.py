"""A check's result, and the tasks that checks count."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from propcache.api import cached_property

from npi.model.formatting import pluralize
from npi.model.plan.links import Link
from npi.schedule.cpm.schedule import Schedule

NOTHING_LEFT = "No unfinished task is left."


@dataclass(frozen=True)
class Check:
    id: str
    name: str
    limit: str
    state: Literal["passed", "failed", "not_judged"]
    summary: str
    """What was found, or why it cannot be judged."""
    value: float | None = None
    """A share from 0 to 1, a count or an index, as `limit` has it."""
    tasks: tuple[str, ...] = ()
    """The offending tasks. A check that allows a few may pass with some."""
    remedy: str = ""


class Scope:
    """Positions among the schedule's tasks. Gates, criteria and sign-offs are not counted."""

    def __init__(self, schedule: Schedule, baseline: Mapping[str, date]) -> None:
        self._baseline = baseline
        self.schedule, self.network, self.tasks = schedule, schedule.network, schedule.tasks
        self._own = [number for number, task in enumerate(self.tasks) if task.is_task]
        self.details = [number for number in self._own if not self.network.summary[number]]
        self.unfinished = [number for number in self.details if not self.network.nodes.done[number]]

    @cached_property
    def links(self) -> list[tuple[int, Link]]:
        """Those into unfinished tasks and summaries, each with its successor."""
        waiting = (number for number in self._own if not self.network.nodes.done[number])
        known = self.network.index
        return [(n, link) for n in waiting for link in self.tasks[n].after if link.predecessor in known]

    @cached_property
    def baselines(self) -> dict[int, int]:
        """The baseline finishes, as wall times."""
        tasks = ((number, self.tasks[number]) for number in self.details)
        stated = ((number, self._baseline.get(task.id, task.baseline_finish)) for number, task in tasks)
        return {n: self.network.office_calendar(n).as_finish(finish) for n, finish in stated if finish}

    def ids(self, numbers: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.tasks[number].id for number in dict.fromkeys(numbers))


@dataclass(frozen=True)
class Rule:
    id: str
    name: str
    limit: str
    remedy: str

    def not_judged(self, why: str) -> Check:
        return Check(self.id, self.name, self.limit, "not_judged", why)

    def judged(self, passed: bool, summary: str, value: float, tasks: tuple[str, ...]) -> Check:
        state: Literal["passed", "failed"] = "passed" if passed else "failed"
        return Check(self.id, self.name, self.limit, state, summary, value, tasks, self.remedy)


@dataclass(frozen=True)
class CountRule:
    """Allows offenders up to a share of what it counts."""

    id: str
    name: str
    max_percent: int
    fault: str
    remedy: str
    noun: str = "task"

    @property
    def rule(self) -> Rule:
        limit = f"at most {self.max_percent}%" if self.max_percent else "none"
        return Rule(self.id, self.name, limit, self.remedy)

    def judge(self, scope: Scope, offenders: Sequence[int], among: int, if_none: str = NOTHING_LEFT) -> Check:
        if not among:
            return self.rule.not_judged(if_none)
        found = len(offenders)
        summary = f"{self.fault}: {found:,} of {pluralize(among, self.noun)} ({found / among:.1%})."
        value = found / among if self.max_percent else found
        return self.rule.judged(found * 100 <= self.max_percent * among, summary, value, scope.ids(offenders))
