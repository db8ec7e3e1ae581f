"""Each product group's decision, workloads, vetoes and conditions."""

from collections.abc import Iterator, Mapping, Sequence

from npi.gating.signoff.conditions import Condition
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import format_date
from npi.model.ledger.events import Vetoed, events_of
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Value, columns, state_cell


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
            signoff.state, f"{decided.by}, {format_date(facts.local(decided.time))}" if decided else ""
        ),
        ", ".join(group.signers),
        (", ".join(group.workloads) or "none named") + (f" on {group.stack}" if group.stack else ""),
        signoff.reason or (getattr(decided.event, "reason", "") if decided else ""),
    )


def _workloads(facts: Facts) -> FullList:
    verdicts = facts.assessment.evaluation.verdicts
    rows = [
        (group.title, each.title, state_cell(verdicts[each.id].state), verdicts[each.id].summary)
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
