"""A criterion's results over time, thinned to what a chart can show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import fsum

from npi.gating.rules.base import MeasuredRule
from npi.gating.rules.support.grades import SOUND
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Step
from npi.model.evidence.unit_conversion import factor
from npi.model.program.criteria import Criterion
from npi.model.program.inputs import EvaluationInput


@dataclass(frozen=True)
class Point:
    time: datetime
    """Of the newest result in it."""
    statuses: dict[str, int]
    """How many results have each status. A plain measurement or event is `measured`."""
    lowest: float | None = None
    mean: float | None = None
    highest: float | None = None


@dataclass(frozen=True)
class Trend:
    name: str = ""
    points: tuple[Point, ...] = ()
    """Over all builds and ages. Each keeps its lowest and highest value, so thinning hides no dip."""
    unit: str | None = None
    at_least: float | None = None
    at_most: float | None = None


def trend(inputs: EvaluationInput, criterion: Criterion, max_points: int) -> Trend:
    rule = criterion.rule
    if not isinstance(rule, MeasuredRule):
        return Trend()
    scope, subject = EvidenceScope(inputs, criterion, rule, None, any_build=True), rule.subjects[0]
    view = scope.view(subject)
    if not (bar := rule.chart_bar(scope, view)):
        return Trend(subject.name, _points(view, None, max_points))
    points = _points(view, bar.unit, max_points)
    return Trend(subject.name, points, bar.unit or None, bar.at_least, bar.at_most)


def _points(view: ResultView, unit: str | None, limit: int) -> tuple[Point, ...]:
    """If `unit` is None, results are only counted. An empty one stands for plain numbers."""
    if not (latest := view.latest()):
        return ()
    span = max(record.time for record in latest) - min(record.time for record in view.earliest())
    width = timedelta(seconds=span.total_seconds() // max(limit - 1, 1) + 1)
    intervals: dict[float, list[tuple[Step, float | None]]] = defaultdict(list)
    for step, scale in _steps(view, unit, width):
        intervals[step.last.timestamp() // width.total_seconds()].append((step, scale))
    return tuple(_point(intervals[place]) for place in sorted(intervals))


def _steps(view: ResultView, unit: str | None, width: timedelta) -> Iterator[tuple[Step, float | None]]:
    scales = {each.id: None if unit is None else factor(each.unit, unit) for each in view.series.values()}
    for scale in set(scales.values()):
        alike = view.only(each for each in view.series.values() if scales[each.id] == scale)
        yield from ((step, scale) for step in alike.steps(width, values=scale is not None))


def _point(steps: Sequence[tuple[Step, float | None]]) -> Point:
    """Each step comes with the factor that turns its values into the chart's unit."""
    statuses: Counter[str] = Counter()
    values: list[float] = []
    totals: list[float] = []
    size = 0
    for (_, status, results, lowest, highest, total), scale in steps:
        statuses[status or "measured"] += results
        if scale and status in SOUND and lowest is not None and highest is not None:
            values += lowest * scale, highest * scale
            totals.append((total or 0) * scale)
            size += results
    figures = (min(values), fsum(totals) / size, max(values)) if values else ()
    return Point(max(step.last for step, _ in steps), dict(statuses), *figures)
