"""The own format as JSON: an object on each line, or an array or indented objects."""

import json
import re
from decimal import Decimal
from typing import Any

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import as_object, parse_json_with, read_documents
from npi.formats.evidence.own.rows import Rows, holds_results
from npi.formats.input_file import InputFile

_KEY = re.compile(r'"([^"\\\n]{1,40})"\s*:')
_NAMING_KEY = re.compile(r'"(?:check|metric|test)(?:[ _]name)?"\s*:\s*"', re.IGNORECASE)
_TIME_KEY = re.compile(r'"time"\s*:', re.IGNORECASE)
_SPREAD_OUT = re.compile(r"\s*(?:\[\s*\{|\{[ \t]*\n)")
_EXACT = json.JSONDecoder(parse_float=Decimal)  # version 1.10 is not 1.1
_MAX_LINES_TRIED = 50


def _is_row(text: str) -> bool:
    return bool(_NAMING_KEY.search(text) and (_TIME_KEY.search(text) or holds_results(_KEY.findall(text))))


def _has_lines(source: InputFile) -> bool:
    lines = (line.strip() for line in source.head.split("\n", _MAX_LINES_TRIED)[:_MAX_LINES_TRIED])
    return not _SPREAD_OUT.match(source.head) and any(
        line.startswith("{") and _is_row(line) for line in lines
    )


def _is_document(source: InputFile) -> bool:
    return bool(_SPREAD_OUT.match(source.head)) and _is_row("}".join(source.head.split("}", 3)[:3]))


def _read_lines(feed: Feed) -> Items:
    rows = Rows(feed)
    for number, line in feed.lines():
        if (text := line.strip()) and not text.startswith(("#", "//")):
            yield from feed.attempt(number, _read_line, rows, text.removesuffix(","), number)
    yield from rows.remarks()


def _read_line(rows: Rows, text: str, number: int) -> Items:
    return _read_row(rows, parse_json_with(_EXACT, text), number)


def _read_row(rows: Rows, row: Any, number: int) -> Items:
    yield from rows.results(as_object(row), rows.feed.origin(number))


def _read_document(feed: Feed) -> Items:
    rows = Rows(feed)
    yield from read_documents(
        feed, lambda _, row, line: _read_row(rows, row, line), decoder=_EXACT, by_item=True
    )
    yield from rows.remarks()


LINES = Format("npi JSON Lines", _has_lines, _read_lines, by_line=True)
DOCUMENT = Format("npi JSON", _is_document, _read_document)
