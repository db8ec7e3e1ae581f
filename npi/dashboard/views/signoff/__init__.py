"""A product group's workloads against its bar, and its decision."""

import streamlit as st

from npi.dashboard import address
from npi.dashboard.blocks import next_step
from npi.dashboard.views.signoff import decisions, evidence
from npi.dashboard.visit import Visit
from npi.services.waiting import groups_of


def show(visit: Visit) -> None:
    standing = visit.assessment.standing
    gates = {gate.phase.id: gate for gate in standing.gates if gate.signoffs}
    if not gates:
        next_step(
            "No gate asks a product group to sign.", "Add product groups.", visit.url("set-up", view="groups")
        )
        return
    coming = next((name for name, gate in gates.items() if gate.state != "exited"), list(gates)[-1])
    with st.container(horizontal=True):
        gate = gates[
            address.select("Gate", "gate", {name: each.phase.name for name, each in gates.items()}, coming)
        ]
        groups = {signoff.group.id: signoff.group.title for signoff in gate.signoffs}
        decided = groups_of(visit.context, visit.program_id, gate.phase.id, visit.status)
        mine = [name for name in decided if name in groups]
        signoff = gate.signoff(address.select("Product group", "group", groups, next(iter(mine), None)))
    evidence.show_standing(visit, gate, signoff)
    decisions.show(visit, gate, signoff, may_decide=signoff.group.id in mine)
    evidence.show_grounds(visit, gate, signoff)
