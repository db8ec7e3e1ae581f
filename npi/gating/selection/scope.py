"""A criterion's evidence, within its limits of age and build."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from propcache.api import cached_property

from npi.gating.selection.filters import Filter, label_filters, names_build, reference_builds, run_filters
from npi.gating.selection.roster import Roster
from npi.gating.selection.view import ResultView, may_hold_results
from npi.model.evidence.results import PER_RESULT_LABELS, Selection, Series, Status, Subject
from npi.model.evidence.vocabulary import KERNEL_LOG_SPAN
from npi.model.ledger.watermark import INSTANT
from npi.model.program.criteria import Criterion
from npi.model.program.inputs import EvaluationInput

if TYPE_CHECKING:
    from npi.gating.rules.base import MeasuredRule


LOG_SPAN = Subject("metric", KERNEL_LOG_SPAN)
BROKEN: tuple[Status, ...] = ("warn", "fail", "error", "skipped")
Period = tuple[datetime | None, datetime]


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
        series = self._own(subject)
        if confined and (outside := self._off_roster(series)):
            excluded = {each.id for each in outside if not self.roster.admits(each.node)}
            series = [each for each in series if each.id not in excluded]
        return self._view(subject, series, self.filters(subject))

    def off_roster(self, subject: Subject) -> ResultView:
        return self._view(subject, self._off_roster(self._own(subject)), self.filters(subject))

    def of_unknown_builds(self, subject: Subject) -> ResultView:
        own = self._own(subject)
        unknown = set(filter(self.inputs.builds.is_unknown, {each.build for each in own if each.build}))
        series = [each for each in own if each.build in unknown]
        return replace(self, any_build=True)._view(subject, series, self.filters(subject))

    def unfiltered(self, subject: Subject) -> ResultView:
        return self._view(subject, self._own(subject), ())

    def reference(self, subject: Subject, build: str) -> ResultView:
        """Another platform's results, however old and whoever ran them."""
        series = [each for each in self.inputs.evidence.series(subject) if names_build(each, [build])]
        alike = run_filters(self.inputs.program, self.criterion.model_copy(update={"group": None}), self.rule)
        return replace(self, since=None, any_build=True)._view(
            subject, series, [*alike, *label_filters(self.rule)]
        )

    def filters(self, subject: Subject) -> list[Filter]:
        # Labels choose among events. The proof that a node was watched for them carries none.
        labels = label_filters(self.rule) if subject != LOG_SPAN else ()
        return [*run_filters(self.inputs.program, self.criterion, self.rule), *labels]

    def _off_roster(self, series: Sequence[Series]) -> list[Series]:
        nodes = self.roster.naming_unlisted({each.node for each in series})
        return [each for each in series if each.node in nodes] if nodes else []

    def _own(self, subject: Subject) -> Sequence[Series]:
        series, others = self.inputs.evidence.series(subject), reference_builds(self.inputs.program)
        return [each for each in series if not names_build(each, others)] if others else series

    def _view(self, subject: Subject, series: Iterable[Series], wanted: Sequence[Filter]) -> ResultView:
        """A series that only lacks a filtered field counts with just its runs that went wrong."""
        kept: dict[int, Series] = {}
        alike: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
        for each in series:
            unmet = wanted and [condition for condition in wanted if not condition.met_by(each)]
            if not unmet or all(condition.lacks_field(each) for condition in unmet):
                kept[each.id] = each
                alike[each.build, not unmet].append(each.id)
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
