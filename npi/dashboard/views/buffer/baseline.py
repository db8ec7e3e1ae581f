"""Setting the committed date, and finding padding outside the shared buffer."""

from typing import get_args

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.headline import committed_phase
from npi.dashboard.components.layout import table, truncation_note
from npi.dashboard.context import PageContext
from npi.model.program.buffer import SizingMethod
from npi.readiness.buffer.fever import baselines
from npi.readiness.buffer.padding import padding_signs
from npi.readiness.buffer.sizing import suggested_size
from npi.readiness.goals import goal
from npi.reports.text.goals import METHOD_WORDS, date_words, fever_sentence
from npi.services.plans.baselines import set_baseline

_MAX_SIGNS = 50


def show(page: PageContext) -> None:
    assessment, phase = page.assessment, query_params.goal_phase(page, committed_phase(page))
    target = goal(assessment, phase)
    sizes = page.cached(
        ("sizes", phase),
        lambda: [suggested_size(assessment, target, m) for m in get_args(SizingMethod)],
        depends_on="schedule",
    )
    st.text(f"The unpadded forecast is {date_words(target)}. The buffer goes on top of it.")
    table(
        ("Method", "Buffer (working days)", "Commitment"),
        [(METHOD_WORDS[s.method], s.days, s.commitment) for s in sizes],
    )
    with st.form(widget_key(f"baseline-{phase}"), enter_to_submit=False):
        with st.container(horizontal=True):
            method = st.selectbox(
                "Size the buffer", get_args(SizingMethod), format_func=METHOD_WORDS.__getitem__
            )
            stated = st.date_input("Or commit to this date", None)
            reason = st.text_input("Why", help="A second baseline needs a reason. The old one is kept.")
        pressed = st.form_submit_button("Set the baseline", type="primary")
    if pressed:
        submit(
            lambda: set_baseline(page.context, page.program_id, stated or method, reason, phase_id=phase),
            fever_sentence,
        )
    rows = [
        (
            each.number,
            page.when(each.entry.time),
            each.entry.by,
            each.terms.forecast,
            each.terms.commitment,
            each.terms.reason,
        )
        for each in reversed(baselines(page.snapshot.entries))
    ]
    table(("Baseline", "Set", "By", "Forecast then", "Commitment", "Why"), rows, "No baseline has been set.")


def show_padding(page: PageContext) -> None:
    signs = page.cached("padding", lambda: padding_signs(page.assessment.schedule), depends_on="schedule")
    st.caption("Time that may be held outside the shared buffer. These are questions to ask, not verdicts.")
    rows = [(sign.text, sign.days, "Yes" if sign.critical else "No") for sign in signs[:_MAX_SIGNS]]
    table(("Sign", "Days", "Critical"), rows, "There is no sign of padding.")
    truncation_note(_MAX_SIGNS, len(signs))
