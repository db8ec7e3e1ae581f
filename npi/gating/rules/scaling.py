"""A large run keeps enough of a small run's speed per GPU."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Literal, Self

from pydantic import model_validator

from npi.gating.rules.base import MeasuredRule
from npi.gating.rules.support.findings import Finding, Rating, amount, on_hosts, percent, worst
from npi.gating.rules.support.grades import Bar, chart_unit
from npi.gating.rules.support.latest import DECISIVE, by_time, latest_runs, streak
from npi.gating.rules.support.per_test import LatestResults
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Id
from npi.model.evidence.results import Record, Subject
from npi.model.program.criteria import Criterion, Sample
from npi.model.program.faults import SHARE
from npi.model.program.quantities import Count, Share


class Scaling(MeasuredRule):
    """The latest run on `to_gpus` or more keeps enough of the speed per GPU of the latest on `from_gpus`."""

    kind: Literal["scaling"]
    metric: Id
    from_gpus: Count
    to_gpus: Count
    at_least: Share
    per_gpu: bool = True
    """False if the metric is a total for the whole run."""

    @model_validator(mode="after")
    def _scales_up(self) -> Self:
        if self.from_gpus >= self.to_gpus:
            raise ValueError("from_gpus is not below to_gpus. Give the small run first.")
        return self

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("metric", self.metric),)

    def counts_roster(self, criterion: Criterion) -> bool:
        return False

    def chart_bar(self, scope: EvidenceScope, view: ResultView) -> Bar:
        return Bar(chart_unit(None, view.series.values()))

    def examine(self, scope: EvidenceScope) -> Finding:
        sized = partial(self._sized, scope)
        # A run that broke off before it printed its size may be the large one.
        unsized = sized(lambda gpus: not gpus).having(BROKEN)
        small = latest_runs(sized(lambda gpus: gpus == self.from_gpus))
        large = latest_runs(sized(lambda gpus: gpus >= self.to_gpus).plus(unsized))
        sides = {f"{self.from_gpus:,} GPUs": small, f"{self.to_gpus:,} GPUs or more": large}
        if not (records := [record for found in sides.values() if found for record in found[0]]):
            return Finding()
        # The ratio has no unit, so any one that all values convert to will do.
        bar = Bar(min(filter(None, (record.series.unit for record in records)), default=None))
        ratings = [_side(size, found, bar, records[0].time) for size, found in sides.items()]
        if (whole := worst(ratings)).outcome == "pass":
            whole = self._efficiency(small[0], large[0], bar)._replace(
                time=min(rating.time for rating in ratings)
            )
        if large:
            whole = LatestResults(scope, self.subjects[0], bar.grade).of_run(large[0], whole)
        whole = worst([whole, *self._other_tests(scope, large[0] if large else [], bar)])
        nodes = on_hosts(
            ((r.series.node, Rating("pass", r.time)) for r in (large[0] if large else ())), scope.roster
        )
        sample = Sample(size=sum(1 for runs in sides.values() if runs), of="run")
        return Finding(nodes, whole, sample=sample, unit=SHARE)

    def _other_tests(self, scope: EvidenceScope, run: list[Record], bar: Bar) -> Iterator[Rating]:
        """The failures under other labels than those of the latest large run."""
        latest = LatestResults(scope, self.subjects[0], bar.grade)
        for records in latest.other_tests(run):
            said = [each for each in records if each.status in DECISIVE]
            if not (large := by_time(each for each in said if (each.series.gpus or 0) >= self.to_gpus)):
                continue
            small = by_time(each for each in said if each.series.gpus == self.from_gpus)
            small = small or latest_runs(self._sized(scope, lambda gpus: gpus == self.from_gpus))
            rating = _side(f"{self.to_gpus:,} GPUs or more", large, bar, large[0][0].time)
            if rating.outcome == "pass" and small:
                rating = self._efficiency(small[0], large[0], bar)
            if rating.outcome == "fail":
                yield latest.of_run(large[0], rating)

    def _sized(self, scope: EvidenceScope, fits: Callable[[int], bool]) -> ResultView:
        view = scope.metric(self.metric)
        return view.only(each for each in view.series.values() if fits(each.gpus or 0))

    def _efficiency(self, small: list[Record], large: list[Record], bar: Bar) -> Rating:
        """The large run's worst value against the small run's best."""

        def per_gpu(record: Record) -> float:
            return (bar.grade(record).value or 0) / (1 if self.per_gpu else record.series.gpus or 1)

        base = max(map(per_gpu, small))
        slowest = min(large, key=lambda record: (per_gpu(record), record.series.id))
        if base <= 0:
            return Rating("unknown", slowest.time, f"The run on {self.from_gpus:,} GPUs has no speed above 0")
        share = per_gpu(slowest) / base
        note = f"{slowest.series.gpus:,} GPUs keep {percent(share, self.at_least)} of the speed per GPU"
        note += (
            f" of {self.from_gpus:,} ({amount(per_gpu(slowest), bar.unit)} against {amount(base, bar.unit)};"
        )
        note += f" the bar is {percent(self.at_least)})"
        return Bar(None, self.at_least).rating(share, slowest.time)._replace(note=note)


def _side(size: str, runs: list[list[Record]], bar: Bar, time: datetime) -> Rating:
    if not runs:
        return Rating("unknown", time, f"No run on {size}")
    rating = streak(runs, bar.grade)
    return rating._replace(note=f"The latest run on {size} gave no usable value ({rating.note})")
