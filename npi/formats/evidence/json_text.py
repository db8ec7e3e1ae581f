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

_OPENING = re.compile(r'^[ \t]*(?=\{\s*"|\[\s*\{|\{\s*\Z)', re.MULTILINE)
_ADJOINING = re.compile(r"(?=\{)")
_UNINDENTED_OPENING = re.compile(r"^\{", re.MULTILINE)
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
) -> Items:
    """Converts each document, given with its line. `if_broken` is yielded for one that cannot be read."""
    text = _storable(feed.source.text())
    position, line, broken = 0, 1, 0
    if not (opening := _OPENING.search(text)):
        remedy = "Remove what a launcher put before each line, or write one file for each node."
        raise feed.source.error("unreadable", "No line of it opens a JSON document", remedy)
    while opening:
        line += text.count("\n", position, opening.end())
        position = opening.end()
        try:
            document, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            items: Iterable[Item] = [feed.rejected(getattr(error, "lineno", line), ValueError(_BROKEN))]
            if (broken := broken + 1) > _MAX_BROKEN_DOCUMENTS:
                raise feed.source.error(
                    "unreadable", "Most of its JSON is damaged", "Collect it again."
                ) from None
            opening = _UNINDENTED_OPENING.search(text, position + 1)
            opening = opening and _OPENING.search(text, opening.start())
        else:
            items = feed.attempt(line, convert, feed, document, line)
            opening = _ADJOINING.match(text, end) or _OPENING.search(text, end)
        yield from items
        if any(isinstance(item, Diagnostic) and item.severity == "error" for item in items):
            yield from if_broken


def damaged_report(feed: Feed, check: str) -> Result:
    """An error result for a run whose report cannot be read, so that an older pass stops counting."""
    content = run_id([feed.source.text()])
    return Result(
        None, check, "error", job=content, message="The report is damaged", origin=feed.origin(None)
    )


def _storable(text: str) -> str:
    """Half of a surrogate pair cannot be encoded."""
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
