"""The tables that say where a program stands."""

from collections.abc import Sequence

from markupsafe import Markup

from npi.dashboard.blocks import chip, link, noted, table
from npi.dashboard.visit import Visit
from npi.gating.blockers import Blocker, open_conditions
from npi.gating.gates import Gate
from npi.model.nodes import gate_node, node_kind
from npi.model.wording import day
from npi.readiness.grids import AxisCell, axis_grid
from npi.reports.words import axis_cell_words, axis_date_words, forecast_words, gate_look

_MOST_BLOCKERS = 40


def node_url(visit: Visit, node: str) -> str:
    """The page on which that node of the graph is dealt with."""
    kind, names = node_kind(node), node.split(":")[1:]
    if kind == "criterion":
        return visit.url("criteria", criterion=names[0])
    if kind in ("signoff", "veto"):
        return visit.url("sign-off", group=names[0], gate=names[1])
    if kind == "gate":
        return visit.url("overview", gate=names[0])
    return visit.url("schedule", task=node)


def blockers(visit: Visit, gate: Gate) -> None:
    rows: list[Sequence[object]] = [
        (
            *_described(visit, gate, blocker),
            blocker.owner,
            visit.assessment.clears_on(blocker) or "no estimate",
        )
        for blocker in gate.blockers[:_MOST_BLOCKERS]
    ]
    if rest := len(gate.blockers) - len(rows):
        rows.append(("", link(f"… and {rest:,} more", visit.url("criteria", gate=gate.phase.id)), "", ""))
    table(("", "What", "Owner", "Clears"), rows, "Nothing.")


def _described(visit: Visit, gate: Gate, blocker: Blocker) -> tuple[Markup, Markup]:
    kind, name, *_ = blocker.node.split(":")
    url = node_url(visit, blocker.node)
    if kind == "criterion":
        verdict = visit.assessment.standing.verdicts[name]
        return chip(verdict.state), noted(link(visit.program.criterion(name).title, url), verdict.summary)
    if kind in ("veto", "signoff"):
        signoff = gate.signoff(name)
        why = blocker.text.partition(": ")[2] or blocker.text
        return chip(signoff.state), noted(link(signoff.group.title, url), why)
    if blocker.node == gate_node(gate.phase.id):
        url = _own_blocker_url(visit, gate, blocker)
    return chip("pending", "○ Open"), link(blocker.text, url)


def _own_blocker_url(visit: Visit, gate: Gate, blocker: Blocker) -> str:
    """A gate blocks itself by an open condition, or else by having no criteria."""
    conditions = zip(
        open_conditions(visit.program, gate.phase, gate.conditions), gate.conditions, strict=True
    )
    if condition := dict(conditions).get(blocker):
        return visit.url("sign-off", group=condition.terms.group, gate=condition.terms.phase)
    return visit.url("set-up", view="criteria")


def axes_by_phase(visit: Visit) -> None:
    grid = visit.per_plan("axis grid", lambda: axis_grid(visit.assessment))
    judged = [gate for gate in visit.assessment.standing.gates if not gate.declared]
    rows: list[Sequence[object]] = [
        (axis.title, *(_axis_cell(visit, gate, grid.get((axis.id, gate.phase.id))) for gate in judged))
        for axis in visit.program.axes
    ]
    rows.append((Markup("<b>Gate</b>"), *(_gate_cell(visit, gate) for gate in judged)))
    table(("Axis", *(gate.phase.name for gate in judged)), rows)


def _gate_cell(visit: Visit, gate: Gate) -> Markup:
    assessment, phase_id = visit.assessment, gate.phase.id
    return _dated(chip(gate_look(assessment, phase_id)), forecast_words(assessment, phase_id))


def _axis_cell(visit: Visit, gate: Gate, cell: AxisCell | None) -> Markup | str:
    if cell is None:
        return "\N{EN DASH}"
    state = link(chip(cell.state), visit.url("criteria", gate=gate.phase.id))
    return noted(_dated(state, axis_date_words(cell)), axis_cell_words(cell))


def _dated(state: Markup, when: str) -> Markup:
    return Markup('{} <span class="npi-figure">{}</span>').format(state, when)


def groups_by_gate(visit: Visit) -> None:
    gates = [gate for gate in visit.assessment.standing.gates if gate.signoffs]
    rows = [
        (group.title, *(_group_cell(visit, gate, group.id) for gate in gates))
        for group in (visit.program.product_groups if gates else ())
    ]
    table(
        ("Product group", *(gate.phase.name for gate in gates)), rows, "No gate asks a product group to sign."
    )


def _group_cell(visit: Visit, gate: Gate, group_id: str) -> Markup | str:
    signoff = next((each for each in gate.signoffs if each.group.id == group_id), None)
    if signoff is None:
        return "not asked"
    decided = signoff.decision if signoff.state != "pending" else None
    note = f"{decided.by}, {day(visit.local(decided.time))}" if decided else ""
    return noted(link(chip(signoff.state), visit.url("sign-off", group=group_id, gate=gate.phase.id)), note)
