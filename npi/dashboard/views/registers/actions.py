"""The Actions tab of the Review page."""

from datetime import date, timedelta
from typing import Any

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import action_button, as_first_shown, record, widget_key
from npi.dashboard.components.inputs import filled_in, target
from npi.dashboard.components.layout import chip, noted, table
from npi.dashboard.components.list_imports import show_sheet_import
from npi.dashboard.context import PageContext
from npi.gating.gates.actions import Action
from npi.gating.gates.reviews import reviews_of
from npi.reports.text.registers import action_status_words
from npi.services.registers.actions import change_action, list_actions, raise_action
from npi.services.registers.sheets import import_actions

_ACTIONS_A_PAGE = 25


def show_actions(page: PageContext) -> None:
    with st.container(horizontal=True):
        which = query_params.select("Show", "show", {"open": "Open actions", "all": "Closed ones too"})
        day = query_params.day("As of", "day", page.today)
    every, today = list_actions(page.context, page.program_id, None if day == page.today else day)
    shown = [each for each in every if each.terms.open or which == "all"]
    shown.sort(key=lambda each: (not each.terms.open, each.terms.due or date.max))
    _show_table(shown, today)
    if day != page.today:
        return
    own = {str(each.number): each for each in shown if page.is_tpm or each.terms.owner == page.user}
    titles = {number: f"{number}. {each.terms.text[:100]}" for number, each in own.items()}
    if own and (chosen := target("Update an action", titles, widget_key("action"), width=560)):
        _show_update(page, own[chosen])
    if page.is_tpm:
        with st.expander("Raise an action", expanded=not every):
            _show_new(page)
        show_sheet_import(page, "actions", "action, owner and due; perhaps review and status", import_actions)


def _show_table(shown: list[Action], today: date) -> None:
    rows = []
    for each in shown[query_params.window(len(shown), _ACTIONS_A_PAGE)]:
        terms, words = each.terms, action_status_words(each.terms, today)
        state = chip("off_track", words) if terms.is_overdue(today) else words
        rows.append((each.number, noted(terms.text, each.note), terms.owner, terms.due, state, terms.review))
    empty = "None. Actions block no gate, and open ones appear in each review pack."
    table(("No.", "Action", "Owner", "Due", "State", "Raised at"), rows, empty)


def _show_new(page: PageContext) -> None:
    reviews = [f"Review {each.terms.number}" for each in reversed(reviews_of(page.snapshot.entries))]
    with st.form(widget_key("new-action"), border=False, enter_to_submit=False):
        text = st.text_input("Action")
        with st.container(horizontal=True):
            owner, due = st.text_input("Owner"), st.date_input("Due", page.today + timedelta(days=7))
            review = st.selectbox(
                "Raised at", reviews, placeholder="A meeting's name", accept_new_options=True
            )
        pressed = action_button("Raise it", type="primary")
    if pressed and filled_in({"Action": text.strip(), "Owner": owner.strip(), "Due": due}):
        record(page, lambda: raise_action(page.context, page.program_id, text, owner, due, review or ""))


def _show_update(page: PageContext, action: Action) -> None:
    key = widget_key(f"action-{action.number}")
    was = as_first_shown(key, action.terms, f"{key}-note" not in st.session_state)
    with st.form(key, enter_to_submit=False):
        given: dict[str, Any] = {}
        if page.is_tpm:
            given["text"] = st.text_area("Its text", was.text, 68, key=f"{key}-text")
            given["owner"] = st.text_input("Its owner", was.owner or "", key=f"{key}-owner") or None
        given["due"] = st.date_input("Its due date", was.due, key=f"{key}-due", width=180)
        note = st.text_input("A sentence, for the ledger and the pack", key=f"{key}-note")
        with st.container(horizontal=True):
            flipped = action_button("Close it" if was.open else "Reopen it", type="primary")
            kept = was.open and action_button("Save, and keep it open")
    if flipped or kept:
        # Only what was typed over, so that another person's change meanwhile stays.
        changes = {field: value for field, value in given.items() if value != getattr(was, field)}
        changes["open"] = not was.open if flipped else None
        record(page, lambda: change_action(page.context, page.program_id, action.number, note, **changes))
