"""A product group's workloads against its bar, and its decision."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.layout import next_step
from npi.dashboard.context import PageContext
from npi.dashboard.views.signoff import decisions, evidence
from npi.services.decisions.inbox import groups_of


def show(page: PageContext) -> None:
    evaluation = page.assessment.evaluation
    gates = {gate.phase.id: gate for gate in evaluation.gates if gate.signoffs}
    if not gates:
        next_step(
            "No gate asks a product group to sign.", "Add product groups.", page.url("set-up", view="groups")
        )
        return
    coming = next((name for name, gate in gates.items() if gate.state != "exited"), list(gates)[-1])
    with st.container(horizontal=True):
        gate = gates[
            query_params.select(
                "Gate", "gate", {name: each.phase.name for name, each in gates.items()}, coming
            )
        ]
        groups = {signoff.group.id: signoff.group.title for signoff in gate.signoffs}
        decided = groups_of(page.context, page.program_id, gate.phase.id, page.snapshot)
        mine = [name for name in decided if name in groups]
        signoff = gate.signoff(query_params.select("Product group", "group", groups, next(iter(mine), None)))
    evidence.show_standing(page, gate, signoff)
    decisions.show(page, gate, signoff, may_decide=signoff.group.id in mine)
    evidence.show_grounds(page, gate, signoff)
