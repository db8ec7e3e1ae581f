"""A row's results. Its unknown columns become labels that only describe."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from npi.formats.evidence.feed import Feed, Items
from npi.formats.evidence.json_text import as_object
from npi.formats.evidence.own import cells
from npi.formats.evidence.values import unreadable
from npi.formats.tabular.numbers import Numbers
from npi.model.dates import Dates
from npi.model.diagnostics import Diagnostic, suggest
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SERIAL

_FIELDS = (*(name for name in Result._fields if name != "identifying"), SERIAL)
_STRAY_REMEDY = (
    "A rule can filter by it. If it tells two tests apart, as a port does, give it under `labels`."
)
_TEXT_FIELDS = ("device", "job", "workload", "group", "run_by", "stack", "message")
_PARSED_FIELDS: dict[str, Callable[[object], Any]] = {
    "node": cells.nodes_of,
    "gpus": cells.gpus_of,
    "build": cells.build_of,
}
_OTHER_NAMES = {
    "timestamp": "time",
    "date": "time",
    "datetime": "time",
    "date_time": "time",
    "test": "check",
    "test_name": "check",
    "check_name": "check",
    "metric_name": "metric",
    "result": "status",
    "outcome": "status",
    "units": "unit",
    "host": "node",
    "hostname": "node",
    "host_name": "node",
    "node_name": "node",
    "nodes": "node",
    "server": "node",
    **dict.fromkeys(("serial_number", "serial_no", "s_n", "sn", "unit_serial"), SERIAL),
    "gpu": "device",
    "gpu_id": "device",
    "job_id": "job",
    "runby": "run_by",
}
_MAX_NAMED_COLUMNS = 20


@lru_cache(maxsize=256)
def fields_of(names: tuple[str, ...]) -> tuple[str | None, ...]:
    """The field that each name stands for. An alias is used only if the field's own name is absent."""
    plain = [re.sub(r"[\W_]+", "_", name.casefold()).strip("_") for name in names]
    found = [name if name in _FIELDS else None for name in plain]
    for place, name in enumerate(plain):
        if name in _OTHER_NAMES and _OTHER_NAMES[name] not in found:
            found[place] = _OTHER_NAMES[name]
    return tuple(found)


def holds_results(names: Iterable[str]) -> bool:
    known = set(fields_of(tuple(names)))
    return {"check", "status"} <= known or {"metric", "value"} <= known or {"metric", "status"} <= known


@dataclass
class Rows:
    """The rows of one file."""

    feed: Feed
    dates: Dates = field(default_factory=lambda: Dates(()))
    numbers: Numbers = field(default_factory=lambda: Numbers(()))
    unknown: dict[str, None] = field(default_factory=dict)
    gives_origin: bool = False

    def results(self, written: Mapping[str, Any], origin: str) -> Items:
        row, strays = self._sorted_out(written)
        stated = _labels(row.get("labels", {}))
        labels = strays | stated
        self.gives_origin |= "origin" in row
        if not ("check" in row or "metric" in row):
            raise ValueError("The row names nothing. Give a check and its status, or a metric and its value.")
        shared = self._shared(row)._replace(
            labels=labels, origin=origin, identifying=tuple(stated) if labels else None
        )
        if "check" in row:
            status: Status | None = cells.status_of(row["status"])
            check = shared._replace(check=cells.text_of(row["check"], "check"), status=status)
            if "metric" in row or cells.is_placeholder(row.get("value")):
                yield check
            else:
                yield from self._with_figure(row, check)
        if "metric" in row:
            status = cells.status_of(row["status"]) if "status" in row else None
            if status in (None, "pass") and "value" not in fields_of(tuple(written)):
                raise ValueError("The metric has no value. Add one, or set status to error.")
            metric = cells.text_of(row["metric"], "metric")
            yield from self._with_figure(row, shared._replace(metric=metric, status=status))

    def remarks(self) -> Iterator[Diagnostic]:
        for name in list(self.unknown)[:_MAX_NAMED_COLUMNS]:
            remedy = suggest(name, _FIELDS, _STRAY_REMEDY)
            yield self.feed.remark("warning", "unknown-column", f'"{name}" is kept only as a label', remedy)
        if self.gives_origin:
            message = '"origin" is left out: a result\'s origin is its file and line'
            yield self.feed.remark("warning", "unknown-column", message, "Rename it, to keep it as a label.")

    def _with_figure(self, row: Mapping[str, Any], named: Result) -> Items:
        unit = cells.text_of(row["unit"], "unit") if "unit" in row else None
        status = None if named.metric and named.status == "pass" else named.status
        value, unit = cells.value_of(row["value"], unit, self.numbers) if "value" in row else (None, unit)
        if value is not None or (status and "value" not in row):
            yield named._replace(status=status, value=value, unit=unit)
            return
        error = unreadable(named, row.get("value", "empty"))
        status = status if status in ("fail", "skipped") else "error"
        yield error._replace(status=status, unit=unit, message=named.message or error.message)
        message = f"{error.message}, so it does not pass"
        yield Diagnostic("not-finite", message, "", named.origin, severity="warning")

    def _sorted_out(self, written: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        row, labels = dict[str, Any](), dict[str, str]()
        for known, (name, value) in zip(fields_of(tuple(written)), written.items(), strict=True):
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if known in row:
                raise ValueError(f'The row gives "{known}" twice. Remove one.')
            if known:
                row[known] = value
            else:
                labels[name], self.unknown[name] = str(value).strip(), None
        if SERIAL in row:
            labels[SERIAL] = cells.text_of(row[SERIAL], SERIAL)
        return row, labels

    def _shared(self, row: Mapping[str, Any]) -> Result:
        if "time" not in row and self.feed.supplied.time is None:
            raise ValueError("The row has no time. Add one, or give --time.")
        fields: dict[str, Any] = {
            name: cells.text_of(row[name], name) for name in _TEXT_FIELDS if name in row
        }
        time = cells.time_of(row["time"], self.dates, self.feed.zone) if "time" in row else None
        fields |= {name: parse(row[name]) or None for name, parse in _PARSED_FIELDS.items() if name in row}
        return Result(time, **fields)


def _labels(written: object) -> dict[str, str]:
    if not isinstance(written, str):
        return {name: cells.text_of(value, "A label") for name, value in as_object(written).items()}
    pairs = [part.partition("=") for part in re.split("[,;]", written)]
    if not all(sign for _, sign, _ in pairs):
        raise ValueError(f'"{written}" is not a list of labels. Write it like rack=r1,level=3.')
    return {name.strip(): value.strip() for name, _, value in pairs}
