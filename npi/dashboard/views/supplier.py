"""A supplier's own deliveries. For someone with no other role, it stands in for every page."""

from collections.abc import Sequence

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.deliveries import delivery_card
from npi.dashboard.components.work import work_cards
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.setup import show_tokens
from npi.services.deliveries.views import list_deliveries
from npi.services.week.work import work_without_role

TITLE = "Your deliveries"
_CARDS_ON_A_PAGE = 20


def show(page: PageContext) -> None:
    _show_rows(page, page.supplied)
    work_cards(page, [own for own in work_without_role(page.context) if own.access == "bugs"])
    with st.expander("Tokens for the API"):
        show_tokens(page)


def _show_rows(page: PageContext, program_ids: Sequence[str]) -> None:
    rows = [(name, row) for name in program_ids for row in list_deliveries(page.context, name).deliveries]
    if not rows:
        st.caption("No delivery is yours yet.")
    heading = None
    for program_id, row in rows[query_params.window(len(rows), _CARDS_ON_A_PAGE)]:
        if len(program_ids) > 1 and program_id != heading:
            st.caption(md(heading := program_id))
        delivery_card(page.context, program_id, row)
