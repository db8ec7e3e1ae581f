"""Where each axis and product group stands, and the groups' vetoes and conditions."""

from collections.abc import Mapping, Sequence

from npi.gating.gates.gates import Gate
from npi.gating.signoff.conditions import Condition
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.ledger.events import Vetoed, events_of
from npi.readiness.axis_grid import AxisCell, axis_grid
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import (
    MAX_APPENDIX_ROWS,
    FullList,
    Topic,
    Value,
    brief,
    clauses,
    clip,
    columns,
    in_workbook,
    state_cell,
)
from npi.reports.pack.document import Column
from npi.reports.text.status import axis_date_words, criterion_look

_MAX_GATES, _MAX_ROWS = 4, 10


def axes_and_groups(facts: Facts) -> Topic | None:
    grid, gate = axis_grid(facts.assessment), facts.gate
    axes = _axes_by_gate(facts, grid)
    if not (axes.rows or gate.signoffs):
        return None
    headings = columns(
        ("Group", 2),
        ("Decision", 2),
        ("Signers", 1.8),
        ("Workloads and stack", 3.5),
        ("Why", 4),
        ("Its criteria", 2),
    )
    order = ("vetoed", "stale", "pending", "approved")
    rows = [
        _decision(facts, each) for each in sorted(gate.signoffs, key=lambda each: order.index(each.state))
    ]
    signoffs = FullList("Sign-offs", headings, rows, f"{facts.name} asks no product group to sign.")
    no_room_for = ["Signers", "Workloads and stack"]
    if any(row[-2] for row in rows):  # "Why" needs the width
        no_room_for.append("Its criteria")
    right = [
        brief(signoffs, _MAX_ROWS, *no_room_for),
        in_workbook(_groups_by_gate(facts)),
        in_workbook(_workloads(facts)),
    ]
    finding = clauses(_axes_finding(facts, grid), _groups_finding(gate.signoffs))
    return Topic(
        finding[0].upper() + finding[1:] if finding else f"No axis has criteria at {facts.name}",
        (),
        [brief(axes, _MAX_ROWS)],
        right,
        0.54,
    )


def _axes_finding(facts: Facts, grid: Mapping[tuple[str, str], AxisCell]) -> str:
    cells = {each.title: grid.get((each.id, facts.gate.phase.id)) for each in facts.program.axes}
    states = {title: cell.state for title, cell in cells.items() if cell and cell.criteria}
    if blocked := [
        clip(title, 30) for title, state in states.items() if state in ("failed", "stale", "missing")
    ]:
        if len(blocked) > 2:
            return f"{len(blocked):,} axes fall short"
        return f"{' and '.join(blocked)} {'fall' if blocked[1:] else 'falls'} short"
    if not states:
        return ""
    met = sum(state == "met" for state in states.values())
    if met == len(states):
        return f"every axis has met its {facts.name} criteria"
    return (
        f"{met:,} of {len(states):,} axes have met their criteria"
        if met
        else "no axis has met its criteria yet"
    )


def _groups_finding(signoffs: Sequence[SignOff]) -> str:
    if vetoed := [clip(each.group.title, 25) for each in signoffs if each.state == "vetoed"]:
        return f"{truncated_list(vetoed, 2)} {'have' if vetoed[1:] else 'has'} vetoed"
    approved = sum(each.state == "approved" for each in signoffs)
    if not approved:
        return "no group has approved" if signoffs else ""
    return f"{approved:,} of {pluralize(len(signoffs), 'group')} approved"


def _axes_by_gate(facts: Facts, grid: Mapping[tuple[str, str], AxisCell]) -> FullList:
    judged = {phase for _, phase in grid}
    gates, note = _nearest(facts, [each for each in _undeclared(facts) if each.phase.id in judged])
    rows = [
        (axis.title, *(_axis_cell(grid.get((axis.id, gate.phase.id))) for gate in gates))
        for axis in (facts.program.axes if gates else ())
    ]
    if any(cell.open_tasks for cell in grid.values()):
        bound = "; ≥ marks a lower bound" if any(cell.open_ended for cell in grid.values()) else ""
        note = f"A date is the axis's forecast{bound}. {note}".rstrip()
    return FullList("Axes by gate", _headings("Axis", gates), rows, "No axis has work or criteria.", note)


def _groups_by_gate(facts: Facts) -> FullList:
    gates = [each for each in _undeclared(facts) if each.signoffs]
    rows: list[Sequence[Value]] = [
        (group.title, *(_group_cell(gate, group.id) for gate in gates))
        for group in (facts.program.product_groups if gates else ())
    ]
    empty = "No gate asks a product group to sign."
    return FullList("Product groups by gate", _headings("Product group", gates), rows, empty)


def _group_cell(gate: Gate, group_id: str) -> Value:
    return next((state_cell(each.state) for each in gate.signoffs if each.group.id == group_id), "not asked")


def _undeclared(facts: Facts) -> list[Gate]:
    return [gate for gate in facts.assessment.evaluation.gates if not gate.declared]


def _nearest(facts: Facts, gates: list[Gate]) -> tuple[list[Gate], str]:
    """As many as fit across half a slide, around the gate under review."""
    here = next((n for n, gate in enumerate(gates) if gate is facts.gate), 0)
    first = max(0, min(here - 1, len(gates) - _MAX_GATES))
    rest = len(gates) - _MAX_GATES
    note = f"{pluralize(rest, 'gate')} further off left out." if rest > 0 else ""
    return gates[first : first + _MAX_GATES], note


def _headings(first: str, gates: Sequence[Gate]) -> list[Column]:
    return columns((first, 1.6), *((clip(gate.phase.name, 40), 1) for gate in gates))


def _axis_cell(cell: AxisCell | None) -> Value:
    return state_cell(cell.state, axis_date_words(cell)) if cell else None


def _decision(facts: Facts, signoff: SignOff) -> Sequence[Value]:
    group, verdicts = signoff.group, facts.assessment.evaluation.verdicts
    states = [verdicts[each.id].state for each in facts.criteria if each.group == group.id]
    decided = None if signoff.state == "pending" else signoff.decision
    return (
        group.title,
        state_cell(
            signoff.state, f"{signoff.by}, {format_date(facts.local(decided.time))}" if decided else ""
        ),
        ", ".join(group.signers),
        (", ".join(group.workloads) or "none named") + (f" on {group.stack}" if group.stack else ""),
        signoff.reason or (getattr(decided.event, "reason", "") if decided else ""),
        f"{states.count('met')} of {len(states)} met" if states else "",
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


def vetoes(facts: Facts) -> FullList:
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
    return FullList("Open vetoes", headings, rows, "No veto is open.", limit=MAX_APPENDIX_ROWS)


def _awaited(veto: Vetoed, titles: Mapping[str, str]) -> str:
    steps = [titles.get(task_id, task_id) for task_id in veto.tasks]
    if veto.estimate:
        steps.append(str(veto.estimate))
    return "; ".join(steps) or "no estimate"


def conditions(facts: Facts) -> FullList:
    headings = columns(
        ("Group", 2), ("Set at", 1), ("Condition", 5), ("Owner", 1.8), ("Due", 1.4), ("State", 1.8)
    )
    open_first = sorted(facts.assessment.evaluation.conditions, key=lambda each: bool(each.closed))
    return FullList("Conditions", headings, [_condition(facts, each) for each in open_first])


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
