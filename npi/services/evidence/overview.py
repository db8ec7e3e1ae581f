"""What evidence a program has, and how a criterion stands across nodes and time."""

from dataclasses import dataclass
from datetime import date, datetime

from npi.gating.selection.view import ResultView
from npi.gating.verdicts.node_states import NodeState, node_states
from npi.gating.verdicts.trends import Trend, trend
from npi.model.evidence.results import Batch, Result, Series, Subject
from npi.model.evidence.vocabulary import SLURM_JOB
from npi.model.ledger.watermark import Watermark
from npi.model.program.program import Program
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program
from npi.store.results import read_batches

AsOf = date | Watermark | None


@dataclass(frozen=True)
class ListedBatch:
    batch: Batch
    withdrawn: bool


@dataclass(frozen=True)
class Name:
    subject: Subject
    criteria: tuple[str, ...]
    """The ids of those that read it."""


def batches(context: Context, program_id: str, limit: int | None = None) -> list[ListedBatch]:
    """Newest first."""
    with read_program(context, program_id) as tx:
        withdrawn = tx.evidence.withdrawn
        found = read_batches(tx.session, program_id, limit)
        return [ListedBatch(batch, batch.number in withdrawn) for batch in found]


def names(context: Context, program_id: str) -> list[Name]:
    """The checks and metrics that have results."""
    with read_program(context, program_id) as tx:
        read = {each.id: {s.key for s in each.rule.subjects} for each in tx.program.criteria}
        return [
            Name(subject, tuple(criterion for criterion, keys in read.items() if subject.key in keys))
            for subject in tx.evidence.subjects()
        ]


def criterion_nodes(
    context: Context, program_id: str, criterion_id: str, as_of: AsOf = None
) -> list[NodeState]:
    with read_program(context, program_id, as_of) as tx:
        criterion = tx.program.criterion(criterion_id)
        return node_states(tx.evaluator().inputs(criterion), criterion)


def criterion_trend(
    context: Context, program_id: str, criterion_id: str, as_of: AsOf = None, max_points: int = 200
) -> Trend:
    with read_program(context, program_id, as_of) as tx:
        criterion = tx.program.criterion(criterion_id)
        return trend(tx.evaluator().inputs(criterion), criterion, max_points)


def first_workload_result(tx: ProgramTransaction, since: datetime) -> Result | None:
    """The first run at or after `since` that names a workload or a product group, and went well."""
    evidence = tx.evidence
    series = (each for each in evidence.workload_series() if _is_workload(tx.program, each))
    found = ResultView.of(evidence, series, tx.moment).since(since).having((None, "pass")).earliest()
    return min(found, key=lambda record: (record.time, record.series.id)).as_result() if found else None


def _is_workload(program: Program, series: Series) -> bool:
    """Every Slurm job has a name, so a job is a workload only if a product group claims it."""
    if series.group or series.subject.name != SLURM_JOB:
        return True
    return any(series.workload in group.workloads for group in program.product_groups)
