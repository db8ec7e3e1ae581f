"""What a summary's own dates do to it and to its children."""

from npi.model.diagnostics import Diagnostic
from npi.model.plan.tasks import ManualDates, Task
from npi.schedule.network.constraints import Limits, Setting

_DELAYS = ("start_no_earlier_than", "must_start_on")
_IS_DUE = ("finish_no_later_than", "must_finish_on")


def summary_limits(task: Task, setting: Setting) -> Limits:
    """They can delay its children or take their float, but never pin them."""
    limits = Limits(0)
    kind, date = (task.constraint.type, task.constraint.date) if task.constraint else (None, None)
    for due in (task.deadline, date if kind in _IS_DUE and not task.manual else None):
        if due:
            limits.cap_finish(setting.tick(setting.office.as_finish(due)))
    if task.manual:
        _manual(task.manual, limits, setting)
    elif date and kind in _DELAYS:
        limits.children_floor = setting.tick(setting.office.as_start(date))
    return limits


def _manual(dates: ManualDates, limits: Limits, setting: Setting) -> None:
    """As in MS Project, its successors follow the typed dates rather than its children's."""
    start = setting.office.as_start(dates.start)
    limits.children_floor, limits.anchored = setting.tick(start), True
    if not dates.finish:
        return
    finish = max(start, setting.office.as_finish(dates.finish))
    limits.start_floor = setting.tick(finish)
    if setting.holds(limits.start_floor):
        limits.start_ceiling, limits.typed_start, limits.typed_finish = limits.start_floor, start, finish
    else:
        limits.cap_finish(limits.start_floor)


def unused_constraint(task: Task) -> list[Diagnostic]:
    if not task.constraint or task.constraint.type in (*_DELAYS, *_IS_DUE):
        return []
    message = f'"{task.id}" is a summary, so its constraint {task.constraint.type} has no effect'
    return [Diagnostic("summary-constraint", message, "Put it on one of its tasks.", severity="warning")]
