"""The logs of torchtitan and Megatron, with any number of ranks and restarts."""

import math
import re
from dataclasses import dataclass, field

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.training.runs import Logged, Run, results_of
from npi.formats.evidence.training.steps import MEGATRON, TORCHTITAN, Settings, Step, read_step
from npi.formats.evidence.values import gpu_count, iso_time, plain_text
from npi.formats.input_file import InputFile

_START = re.compile(
    r"Starting job: |Training starts at step|using world size: \d+, data-parallel"
    r"|\[before the start of training"
)
_PREAMBLE = re.compile(r"\[titan\] |using world size: \d+, data-parallel")
_END = re.compile(r"Training completed|\[after training is done\]|\[exiting program (?:at |after \d)")
_CRASH = re.compile(
    r"Traceback \(most recent|CUDA error|out of memory|ChildFailedError|Segmentation fault|Watchdog caught"
    r"|nccl(?:System|Remote|Internal|UnhandledCuda)Error|\*\*\* (?:JOB|STEP) \S+ ON \S+ CANCELLED"
    r"|srun: error: |exits with return code|SignalException|exiting program after receiving|death signal"
    r"|HIP error|oom[_-]kill|exited on signal|Fatal Python error|KeyboardInterrupt|RuntimeError: "
)
_GPUS = re.compile(
    r"(?:using world size: |\sworld_size \.+ )(\d+)|device mesh with .{0,200}\[([\d, ]+)\]"
    r"|device mesh with parallelism: (.{0,200}?\btp=\d+)"
)
_SEQUENCE_LENGTH = re.compile(r"\sseq_length \.+ (\d{1,9})\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:[.,]\d+)?")
_MAX_CRASH_CHARACTERS = 300


@dataclass
class _Log:
    feed: Feed
    settings: Settings
    run: Run = field(default_factory=Run)

    def take(self, number: int, line: str) -> Items:
        step = read_step(line, self.settings)
        time = iso_time(stamp[0], self.feed.zone) if (stamp := _TIME.search(line, 0, 200)) else None
        started = step is None and _START.search(line) is not None
        if self.run.steps and (started or (step and self._goes_back(step))):
            yield from self.finish()
            self.run = Run(number)
        self.run.started |= started
        self.run.time = time or self.run.time
        if step is None:
            self._take_message(line)
        elif not self.run.steps or step.number > self.run.steps[-1].step.number:
            self.run.steps.append(Logged(step, number, time))
            self.run.crash, self.run.gpus = None, self.settings.gpus
            self.run.ended = step.is_last

    def finish(self) -> Items:
        yield from results_of(self.feed, self.run)
        if self.run.steps and "tokens_per_s_per_gpu" not in self.run.steps[-1].step.figures:
            message = "Tokens per second are left out: the log lacks the sequence length or the GPU count"
            yield self.feed.remark(
                "warning", "no-throughput", message, "Give the log from its start, or --gpus."
            )

    def _goes_back(self, step: Step) -> bool:
        """Other ranks repeat the last step, or lag by one. A restart goes further back."""
        return len(self.run.steps) > 1 and step.number < self.run.steps[-2].step.number

    def _take_message(self, line: str) -> None:
        if _END.search(line):
            self.run.ended = True
        elif crash := _CRASH.search(line):
            self.run.crash = self.run.crash or line[crash.start() :].strip()[:_MAX_CRASH_CHARACTERS]
        elif length := _SEQUENCE_LENGTH.search(line):
            self.settings.sequence_length = int(length[1])
        elif gpus := _GPUS.search(line):
            sizes = re.findall(r"\d+", gpus[1] or gpus[2] or gpus[3])
            self.settings.gpus = gpu_count(math.prod(map(float, sizes)))


def _read(feed: Feed) -> Items:
    log = _Log(feed, Settings(gpus=feed.supplied.gpus))
    for number, line in feed.lines():
        yield from feed.attempt(number, log.take, number, plain_text(line))
    yield from log.finish()


def _recognises(source: InputFile) -> bool:
    head = plain_text(source.head)
    return any(pattern.search(head) for pattern in (TORCHTITAN, MEGATRON, _PREAMBLE))


FORMAT = Format(
    "torchtitan or Megatron log", _recognises, _read, buried=True, of_runs=True, printed="training"
)
