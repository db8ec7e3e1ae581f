"""Shortening the way to a gate."""

from npi.dashboard import address
from npi.dashboard.task_lists import show_no_tasks
from npi.dashboard.views.long_poles import advice, poles, what_if
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    if not visit.program.tasks:
        show_no_tasks(visit)
        return
    address.tabs(
        visit,
        {
            "Drag": poles.show_drag,
            "Cutting plan": poles.show_plan,
            "What if": what_if.show,
            "Scenarios": what_if.show_scenarios,
            "Playbook": advice.show_playbook,
            "Plan checks": advice.show_checks,
        },
    )
