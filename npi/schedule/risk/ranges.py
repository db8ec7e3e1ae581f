"""The best and worst case of the work that is left."""

from dataclasses import dataclass

import numpy as np

from npi.model.diagnostics import Diagnostic
from npi.model.formatting import truncated_list
from npi.model.plan.duration import Duration
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import Ints
from npi.model.program.buffer import RiskSettings
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import ELAPSED_CALENDAR, Flags


@dataclass(frozen=True)
class Ranges:
    """Minutes of remaining work, by node."""

    best: Ints
    likely: Ints
    worst: Ints
    assumed: Flags
    """It has work left and states no range, so it took the default."""
    warnings: tuple[Diagnostic, ...]


def remaining_ranges(schedule: Schedule, settings: RiskSettings) -> Ranges:
    """A started task's range shrinks with the share of it that is left."""
    network, likely = schedule.network, schedule.durations
    assumed = (likely > 0) & ~network.nodes.done
    best, worst = (
        np.where(assumed, np.rint(likely * percent / 100).astype(np.int64), likely)
        for percent in (settings.best_percent, settings.worst_percent)
    )
    ranged = [n for n, task in enumerate(network.tasks) if task.range and not network.nodes.done[n]]
    on_summaries = [n for n in ranged if network.summary[n]]
    detail = [n for n in ranged if not network.summary[n]]
    elapsed, per_day = network.nodes.calendar == ELAPSED_CALENDAR, network.plan.minutes_per_day
    stated = [_stated(network.tasks[n], int(likely[n]), bool(elapsed[n]), per_day) for n in detail]
    best[detail], worst[detail] = np.array(stated, dtype=np.int64).reshape(-1, 2).T
    assumed[detail] = False
    misfits = np.flatnonzero((best > likely) | (worst < likely)).tolist()
    warnings = (
        *_warning(schedule, on_summaries, "A summary's range is not used", "Put ranges on its tasks."),
        *_warning(schedule, misfits, "The estimate lies outside the range, which was widened", "Update it."),
    )
    return Ranges(np.minimum(best, likely), likely, np.maximum(worst, likely), assumed, warnings)


def _stated(task: Task, remaining: int, elapsed: bool, minutes_per_day: int) -> list[int]:
    def minutes(length: Duration) -> float:
        """A day of the range counts as a day of the task, whether either is elapsed or not."""
        days = length.minutes(minutes_per_day) / (1440 if length.elapsed else minutes_per_day)
        if length.unit in ("m", "h"):
            return length.minutes()
        return days * (1440 if elapsed else minutes_per_day)

    estimate = minutes(task.estimate) if task.estimate else 0
    left = remaining / estimate if estimate else 1
    return sorted(round(minutes(end) * left) for end in task.range or ())


def _warning(schedule: Schedule, tasks: list[int], message: str, remedy: str) -> list[Diagnostic]:
    names = truncated_list([f'"{schedule.tasks[n].id}"' for n in tasks])
    return [Diagnostic("range", f"{message}: {names}", remedy, severity="warning")] if tasks else []
