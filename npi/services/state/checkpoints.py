"""Where the search for stale approvals starts, and the search from there."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from npi.gating.signoff.replay import Lapse, Replay
from npi.gating.verdicts.evaluator import Evaluator
from npi.model.ledger.events import Entry
from npi.model.ledger.watermark import INSTANT, Watermark
from npi.store.results import StoredEvidence, earliest_since
from npi.store.results.batches import batches_between, last_batch_by
from npi.store.staleness import read_checkpoint

_ALWAYS_CATCH_UP = (
    "approved",
    "confirmed",
    "revoked",
    "attested",
    "carried_forward",
    "exited",
    "reopened",
    "units_changed",
    "bugs_changed",
)


def checkpoint_of(entries: Sequence[Entry], evidence: StoredEvidence, moment: datetime) -> Watermark:
    """Up to here those entries hold all that went stale. It is never past that evidence or moment."""
    where = evidence.session, evidence.program_id
    last = next((each for each in reversed(entries) if each.event.kind in _ALWAYS_CATCH_UP), entries[0])
    stored = read_checkpoint(*where, len(entries))
    if stored is None or stored.entries < last.number:
        stored = Watermark(last.time, last.number, last_batch_by(*where, evidence.mark, last.time - INSTANT))
    batch = last_batch_by(*where, min(stored.evidence, evidence.mark), moment)
    return Watermark(min(stored.moment, moment), stored.entries, batch)


def lapses_since(
    checkpoint: Watermark, evaluator: Evaluator, evidence: StoredEvidence, judge_all: bool
) -> list[Lapse]:
    """Batches that arrived after the evaluator's moment are not replayed, but what had run by then counts."""
    where = evidence.session, evidence.program_id
    arrived = last_batch_by(*where, evidence.mark, evaluator.moment)
    later = earliest_since(*where, arrived) if arrived < evidence.mark else None
    replay = Replay(evaluator, checkpoint.moment, batches_between(*where, checkpoint.evidence, arrived))
    horizon = later - INSTANT if later else evaluator.moment
    return list(replay.lapses(lambda mark: replace(evidence, mark=mark), horizon, judge_all or bool(later)))
