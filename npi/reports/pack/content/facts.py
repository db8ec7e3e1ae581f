"""The data that a pack's content is built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from propcache.api import cached_property

from npi.gating.bugs.register import BugRegister
from npi.gating.gates.gates import Gate
from npi.gating.verdicts.yields import Failures
from npi.model.fleet import Unit
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.scenarios import SavedScenario
from npi.model.program.criteria import Criterion, FirstPass
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Fever, TrendPoint, current_baseline, fever
from npi.readiness.diffs import Diff, DiffSide
from npi.readiness.goals import Goal, goal
from npi.readiness.outlook import outlook
from npi.readiness.playbook.findings import Audit
from npi.readiness.risk import Odds, RiskAnalysis, assess_risk
from npi.reports.pack.content.lists import clip
from npi.reports.text.goals import percent_chance
from npi.schedule.checks import Check
from npi.schedule.cpm.schedule import Days
from npi.schedule.drag import drag_days
from npi.schedule.levelling.demand import SupplyCheck, check_supply


@dataclass(frozen=True)
class Facts:
    diff: Diff
    """Its later side is the pack's own moment."""
    revision: int
    trend: Sequence[TrendPoint]
    checks: Sequence[Check]
    audits: Sequence[Audit] | None
    """None where the plan is too large to wait for them."""
    bugs: BugRegister
    units: Sequence[Unit]
    yields: Mapping[str, Mapping[str, FirstPass]]
    """By criterion of this gate, and then by config."""
    failures: Sequence[Failures]
    scenarios: Sequence[SavedScenario]

    @property
    def now(self) -> DiffSide:
        return self.diff.after

    @property
    def assessment(self) -> Assessment:
        """With servers."""
        return self.now.assessment.with_servers

    @property
    def program(self) -> Program:
        return self.assessment.program

    @property
    def gate(self) -> Gate:
        return self.assessment.gate(self.diff.phase.id)

    @property
    def is_open(self) -> bool:
        return self.gate.state != "exited"

    @property
    def is_unplanned(self) -> bool:
        found = outlook(self.assessment, self.gate.phase.id)
        return found is not None and found.unplanned

    @property
    def node(self) -> str:
        return gate_node(self.gate.phase.id)

    @property
    def name(self) -> str:
        """The gate's, short enough for a slide's title."""
        return clip(self.gate.phase.name, 30)

    @property
    def tpms(self) -> str:
        return ", ".join(self.program.tpms)

    @cached_property
    def criteria(self) -> list[Criterion]:
        return [each for each in self.program.criteria if each.phase == self.diff.phase.id]

    @cached_property
    def fever(self) -> Fever | None:
        baseline = current_baseline(self.assessment, self.now.entries)
        return fever(self.assessment, baseline) if baseline else None

    @cached_property
    def risk(self) -> RiskAnalysis:
        """Of the plan's finish, with the odds of each open gate."""
        promised = self.fever.baseline.promised if self.fever else None
        return assess_risk(self.assessment.with_server_links, None, promised)

    def odds(self, phase_id: str | None) -> Odds | None:
        """None for a gate that has exited, or that comes before any work."""
        return next(
            (each for each in (self.risk.odds, *self.risk.gates) if each.goal.phase == phase_id), None
        )

    def chance(self, phase_id: str | None) -> str:
        """Of its committed date, such as "at most 24%". Empty if it has none."""
        odds = self.odds(phase_id)
        return percent_chance(odds) if odds else ""

    @cached_property
    def unfinished(self) -> list[int]:
        """The schedule's positions of the detail tasks with work left."""
        schedule = self.assessment.schedule
        summary, done = schedule.network.summary, schedule.network.finished
        return [n for n, task in enumerate(schedule.tasks) if task.is_task and not summary[n] and not done[n]]

    @cached_property
    def unattached(self) -> int:
        """How many unfinished tasks lead to no gate."""
        floats = self.now.assessment.schedule.float_days_to(gate_node(self.program.phases[-1].id))
        return int(np.isinf(floats[self.unfinished]).sum())

    @property
    def gates_ignore_plan(self) -> bool:
        """As after an import whose tasks have no phase."""
        return self.is_open and 0 < self.unattached == len(self.unfinished)

    @cached_property
    def path_goal(self) -> Goal:
        """Where the critical path leads: to the gate, or to the finish if nothing takes time before it."""
        schedule, phase_id = self.assessment.schedule, self.gate.phase.id
        path = self.assessment.path_to(phase_id)
        takes_time = any(schedule.durations[schedule.position(node)] for node in path)
        return goal(self.assessment, None if self.gates_ignore_plan and not takes_time else phase_id)

    @cached_property
    def drag(self) -> Days:
        return drag_days(self.assessment.with_server_links.schedule, self.path_goal.node)

    @cached_property
    def poles(self) -> list[int]:
        """The schedule's positions of the steps with any drag, the greatest first."""
        return sorted(np.flatnonzero(self.drag > 0).tolist(), key=lambda n: -self.drag[n])

    @cached_property
    def supply(self) -> SupplyCheck:
        return check_supply(self.now.assessment.schedule)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.program.zone)
