"""How likely each gate's date is, given the ranges of all that leads to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from npi.model.plan import Task
from npi.model.risk import RiskSettings
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal, open_phases
from npi.schedule.progress import Progress
from npi.schedule.risk.simulation import DEFAULT_RUNS, Simulation, Spread, simulate


@dataclass(frozen=True)
class Odds:
    """With open ends in the goal, each date is "no earlier than" and each chance "at most"."""

    goal: Goal
    spread: Spread
    due: date | None
    """The date promised for it, or else its phase's deadline."""

    @property
    def chance(self) -> float | None:
        return self.spread.chance_by(self.due) if self.due else None


@dataclass(frozen=True)
class Driver:
    task: Task
    criticality: float
    sensitivity: float


@dataclass(frozen=True)
class Risk:
    odds: Odds
    """Of the goal, which criticality and sensitivity also concern."""
    gates: tuple[Odds, ...]
    simulation: Simulation

    @property
    def assumed(self) -> int:
        """How many nodes took the default range."""
        return int(self.simulation.ranges.assumed.sum())

    def drivers(self, most: int) -> list[Driver]:
        """The work that is both often critical and uncertain enough to move the date."""
        schedule, ran = self.odds.spread.schedule, self.simulation
        lasting = np.flatnonzero(ran.criticality * ran.ranges.worst[: len(ran.criticality)])
        weight = (ran.criticality * np.abs(ran.sensitivity))[lasting]
        ranked = lasting[np.lexsort((-ran.criticality[lasting], -weight))][:most]
        return [
            Driver(schedule.tasks[n], float(ran.criticality[n]), float(ran.sensitivity[n])) for n in ranked
        ]


def assess_risk(
    assessment: Assessment,
    phase_id: str | None,
    promised: Mapping[str | None, date] | None = None,
    *,
    settings: RiskSettings | None = None,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    progress: Progress | None = None,
) -> Risk:
    """`promised` holds dates to meet, by phase; None stands for the plan's finish."""
    target, gates = goal(assessment, phase_id), [goal(assessment, each) for each in open_phases(assessment)]
    simulation = simulate(
        assessment.schedule,
        settings or assessment.program.risk,
        runs=runs,
        seed=seed,
        goal=target.node,
        watched=[gate.node for gate in gates],
        progress=progress,
    )
    due = {phase.id: phase.deadline for phase in assessment.program.phases} | dict(promised or {})
    odds = [Odds(each, simulation.spreads[each.node], due.get(each.phase)) for each in (target, *gates)]
    return Risk(odds[0], tuple(odds[1:]), simulation)
