"""A program's status, and one gate's, as text."""

from collections.abc import Sequence

from npi.cli.output import print_table, say, say_if_sample
from npi.gating.gates.gates import Gate
from npi.gating.ledger_text import describe
from npi.model.formatting import format_date, pluralize
from npi.model.ledger.events import Entry
from npi.readiness.assessment import Assessment, gate_flags
from npi.readiness.buffer.fever import current_baseline, fever, watched_phase
from npi.readiness.outlook import due_blockers, is_not_due
from npi.reports.text.goals import fever_sentence
from npi.reports.text.servers import supply_sentence
from npi.reports.text.status import (
    STATE_WORDS,
    criterion_look,
    forecast_words,
    headline,
    outlook_reasons,
    outlook_words,
    progress_words,
    summary_beside_basis,
    ttp_words,
)


def print_status(assessment: Assessment, entries: Sequence[Entry]) -> None:
    program, evaluation = assessment.program, assessment.evaluation
    gate = evaluation.next_or_last_gate
    say_if_sample(program)
    say(program.title)
    say(headline(assessment, gate.phase.id))
    _say_obstacles(assessment, gate)
    for request in evaluation.requests:
        say(f"  ? Entry {request.number}: {describe(request.entry, program)}")
    _say_dates(assessment, entries)
    _print_gates(assessment)
    _print_criteria(assessment)


def print_gate(assessment: Assessment, gate: Gate) -> None:
    say_if_sample(assessment.program)
    say(headline(assessment, gate.phase.id))
    _say_obstacles(assessment, gate)
    if gate.carried_over:
        names = {task.id: task.name for task in assessment.program.tasks}
        print_table("Carried over", ("Id", "Task"), ((each, names.get(each)) for each in gate.carried_over))
    criteria = [
        (each.id, each.group, *_verdict_cells(assessment, each.id))
        for each in assessment.program.criteria
        if each.phase == gate.phase.id
    ]
    if criteria and gate.state != "exited":
        print_table("Criteria", ("Criterion", "Group", "State", "Evidence"), criteria)
    groups = [(each.group.title, STATE_WORDS[each.state], each.by, each.reason) for each in gate.signoffs]
    if groups:
        print_table("Product groups", ("Group", "State", "By", "Why"), groups)


def _say_obstacles(assessment: Assessment, gate: Gate) -> None:
    due = due_blockers(assessment, gate)
    for blocker in due:
        say(f"  - {blocker.text}")
    if not_due := len(gate.blockers) - len(due):
        say(f"  · {pluralize(not_due, 'criterion is', 'criteria are')} not due yet")
    for reason in outlook_reasons(assessment, gate.phase.id):
        say(f"  ! {reason}")
    for flag in gate_flags(assessment, gate.phase.id):
        say(f"  ! {flag.text}")


def _say_dates(assessment: Assessment, entries: Sequence[Entry]) -> None:
    say(f"\nTime to production: {ttp_words(assessment)}. Forecasts are unpadded.")
    if progress := progress_words(assessment):
        say(progress)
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
            outlook_words(assessment, gate.phase.id),
            STATE_WORDS["not_due" if is_not_due(assessment, gate) else gate.state],
            forecast_words(assessment, gate.phase.id),
            ", ".join(f"{signoff.group.title} {signoff.state}" for signoff in gate.signoffs),
        )
        for gate in assessment.evaluation.gates
    ]
    print_table("Gates", ("Gate", "Outlook", "State", "Forecast", "Product groups"), rows)


def _print_criteria(assessment: Assessment) -> None:
    program, evaluation = assessment.program, assessment.evaluation
    rows = [
        (each.id, program.phase(each.phase).name, *_verdict_cells(assessment, each.id))
        for each in program.criteria
        if not evaluation.gate(each.phase).declared
    ]
    if rows:
        print_table("Criteria", ("Criterion", "Gate", "State", "Evidence"), rows)


def _verdict_cells(assessment: Assessment, criterion_id: str) -> tuple[str, str]:
    verdict = assessment.evaluation.verdicts[criterion_id]
    basis = f"\nBasis: {verdict.basis}" if verdict.basis else ""
    return STATE_WORDS[criterion_look(assessment, criterion_id)], summary_beside_basis(verdict) + basis
