"""The assessment that there would be under a scenario."""

from collections.abc import Sequence
from dataclasses import replace

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.gates import Gate
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.nodes.kinds import is_node_id
from npi.model.plan.scenarios import Scenario
from npi.model.program.criteria import Criterion, Verdict
from npi.readiness.assessment import Assessment, assess
from npi.readiness.what_if.edits import edited_program, made_late
from npi.schedule.cpm.schedule import schedule_plan


def apply_scenario(assessment: Assessment, scenario: Scenario) -> Assessment:
    """Only its dates mean anything: gates keep the states and blockers that they really have."""
    program = edited_program(assessment.program, assessment.schedule, scenario)
    evaluation = _failing(assessment.evaluation, [program.criterion(name) for name in scenario.fail])
    supposed = assess(program, evaluation, assessment.status_date)
    late = {
        node: made_late(supposed.schedule, node, delay)
        for node, delay in scenario.late.items()
        if is_node_id(node)
    }
    if not late:
        return supposed
    plan = supposed.graph.plan
    plan = plan.model_copy(update={"tasks": tuple(late.get(task.id, task) for task in plan.tasks)})
    schedule = schedule_plan(plan, assessment.status_date, pins_hold=False)
    return replace(supposed, graph=replace(supposed.graph, plan=plan), schedule=schedule)


def _failing(evaluation: ProgramEvaluation, criteria: Sequence[Criterion]) -> ProgramEvaluation:
    for criterion in criteria:
        if (gate := evaluation.gate(criterion.phase)).state == "exited":
            message = f'"{criterion.id}" belongs to {gate.phase.name}, which has exited'
            raise InputError(Diagnostic("scenario", message, "Name a criterion of an open gate."))
    failed = {criterion.id: Verdict(state="failed", summary="Supposed to fail") for criterion in criteria}
    gates = tuple(_with_stale_approvals(gate, criteria) for gate in evaluation.gates)
    return replace(evaluation, verdicts={**evaluation.verdicts, **failed}, gates=gates)


def _with_stale_approvals(gate: Gate, failed: Sequence[Criterion]) -> Gate:
    """A group that approved on a criterion that then fails must review again."""
    groups = {criterion.group for criterion in failed if criterion.phase == gate.phase.id}
    signoffs = tuple(
        replace(each, state="stale") if each.state == "approved" and groups & {None, each.group.id} else each
        for each in gate.signoffs
    )
    return replace(gate, signoffs=signoffs)
