"""Hugging Face's Trainer: what it prints, and its `trainer_state.json` and `train_results.json`."""

import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import as_list, as_object
from npi.formats.evidence.printed import MAX_LINE, Signature, read_reports
from npi.formats.evidence.training.log import STALLED_STEPS, TIME, crash_in
from npi.formats.evidence.values import finite, iso_time, plain_text, run_id
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import INCONCLUSIVE

_CHECK = "training run"
_UNITS = {"tokens_per_s_per_gpu": "tokens/s", "samples_per_s": "samples/s", "step_time": "s", "loss": None}
_TEXT = Signature(
    r"\{'loss': .*'learning_rate': |\{'train_runtime': |\* train metrics \*|trainer.*\* Running training \*"
)
_JSON = Signature(r'"log_history"\s*:\s*\[|"train_samples_per_second"\s*:')
_RECORD = re.compile(r"\{'[^{}]*\}")
_CELL = re.compile(r"'([\w/]{1,60})': '?([^\s,'}]*)")
_ROW = re.compile(r"\b(train_\w{1,40}|epoch) += +(\S+)\s*\n")
_EVAL_LOSS = re.compile(r"eval_(\w+_)?loss")  # with several data sets, each has its name in it
_RESUMED = re.compile(r"(Continuing|Resuming) training from")
_NOT_A_NUMBER = re.compile(r"-?(nan|inf|infinity)|none", re.IGNORECASE)
_SMALL_LOSS = 0.01

Record = Mapping[str, float | None]


@dataclass
class _Run:
    last_steps: deque[Record] = field(default_factory=lambda: deque(maxlen=STALLED_STEPS))
    last_nonzero_loss: float | None = None
    eval_loss: float | None = 1
    summary: Record = field(default_factory=dict)
    ended: bool = False
    resumed: bool = False
    crash: str | None = None
    damage: str | None = None

    def add(self, record: Record) -> None:
        # A step has `train_runtime` too, if it counts tokens.
        if "loss" in record:
            self.last_steps.append(record)
            self.last_nonzero_loss = record["loss"] or self.last_nonzero_loss
            self.crash = self.damage = None
        elif "train_samples_per_second" in record or "train_loss" in record:
            self.summary, self.ended = record, True
        elif name := next(filter(_EVAL_LOSS.fullmatch, record), None):
            self.eval_loss = record[name]

    def divergence(self) -> str | None:
        """The Trainer leaves a loss of NaN out of its mean, so a run that has diverged prints 0."""
        last = self.last_steps[-1] if self.last_steps else {}
        losses = last.get("loss", 1), self.summary.get("train_loss", 1), self.eval_loss
        if None in losses:
            return "The loss is not a number"
        no_gradient = [each.get("grad_norm", 1) is None for each in self.last_steps]
        if no_gradient and no_gradient[-1] and (all(no_gradient) or last["loss"] == 0):
            return "The gradient is not a number"
        fell_to_zero = last.get("loss") == 0 and (self.last_nonzero_loss or 1) > _SMALL_LOSS
        if "grad_norm" not in last and (fell_to_zero or self.summary.get("train_loss") == 0):
            return "The loss is 0, which is how the Trainer prints NaN"
        return None

    def outcome(self) -> tuple[Status, str | None]:
        if diverged := self.divergence():
            return "fail", diverged
        if not self.ended:
            return ("fail", self.crash) if self.crash else ("error", "It does not show the run's end")
        if self.damage or None in (
            self.summary.get(f"train_{n}_per_second", 0) for n in ("samples", "steps")
        ):
            return "error", self.damage or "The speed in its summary is not a number"
        return ("warn", f"It failed after its last step: {self.crash}") if self.crash else ("pass", None)

    def figures(self, gpus: int | None) -> dict[str, float | None]:
        summary = {} if self.resumed else self.summary  # its speeds count the steps before the checkpoint
        seconds, steps = summary.get("train_runtime"), summary.get("train_steps_per_second")
        tokens = summary.get("num_input_tokens_seen") or summary.get("num_tokens")
        # `train_tokens_per_second` is of one GPU, unless the run counts the tokens of all.
        speed = None if tokens else summary.get("train_tokens_per_second")
        return {
            "tokens_per_s_per_gpu": tokens / seconds / gpus if tokens and seconds and gpus else speed,
            "samples_per_s": summary.get("train_samples_per_second"),
            "step_time": 1 / steps if steps and steps >= 0.01 else None,  # it is rounded to three places
            "loss": self.last_steps[-1]["loss"] if self.last_steps else self.summary.get("train_loss"),
        }

    def results(self, feed: Feed, shared: Result) -> Items:
        status, message = self.outcome()
        shared = shared._replace(gpus=feed.supplied.gpus)
        labels = {INCONCLUSIVE: "true"} if status == "warn" else {}
        yield shared._replace(check=_CHECK, status=status, message=message, labels=labels)
        figures = self.figures(feed.supplied.gpus)
        for metric, unit in _UNITS.items():
            result = shared._replace(metric=metric, unit=unit, value=finite(figures[metric]))
            if status in ("fail", "error"):
                yield result._replace(status=status, message=message)
            elif result.value is not None:
                yield result
        if status in ("pass", "warn") and figures["tokens_per_s_per_gpu"] is None:
            cause = "the run was resumed" if self.resumed else "it lacks the count of tokens or of GPUs"
            remedy = "Run from the start with include_num_input_tokens_seen, and give --gpus."
            yield feed.remark("warning", "no-throughput", f"Tokens per second are left out: {cause}", remedy)


