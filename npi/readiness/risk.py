"""How likely each gate's date is, given the ranges and the risks of all that leads to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.nodes.bug import BugNode
from npi.model.nodes.node import nodes_of
from npi.model.plan.tasks import Task
from npi.model.program.buffer import Distribution, RiskSettings
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal, open_phases
from npi.schedule.progress import Progress
from npi.schedule.risk.simulation import DEFAULT_RUNS, Simulation, Spread, simulate


@dataclass(frozen=True)
class Odds:
    """If work has no estimate, each date is "no earlier than" and each chance "at most"."""

    goal: Goal
    spread: Spread
    due: date | None
    """The date promised for it, or else its phase's deadline."""

    @property
    def chance(self) -> float | None:
        if self.due is None:
            return None
        return 0.0 if self.goal.unfit_reasons else self.spread.chance_by(self.due)


@dataclass(frozen=True)
class Driver:
    task: Task
    criticality: float
    sensitivity: float


@dataclass(frozen=True)
class RiskAnalysis:
    odds: Odds
    """Of the goal, which criticality and sensitivity also concern."""
    gates: tuple[Odds, ...]
    simulation: Simulation

    @property
    def assumed(self) -> int:
        """How many nodes took the default range."""
        return int(self.simulation.ranges.assumed.sum())

    def drivers(self, limit: int) -> list[Driver]:
        """The work that is both often critical and uncertain enough to move the date."""
        tasks = self.odds.spread.schedule.tasks
        criticality, sensitivity = self.simulation.criticality, self.simulation.sensitivity
        takes_time = self.simulation.ranges.worst[: len(tasks)] > 0
        found = np.flatnonzero(takes_time & (criticality > 0))
        weight = criticality[found] * np.abs(sensitivity[found])
        ranked = found[np.lexsort((-criticality[found], -weight))]
        return [Driver(tasks[n], float(criticality[n]), float(sensitivity[n])) for n in ranked[:limit]]


def risk_settings(
    program: Program, distribution: Distribution | None, correlation: float | None
) -> RiskSettings:
    """The program's own, except for those that are given."""
    if correlation is not None and not 0 <= correlation <= 1:
        message = f"A correlation of {correlation:g} is out of range"
        raise InputError(Diagnostic("correlation", message, "Use 0 to 1."))
    given = {"distribution": distribution, "correlation": correlation}
    return program.risk.model_copy(update={name: value for name, value in given.items() if value is not None})


def assess_risk(
    assessment: Assessment,
    phase_id: str | None,
    promised: Mapping[str | None, date] | None = None,
    *,
    settings: RiskSettings | None = None,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    rank: bool = False,
    progress: Progress | None = None,
) -> RiskAnalysis:
    """`promised` holds dates to meet, by phase; None stands for the plan's finish."""
    program = assessment.program
    target, gates = goal(assessment, phase_id), [goal(assessment, each) for each in open_phases(assessment)]
    nodes = assessment.graph.plan.tasks[len(assessment.graph.index.tasks) :]
    simulation = simulate(
        assessment.schedule,
        settings or program.risk,
        runs=runs,
        seed=seed,
        goal=target.node,
        watched=[gate.node for gate in gates],
        risks=program.risks,
        skippable=[bug.id for bug in nodes_of(nodes, BugNode)],
        rank=rank,
        progress=progress,
    )
    due: dict[str | None, date | None] = {phase.id: phase.deadline for phase in program.phases}
    due |= {phase: program.local(when) for phase, when in (promised or {}).items()}
    odds = [Odds(each, simulation.spreads[each.node], due.get(each.phase)) for each in (target, *gates)]
    return RiskAnalysis(odds[0], tuple(odds[1:]), simulation)
