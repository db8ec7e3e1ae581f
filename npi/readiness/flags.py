"""A gate's flags, with those that need its forecast."""

from npi.gating.gates.flags import Flag
from npi.gating.verdicts.waivers import last_day
from npi.model.formatting import format_date
from npi.model.plan.graph_ids import criterion_node
from npi.readiness.assessment import Assessment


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
