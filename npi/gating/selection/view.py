"""The results of one check or metric that count."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import reduce
from heapq import nlargest

import numpy as np

from npi.model.evidence.columns import Columns, ticks
from npi.model.evidence.queries import Evidence
from npi.model.evidence.results import Record, Selection, Series, Status, Step, Tally
from npi.model.evidence.series_index import Array, SeriesIndex
from npi.model.ledger.watermark import INSTANT


@dataclass(frozen=True)
class ResultView:
    """A query on the evidence that can be narrowed. Nothing is read until results are asked for."""

    evidence: Evidence
    series: Mapping[int, Series]
    parts: tuple[Selection, ...]
    """They do not overlap. A build that came back, or was carried forward, makes several."""

    @classmethod
    def of(cls, evidence: Evidence, series: Iterable[Series], until: datetime) -> "ResultView":
        """All results of those series."""
        by_id = {each.id: each for each in series}
        return cls(evidence, by_id, (Selection(tuple(by_id), None, until),) if by_id else ())

    def records(self) -> Iterator[Record]:
        for part in self.parts:
            yield from self.evidence.records(part)

    def columns(self) -> Columns:
        found = [self.evidence.columns(part) for part in self.parts]
        return reduce(Columns.merged, found) if found else Columns(SeriesIndex())

    def runs(self) -> tuple[Columns, Array]:
        """The results as runs that end at their time, and when the part of each that counts began."""
        if not (found := [self.evidence.columns(part, as_runs=True) for part in self.parts]):
            return Columns(SeriesIndex()), np.empty(0, np.int64)
        starts = [
            runs.starts().clip(min=ticks(part.since)) if part.since else runs.starts()
            for runs, part in zip(found, self.parts, strict=True)
        ]
        if len(found) == 1:
            return found[0], starts[0]
        runs = found[0].followed_by(found[1:])
        order = runs.order()
        return runs[order], np.concatenate(starts)[order]

    def last_time(self) -> datetime | None:
        return max(filter(None, map(self.evidence.last_time, self.parts)), default=None)

    def latest(self, depth: int = 1) -> list[Record]:
        """At least each series' results at its `depth` newest times."""
        return [record for part in self.parts for record in self.evidence.latest(part, depth)]

    def earliest(self) -> list[Record]:
        return [record for part in self.parts for record in self.evidence.earliest(part)]

    def tallies(self, values: bool = False) -> list[Tally]:
        return [tally for part in self.parts for tally in self.evidence.tallies(part, values)]

    def count(self) -> int:
        """For results that are few among many."""
        return sum(tally.results for part in self.parts for tally in self.evidence.counts(part))

    def outside(self, low: float | None, high: float | None) -> "ResultView":
        """The values beyond those limits. Only `count` and `latest` can be asked of it."""
        return self._with(replace(part, outside=(low, high)) for part in self.parts)

    def steps(self, width: timedelta, values: bool = False) -> list[Step]:
        return [step for part in self.parts for step in self.evidence.steps(part, width, values)]

    def newest(self, limit: int) -> list[Record]:
        """Newest first. It looks further and further back, so that a long history costs nothing."""
        if not (latest := self.latest()):
            return []
        end, start = max(r.time for r in latest), min(r.time for r in self.earliest())
        found, span = list[Record](), timedelta(seconds=1)
        while len(found) < limit and end >= start:
            since = end - min(span, end - start)
            found += nlargest(limit - len(found), self.since(since).until(end).records(), key=_order)
            end, span = since - INSTANT, span * 4
        return found

    def holds(self, record: Record) -> bool:
        labels = record.labels
        return record.series.id in self.series and any(
            record.series.id in part.series
            and (part.since or record.time) <= record.time <= part.until
            and (part.statuses is None or record.status in part.statuses)
            and all(labels.get(name) in values for name, values in part.details)
            for part in self.parts
        )

    def times(self) -> set[datetime]:
        return {time for part in self.parts for time in self.evidence.times(part)}

    def only(self, series: Iterable[Series]) -> "ResultView":
        ids = {each.id for each in series}
        return self._with(replace(p, series=tuple(filter(ids.__contains__, p.series))) for p in self.parts)

    def having(self, statuses: Collection[Status | None]) -> "ResultView":
        def narrowed(part: Selection) -> Selection:
            kept = (each for each in statuses if part.statuses is None or each in part.statuses)
            return replace(part, statuses=tuple(kept))

        return self._with(map(narrowed, self.parts))

    def since(self, moment: datetime) -> "ResultView":
        return self._with(replace(part, since=max(moment, part.since or moment)) for part in self.parts)

    def until(self, moment: datetime) -> "ResultView":
        return self._with(replace(part, until=min(part.until, moment)) for part in self.parts)

    def of_jobs(self, jobs: Iterable[str]) -> "ResultView":
        wanted = ("job", tuple(jobs))
        return self._with(replace(part, details=(*part.details, wanted)) for part in self.parts)

    def plus(self, other: "ResultView") -> "ResultView":
        """Both were narrowed from one view, and do not overlap."""
        return self._with((*self.parts, *other.parts))

    def _with(self, parts: Iterable[Selection]) -> "ResultView":
        return replace(self, parts=tuple(filter(may_hold_results, parts)))


def _order(record: Record) -> tuple[datetime, int, str]:
    return record.time, record.batch, record.origin or ""


def may_hold_results(part: Selection) -> bool:
    return bool(part.series) and part.statuses != () and (part.since is None or part.since <= part.until)
