"""The product's own evidence format."""

from collections.abc import Iterator
from datetime import datetime

import orjson

from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic
from npi.model.evidence import Result


def recognises(source: Source) -> bool:
    return '"time"' in source.head and ('"check"' in source.head or '"metric"' in source.head)


def read(source: Source) -> Iterator[Result | Diagnostic]:
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
            record["time"] = datetime.fromisoformat(record["time"])
            yield Result(**record, origin=f"{source.name}:{number}")
        except (ValueError, KeyError, TypeError) as error:
            yield Diagnostic("bad-line", f"This is not a result: {error}", "", source.name, number)
