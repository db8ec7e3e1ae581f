"""One delivery as a card that fits a phone, with the form for its next promise."""

from datetime import date

import streamlit as st
from markupsafe import Markup

from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.inputs import filled_in
from npi.dashboard.components.layout import chip, noted
from npi.readiness.deliveries import Delivery
from npi.reports.text.deliveries import (
    DELIVERY_LOOKS,
    DELIVERY_WORDS,
    day_words,
    earlier_words,
    quantity_words,
)
from npi.services.deliveries.updates import promise
from npi.services.state.context import Context


def state_chip(row: Delivery) -> Markup:
    return chip(DELIVERY_LOOKS[row.state], DELIVERY_WORDS[row.state])


def delivery_card(context: Context, program_id: str, row: Delivery) -> None:
    """It shows only what the row holds, so it serves a supplier too."""
    facts = {
        "Promised for {}": day_words(row.promised),
        "needed by {}": day_words(row.need_by),
        "arrived on {}": day_words(row.arrived),
        "{} received": quantity_words(row),
        "promised before: {}": earlier_words(row),
        "“{}”": row.sentence,
    }
    note = " · ".join(words.format(value) for words, value in facts.items() if value)
    with st.container(border=True):
        st.html(noted(Markup("<strong>{}</strong> {}").format(row.name, state_chip(row)), note))
        if row.state != "arrived":
            promise_form(context, program_id, row)


def promise_form(context: Context, program_id: str, row: Delivery) -> None:
    key = f"promise-{program_id}/{row.id}"
    standing: date | None = None if row.state == "overdue" else row.promised
    with st.form(widget_key(key), border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        day = st.date_input(
            "Will arrive on", standing, key=widget_key(f"{key}-day"), format="YYYY-MM-DD", width=150
        )
        sentence = st.text_input("Why, in a sentence", key=widget_key(f"{key}-sentence"), width=320)
        pressed = st.form_submit_button("Promise this date", type="primary")
    if pressed and filled_in({"Will arrive on": day}) and day:
        submit(lambda: promise(context, program_id, row.id, day, sentence), str)
