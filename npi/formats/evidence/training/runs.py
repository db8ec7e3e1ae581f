"""One training run, and the results that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median
from typing import NamedTuple

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.training.steps import Step
from npi.formats.evidence.values import run_id
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import INCONCLUSIVE

_THROUGHPUT = "tokens_per_s_per_gpu"
_UNITS = {
    _THROUGHPUT: "tokens/s",
    "tflops_per_gpu": "TFLOP/s",
    "mfu": "%",
    "samples_per_s": "samples/s",
    "step_time": "s",
    "loss": None,
}
_OF_EACH_STEP = {
    _THROUGHPUT: "step_tokens_per_s_per_gpu",
    "tflops_per_gpu": "step_tflops_per_gpu",
    "step_time": "step_duration",
    "loss": "step_loss",
}


class Logged(NamedTuple):
    step: Step
    line: int
    time: datetime | None


@dataclass
class Run:
    line: int = 1
    steps: list[Logged] = field(default_factory=list)
    started: bool = False
    """The log shows its start, so it is not just an excerpt."""
    ended: bool = False
    crash: str | None = None
    time: datetime | None = None
    gpus: int | None = None


def results_of(feed: Feed, run: Run) -> Iterator[Result]:
    status, message = _outcome(run)
    content = (
        None if run.time else run_id([*(repr(logged.step) for logged in run.steps[:2]), run.crash or ""])
    )
    shared = Result(run.time, job=content, gpus=run.gpus, origin=feed.origin(run.line))
    labels = {INCONCLUSIVE: "true"} if status == "warn" else {}
    yield shared._replace(check="training run", status=status, message=message, labels=labels)
    if status == "fail" or (status == "error" and run.started):
        shared = shared._replace(status=status, message=message)
    yield from _summary(run, shared)
    yield from _each_step(feed, run, shared)


def _outcome(run: Run) -> tuple[Status, str | None]:
    if run.steps and (last := run.steps[-1].step).diverged:
        return "fail", f"The loss is not a number at step {last.number}"
    if run.ended and run.steps:
        return ("warn", f"It failed after its last step: {run.crash}") if run.crash else ("pass", None)
    return ("fail", run.crash) if run.crash else ("error", "The log does not show the run's end")


def _summary(run: Run, shared: Result) -> Iterator[Result]:
    steady = run.steps[1:] or [logged for logged in run.steps if logged.step.number > 1]
    for metric, unit in _UNITS.items():
        values = [logged.step.figures[metric] for logged in steady if metric in logged.step.figures]
        if values:
            yield shared._replace(
                metric=metric, unit=unit, value=values[-1] if metric == "loss" else median(values)
            )
        elif shared.status:
            yield shared._replace(metric=metric, unit=unit)


def _each_step(feed: Feed, run: Run, shared: Result) -> Iterator[Result]:
    for index, (step, line, time) in enumerate(run.steps):
        at_step = shared._replace(
            time=time or run.time, message=f"Step {step.number}", origin=feed.origin(line)
        )
        for name, metric in _OF_EACH_STEP.items():
            if name in step.figures and (index or name != _THROUGHPUT):
                yield at_step._replace(metric=metric, unit=_UNITS[name], value=step.figures[name])
