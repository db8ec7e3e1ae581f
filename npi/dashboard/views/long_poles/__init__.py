"""Shortening the way to a gate."""

from npi.dashboard import address
from npi.dashboard.blocks import next_step
from npi.dashboard.views.long_poles import advice, poles, what_if
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    if not visit.program.tasks:
        next_step("There are no tasks yet.", "Import a plan.", visit.url("set-up", view="import"))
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
