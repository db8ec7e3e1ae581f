"""Turns what a reader file matched in one run into results. A run that matched only in part is an error."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from npi.formats.evidence.feed import Feed, Items, Match
from npi.formats.evidence.own.cells import status_of
from npi.formats.evidence.printed import keep, printed_time, spoiled
from npi.formats.evidence.reader_files.schema import FIELDS, PLACEHOLDER, Entry, Reader
from npi.formats.evidence.values import finite, overall
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SERIAL

_MAX_QUOTED = 200
_CARRIED = ("device", "unit", "node", "serial", "time")
"""An entry that gives no result sets these for the results that follow it."""


class Findings:
    """What the entries of one reader found in one run."""

    def __init__(self, feed: Feed, reader: Reader) -> None:
        self._feed, self._reader = feed, reader
        self._matched: set[int] = set()
        self._carried: dict[str, Any] = {}
        self._devices: set[str] = set()
        self._parts: list[Result] = []
        self._verdicts: list[tuple[Status, str]] = []
        self._gap: tuple[int | None, str] | None = None

    def __bool__(self) -> bool:
        return bool(self._parts or self._verdicts)

    def add(
        self, index: int, line: int, text: str, own: Mapping[str, str], lookup: Callable[[str], str | None]
    ) -> None:
        """`own` is what the entry captured, and `lookup` fills its placeholders."""
        entry = self._reader.results[index]
        self._matched.add(index)
        try:
            fields = _fields(entry, own, lookup)
            labels = {name: _filled(template, lookup) for name, template in entry.labels.items()}
            self.trace(line, f"entry {index + 1}", text, fields | labels)
            self._take(entry, fields, labels, line, text)
        except ValueError as error:
            self.gap(line, f"Entry {index + 1} of the reader matches only in part: {error}")

    def trace(self, line: int, by: str, text: str, fields: Mapping[str, str] | None = None) -> None:
        if self._feed.on_match:
            self._feed.on_match(Match(line, by, text.strip()[:_MAX_QUOTED], fields or {}))

    def gap(self, line: int | None, cause: str) -> None:
        self._gap = self._gap or (line, cause[: 2 * _MAX_QUOTED])

    def _take(
        self, entry: Entry, fields: dict[str, Any], labels: dict[str, str], line: int, text: str
    ) -> None:
        if "time" in fields:
            fields["time"] = printed_time(fields["time"], self._feed.zone)
        status = _status(entry, fields)
        if "check" not in fields and "metric" not in fields:
            self._carried |= {name: fields[name] for name in _CARRIED if name in fields}
            self._devices |= {fields["device"]} if "device" in fields else set()
            if status:
                keep(self._feed, self._verdicts, (status, fields.get("message") or text.strip()))
            return
        fields = self._carried | fields
        value = finite(fields.get("value"))
        if "metric" in fields and value is None:
            self.gap(line, f'The value of {fields["metric"]} is "{fields.get("value", "")}", not a number')
        if "check" in fields and not status:
            raise ValueError("it has no status")
        said = text.strip() if status not in (None, "pass") else None
        result = Result(
            fields.get("time"),
            fields.get("check"),
            None if "metric" in fields and status == "pass" else status,
            fields.get("metric"),
            value,
            fields.get("unit") if value is not None else None,
            self._feed.host(fields.get("node")),
            fields.get("device"),
            message=fields.get("message", said),
            labels=labels | ({SERIAL: fields["serial"]} if "serial" in fields else {}),
            origin=self._feed.origin(line),
            identifying=tuple(labels) or None,
        )
        keep(self._feed, self._parts, result)

    def results(self, shared: Result) -> Items:
        entries, carried = self._reader.results, self._carried
        missing = [at for at, entry in enumerate(entries) if entry.is_required and at not in self._matched]
        for at in missing:
            self.gap(
                None, f"Nothing matches entry {at + 1} of the reader: {entries[at].match or entries[at].path}"
            )
        shared = shared._replace(
            time=carried.get("time")
            or max((each.time for each in self._parts if each.time), default=shared.time),
            node=self._feed.host(carried.get("node")) or _one_node(self._parts) or shared.node,
            # A run of one port is no news of the node's other ports.
            device=carried.get("device") if len(self._devices) == 1 else None,
            labels={SERIAL: carried["serial"]} if "serial" in carried else {},
        )
        status, message = self._outcome()
        if self._gap and status == "error":
            remedy = "If the output is whole, see what was matched with `npi evidence parse`."
            yield Diagnostic("partial", self._gap[1], remedy, self._feed.source.name, self._gap[0], "warning")
        check = self._reader.check or self._reader.id
        nodes = dict.fromkeys(each.node or shared.node for each in self._parts) or [shared.node]
        yield from (shared._replace(check=check, status=status, message=message, node=node) for node in nodes)
        parts = [_completed(each, shared) for each in self._parts]
        parts += [each for at in missing for each in _stand_in(entries[at], shared)]
        whole = self._gap or any(said in ("fail", "error") for said, _ in self._verdicts)
        for part in parts:
            spoilt = status in ("fail", "error") and (whole or part.metric)
            yield from spoiled([part], status, message) if spoilt else [part]

    def _outcome(self) -> tuple[Status, str | None]:
        said: list[tuple[Status, str | None]] = [("error", self._gap[1])] if self._gap else []
        said += [*self._verdicts, *((each.status or "pass", each.message) for each in self._parts)]
        if not said:
            return "error", "The run has no check, metric or status"
        status = overall(status for status, _ in said)
        return status, None if status == "pass" else next(text for each, text in said if each == status)


def _fields(entry: Entry, own: Mapping[str, str], lookup: Callable[[str], str | None]) -> dict[str, Any]:
    fields = {name: text.strip() for name, text in own.items() if name in FIELDS}
    fields |= {name: _filled(template, lookup) for name in FIELDS if (template := getattr(entry, name))}
    needed = ("check", "metric", "status")
    if empty := next((name for name in needed if fields.get(name) == ""), None):
        raise ValueError(f"its {empty} is empty")
    return {name: fields[name] for name in FIELDS if fields.get(name)}


def _filled(template: str, lookup: Callable[[str], str | None]) -> str:
    def text(name: str) -> str:
        if (found := lookup(name)) is None:
            raise ValueError(f'it has no "{name}"')
        return found

    return PLACEHOLDER.sub(lambda found: text(found[1]), template).strip()


def _status(entry: Entry, fields: Mapping[str, str]) -> Status | None:
    if "status" not in fields:
        if entry.passing or "status" in entry.groups:
            raise ValueError("it has no status")
        return None
    if entry.passing:
        return "pass" if fields["status"].casefold() in map(str.casefold, entry.passing) else "fail"
    return status_of(fields["status"])


def _one_node(parts: list[Result]) -> str | None:
    nodes = {each.node for each in parts if each.node}
    return nodes.pop() if len(nodes) == 1 else None


def _completed(part: Result, shared: Result) -> Result:
    labels = {**shared.labels, **part.labels}
    return part._replace(
        time=part.time or shared.time, node=part.node or shared.node, job=shared.job, labels=labels
    )


def _stand_in(entry: Entry, shared: Result) -> Iterator[Result]:
    """For a result that is missing, so that an older one stops counting."""
    if (name := entry.check or entry.metric) and not PLACEHOLDER.search(name):
        labels = {key: text for key, text in entry.labels.items() if not PLACEHOLDER.search(text)}
        yield shared._replace(
            check=entry.check,
            metric=entry.metric,
            labels={**shared.labels, **labels},
            identifying=tuple(labels) or None,
        )
