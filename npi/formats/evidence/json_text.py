"""JSON as tools write it: with NaN, several documents to a file, and plain text around them."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict

from npi.formats.evidence.feed import Feed, Item, Items
from npi.formats.evidence.values import run_id
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result

MAX_DOCUMENT_VALUES = 10_000_000
"""Counted before decoding, by commas and opening brackets."""

_OPENING = re.compile(r'^[ \t]*(?=\{\s*"|\[\s*\{|\{\s*\Z)', re.MULTILINE)
_ADJOINING = re.compile(r"(?=\{)")
_UNINDENTED_OPENING = re.compile(r"^\{", re.MULTILINE)
_NEXT_DOCUMENT = re.compile(r'[}\]]\s*[{\[]\s*["{]|\n\{')
_FIRST_ITEM, _NEXT_ITEM, _ARRAY_END = re.compile(r"\[\s*"), re.compile(r"\s*,\s*"), re.compile(r"\s*\]")
_ESCAPE = re.compile(r"\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w)|\\)", re.IGNORECASE)
_PLAIN = json.JSONDecoder()
_BROKEN = "The JSON is cut off or damaged"
_MAX_BROKEN_DOCUMENTS = 100  # finding each one's line scans the text before it


class ToolRecord(BaseModel):
    """The part of a tool's record that is read. Tools add keys between versions, so others are ignored."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)


def parse_json(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return parse_json_with(_PLAIN, text)


def parse_json_with(decoder: json.JSONDecoder, text: str) -> Any:
    try:
        return decoder.decode(_storable(text))
    except (ValueError, RecursionError):
        raise ValueError(_BROKEN) from None


def as_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("A JSON object was expected here")
    return value


def as_list(value: Any) -> list[Any]:
    """Tools write one item without its list, and none as null or as empty text."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def read_documents(
    feed: Feed,
    convert: Callable[[Feed, Any, int], Iterable[Item]],
    if_broken: Iterable[Item] = (),
    decoder: json.JSONDecoder = _PLAIN,
    by_item: bool = False,
) -> Items:
    """Converts each document, given with its line. `if_broken` is yielded for one that cannot be read.

    `by_item` takes each item of an array as a document, so that a long array is never held whole.
    """
    text = _storable(feed.source.text())
    position, line, broken, in_array = 0, 1, 0, False
    if not (opening := _OPENING.search(text)):
        remedy = "Remove what a launcher put before each line, or write one file for each node."
        raise feed.source.error("unreadable", "No line of it opens a JSON document", remedy)
    while opening:
        if by_item and (first := _FIRST_ITEM.match(text, opening.end())):
            opening, in_array = first, True
        line += text.count("\n", position, opening.end())
        position = opening.end()
        if not in_array:
            _check_size(feed, text, position, line)
        try:
            document, end = decoder.raw_decode(text, position)
            following = _NEXT_ITEM.match(text, end) if in_array else None
            if in_array and not following and not _ARRAY_END.match(text, end):
                raise json.JSONDecodeError(_BROKEN, text, end)
        except (ValueError, RecursionError) as error:
            items: Iterable[Item] = [feed.rejected(getattr(error, "lineno", line), ValueError(_BROKEN))]
            if (broken := broken + 1) > _MAX_BROKEN_DOCUMENTS:
                raise feed.source.error(
                    "unreadable", "Most of its JSON is damaged", "Collect it again."
                ) from None
            opening, in_array = _UNINDENTED_OPENING.search(text, position + 1), False
            opening = opening and _OPENING.search(text, opening.start())
        else:
            items = feed.attempt(line, convert, feed, document, line)
            in_array = following is not None
            opening = following or _ADJOINING.match(text, end) or _OPENING.search(text, end)
        yield from items
        if any(isinstance(item, Diagnostic) and item.severity == "error" for item in items):
            yield from if_broken


def _check_size(feed: Feed, text: str, start: int, line: int) -> None:
    """A decoded value takes many times the memory of its text."""
    if len(text) - start > MAX_DOCUMENT_VALUES:
        following = _NEXT_DOCUMENT.search(text, start + 1)
        end = following.start() if following else len(text)
        if sum(text.count(mark, start, end) for mark in ",[{") > MAX_DOCUMENT_VALUES:
            message = f"This JSON document holds over {MAX_DOCUMENT_VALUES:,} values"
            raise feed.source.error("too-large", message, "Ask the tool for a shorter period.", line)


def damaged_report(feed: Feed, check: str) -> Result:
    """An error result for a run whose report cannot be read, so that an older pass stops counting."""
    content = run_id([feed.source.text()])
    return Result(
        None, check, "error", job=content, message="The report is damaged", origin=feed.origin(None)
    )


def _storable(text: str) -> str:
    """Half of a surrogate pair cannot be encoded."""
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
