"""The text that dcgm-exporter, or any other exporter, serves at /metrics."""

import re
from collections.abc import Iterator
from datetime import datetime

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.prometheus.series import point, series_of
from npi.formats.evidence.values import unix_time
from npi.model.evidence.results import Result

_SIGNATURE_LINE = re.compile(
    r'^# TYPE \S+ (?:gauge|counter|untyped|summary|histogram)\b|^[A-Za-z_][\w:]*\{\w+="[^\n]*\} +[-+\dN]',
    re.MULTILINE,
)
_SECONDS_UNTIL_1973 = 1e8


def _read(feed: Feed) -> Items:
    for number, line in feed.lines():
        if line.strip() and not line.lstrip().startswith("#"):
            yield from feed.attempt(number, _samples, feed, line, number)


def _samples(feed: Feed, line: str, number: int) -> Iterator[Result]:
    from prometheus_client.parser import text_string_to_metric_families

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


FORMAT = Format(
    "Prometheus exporter text",
    lambda source: bool(_SIGNATURE_LINE.search(source.head)),
    _read,
    printed="report",
)
