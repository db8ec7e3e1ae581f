"""Axes and product groups against gates."""

from collections.abc import Sequence

from npi.gating.gates.gates import Gate
from npi.model.formatting import pluralize
from npi.readiness.axis_grid import AxisCell, axis_grid
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Value, clip, columns, gate_state, numbers, state_cell
from npi.reports.pack.document import Column
from npi.reports.text.goals import chance_words, date_words
from npi.reports.text.status import axis_date_words, forecast_words

MAX_GATES = 7


def axes_by_gate(facts: Facts) -> FullList:
    grid = axis_grid(facts.assessment)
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


def groups_by_gate(facts: Facts) -> FullList:
    gates, note = _nearest(facts, [each for each in _undeclared(facts) if each.signoffs])
    rows: list[Sequence[Value]] = [
        (group.title, *(_group_cell(gate, group.id) for gate in gates))
        for group in (facts.program.product_groups if gates else ())
    ]
    empty = "No gate asks a product group to sign."
    return FullList("Product groups by gate", _headings("Product group", gates), rows, empty, note)


def _group_cell(gate: Gate, group_id: str) -> Value:
    return next((state_cell(each.state) for each in gate.signoffs if each.group.id == group_id), "not asked")


def all_gates(facts: Facts) -> FullList:
    headings = columns(("Gate", 1.5), ("State", 2), ("Unpadded forecast", 2.6), ("P80", 2.6))
    rows = [_gate_row(facts, gate) for gate in facts.assessment.evaluation.gates]
    return FullList("Gates", [*headings, *columns(("Chance of its date", 2.8)), *numbers("Blockers")], rows)


def _gate_row(facts: Facts, gate: Gate) -> Sequence[Value]:
    odds = facts.odds(gate.phase.id)
    return (
        gate.phase.name,
        state_cell(gate_state(facts.assessment, gate.phase.id)),
        forecast_words(facts.assessment, gate.phase.id),
        date_words(odds.goal, odds.spread.date(80)) if odds else "",
        chance_words(odds) if odds else "",
        len(gate.blockers),
    )


def _undeclared(facts: Facts) -> list[Gate]:
    return [gate for gate in facts.assessment.evaluation.gates if not gate.declared]


def _nearest(facts: Facts, gates: list[Gate]) -> tuple[list[Gate], str]:
    """As many as fit across a page, around the gate under review."""
    here = next((n for n, gate in enumerate(gates) if gate is facts.gate), 0)
    first = max(0, min(here - MAX_GATES // 2, len(gates) - MAX_GATES))
    rest = len(gates) - MAX_GATES
    note = f"{pluralize(rest, 'gate')} further off left out." if rest > 0 else ""
    return gates[first : first + MAX_GATES], note


def _headings(first: str, gates: Sequence[Gate]) -> list[Column]:
    return columns((first, 1.6), *((clip(gate.phase.name, 40), 1) for gate in gates))


def _axis_cell(cell: AxisCell | None) -> Value:
    return state_cell(cell.state, axis_date_words(cell)) if cell else None
