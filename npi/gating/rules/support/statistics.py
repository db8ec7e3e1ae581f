"""One figure for many measurements. All but the percentiles are summed by the store."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from math import fsum
from typing import TypeVar

from npi.gating.rules.support.grades import SOUND
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Series
from npi.model.evidence.unit_conversion import factor

_Key = TypeVar("_Key", bound=Hashable)
_SUMMED = ("min", "max", "mean", "sum")


@dataclass
class Figure:
    value: float
    size: int
    newest: datetime


@dataclass
class _Pool:
    values: list[float] = field(default_factory=list)
    times: list[datetime] = field(default_factory=list)
    size: int = 0


def figures(
    view: ResultView, statistic: str, unit: str | None, keys: Callable[[Series], Iterable[_Key]]
) -> dict[_Key, Figure]:
    """Over the runs that went well and whose unit fits. A series counts under each of its `keys`."""
    pools: dict[_Key, _Pool] = defaultdict(_Pool)
    found = _summed(view, statistic) if statistic in _SUMMED else _listed(view)
    for series, values, size, newest in found:
        if (scale := factor(series.unit, unit)) is not None:
            for key in keys(series):
                pools[key].values += [value * scale for value in values]
                pools[key].times.append(newest)
                pools[key].size += size
    return {key: Figure(_figure(pool, statistic), pool.size, max(pool.times)) for key, pool in pools.items()}


def _summed(view: ResultView, statistic: str) -> Iterable[tuple[Series, list[float], int, datetime]]:
    for tally in view.having(SOUND).tallies(values=True):
        value = {"min": tally.lowest, "max": tally.highest}.get(statistic, tally.total)
        if value is not None:
            yield tally.series, [value], tally.results, tally.last


def _listed(view: ResultView) -> Iterable[tuple[Series, list[float], int, datetime]]:
    for series, values, newest in view.having(SOUND).values():
        yield series, values, len(values), newest


def _figure(pool: _Pool, statistic: str) -> float:
    if statistic in ("min", "max"):
        return min(pool.values) if statistic == "min" else max(pool.values)
    if statistic in _SUMMED:
        return fsum(pool.values) / (pool.size if statistic == "mean" else 1)
    import numpy as np  # here, since every command that reads a program imports the rule kinds

    return float(np.percentile(pool.values, 50 if statistic == "median" else float(statistic[1:])))
