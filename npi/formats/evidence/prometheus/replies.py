"""Replies to instant and range queries."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import ToolRecord, read_documents
from npi.formats.evidence.prometheus.series import point, series_of
from npi.formats.evidence.values import unix_time
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result

_UNNAMED = "prometheus"
_SIGNATURE_KEY = re.compile(r'"(?:resultType|errorType)"\s*:|"result"\s*:\s*\[\s*\{\s*"metric"')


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
    value: tuple[float, str] | None = None
    values: list[tuple[float, str]] | None = None


def read_reply(feed: Feed, decoded: Any, metric: str | None, unit: str | None) -> Items:
    reply, data = _successful(feed.source, decoded)
    for warning in reply.warnings or (["The reply is partial"] if reply.isPartial else []):
        yield feed.remark("warning", "prometheus-warning", f"Prometheus warns: {warning}")
    rows = [{"metric": {}, "value": data.result}] if data.resultType in ("scalar", "string") else data.result
    unnamed = False
    for row in rows or ():
        items = feed.attempt(None, _points, feed, row, metric, unit)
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


def _points(feed: Feed, row: Any, metric: str | None, unit: str | None) -> Iterator[Result]:
    written = _Series.model_validate(row)
    points = [written.value] if written.value else written.values
    if points is None:
        raise ValueError("A series holds no plain values. Query a quantile, sum or count of a histogram.")
    series = series_of(feed, metric or written.metric.get("__name__") or _UNNAMED, written.metric, unit)
    series = series._replace(origin=feed.origin(None))
    for seconds, value in points:
        yield point(series, unix_time(seconds), value)


def _recognises(source: InputFile) -> bool:
    return source.head.lstrip().startswith("{") and bool(_SIGNATURE_KEY.search(source.head))


def _read(feed: Feed) -> Items:
    return read_documents(feed, lambda feed, reply, _: read_reply(feed, reply, feed.supplied.metric, None))


FORMAT = Format("Prometheus reply", _recognises, _read)
