"""Health-check records of GPU Cluster Monitoring, from its file and stdout sinks."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import orjson

from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic
from npi.model.evidence import Result, Status

_STATUS: dict[int, Status] = {0: "pass", 1: "warn", 2: "fail"}


def recognises(source: Source) -> bool:
    return '"health_check"' in source.head


def read(source: Source) -> Iterator[Result | Diagnostic]:
    for number, line in source.lines():
        if not line.startswith(("{", "[{")):
            continue
        try:
            parsed = orjson.loads(line)
            records = (
                parsed if isinstance(parsed, list) else [parsed["int"] | parsed["double"] | parsed["normal"]]
            )
            yield from [_result(record, f"{source.name}:{number}") for record in records]
        except (ValueError, KeyError, TypeError):
            yield Diagnostic("bad-line", "This is not a whole GCM record", "", source.name, number)


def _result(record: dict[str, Any], origin: str) -> Result:
    message = record.get("_msg") or ""
    switched_off = message.rstrip().endswith("is disabled by killswitch.")
    return Result(
        time=datetime.fromtimestamp(record["end_time"], UTC),
        check=record["health_check"],
        status="skipped" if switched_off else _STATUS.get(record["result"], "error"),
        node=record["node"],
        message=message,
        origin=origin,
    )
