"""Fetching from a source of any kind, in groups small enough for one transaction each."""

import logging
import time
from collections.abc import Iterator, Sequence

from npi.connectors.files.fetching import fetch_files
from npi.connectors.prometheus import fetch_points
from npi.connectors.pull import Delivery, Pull
from npi.connectors.slurm import fetch_jobs, fetch_nodes
from npi.model.diagnostics import Diagnostic, InputError, NpiError
from npi.model.program.sources import EvidenceSource

ITEMS_IN_A_LOAD = 20_000
DELIVERIES_IN_A_LOAD = 500
MAX_TURN_SECONDS = 600.0
"""After this a source with a long backlog makes way for the others."""

_log = logging.getLogger(__name__)


def loads(source: EvidenceSource, pull: Pull) -> Iterator[list[Delivery]]:
    """Raises nothing: a failure is the last delivery, after all that was fetched before it."""
    load: list[Delivery] = []
    items = 0
    for delivery in _one_turn(source, pull):
        load.append(delivery)
        items += len(delivery.items)
        if items >= ITEMS_IN_A_LOAD or len(load) >= DELIVERIES_IN_A_LOAD:
            yield load
            load, items = [], 0
    if load:
        yield load


def _one_turn(source: EvidenceSource, pull: Pull) -> Iterator[Delivery]:
    deadline = time.monotonic() + MAX_TURN_SECONDS
    try:
        for delivery in _fetch(source, pull):
            yield delivery
            if time.monotonic() > deadline:
                message = "Its turn is over, and the next sync goes on from here"
                yield Delivery([Diagnostic("unfinished", message, severity="warning")])
                return
    except Exception as error:  # even a bug in npi must not stop the other sources
        yield Delivery(failures=failures_of(error, source.id))


def failures_of(error: Exception, source_id: str) -> Sequence[Diagnostic]:
    if isinstance(error, InputError):
        return error.diagnostics
    if isinstance(error, NpiError):
        return [Diagnostic("refused", str(error))]
    _log.error("Fetching from %s failed", source_id, exc_info=error)
    return [Diagnostic("fault", "npi failed on this source", "Its log has the cause.")]


def _fetch(source: EvidenceSource, pull: Pull) -> Iterator[Delivery]:
    match source.kind:
        case "files":
            return fetch_files(source, pull)
        case "prometheus":
            return fetch_points(source, pull)
        case "sacct":
            return fetch_jobs(source, pull)
        case "sinfo":
            return fetch_nodes(source, pull)
