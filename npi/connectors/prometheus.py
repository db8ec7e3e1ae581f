"""Range queries, at whole multiples of the step since 1970, so that any retry gives the same points."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from npi.connectors.allowlist import allowed_server
from npi.connectors.prometheus_client import RangeTooLarge, connect, query_range
from npi.connectors.pull import Delivery, Pull, bounded_list, failure, key_of
from npi.formats.evidence import read_prometheus
from npi.formats.evidence.feed import Item
from npi.model.diagnostics import Diagnostic
from npi.model.program.sources import PrometheusSource

MAX_POINTS = 10_000
"""In one query. Prometheus refuses over 11,000."""
_FIRST_POINTS = 10
_RESULTS_AIMED_AT = 100_000


def fetch_points(source: PrometheusSource, pull: Pull) -> Iterator[Delivery]:
    server, key = allowed_server(source.url), key_of(source.url, source.query, source.metric)
    due, found = _due(source, pull, pull.cursors.get(key)), False
    if key not in pull.cursors:  # saves the starting point, in case the first query fails
        yield Delivery(cursors={key: str(due.start - 1)})
    points, limit = _FIRST_POINTS, MAX_POINTS
    with connect(server) as client:
        while asked := due[:points]:
            try:
                items = _items(source, pull, query_range(client, source.query, asked))
            except RangeTooLarge:
                if len(asked) == 1:
                    raise
                points = limit = len(asked) // 2
                continue
            due, found = due[points:], found or bool(items)
            points = max(1, min(limit, _RESULTS_AIMED_AT * len(asked) // max(1, len(items))))
            if not (due or found):
                items = [Diagnostic("no-results", "The query matches nothing", severity="warning")]
            yield Delivery(items, {key: str(asked[-1])})


def _due(source: PrometheusSource, pull: Pull, reached: str | None) -> range:
    """The Unix times of the points to fetch."""
    step = int(source.step.total_seconds())
    after = int(reached or (pull.now - source.backfill).timestamp())
    return range((after // step + 1) * step, int((pull.now - source.delay).timestamp()) + 1, step)


def _items(source: PrometheusSource, pull: Pull, reply: Any) -> list[Item]:
    supplied = replace(pull.supplied(source), metric=source.metric)
    items = bounded_list(read_prometheus(reply, supplied, source.url, unit=source.unit))
    for found in (item for item in items if isinstance(item, Diagnostic)):
        if found.code == "unnamed-series":
            raise failure(found.code, "The query leaves its series with no name", "Give the source a metric.")
        # Any other warning is from storage, and means that the answer may lack points.
        if found.code == "prometheus-warning" and "PromQL" not in found.message:
            raise failure(found.code, found.message, "The next sync asks for these points again.")
    return items
