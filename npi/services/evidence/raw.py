"""The raw records behind a criterion or a node."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from npi.gating.counting.roster import Roster
from npi.gating.counting.scope import Scope
from npi.gating.counting.view import View
from npi.gating.rules import subjects_of
from npi.model.evidence import Record, Result, Series
from npi.model.marks import Marks
from npi.model.rules import Attested
from npi.services.context import Context
from npi.services.records import viewing

USUAL_RECORDS = 100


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
    most: int = USUAL_RECORDS,
    as_of: date | Marks | None = None,
) -> list[RawRecord]:
    """The newest results of its checks and metrics, whether they count or not."""
    with viewing(context, program_id, as_of) as records:
        criterion = records.program.criterion(criterion_id)
        if isinstance(criterion.rule, Attested):
            return []
        scope = Scope.current(records.judge().case(criterion), criterion, criterion.rule)
        evidence, subjects = scope.case.evidence, subjects_of(criterion.rule)
        series = _on(node, (each for subject in subjects for each in evidence.series(subject)))
        counted = {subject.key: scope.view(subject) for subject in subjects}
        return [
            RawRecord(each.as_result(), each.batch, _left_out(scope, counted[each.series.subject.key], each))
            for each in View.of(evidence, series, records.moment).newest(most)
        ]


def node_records(
    context: Context, program_id: str, node: str, most: int = USUAL_RECORDS, as_of: date | Marks | None = None
) -> list[RawRecord]:
    """The newest results of every check and metric on the node."""
    with viewing(context, program_id, as_of) as records:
        evidence = records.evidence
        view = View.of(evidence, _on(node, evidence.series_near(node)), records.moment)
        return [RawRecord(each.as_result(), each.batch) for each in view.newest(most)]


def _on(node: str | None, series: Iterable[Series]) -> Iterable[Series]:
    alone = Roster([node] if node else [])
    return (each for each in series if not node or node in alone.hosts(each.node))


def _left_out(scope: Scope, counted: View, record: Record) -> str:
    if counted.holds(record):
        return ""
    series, builds = record.series, scope.case.builds
    if unmet := [demand.wording for demand in scope.demands(series.subject) if not demand.met_by(series)]:
        return f"not {' or '.join(unmet)}"
    if not builds.belongs(
        series.build, record.time, builds.at(scope.case.moment, scope.criterion.depends_on)
    ):
        return "from another build"
    if scope.since and record.time < scope.since:
        return "too old"
    return "off the roster" if scope.roster.strangers(series.node) else "not asked for"
