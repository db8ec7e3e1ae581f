"""The base classes of the rule kinds that judge results.

To add a kind, subclass one of these in a new file, give it a `kind`, `subjects` and `examine`, and list it
in `npi.model.program.rules.RULE_KINDS`.
"""

from abc import abstractmethod
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from npi.gating.rules.support.findings import Finding
from npi.gating.rules.support.grades import Bar
from npi.gating.selection.scope import LOG_SPAN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.gating.verdicts.criterion import current_coverage, verdict_of
from npi.model.base import Id, Ids
from npi.model.evidence.results import Record, Status
from npi.model.ledger.watermark import INSTANT
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Criterion, Verdict
from npi.model.program.inputs import EvaluationInput
from npi.model.program.quantities import Count, Span
from npi.model.program.rules import Rule

Names = Annotated[Ids, Field(min_length=1)]
Per = Literal["node", "run"]
"""`node` asks it of every node on the roster. `run` judges the runs, wherever they ran."""


class MeasuredRule(Rule):
    """A rule that judges results. Its fields are the filters that all such rules share."""

    max_age: Span | None = None
    workload: Id | None = None
    stack: Id | None = None
    min_gpus: Count | None = None
    min_nodes: Count | None = None
    labels: dict[Id, Names] = Field(default_factory=dict)
    """Each label must have one of these values."""
    ignore_labels: Ids = ()
    """Labels that do not tell one test from another. `device`, `cluster` and `domain` may be among them."""

    harmful_statuses: ClassVar[tuple[Status, ...] | None] = None
    """The statuses of the results that can make it fail. None means any."""
    counts_events: ClassVar[bool] = False
    """If so, a failure that names no node is not cleared by later results."""
    roster_only: ClassVar[bool] = False
    """Whether results from nodes off the roster are left out even when it judges runs."""

    is_rate: ClassVar[bool] = False
    """If so, a unit's results still count after it has left the roster."""

    @abstractmethod
    def examine(self, scope: EvidenceScope) -> Finding:
        """What the results in scope show. `npi.gating.verdicts` counts that against the roster."""

    @property
    def window_length(self) -> timedelta | None:
        return None

    @property
    def lookback(self) -> timedelta | None:
        """How far back results count."""
        return self.window_length or (as_timedelta(self.max_age) if self.max_age else None)

    def counts_roster(self, criterion: Criterion) -> bool:
        return True

    def can_fail_with_time(self, criterion: Criterion) -> bool:
        return self.lookback is not None

    def verdict(self, inputs: EvaluationInput, criterion: Criterion) -> Verdict:
        return verdict_of(current_coverage(inputs, criterion, self))

    def has_evidence(self, inputs: EvaluationInput) -> bool:
        return any(inputs.evidence.any_until(subject, inputs.moment) for subject in self.subjects)

    @property
    def any_result_can_harm(self) -> bool:
        return self.harmful_statuses is None

    def harmful_results(
        self, inputs: EvaluationInput, criterion: Criterion, since: datetime
    ) -> set[tuple[datetime, int]]:
        scope = EvidenceScope(inputs, criterion, self, since + INSTANT, any_build=True)
        statuses = self.harmful_statuses
        found: set[tuple[datetime, int]] = set()
        for subject in self.subjects:
            if subject == LOG_SPAN:
                continue  # it only proves that a node was observed
            if inputs.evidence.any_since(subject, since + INSTANT, statuses):
                view = scope.view(subject).having(statuses) if statuses else scope.view(subject)
                found.update((each.time, each.batch) for each in self.harmful_records(scope, view))
        return found

    def harmful_records(self, scope: EvidenceScope, view: ResultView) -> Iterable[Record]:
        """The results in view that may make it fail."""
        return view.records()

    def cleared_failures(self, scope: EvidenceScope) -> Iterable[ResultView]:
        """The failures that a later result of their test clears. Each view is of one check or metric."""
        return ()

    def failed_attempts(self, scope: EvidenceScope) -> int:
        """How many failures later results have cleared. A rule that counts them anyway gives 0."""
        return sum(view.count() for view in self.cleared_failures(scope))

    @property
    def latest_decides(self) -> bool:
        """Whether a node that has failed stays so until it has another result."""
        return False

    def failures(self, scope: EvidenceScope, view: ResultView, records: Iterable[Record]) -> Iterable[Record]:
        """Where `latest_decides`: those of the view's records that fail their node."""
        return ()

    def chart_bar(self, scope: EvidenceScope, view: ResultView) -> Bar | None:
        """The unit and limits with which to chart its values. None if its results are only counted."""
        return None


class WindowRule(MeasuredRule):
    """Judges all results of the last `window`. With a window, `max_age` bounds only the newest."""

    window: Span | None = None

    @property
    def window_length(self) -> timedelta | None:
        return as_timedelta(self.window) if self.window else None


class ObservationRule(WindowRule):
    """Can be met only once the nodes have been observed for `min_span`."""

    min_span: Span | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min_span and self.window and as_timedelta(self.min_span) >= as_timedelta(self.window):
            raise ValueError(
                "Only time inside the window counts, and results always lag, so this min_span is never "
                "reached. Make it shorter than the window."
            )
        return self
