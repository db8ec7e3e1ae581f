"""A program's gate states, blockers and forecast dates, which every front end shows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import compress
from typing import TYPE_CHECKING, Any

from propcache.api import cached_property

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.flags import Flag
from npi.gating.gates.gates import Gate
from npi.gating.verdicts.waivers import last_day
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.model.nodes.node import Blocker, Node, nodes_of
from npi.model.plan.deliveries import open_ended_text
from npi.model.plan.graph_ids import criterion_node, gate_node
from npi.model.program.program import Program
from npi.readiness.graph import Graph, readiness_graph
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.levelling.demand import waits_for_servers

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Forecast:
    """Unpadded. Unless it is that of `Assessment.with_servers`, it takes servers as no limit."""

    date: datetime
    unestimated_reasons: tuple[str, ...] = ()
    """Why the date is only "no earlier than"."""
    float_days: float | None = None
    """Working days from it to the phase's deadline, if it has one."""
    unfit_reasons: tuple[str, ...] = ()
    """Tasks that lead to it and can never fit the supply. With any, it has no date that could be promised."""

    @property
    def date_if_fits(self) -> datetime | None:
        return None if self.unfit_reasons else self.date


@dataclass(frozen=True)
class Assessment:
    """A program on one day: its evaluation, the graph built from it, and that graph's schedule."""

    program: Program
    evaluation: ProgramEvaluation
    status_date: date | None
    graph: Graph
    schedule: Schedule
    compiled_schedule: Schedule | None = None
    """The one that the next assessment patches, if `schedule` was derived from it."""

    @property
    def is_finished(self) -> bool:
        """Every gate has exited, and no work is left."""
        return self.evaluation.next_gate is None and self.schedule.last_task is None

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
        return self.with_servers.schedule.finish_of(blocker.node)

    def unestimated_reasons(self, node: str) -> tuple[str, ...]:
        """What leads to that node, needs time and has no estimate."""
        return tuple(dict.fromkeys(self.leading_to(node, self.graph.unestimated)))

    def leading_to(self, node: str, reasons: Mapping[str, str]) -> tuple[str, ...]:
        if not reasons:
            return ()
        first_node = len(self.schedule.tasks) - (len(self.graph.plan.tasks) - len(self.graph.index.tasks))
        return tuple(compress(reasons.values(), self.schedule.leads_to(node, [*reasons], first_node)))

    @property
    def with_servers(self) -> "Assessment":
        """The same with the servers that exist. Whatever makes a promise uses its dates.

        It is this one where the supply is enough or unstated. A task that can never fit is in its
        `graph.unfit`, and in the `unfit_reasons` of each forecast that it leads to.
        """
        return self.with_server_links if self._lacks_servers else self

    @property
    def with_server_links(self) -> "Assessment":
        """The dates of `with_servers`, for asking what other durations would do: risk, drag and cuts.

        It holds who takes over whose servers even if nobody waits for them yet.
        """
        return self._linked or self

    def committed_to(self, phase_id: str | None) -> "Assessment":
        """As it would be with a baseline on that gate."""
        evaluation = replace(self.evaluation, committed_phase=phase_id)
        if not self.compiled_schedule:
            return replace(self, evaluation=evaluation)
        return assessment_of(self.program, evaluation, self.status_date, self.graph, self.compiled_schedule)

    @cached_property
    def _lacks_servers(self) -> bool:
        return waits_for_servers(self.schedule)

    @cached_property
    def _linked(self) -> "Assessment | None":
        if not self.program.servers:
            return None
        from npi.schedule.levelling.handovers import within_supply  # slow to import

        schedule, unfit = within_supply(self.schedule, _first_call(self.program, self.evaluation))
        if schedule is self.schedule:
            return None
        graph = replace(self.graph, unestimated={**unfit, **self.graph.unestimated}, unfit=unfit)
        return replace(self, graph=graph, schedule=schedule)

    @property
    def internal_ga(self) -> Forecast:
        return self.forecast(self.program.production_phase.id)

    @property
    def ttp_days(self) -> int | None:
        """Calendar days from supplier GA to internal GA."""
        gate = self.gate(self.program.production_phase.id)
        when = None if gate.declared and gate.exited_on is None else self.internal_ga.date_if_fits
        return self.ttp_days_at(when) if when else None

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
        if handovers := self.schedule.network.handovers:
            graph.add_edges_from((tasks[a].id, tasks[b].id) for _, a, b, _, _ in handovers.links.rows())
        return graph

    @cached_property
    def derived(self) -> dict[object, Any]:
        """A cache for what other modules work out from it."""
        return {}

    @cached_property
    def _forecasts(self) -> dict[str, Forecast]:
        return {gate.phase.id: self._forecast(gate) for gate in self.evaluation.gates}

    def _forecast(self, gate: Gate) -> Forecast:
        schedule, node = self.schedule, gate_node(gate.phase.id)
        when = schedule.finish_of(node)
        if gate.state == "exited":
            return Forecast(when)
        unestimated_reasons = (*self.unestimated_reasons(node), *self.overdue_conditions(gate))
        deadline = gate.phase.deadline
        float_days = schedule.days_between(when, deadline) if deadline else None
        return Forecast(when, unestimated_reasons, float_days, self.leading_to(node, self.graph.unfit))

    def overdue_conditions(self, gate: Gate) -> Iterator[str]:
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

    `like` is any earlier assessment. It never changes the result, and the result does not refer to it. Only
    the tasks that differ are read; if no date can differ, its dates are used.
    """
    graph = readiness_graph(program, evaluation, like=like.graph if like else None)
    earlier = (like.compiled_schedule or like.schedule) if like else None
    schedule = schedule_plan(graph.plan, status_date, pins_hold=pins_hold, like=earlier)
    return assessment_of(program, evaluation, status_date, graph, schedule)


def assessment_of(
    program: Program, evaluation: ProgramEvaluation, day: date | None, graph: Graph, compiled: Schedule
) -> Assessment:
    """`compiled` is the schedule of the graph's plan."""
    schedule = compiled
    if program.updates and program.servers:
        from npi.schedule.levelling.handovers import begun_with_servers  # slow to import

        schedule = begun_with_servers(compiled, _first_call(program, evaluation))
    overdue = nodes_of((schedule.tasks[number] for number in sorted(schedule.network.overrun)), Node)
    unexplained = (node for node in overdue if node.causes_waiting and node.id not in graph.unestimated)
    open_ended = {node.id: node.overdue_text for node in unexplained}
    undated = (schedule.tasks[number] for number in schedule.network.open_ended.nonzero()[0].tolist())
    if open_ended := open_ended | {task.id: open_ended_text(task) for task in undated}:
        graph = replace(graph, unestimated={**graph.unestimated, **open_ended})
    return Assessment(program, evaluation, day, graph, schedule, None if schedule is compiled else compiled)


