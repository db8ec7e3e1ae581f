"""One bug: what is known of it, its history, and changing or settling it."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from npi.dashboard.actions import action_button, submit, widget_key
from npi.dashboard.components.bugs import MAX_ROWS, state_chip
from npi.dashboard.components.inputs import one_of, phase_names
from npi.dashboard.components.layout import link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.formats.validation import validated
from npi.gating.bugs.register import BugRegister, ListedBug
from npi.gating.bugs.scope import ids_by_spelling
from npi.model.bugs.bug import Bug
from npi.model.bugs.words import word_key
from npi.model.formatting import format_date, pluralize
from npi.services.auth.permissions import tpms_and_owners
from npi.services.bugs.edits import BugEdit, edit_bug, settle_bugs


def show(page: PageContext, register: BugRegister, bug_id: str) -> None:
    st.html(link("All bugs", page.url("bugs-and-risks")))
    if (row := register.find(bug_id)) is None:
        st.caption(md(f'There is no bug "{bug_id}".'))
        return
    bug = row.bug
    st.subheader(md(f"{bug.id} {bug.title}"), anchor=False)
    st.html(Markup("{} {}").format(state_chip(page, row), row.remarks))
    facts = {name: value for name, value in _facts(page, row).items() if value}
    table(list(facts), [list(facts.values())])
    if row.is_open and (page.user == bug.owner or page.user in tpms_and_owners(page.program)):
        _edit_form(page, bug)
    tracked = any(each.tracker and each.name == bug.origin for each in register.origins)
    if row.is_open and page.is_tpm and (bug.vanished or not tracked):
        settle_form(page, [bug.id])
    st.subheader("History", anchor=False)
    history = register.history(bug)[::-1]
    rows = (
        (
            *(page.when(change.time), change.origin if change.tracker else change.by, then.id, then.severity),
            "Settled" if then.settled else "Vanished" if then.vanished else then.status,
            *(then.owner, then.fix_by, change.reason),
        )
        for change, then in history[:MAX_ROWS]
    )
    table(("When", "By", "Id", "Severity", "Status", "Owner", "Fix by", "Reason"), rows)
    truncation_note(MAX_ROWS, len(history))


def _facts(page: PageContext, row: ListedBug) -> dict[str, object]:
    bug = row.bug
    criterion = ids_by_spelling(page.program.criteria).get(word_key(bug.criterion))
    units = (link(each, page.url("fleet", view="unit", unit=each)) for each in bug.serials[:MAX_ROWS])
    outside = Markup('<a class="npi-link" href="{}" target="_blank" rel="noreferrer">{}</a>')
    return {
        "Severity": row.severity if row.severity == bug.severity else f"{row.severity} ({bug.severity})",
        "Status": bug.status,
        "Owner": bug.owner,
        "Fix by": bug.fix_by,
        "Due by": bug.phase,
        "Axis": bug.axis,
        "Group": bug.group,
        "Fixes": link(bug.criterion, page.url("criteria", criterion=criterion))
        if criterion
        else bug.criterion,
        "Units": Markup(", ").join(units),
        "Fixed in": bug.fixed_in,
        "From": outside.format(bug.url, bug.origin)
        if bug.url.startswith(("https://", "http://"))
        else bug.origin,
    }


def _edit_form(page: PageContext, bug: Bug) -> None:
    """Only what is filled in is sent, so that it cannot undo someone else's change."""

    def key(name: str) -> str:
        return widget_key(f"bug-{bug.key}-{name}")

    same = {"": "Unchanged"}
    with st.form(key("edit"), enter_to_submit=False):
        with st.container(horizontal=True):
            now = f"Now {format_date(bug.fix_by)}" if bug.fix_by else None
            given = {
                "fix_by": st.date_input("Fix by", None, min_value=page.today, key=key("date"), help=now),
                "owner": st.text_input("Owner", placeholder="Unchanged", key=key("owner")).strip(),
            }
            titles = {each.id: each.title for each in page.program.criteria if each.rule.kind != "open_bugs"}
            given["criterion"] = one_of("Fixes the failure of", same | titles, key("criterion"))
            if page.user in tpms_and_owners(page.program):
                given["phase"] = one_of("Due by", same | dict(phase_names(page.program)), key("phase"))
        reason = st.text_input("Why, in a sentence", key=key("reason"))
        if action_button("Save the bug", type="primary"):
            fields = {name: value for name, value in given.items() if value}
            submit(
                lambda: edit_bug(page.context, page.program_id, bug.id, validated(BugEdit, fields), reason),
                lambda outcome: outcome.sentence,
            )


def settle_form(page: PageContext, bug_ids: Sequence[str]) -> None:
    what = "it" if len(bug_ids) == 1 else f"these {pluralize(len(bug_ids), 'bug')}"
    # The key names the bugs, so that a click never settles one that came after the page was drawn.
    with st.popover(f"Settle {what}"), st.form(widget_key(f"settle-{hash(tuple(bug_ids))}"), border=False):
        st.caption("A settled bug counts as closed until a list holds it again. Signers are told.")
        reason = st.text_input("Why it no longer applies")
        if action_button("Settle"):
            submit(
                lambda: settle_bugs(page.context, page.program_id, bug_ids, reason),
                lambda outcome: outcome.sentence,
            )
