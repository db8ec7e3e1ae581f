"""A program's gate states, blockers and forecast dates, which every front end shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import compress
from typing import TYPE_CHECKING

from propcache.api import cached_property

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.flags import Flag
from npi.gating.gates.gates import Gate
from npi.gating.verdicts.waivers import last_day
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.model.nodes.node import Blocker
from npi.model.plan.graph_ids import criterion_node, gate_node
from npi.model.program.program import Program
from npi.readiness.graph import Graph, readiness_graph
from npi.schedule.cpm.schedule import Schedule, schedule_plan

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Forecast:
    """Unpadded, and as if servers were no limit."""

    date: datetime
    unestimated_reasons: tuple[str, ...] = ()
    """Why the date is only "no earlier than"."""
    float_days: float | None = None
    """Working days from it to the phase's deadline, if it has one."""


@dataclass(frozen=True)
class Assessment:
    """A program on one day: its evaluation, the graph built from it, and that graph's schedule."""

    program: Program
    evaluation: ProgramEvaluation
    status_date: date | None
    graph: Graph
    schedule: Schedule

    def gate(self, phase_id: str) -> Gate:
        return self.evaluation.gate(self.program.phase(phase_id).id)

    def forecast(self, phase_id: str) -> Forecast:
        return self._forecasts[self.program.phase(phase_id).id]

    def path_to(self, phase_id: str) -> list[str]:
        """The gate's critical path, as node ids."""
        return self.schedule.path_to(gate_node(self.program.phase(phase_id).id))

    def clears_on(self, blocker: Blocker) -> datetime | None:
        """When the graph expects it to clear, unless it has no estimate."""
        if blocker.node in self.graph.unestimated:
            return None
        return self.schedule.finish_of(blocker.node)

    def unestimated_reasons(self, node: str) -> tuple[str, ...]:
        """What leads to that node, needs time and has no estimate."""
        if not (unestimated := self.graph.unestimated):
            return ()
        first_node = len(self.schedule.tasks) - (len(self.graph.plan.tasks) - len(self.graph.index.tasks))
        return tuple(compress(unestimated.values(), self.schedule.leads_to(node, [*unestimated], first_node)))

    @property
    def internal_ga(self) -> Forecast:
        return self.forecast(self.program.production_phase.id)

    @property
    def ttp_days(self) -> int | None:
        """Calendar days from supplier GA to internal GA."""
        gate = self.gate(self.program.production_phase.id)
        return None if gate.declared and gate.exited_on is None else self.ttp_days_at(self.internal_ga.date)

    def ttp_days_at(self, internal_ga: date) -> int | None:
        supplier_ga = self.program.supplier_ga
        return (date_of(internal_ga) - supplier_ga).days if supplier_ga else None

    @cached_property
    def structure(self) -> "nx.DiGraph[str]":
        """Every node and link, for questions of ancestry and neighbourhood. A child leads to its summary."""
        import networkx as nx

        tasks, known = self.schedule.tasks, self.schedule.network.index
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(known)
        graph.add_edges_from(
            (each.predecessor, t.id) for t in tasks for each in t.after if each.predecessor in known
        )
        graph.add_edges_from((task.id, task.parent) for task in tasks if task.parent and task.parent in known)
        return graph

    @cached_property
    def _forecasts(self) -> dict[str, Forecast]:
        return {gate.phase.id: self._forecast(gate) for gate in self.evaluation.gates}

    def _forecast(self, gate: Gate) -> Forecast:
        schedule, node = self.schedule, gate_node(gate.phase.id)
        when = schedule.finish_of(node)
        if gate.state == "exited":
            return Forecast(when)
        unestimated_reasons = (*self.unestimated_reasons(node), *self._overdue_conditions(gate))
        deadline = gate.phase.deadline
        return Forecast(
            when, unestimated_reasons, schedule.days_between(when, deadline) if deadline else None
        )

    def _overdue_conditions(self, gate: Gate) -> Iterator[str]:
        gates = self.evaluation.gates
        for earlier in gates[: gates.index(gate) + 1]:
            for terms in (condition.terms for condition in earlier.conditions):
                if self.status_date and terms.due < date_of(self.status_date):
                    yield f'The condition "{terms.text}" is overdue'


def assess(
    program: Program,
    evaluation: ProgramEvaluation,
    status_date: date | None,
    *,
    pins_hold: bool = False,
    like: Assessment | None = None,
) -> Assessment:
    """By default links push pinned dates later, so that a pin cannot hide a slip.

    `like` is any earlier assessment. It never changes the result, and the result does not refer to it. If
    only lengths and progress differ, its network is patched; if no date can differ, its dates are used.
    """
    graph = readiness_graph(program, evaluation, like=like.graph if like else None)
    schedule = schedule_plan(
        graph.plan, status_date, pins_hold=pins_hold, like=like.schedule if like else None
    )
    return Assessment(program, evaluation, status_date, graph, schedule)


def gate_flags(assessment: Assessment, phase_id: str) -> tuple[Flag, ...]:
    gate = assessment.gate(phase_id)
    if gate.state == "exited":
        return gate.flags
    return (*gate.flags, *_lapsing_waivers(assessment, gate.phase.id))


def _lapsing_waivers(assessment: Assessment, phase_id: str) -> list[Flag]:
    program, flags = assessment.program, []
    forecast = assessment.forecast(phase_id).date.replace(tzinfo=program.zone)
    for waiver in (each for each in assessment.evaluation.waivers if each.state == "live"):
        criterion = program.criterion(waiver.terms.criterion)
        if criterion.phase == phase_id and waiver.terms.expires <= forecast:
            text = (
                f"Waiver {waiver.number} of {criterion.title} ends on {last_day(program, waiver.terms)}, "
                f"before the gate's forecast of {format_date(forecast)}"
            )
            flags.append(Flag("lapsing_waiver", text, criterion_node(criterion.id)))
    return flags
