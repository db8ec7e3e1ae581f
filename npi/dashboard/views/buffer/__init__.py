"""The shared buffer, and how likely the dates are."""

from npi.dashboard import address
from npi.dashboard.task_lists import show_no_tasks
from npi.dashboard.views.buffer import baseline, fever, risk
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    if not visit.program.tasks:
        show_no_tasks(visit)
        return
    address.tabs(
        visit,
        {
            "Buffer": fever.show,
            "Forecasts over time": fever.show_forecasts,
            "Risk": risk.show,
            "Baseline": baseline.show,
            "Padding": baseline.show_padding,
        },
    )
