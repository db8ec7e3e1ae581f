"""Encoding a batch's results as rows, with no lock held."""

import marshal
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import itemgetter
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, NamedTuple

import orjson

from npi.model.evidence.columns import EPOCH, TICK, ticks
from npi.model.evidence.results import PER_RESULT_LABELS, Result, Subject
from npi.store.database import StoreUnavailable
from npi.store.results.digests import place_of, series_id, sum_of
from npi.store.results.layout import STATUS_CODES, NewSeries, Row, digest

MAX_REMEMBERED = 200_000
_MAX_SPOOL_MEMORY = 4 * 2**20
_TIME = itemgetter(1)


@dataclass(frozen=True)
class Sending:
    """How a batch came."""

    program_id: str
    time: datetime
    by: str
    origin: str
    supplied: Mapping[str, Any] = field(default_factory=dict)
    """The options, by the name of a result's field. `time` serves the results that hold none."""
    from_source: bool = False
    """A source may fetch a result many times, and is still one sender of it."""
    is_new_build: Callable[[str | None, datetime], bool] | None = None
    """Whether the supplied build differs from that of a result which named this one and ran then."""


class Chunk(NamedTuple):
    series: list[NewSeries]
    rows: list[Row]
    total: int
    """The `sum_of` the rows."""
    undated: list[Result]
    """Their time and build depend on what the store holds, so they are encoded as they are written."""


class Spool:
    """One batch's rows, ready to insert. Past a few megabytes they wait in an unnamed temporary file."""

    def __init__(self, sending: Sending) -> None:
        self.sending = sending
        self.chunks = 0
        self.total = 0
        """The `sum_of` all that was sent."""
        self.subjects: set[str] = set()
        self.ahead: set[int] = set()
        """The stated times that are not before its arrival."""
        self._encoder = Encoder(sending, self.subjects)
        self._file = SpooledTemporaryFile(_MAX_SPOOL_MEMORY, buffering=0)  # noqa: SIM115

    def add(self, results: Sequence[Result]) -> None:
        undated = [each._replace(labels=dict(each.labels)) for each in results if not each.time]
        dated = [each for each in results if each.time] if undated else results
        series, rows = self._encoder.encode(dated)
        total = sum_of(rows)
        self.total += total
        self._note_ahead(rows)
        if undated:
            time = self.sending.supplied["time"]
            _, as_sent = Encoder(self.sending, set()).encode([each._replace(time=time) for each in undated])
            self.total += sum_of(as_sent)
            self._note_ahead(as_sent)
        # The rows hold only numbers and text, for which marshal is twice as fast.
        data = memoryview(pickle.dumps((marshal.dumps((list(map(tuple, series)), rows, total)), undated)))
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise StoreUnavailable(
                f"the disk of {gettempdir()} cannot be written: {error.strerror}"
            ) from None
        self.chunks += 1

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        for _ in range(self.chunks):
            plain, undated = pickle.load(self._file)
            series, rows, total = marshal.loads(plain)
            yield Chunk(list(map(NewSeries._make, series)), rows, total, undated)

    def close(self) -> None:
        self._file.close()

    def _note_ahead(self, rows: Sequence[Row]) -> None:
        self.ahead.update(filter(ticks(self.sending.time).__le__, map(_TIME, rows)))


class _Kind(NamedTuple):
    """What the series share that differ only in their node. There are few, and thousands of nodes."""

    subject: Subject
    key: str
    run: tuple[Any, ...]
    labels: str
    identifying: str | None
    series_ids: dict[str | None, int]
    """By node."""


class Encoder:
    """Turns results into rows, and notes their subjects."""

    def __init__(self, sending: Sending, subjects: set[str]) -> None:
        self._sending, self._subjects = sending, subjects
        self._kinds: dict[tuple[Any, ...], _Kind] = {}
        self._remembered = 0

    def encode(self, results: Sequence[Result]) -> tuple[list[NewSeries], list[Row]]:
        """The series that it has not met before, and the rows of the results."""
        if self._remembered > MAX_REMEMBERED:
            self._kinds, self._remembered = {}, 0
        kinds, new_series, rows = self._kinds, list[NewSeries](), list[Row]()
        encoded: dict[tuple[str | None, str | None], tuple[str, int]] = {}
        # This runs millions of times: it unpacks each tuple once, and calls little.
        for (
            time, check, status, metric, value, unit, node, device, job,
            workload, group, run_by, stack, gpus, build, message, labels, origin, names,
        ) in results:  # fmt: skip
            assert time is not None
            if value is not None:
                value = float(value)
            if not PER_RESULT_LABELS.isdisjoint(labels):
                own = {name: labels[name] for name in sorted(PER_RESULT_LABELS.intersection(labels))}
                labels = {name: text for name, text in labels.items() if name not in own}
                details, identity = _details({"job": job, "message": message} | own, value)
            elif value is not None:
                details, identity = _details({"job": job, "message": message}, value)
            elif known := encoded.get((job, message)):
                details, identity = known
            else:
                details, identity = encoded[job, message] = _details({"job": job, "message": message}, None)
            run = workload, group, run_by, stack, gpus, build
            traits = (check, metric, unit, device, run, names, *labels.items())
            if (kind := kinds.get(traits)) is None:
                kind = kinds[traits] = self._new_kind(check, metric, run, labels, names)
            if (series := kind.series_ids.get(node)) is None:
                new_series.append(new := self._new_series(kind, unit, node, device))
                series = kind.series_ids[node] = new.id
            ran = (time - EPOCH) // TICK
            rows.append((series, ran, STATUS_CODES[status], identity, value, details, origin))
        self._remembered += len(new_series)
        return new_series, rows

    def _new_kind(
        self,
        check: str | None,
        metric: str | None,
        run: tuple[Any, ...],
        labels: Mapping[str, str],
        identifying: tuple[str, ...] | None,
    ) -> _Kind:
        subject = Subject("check", check) if check else Subject("metric", metric or "")
        self._subjects.add(key := subject.key)
        written = orjson.dumps(dict(labels), option=orjson.OPT_SORT_KEYS).decode()
        names = None if identifying is None else orjson.dumps(sorted(labels.keys() & identifying)).decode()
        return _Kind(subject, key, run, written, names, {})

    def _new_series(self, kind: _Kind, unit: str | None, node: str | None, device: str | None) -> NewSeries:
        program_id, (subject, key, run, labels, names, _) = self._sending.program_id, kind
        shared = (unit, node, device, *run, labels)
        place, nodeless = place_of(program_id, key, unit, node, device, labels), None
        if node and node == self._sending.supplied.get("node"):
            nodeless = place_of(program_id, key, unit, None, device, labels)
        series = series_id(program_id, key, shared)
        return NewSeries._make((program_id, series, key, subject.name, *shared, names, place, nodeless))


def _details(details: dict[str, str | None], value: float | None) -> tuple[str, int]:
    """As they are stored, and their digest with the value."""
    encoded = orjson.dumps(details)
    return encoded.decode(), digest(encoded if value is None else b"%b%r" % (encoded, value))
