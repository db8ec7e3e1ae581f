"""Criteria with their verdicts, worst first."""

from collections.abc import Iterable

from npi.dashboard.components.layout import chip, link, noted, table
from npi.dashboard.context import PageContext
from npi.model.formatting import format_age
from npi.model.program.criteria import WORST_FIRST, Criterion
from npi.reports.text.status import summary_beside_basis


def worst_first(page: PageContext, criteria: Iterable[Criterion]) -> list[Criterion]:
    verdicts = page.assessment.evaluation.verdicts
    return sorted(criteria, key=lambda criterion: WORST_FIRST.index(verdicts[criterion.id].state))


def criteria_table(page: PageContext, criteria: Iterable[Criterion], empty: str) -> None:
    program, evaluation, now = page.program, page.assessment.evaluation, page.snapshot.watermark.moment
    rows = []
    for criterion in worst_first(page, criteria):
        verdict = evaluation.verdicts[criterion.id]
        whose = [program.axis(criterion.axis).title] if criterion.axis else []
        whose += [program.group(criterion.group).title] if criterion.group else []
        if gpus := getattr(criterion.rule, "min_gpus", None):
            whose.append(f"{gpus:,} GPUs or more")
        title = link(criterion.title, page.url("criteria", criterion=criterion.id))
        facts = [
            f"Newest result {format_age(now - verdict.newest)} ago" if verdict.newest else "",
            verdict.basis,
        ]
        newest = "; ".join(filter(None, facts))
        evidence = noted(summary_beside_basis(verdict), newest)
        rows.append((chip(verdict.state), noted(title, " · ".join(whose)), evidence))
    table(("State", "Criterion", "Evidence"), rows, empty)
