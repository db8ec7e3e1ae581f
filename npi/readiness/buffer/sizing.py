"""How large the buffer should be. Estimates are already unpadded, so no method cuts them again."""

import math
from dataclasses import dataclass
from datetime import date
from typing import get_args

from npi.model.plan.duration import Duration
from npi.model.plan.worktime import wall_minutes, wall_time
from npi.model.program.buffer import SizingMethod
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal
from npi.readiness.risk import assess_risk
from npi.schedule.progress import Progress
from npi.schedule.risk.ranges import remaining_ranges


@dataclass(frozen=True)
class Size:
    method: SizingMethod
    days: int
    """Working days, rounded up."""
    commitment: date
    default_ranges: int
    """How many of the ranges that it rests on were the default."""


def suggested_sizes(assessment: Assessment, target: Goal, progress: Progress | None = None) -> list[Size]:
    """By every method; none once no time is left to protect, or with no date."""
    methods = get_args(SizingMethod) if chain_days(assessment, target) and not target.unfit_reasons else ()
    return [suggested_size(assessment, target, method, progress) for method in methods]


def suggested_size(
    assessment: Assessment, target: Goal, method: SizingMethod, progress: Progress | None = None
) -> Size:
    if method == "half-chain":
        days, assumed = chain_days(assessment, target) / 2, 0
    elif method == "root-sum-squares":
        days, assumed = _root_sum_squares(assessment, target)
    else:
        risk = assess_risk(assessment.with_server_links, target.phase, progress=progress)
        days, assumed = assessment.schedule.days_between(target.date, risk.odds.spread.date(80)), risk.assumed
    whole = max(1, math.ceil(round(days, 6)))
    return Size(method, whole, commitment_after(assessment, target, Duration(whole)), assumed)


def chain_days(assessment: Assessment, target: Goal) -> float:
    """Working days to the forecast: from the status date, or with none, from the first work that is left."""
    schedule, network = assessment.schedule, assessment.schedule.network
    now = network.status
    if now is None:
        left = (schedule.durations > 0) & ~network.nodes.done
        now = int(network.walls(schedule.early.start)[left].min(initial=wall_minutes(target.date)))
    return max(0, schedule.days_between(wall_time(now), target.date))


def commitment_after(assessment: Assessment, target: Goal, buffer: Duration) -> date:
    """The day on which a buffer of that length runs out."""
    calendar, minutes = assessment.schedule.calendar, buffer.minutes(assessment.program.minutes_per_day)
    wall = wall_minutes(target.date)
    if buffer.elapsed:
        return wall_time(wall + minutes).date()
    return wall_time(calendar.after_work(wall, minutes) - 1).date()


def _root_sum_squares(assessment: Assessment, target: Goal) -> tuple[float, int]:
    """Of how far each worst case on the critical path lies beyond its estimate."""
    schedule = assessment.schedule
    ranges = remaining_ranges(schedule, assessment.program.risk)
    chain = [schedule.position(node) for node in schedule.path_to(target.node)]
    per_day = [schedule.network.day_minutes(n) for n in chain]
    return math.hypot(*((ranges.worst - ranges.likely)[chain] / per_day)), int(ranges.assumed[chain].sum())
