"""Rates each test by its own latest results. Only a later result of the same test clears a failure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from propcache.api import cached_property

from npi.gating.rules.support.devices import (
    as_error,
    quiet_devices,
    with_short_reports_as_errors,
    with_short_runs_as_errors,
)
from npi.gating.rules.support.findings import Rating, by_node, on_hosts, worst
from npi.gating.rules.support.latest import DECISIVE, Grade, by_device, by_run, recent, streak, whole_runs
from npi.gating.selection.identities import Identities, Labels
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.identity import gpu_witnesses, nccl_hosts, whole_run_of
from npi.model.evidence.results import Record, Subject
from npi.model.evidence.vocabulary import INCONCLUSIVE


class LatestResults:
    """The newest results of each test of one check or metric.

    A test passes when its newest `runs` runs all do. `aged_grade` rates one whose results are all too old.
    """

    def __init__(
        self,
        scope: EvidenceScope,
        subject: Subject,
        grade: Grade,
        runs: int = 1,
        aged_grade: Grade | None = None,
    ) -> None:
        self.scope, self.tests, self.runs = scope, Identities(scope, subject), runs
        self.grade, self.aged_grade = grade, aged_grade or grade

    @cached_property
    def records(self) -> list[Record]:
        return whole_runs(self.scope.view(self.tests.subject), self.runs)

    def by_node(self) -> dict[str, Rating]:
        """The worst test of each node that has a current result."""
        if self.tests.is_plain:  # most checks of a large fleet
            grade, runs = self.grade, self.runs
            return {
                node: grade(own[0]) if len(own) == runs == 1 else streak(by_run(own), grade, runs)
                for node, own in self._current.items()
            }
        return {node: worst([rating for rating, _ in self._rated(node)]) for node in self._current}

    def gaps(self) -> dict[str, Rating]:
        """For a rule that pools results: the nodes on which a test has stopped giving any."""
        if self.tests.is_plain and not (self._tool_failures or gpu_witnesses(self.tests.subject)):
            return {}
        found = {node: [rating for rating, is_gap in self._rated(node) if is_gap] for node in self._current}
        return {node: worst(gaps) for node, gaps in found.items() if gaps}

    def of_runs(self, runs: Sequence[Sequence[Record]], wanted: int = 1) -> tuple[Rating, dict[str, Rating]]:
        """For a rule on runs: the rating of the latest `wanted` runs, and of each node of the latest."""

        def grade(record: Record) -> Rating:
            return self._named(record, self.grade(record))

        beside = self._beside(runs[0])
        graded = ((record.series.node, grade(record)) for record in runs[0])
        nodes = on_hosts((*graded, *beside.items()), self.scope.roster)
        return worst([streak(runs, grade, wanted), *beside.values()]), nodes

    def _beside(self, run: Sequence[Record]) -> dict[str, Rating]:
        """By node, what is wrong that this latest run did not test again."""
        roster, tests = self.scope.roster, self.tests
        if tests.is_plain and not (self._tool_failures or gpu_witnesses(tests.subject)):
            return {}
        found: list[tuple[str | None, Rating]] = []
        for records in self.other_tests(run):
            runs = by_run(records)
            said = next((each for each in runs if any(r.status in DECISIVE for r in each)), ())
            found += ((each.series.node, self._named(each, self._grade_of([each])(each))) for each in said)
        failures = on_hosts((pair for pair in found if pair[1].outcome == "fail"), roster)
        ran = {tests.labels(record.series) for record in run}
        for node in by_node(run, roster).keys() & self._current.keys():
            wrong = [each for each, _ in self._rated(node, ran, runs=1) if each.outcome != "pass"]
            if wrong := [*wrong, *filter(None, [failures.get(node)])]:
                failures[node] = worst(wrong)
        return failures

    def other_tests(self, run: Sequence[Record]) -> list[list[Record]]:
        """The newest results, however old, under each set of labels that the run does not have."""
        if not self.tests.has_labels:
            return []
        ran, groups = {self.tests.labels(record.series) for record in run}, defaultdict(list)
        for record in (*self.records, *self._aged_records):
            groups[self.tests.labels(record.series)].append(record)
        return [
            own for labels, own in groups.items() if labels not in ran and not self._narrower(labels, groups)
        ]

    def _named(self, record: Record, rating: Rating) -> Rating:
        """The rating, as one of that result's test."""
        return of_test(rating, self.tests.name(record.series), self.tests.labels(record.series))

    def of_run(self, run: Iterable[Record], rating: Rating) -> Rating:
        """The rating, as one of the test that the whole run is of."""
        labels = frozenset.intersection(*(self.tests.labels(record.series) for record in run))
        return of_test(rating, ", ".join(map(" ".join, sorted(labels))), labels)

    def _rated(
        self, node: str, only: Collection[Labels] | None = None, runs: int | None = None
    ) -> Iterator[tuple[Rating, bool]]:
        """Each test of the node, and whether it has stopped giving results."""
        tests, aged, others = self.tests, self._aged.get(node, []), self._other_builds.get(node, [])
        current = with_short_runs_as_errors(tests, self._current[node], (*aged, *others), self.grade)
        labels_of = tests.on_one_node([record.series for record in (*current, *aged)])
        groups: dict[Labels, list[Record]] = defaultdict(list)
        for record in (*current, *aged):
            if only is None or tests.labels(record.series) in only:
                groups[labels_of[record.series.id]].append(record)
        # Records that were changed or added here stand for a test that did not really run.
        untested = {id(record) for record in current if id(record) not in self._stored}
        for labels, records in groups.items():
            if len(groups) > 1 and self._narrower(labels, groups):
                continue
            for own in by_device(records, tests.device):
                by_time, is_aged = by_run(own), bool(aged) and self._is_aged(own)
                rating = streak(by_time, self.aged_grade if is_aged else self.grade, runs or self.runs)
                if rating.outcome == "pass" and not is_aged:
                    yield rating, False
                elif rating.outcome == "fail" or not is_aged:
                    rating = of_test(rating, tests.name(own[0].series, labels), labels)
                    yield rating, is_aged or any(id(record) in untested for record in by_time[0])
        yield from ((rating, True) for rating in quiet_devices(tests, current, aged, others))

    def _narrower(self, labels: Labels, groups: dict[Labels, list[Record]]) -> bool:
        """Whether tests with more labels have replaced it. A run that crashed may not have printed them."""
        newest = _newest(groups[labels])
        narrower = [own for other, own in groups.items() if labels < other]
        current = [own for own in narrower if not self._is_aged(own)] or narrower
        return bool(current) and all(
            any(record.time > newest and record.status in DECISIVE for record in own) for own in current
        )

    def _is_aged(self, records: Iterable[Record]) -> bool:
        return self.scope.since is not None and _newest(records) < self.scope.since

    def _grade_of(self, records: Iterable[Record]) -> Grade:
        return self.aged_grade if self._is_aged(records) else self.grade

    @cached_property
    def _stored(self) -> set[int]:
        return set(map(id, self.records))

    @cached_property
    def _current(self) -> dict[str, list[Record]]:
        records = with_short_reports_as_errors(self.tests, self.records, self.grade)
        current = by_node(records, self.scope.roster)
        for node, failures in by_node(self._tool_failures, self.scope.roster).items():
            if own := current.get(node):
                times, series = {record.time for record in own}, {each.series.id: each.series for each in own}
                own += (
                    as_error(failure, failure.message or "the tool did not run")._replace(series=each)
                    for failure in failures
                    if failure.time not in times
                    for each in series.values()
                )
        return current

    @cached_property
    def _tool_failures(self) -> list[Record]:
        """The times that the tool could not start, and so wrote nothing under this check's name."""
        if not (whole := whole_run_of(self.tests.subject)):
            return []
        view = self.scope.view(whole)
        doubtful = view.only(each for each in view.series.values() if INCONCLUSIVE in each.labels)
        return [*view.having(["error"]).latest(), *doubtful.having(["warn"]).latest()]

    @cached_property
    def _aged_records(self) -> list[Record]:
        """Of this build's series that have no current result."""
        if self.tests.is_plain or self.scope.since is None:
            return []
        ever, current = self.tests.ever(), {record.series.id for record in self.records}
        return recent(ever.only(each for each in ever.series.values() if each.id not in current))

    @cached_property
    def _aged(self) -> dict[str, list[Record]]:
        return by_node(self._aged_records, self.scope.roster)

    @cached_property
    def _other_builds(self) -> dict[str, list[Record]]:
        """They show only how many GPUs a node has had."""
        tests = self.tests
        if tests.is_plain:
            return {}
        ever, seen = tests.ever(any_build=True), {r.series.id for r in (*self.records, *self._aged_records)}
        rest = (each for each in ever.series.values() if each.id not in seen)
        shown = ever.only(each for each in rest if each.device or tests.gpus_of_run(each))
        return by_node(shown.latest(), self.scope.roster)


def with_gaps(ratings: dict[str, Rating], *latest: LatestResults) -> dict[str, Rating]:
    """A node does not pass on what its other tests gave."""
    for each in latest:
        for node, gap in each.gaps().items():
            if node in ratings:
                ratings[node] = worst((ratings[node], gap))
    return ratings


def widest_run(records: Iterable[Record]) -> int | None:
    """NCCL runs side by side never exchange data, so together they show no more than the largest does."""
    hosts = [nccl_hosts(record.series) for record in records]
    return max(filter(None, hosts)) if hosts and all(hosts) else None


def _newest(records: Iterable[Record]) -> datetime:
    return max(record.time for record in records)


def of_test(rating: Rating, name: str, labels: Labels) -> Rating:
    """The note already names the device."""
    if rating.outcome == "pass" or not name:
        return rating
    note = ", ".join([*map(" ".join, sorted(labels)), rating.note])
    return rating.within(name)._replace(note=note)
