"""The assessment that there would be under a scenario."""

from collections.abc import Sequence
from dataclasses import replace

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.gates import Gate
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import format_date
from npi.model.nodes.kinds import names_node
from npi.model.plan.graph_ids import criterion_node
from npi.model.plan.scenarios import Scenario, TaskAsSaved
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment, assess, assessment_of
from npi.readiness.what_if.edits import ScenarioError, edited_program, made_late, shortened
from npi.schedule.cpm.schedule import schedule_plan

_RECORDS_A_DELAY = ("estimate", "remaining", "percent_complete", "actual_start", "constraint", "manual")


def apply_scenario(assessment: Assessment, scenario: Scenario) -> Assessment:
    """Only its dates mean anything: gates keep the states and blockers that they really have."""
    require_unchanged(assessment, scenario)
    program = edited_program(assessment.program, assessment.schedule, scenario)
    evaluation = _lifted(program, _judged(program, assessment.evaluation, scenario), scenario.lift)
    supposed = assess(program, evaluation, assessment.status_date, like=assessment)
    schedule, graph = supposed.schedule, supposed.graph
    nodes = {
        n: made_late(schedule, n, delay)
        for n, delay in scenario.late.items()
        if names_node(assessment.program, n)
    }
    restated = {
        node: left for node, left in scenario.remaining.items() if names_node(assessment.program, node)
    }
    for node, left in restated.items():
        if not (schedule.durations[schedule.position(node)] or node in graph.unestimated):
            message = f'"{schedule.task(node).title}" takes no time now, so there is none to change'
            raise ScenarioError(node, message, "Name a rework, rerun, review or veto that is due.")
        nodes[node] = shortened(schedule, node, left)
    if not nodes:
        return supposed
    plan = graph.plan.model_copy(
        update={"tasks": tuple(nodes.get(task.id, task) for task in graph.plan.tasks)}
    )
    unestimated = {node: why for node, why in graph.unestimated.items() if node not in restated}
    day, graph = assessment.status_date, replace(graph, plan=plan, unestimated=unestimated)
    schedule = schedule_plan(plan, day, pins_hold=False, like=supposed.compiled_schedule or schedule)
    return assessment_of(program, evaluation, day, graph, schedule)


def as_saved(assessment: Assessment, scenario: Scenario) -> Scenario:
    """It notes how each late task stands now, unless it already has a note of it."""
    known = assessment.schedule.network.index
    now = {node: _task_now(assessment, node) for node in scenario.late if node in known}
    return scenario.model_copy(update={"late_as_saved": now | scenario.late_as_saved})


def require_unchanged(assessment: Assessment, scenario: Scenario) -> None:
    """A late task that has since been edited and ends later may already hold the delay."""
    for node, then in scenario.late_as_saved.items():
        if node in assessment.schedule.network.index:
            now = _task_now(assessment, node)
            if now.fields != then.fields and now.finish > then.finish:
                message = (
                    f'"{assessment.schedule.task(node).title}" has changed since this was saved: it ended on '
                    f"{format_date(then.finish)} then, and ends on {format_date(now.finish)} now"
                )
                remedy = "If that is the delay, remove the scenario. Otherwise suppose the delay again."
                raise ScenarioError(node, message, remedy)


def _task_now(assessment: Assessment, node: str) -> TaskAsSaved:
    schedule = assessment.with_servers.schedule
    fields = "; ".join(str(getattr(schedule.task(node), name)) for name in _RECORDS_A_DELAY)
    return TaskAsSaved(fields=fields, finish=schedule.finish_of(node))


def _judged(program: Program, evaluation: ProgramEvaluation, scenario: Scenario) -> ProgramEvaluation:
    failed, waived = (list(map(program.criterion, names)) for names in (scenario.fail, scenario.waive))
    for criterion in (*failed, *waived):
        if (gate := evaluation.gate(criterion.phase)).state == "exited":
            message = f'"{criterion.title}" belongs to {gate.phase.name}, which has exited'
            raise ScenarioError(criterion_node(criterion.id), message, "Name a criterion of an open gate.")
    for criterion in waived:
        if criterion in failed:
            message = f'"{criterion.title}" is changed in two ways'
            raise ScenarioError(criterion_node(criterion.id), message, "Fail it or waive it.")
        if (verdict := evaluation.verdicts[criterion.id]).satisfied:
            message = f'"{criterion.title}" is already {verdict.state}'
            raise ScenarioError(
                criterion_node(criterion.id), message, "Name a criterion that blocks its gate."
            )
    verdicts = {each.id: _supposed_failure(evaluation.verdicts[each.id]) for each in failed}
    verdicts |= {each.id: Verdict(state="waived", summary="Supposed to be waived") for each in waived}
    gates = tuple(_with_stale_approvals(gate, failed) for gate in evaluation.gates)
    return replace(evaluation, verdicts={**evaluation.verdicts, **verdicts}, gates=gates)


def _supposed_failure(real: Verdict) -> Verdict:
    """It still waits for the bugs that it waits for now."""
    bugs = {"bugs": real.bugs, "bugs_allowed": real.bugs_allowed, "fixes": real.fixes}
    return Verdict(state="failed", summary="Supposed to fail").model_copy(update=bugs)


def _with_stale_approvals(gate: Gate, failed: Sequence[Criterion]) -> Gate:
    """A group that approved on a criterion that then fails must review again."""
    groups = {criterion.group for criterion in failed if criterion.phase == gate.phase.id}
    signoffs = tuple(
        replace(each, state="stale") if each.state == "approved" and groups & {None, each.group.id} else each
        for each in gate.signoffs
    )
    return replace(gate, signoffs=signoffs)


def _lifted(program: Program, evaluation: ProgramEvaluation, names: Sequence[str]) -> ProgramEvaluation:
    """A group that lifts its veto has still to review and approve."""
    vetoes = open_vetoes(evaluation)
    lifted = {pair for pair in vetoes if {pair[0], ":".join(pair)} & set(names)}
    for name in names:
        if not any(name in (pair[0], ":".join(pair)) for pair in vetoes):
            group, _, phase = name.partition(":")
            gate = f" of {program.phase(phase).name}" if phase else ""
            message = f"{program.group(group).title} has no open veto{gate}"
            raise InputError(Diagnostic("scenario", message, "Name a group that has vetoed."))

    def without_vetoes(gate: Gate) -> Gate:
        signoffs = tuple(
            replace(each, state="pending", veto_entries=())
            if (each.group.id, gate.phase.id) in lifted
            else each
            for each in gate.signoffs
        )
        return replace(gate, signoffs=signoffs)

    return replace(evaluation, gates=tuple(map(without_vetoes, evaluation.gates)))


def open_vetoes(evaluation: ProgramEvaluation) -> list[tuple[str, str]]:
    """Each is a group's id and a phase's."""
    gates = (gate for gate in evaluation.gates if gate.state != "exited")
    return [(each.group.id, gate.phase.id) for gate in gates for each in gate.signoffs if each.vetoes]
