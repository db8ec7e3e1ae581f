"""A program's risks as a list: whether each is drawn, and what retiring it would gain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic
from npi.model.formatting import truncated_list
from npi.model.plan.tasks import Task
from npi.model.registers.risks import Risk
from npi.readiness.assessment import Assessment
from npi.readiness.risk import assess_risk
from npi.schedule.risk.register import placed_risks
from npi.schedule.risk.simulation import Simulation

Gains = Mapping[str, tuple[float, float]]
"""By risk: the days of P80, and the mean days, that retiring it would gain."""
RiskStatus = Literal["drawn", "occurred", "task_inactive", "task_finished", "closed"]
"""`occurred` lasts until the task has finished. `closed` is retired, or occurred on a finished task."""

_ORDER: tuple[RiskStatus, ...] = ("drawn", "occurred", "task_inactive", "task_finished", "closed")


@dataclass(frozen=True)
class ListedRisk:
    risk: Risk
    task: Task | None
    """None if it is inactive, or has left the plan."""
    status: RiskStatus
    overdue: bool
    """It is still drawn, and its `retire_by` has passed."""
    p80_gain_days: float | None = None
    mean_gain_days: float | None = None

    @property
    def task_title(self) -> str:
        return self.task.title if self.task else self.risk.task


def risk_gains(assessment: Assessment, phase_id: str | None) -> dict[str, tuple[float, float]]:
    """It takes many times as long as P80 does."""
    if not placed_risks(assessment.schedule, assessment.program.risks).risks:
        return {}
    return gains_of(assess_risk(assessment, phase_id, rank=True).simulation)


def gains_of(simulation: Simulation) -> dict[str, tuple[float, float]]:
    return {each.risk.id: (each.p80_days, each.mean_days) for each in simulation.ranking or ()}


def listed_risks(assessment: Assessment, gains: Gains | None = None) -> list[ListedRisk]:
    """Those that are drawn come first, by their gain. Without one, they go by probability times impact."""
    risks, schedule, gains = assessment.program.risks, assessment.schedule, gains or {}
    as_if_open = (each.model_copy(update={"state": "open"}) for each in risks if each.state == "occurred")
    unfinished = {each.id for each in placed_risks(schedule, (*risks, *as_if_open)).risks}
    today = assessment.status_date and date_of(assessment.status_date)
    found = []
    for risk in risks:
        task = schedule.task(risk.task) if risk.task in schedule.network.index else None
        status = _status(risk, task, risk.id in unfinished)
        gain = gains.get(risk.id, ()) if status == "drawn" else ()
        found.append(ListedRisk(risk, task, status, status == "drawn" and risk.is_overdue(today), *gain))
    return sorted(found, key=_rank)


def _status(risk: Risk, task: Task | None, unfinished: bool) -> RiskStatus:
    if unfinished:
        return "drawn" if risk.state == "open" else "occurred"
    if risk.state != "open":
        return "closed"
    return "task_finished" if task else "task_inactive"


def _rank(each: ListedRisk) -> tuple[float, ...]:
    exposure = each.risk.probability * each.risk.impact.minutes()
    return _ORDER.index(each.status), -(each.p80_gain_days or 0), -(each.mean_gain_days or 0), -exposure


def risk_warnings(listed: list[ListedRisk]) -> Iterator[Diagnostic]:
    """What a reader of P80 must know of the risks."""
    kinds = (
        (
            [each for each in listed if each.status == "occurred"],
            "Risks that have occurred are no longer drawn",
            "Check that each one's task has the delay in its estimate or time left.",
        ),
        (
            [each for each in listed if each.overdue],
            "Risks that are past their retire_by are still drawn",
            "Retire each, or give it a new date.",
        ),
        (
            [each for each in listed if each.status == "task_inactive"],
            "Risks whose task is inactive are not drawn",
            "Give each another task, or retire it.",
        ),
    )
    for found, message, remedy in kinds:
        if names := [f'"{each.risk.id}"' for each in found]:
            yield Diagnostic("risks", f"{message}: {truncated_list(names)}", remedy, severity="warning")
