"""The worker's verdicts, which pages use when a program has too many results to judge during a click."""

from dataclasses import dataclass, replace
from datetime import datetime

from npi.gating.gates.evaluation import evaluate_program
from npi.gating.gates.flags import NO_HISTORY, GateHistory
from npi.gating.gates.gates import judge_gates
from npi.model.base import Frozen
from npi.model.ledger.watermark import Watermark
from npi.model.program.criteria import Verdict
from npi.services.auth.permissions import require_operator
from npi.services.figures.stored import MANY_RESULTS, MAX_WAIT, parse_figure, version_of
from npi.services.state.cache import program_cache
from npi.services.state.context import Context
from npi.services.state.snapshots import (
    ProgramSnapshot,
    current_snapshot,
    decisions_version,
    expiry_of,
    last_snapshot,
    snapshot_of,
)
from npi.services.state.staleness import record_stale_approvals
from npi.services.state.transaction import program_if_visible, read_program
from npi.store.figures import FigureHeader, put_figure, read_header
from npi.store.heads import has_results, ledger_heads
from npi.store.results import evidence_mark

VERDICTS = "verdicts"


class _Verdicts(Frozen):
    verdicts: dict[str, Verdict]
    evidence: int
    """The last batch that was judged."""
    expires: datetime
    history: GateHistory = NO_HISTORY


@dataclass(frozen=True)
class PageSnapshot:
    snapshot: ProgramSnapshot
    """It holds the whole ledger. Its watermark says which results were judged, and when."""
    unjudged_results: bool = False
    expired: bool = False
    """Time alone may have changed a verdict."""

    @property
    def trails(self) -> bool:
        return self.unjudged_results or self.expired


def refresh_verdicts(context: Context, program_id: str) -> None:
    require_operator(context.caller, "store verdicts")
    with context.store.reading() as session:
        if not has_results(session, program_id, MANY_RESULTS):
            return
    snapshot = current_snapshot(context, program_id)
    if _has_unrecorded_lapse(snapshot):  # a page sees stale approvals only in the ledger
        record_stale_approvals(context, program_id)
        if _has_unrecorded_lapse(snapshot := current_snapshot(context, program_id)):
            return
    evaluation = snapshot.assessment.evaluation
    judged = _Verdicts(
        verdicts=dict(evaluation.verdicts),
        evidence=snapshot.watermark.evidence,
        expires=expiry_of(snapshot),
        history=evaluation.history,
    )
    version = version_of(snapshot.versions["decisions"])
    with context.store.reading() as session:
        header = read_header(session, program_id, VERDICTS)
        stored = header and parse_figure(context, session, program_id, VERDICTS, _Verdicts, header)
    if not (header and stored and header.version == version and _same_records(stored, judged)):
        with context.store.writing() as session:
            moment = snapshot.watermark.moment
            put_figure(session, program_id, VERDICTS, version, moment, judged.model_dump_json())


def _has_unrecorded_lapse(snapshot: ProgramSnapshot) -> bool:
    program, evaluation = snapshot.assessment.program, snapshot.assessment.evaluation
    return (
        judge_gates(program, evaluation.verdicts, snapshot.entries, (), evaluation.history)
        != evaluation.gates
    )


def _same_records(one: _Verdicts, other: _Verdicts) -> bool:
    return (one.evidence, one.expires) == (other.evidence, other.expires)


def page_snapshot(context: Context, program_id: str, worker_runs: bool) -> PageSnapshot:
    """From the worker's verdicts, unless a decision or a setting is newer than they are."""
    with context.store.reading() as session:
        head, evidence = ledger_heads(session).get(program_id), evidence_mark(session, program_id)
        visible = head and program_if_visible(context, session, program_id, head)
        header = read_header(session, program_id, VERDICTS) if visible and worker_runs else None
        stored = header and parse_figure(context, session, program_id, VERDICTS, _Verdicts, header)
    now = context.clock()
    if header and stored and stored.evidence <= evidence and header.moment <= now < header.moment + MAX_WAIT:
        cache = program_cache(context.store, program_id)
        exact = last_snapshot(cache)
        # What this process has judged itself may be newer, and a page must not go back in time.
        if exact is None or exact.watermark.moment < header.moment:
            snapshot = cache.get_or_compute(
                "page snapshot",
                lambda: _with_verdicts(context, program_id, header, stored),
                version=(head, header),
            )
            if snapshot:
                return PageSnapshot(snapshot, stored.evidence < evidence, now >= stored.expires)
    return PageSnapshot(current_snapshot(context, program_id))


def _with_verdicts(
    context: Context, program_id: str, header: FigureHeader, stored: _Verdicts
) -> ProgramSnapshot | None:
    with read_program(context, program_id) as tx:
        if header.version != version_of(decisions_version(tx)):
            return None
        then = Watermark(header.moment, len(tx.entries), stored.evidence)
        evaluator = replace(tx.evaluator(), moment=header.moment)
        tx.assume(then, evaluate_program(evaluator, (), tx.stated_days, stored.verdicts, stored.history))
        return snapshot_of(tx)
