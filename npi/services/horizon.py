"""The horizon: the moment up to which the ledger already holds every approval that went stale."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime

from npi.gating.requests import withdrawn_batches
from npi.model.acts import Entry
from npi.model.marks import INSTANT, Marks
from npi.store.results import StoredEvidence, earliest_since, find_batch


def last_change(entries: Sequence[Entry], evidence: StoredEvidence, moment: datetime) -> Marks:
    """The last entry or batch up to that moment. Each such change ended by recording what had gone stale."""

    def received(batch: int) -> datetime:
        found = find_batch(evidence.session, evidence.program_id, batch)
        return found.time if found else entries[0].time

    batch = evidence.mark
    if (when := received(batch)) > moment:
        batch = bisect_right(range(1, batch + 1), moment, key=received)
        when = received(batch)
    return Marks(max(when, entries[-1].time), len(entries), batch)


def horizon_after(change: Marks, entries: Sequence[Entry], evidence: StoredEvidence) -> datetime | None:
    """The time of that change, or of the oldest result added since. None after a withdrawal."""
    if withdrawn_batches(entries[: change.entries]) != evidence.withdrawn:
        return None
    ran = earliest_since(evidence.session, evidence.program_id, change.evidence)
    return min(change.moment, ran - INSTANT) if ran else change.moment
