"""A criterion's evidence, within its limits of age and build."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from propcache.api import cached_property

from npi.gating.selection.filters import Filter, label_filters, names_build, reference_builds, run_filters
from npi.gating.selection.roster import NO_NODE, Roster
from npi.gating.selection.view import ResultView, may_hold_results
from npi.model.evidence.columns import Columns
from npi.model.evidence.results import PER_RESULT_LABELS, Selection, Series, Status, Subject
from npi.model.evidence.series_index import Array, SeriesIndex, SeriesKeys
from npi.model.evidence.vocabulary import KERNEL_LOG_SPAN
from npi.model.ledger.watermark import INSTANT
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


@dataclass(frozen=True)
class EvidenceScope:
    """Gives a rule the results that count for its criterion."""

    inputs: EvaluationInput
    criterion: Criterion
    rule: "MeasuredRule"
    since: datetime | None
    any_build: bool = False

    @classmethod
    def current(cls, inputs: EvaluationInput, criterion: Criterion, rule: "MeasuredRule") -> "EvidenceScope":
        span = rule.lookback
        return cls(inputs, criterion, rule, inputs.moment - span if span else None)

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.inputs.program.roster(self.criterion))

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
        return self._view(subject, lambda group: group.own and (group.admitted or not confined))

    def off_roster(self, subject: Subject) -> ResultView:
        return self._view(subject, lambda group: group.own and group.unlisted)

    def of_unknown_builds(self, subject: Subject) -> ResultView:
        is_unknown = self.inputs.builds.is_unknown
        return replace(self, any_build=True)._view(
            subject, lambda group: bool(group.own and group.build and is_unknown(group.build))
        )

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
        program, criterion, roster = self.inputs.program, self.criterion, self.roster
        index, filters, others = (
            self.inputs.evidence.series(subject),
            self.filters(subject),
            reference_builds(program),
        )
        all_listed = not roster.names or roster.lists_all(filter(None, self._hosts(index).names))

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
            )

        product_group = criterion.group and program.group(criterion.group)
        wordings = tuple(each.wording for each in filters)
        return index.groups((self._roster_text, wordings, product_group, tuple(others)), group_of)

    def _view(self, subject: Subject, wanted: Callable[[_Group], bool], filtered: bool = True) -> ResultView:
        """A series that only lacks a filtered field counts with just its runs that went wrong."""
        kept: dict[int, Series] = {}
        alike: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
        for group, series in self._groups(subject).items():
            if wanted(group) and (group.may_meet_filters or not filtered):
                kept |= series
                alike[group.build, group.meets_filters or not filtered] += series
        labels = self.rule.labels.items() if subject != LOG_SPAN else ()
        details = tuple((name, values) for name, values in labels if name in PER_RESULT_LABELS)
        parts = (
            Selection(tuple(ids), since, until, None if meets_all else BROKEN, details)
            for (build, meets_all), ids in alike.items()
            for since, until in self._periods(build)
        )
        return ResultView(self.inputs.evidence, kept, tuple(filter(may_hold_results, parts)))

    def _periods(self, named: str | None) -> Iterator[Period]:
        """When a result that names this build, or none, must have run to be of the present one."""
        builds, moment = self.inputs.builds, self.inputs.moment
        wanted = builds.at(moment, self.criterion.depends_on)
        changes = sorted({time.astimezone(UTC) for time, _ in builds.changes[1:] if time <= moment})
        before_any = changes[0] - INSTANT if changes else moment
        since, inside = self.since, False
        for begins in (None, *changes):
            probe = begins or before_any
            belongs = self.any_build or builds.belongs(named, probe, wanted)
            if begins and belongs and not inside:
                since = max(begins, self.since or begins)
            elif begins and inside and not belongs:
                yield since, begins - INSTANT
            inside = belongs
        if inside:
            yield since, moment
