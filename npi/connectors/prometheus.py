"""Range queries to one Prometheus server, with time-outs and retries.

Points fall at whole multiples of the step since 1970, so that any retry gives the same ones.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import httpx2

from npi.connectors.allowlist import allowed_server
from npi.connectors.http import ReplyTooLarge, connect, read_json
from npi.connectors.pull import Delivery, Pull, bounded_list, failure, key_of
from npi.formats.evidence import read_prometheus
from npi.formats.evidence.feed import Item
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.sources import PrometheusSource

TIMEOUT_SECONDS = 60.0
RETRY_PAUSES = (1.0, 3.0)
MAX_REPLY_BYTES = 16 * 2**20
_WORTH_A_RETRY = (429, 500, 502, 503, 504)
_MAX_CAUSE_CHARACTERS = 300
_LATER = "Nothing is lost: the next sync goes on from here."

MAX_POINTS = 10_000
"""In one query. Prometheus refuses over 11,000."""
_FIRST_POINTS = 10
_RESULTS_AIMED_AT = 100_000


class RangeTooLarge(InputError):
    """A shorter range may succeed."""


class _Unavailable(InputError):
    """The same request may succeed."""


def query_range(client: httpx2.Client, query: str, times: range) -> Any:
    """The decoded reply, for those Unix times."""
    parameters = {"query": query, "start": str(times[0]), "end": str(times[-1]), "step": str(times.step)}
    parameters["partial_response"] = "false"  # Thanos would otherwise leave out a store that is down
    for pause in RETRY_PAUSES:
        try:
            return _ask(client, parameters)
        except _Unavailable:
            time.sleep(pause)
    return _ask(client, parameters)


def _ask(client: httpx2.Client, parameters: dict[str, str]) -> Any:
    try:
        with client.stream("GET", "api/v1/query_range", params=parameters) as response:
            reply = read_json(response, MAX_REPLY_BYTES, TIMEOUT_SECONDS)
    except ReplyTooLarge as error:
        remedy = "Narrow the query, or aggregate its series."
        raise RangeTooLarge(Diagnostic("too-large", str(error), remedy)) from None
    except httpx2.TimeoutException:
        raise _Unavailable(Diagnostic("unreachable", "The server did not answer in time", _LATER)) from None
    except httpx2.HTTPError as error:
        message = f"The server cannot be reached: {error}"
        raise _Unavailable(Diagnostic("unreachable", message, _LATER)) from None
    if not response.is_success:
        raise _refusal(response, reply)
    return reply


def _refusal(response: httpx2.Response, reply: Any) -> InputError:
    status, code = response.status_code, "prometheus-error"
    cause = str(reply.get("error", "")) if isinstance(reply, dict) else ""
    message = f"The server answered {status}: {cause[:_MAX_CAUSE_CHARACTERS] or response.reason_phrase}"
    if "too many samples" in cause or "query timed out" in cause:
        return RangeTooLarge(Diagnostic(code, message, "Narrow the query."))
    if status in _WORTH_A_RETRY:
        return _Unavailable(Diagnostic(code, message, _LATER))
    if status in (401, 403):
        return failure(code, message, "The operator gives a server its token in NPI_PROMETHEUS_URLS.")
    if status < 400:
        return failure(code, message, "Redirects are not followed. Give the final address.")
    return failure(code, message, "Mend the query." if cause else "Check the address.")


def fetch_points(source: PrometheusSource, pull: Pull) -> Iterator[Delivery]:
    server, key = allowed_server("prometheus", source.url), key_of(source.url, source.query, source.metric)
    due, found = _due(source, pull, pull.cursors.get(key)), False
    if key not in pull.cursors:  # saves the starting point, in case the first query fails
        yield Delivery(cursors={key: str(due.start - 1)})
    points, limit = _FIRST_POINTS, MAX_POINTS
    headers = {"Authorization": f"Bearer {server.token}"} if server.token else {}
    with connect(server.url, headers, TIMEOUT_SECONDS) as client:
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
    items = bounded_list(read_prometheus(reply, supplied, source.url, source.unit, source.query))
    for found in (item for item in items if isinstance(item, Diagnostic)):
        if found.code == "unnamed-series":
            raise failure(found.code, "The query leaves its series with no name", "Give the source a metric.")
        # Any other warning is from storage, and means that the answer may lack points.
        if found.code == "prometheus-warning" and "PromQL" not in found.message:
            raise failure(found.code, found.message, "The next sync asks for these points again.")
    return items
