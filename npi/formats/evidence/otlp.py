"""OTLP export requests for logs and metrics, as protobuf or JSON."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.gcm import results_of
from npi.formats.evidence.json_text import as_object, parse_json, read_documents
from npi.formats.evidence.own.rows import Rows
from npi.formats.evidence.prometheus import point, series_of
from npi.formats.evidence.values import unix_time
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import DELTA

Signal = Literal["logs", "metrics"]

MAX_REQUEST_RECORDS = 250_000
"""Exporters send hundreds or thousands at once."""

_JSON_ROOT = re.compile(r'\s*\{\s*"resource_?(logs|metrics)"', re.IGNORECASE)
_NO_RECORDED_VALUE = 1
_DELTA = 1
_ADDED_BY_THE_SDK = ("code.", "otel")


def read_request(feed: Feed, body: bytes, signal: Signal, as_json: bool) -> Items:
    try:
        request = (
            _from_json(parse_json(body.decode() or "{}"), signal) if as_json else _from_bytes(body, signal)
        )
    except ValueError as error:
        remedy = "Check the exporter's protocol and the content type."
        raise feed.source.error(
            "undecodable", f"It is not an OTLP {signal} request: {error}", remedy
        ) from None
    if _has_too_many_records(request, signal):
        message = f"The request holds over {MAX_REQUEST_RECORDS:,} records"
        raise feed.source.error("too-large", message, "Send smaller batches.")
    return _read(feed, request, signal, None)


def _has_too_many_records(request: Any, signal: Signal) -> bool:
    """The groups that hold records have the same limit, since even an empty one takes time to read."""
    logs = ("resource_logs", "scope_logs", "log_records")
    level = [request]
    for name in logs if signal == "logs" else ("resource_metrics", "scope_metrics", "metrics"):
        level = list(
            islice((part for group in level for part in getattr(group, name)), MAX_REQUEST_RECORDS + 1)
        )
        if len(level) > MAX_REQUEST_RECORDS:
            return True
    return signal == "metrics" and sum(len(_data_points(metric)) for metric in level) > MAX_REQUEST_RECORDS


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

    try:
        return _empty_request(signal).FromString(body)
    except DecodeError:
        raise ValueError("The protobuf is cut off or damaged") from None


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
            for record in (record for scope in resource.scope_logs for record in scope.log_records):
                yield from feed.attempt(line, _log_results, feed, record, origin)
        return
    for resource in request.resource_metrics:
        described = _attributes(resource.resource.attributes)
        host = described.get("k8s.node.name") or described.get("host.name")  # a pod's host name is its own
        for metric in (metric for scope in resource.scope_metrics for metric in scope.metrics):
            for sample in _data_points(metric):
                yield from feed.attempt(line, _metric_results, feed, metric, sample, host, origin)


def _log_results(feed: Feed, record: Any, origin: str) -> Items:
    fields = _attributes(record.attributes)
    sent = _time(record.time_unix_nano or record.observed_time_unix_nano)
    if "check" in fields or "metric" in fields:
        fields = {name: value for name, value in fields.items() if not name.startswith(_ADDED_BY_THE_SDK)}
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


def _saved_request(source: InputFile) -> tuple[Any, Signal] | None:
    """Protobuf does not say what it holds, but only metrics have names."""
    if not (source.head_bytes.startswith(b"\n") and b"\x12" in source.head_bytes[:4096]):
        return None
    body = source.bytes()
    try:
        metrics = _from_bytes(body, "metrics")
        if any(m.name for r in metrics.resource_metrics for scope in r.scope_metrics for m in scope.metrics):
            return metrics, "metrics"
    except ValueError:
        pass
    try:
        return _from_bytes(body, "logs"), "logs"
    except ValueError:
        return None


def _read_protobuf(feed: Feed) -> Items:
    if saved := _saved_request(feed.source):
        yield from _read(feed, *saved, None)


def _read_document(feed: Feed, document: Any, line: int) -> Items:
    signal: Signal = "logs" if {"resourceLogs", "resource_logs"} & set(as_object(document)) else "metrics"
    return _read(feed, _from_json(document, signal), signal, line)


PROTOBUF = Format(
    "OTLP protobuf", lambda source: _saved_request(source) is not None, _read_protobuf, binary=True
)
JSON = Format(
    "OTLP JSON",
    lambda source: bool(_JSON_ROOT.match(source.head)),
    lambda feed: read_documents(feed, _read_document),
)
