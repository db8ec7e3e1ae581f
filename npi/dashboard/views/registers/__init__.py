"""The Bugs and risks page."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.registers import bug_import, bugs, deliveries, risks


def show(page: PageContext) -> None:
    query_params.tabs(
        page,
        {
            "Bugs": bugs.show,
            "Import bugs": bug_import.show,
            "Risks": risks.show,
            "Deliveries": deliveries.show,
        },
    )
