"""What blocks the gate, and what the meeting has to decide."""

from collections.abc import Iterator

from npi.gating.gates.inbox import Inbox
from npi.gating.ledger_text import awaited, describe
from npi.model.formatting import format_date
from npi.model.plan.graph_ids import criterion_node
from npi.readiness.assessment import gate_flags
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, columns

_Decisions = Iterator[tuple[str, str]]
_ANSWERS = {
    "regression": "Reopen the gate or fix it",
    "enablement": "Finish it or accept it",
    "lapsing_waiver": "Fix it or renew the waiver",
}


def blockers(facts: Facts) -> FullList:
    rows = [
        (each.text, each.owner or "no owner", facts.assessment.clears_on(each) or "no estimate")
        for each in facts.gate.blockers
    ]
    return FullList("Blockers", columns(("Blocker", 6), ("Owner", 1.6), ("Clears by", 1.4)), rows, "None.")


def decisions(facts: Facts) -> FullList:
    """Those on the whole gate come first, so that many failures cannot push them off page one."""
    while_open = [_on_the_gate, _on_dates, _on_failures] if facts.is_open else []
    kinds = [*while_open, _on_requests, _on_flags]
    rows = [row for kind in kinds for row in kind(facts)]
    return FullList("Decisions needed", columns(("Decision", 6), ("Who", 2)), rows, "None.")


def _on_the_gate(facts: Facts) -> _Decisions:
    gate, evaluation = facts.gate, facts.assessment.evaluation
    if gate.state == "ready":
        yield f"Record the {gate.phase.name} exit.", facts.tpms
    for signoff in gate.signoffs:
        group, signers = signoff.group, ", ".join(signoff.group.signers)
        desk = Inbox(facts.program, evaluation, facts.now.moment.date(), next(iter(group.signers), ""))
        due = {(todo.kind, todo.phase, todo.group) for todo in desk.todos()}
        if signoff.state == "vetoed":
            yield f"Agree how and when {group.title} lifts its veto.", signers
        elif ("sign_off", gate.phase.id, group.id) in due:
            yield f"Approve or veto {gate.phase.name} for {group.title}.", signers


def _on_failures(facts: Facts) -> _Decisions:
    gate, evaluation = facts.gate, facts.assessment.evaluation
    owners = {blocker.node: blocker.owner for blocker in gate.blockers}
    for each in facts.criteria:
        if evaluation.verdicts[each.id].state == "failed":
            yield f"Rework or waive: {each.title}.", owners.get(criterion_node(each.id)) or facts.tpms


def _on_requests(facts: Facts) -> _Decisions:
    for request in facts.assessment.evaluation.requests:
        text = f"Confirm or reject entry {request.number}: {describe(request.entry, facts.program)}"
        yield text, "; ".join(awaited(facts.program, request))


def _on_dates(facts: Facts) -> _Decisions:
    if facts.gates_ignore_plan:
        yield "Give the plan's tasks their phases, so that they move the gates.", facts.tpms
    if facts.fever and facts.fever.zone == "red":
        commitment = format_date(facts.fever.baseline.terms.commitment)
        yield f"The buffer is red: recover time, or move the commitment of {commitment}.", facts.tpms
    forecast, deadline = facts.assessment.forecast(facts.gate.phase.id), facts.gate.phase.deadline
    if deadline and (forecast.float_days or 0) < 0:
        yield (
            f"The forecast misses the deadline of {format_date(deadline)}: recover time, or move it.",
            facts.tpms,
        )
    for open_end in forecast.unestimated_reasons:
        yield f"{open_end}: agree a date, so that the forecast is firm.", facts.tpms
    if facts.supply.state == "exceeded":
        short = format_date(facts.supply.shortages[0].start)
        yield f"Servers run short from {short}: add some, drop work, or accept later dates.", facts.tpms


def _on_flags(facts: Facts) -> _Decisions:
    for flag in gate_flags(facts.assessment, facts.gate.phase.id):
        yield f"{_ANSWERS[flag.kind]}. {flag.text}.", facts.tpms
