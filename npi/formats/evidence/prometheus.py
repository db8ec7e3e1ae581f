"""Replies to Prometheus queries, and the text that an exporter such as dcgm-exporter serves at /metrics."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import ToolRecord, read_documents
from npi.formats.evidence.values import finite, stands_for_no_number, unix_time, unreadable
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result

_HOST_LABELS = ("Hostname", "hostname", "node", "nodename", "kubernetes_node", "host", "host.name")
_DEVICE_LABELS = ("gpu", "gpu_id", "device")
_CONTAINER = re.compile(r"[0-9a-f]{12}|.*dcgm-exporter.*")
"""What an exporter in a container takes for its host's name: Docker's id, or the name of its pod."""
_DCGM_FIELD = re.compile(r"DCGM_FI_\w+", re.IGNORECASE)
_SHORT_BLANKS = (range(0x7FFFFFF0, 0x80000000), range(2**47, 2**47 + 16))
"""Of 32-bit integers and of floats. Another exporter's count of bytes may really be one of these."""
_LONG_BLANKS = range(2**63 - 1024, 2**63 + 1)
_SMALL_UNITS, _NEVER_SMALL = {"C", "W", "%"}, 1e9
_DCGM_UNITS = {
    "_TEMP": "C",
    "_POWER_USAGE": "W",
    "_POWER_MGMT_LIMIT": "W",
    "_ENERGY_CONSUMPTION": "mJ",
    "_CLOCK": "MHz",
    "_UTIL": "%",
    "_FB_FREE": "MiB",
    "_FB_USED": "MiB",
    "_FB_TOTAL": "MiB",
    "_FB_RESERVED": "MiB",
}

_SIGNATURE_LINE = re.compile(
    r'^# TYPE \S+ (?:gauge|counter|untyped|summary|histogram)\b|^[A-Za-z_][\w:]*\{\w+="[^\n]*\} +[-+\dN]',
    re.MULTILINE,
)
_VALUE = re.compile(r" ([^\s\d]\S{0,20})(?: [\d.]{1,20})?\s?$")
_SECONDS_UNTIL_1973 = 1e8

_UNNAMED = "prometheus"
_SIGNATURE_KEY = re.compile(r'"(?:resultType|errorType)"\s*:|"result"\s*:\s*\[\s*\{\s*"metric"')


def series_of(feed: Feed, metric: str, labels: Mapping[str, str], unit: str | None = None) -> Result:
    """What all of a series' points share."""
    rest = {name: value for name, value in labels.items() if name != "__name__" and value}
    host, container = _take_host(rest)
    device = next((rest.pop(name) for name in _DEVICE_LABELS if name in rest), None)
    scraped = feed.host(re.sub(r":\d+$", "", rest.get("instance", "")))
    node = feed.host(host) or feed.supplied.node or scraped or container
    return Result(None, metric=metric, unit=unit or _dcgm_unit(metric), node=node, device=device, labels=rest)


def _take_host(labels: dict[str, str]) -> tuple[str | None, str | None]:
    """Removes and returns the host's name, and that of any container that was given as the host."""
    container = None
    for name in _HOST_LABELS:
        if name not in labels or (name == "node" and labels[name].isdigit()):  # that is a NUMA node
            continue
        if not _CONTAINER.fullmatch(host := labels.pop(name)):
            return host, container
        container = host
    return None, container


def point(series: Result, time: datetime | None, written: object, made_from: str = "") -> Result:
    """`made_from` is the query or the former name of a series that was renamed."""
    value = finite(written)
    if value is None or (value >= _NEVER_SMALL and _is_dcgm_blank(series, value, made_from)):
        return unreadable(series._replace(time=time), written)
    return series._replace(time=time, value=value)


def _dcgm_unit(metric: str) -> str | None:
    known = (unit for ending, unit in _DCGM_UNITS.items() if metric.endswith(ending))
    return next(known, None) if metric.startswith("DCGM_FI_") else None


def _is_dcgm_blank(series: Result, value: float, made_from: str) -> bool:
    """DCGM reports a field that it cannot read as a huge number, which a query may then sum or average."""
    fields = _DCGM_FIELD.findall(f"{series.metric} {made_from}")
    if not (fields or "modelName" in series.labels or (series.device or "").isdigit()):
        return int(value) in _LONG_BLANKS
    units = {_dcgm_unit(field.upper()) for field in fields} or {series.unit}
    if units <= _SMALL_UNITS and series.unit in (None, *_SMALL_UNITS):
        return True
    return value >= _LONG_BLANKS.start or any(int(value) in blanks for blanks in _SHORT_BLANKS)


