"""The assessment that there would be under a scenario."""

from collections.abc import Sequence
from dataclasses import replace

from npi.gating.gates import Gate
from npi.gating.standing import Standing
from npi.model.criteria import Criterion, Verdict
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.nodes import node_kind
from npi.model.scenarios import Scenario
from npi.readiness.assessment import Assessment, assess
from npi.readiness.what_if.edits import edited_program, made_late
from npi.schedule.schedule import schedule_plan


def supposing(assessment: Assessment, scenario: Scenario) -> Assessment:
    """Only its dates mean anything: gates keep the states and blockers that they really have."""
    program = edited_program(assessment.program, assessment.schedule, scenario)
    standing = _failing(assessment.standing, [program.criterion(name) for name in scenario.fail])
    supposed = assess(program, standing, assessment.status_date)
    late = {
        node: made_late(supposed.schedule, node, delay)
        for node, delay in scenario.late.items()
        if node_kind(node) != "task"
    }
    if not late:
        return supposed
    plan = supposed.graph.plan
    plan = plan.model_copy(update={"tasks": tuple(late.get(task.id, task) for task in plan.tasks)})
    schedule = schedule_plan(plan, assessment.status_date, pins_hold=False)
    return replace(supposed, graph=replace(supposed.graph, plan=plan), schedule=schedule)


def _failing(standing: Standing, criteria: Sequence[Criterion]) -> Standing:
    for criterion in criteria:
        if (gate := standing.gate(criterion.phase)).state == "exited":
            message = f'"{criterion.id}" belongs to {gate.phase.name}, which has exited'
            raise InputError(Diagnostic("scenario", message, "Name a criterion of an open gate."))
    failed = {criterion.id: Verdict(state="failed", summary="Supposed to fail") for criterion in criteria}
    gates = tuple(_with_stale_approvals(gate, criteria) for gate in standing.gates)
    return replace(standing, verdicts={**standing.verdicts, **failed}, gates=gates)


def _with_stale_approvals(gate: Gate, failed: Sequence[Criterion]) -> Gate:
    """A group that approved on a criterion that then fails must review again."""
    groups = {criterion.group for criterion in failed if criterion.phase == gate.phase.id}
    signoffs = tuple(
        replace(each, state="stale") if each.state == "approved" and groups & {None, each.group.id} else each
        for each in gate.signoffs
    )
    return replace(gate, signoffs=signoffs)
