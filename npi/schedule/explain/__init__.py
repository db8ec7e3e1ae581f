"""Which link, constraint or calendar sets a task's dates."""

from dataclasses import dataclass

from npi.schedule.cpm.schedule import Schedule, Timing
from npi.schedule.explain.cause import Cause, Namer, calendar_causes
from npi.schedule.explain.dates import late_causes, own_causes
from npi.schedule.explain.links import link_causes
from npi.schedule.naming import label

__all__ = ["Cause", "Explanation", "explain"]


@dataclass(frozen=True)
class Explanation:
    timing: Timing
    causes: tuple[Cause, ...]
    """What sets its dates."""
    calendar: tuple[Cause, ...]
    others: tuple[Cause, ...]
    """Links that do not set them, the tightest first."""
    late: tuple[Cause, ...]
    """What limits its float."""
    path: tuple[str, ...]
    """The chain of driving links that ends with it."""


def explain(schedule: Schedule, task_id: str, name: Namer = label) -> Explanation:
    """`name` formats the other tasks that a cause mentions."""
    node = schedule.position(task_id)
    links = link_causes(schedule, node, name)
    return Explanation(
        schedule.timing(task_id),
        causes=(*own_causes(schedule, node, name, linked=bool(links.driving)), *links.driving),
        calendar=tuple(calendar_causes(schedule, node, links.since)),
        others=tuple(sorted(links.others, key=lambda cause: cause.spare_days or 0)),
        late=tuple(late_causes(schedule, node, name)),
        path=tuple(schedule.path_to(task_id)),
    )
