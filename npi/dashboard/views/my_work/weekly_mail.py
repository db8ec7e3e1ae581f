"""The weekly mail: its draft, the TPM's edits, and sending or copying it."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st

from npi.dashboard.actions import action_button, submit, widget_key
from npi.dashboard.components.inputs import one_of
from npi.dashboard.components.work import axis_card
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.formatting import truncated_list
from npi.model.ledger.events import events_of
from npi.model.ledger.week import WeeklyMailed
from npi.services.week.mail import MailDraft, draft_mail, send_weekly_mail
from npi.services.week.work import axes_of

_MAX_EARLIER = 52


@dataclass
class _Edits:
    """Kept in the session, since Streamlit forgets an input once another view is drawn."""

    base: MailDraft
    mail: MailDraft
    key: str = field(default_factory=lambda: uuid4().hex)
    """A new draft needs new inputs."""


def show(page: PageContext) -> None:
    draft = page.cached(
        "weekly mail",
        partial(draft_mail, page.context, page.program_id, page.snapshot),
        depends_on=("schedule", "evidence", "ledger"),
        doing="Drafting…",
    )
    st.subheader(md(page.program.title), anchor=False)
    mail = _show_editor(page, draft) if page.is_tpm else draft
    with st.expander("Copy it", expanded=not page.is_tpm):
        st.code(f"{mail.subject}\n\n{mail.text}\n\n{draft.computed}", language=None, wrap_lines=True)
    if page.is_tpm and (axes := {each.axis.id: each for each in axes_of(page.snapshot)}):
        with st.expander("Give an axis its colour"):
            titles = {name: each.axis.title for name, each in axes.items()}
            axis_card(page, axes[one_of("Axis", titles, f"colour-axis-{page.program_id}", width=320)])
    _show_earlier(page)


def _show_editor(page: PageContext, draft: MailDraft) -> MailDraft:
    kept: dict[str, _Edits] = st.session_state.setdefault("weekly mails", {})
    edits = kept.get(page.program_id)
    if edits is None or edits.mail == edits.base != draft:
        edits = kept[page.program_id] = _Edits(draft, draft)
    elif edits.base.text != draft.text:
        st.warning("The records have changed since you began to edit. Draft it again to take that in.")

    def keep(part: str, key: str) -> None:
        edits.mail = replace(edits.mail, **{part: st.session_state[key]})

    def bound(part: str) -> dict[str, Any]:
        key = widget_key(f"mail-{part}-{edits.key}")
        return {"key": key, "on_change": keep, "args": (part, key)}

    mail = edits.mail
    to = st.multiselect("To", draft.people, [name for name in mail.to if name in draft.people], **bound("to"))
    st.text_input("Subject", mail.subject, **bound("subject"))
    st.text_area("Mail", mail.text, height=520, **bound("text"))
    st.text(draft.computed)

    def send() -> str:
        mailed = send_weekly_mail(page.context, page.program_id, mail.subject, mail.text, to)
        if mailed.queued and not mailed.unreachable:  # or else the edits stay, to be copied or sent on
            del kept[page.program_id]
        return mailed.summary

    with st.container(horizontal=True):
        pressed = action_button("Send it", widget_key("send-mail"), type="primary")
        if mail != edits.base and st.button("Discard my edits and draft it again"):
            del kept[page.program_id]
            st.rerun()
    if pressed:
        submit(send, str)
    return mail


def _show_earlier(page: PageContext) -> None:
    sent = {
        str(entry.number): (entry, mail) for entry, mail in events_of(page.snapshot.entries, WeeklyMailed)
    }
    if newest := dict(list(sent.items())[::-1][:_MAX_EARLIER]):
        with st.expander(f"Sent before, last on {page.when(next(iter(newest.values()))[0].time)}"):
            titles = {
                number: f"{page.when(entry.time)}: {mail.subject}" for number, (entry, mail) in newest.items()
            }
            entry, mail = newest[one_of("Sent on", titles, f"sent-mail-{page.program_id}")]
            st.caption(md(f"From {entry.by} to {truncated_list(mail.people, 50)}."))
            st.code(f"{mail.text}\n\n{mail.computed}", language=None, wrap_lines=True)
