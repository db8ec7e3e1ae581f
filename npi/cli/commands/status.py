"""`npi status`."""

from typing import TYPE_CHECKING

import typer

from npi.cli.options import REVIEW_PANEL, AsOf, Json, ProgramId, operator
from npi.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from npi.readiness.assessment import Assessment

commands = typer.Typer()


@commands.command(rich_help_panel=REVIEW_PANEL)
def status(program: ProgramId, as_of: AsOf = None, json: Json = False) -> None:
    """Is it ready, what stands in the way, and when will it be?"""
    from npi.reports.status_json import status_json
    from npi.services.status import status

    assessment = status(operator(), program, as_of).assessment
    if json:
        print_json(status_json(assessment))
    else:
        _print_status(assessment)


def _print_status(assessment: "Assessment") -> None:
    from npi.gating.sentences import describe
    from npi.readiness.flags import gate_flags
    from npi.reports.words import STATE_WORDS, forecast_words, ttp_words, verdict_sentence

    program, standing = assessment.program, assessment.standing
    gate = standing.next_gate or standing.gates[-1]
    say(program.title + (" (sample: invented data)" if program.sample else ""))
    say(verdict_sentence(assessment, gate.phase.id))
    for blocker in gate.blockers:
        say(f"  - {blocker.text}")
    for flag in gate_flags(assessment, gate.phase.id):
        say(f"  ! {flag.text}")
    for request in standing.requests:
        say(f"  ? Entry {request.number}: {describe(request.entry, program)}")
    say(f"Time to production: {ttp_words(assessment)}. Forecasts are unpadded and ignore server supply.\n")
    gates = [
        (
            each.phase.name,
            STATE_WORDS[each.state],
            forecast_words(assessment, each.phase.id),
            ", ".join(f"{signoff.group.title} {signoff.state}" for signoff in each.signoffs),
        )
        for each in standing.gates
    ]
    print_table("Gates", ("Gate", "State", "Forecast", "Product groups"), gates)
    criteria = [
        (each.id, program.phase(each.phase).name, STATE_WORDS[verdict.state], verdict.summary)
        for each in program.criteria
        if not standing.gate(each.phase).declared and (verdict := standing.verdicts[each.id])
    ]
    if criteria:
        print_table("Criteria", ("Criterion", "Gate", "State", "Evidence"), criteria)
