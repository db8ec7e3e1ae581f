"""What an audit says, and how the audits recognise kinds of work."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from propcache.api import cached_property

from npi.gating.gates.flags import is_enablement
from npi.gating.gates.gates import Gate
from npi.model.plan.tasks import Task
from npi.model.program.criteria import Criterion
from npi.model.program.program import standard_phase
from npi.readiness.assessment import Assessment

_PVT_AS_A_WORD = re.compile(r"(?<![a-z])pvt(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    subject: str
    """A node of the graph, a product group or a build."""
    text: str
    days: float | None = None
    """The working days at stake, where they were computed."""


@dataclass(frozen=True)
class Audit:
    id: str
    title: str
    state: Literal["flagged", "clear", "not_checked"]
    summary: str
    remedy: str = ""
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Practice:
    id: str
    title: str
    remedy: str

    def judged(self, findings: Iterable[Finding], flagged: str, clear: str) -> Audit:
        if found := tuple(findings):
            return Audit(self.id, self.title, "flagged", flagged, self.remedy, found)
        return Audit(self.id, self.title, "clear", clear)

    def not_checked(self, why: str, remedy: str = "") -> Audit:
        """With nothing to look at, an audit is never clear."""
        return Audit(self.id, self.title, "not_checked", why, remedy)


class Work:
    """An assessment's detail tasks and gates, with the tests that classify them."""

    def __init__(self, assessment: Assessment) -> None:
        self.assessment, self.schedule = assessment, assessment.schedule
        self.tasks = [
            task
            for task, summary in zip(self.schedule.tasks, self.schedule.network.summary.tolist(), strict=True)
            if not summary and task.is_task
        ]
        self.gates = assessment.evaluation.gates
        self._standard = {gate.phase.id: standard_phase(gate.phase.id) for gate in self.gates}

    def phases(self, standard: str) -> list[Gate]:
        """`dvt` gives DVT and DVT2."""
        return [gate for gate in self.gates if self._standard[gate.phase.id] == standard]

    def is_in(self, standard: str, item: Task | Criterion) -> bool:
        return self._standard.get(item.phase or "") == standard

    @cached_property
    def before_pvt(self) -> list[Gate]:
        """The last of these opens PVT. Empty if there is no PVT."""
        pvt = self.phases("pvt")
        return list(self.gates[: self.gates.index(pvt[0])]) if pvt else []

    def tags(self, task: Task) -> set[str]:
        """Its own and its summaries'."""
        above = self.schedule.lineage(task) if task.parent else (task,)
        return {tag.casefold() for each in above for tag in each.tags}

    def is_enablement(self, task: Task) -> bool:
        tags = self.tags(task) if task.parent else None
        return is_enablement(task.model_copy(update={"tags": tuple(tags)}) if tags else task)

    def is_performance(self, item: Task | Criterion) -> bool:
        if isinstance(item, Task) and "performance" in self.tags(item):
            return True
        if not self.is_in("dvt", item) or (item.group is None and item.axis != "workloads"):
            return False
        return isinstance(item, Criterion) or (item.kind == "task" and not self.is_enablement(item))

    @cached_property
    def tapeouts(self) -> list[Task]:
        """In order of date."""
        tapeouts = (task for task in self.tasks if task.kind == "tapeout")
        return sorted(tapeouts, key=lambda task: self.schedule.finish_of(task.id))

    @property
    def pvt_tapeout(self) -> Task | None:
        """It releases PVT hardware: the first that is in PVT or named for it, else the last of DVT."""
        named = (
            task
            for task in self.tapeouts
            if self.is_in("pvt", task) or _PVT_AS_A_WORD.search(" ".join((task.id, task.name, *task.tags)))
        )
        in_dvt = (task for task in reversed(self.tapeouts) if self.is_in("dvt", task))
        return next(named, None) or next(in_dvt, None)