def _read_exposition(feed: Feed) -> Items:
    for number, line in feed.lines():
        if line.strip() and not line.lstrip().startswith("#"):
            yield from feed.attempt(number, _samples, feed, line, number)


def _samples(feed: Feed, line: str, number: int) -> Iterator[Result]:
    from prometheus_client.parser import text_string_to_metric_families

    written = _VALUE.search(line)
    if written and stands_for_no_number(written[1]):
        line = f"{line[: written.start(1)]}NaN{line[written.end(1) :]}"
    try:
        # One line at a time, so that a bad line loses no other.
        samples = [sample for family in text_string_to_metric_families(line) for sample in family.samples]
    except (ValueError, IndexError):
        raise ValueError('This is not a sample such as name{label="x"} 1') from None
    for sample in samples:
        time = _time(float(sample.timestamp)) if sample.timestamp else None
        series = series_of(feed, sample.name, sample.labels)
        scrape = None if time else feed.content_id
        yield point(series._replace(job=scrape, origin=feed.origin(number)), time, sample.value)


def _time(seconds: float) -> datetime:
    """The parser has divided it by 1,000, but OpenMetrics writes seconds and not milliseconds."""
    return unix_time(round(seconds * 1000, 3) if seconds < _SECONDS_UNTIL_1973 else seconds)


EXPOSITION = Format(
    "Prometheus exporter text",
    lambda source: bool(_SIGNATURE_LINE.search(source.head)),
    _read_exposition,
    printed="report",
)


class _Data(ToolRecord):
    resultType: str
    result: list[Any] | None


class _Reply(ToolRecord):
    status: str
    data: Any = None
    errorType: str = "error"
    error: str = ""
    warnings: list[str] | None = None
    isPartial: bool = False
    """VictoriaMetrics says so when a store did not answer."""


class _Series(ToolRecord):
    metric: dict[str, str]
    value: tuple[float, str | None] | None = None
    values: list[tuple[float, str | None]] | None = None


def read_reply(feed: Feed, decoded: Any, metric: str | None, unit: str | None, query: str = "") -> Items:
    reply, data = _successful(feed.source, decoded)
    for warning in reply.warnings or (["The reply is partial"] if reply.isPartial else []):
        yield feed.remark("warning", "prometheus-warning", f"Prometheus warns: {warning}")
    rows = [{"metric": {}, "value": data.result}] if data.resultType in ("scalar", "string") else data.result
    unnamed = False
    for row in rows or ():
        items = feed.attempt(None, _points, feed, row, metric, unit, query)
        unnamed |= any(getattr(item, "metric", None) == _UNNAMED for item in items[:1])
        yield from items
    if unnamed:
        message = f'The query left its series with no name, so they are called "{_UNNAMED}"'
        yield feed.remark("warning", "unnamed-series", message, "Name them with --metric.")


def _successful(source: InputFile, decoded: Any) -> tuple[_Reply, _Data]:
    try:
        reply = _Reply.model_validate(decoded)
        if reply.status == "success":
            return reply, _Data.model_validate(reply.data)
    except ValidationError:
        raise source.error(
            "prometheus-error", "It is not the reply to a query", "Check the address."
        ) from None
    message = f"Prometheus answered {reply.errorType}: {reply.error[:300]}"
    raise source.error("prometheus-error", message, "Mend the query, and run it again.")


def _points(feed: Feed, row: Any, metric: str | None, unit: str | None, query: str) -> Iterator[Result]:
    written = _Series.model_validate(row)
    points = [written.value] if written.value else written.values
    if points is None:
        raise ValueError("A series holds no plain values. Query a quantile, sum or count of a histogram.")
    series = series_of(feed, metric or written.metric.get("__name__") or _UNNAMED, written.metric, unit)
    series = series._replace(origin=feed.origin(None))
    made_from = f"{written.metric.get('__name__', '')} {query}"
    for seconds, value in points:
        yield point(series, unix_time(seconds), value, made_from)


def _recognises(source: InputFile) -> bool:
    return source.head.lstrip().startswith("{") and bool(_SIGNATURE_KEY.search(source.head))


def _read_replies(feed: Feed) -> Items:
    return read_documents(feed, lambda feed, reply, _: read_reply(feed, reply, feed.supplied.metric, None))


REPLY = Format("Prometheus reply", _recognises, _read_replies)
