"""Why a task has its dates, and the checks of a plan's quality."""

from npi.reports.schemas.base import LocalTime, Number, Schema, TaskJson
from npi.schedule.checks import Check
from npi.schedule.explain.cause import Cause


class ExplanationJson(TaskJson):
    summary: bool
    early_start: LocalTime
    early_finish: LocalTime
    late_start: LocalTime
    late_finish: LocalTime
    total_float_days: Number
    free_float_days: Number
    critical: bool
    done: bool
    causes: list[Cause]
    calendar: list[Cause]
    others: list[Cause]
    late: list[Cause]
    path: list[str]


class ChecksJson(Schema):
    checks: list[Check]
