"""What a signer decides on."""

import streamlit as st

from npi.dashboard.blocks import banner, table
from npi.dashboard.criteria_table import criteria_table
from npi.dashboard.text import md
from npi.dashboard.typed import pairs_text
from npi.dashboard.views.criteria.waivers import waivers_table
from npi.dashboard.visit import Visit
from npi.gating.approvals import criteria_before
from npi.gating.gates import Gate
from npi.gating.signoffs import SignOff
from npi.model.wording import count, some
from npi.services.history import ledger

_MOST_CHANGES = 15


def show_standing(visit: Visit, gate: Gate, signoff: SignOff) -> None:
    group, phase, decision = signoff.group.title, gate.phase.name, signoff.decision
    sentence = {
        "pending": f"{group} has not decided on {phase}.",
        "approved": f"{group} has approved {phase}.",
        "stale": f"{group} must approve {phase} again: {signoff.reason}",
        "vetoed": f"{group} has vetoed {phase}: {signoff.reason}",
    }[signoff.state]
    notes = [f"It lifts when: {veto.lifts_when}" for veto in signoff.vetoes if veto.lifts_when]
    if decision and signoff.state != "pending":
        notes.append(f"By {decision.by}, {visit.when(decision.time)}")
    verdicts = visit.assessment.standing.verdicts
    before = criteria_before(visit.program, gate.phase.id, signoff.group.id)
    if gate.state != "exited":
        unmet = [each.title for each in before if not verdicts[each.id].satisfied]
        signed_for = count(len(before), "criterion", "criteria")
        notes.append(f"Met or waived: {len(before) - len(unmet)} of the {signed_for} that it signs for.")
        if unmet and signoff.state != "approved":
            notes.append(f"An approval must wait for: {some(unmet)}.")
    banner(signoff.state, sentence, notes)


def show_grounds(visit: Visit, gate: Gate, signoff: SignOff) -> None:
    group, standing = signoff.group, visit.assessment.standing
    before = criteria_before(visit.program, gate.phase.id, group.id)
    st.subheader(md(f"{group.title}: its workloads against its bar"), anchor=False)
    facts = {
        "Workloads": ", ".join(group.workloads),
        "Production stack": group.stack,
        "Build": pairs_text(standing.builds.at(visit.status.marks.moment)),
    }
    st.caption(md(" · ".join(f"{name}: {value}" for name, value in facts.items() if value)))
    criteria_table(
        visit, (each for each in before if each.group), "The group has no criterion of its own here."
    )
    ids = {criterion.id for criterion in before}
    if waivers := [each for each in standing.waivers if each.terms.criterion in ids and each.state == "live"]:
        st.subheader("Waivers that an approval accepts", anchor=False)
        waivers_table(visit, waivers)
    st.subheader("Shared criteria", anchor=False)
    criteria_table(visit, (each for each in before if not each.group), "This gate has none.")
    _show_changes(visit, signoff)


def _show_changes(visit: Visit, signoff: SignOff) -> None:
    since = signoff.decision.number if signoff.decision else 0
    st.subheader(
        "What changed since the group's last decision" if since else "What has happened", anchor=False
    )
    group_id = signoff.group.id
    lines = visit.per_ledger(
        ("changes", group_id, since), lambda: ledger(visit.context, visit.program_id, since, group_id)
    )
    rows = [(visit.when(line.entry.time), line.text) for line in reversed(lines[-_MOST_CHANGES:])]
    table(("When", "What"), rows, "Nothing in the ledger bears on it.")
    if len(lines) > _MOST_CHANGES:
        st.caption(f"The ledger, on the Review page, has the {len(lines) - _MOST_CHANGES:,} earlier entries.")
