"""A named person's word, with a link to the proof."""

from npi.gating.selection.inputs import EvaluationInput
from npi.model.formatting import format_date, truncated_list
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.program import Program
from npi.model.program.rules import Attested


def attesters(program: Program, criterion: Criterion) -> tuple[str, ...]:
    """Who may attest it."""
    if isinstance(criterion.rule, Attested) and criterion.rule.by:
        return criterion.rule.by
    if criterion.group:
        return program.group(criterion.group).signers
    owners = program.axis(criterion.axis).owners if criterion.axis else ()
    return tuple(dict.fromkeys(filter(None, (criterion.owner, *owners, *program.tpms))))


def judge(rule: Attested, inputs: EvaluationInput, criterion: Criterion) -> Verdict:
    """Roles are checked when it is recorded. Only a rule that names its people disowns the others' word."""
    given = [
        each
        for each in inputs.attestations
        if each.criterion == criterion.id
        and each.time <= inputs.moment
        and (not rule.by or each.by in rule.by)
    ]
    if not given:
        people = attesters(inputs.program, criterion)
        summary = f"Not yet attested by {truncated_list(people)}" if people else "Not yet attested"
        return Verdict(state="missing", summary=summary, unexplained=True)
    newest = max(reversed(given), key=lambda each: each.time)
    said = f"{newest.by} attested on {format_date(newest.time.astimezone(inputs.program.zone))}"
    summary = f"{said}{'' if newest.holds else ' that it does not hold'} ({newest.link})"
    same_build = inputs.builds.belongs(
        None, newest.time, inputs.builds.at(inputs.moment, criterion.depends_on)
    )
    lapses = newest.time + as_timedelta(rule.max_age) if rule.max_age else None
    if not same_build or (lapses and lapses < inputs.moment):
        return Verdict(
            state="stale",
            summary=f"{'Too old' if same_build else 'From another build'}: {summary}",
            unexplained=True,
            newest=newest.time,
            unresolved_failure=same_build and not newest.holds,
        )
    if not newest.holds:
        return Verdict(state="failed", summary=summary, unexplained=True, newest=newest.time)
    return Verdict(state="met", summary=summary, newest=newest.time, lapses=lapses)
