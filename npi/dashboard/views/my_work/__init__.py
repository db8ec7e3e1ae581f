"""My work: what waits for the viewer in every program; and one program's updates and weekly mail."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.my_work import mine, not_updated, weekly_mail

VIEWS = {"Mine": mine.show, "Not updated": not_updated.show, "Weekly mail": weekly_mail.show}


def show(page: PageContext) -> None:
    if page.program_id:
        query_params.tabs(page, VIEWS)
    else:
        mine.show(page)
