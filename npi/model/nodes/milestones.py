"""The nodes that never take time: an axis's exit from a phase, and the phase's gate."""

from collections.abc import Iterator
from typing import ClassVar

from npi.model.nodes.node import Node, Page, PhaseGraph, links_from
from npi.model.plan.duration import ZERO
from npi.model.plan.graph_ids import axis_node, gate_node
from npi.model.program.program import Program


class AxisNode(Node):
    id_prefix = "axis:"
    always_shown = False

    @classmethod
    def add_to(cls, graph: PhaseGraph) -> None:
        phase = graph.state.phase
        for axis in graph.state.program.axes:
            why = f"{axis.title} work and criteria of {phase.name} feed that axis's exit"
            cell, criteria = (phase.id, axis.id), links_from(graph.axis_inputs[axis.id], why)
            inputs = graph.tasks.links_from_work(cell, why) + criteria
            node = cls.unchecked(
                id=axis_node(axis.id, phase.id),
                name=f"{axis.title} exits {phase.name}",
                estimate=ZERO,
                after=inputs,
                phase=phase.id,
                axis=axis.id,
            )
            graph.add(node, cell in graph.tasks.open_by_cell, criteria)
            if graph.state.program.updates and node.id in graph.open:
                graph.count_from(node)  # it is passed with the work that is taken as on plan
            if inputs:
                why = f"every axis exit of {phase.name} feeds the {phase.name} gate"
                graph.gate_inputs += links_from([node.id], why)

    @classmethod
    def link_targets(cls, program: Program) -> Iterator[str]:
        return (axis_node(axis.id, phase.id) for axis in program.axes for phase in program.phases)


class GateNode(Node):
    """`readiness_graph` adds these itself, since they join one phase to the next."""

    id_prefix = "gate:"
    slip_words: ClassVar = {"gate_exit": ("exit waited", "exited early")}

    @classmethod
    def link_targets(cls, program: Program) -> Iterator[str]:
        return (gate_node(phase.id) for phase in program.phases)

    @property
    def page(self) -> Page:
        return Page("overview", {"gate": self.phase or ""})

    @property
    def slip_cause(self) -> str:
        return "gate_exit"
