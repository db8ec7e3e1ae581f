"""The Bugs and risks page."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.registers import risks


def show(page: PageContext) -> None:
    query_params.tabs(page, {"Risks": risks.show})
