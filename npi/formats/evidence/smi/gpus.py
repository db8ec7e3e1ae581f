"""One GPU's readings under names that all the tools share, and what they say about its health."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from npi.formats.evidence.printed import spoiled
from npi.formats.evidence.values import finite, overall
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import GPU_HEALTH, GPU_IDENTITY, GPU_PRESENT

_METRICS = {
    "temperature": "C",
    "memory_temperature": "C",
    "power": "W",
    "utilization": "%",
    "sm_clock": "MHz",
    "pcie_width": None,
    "pcie_replays": None,
    "ecc_corrected": None,
    "ecc_uncorrected": None,
    "remapped_rows": None,
}
_FLAGS: dict[str, tuple[Status, str]] = {
    "remap_failed": ("fail", "row remapping failed"),
    "remap_pending": ("fail", "a row remapping is pending"),
    "retirement_pending": ("fail", "a page retirement is pending"),
    "repair_pending": ("fail", "a repair is pending"),
    "unrepairable": ("fail", "its memory is past repair"),
    "reset_required": ("fail", "it needs a reset"),
    "hardware_slowdown": ("fail", "its hardware is slowing its clock"),
    "thermal_slowdown": ("warn", "it is slowed by heat"),
}
_CLEAR, _SET = ("no", "not active", "none", "0"), re.compile(r"yes|active|1|.*(reset|reboot|drain).*")
_ABSENT = re.compile(r"|n/a|not supported|.*deprecated|not found|insufficient permissions|no data")
_LOST = re.compile(r"gpu is lost|gpu requires reset|err!|gpu access blocked")
_NUMBER = re.compile(r"(-?[\d.]{1,20}) ?(?:x|%|°?c|w|mhz)?")


@dataclass
class Gpu:
    device: str | None
    readings: dict[str, list[str]] = field(default_factory=dict)
    """A name has several where the tool splits it, as it does the errors of SRAM and DRAM."""

    def add(self, name: str | None, text: str) -> None:
        value = text.strip().strip("[]")
        if _LOST.fullmatch(value.casefold()):
            self.readings["lost"] = [value]
        elif name:
            self.readings.setdefault(name, []).append(value)

    def said(self, name: str) -> list[str]:
        values = (each.casefold() for each in self.readings.get(name, ()))
        return [each for each in values if not _ABSENT.fullmatch(each)]

    def number(self, name: str) -> float | None:
        """Raises `ValueError` for a reading that is no number."""
        numbers = [
            finite(found[1]) if (found := _NUMBER.fullmatch(each)) else None for each in self.said(name)
        ]
        if None in numbers:
            raise ValueError(f'its {name.replace("_", " ")} is "{self.said(name)[numbers.index(None)][:40]}"')
        is_count = name.startswith(("ecc", "remapped"))
        return (float(sum(filter(None, numbers))) if is_count else numbers[0]) if numbers else None

    @property
    def identity(self) -> dict[str, str]:
        return {
            name: self.readings[name][0] for name in GPU_IDENTITY if name in self.readings and self.said(name)
        }


@dataclass
class Report:
    """One look at a node's GPUs."""

    gpus: list[Gpu] = field(default_factory=list)
    time: datetime | None = None
    trouble: tuple[Status, str] | None = None
    """With the report as a whole."""
    attached: int | None = None


def report_results(report: Report, shared: Result, checked: Sequence[str]) -> Iterator[Result]:
    """A GPU passes only if the report covers all that is `checked`: a query for its power shows no health."""
    shared = shared._replace(time=report.time or shared.time)
    results = [each for gpu in report.gpus for each in gpu_results(gpu, shared, checked)]
    if report.gpus:
        results.append(shared._replace(metric="gpu_count", value=float(report.attached or len(report.gpus))))
    trouble = report.trouble or (None if report.gpus else ("error", "It lists no GPU"))
    is_short = report.attached and len(report.gpus) < report.attached
    if is_short and not trouble:
        trouble = (
            "error",
            f"It holds {len(report.gpus)} of {report.attached} GPUs. It was cut off, or run with -i",
        )
    if trouble:
        yield shared._replace(check=GPU_HEALTH, status=trouble[0], message=trouble[1])
    is_one_chosen = is_short and len(report.gpus) == 1 and not report.trouble
    yield from spoiled(results, "error", trouble[1]) if trouble and not is_one_chosen else results


def gpu_results(gpu: Gpu, shared: Result, checked: Sequence[str]) -> Iterator[Result]:
    own, faults, numbers = shared._replace(device=gpu.device), list(_flagged(gpu)), {}
    for name in (*_METRICS, "max_pcie_width", "ecc_deferred"):
        try:
            numbers[name] = gpu.number(name) if name in gpu.readings else None
        except ValueError as error:
            faults.append(("error", str(error)))
            if name in _METRICS:
                yield own._replace(
                    metric=f"gpu_{name}", status="error", message=f"The value is unreadable: {error}"
                )
    faults += _counted(numbers)
    if faults or all(name in gpu.readings for name in checked):
        status = overall(["pass", *(status for status, _ in faults)])
        message = "; ".join(dict.fromkeys(text for _, text in faults))
        yield own._replace(check=GPU_HEALTH, status=status, message=message or None)
    if (identity := gpu.identity).keys() - {"gpu_model", "uuid"}:
        yield own._replace(
            check=GPU_PRESENT, status="fail" if "lost" in gpu.readings else "pass", labels=identity
        )
    for name, unit in _METRICS.items():
        if "lost" in gpu.readings and name in ("temperature", "power"):
            yield own._replace(metric=f"gpu_{name}", unit=unit, status="error", message="The GPU is lost")
        elif (value := numbers.get(name)) is not None:
            yield own._replace(metric=f"gpu_{name}", value=value, unit=unit)


def _flagged(gpu: Gpu) -> Iterable[tuple[Status, str]]:
    for text in gpu.readings.get("lost", ()):
        yield "fail", f'it reads "{text}"'
    for name in (each for each in _FLAGS if each in gpu.readings):
        for text in gpu.said(name):
            if text not in _CLEAR:
                unknown = "error", f'its {name.replace("_", " ")} is "{text[:40]}"'
                yield _FLAGS[name] if _SET.fullmatch(text) else unknown  # type: ignore[misc]
    for name, good in (("fabric_state", "completed"), ("fabric_status", "success")):
        for text in gpu.said(name):
            if text != good:
                yield "fail", f'its NVLink {name.replace("_", " ")} is "{text[:40]}"'
    if "unhealthy" in gpu.said("fabric_health"):
        yield "fail", "its NVLink fabric is unhealthy"
    if any("no_error" not in text for text in gpu.said("xgmi_error")):
        yield "fail", "its XGMI links have errors"


def _counted(numbers: Mapping[str, float | None]) -> Iterator[tuple[Status, str]]:
    if errors := numbers.get("ecc_uncorrected"):
        yield "fail", f"uncorrected ECC errors since the driver loaded: {errors:.0f}"
    if errors := numbers.get("ecc_deferred"):
        yield "warn", f"deferred ECC errors: {errors:.0f}"
    width, widest = numbers.get("pcie_width"), numbers.get("max_pcie_width")
    if width and widest and width < widest:
        yield "warn", f"its PCIe link is x{width:.0f} of x{widest:.0f}"
