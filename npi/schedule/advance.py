"""Counting working time forward from a moment."""

from npi.schedule.worktime import BITS, GAP, WorkTime


def after_work(worktime: WorkTime, wall: int, minutes: int) -> int:
    """The wall time at which that much work, begun then, is done."""
    return worktime.wall((worktime.tick(wall) & ~GAP) + (minutes << BITS))
