"""The Plan page: the editor, the graph, and the saved changes."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.plan import editor, graph, history

VIEWS = {"Tasks": editor.show, "Graph": graph.show, "History": history.show}
"""Another way to draw the plan is one more entry here."""


def show(page: PageContext) -> None:
    if st.query_params.get("view") == "not-updated":  # an old address
        st.switch_page(
            st.Page(lambda: None, title="My work", url_path="my-work"), query_params=st.query_params.to_dict()
        )
    query_params.tabs(page, VIEWS)
