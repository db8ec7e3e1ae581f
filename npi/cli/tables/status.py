"""A program's status, and one gate's, as text."""

from collections.abc import Sequence

from npi.cli.output import print_table, say, say_if_sample
from npi.gating.gates.gates import Gate
from npi.gating.ledger_text import describe
from npi.model.formatting import format_date
from npi.model.ledger.events import Entry
from npi.model.program.criteria import Verdict
from npi.readiness.assessment import Assessment, gate_flags
from npi.readiness.buffer.fever import current_baseline, fever, watched_phase
from npi.reports.text.goals import fever_sentence
from npi.reports.text.servers import supply_sentence
from npi.reports.text.status import (
    STATE_WORDS,
    forecast_words,
    summary_beside_basis,
    ttp_words,
    verdict_sentence,
)


def print_status(assessment: Assessment, entries: Sequence[Entry]) -> None:
    program, evaluation = assessment.program, assessment.evaluation
    gate = evaluation.next_gate or evaluation.gates[-1]
    say_if_sample(program)
    say(program.title)
    say(verdict_sentence(assessment, gate.phase.id))
    _say_obstacles(assessment, gate)
    for request in evaluation.requests:
        say(f"  ? Entry {request.number}: {describe(request.entry, program)}")
    _say_outlook(assessment, entries)
    _print_gates(assessment)
    _print_criteria(assessment)


def print_gate(assessment: Assessment, gate: Gate) -> None:
    say_if_sample(assessment.program)
    say(verdict_sentence(assessment, gate.phase.id))
    _say_obstacles(assessment, gate)
    if gate.carried_over:
        names = {task.id: task.name for task in assessment.program.tasks}
        print_table("Carried over", ("Id", "Task"), ((each, names.get(each)) for each in gate.carried_over))
    criteria = [
        (each.id, each.group, *_verdict_cells(assessment.evaluation.verdicts[each.id]))
        for each in assessment.program.criteria
        if each.phase == gate.phase.id
    ]
    if criteria and gate.state != "exited":
        print_table("Criteria", ("Criterion", "Group", "State", "Evidence"), criteria)
    groups = [(each.group.title, STATE_WORDS[each.state], each.by, each.reason) for each in gate.signoffs]
    if groups:
        print_table("Product groups", ("Group", "State", "By", "Why"), groups)


def _say_obstacles(assessment: Assessment, gate: Gate) -> None:
    for blocker in gate.blockers:
        say(f"  - {blocker.text}")
    for flag in gate_flags(assessment, gate.phase.id):
        say(f"  ! {flag.text}")


def _say_outlook(assessment: Assessment, entries: Sequence[Entry]) -> None:
    say(f"\nTime to production: {ttp_words(assessment)}. Forecasts are unpadded.")
    baseline = current_baseline(assessment, entries)
    say(supply_sentence(assessment, watched_phase(assessment, baseline)))
    if baseline:
        state = fever(assessment, baseline)
        say(f"Commitment for the {state.goal.title}: {format_date(baseline.terms.commitment)}.")
        say(fever_sentence(state))
    say()


def _print_gates(assessment: Assessment) -> None:
    rows = [
        (
            gate.phase.name,
            STATE_WORDS[gate.state],
            forecast_words(assessment, gate.phase.id),
            ", ".join(f"{signoff.group.title} {signoff.state}" for signoff in gate.signoffs),
        )
        for gate in assessment.evaluation.gates
    ]
    print_table("Gates", ("Gate", "State", "Forecast", "Product groups"), rows)


def _print_criteria(assessment: Assessment) -> None:
    program, evaluation = assessment.program, assessment.evaluation
    rows = [
        (each.id, program.phase(each.phase).name, *_verdict_cells(evaluation.verdicts[each.id]))
        for each in program.criteria
        if not evaluation.gate(each.phase).declared
    ]
    if rows:
        print_table("Criteria", ("Criterion", "Gate", "State", "Evidence"), rows)


def _verdict_cells(verdict: Verdict) -> tuple[str, str]:
    basis = f"\nBasis: {verdict.basis}" if verdict.basis else ""
    return STATE_WORDS[verdict.state], summary_beside_basis(verdict) + basis
