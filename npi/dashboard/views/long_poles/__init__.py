"""The Long poles page: what would bring a gate's date forward."""

from npi.dashboard import query_params
from npi.dashboard.components.task_lists import show_no_tasks
from npi.dashboard.context import PageContext
from npi.dashboard.views.long_poles import advice, poles, what_if


def show(page: PageContext) -> None:
    if not page.program.tasks:
        show_no_tasks(page)
        return
    query_params.tabs(
        page,
        {
            "Drag": poles.show_drag,
            "Cutting plan": poles.show_plan,
            "What if": what_if.show,
            "Scenarios": what_if.show_scenarios,
            "Playbook": advice.show_playbook,
            "Plan checks": advice.show_checks,
        },
    )
