"""`amd-smi metric` and `amd-smi static`, as text and with `--json`."""

import re
from collections.abc import Iterator
from typing import Any

from npi.formats.evidence.feed import Feed, Format
from npi.formats.evidence.json_text import as_list, as_object
from npi.formats.evidence.printed import Line, Run, Signature, keep, read_reports, read_runs
from npi.formats.evidence.smi.gpus import Gpu, Report, report_results
from npi.formats.evidence.smi.outline import Outline
from npi.formats.evidence.values import finite, unix_time
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import GPU_HEALTH

_PATHS = {
    "gpu_model": "asic/market_name",
    "gpu_serial": "board/product_serial asic/asic_serial",
    "driver_version": "driver/version driver/driver_version",
    "vbios_version": "vbios/version ifwi/version",
    "temperature": "temperature/hotspot temperature/edge",
    "memory_temperature": "temperature/mem",
    "power": "power/socket_power power/current_socket_power power/average_socket_power",
    "utilization": "usage/gfx_activity usage/gfx_usage",
    "sm_clock": "clock/gfx_0/clk clock/gfx/cur_clk",
    "pcie_width": "pcie/width pcie/current_lanes",
    "pcie_replays": "pcie/replay_count",
    "ecc_corrected": "ecc/total_correctable_count ecc/total_correctable ecc/correctable",
    "ecc_uncorrected": "ecc/total_uncorrectable_count ecc/total_uncorrectable ecc/uncorrectable",
    "ecc_deferred": "ecc/total_deferred_count",
    "xgmi_error": "xgmi_err",
}
"""For each reading, the first of its paths that has a value."""
_KNOWN = {path for paths in _PATHS.values() for path in paths.split()}
_OF_A_BLOCK = re.compile(r"ecc_blocks/\w+/(correctable|uncorrectable|deferred)_count")
_BLOCK_READINGS = {
    "correctable": "ecc_corrected",
    "uncorrectable": "ecc_uncorrected",
    "deferred": "ecc_deferred",
}
_SECTIONS = (
    "usage|power|clock|temperature|pcie|ecc|ecc_blocks|asic|vbios|ifwi|board|driver|mem_usage|xgmi_err"
)
_TEXT = Signature(rf"^ {{1,4}}({_SECTIONS.upper()}): *$|UNCORRECTABLE_COUNT: ")
_FIRST_LINE = Signature(r"^GPU: \d+ *$")
_JSON = Signature(
    rf'"gpu"\s*:\s*\d+,\s*("timestamp"[^,]*,\s*)?"({_SECTIONS})"\s*:\s*\{{|"total_uncorrectable_count"\s*:'
)
_MAX_DEPTH = 3


def _results(gpus: dict[str, dict[str, str]], report: Report, shared: Result) -> Iterator[Result]:
    for device, values in gpus.items():
        report.gpus.append(gpu := Gpu(device))
        for name, paths in _PATHS.items():
            given = (values[path] for path in paths.split() if values.get(path, "N/A") != "N/A")
            if (text := next(given, None)) is not None:
                gpu.add(name, text)
        totals = set(gpu.readings)
        for path, text in values.items():  # `--ecc-blocks` alone prints no totals
            block = _OF_A_BLOCK.fullmatch(path)
            if block and text != "N/A" and _BLOCK_READINGS[block[1]] not in totals:
                gpu.add(_BLOCK_READINGS[block[1]], text)
    # A GPU that has stopped answering reads N/A where the others have figures.
    answered = {name for gpu in report.gpus for name in gpu.readings} & {"temperature", "ecc_uncorrected"}
    for gpu in report.gpus:
        for name in answered - gpu.readings.keys():
            gpu.add(name, "missing")
    return report_results(report, shared, ("ecc_uncorrected",))


class _Text(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._gpus: dict[str, dict[str, str]] = {}
        self._sections: list[list[str]] = []
        self._outline = Outline()
        self._values: dict[str, str] | None = None
        self._is_cut = False

    def is_followed_by(self, line: Line) -> bool:
        found = re.fullmatch(r"GPU: (\d+)", line.text)
        return bool(found and found[1] in self._gpus)

    def add(self, line: Line) -> bool:
        name, colon, value = line.text.partition(":")
        if found := re.fullmatch(r"GPU: (\d+)", line.text):
            keep(self.feed, self._sections, [])
            self._values, self._outline = self._gpus.setdefault(found[1], {}), Outline()
        elif self._values is not None and line.text.startswith(" ") and colon:
            path = self._outline.path_of(line.text, name)
            if is_read := path in _KNOWN or bool(_OF_A_BLOCK.fullmatch(path)):
                self._values[path] = value.strip()
            if "/" not in path:
                keep(self.feed, self._sections[-1], path)
            self._is_cut = is_read and not line.ended
        else:
            self._values = self._values if not line.text or line.text.startswith(" ") else None
            return False
        return True

    def results(self, shared: Result) -> Iterator[Result]:
        report = Report()
        if self._is_cut:
            report.trouble = "error", "The last line has no end, so its number may be cut short"
        elif not all(each and each == self._sections[0] for each in self._sections):
            report.trouble = "error", "A GPU's part is cut off or damaged"
        return _results(self._gpus, report, shared)


def _document(feed: Feed, document: Any, shared: Result) -> Iterator[Result]:
    listed = document.get("gpu_data", document) if isinstance(document, dict) else document
    gpus: dict[str, dict[str, str]] = {}
    report = Report()
    for written in map(as_object, as_list(listed)):
        if str(written["gpu"]) in gpus:  # `--watch` lists each look in turn
            yield from _results(gpus, report, shared)
            gpus, report = {}, Report()
        if seconds := finite(written.get("timestamp")):
            report.time = unix_time(seconds)
        gpus[str(written["gpu"])] = dict(_flattened(written, ""))
    yield from _results(gpus, report, shared)


def _flattened(written: dict[str, Any], above: str) -> Iterator[tuple[str, str]]:
    for key, value in written.items():
        if not isinstance(value, dict):
            yield above + key, str(value)
        elif "value" in value:
            yield above + key, str(value["value"])
        elif above.count("/") < _MAX_DEPTH:
            yield from _flattened(value, f"{above}{key}/")


JSON = Format("amd-smi JSON", _JSON, lambda feed: read_reports(feed, GPU_HEALTH, _document), of_reports=True)
TEXT = Format(
    "amd-smi",
    lambda source: _FIRST_LINE(source) and _TEXT(source),
    lambda feed: read_runs(feed, _FIRST_LINE, _Text),
    buried=True,
    of_runs=True,
    printed="report",
)
