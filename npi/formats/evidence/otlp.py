"""OTLP export requests for logs and metrics, as protobuf or JSON."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import repeat
from typing import Any, Literal

from pydantic.alias_generators import to_camel

from npi.formats.evidence import protobuf_wire
from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.gcm import results_of
from npi.formats.evidence.json_text import as_object, parse_json, read_documents
from npi.formats.evidence.own.rows import Rows, fields_of
from npi.formats.evidence.prometheus import point, series_of
from npi.formats.evidence.values import unix_time
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import DELTA, SERIAL

Signal = Literal["logs", "metrics"]

MAX_REQUEST_RECORDS = 250_000
"""Exporters send hundreds or thousands at once."""
MAX_REQUEST_PARTS = 5_000_000
"""Protobuf messages of any kind, such as attributes and their values. Real ones are larger than 6 bytes."""
MAX_JSON_OBJECTS = 2_000_000
"""Objects and lists. A bracket in a text counts too, since they are counted before parsing."""

_GROUPS = ("resource_logs", "scope_logs", "resource_metrics", "scope_metrics", "metrics")
_METRIC_KINDS = ("gauge", "sum", "histogram", "exponential_histogram", "summary")
_HOLDERS = frozenset((*_GROUPS, *_METRIC_KINDS))
_COUNTED = frozenset((*_GROUPS, "log_records", "data_points"))
"""The groups that hold records have the records' limit, since even an empty one takes time to read."""
_FIELD_NAMES = {spelling: name for name in _HOLDERS | _COUNTED for spelling in (name, to_camel(name))}
_LEAST_PART_BYTES, _PIECE_BYTES = 2, 2**16

_JSON_ROOT = re.compile(r'\s*\{\s*"resource_?(logs|metrics)"', re.IGNORECASE)
_NO_RECORDED_VALUE = 1
_DELTA = 1
_ADDED_BY_THE_SDK = ("code.", "otel")


class _TooLarge(Exception):
    def __init__(self, limit: int, what: str) -> None:
        super().__init__(f"The request holds over {limit:,} {what}")


def read_request(feed: Feed, body: bytes, signal: Signal, as_json: bool) -> Items:
    try:
        request = _from_json(_json_document(body), signal) if as_json else _from_bytes(body, signal)
    except _TooLarge as error:
        raise feed.source.error("too-large", str(error), "Send smaller batches.") from None
    except ValueError as error:
        remedy = "Check the exporter's protocol and the content type."
        raise feed.source.error(
            "undecodable", f"It is not an OTLP {signal} request: {error}", remedy
        ) from None
    return _read(feed, request, signal, None)


def _json_document(body: bytes) -> object:
    if body.count(b"{") + body.count(b"[") > MAX_JSON_OBJECTS:
        raise _TooLarge(MAX_JSON_OBJECTS, "objects and lists")
    document = parse_json(body.decode() or "{}")
    _check_counts(_json_fields(document))
    return document


def _json_fields(document: object) -> Iterator[str]:
    """The field name of each group and record."""
    unread = [document]
    while unread:
        holder = unread.pop()
        for key, value in holder.items() if isinstance(holder, dict) else ():
            if name := _FIELD_NAMES.get(key):
                parts = value if isinstance(value, list) else [value]
                yield from repeat(name, len(parts))
                unread += parts if name in _HOLDERS else ()


def _check_counts(fields: Iterable[str]) -> None:
    counts = Counter[str]()
    for total, name in enumerate(fields, 1):
        if total > MAX_REQUEST_PARTS:
            raise _TooLarge(MAX_REQUEST_PARTS, "records, attributes and values")
        if name in _COUNTED:
            counts[name] += 1
            if counts[name] > MAX_REQUEST_RECORDS:
                raise _TooLarge(MAX_REQUEST_RECORDS, "records")


def _data_points(metric: Any) -> Any:
    kind = metric.WhichOneof("data")
    return getattr(metric, kind).data_points if kind else ()


def _empty_request(signal: Signal) -> Any:
    # Protobuf is slow to import, and most files are not OTLP.
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

    return LogsData() if signal == "logs" else MetricsData()


