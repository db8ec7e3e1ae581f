"""A program's evidence: results in series, delivered in numbered batches."""

from npi.store.results.batches import arrivals, earliest_since, evidence_mark, find_batch, read_batches
from npi.store.results.reader import StoredEvidence

__all__ = ["StoredEvidence", "arrivals", "earliest_since", "evidence_mark", "find_batch", "read_batches"]
