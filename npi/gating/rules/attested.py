"""A named person's word, with a link to the proof."""

from npi.gating.case import Case
from npi.model.criteria import Criterion, Verdict
from npi.model.duration import as_timedelta
from npi.model.program import Program
from npi.model.rules import Attested
from npi.model.wording import day, some


def attesters(program: Program, criterion: Criterion) -> tuple[str, ...]:
    """Who may attest it."""
    if isinstance(criterion.rule, Attested) and criterion.rule.by:
        return criterion.rule.by
    if criterion.group:
        return program.group(criterion.group).signers
    owners = program.axis(criterion.axis).owners if criterion.axis else ()
    return tuple(dict.fromkeys(filter(None, (criterion.owner, *owners, *program.tpms))))


def judge(rule: Attested, case: Case, criterion: Criterion) -> Verdict:
    """Roles are checked when it is recorded. Only a rule that names its people disowns the others' word."""
    given = [
        each
        for each in case.attestations
        if each.criterion == criterion.id and each.time <= case.moment and (not rule.by or each.by in rule.by)
    ]
    if not given:
        people = attesters(case.program, criterion)
        summary = f"Not yet attested by {some(people)}" if people else "Not yet attested"
        return Verdict(state="missing", summary=summary, unexplained=True)
    newest = max(reversed(given), key=lambda each: each.time)
    said = f"{newest.by} attested on {day(newest.time.astimezone(case.program.zone))}"
    summary = f"{said}{'' if newest.holds else ' that it does not hold'} ({newest.link})"
    same_build = case.builds.belongs(None, newest.time, case.builds.at(case.moment, criterion.depends_on))
    lapses = newest.time + as_timedelta(rule.max_age) if rule.max_age else None
    if not same_build or (lapses and lapses < case.moment):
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
