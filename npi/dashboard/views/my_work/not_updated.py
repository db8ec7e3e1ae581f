"""Who has not updated their work, asking them to, and progress that does not fit the plan."""

from collections.abc import Sequence

import streamlit as st

from npi.dashboard.actions import action_button, submit, widget_key
from npi.dashboard.components.inputs import several_of
from npi.dashboard.components.layout import link, noted, table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.model.formatting import truncated_list
from npi.reports.pack.advice import quoted
from npi.services.week.requests import Owner, list_owners, request_updates

_MAX_SHOWN = 30
_MAX_OWNERS = 200
_NO_ROLE = {"deliveries": "Supplier", "bugs": "Sees only their own bugs"}


def show(page: PageContext) -> None:
    owners = list_owners(page.context, page.program_id, page.snapshot)
    st.subheader(md(page.program.title), anchor=False)
    if page.is_tpm and owners:
        _show_request(page, owners)
    st.caption("Not updated: it is under way or should be, and nobody has said anything of it for a week.")
    headers = ("Owner", "Items", "Overdue", "Not updated", "Last asked")
    table(headers, (_row(page, each) for each in owners[:_MAX_OWNERS]), "Nobody has work that is due.")
    truncation_note(_MAX_OWNERS, len(owners))
    if warnings := page.assessment.schedule.warnings:
        st.subheader("Progress that does not fit the plan", anchor=False)
        table(("What", "What to do"), ((each.message, quoted(each.remedy)) for each in warnings[:_MAX_SHOWN]))
        truncation_note(_MAX_SHOWN, len(warnings))


def _row(page: PageContext, owner: Owner) -> Sequence[object]:
    name: object = owner.name
    if any(
        item.kind == "task" and owner.name == page.assessment.schedule.task(item.id).owner
        for item in owner.items
    ):
        name = link(name, page.url("plan", columns="progress", show="due", search=owner.name))
    silent = [*(item.title for item in owner.not_updated), *(f"the colour of {each}" for each in owner.axes)]
    return (
        noted(name, _NO_ROLE.get(owner.access)),
        len(owner.items),
        sum(item.overdue for item in owner.items),
        truncated_list(silent),
        owner.asked,
    )


def _show_request(page: PageContext, owners: Sequence[Owner]) -> None:
    key, names = widget_key("ask"), {owner.name: owner.name for owner in owners}
    with st.form(key, border=False):
        people = several_of("Whom to ask", names, f"{key}-people", placeholder="Everyone listed")
        st.caption("Each gets one mail, with their own items and a link to their list.")
        if action_button("Ask for updates", type="primary"):
            submit(lambda: request_updates(page.context, page.program_id, people or None).summary, str)
