"""The raw records behind a criterion or a node."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from npi.gating.rules.base import MeasuredRule
from npi.gating.selection.by_unit import UnitEvidence, provenance_of
from npi.gating.selection.roster import Roster
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record, Result, Series
from npi.model.ledger.watermark import Watermark
from npi.services.state.context import Context
from npi.services.state.transaction import read_program

DEFAULT_RECORDS = 100


@dataclass(frozen=True)
class RawRecord:
    result: Result
    batch: int
    left_out: str = ""
    """Why the criterion does not count it, if it does not."""


def criterion_records(
    context: Context,
    program_id: str,
    criterion_id: str,
    node: str | None = None,
    limit: int = DEFAULT_RECORDS,
    as_of: date | Watermark | None = None,
) -> list[RawRecord]:
    """The newest results of its checks and metrics, whether they count or not."""
    with read_program(context, program_id, as_of) as tx:
        criterion = tx.program.criterion(criterion_id)
        if not isinstance(criterion.rule, MeasuredRule):
            return []
        scope = EvidenceScope.current(tx.evaluator().inputs(criterion), criterion, criterion.rule)
        evidence, subjects = scope.inputs.evidence, criterion.rule.subjects
        assert isinstance(evidence, UnitEvidence)
        series = _on(node, (each for subject in subjects for each in evidence.every_series(subject)))
        counted = {subject.key: scope.view(subject) for subject in subjects}
        return [
            RawRecord(
                evidence.as_stored(each).as_result(),
                each.batch,
                _left_out(scope, counted[each.series.subject.key], each),
            )
            for each in ResultView.of(evidence, series, tx.moment).newest(limit)
        ]


def node_records(
    context: Context,
    program_id: str,
    node: str,
    limit: int = DEFAULT_RECORDS,
    as_of: date | Watermark | None = None,
) -> list[RawRecord]:
    """The newest results of every check and metric on the node."""
    with read_program(context, program_id, as_of) as tx:
        evidence = tx.evidence
        view = ResultView.of(evidence, _on(node, evidence.series_near(node)), tx.moment)
        return [RawRecord(each.as_result(), each.batch) for each in view.newest(limit)]


def _on(node: str | None, series: Iterable[Series]) -> Iterable[Series]:
    alone = Roster([node] if node else [])
    return (each for each in series if not node or node in alone.hosts(each.node))


def _left_out(scope: EvidenceScope, counted: ResultView, record: Record) -> str:
    if counted.holds(record):
        return ""
    series, builds = record.series, scope.inputs.builds
    versions, unknown_serial, _ = provenance_of(scope.inputs.evidence.series(series.subject))(series.id)
    if unknown_serial:
        return "its serial is not in the units table"
    if unmet := [each.wording for each in scope.filters(series.subject) if not each.met_by(series)]:
        return f"not {' or '.join(unmet)}"
    components = scope.criterion.depends_on
    current = [
        own.belongs(series.build, record.time, own.at(scope.inputs.moment, components))
        for own in (builds.of_unit(each, components) for each in versions)
    ]
    if not all(current):
        return "some of its units have changed since" if any(current) else "from another build"
    if scope.since and record.time < scope.since:
        return "too old"
    return "off the roster" if scope.roster.unlisted(series.node) else "not asked for"
