"""What blocks the gate, what the meeting has to decide, and where each product group stands."""

from collections.abc import Iterator, Mapping, Sequence

from npi.gating.gates.flags import HOW_GREEN
from npi.gating.gates.inbox import Inbox
from npi.gating.ledger_text import awaited, describe
from npi.gating.signoff.conditions import Condition
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import format_date
from npi.model.ledger.events import Vetoed, events_of
from npi.model.plan.graph_ids import criterion_node
from npi.readiness.assessment import gate_flags
from npi.readiness.outlook import due_blockers
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Value, columns, state_cell
from npi.reports.text.status import clears_cell, criterion_look

_Decisions = Iterator[tuple[str, str]]
_MAX_LEADING_FLAGS = 3
_ANSWERS = {
    "regression": "Reopen the gate or fix it",
    "never_passed": "Reopen the gate or fix it",
    "late_failure": "Run it again",
    "restored": "Check that nothing was lost",
    "enablement": "Finish it or accept it",
    "lapsing_waiver": "Fix it or renew the waiver",
}


def blockers(facts: Facts) -> FullList:
    rows = [
        (each.text, each.owner or "no owner", clears_cell(facts.assessment, each))
        for each in due_blockers(facts.assessment, facts.gate)
    ]
    return FullList("Blockers", columns(("Blocker", 6), ("Owner", 1.6), ("Clears by", 1.4)), rows, "None.")


def decisions(facts: Facts) -> FullList:
    """Flags on how it became green, then the whole gate: many failures cannot push those off page one."""
    eased = [
        (f"{flag.text}. Accept or undo that.", facts.tpms)
        for flag in facts.gate.flags
        if flag.kind in HOW_GREEN
    ]
    while_open = [_on_the_gate, _on_dates, _on_failures] if facts.is_open else []
    kinds = [*while_open, _on_requests, _on_flags]
    rows = [
        *eased[:_MAX_LEADING_FLAGS],
        *(row for kind in kinds for row in kind(facts)),
        *eased[_MAX_LEADING_FLAGS:],
    ]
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
        if flag.kind not in HOW_GREEN:
            yield f"{_ANSWERS[flag.kind]}. {flag.text}.", facts.tpms


def groups(facts: Facts) -> Iterator[Part]:
    gate = facts.gate
    headings = columns(
        ("Group", 2), ("Decision", 2), ("Signers", 1.8), ("Workloads and stack", 3.5), ("Why", 4)
    )
    rows = [_decision(facts, each) for each in gate.signoffs]
    yield FullList("Sign-offs", headings, rows, f"{gate.phase.name} asks no product group to sign.")
    yield _workloads(facts)
    yield _vetoes(facts)
    headings = columns(
        ("Group", 2), ("Set at", 1), ("Condition", 5), ("Owner", 1.8), ("Due", 1.4), ("State", 1.8)
    )
    open_first = sorted(facts.assessment.evaluation.conditions, key=lambda each: bool(each.closed))
    yield FullList("Conditions", headings, [_condition(facts, each) for each in open_first])


def _decision(facts: Facts, signoff: SignOff) -> Sequence[Value]:
    group = signoff.group
    decided = None if signoff.state == "pending" else signoff.decision
    return (
        group.title,
        state_cell(
            signoff.state, f"{signoff.by}, {format_date(facts.local(decided.time))}" if decided else ""
        ),
        ", ".join(group.signers),
        (", ".join(group.workloads) or "none named") + (f" on {group.stack}" if group.stack else ""),
        signoff.reason or (getattr(decided.event, "reason", "") if decided else ""),
    )


def _workloads(facts: Facts) -> FullList:
    verdicts = facts.assessment.evaluation.verdicts
    rows = [
        (
            group.title,
            each.title,
            state_cell(criterion_look(facts.assessment, each.id)),
            verdicts[each.id].summary,
        )
        for group in facts.program.product_groups
        for each in facts.criteria
        if each.group == group.id
    ]
    headings = columns(("Group", 2), ("Criterion", 3.5), ("State", 1.3), ("Evidence", 5.5))
    return FullList("The groups' own workloads", headings, rows)


def _vetoes(facts: Facts) -> FullList:
    titles = {task.id: task.title for task in facts.program.tasks}
    rows = [
        (
            f"{signoff.group.title} ({gate.phase.name})",
            f"{entry.by}, {format_date(facts.local(entry.time))}",
            veto.reason,
            veto.lifts_when,
            _awaited(veto, titles),
        )
        for gate in facts.assessment.evaluation.gates
        for signoff in gate.signoffs
        for entry, veto in events_of(signoff.veto_entries, Vetoed)
    ]
    headings = columns(("Group", 2), ("Raised", 1.8), ("Reason", 4), ("Lifts when", 3), ("Waits for", 2.5))
    return FullList("Open vetoes", headings, rows)


def _awaited(veto: Vetoed, titles: Mapping[str, str]) -> str:
    steps = [titles.get(task_id, task_id) for task_id in veto.tasks]
    if veto.estimate:
        steps.append(str(veto.estimate))
    return "; ".join(steps) or "no estimate"


def _condition(facts: Facts, condition: Condition) -> Sequence[Value]:
    terms, program = condition.terms, facts.program
    if condition.closed:
        state = state_cell("met", format_date(facts.local(condition.closed.time)), "✔ Closed")
    elif terms.due < facts.now.moment.date():
        state = state_cell("failed", words="✖ Overdue")
    else:
        state = state_cell("pending", words="○ Open")
    return (
        program.group(terms.group).title,
        program.phase(terms.phase).name,
        terms.text,
        terms.owner,
        terms.due,
        state,
    )
