"""The Forecast page: how the dates have moved and why, the buffer, P80 and the servers."""

from npi.dashboard import query_params
from npi.dashboard.components.task_lists import show_no_tasks
from npi.dashboard.context import PageContext
from npi.dashboard.views.forecast import buffer, servers

VIEWS = {
    "Over time": buffer.show_forecasts,
    "Buffer": buffer.show_buffer,
    "P80": buffer.show_risk,
    "Servers": servers.show_supply,
    "Servers needed": servers.show_sizing,
    "Baseline": buffer.show_baseline,
}


def show(page: PageContext) -> None:
    if page.program.tasks:
        query_params.tabs(page, VIEWS)
    else:
        show_no_tasks(page)
