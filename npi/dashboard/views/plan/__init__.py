"""The Plan page: the editor, the graph, the saved changes, and the work that nobody has updated."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.plan import editor, graph, history, not_updated

VIEWS = {"Tasks": editor.show, "Graph": graph.show, "History": history.show, "Not updated": not_updated.show}
"""Another way to draw the plan is one more entry here."""


def show(page: PageContext) -> None:
    query_params.tabs(page, VIEWS)
