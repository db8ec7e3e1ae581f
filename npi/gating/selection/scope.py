"""A criterion's evidence, within its limits of age and build."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from propcache.api import cached_property

from npi.gating.selection.by_unit import Provenance, UnitEvidence, UnitSeries, provenance_of
from npi.gating.selection.filters import Filter, label_filters, names_build, reference_builds, run_filters
from npi.gating.selection.placement import NO_VERSIONS, Placement, UnitRoster
from npi.gating.selection.roster import NO_NODE, Roster
from npi.gating.selection.view import ResultView, may_hold_results
from npi.model.evidence.columns import Columns
from npi.model.evidence.results import PER_RESULT_LABELS, Record, Selection, Series, Status, Subject
from npi.model.evidence.series_index import Array, SeriesIndex, SeriesKeys
from npi.model.evidence.vocabulary import KERNEL_LOG_SPAN
from npi.model.ledger.watermark import INSTANT
from npi.model.program.builds import BuildHistory, UnitVersions
from npi.model.program.criteria import Criterion
from npi.model.program.inputs import EvaluationInput

if TYPE_CHECKING:
    from npi.gating.rules.base import MeasuredRule


LOG_SPAN = Subject("metric", KERNEL_LOG_SPAN)
BROKEN: tuple[Status, ...] = ("warn", "fail", "error", "skipped")
Period = tuple[datetime | None, datetime]


class _Group(NamedTuple):
    """All about a series that decides whether it counts."""

    build: str | None
    own: bool
    """It is not of a reference platform."""
    unlisted: bool
    """It names a node that is not on the roster."""
    admitted: bool
    """It names no node, or one that is on the roster."""
    meets_filters: bool
    may_meet_filters: bool
    """It meets every filter whose field it has."""
    former: bool
    """It names a unit that has left the roster."""
    provenance: Provenance


@dataclass(frozen=True)
class EvidenceScope:
    """Gives a rule the results that count for its criterion."""

    inputs: EvaluationInput
    criterion: Criterion
    rule: "MeasuredRule"
    since: datetime | None
    any_build: bool = False
    with_former: bool = False
    """Whether the units that have left the roster count. In a rate they always do."""

    def __post_init__(self) -> None:
        evidence = UnitEvidence.of(self.inputs.evidence, Placement.of(self.inputs.fleet))
        object.__setattr__(self, "inputs", replace(self.inputs, evidence=evidence))

    @classmethod
    def current(cls, inputs: EvaluationInput, criterion: Criterion, rule: "MeasuredRule") -> "EvidenceScope":
        span = rule.lookback
        return cls(inputs, criterion, rule, inputs.moment - span if span else None)

    @cached_property
    def units(self) -> UnitRoster:
        return Placement.of(self.inputs.fleet).roster(self._roster_text)

    @cached_property
    def roster(self) -> Roster:
        return self.units.ever if self.with_former or self.rule.is_rate else self.units.current

    @cached_property
    def per_node(self) -> bool:
        return self.rule.counts_roster(self.criterion)

    def check(self, name: str) -> ResultView:
        return self.view(Subject("check", name))

    def metric(self, name: str) -> ResultView:
        return self.view(Subject("metric", name))

    def view(self, subject: Subject) -> ResultView:
        """A run counts wherever it ran, unless the criterion is about certain nodes, or about all jobs."""
        confined = self.per_node or self.criterion.nodes or self.rule.roster_only
        any_left = bool(self.units.current.names or not self.inputs.fleet)
        with_former = self.with_former or self.rule.is_rate

        def counts(group: _Group) -> bool:
            admitted = any_left and (group.admitted or (with_former and group.former))
            return group.own and (admitted or not confined) and not group.provenance.unknown_serial

        return self._view(subject, counts)

    def off_build(self, subject: Subject) -> Iterator[tuple[Record, bool]]:
        """The latest of each series that names another build or serial, and whether it did when it ran."""
        moment, components = self.inputs.moment, self.criterion.depends_on

        def differs(builds: BuildHistory, named: str | None, when: datetime) -> bool:
            return not builds.belongs(named, when, builds.at(when, components))

        for group, series in list(self._groups(subject).items()):
            versions, unknown_serial, is_share = group.provenance
            if (group.build or unknown_serial) and group.own and group.may_meet_filters and not is_share:
                builds = {each: self._builds(each) for each in versions}
                other = {
                    each for each in versions if unknown_serial or differs(builds[each], group.build, moment)
                }
                if other:
                    found = (
                        series if other == versions else self._shares(subject, list(series.values()), other)
                    )
                    for record in self.inputs.evidence.latest(Selection(tuple(found), self.since, moment)):
                        then = any(differs(builds[each], group.build, record.time) for each in other)
                        yield record, unknown_serial or then

    def off_roster(self, subject: Subject) -> ResultView:
        return self._view(subject, lambda group: group.own and group.unlisted)

    def of_unknown_builds(self, subject: Subject) -> ResultView:
        def is_unknown(group: _Group) -> bool:
            builds = map(self._builds, group.provenance.versions)
            return group.own and any(each.is_unknown(group.build) for each in builds if group.build)

        return replace(self, any_build=True)._view(subject, is_unknown)

    def unfiltered(self, subject: Subject) -> ResultView:
        return self._view(subject, lambda group: group.own, filtered=False)

    def reference(self, subject: Subject, build: str) -> ResultView:
        """Another platform's results, however old and whoever ran them."""
        anyone = self.criterion.model_copy(update={"group": None})
        scope = replace(self, criterion=anyone, since=None, any_build=True)
        return scope._view(subject, lambda group: names_build(group.build, [build]))

    def hosts(self, results: Columns) -> SeriesKeys[str]:
        """The nodes that each series counts for, as the roster spells them."""
        return self._hosts(results.index)

    def host_lists(self, results: Columns) -> SeriesKeys[int]:
        """A key that is equal for the series that name the same nodes."""
        name = "host lists", self._roster_text
        return results.index.keys(name, lambda series: [hash(self.roster.hosts(series.node))])

    def rows_by_node(self, results: Columns) -> dict[str, Array]:
        """A result of several nodes counts for each."""
        return self.hosts(results).rows(results.series)

    def filters(self, subject: Subject) -> list[Filter]:
        # Labels choose among events. The proof that a node was watched for them carries none.
        labels = label_filters(self.rule) if subject != LOG_SPAN else ()
        return [*run_filters(self.inputs.program, self.criterion, self.rule), *labels]

    @property
    def _roster_text(self) -> str | None:
        return self.criterion.nodes or self.inputs.program.nodes

    def _hosts(self, index: SeriesIndex) -> SeriesKeys[str]:
        hosts = self.roster.hosts
        return index.keys(("hosts", self._roster_text), lambda series: hosts(series.node) or (NO_NODE,))

    def _groups(self, subject: Subject) -> dict[_Group, dict[int, Series]]:
        program, criterion, roster = self.inputs.program, self.criterion, self.units.current
        index, filters, others = (
            self.inputs.evidence.series(subject),
            self.filters(subject),
            reference_builds(program),
        )
        all_listed = not roster.names or roster.lists_all(filter(None, self._hosts(index).names))
        provenance, former = provenance_of(index), self.units.former

        def group_of(series: Series) -> _Group:
            unmet = filters and [each for each in filters if not each.met_by(series)]
            unlisted = not all_listed and bool(roster.unlisted(series.node))
            return _Group(
                series.build,
                not (others and names_build(series.build, others)),
                unlisted,
                not unlisted or roster.admits(series.node),
                not unmet,
                not unmet or all(each.lacks_field(series) for each in unmet),
                unlisted and not former.isdisjoint(roster.hosts(series.node)),
                provenance(series.id),
            )

        product_group = criterion.group and program.group(criterion.group)
        wordings = tuple(each.wording for each in filters)
        return index.groups((self._roster_text, wordings, product_group, tuple(others)), group_of)

    def _view(self, subject: Subject, wanted: Callable[[_Group], bool], filtered: bool = True) -> ResultView:
        """A series that only lacks a filtered field counts with just its runs that went wrong."""
        kept: dict[int, Series] = {}
        alike: dict[tuple[str | None, frozenset[UnitVersions], bool], list[int]] = defaultdict(list)
        for group, series in self._groups(subject).items():
            if wanted(group) and not group.provenance.is_share and (group.may_meet_filters or not filtered):
                if self.inputs.excluded_series:
                    series = self._not_excluded(subject, series)
                kept |= series
                alike[group.build, group.provenance.versions, group.meets_filters or not filtered] += series
        labels = self.rule.labels.items() if subject != LOG_SPAN else ()
        details = tuple((name, values) for name, values in labels if name in PER_RESULT_LABELS)
        parts: dict[tuple[Period, bool], list[int]] = defaultdict(list)
        for (build, versions, meets_all), ids in alike.items():
            for period, current in self._periods(build, versions):
                if current == versions:
                    parts[period, meets_all] += ids
                elif self.per_node or self.rule.roster_only:  # a run as a whole needs all its units unchanged
                    shares = self._shares(subject, [kept[each] for each in ids], current)
                    kept |= shares
                    parts[period, meets_all] += shares
        selections = (
            Selection(tuple(ids), since, until, None if meets_all else BROKEN, details)
            for ((since, until), meets_all), ids in parts.items()
        )
        return ResultView(self.inputs.evidence, kept, tuple(filter(may_hold_results, selections)))

    def _not_excluded(self, subject: Subject, series: dict[int, Series]) -> dict[int, Series]:
        """They are excluded by their stored ids, and a change of unit cuts one into several."""
        index, excluded = self.inputs.evidence.series(subject), self.inputs.excluded_series
        stored = index.stored if isinstance(index, UnitSeries) else {}
        return {n: each for n, each in series.items() if stored.get(n, each).id not in excluded}

    def _shares(
        self, subject: Subject, series: list[Series], versions: Set[UnitVersions]
    ) -> dict[int, Series]:
        index = self.inputs.evidence.series(subject)
        assert isinstance(index, UnitSeries)
        return {share.id: share for share in (index.share(each, versions) for each in series)}

    def _builds(self, versions: UnitVersions) -> BuildHistory:
        builds = self.inputs.builds
        return builds if versions is NO_VERSIONS else builds.of_unit(versions, self.criterion.depends_on)

    def _periods(
        self, named: str | None, versions: frozenset[UnitVersions]
    ) -> Iterator[tuple[Period, Set[UnitVersions]]]:
        """When a result that names this build, or none, must have run to count, and for which versions."""
        moment, components = self.inputs.moment, self.criterion.depends_on
        if self.any_build:
            yield (self.since, moment), versions
            return
        builds = {each: self._builds(each) for each in versions}
        wanted = {each: own.at(moment, components) for each, own in builds.items()}
        times = (time for own in builds.values() for time, _ in own.changes[1:])
        changes = sorted({time.astimezone(UTC) for time in times if time <= moment})
        before_any = changes[0] - INSTANT if changes else moment
        since, current = self.since, set[UnitVersions]()
        for begins in (None, *changes):
            now = {
                each for each in versions if builds[each].belongs(named, begins or before_any, wanted[each])
            }
            if begins and now != current:
                if current:
                    yield (since, begins - INSTANT), current
                since = max(begins, self.since or begins)
            current = now
        if current:
            yield (since, moment), current