def _first_call(program: Program, evaluation: ProgramEvaluation) -> list[str]:
    """The gates whose work has first call on the servers, in order."""
    still_open = {gate.phase.id for gate in evaluation.gates if gate.state != "exited"}
    first = dict.fromkeys((evaluation.committed_phase, program.production_phase.id))
    return [gate_node(phase) for phase in first if phase in still_open]


def gate_flags(assessment: Assessment, phase_id: str) -> tuple[Flag, ...]:
    gate = assessment.gate(phase_id)
    if gate.state == "exited":
        return gate.flags
    return (*gate.flags, *_lapsing_waivers(assessment, gate.phase.id))


def _lapsing_waivers(assessment: Assessment, phase_id: str) -> list[Flag]:
    program, flags = assessment.program, []
    forecast = assessment.with_servers.forecast(phase_id).date.replace(tzinfo=program.zone)
    for waiver in (each for each in assessment.evaluation.waivers if each.state == "live"):
        criterion = program.criterion(waiver.terms.criterion)
        if criterion.phase == phase_id and waiver.terms.expires <= forecast:
            text = (
                f"The waiver of “{criterion.title}” ends on {last_day(program, waiver.terms)}, "
                f"before the gate's forecast of {format_date(forecast)}"
            )
            flags.append(Flag("lapsing_waiver", text, criterion_node(criterion.id)))
    return flags
