"""Signs that time is kept in reserve outside the shared buffer. They are advice, and block nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from npi.model.formatting import format_number, pluralize
from npi.model.plan.tasks import Task
from npi.schedule.cpm.schedule import Schedule

MIN_FINISHED, FAR_UNDER = 3, 0.7
"""An owner is named once this many finished tasks together took at most this share of their estimates."""
MIN_LAG_DAYS = 1

_RESERVE = r"buffers?|contingency|padding"
# Hardware has buffers and margins of its own, so the word must be what the task is, not what it tests.
_PART = r"frame|clock|ring|packet|memory|data|command|cache|dma|io|switch|receive|send|rx|tx|log|line"
_DOING = r"test|tune|size|validate|verify|debug|fix|design|implement|measure|check|qualify"
_HOLDS_TIME = re.compile(
    # "DVT buffer", but not "Test buffer" or "Frame buffer"
    rf"^(?!(?:{_DOING})\b)(?!.*\b(?:{_PART}) buffers?$).*\b(?:{_RESERVE})(?: time| days?| weeks?)?$"
    # "Reserve for rework"
    rf"|^(?:{_RESERVE}|margin|reserve|slack)(?:$| (?:for|before|after|against|time)\b)"
    # "Schedule margin"
    r"|\b(?:schedule|program|project|phase|management|risk|time) (?:buffer|margin|reserve|slack)\b"
)
_LABELLED = re.compile(rf"^\W*(?:{_RESERVE})(?:\s*[:\]]|\s+[-\u2013\u2014]\s)|\((?:contingency|padding)\)")
"""As in "Buffer: DVT", "[Buffer] DVT", "Contingency - second spin" and "Third spin (contingency)"."""


@dataclass(frozen=True)
class Sign:
    kind: Literal["buffer_task", "unexplained_lag", "early_finisher"]
    subject: str
    """A task's id, or an owner."""
    days: float
    """The working time that may be padding."""
    critical: bool
    text: str


def padding_signs(schedule: Schedule) -> list[Sign]:
    """Those on the critical path first, then the largest."""
    signs = [*_buffer_tasks(schedule), *_unexplained_lags(schedule), *_early_finishers(schedule)]
    return sorted(signs, key=lambda sign: (not sign.critical, -sign.days))


def _open_tasks(schedule: Schedule) -> Iterator[tuple[int, Task]]:
    done = schedule.network.nodes.done.tolist()
    return ((n, task) for n, task in enumerate(schedule.tasks) if not done[n] and task.is_task)


def _span_days(schedule: Schedule, task: int) -> float:
    start, finish = schedule.dates.early_start[task], schedule.dates.early_finish[task]
    return int(schedule.calendar.work_between(start, finish)) / schedule.network.plan.minutes_per_day


def _holds_time(task: Task) -> bool:
    title = task.title.casefold()
    without_asides = re.sub(r"\(.*?\)", "", title)
    words = " ".join(re.findall(r"[^\W\d_]{2,}", without_asides))
    tagged = any(re.fullmatch(_RESERVE, tag.casefold()) for tag in task.tags)
    return tagged or bool(_HOLDS_TIME.search(words) or _LABELLED.search(title))


def _buffer_tasks(schedule: Schedule) -> Iterator[Sign]:
    for n, task in _open_tasks(schedule):
        if schedule.durations[n] and _holds_time(task):
            days = _span_days(schedule, n)
            text = (
                f'"{task.title}" reads as a buffer of {pluralize(days, "day")}. Give it to the shared buffer.'
            )
            yield Sign("buffer_task", task.id, days, bool(schedule.critical[n]), text)


def _unexplained_lags(schedule: Schedule) -> Iterator[Sign]:
    """A lag from a start is an overlap, which hides nothing."""
    network = schedule.network
    for n, task in _open_tasks(schedule):
        for link in task.after:
            if link.lag.amount <= 0 or link.type != "FS" or link.why or task.actual_start:
                continue
            if (before := network.index.get(link.predecessor)) is None:
                continue
            if link.lag.unit == "%":
                days = _span_days(schedule, before) * link.lag.amount / 100
            else:
                per_day = network.plan.minutes_per_day
                days = link.lag.minutes(per_day) / (1440 if link.lag.elapsed else per_day)
            if days >= MIN_LAG_DAYS:
                text = (
                    f'"{task.title}" waits {link.lag} after "{schedule.tasks[before].title}", and the link '
                    "does not say why. Give the reason, or remove the lag."
                )
                critical = schedule.critical[n] and (schedule.critical[before] or network.nodes.done[before])
                yield Sign("unexplained_lag", task.id, days, bool(critical), text)


def _early_finishers(schedule: Schedule) -> Iterator[Sign]:
    network, dates, per_day = schedule.network, schedule.dates, schedule.network.plan.minutes_per_day
    finished, ahead = defaultdict(list), defaultdict(list)
    for n, task in enumerate(schedule.tasks):
        if task.owner and task.estimate and task.estimate.amount and not network.summary[n]:
            if task.actual_start and task.actual_finish:
                finished[task.owner].append((n, task.estimate))
            elif not task.finished and task.is_task:
                ahead[task.owner].append(n)
    for owner, tasks in finished.items():
        estimated = taken = 0.0
        for n, estimate in tasks:
            worktime = network.calendar_of(n)
            day = 1440 if estimate.elapsed else per_day
            estimated += estimate.minutes(per_day) / day
            taken += int(worktime.work_between(dates.early_start[n], dates.early_finish[n])) / day
        if ahead[owner] and len(tasks) >= MIN_FINISHED and estimated and taken <= FAR_UNDER * estimated:
            days = round(sum(_span_days(schedule, n) for n in ahead[owner]) * (1 - taken / estimated), 1)
            text = (
                f"{owner} finished {pluralize(len(tasks), 'task')} in "
                f"{format_number(taken)} of {format_number(estimated)} "
                "estimated days. At that rate, their remaining estimates hold "
                f"{pluralize(days, 'day')} to spare."
            )
            yield Sign("early_finisher", owner, days, bool(schedule.critical[ahead[owner]].any()), text)
