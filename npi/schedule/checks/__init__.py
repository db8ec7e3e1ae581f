"""Fourteen checks of a plan's quality, after DCMA's. They are advice, and hold no gate."""

from collections.abc import Mapping
from datetime import date

from npi.schedule.checks import logic, progress
from npi.schedule.checks.check import Check, Scope
from npi.schedule.cpm.schedule import Schedule

__all__ = ["Check", "check_plan"]

_CHECKS = (
    logic.missing_links,
    logic.leads,
    logic.lags,
    logic.link_types,
    logic.hard_constraints,
    logic.high_float,
    logic.negative_float,
    logic.long_tasks,
    progress.invalid_dates,
    logic.unowned_work,
    progress.missed_finishes,
    logic.delay_reaches_finish,
    progress.critical_path_length_index,
    progress.baseline_execution_index,
)


def check_plan(schedule: Schedule, baseline: Mapping[str, date] | None = None) -> tuple[Check, ...]:
    """Give it a schedule in which pins hold: it judges the plan as typed.

    `baseline` holds finishes by task id. They take the place of the tasks' own `baseline_finish`.
    """
    scope = Scope(schedule, baseline or {})
    return tuple(check(scope) for check in _CHECKS)
