"""The evidence shown to a signer before they decide."""

import streamlit as st

from npi.dashboard.components.criteria_table import criteria_table
from npi.dashboard.components.inputs import pairs_text
from npi.dashboard.components.layout import banner, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.criteria.waivers import waivers_table
from npi.gating.gates.gates import Gate
from npi.gating.signoff.approvals import criteria_before
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import pluralize, truncated_list
from npi.services.reviews.ledger import ledger

_MAX_CHANGES = 15


def show_standing(page: PageContext, gate: Gate, signoff: SignOff) -> None:
    group, phase, decision = signoff.group.title, gate.phase.name, signoff.decision
    sentence = {
        "pending": f"{group} has not decided on {phase}.",
        "approved": f"{group} has approved {phase}.",
        "stale": f"{group} must approve {phase} again: {signoff.reason}",
        "vetoed": f"{group} has vetoed {phase}: {signoff.reason}",
    }[signoff.state]
    notes = [f"It lifts when: {veto.lifts_when}" for veto in signoff.vetoes if veto.lifts_when]
    if decision and signoff.state != "pending":
        notes.append(f"By {decision.by}, {page.when(decision.time)}")
    verdicts = page.assessment.evaluation.verdicts
    before = criteria_before(page.program, gate.phase.id, signoff.group.id)
    if gate.state != "exited":
        unmet = [each.title for each in before if not verdicts[each.id].satisfied]
        signed_for = pluralize(len(before), "criterion", "criteria")
        notes.append(f"Met or waived: {len(before) - len(unmet)} of the {signed_for} that it signs for.")
        if unmet and signoff.state != "approved":
            notes.append(f"An approval must wait for: {truncated_list(unmet)}.")
    banner(signoff.state, sentence, notes)


def show_grounds(page: PageContext, gate: Gate, signoff: SignOff) -> None:
    group, evaluation = signoff.group, page.assessment.evaluation
    before = criteria_before(page.program, gate.phase.id, group.id)
    st.subheader(md(f"{group.title}: its workloads against its bar"), anchor=False)
    facts = {
        "Workloads": ", ".join(group.workloads),
        "Production stack": group.stack,
        "Build": pairs_text(evaluation.builds.at(page.snapshot.watermark.moment)),
    }
    st.caption(md(" · ".join(f"{name}: {value}" for name, value in facts.items() if value)))
    criteria_table(
        page, (each for each in before if each.group), "The group has no criterion of its own here."
    )
    ids = {criterion.id for criterion in before}
    if waivers := [
        each for each in evaluation.waivers if each.terms.criterion in ids and each.state == "live"
    ]:
        st.subheader("Waivers that an approval accepts", anchor=False)
        waivers_table(page, waivers)
    st.subheader("Shared criteria", anchor=False)
    criteria_table(page, (each for each in before if not each.group), "This gate has none.")
    _show_changes(page, signoff)


def _show_changes(page: PageContext, signoff: SignOff) -> None:
    since = signoff.decision.number if signoff.decision else 0
    st.subheader(
        "What changed since the group's last decision" if since else "What has happened", anchor=False
    )
    group_id = signoff.group.id
    lines = page.cached(
        ("changes", group_id, since),
        lambda: ledger(page.context, page.program_id, since, group_id),
        depends_on="ledger",
    )
    rows = [(page.when(line.entry.time), line.text) for line in reversed(lines[-_MAX_CHANGES:])]
    table(("When", "What"), rows, "Nothing in the ledger bears on it.")
    if len(lines) > _MAX_CHANGES:
        st.caption(f"The ledger, on the Review page, has the {len(lines) - _MAX_CHANGES:,} earlier entries.")
