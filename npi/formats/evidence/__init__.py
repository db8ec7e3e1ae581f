"""Reads results from a file, an OTLP request or a Prometheus reply. `catalogue` picks a reader by content."""

from collections.abc import Callable
from dataclasses import fields
from datetime import UTC, tzinfo
from typing import Any

from npi.formats.evidence import otlp, prometheus
from npi.formats.evidence.catalogue import FORMATS, faults_of_readers, format_of, unread_formats
from npi.formats.evidence.feed import Feed, Format, Items, Match, Supplied
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result

__all__ = ["FORMATS", "Format", "Supplied", "format_of", "read_otlp", "read_prometheus", "read_results"]

_FILLED = tuple(field.name for field in fields(Supplied) if field.name not in ("time", "metric"))


def read_results(
    source: InputFile,
    supplied: Supplied | None = None,
    zone: tzinfo = UTC,
    form: Format | None = None,
    first_line: int = 1,
    on_match: Callable[[Match], None] | None = None,
) -> Items:
    """Streams the results, and an error for each record that is wrong.

    `zone` is for times that name none. `supplied.time` only helps a reader to complete partial times: a
    result with no time of its own keeps `time=None`, since the store must know it by its content.
    `form` and `first_line` are for lines that were appended to a file whose format is known.
    """
    feed = Feed(source, supplied or Supplied(), zone, first_line, on_match)
    read = form or format_of(source)
    yield from faults_of_readers(read)
    if not read.binary:
        yield from source.encoding_notes()
    for other in unread_formats(source, read):
        message = f"It holds the output of two tools. Read: {read.name}. Left out: {other.name}"
        yield feed.remark("warning", "other-format", message, "Give each tool a file of its own.")
    items = _completed(feed, read.read(feed))
    for item in items:
        yield item
        if isinstance(item, Result):  # one result is enough to rule out the warning below
            yield from items
            return
    if form is None:
        yield feed.remark("warning", "no-results", "It holds no results", "Check the query or the options.")


def read_otlp(
    body: bytes, signal: otlp.Signal, as_json: bool, zone: tzinfo = UTC, origin: str = "otlp"
) -> Items:
    """Raises `InputError` if the request, already unpacked, cannot be decoded."""
    feed = Feed(InputFile.of_bytes(origin, b""), zone=zone)
    return _completed(feed, otlp.read_request(feed, body, signal, as_json))


def read_prometheus(
    reply: Any,
    supplied: Supplied | None = None,
    origin: str = "prometheus",
    unit: str | None = None,
    query: str = "",
) -> Items:
    """Raises `InputError` if the decoded reply is an error, or is not a reply."""
    feed = Feed(InputFile.of_bytes(origin, b""), supplied or Supplied())
    return _completed(feed, prometheus.read_reply(feed, reply, feed.supplied.metric, unit, query))


def _completed(feed: Feed, items: Items) -> Items:
    given = {name: value for name in _FILLED if (value := getattr(feed.supplied, name))}
    yield from _filled(items, given) if given else items
    yield from feed.remarks_on_not_counted()


def _filled(items: Items, given: dict[str, Any]) -> Items:
    places = [(Result._fields.index(name), value) for name, value in given.items()]
    for item in items:
        if isinstance(item, Diagnostic):
            yield item
            continue
        cells = list(item)  # quicker than `_replace`, and there may be millions
        for place, value in places:
            if cells[place] is None:
                cells[place] = value
        yield Result._make(cells)
