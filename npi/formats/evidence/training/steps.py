"""The line that each trainer prints for a step."""

import re
from dataclasses import dataclass, field

from npi.formats.evidence.values import finite

TORCHTITAN = re.compile(r"(?<!validate )\bstep: +(\d{1,12})(?:/\d+ = [\d.]+%)? +loss: ")
MEGATRON = re.compile(r"\biteration +(\d{1,12})/ *(\d{1,12}) \|")
NEMO = re.compile(r"Training epoch \d+, iteration \d+/\S+ \||\bEpoch \d+: .{0,400}\breduced_train_loss=")
"""NeMo 2 prints a line, and NeMo 1 a progress bar."""
_NEMO_CELL = re.compile(r"[|,] ([A-Za-z][\w /]{0,40})(?:: |=)([^\s|,\]]+)")
_TOKENS_PER_GPU = (
    "tokens per gpu per second (tgs)",
    "tokens per GPU (tokens/s/GPU)",
    "tokens/s/GPU inst/harmonic mean",
)
_OTHER_LOSS = re.compile(r"(?!.*(?:aux|balanc|\bz_))(?:.*[ _])?loss", re.IGNORECASE)
_TFLOPS_PER_GPU = ("throughput per GPU (TFLOP/s/GPU)", "compute per GPU (TFLOP/s/GPU)", "TFLOPs")


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    figures: dict[str, float]
    """By the name of the run's metric."""
    diverged: bool = False
    is_last: bool = False
    skipped: bool = field(default=False, repr=False)  # the repr identifies a run that has no dates
    """The optimiser took no step, as when fp16 overflows."""
    is_first: bool = field(default=False, repr=False)
    on_a_bar: bool = field(default=False, repr=False)


@dataclass
class Settings:
    """The settings that Megatron prints once, which are needed to work out throughput per GPU."""

    gpus: int | None = None
    sequence_length: int | None = None


def read_step(line: str, settings: Settings) -> Step | None:
    if found := TORCHTITAN.search(line):
        return _torchtitan(int(found[1]), line[found.start() :])
    if found := NEMO.search(line):
        return _nemo(line[found.start() :])
    if found := MEGATRON.search(line):
        return _megatron(int(found[1]), int(found[2]), line[found.end() :], settings)
    return None


def _torchtitan(number: int, text: str) -> Step:
    cells = {name: cell.replace(",", "").rstrip("%") for name, cell in re.findall(r"\b(\w+): +(\S+)", text)}
    # A line that ends in its throughput may have been cut inside the number.
    name = next((name for name in ("per_device_tps", "tps", "wps") if name in cells), "")
    if (speed := finite(cells.get(name))) is None or list(cells)[-1] == name:
        raise ValueError("The step's line has no whole throughput. Collect the log again.")
    figures = {
        "tokens_per_s_per_gpu": speed,
        "tflops_per_gpu": finite(cells.get("tflops")),
        "mfu": finite(cells.get("mfu")) if "%" in text.partition("mfu:")[2] else None,
        "loss": finite(cells.get("loss")),
    }
    return Step(number, _known(figures), diverged=figures["loss"] is None)


def _megatron(number: int, total: int, text: str, settings: Settings) -> Step:
    whole_cells = (cell.partition(":") for cell in text.split("|")[:-1])
    cells = {name.strip(): _first_number(value) for name, _, value in whole_cells}
    milliseconds = cells.get("elapsed time per iteration (ms)")
    seconds = milliseconds / 1000 if milliseconds else cells.get("elapsed time per iteration (s)")
    if not seconds or seconds < 0:
        raise ValueError("The iteration's line has no elapsed time. Collect the log again.")
    batch, length = cells.get("global batch size"), cells.get("actual seqlen") or settings.sequence_length
    tokens = batch * length / seconds / settings.gpus if batch and length and settings.gpus else None
    losses = [cells[name] for name in ("lm loss", "lm_loss") if name in cells]
    figures = {
        "tokens_per_s_per_gpu": tokens or next(filter(None, map(cells.get, _TOKENS_PER_GPU)), None),
        "tflops_per_gpu": next(filter(None, map(cells.get, _TFLOPS_PER_GPU)), None),
        "samples_per_s": cells.get("samples per second") or (batch and batch / seconds),
        "step_time": seconds,
        "loss": next(iter(losses), None),
    }
    # Megatron leaves out a loss that is not a number, and that of a skipped step.
    has_loss = bool(losses) or any(_OTHER_LOSS.fullmatch(name) for name in cells)
    skips = cells.get("number of skipped iterations")
    no_gradient = "grad norm" in cells and cells["grad norm"] is None
    silently = not skips and (no_gradient or (skips is not None and not has_loss))
    diverged = bool(cells.get("number of nan iterations")) or None in losses or silently
    return Step(number, _known(figures), diverged, number >= total, skipped=bool(skips) and not has_loss)


def _nemo(text: str) -> Step | None:
    cells = {name: finite(value) for name, value in _NEMO_CELL.findall(text)}
    number, on_a_bar = cells.get("global_step"), text.startswith("Epoch")
    if number is None or "reduced_train_loss" not in cells:
        if on_a_bar:  # the bar is drawn before it has figures
            return None
        raise ValueError("The step's line has no global step or no loss. Collect the log again.")
    seconds, batch = cells.get("train_step_timing in s"), cells.get("global_batch_size")
    figures = {
        "tokens_per_s_per_gpu": cells.get("tokens_per_sec_per_gpu"),
        "tflops_per_gpu": cells.get("TFLOPS_per_GPU"),
        "samples_per_s": batch / seconds if batch and seconds else None,
        "step_time": seconds,
        "loss": cells["reduced_train_loss"],
    }
    return Step(
        int(number), _known(figures), figures["loss"] is None, is_first=number == 0, on_a_bar=on_a_bar
    )


def _first_number(cell: str) -> float | None:
    """Some forks add the running average, as in `410.5/402.1` or `410.5 (avg 402.1)`."""
    return finite(re.split(r"[/(]", cell)[0])


def _known(figures: dict[str, float | None]) -> dict[str, float]:
    return {name: value for name, written in figures.items() if (value := finite(written)) is not None}
