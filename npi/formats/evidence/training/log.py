"""A training log, with any number of ranks and restarts."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from statistics import median
from typing import NamedTuple

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.training import steps
from npi.formats.evidence.training.steps import Settings, Step, read_step
from npi.formats.evidence.values import gpu_count, iso_time, plain_text, run_id
from npi.formats.input_file import InputFile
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

_START = re.compile(
    r"Starting job: |Training starts at step|using world size: \d+, data-parallel"
    r"|\[before the start of training|All distributed processes registered"
)
_PREAMBLE = re.compile(r"\[titan\] |using world size: \d+, data-parallel")
_END = re.compile(
    r"Training completed|\[after training is done\]|\[exiting program (?:at |after \d)"
    r"|Trainer\.fit` stopped|did not improve in the last \d+ records"
)
_WARNING = re.compile(r"(?<!\w)W\d{4} \d\d:\d\d:\d\d|\[NeMo W ")
"""PyTorch warns with whole tracebacks, as when it cannot compile and runs eagerly."""
_CRASH = re.compile(
    r"Traceback \(most recent|CUDA error|out of memory|ChildFailedError|Segmentation fault|Watchdog caught"
    r"|nccl(?:System|Remote|Internal|UnhandledCuda)Error|\*\*\* (?:JOB|STEP) \S+ ON \S+ CANCELLED"
    r"|srun: error: |exits with return code|SignalException|exiting program after receiving|death signal"
    r"|HIP error|oom[_-]kill|exited on signal|Fatal Python error|KeyboardInterrupt|RuntimeError: "
)
_GPUS = re.compile(
    r"(?:using world size: |registered\. Starting with |\sworld_size \.+ )(\d+)"
    r"|device mesh with .{0,200}\[([\d, ]+)\]"
    r"|device mesh with parallelism: (.{0,200}?\btp=\d+)"
)
_SEQUENCE_LENGTH = re.compile(r"\sseq_length \.+ (\d{1,9})\b")
TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:[.,]\d+)?")
_MAX_CRASH_CHARACTERS = 300
STALLED_STEPS = 3
"""A sound run in fp16 skips a step now and then, but not this many in a row at its end."""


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
    last_is_damaged: bool = False
    """The last step's line could not be read, so the run may have diverged."""
    crash: str | None = None
    time: datetime | None = None
    gpus: int | None = None

    @property
    def stalled(self) -> bool:
        return bool(self.steps) and all(logged.step.skipped for logged in self.steps[-STALLED_STEPS:])


def crash_in(line: str) -> str | None:
    if (crash := _CRASH.search(line)) and ("signal" in crash[0].lower() or not _WARNING.search(line)):
        return line[crash.start() :].strip()[:_MAX_CRASH_CHARACTERS]
    return None


def results_of(feed: Feed, run: Run) -> Iterator[Result]:
    status, message = _outcome(run)
    content = (
        None if run.time else run_id([*(repr(logged.step) for logged in run.steps[:2]), run.crash or ""])
    )
    shared = Result(run.time, job=content, gpus=run.gpus, origin=feed.origin(run.line))
    labels = {INCONCLUSIVE: "true"} if status == "warn" else {}
    yield shared._replace(check="training run", status=status, message=message, labels=labels)
    if status == "fail" or (status == "error" and (run.started or run.stalled)):
        shared = shared._replace(status=status, message=message)
    yield from _summary(run, shared)
    yield from _each_step(feed, run, shared)


def _outcome(run: Run) -> tuple[Status, str | None]:
    if run.steps and (last := run.steps[-1].step).diverged:
        return "fail", f"The loss is not a number at step {last.number}"
    if run.ended and run.last_is_damaged:
        return "error", "The line of its last step is damaged"
    if run.ended and run.stalled:
        return "fail", "Its last steps were all skipped, so it was not training"
    if run.ended and run.steps:
        return ("warn", f"It failed after its last step: {run.crash}") if run.crash else ("pass", None)
    if run.crash:
        return "fail", run.crash
    return "error", "The log shows no step" if run.ended else "The log does not show the run's end"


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


@dataclass
class _Log:
    feed: Feed
    settings: Settings
    no_throughput: tuple[str, str]
    """Why a run may have no tokens per second, and what to do."""
    run: Run = field(default_factory=Run)

    def take(self, number: int, line: str) -> Items:
        try:
            step = read_step(line, self.settings)
        except ValueError:
            self.run.last_is_damaged = True
            raise
        time = iso_time(stamp[0], self.feed.zone) if (stamp := TIME.search(line, 0, 200)) else None
        started = step is None and _START.search(line) is not None
        if self.run.steps and (started or (step and self._goes_back(step))):
            yield from self.finish()
            self.run = Run(number)
        self.run.started |= started or bool(step and step.is_first)
        self.run.time = time or self.run.time
        if step and self._is_new(step):
            self.run.steps.append(Logged(step, number, time))
            self.run.crash, self.run.gpus = None, self.settings.gpus
            self.run.ended, self.run.last_is_damaged = step.is_last, False
        if step is None or step.on_a_bar:  # a bar ends in no line break, so a message may follow on its line
            self._take_message(line)

    def finish(self) -> Items:
        yield from results_of(self.feed, self.run)
        if self.run.steps and "tokens_per_s_per_gpu" not in self.run.steps[-1].step.figures:
            cause, remedy = self.no_throughput
            yield self.feed.remark(
                "warning", "no-throughput", f"Tokens per second are left out: {cause}", remedy
            )

    def _is_new(self, step: Step) -> bool:
        """A bar rounds its step to three digits, so several steps may have one number."""
        last = self.run.steps[-1].step if self.run.steps else None
        if last is None or step.number > last.number:
            return True
        return step.on_a_bar and step.number == last.number and step != last

    def _goes_back(self, step: Step) -> bool:
        """Other ranks repeat the last step, or lag by one. A restart goes further back."""
        return len(self.run.steps) > 1 and step.number < self.run.steps[-2].step.number

    def _take_message(self, line: str) -> None:
        if _END.search(line):
            self.run.ended = True
        elif crash := crash_in(line):
            self.run.crash = self.run.crash or crash
        elif length := _SEQUENCE_LENGTH.search(line):
            self.settings.sequence_length = int(length[1])
        elif gpus := _GPUS.search(line):
            sizes = re.findall(r"\d+", gpus[1] or gpus[2] or gpus[3])
            self.settings.gpus = gpu_count(math.prod(map(float, sizes)))


def _read(cause: str, remedy: str, feed: Feed) -> Items:
    log = _Log(feed, Settings(gpus=feed.supplied.gpus), (cause, remedy))
    for number, line in feed.lines():
        yield from feed.attempt(number, log.take, number, plain_text(line))
    yield from log.finish()


def _recognises(source: InputFile) -> bool:
    head = plain_text(source.head)
    return any(pattern.search(head) for pattern in (steps.TORCHTITAN, steps.MEGATRON, _PREAMBLE))


def _recognises_nemo(source: InputFile) -> bool:
    head = plain_text(source.head)
    return bool(steps.NEMO.search(head)) or ("[NeMo I " in head and "Experiments will be logged at" in head)


_read_nemo = partial(_read, "NeMo did not print them", "Give its TimingCallback log_tokens_per_sec=True.")
_read_others = partial(
    _read, "the log lacks the sequence length or the GPU count", "Give the log from its start, or --gpus."
)
NEMO = Format("NeMo log", _recognises_nemo, _read_nemo, buried=True, of_runs=True, printed="training")
FORMAT = Format(
    "torchtitan or Megatron log", _recognises, _read_others, buried=True, of_runs=True, printed="training"
)
