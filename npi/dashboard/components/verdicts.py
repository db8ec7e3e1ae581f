"""The table of criteria: each verdict, its figure against its bar, and a small trend."""

from collections.abc import Iterable, Mapping
from functools import partial

from markupsafe import Markup

from npi.dashboard.components.layout import chip, link, meter, noted, table
from npi.dashboard.context import PageContext
from npi.dashboard.theme import BAD, CAUTION, GOOD, MUTED, PLAIN, STATE_COLOURS
from npi.gating.verdicts.trends import Point, Trend
from npi.model.formatting import format_age, format_date
from npi.model.program.criteria import WORST_FIRST, Criterion
from npi.reports.text.criteria import measure
from npi.reports.text.status import criterion_look, summary_beside_basis
from npi.services.figures.catalog import RESULTS, results_figure

_SPARK_HEIGHT = 26
"""In pixels, as is the room that the style gives it, less one mark."""


def trends_of(page: PageContext, phase_id: str, *, awaited: bool = True) -> Mapping[str, Trend]:
    """The worker prepares only the next gate's."""
    if phase_id == page.next_gate.phase.id:
        found = page.figure(RESULTS, awaited=awaited).value
    else:
        compute = partial(results_figure, page.context, page.snapshot, phase_id)
        found = page.cached(("results", phase_id), compute, depends_on=RESULTS.depends_on)
    return found.trends if found else {}


def criteria_table(
    page: PageContext, criteria: Iterable[Criterion], trends: Mapping[str, Trend], empty: str
) -> None:
    """The worst first."""
    verdicts = page.assessment.evaluation.verdicts
    listed = sorted(criteria, key=lambda criterion: WORST_FIRST.index(verdicts[criterion.id].state))
    rows = [
        (
            chip(criterion_look(page.assessment, each.id)),
            noted(link(each.title, page.url("criteria", criterion=each.id)), _whose(page, each)),
            _result(page, each, trends.get(each.id)),
            _spark(page, trends.get(each.id)),
        )
        for each in listed
    ]
    table(("State", "Criterion", "Result, against its bar", "Over time"), rows, empty, "npi-verdicts")


def _whose(page: PageContext, criterion: Criterion) -> str:
    whose = [page.program.axis(criterion.axis).title] if criterion.axis else []
    whose += [page.program.group(criterion.group).title] if criterion.group else []
    if gpus := getattr(criterion.rule, "min_gpus", None):
        whose.append(f"{gpus:,} GPUs or more")
    return " · ".join(whose)


def _result(page: PageContext, criterion: Criterion, trend: Trend | None) -> Markup:
    """The figure opens to its sentence and its statistics."""
    verdict, now = page.assessment.evaluation.verdicts[criterion.id], page.snapshot.watermark.moment
    value, bar, share = measure(criterion.rule, verdict, trend)
    newest = f"Newest result {format_age(now - verdict.newest)} ago" if verdict.newest else ""
    others = MUTED if verdict.state == "met" else STATE_COLOURS[verdict.state]
    return Markup("<details><summary><b>{}</b>{}{}</summary>{}</details>").format(
        value,
        "" if share is None else meter(share, GOOD, rest=others),
        noted("", bar and f"Bar: {bar}"),
        noted(summary_beside_basis(verdict), "; ".join(filter(None, (newest, verdict.basis)))),
    )


def _spark(page: PageContext, trend: Trend | None) -> Markup | str:
    """Measurements are ranges beside a dashed bar. Checks are columns, coloured by their worst status."""
    if not trend or not trend.points:
        return ""
    bars = [end for end in (trend.at_least, trend.at_most) if end is not None]
    values = [end for point in trend.points for end in (point.lowest, point.highest) if end is not None]
    low, high = min([*values, *bars], default=0), max([*values, *bars], default=0)

    def height(value: float) -> float:
        return _SPARK_HEIGHT * ((value - low) / (high - low) if high > low else 0.5)

    mark = Markup('<i style="left:{}px;bottom:{:.0f}px;height:{:.0f}px;background:{}" title="{}"></i>')
    marks = [Markup('<hr style="bottom:{:.0f}px">').format(height(bar) + 2) for bar in bars if values]
    for n, point in enumerate(trend.points):
        bottom, top = 4.0, _SPARK_HEIGHT - 6.0
        if point.lowest is not None and point.highest is not None:
            bottom, top = height(point.lowest), height(point.highest)
        colour, words = _look(point, trend)
        title = f"{format_date(page.local(point.time))}: {words}"
        marks.append(mark.format(8 * n, bottom, top - bottom + 4, colour, title))
    return Markup('<div class="npi-spark">{}</div>').format(Markup().join(marks))


def _look(point: Point, trend: Trend) -> tuple[str, str]:
    words = ", ".join(f"{number:,} {status}" for status, number in point.statuses.items())
    outside = False
    if point.lowest is not None and point.highest is not None:
        words = " to ".join(dict.fromkeys(f"{end:,.4g}" for end in (point.lowest, point.highest)))
        outside = (trend.at_least is not None and point.lowest < trend.at_least) or (
            trend.at_most is not None and point.highest > trend.at_most
        )
    if outside or "fail" in point.statuses:
        return BAD, words
    if point.statuses.keys() - {"pass", "measured"}:
        return CAUTION, words
    return GOOD if point.mean is None and "measured" not in point.statuses else PLAIN, words
