"""The Bugs and risks page."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.registers import bug_import, bugs, deliveries, risks
from npi.services.auth.permissions import tpms_and_owners


def show(page: PageContext) -> None:
    views = {"Bugs": bugs.show, "Risks": risks.show, "Deliveries": deliveries.show}
    if page.user in tpms_and_owners(page.program):
        views["Import bugs"] = bug_import.show
    query_params.tabs(page, views)
