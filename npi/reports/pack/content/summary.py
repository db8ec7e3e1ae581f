"""Page one: the key figures, and axes and product groups against gates."""

from collections.abc import Sequence

from npi.gating.gates.flags import HOW_GREEN
from npi.gating.gates.gates import Gate
from npi.model.formatting import format_date, pluralize
from npi.readiness.axis_grid import AxisCell, axis_grid
from npi.readiness.goals import goal
from npi.readiness.outlook import due_blockers
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Value, clip, columns, gate_state, numbers, state_cell
from npi.reports.pack.document import Column, Figure
from npi.reports.text.diffs import gate_move_words
from npi.reports.text.goals import ZONE_WORDS, chance_words, date_words, used_words
from npi.reports.text.status import axis_date_words, forecast_words, ttp_words

MAX_GATES = 7


def key_figures(facts: Facts) -> tuple[Figure, ...]:
    return tuple(each(facts) for each in (_forecast, _p80, _commitment, _ttp, _buffer, _criteria))


def _forecast(facts: Facts) -> Figure:
    phase, moved = facts.gate.phase, facts.diff.account
    value = forecast_words(facts.assessment, phase.id)
    if not facts.is_open:
        recorded = f"Recorded by {facts.gate.exit.by}" if facts.gate.exit else ""
        return Figure(label=f"{phase.name} exit", value=value, note=recorded)
    since = f"; {gate_move_words(moved)} since {format_date(facts.diff.before.moment)}" if moved else ""
    unlimited = date_words(goal(facts.now.assessment, phase.id))
    gap = "" if unlimited == value else f"; {unlimited} with no limit on servers"
    return Figure(label=f"{phase.name} forecast", value=value, note=f"Unpadded{gap}{since}")


def _p80(facts: Facts) -> Figure:
    phase = facts.gate.phase
    if not (odds := facts.odds(phase.id)):
        why = "No work leads to this gate" if facts.is_open else "The gate has exited"
        return Figure(label=f"{phase.name} P80", value="none", note=why)
    value = date_words(odds.goal, odds.spread.date(80))
    return Figure(label=f"{phase.name} P80", value=value, note="80% of simulated runs finish by then")


def _commitment(facts: Facts) -> Figure:
    if not facts.fever:
        deadline = facts.gate.phase.deadline
        return Figure(
            label="Commitment", value="none", note=f"Deadline {format_date(deadline)}" if deadline else ""
        )
    goal, odds = facts.fever.goal, facts.odds(facts.fever.goal.phase)
    note = f"Forecast {date_words(goal)}; chance {chance_words(odds).partition(' by ')[0]}" if odds else ""
    return Figure(
        label=f"Commitment: {goal.title}", value=format_date(facts.fever.baseline.terms.commitment), note=note
    )


def _ttp(facts: Facts) -> Figure:
    supplier_ga, last = facts.program.supplier_ga, facts.program.production_phase.name
    note = (
        f"Supplier GA, {format_date(supplier_ga)}, to {last} exit"
        if supplier_ga
        else "No supplier GA is stated"
    )
    return Figure(label="Time to production", value=ttp_words(facts.assessment), note=note)


def _buffer(facts: Facts) -> Figure:
    if not (reading := facts.fever):
        return Figure(label="Buffer", value="no baseline")
    note = f"Used {used_words(reading)}"
    if (ahead := -round(reading.used_days, 2)) > 0 and not reading.goal.unfit_reasons:
        note = f"{pluralize(ahead, 'day')} ahead of the baseline"
        if reading.goal.unestimated_reasons:
            note += ", at best"
    return Figure(label="Buffer", value=ZONE_WORDS[reading.zone], note=note)


def _criteria(facts: Facts) -> Figure:
    states = [facts.assessment.evaluation.verdicts[each.id].state for each in facts.criteria]
    signoffs = [each.state for each in facts.gate.signoffs]
    notes = []
    if waived := states.count("waived"):
        notes.append(f"{waived} waived")
    if flagged := sum(flag.kind in HOW_GREEN for flag in facts.gate.flags):
        notes.append(f"{flagged} flagged")
    if signoffs:
        notes.append(f"{signoffs.count('approved')} of {pluralize(len(signoffs), 'group')} approved")
    value = f"{states.count('met')} of {len(states)} met" if states else "none"
    return Figure(label="Criteria", value=value, note="; ".join(notes))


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
        len(due_blockers(facts.assessment, gate)),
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
