"""GCM's file, stdout, webhook and telemetry sinks."""

import re
from collections.abc import Iterable
from typing import Any

from npi.formats.evidence.feed import MALFORMED, Feed, Format, Items
from npi.formats.evidence.gcm.records import health_check, results_of
from npi.formats.evidence.json_text import as_object, parse_json, read_documents

_TYPED_KEY = r'"(?:int|double|normal|tags)":\s?\{'
_TYPED_LINE = re.compile(rf"^\{{ ?{_TYPED_KEY}", re.MULTILINE)
_SIGNATURE_KEY = r'"(?:health_check|derived_cluster|gpu_util|NODE_NAME|sacct)"\s?:'
_FLAT_LINE = re.compile(
    rf'^(?:[^\n{{]{{0,80}}\[)?\{{(?!.*"(?:check|metric)"\s?:).*?{_SIGNATURE_KEY}', re.MULTILINE
)
_PRETTY = re.compile(rf"\s*(?:\[\s*)?\{{[ \t]*\n(?:[^{{}}]*{_SIGNATURE_KEY}|\s*{_TYPED_KEY})")
_RECORDS = re.compile(r'\[?\{\s?"')


def _read_file(feed: Feed) -> Items:
    name = feed.source.name
    for number, line in feed.lines():
        try:
            typed = parse_json(line)
            # Nearly every record is a valid health check, and there are millions.
            yield health_check(typed["normal"] | typed["int"] | typed["double"], f"{name}:{number}")
        except MALFORMED:
            if line.strip():
                yield from feed.attempt(number, _read_line, feed, line, number)


def _read_stdout(feed: Feed) -> Items:
    for number, line in feed.lines():
        if start := _RECORDS.search(line, 0, 100):
            yield from feed.attempt(number, _read_line, feed, line[start.start() :], number)
        elif '"health_check"' in line or '_time":' in line or line.startswith("[{"):
            yield feed.rejected(number, ValueError("This is not a whole GCM record"))
        elif line.strip():
            feed.not_counted["lines of plain text"] += 1


def _read_line(feed: Feed, line: str, number: int) -> Items:
    return _read_records(feed, parse_json(line), number)


def _read_records(feed: Feed, parsed: Any, number: int) -> Items:
    records: Iterable[Any] = parsed if isinstance(parsed, list) else [parsed]
    for record in records:
        yield from feed.attempt(number, _read_record, feed, record, number)


def _read_record(feed: Feed, record: Any, number: int) -> Items:
    flat = as_object(record)
    if "normal" in flat or "int" in flat:
        flat = {key: value for part in flat.values() for key, value in as_object(part).items()}
    yield from results_of(feed, flat, feed.origin(number))


FILE = Format("GCM file sink", lambda source: bool(_TYPED_LINE.search(source.head)), _read_file, by_line=True)
STDOUT = Format(
    "GCM stdout or webhook sink",
    lambda source: bool(_FLAT_LINE.search(source.head)),
    _read_stdout,
    by_line=True,
    buried=True,
)
PRETTY = Format(
    "GCM indented JSON",
    lambda source: bool(_PRETTY.match(source.head)),
    lambda feed: read_documents(feed, _read_records),
)
