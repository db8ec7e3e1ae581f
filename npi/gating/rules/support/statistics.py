"""One figure for many measurements, over the runs that went well and whose unit fits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from math import fsum
from typing import NamedTuple, TypeVar

import numpy as np

from npi.gating.rules.support.grades import SOUND
from npi.gating.selection.roster import NO_NODE
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.columns import Columns, time_of
from npi.model.evidence.results import Series, Tally
from npi.model.evidence.series_index import Array
from npi.model.evidence.unit_conversion import factor

_Key = TypeVar("_Key", bound=Hashable)
_FROM_TALLIES = ("min", "max", "mean", "sum")


class Figure(NamedTuple):
    value: float
    size: int
    newest: datetime


def figure(view: ResultView, statistic: str, unit: str | None) -> Figure | None:
    if statistic in _FROM_TALLIES:
        return tallied_figures(view, statistic, unit, lambda _: [None]).get(None)
    results, values = _values(view, unit)
    return _percentile(values, statistic, results.time[-1]) if results else None


def node_figures(
    scope: EvidenceScope, view: ResultView, statistic: str, unit: str | None
) -> dict[str, Figure]:
    if statistic in _FROM_TALLIES:
        return tallied_figures(view, statistic, unit, lambda each: scope.roster.hosts(each.node) or [NO_NODE])
    results, values = _values(view, unit)
    by_node = scope.rows_by_node(results).items()
    return {node: _percentile(values[rows], statistic, results.time[rows[-1]]) for node, rows in by_node}


def tallied_figures(
    view: ResultView, statistic: str, unit: str | None, keys: Callable[[Series], Iterable[_Key]]
) -> dict[_Key, Figure]:
    """Any statistic but a percentile. A series counts under each of its `keys`."""
    pools: dict[_Key, list[tuple[float, Tally]]] = defaultdict(list)
    for tally in view.having(SOUND).tallies(values=True):
        value = {"min": tally.lowest, "max": tally.highest}.get(statistic, tally.total)
        if value is not None and (scale := factor(tally.series.unit, unit)) is not None:
            for key in keys(tally.series):
                pools[key].append((value * scale, tally))
    return {key: _pooled(pool, statistic) for key, pool in pools.items()}


def _pooled(pool: list[tuple[float, Tally]], statistic: str) -> Figure:
    values, size = [value for value, _ in pool], sum(tally.results for _, tally in pool)
    value = min(values) if statistic == "min" else max(values) if statistic == "max" else fsum(values)
    return Figure(value / size if statistic == "mean" else value, size, max(tally.last for _, tally in pool))


def _values(view: ResultView, unit: str | None) -> tuple[Columns, Array]:
    results = view.having(SOUND).columns()
    values = results.values_in(unit)
    usable = ~np.isnan(values)
    return results[usable], values[usable]


def _percentile(values: Array, statistic: str, newest: int) -> Figure:
    """As `np.percentile`, whose overhead for each call is too much for thousands of nodes."""
    position = (len(values) - 1) * ((50 if statistic == "median" else float(statistic[1:])) / 100)
    below, part = int(position), position % 1
    pair = np.sort(values)[below : below + 2].tolist()
    low, high = pair[0], pair[-1]
    value = low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part)
    return Figure(value, len(values), time_of(newest))
