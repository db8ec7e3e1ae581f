"""The shared buffer, and how likely the dates are."""

from npi.dashboard import query_params
from npi.dashboard.components.task_lists import show_no_tasks
from npi.dashboard.context import PageContext
from npi.dashboard.views.buffer import baseline, fever, risk


def show(page: PageContext) -> None:
    if not page.program.tasks:
        show_no_tasks(page)
        return
    query_params.tabs(
        page,
        {
            "Buffer": fever.show,
            "Forecasts over time": fever.show_forecasts,
            "Risk": risk.show,
            "Baseline": baseline.show,
            "Padding": baseline.show_padding,
        },
    )