class _Log:
    """Not split by task: each node prints the start, but often only the first prints steps."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._begin(1)

    def _begin(self, line: int) -> None:
        self._run, self._line = _Run(), line
        self._time: datetime | None = None
        self._table: dict[str, float | None] | None = None

    def take(self, number: int, line: str) -> Items:
        record = self._record(number, line)
        begins = "* Running training *" in line and bool(self._run.last_steps or self._run.ended)
        if begins or self._is_of_next_run(record):
            yield from self.results()
            self._begin(number)
        if not self._run.ended:
            self._run.add(record)
            self._run.resumed |= bool(_RESUMED.search(line))
            with suppress(ValueError):
                stamp = TIME.search(line, 0, 200)
                self._time = iso_time(stamp[0], self._feed.zone) if stamp else self._time
        self._run.crash = self._run.crash or crash_in(line)

    def _record(self, number: int, line: str) -> Record:
        if "* train metrics *" in line:
            self._table = {}
        elif self._table is not None and (row := _ROW.search(line)):
            self._table[row[1]] = _seconds(row[2]) if row[1] == "train_runtime" else finite(row[2])
            if row[1] == "train_steps_per_second":
                table, self._table = self._table, None
                return table
        elif found := _RECORD.search(line):
            cells = dict(_CELL.findall(found[0]))
            if finite(loss := cells.get("loss", "0")) is not None or _NOT_A_NUMBER.fullmatch(loss):
                return {name: finite(text) for name, text in cells.items()}
            self._run.damage = f"Line {number} is damaged"
        elif "{'loss': " in line and not self._run.ended:
            self._run.damage = f"Line {number} is damaged"
        return {}

    def _is_of_next_run(self, record: Record) -> bool:
        """Other nodes repeat the last step and the summary, or lag by a step."""
        run, epoch = self._run, record.get("epoch") or 0
        epochs = [each.get("epoch") or 0 for each in run.last_steps]
        if "loss" in record:
            return epochs[-1:] != [epoch] if run.ended else len(epochs) > 1 and epoch < epochs[-2]
        seconds, before = record.get("train_runtime"), run.summary.get("train_runtime")
        return bool(seconds and before and abs(seconds - before) > 0.05 * before + 0.01)

    def results(self) -> Items:
        run = self._run
        content = None if self._time else run_id(map(repr, (*run.last_steps, run.summary, run.crash)))
        return run.results(self._feed, Result(self._time, job=content, origin=self._feed.origin(self._line)))


def _seconds(clock: str) -> float | None:
    found = re.fullmatch(r"(\d{1,6}):(\d\d):(\d\d(?:\.\d+)?)", clock)
    return 3600 * int(found[1]) + 60 * int(found[2]) + float(found[3]) if found else None


def _read_text(feed: Feed) -> Items:
    log = _Log(feed)
    for number, line in feed.lines():
        yield from log.take(number, plain_text(line[:MAX_LINE]))
    yield from log.results()


def _state(feed: Feed, document: Any, shared: Result) -> Items:
    state, run = as_object(document), _Run()
    for record in as_list(state["log_history"]) if "log_history" in state else [state]:
        run.add({name: finite(value) for name, value in as_object(record).items()})
    # A checkpoint is saved before the summary.
    done, planned = finite(state.get("global_step")), finite(state.get("max_steps"))
    run.ended |= bool(run.last_steps and done and planned and done >= planned)
    return run.results(feed, shared)


JSON = Format(
    "Hugging Face Trainer JSON", _JSON, lambda feed: read_reports(feed, _CHECK, _state), of_reports=True
)
TEXT = Format("Hugging Face Trainer log", _TEXT, _read_text, buried=True, of_runs=True, printed="training")
