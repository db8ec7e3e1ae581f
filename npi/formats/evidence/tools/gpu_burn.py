"""gpu-burn. It prints OK for any GPU that gave no wrong answer, and so also for one that gave none."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.printed import (
    Line,
    Run,
    Signature,
    linear_pattern,
    printed_time,
    run_format,
    spoiled,
)
from npi.model.evidence.results import Result, Status

_CHECK = "gpu-burn"
_SPEED, _HEAT, _SECONDS = "gpu_burn_gflops", "gpu_burn_temperature", "gpu_burn_seconds"
_SIGNATURE = Signature(r"% +proc'd: -?\d|Burning for \d+ sec|Couldn't init a GPU test|Tested \d+ GPUs:")
_OPENING = re.compile(r"Using compare file|Burning for \d+ sec|GPU \d+: .*\(UUID|Initialized device \d")
_PROGRESS = linear_pattern(r"(\d{1,3}\.\d)% +proc'd: (.*?) errors: (.*?) temps: ?(.*)")
_FAILURE = re.compile(
    r"(Couldn't init|Failure during compute|No clients are alive|No CUDA devices|read\[\d+\] error"
    r"|terminate called).*"
)
_STOPPING = "Killing processes"
_VERDICT = re.compile(r"GPU (\d{1,4}): (OK|FAULTY)\b")
_STALLED_AFTER = 4
"""A GPU has hung if it finished no batch in the run's second half, while another finished this many."""


@dataclass
class _Gpu:
    done: int = 0
    late_batches: int = 0
    gflops: float = 0
    hottest: float | None = None
    fault: str | None = None


class _Burn(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._gpus: list[_Gpu] = []
        self._verdicts: dict[int, str] = {}
        self._initialized: set[str] = set()
        self._percent = 0.0
        self._tested = self._seconds = 0
        self._failure = self._damage = self._date = ""
        self._stopping = False

    def is_followed_by(self, line: Line) -> bool:
        if progress := _PROGRESS.search(line.text):
            return bool(self._tested) or float(progress[1]) < self._percent
        if not (opens := _OPENING.search(line.text)):
            return False
        # Into a file or a pipe, each child prints its buffer as it is killed, with what its parent had there.
        may_repeat = (self._stopping or _STOPPING in line.text) and not opens[0].startswith("GPU")
        is_late = (may_repeat or opens[0].startswith("Initialized")) and not self._tested
        return not is_late and bool(self._gpus or self._tested or self._failure)

    def add(self, line: Line) -> bool:
        text = line.text
        self._stopping |= _STOPPING in text
        if failure := _FAILURE.search(text):
            self._failure = self._failure or failure[0]
        if progress := _PROGRESS.search(text):
            self._advance(line.number, *progress.groups())
        elif found := re.search(r"Burning for (\d{1,9}) sec", text):
            self._seconds = int(found[1])
        elif found := re.search(r"Initialized device (\d+)", text):
            self._initialized.add(found[1])
        elif found := re.search(r"Summary at: +(.+)", text):
            self._date = found[1]
        elif found := re.search(r"Tested (\d{1,4}) GPUs:", text):
            self._tested = int(found[1])
        elif not (self._tested and _VERDICT.search(text)):
            return bool(failure or _OPENING.search(text))
        if self._tested:
            self._verdicts |= {int(number): word for number, word in _VERDICT.findall(text)}
        return True

    def _advance(self, number: int, percent: str, work: str, errors: str, heat: str) -> None:
        done = re.findall(r"(-?\d{1,12}) \((-?\d{1,12}|inf|-?nan) Gflop/s\)", work)
        wrong = re.findall(r"(-?\d+) *(\((?:DIED|WARNING)!\))?", re.sub(r"(?<=[ )])- ", " ", errors))
        self._gpus = self._gpus or [_Gpu() for _ in done]
        if not done or not len(done) == len(wrong) == len(self._gpus):
            self._damage = self._damage or f"Line {number} is damaged"
            return
        is_late, self._percent = self._percent >= 50, float(percent)
        for gpu, (count, gflops), (bad, mark) in zip(self._gpus, done, wrong, strict=True):
            gpu.late_batches += is_late and int(count) != gpu.done
            gpu.done, gpu.gflops = int(count), float(gflops) if gflops.isdigit() else 0
            # The tool sets its count of errors back to 0 at each summary.
            if "DIED" in mark or gpu.done < 0:
                gpu.fault = "It died during the run"
            elif mark or bad != "0":
                gpu.fault = gpu.fault or f"It gave wrong answers ({bad[:20]})"
        for gpu, degrees in zip(self._gpus, re.findall(r"(?:(\d{1,3}) C|--)", heat), strict=False):
            gpu.hottest = max(gpu.hottest or 0, float(degrees)) if degrees else gpu.hottest

    def results(self, shared: Result) -> Iterator[Result]:
        shared = shared._replace(time=self._time() or shared.time)
        gpus = self._gpus or [_Gpu() for _ in range(self._tested)]
        faults = [self._fault(number, gpu) for number, gpu in enumerate(gpus)]
        status, message = self._outcome(any(faults))
        results = []
        for number, (gpu, fault) in enumerate(zip(gpus, faults, strict=True)):
            # With `-i 3` the summary still says GPU 0.
            device = min(self._initialized) if len(gpus) == len(self._initialized) == 1 else str(number)
            own = shared._replace(device=device)
            check = own._replace(check=_CHECK, status="fail" if fault else "pass", message=fault)
            figures = (
                (_SPEED, gpu.gflops, "GFLOP/s"),
                (_HEAT, gpu.hottest, "C"),
                (_SECONDS, self._seconds, "s"),
            )
            metrics = [own._replace(metric=name, value=float(n), unit=unit) for name, n, unit in figures if n]
            if not gpu.gflops:
                metrics.append(own._replace(metric=_SPEED, unit="GFLOP/s", status="error"))
            results += [check, *(spoiled(metrics, "fail", fault) if fault else metrics)]
        results = results or [shared._replace(check=_CHECK), shared._replace(metric=_SPEED)]
        return spoiled(results, status, message) if status else iter(results)

    def _time(self) -> datetime | None:
        with suppress(ValueError):  # `date` may print it in any language
            return printed_time(self._date, self.feed.zone)
        return None

    def _fault(self, number: int, gpu: _Gpu) -> str | None:
        if gpu.fault or self._verdicts.get(number) == "FAULTY":
            return gpu.fault or "It is FAULTY"
        if not (self._tested and self._gpus):
            return None
        if not gpu.done:
            return f"It did no work. {self._failure}".strip()
        if not gpu.late_batches and max(each.late_batches for each in self._gpus) >= _STALLED_AFTER:
            return "It did no work in the second half of the run"
        return None

    def _outcome(self, blames_a_gpu: bool) -> tuple[Status | None, str | None]:
        """What is wrong with the run as a whole."""
        if self._failure and not blames_a_gpu:
            return "fail", self._failure
        if not self._tested or set(self._verdicts) != set(range(self._tested)):
            return "error", "The run has no verdict for every GPU: it was cut off"
        if not self._gpus:
            return "error", "The run shows no progress, so its OK says nothing"
        if self._damage or len(self._gpus) != self._tested:
            return "error", self._damage or "The progress lines and the verdicts name different GPUs"
        return None, None


FORMAT = run_format("gpu-burn", _SIGNATURE, _Burn, printed="gpu-burn")