def _from_bytes(body: bytes, signal: Signal) -> Any:
    from google.protobuf.message import DecodeError

    request = _empty_request(signal)
    # It is counted before it is decoded, but only as deep as its size could pass a limit.
    if (most := len(body) // _LEAST_PART_BYTES) > MAX_REQUEST_RECORDS:
        opened = None if most > MAX_REQUEST_PARTS else _HOLDERS
        _check_counts(protobuf_wire.message_fields(body, request.DESCRIPTOR, opened))
    try:
        return request.FromString(body)
    except DecodeError:
        raise ValueError(protobuf_wire.DAMAGED) from None


def _from_json(document: object, signal: Signal) -> Any:
    from google.protobuf.json_format import ParseDict, ParseError

    try:
        return ParseDict(as_object(document), _empty_request(signal), ignore_unknown_fields=True)
    except (ParseError, TypeError, OverflowError) as error:
        raise ValueError(str(error)[:200]) from None


def _read(feed: Feed, request: Any, signal: Signal, line: int | None) -> Items:
    origin = feed.origin(line)
    if signal == "logs":
        for resource in request.resource_logs:
            host = _host(resource)
            for record in (record for scope in resource.scope_logs for record in scope.log_records):
                yield from feed.attempt(line, _log_results, feed, record, host, origin)
        return
    for resource in request.resource_metrics:
        host = _host(resource)
        for metric in (metric for scope in resource.scope_metrics for metric in scope.metrics):
            for sample in _data_points(metric):
                yield from feed.attempt(line, _metric_results, feed, metric, sample, host, origin)


def _host(resource: Any) -> object:
    described = _attributes(resource.resource.attributes)
    return described.get("k8s.node.name") or described.get("host.name")  # a pod's host name is its own


def _log_results(feed: Feed, record: Any, host: object, origin: str) -> Items:
    fields = _attributes(record.attributes)
    sent = _time(record.time_unix_nano or record.observed_time_unix_nano)
    if "check" in fields or "metric" in fields:
        fields = {name: value for name, value in fields.items() if not name.startswith(_ADDED_BY_THE_SDK)}
        if host and not {"node", SERIAL} & set(fields_of(tuple(fields))):
            fields["node"] = host
        return Rows(feed).results({"time": sent} | fields, origin)
    return results_of(feed, fields, origin, sent)


def _metric_results(feed: Feed, metric: Any, sample: Any, host: object, origin: str) -> Iterator[Result]:
    if metric.WhichOneof("data") not in ("gauge", "sum"):
        raise ValueError(f'"{metric.name}" is a distribution. Send gauges or sums.')
    if not (metric.name and (time := _time(sample.time_unix_nano))):
        raise ValueError("A data point needs a metric name and a time")
    labels = ({"host.name": host} if host else {}) | _attributes(sample.attributes)
    if metric.sum.aggregation_temporality == _DELTA:
        labels[DELTA] = "true"
    series = series_of(feed, metric.name, {name: str(value) for name, value in labels.items()}, metric.unit)
    kind = None if sample.flags & _NO_RECORDED_VALUE else sample.WhichOneof("value")
    yield point(series._replace(origin=origin), time, kind and getattr(sample, kind))


def _time(nanoseconds: int) -> datetime | None:
    return unix_time(nanoseconds / 1e9) if nanoseconds else None


def _attributes(pairs: Iterable[Any]) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(held: Any) -> Any:
    kind = held.WhichOneof("value")
    if kind == "array_value":
        return [_value(item) for item in held.array_value.values]
    if kind == "kvlist_value":
        return _attributes(held.kvlist_value.values)
    return kind and getattr(held, kind)


def _saved_requests(source: InputFile, signal: Signal) -> Iterator[Any]:
    """A file may hold many requests, which read as one. It is decoded a few resources at a time."""
    try:
        for piece in protobuf_wire.pieces(source.bytes(), _PIECE_BYTES):
            yield _from_bytes(piece, signal)
    except _TooLarge as error:
        raise source.error("too-large", str(error), "Save smaller batches.") from None


def _saved_signal(source: InputFile) -> Signal | None:
    """Protobuf does not say what it holds, but only metrics have names."""
    if not (source.head_bytes.startswith(b"\n") and b"\x12" in source.head_bytes[:4096]):
        return None
    with suppress(ValueError):
        if sum(map(_names_a_metric, _saved_requests(source, "metrics"))):
            return "metrics"
    with suppress(ValueError):
        deque(_saved_requests(source, "logs"), maxlen=0)
        return "logs"
    return None


def _names_a_metric(request: Any) -> bool:
    return any(m.name for r in request.resource_metrics for scope in r.scope_metrics for m in scope.metrics)


def _read_protobuf(feed: Feed) -> Items:
    if signal := _saved_signal(feed.source):
        for request in _saved_requests(feed.source, signal):
            yield from _read(feed, request, signal, None)


def _read_document(feed: Feed, document: Any, line: int) -> Items:
    signal: Signal = "logs" if {"resourceLogs", "resource_logs"} & set(as_object(document)) else "metrics"
    return _read(feed, _from_json(document, signal), signal, line)


PROTOBUF = Format(
    "OTLP protobuf", lambda source: _saved_signal(source) is not None, _read_protobuf, binary=True
)
JSON = Format(
    "OTLP JSON",
    lambda source: bool(_JSON_ROOT.match(source.head)),
    lambda feed: read_documents(feed, _read_document),
)
