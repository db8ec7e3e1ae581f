"""The logs of MLPerf Training."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isnan, nan
from statistics import median
from typing import Any

from pydantic import FiniteFloat, field_validator

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import ToolRecord, as_object, parse_json
from npi.formats.evidence.values import finite, gpu_count, unix_time
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import MLPERF_METRICS, MLPERF_RUN

_EVENT, _SYSTEM = ":::MLLOG", ":::SYSJSON"
_OF_INFERENCE = '"loadgen_version"'
_RANKS_START_WITHIN_MS = 60_000


class _Event(ToolRecord):
    time_ms: FiniteFloat
    key: str
    value: Any = None
    metadata: dict[str, Any] | None = None

    @field_validator("time_ms")
    @classmethod
    def _is_a_time(cls, milliseconds: float) -> float:
        unix_time(milliseconds / 1000)
        return milliseconds


@dataclass
class _Run:
    line: int
    last_ms: float
    settings: dict[str, str] = field(default_factory=dict)
    begun: bool = False
    start_ms: float | None = None
    stop_ms: float | None = None
    outcomes: set[str] = field(default_factory=set)
    accuracy: float | None = None
    names_throughput: bool = False
    throughputs: list[float] = field(default_factory=list)

    def is_over_at(self, event: _Event) -> bool:
        """Whether the event opens another run. Each rank logs the opening of this one."""
        late = self.start_ms is not None and event.time_ms - self.start_ms > _RANKS_START_WITHIN_MS
        repeated = event.key == "submission_benchmark" and "benchmark" in self.settings
        return (late or self.stop_ms is not None) and (repeated or event.key in ("init_start", "run_start"))

    def take(self, event: _Event) -> None:
        self.last_ms = event.time_ms
        self.begun |= event.key in ("init_start", "run_start", "run_stop")
        match event.key:
            case "submission_benchmark" | "global_batch_size":
                self.settings[event.key.removeprefix("submission_")] = str(event.value)
            case "run_start":
                self.start_ms = self.start_ms or event.time_ms
            case "run_stop":
                self.stop_ms = event.time_ms
                self.outcomes.add(str((event.metadata or {}).get("status", "with no status")).lower())
            case "eval_accuracy":
                self.accuracy = nan if finite(event.value) is None else finite(event.value)
            case "tracked_stats" | "throughput":
                written = event.value.get("throughput") if isinstance(event.value, dict) else event.value
                if (speed := finite(written)) is not None:
                    self.throughputs.append(speed)
                self.names_throughput |= written is not None


@dataclass
class _Log:
    feed: Feed
    runs: list[_Run] = field(default_factory=list)
    gpus: int | None = None

    def take(self, number: int, line: str) -> Items:
        if _SYSTEM in line:
            system = as_object(parse_json(line.partition(_SYSTEM)[2]))
            nodes, each = (
                finite(system.get(key)) or 0 for key in ("number_of_nodes", "accelerators_per_node")
            )
            self.gpus = gpu_count(nodes * each)
        # Ranks that share a file can write onto one line, and a progress bar can follow.
        for text in line.split(_EVENT)[1:]:
            event = _Event.model_validate(parse_json(text[: text.rfind("}") + 1]))
            if not self.runs or self.runs[-1].is_over_at(event):
                self.runs.append(_Run(number, event.time_ms))
            self.runs[-1].take(event)
        return iter(())


def _read(feed: Feed) -> Items:
    if _OF_INFERENCE in feed.source.head:
        message = "It is a log of MLPerf Inference, and only those of Training are read"
        raise feed.source.error("unknown-format", message, "Add its figures in npi's own format.")
    log = _Log(feed)
    for number, line in feed.lines():
        if ":::" in line:
            yield from feed.attempt(number, log.take, number, line)
    for run in [run for run in log.runs if run.begun] or log.runs:
        yield from _results(feed, run, log.gpus)


def _results(feed: Feed, run: _Run, gpus: int | None) -> Iterator[Result]:
    status, message = _outcome(run)
    shared = Result(
        unix_time((run.stop_ms or run.last_ms) / 1000),
        workload=feed.supplied.workload or run.settings.get("benchmark"),
        gpus=gpus,
        message=message,
        labels=run.settings,
        origin=feed.origin(run.line),
    )
    yield shared._replace(check=MLPERF_RUN, status=status)
    seconds = (run.stop_ms - run.start_ms) / 1000 if run.start_ms and run.stop_ms else None
    throughput = median(run.throughputs) if run.throughputs else nan if run.names_throughput else None
    measured = shared._replace(status=None if status == "pass" else status)
    figures = ((seconds, "s"), (run.accuracy, None), (throughput, None))
    for metric, (value, unit) in zip(MLPERF_METRICS, figures, strict=True):
        if value is not None and isnan(value):
            yield measured._replace(metric=metric, unit=unit, status=measured.status or "error")
        elif value is not None or measured.status:
            yield measured._replace(metric=metric, value=value, unit=unit)


def _outcome(run: _Run) -> tuple[Status, str | None]:
    if unsuccessful := sorted(run.outcomes - {"success"}):
        return "fail", f"The run stopped: {unsuccessful[0]}"
    if not run.stop_ms:
        return "error", "The log has no run_stop"
    if not run.start_ms or run.start_ms >= run.stop_ms:
        return "error", "The log has no run_start before its run_stop"
    return "pass", None


FORMAT = Format(
    "MLPerf log", lambda source: _EVENT in source.head, _read, buried=True, of_runs=True, printed="training"
)
