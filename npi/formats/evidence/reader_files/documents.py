"""Applies a reader file's paths to JSON documents."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from npi.formats.evidence.feed import Feed, Items
from npi.formats.evidence.printed import read_reports
from npi.formats.evidence.reader_files.findings import Findings
from npi.formats.evidence.reader_files.schema import Entry, Reader
from npi.model.evidence.results import Result

_ANY_KEY = re.compile(r"\*|<(\w+)>")


class _Place(NamedTuple):
    keys: tuple[str, ...]
    values: tuple[Any, ...]
    """From the document down to the value."""
    named: dict[str, str]
    is_whole: bool = True


def read(reader: Reader, feed: Feed) -> Items:
    return read_reports(feed, reader.check or reader.id, partial(_run, reader))


def _run(reader: Reader, feed: Feed, document: Any, shared: Result) -> Items:
    findings, line = Findings(feed, reader), int((shared.origin or "").rpartition(":")[2])
    for index, entry in enumerate(reader.results):
        for place in _places(_steps(entry.path or ""), _Place((), (document,), {})):
            where = ".".join(place.keys) or "."
            if entry.optional and place.values[-1] == "N/A":
                continue
            if place.is_whole:
                shown = where if (text := _text(place.values[-1])) is None else f"{where}: {text}"
                findings.add(index, line, shown, _own(entry, place), partial(_lookup, place))
            elif entry.is_required:
                findings.gap(line, f"Entry {index + 1} of the reader finds nothing at {where}")
    return findings.results(shared)


def _steps(path: str) -> list[str]:
    """`gpus[*].temp` and `$.gpus.*.temp` are `gpus.*.temp`."""
    dotted = re.sub(r"\[(\*|\d+|<\w+>)\]", r".\1", path.removeprefix("$"))
    return [step.replace("\\.", ".") for step in re.split(r"(?<!\\)\.", dotted) if step]


def _children(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(at): item for at, item in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _places(steps: Sequence[str], place: _Place) -> Iterator[_Place]:
    """Also each place where the path breaks off, so that an item that lacks a key is not passed over."""
    if not steps:
        yield place
        return
    children, any_key = _children(place.values[-1]), _ANY_KEY.fullmatch(steps[0])
    keys = list(children) if any_key else [steps[0]] if steps[0] in children else []
    if not keys:
        yield place._replace(keys=(*place.keys, steps[0]), is_whole=False)
    for key in keys:
        named = place.named | {any_key[1]: key} if any_key and any_key[1] else place.named
        yield from _places(steps[1:], _Place((*place.keys, key), (*place.values, children[key]), named))


def _text(value: Any) -> str | None:
    if isinstance(value, dict | list):
        return None
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _own(entry: Entry, place: _Place) -> dict[str, str]:
    """A path that ends at a number or a word gives the value or the status."""
    text = _text(place.values[-1])
    name = "value" if entry.metric or "metric" in place.named else "status"
    takes_it = name == "value" or entry.check or entry.passing or "check" in place.named
    return place.named | ({name: text} if takes_it and text is not None else {})


def _lookup(place: _Place, name: str) -> str | None:
    """A name from the path, or a path from the nearest object. Each leading `../` goes one object out."""
    if name in place.named:
        return place.named[name]
    *outwards, path = name.split("../")
    objects = [value for value in reversed(place.values) if isinstance(value, dict)]
    holder = objects[len(outwards)] if len(outwards) < len(objects) else {}
    found = next(_places(_steps(path), _Place((), (holder,), {})))
    return _text(found.values[-1]) if found.is_whole else None
