"""Criteria with their verdicts, worst first."""

from collections.abc import Iterable

from npi.dashboard.blocks import chip, link, noted, table
from npi.dashboard.visit import Visit
from npi.model.criteria import WORST_FIRST, Criterion
from npi.model.wording import age
from npi.reports.words import summary_beside_basis


def worst_first(visit: Visit, criteria: Iterable[Criterion]) -> list[Criterion]:
    verdicts = visit.assessment.standing.verdicts
    return sorted(criteria, key=lambda criterion: WORST_FIRST.index(verdicts[criterion.id].state))


def criteria_table(visit: Visit, criteria: Iterable[Criterion], empty: str) -> None:
    program, standing, now = visit.program, visit.assessment.standing, visit.status.marks.moment
    rows = []
    for criterion in worst_first(visit, criteria):
        verdict = standing.verdicts[criterion.id]
        whose = [program.axis(criterion.axis).title] if criterion.axis else []
        whose += [program.group(criterion.group).title] if criterion.group else []
        if gpus := getattr(criterion.rule, "min_gpus", None):
            whose.append(f"{gpus:,} GPUs or more")
        title = link(criterion.title, visit.url("criteria", criterion=criterion.id))
        facts = [f"Newest result {age(now - verdict.newest)} ago" if verdict.newest else "", verdict.basis]
        newest = "; ".join(filter(None, facts))
        evidence = noted(summary_beside_basis(verdict), newest)
        rows.append((chip(verdict.state), noted(title, " · ".join(whose)), evidence))
    table(("State", "Criterion", "Evidence"), rows, empty)
