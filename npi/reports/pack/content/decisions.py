"""What blocks the gate, what the meeting has to decide, and the actions."""

from collections.abc import Iterator

from npi.gating.gates.actions import actions_of
from npi.gating.gates.flags import HOW_GREEN
from npi.gating.gates.inbox import Inbox
from npi.gating.ledger_text import awaited, describe
from npi.model.formatting import format_date, pluralize
from npi.model.plan.graph_ids import criterion_node
from npi.readiness.assessment import gate_flags
from npi.readiness.outlook import due_blockers
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Topic, brief, columns
from npi.reports.pack.document import State
from npi.reports.text.names import with_names, without_key
from npi.reports.text.registers import action_status_words
from npi.reports.text.status import clears_cell

_Decisions = Iterator[tuple[str, str]]
_MAX_LEADING_FLAGS, _MAX_BLOCKERS, _MAX_DECISIONS, _MAX_ACTIONS = 3, 5, 8, 7
_ANSWERS = {
    "regression": "Reopen the gate or fix it",
    "never_passed": "Reopen the gate or fix it",
    "late_failure": "Run it again",
    "restored": "Check that nothing was lost",
    "enablement": "Finish it or accept it",
    "lapsing_waiver": "Fix it or renew the waiver",
}


def blockers(facts: Facts) -> FullList:
    criteria = {criterion_node(each.id): each for each in facts.criteria}
    rows = [
        (
            without_key(criteria[each.node], each.text) if each.node in criteria else each.text,
            each.owner or "no owner",
            clears_cell(facts.assessment, each),
        )
        for each in due_blockers(facts.assessment, facts.gate)
    ]
    headings = columns(("Blocker", 6), ("Owner", 1.6), ("Clears by", 1.4))
    return brief(FullList("Blockers", headings, rows, "None."), _MAX_BLOCKERS)


def decisions(facts: Facts) -> FullList:
    """Flags on how it became green, then the whole gate: many failures cannot push those off the slide."""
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
    headings = columns(("Decision", 6), ("Who", 2))
    return brief(FullList("Decisions needed", headings, rows, "None."), _MAX_DECISIONS)


def _on_the_gate(facts: Facts) -> _Decisions:
    gate, evaluation = facts.gate, facts.assessment.evaluation
    if gate.state == "ready" and not facts.is_unplanned:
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
            yield f"Rework or waive “{each.title}”.", owners.get(criterion_node(each.id)) or facts.tpms


def _on_requests(facts: Facts) -> _Decisions:
    for request in facts.assessment.evaluation.requests:
        asked = with_names(facts.program, describe(request.entry, facts.program))
        text = f"Confirm or reject entry {request.number}: {asked}"
        yield text, "; ".join(awaited(facts.program, request))


def _on_dates(facts: Facts) -> _Decisions:
    if not facts.program.tasks:
        yield "Import or write a plan, so that the gates have dates.", facts.tpms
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
    phases = (each.id for each in facts.program.phases)
    waits = any(facts.assessment.forecast(each) != facts.now.assessment.forecast(each) for each in phases)
    if waits and facts.supply.state == "exceeded":
        short = format_date(facts.supply.shortages[0].start)
        yield f"Servers run short from {short}: add some, drop work, or accept later dates.", facts.tpms


def _on_flags(facts: Facts) -> _Decisions:
    for flag in gate_flags(facts.assessment, facts.gate.phase.id):
        if flag.kind not in HOW_GREEN:
            yield f"{flag.text}. {_ANSWERS[flag.kind]}.", facts.tpms


def closing(facts: Facts, needed: FullList) -> Topic:
    today, since = facts.local(facts.now.moment).date(), len(facts.diff.before.entries)
    shown = [each for each in actions_of(facts.now.entries) if each.terms.open or each.latest.number > since]
    shown.sort(key=lambda each: (not each.terms.open, each.terms.due is None, each.terms.due))
    rows = [
        (
            str(each.number),
            each.terms.text,
            each.terms.owner,
            each.terms.due,
            State(
                text=action_status_words(each.terms, today),
                tone="bad" if each.terms.is_overdue(today) else "neutral",
                note=each.note,
            ),
            each.terms.review,
        )
        for each in shown
    ]
    headings = columns(
        ("No.", 0.6), ("Action", 5), ("Owner", 1.8), ("Due", 1.6), ("State", 2.8), ("Raised at", 1.6)
    )
    actions = FullList("Actions", headings, rows, note="Actions do not block the gate.")
    still_open = [each.terms for each in shown if each.terms.open]
    overdue = sum(each.is_overdue(today) for each in still_open)
    finding = "No decision is needed"
    if needed.rows:
        finding = pluralize(len(needed.rows), "decision is needed", "decisions are needed")
    if still_open:
        finding += f"; {pluralize(len(still_open), 'action is', 'actions are')} open"
        finding += f", {overdue:,} overdue" if overdue else ""
    return Topic(finding, (), [needed], [brief(actions, _MAX_ACTIONS, "No.", "Raised at")], 0.42)
