"""`nvidia-smi -q`, as text and with `-x` as XML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.printed import Line, Run, Signature, keep, printed_time, run_format
from npi.formats.evidence.smi.gpus import Gpu, Report, report_results
from npi.formats.evidence.smi.nvidia_names import reading_at
from npi.formats.evidence.smi.outline import Outline
from npi.formats.evidence.values import gpu_count
from npi.model.evidence.results import Result

FAILED = re.compile(
    r"NVIDIA-SMI has failed.*|Unable to determine the device handle.*|Failed to initialize NVML.*"
    r"|No devices were found.*"
)
CHECKED = ("ecc_uncorrected",)
_MAX_DEPTH = 8


class _Look(Run):
    """One report. A node whose driver or GPU is gone prints a sentence in place of it, or inside it."""

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.report = Report()
        self.driver = ""

    def is_failure(self, line: Line) -> bool:
        if found := FAILED.search(line.text):
            self.report.trouble = "fail", found[0][:300]
        return bool(found)

    def state(self, name: str, text: str) -> None:
        """A reading of the whole node."""
        if name == "timestamp":
            with suppress(ValueError):
                self.report.time = printed_time(text, self.feed.zone)
        elif name == "attached gpus":
            self.report.attached = gpu_count(text)
        elif name in ("driver version", "kmd version") and text[:1].isdigit():
            self.driver = text.split()[0]

    def results(self, shared: Result) -> Iterator[Result]:
        report = self.report
        for number, gpu in enumerate(report.gpus):
            gpu.add("driver_version", self.driver)
            # The report lists GPUs in the order of their indexes, but does not print those.
            gpu.device = str(number) if len(report.gpus) == report.attached else gpu.device
        if report.gpus and not report.attached:
            report.trouble = report.trouble or ("error", "It does not say how many GPUs are attached")
        return report_results(report, shared, CHECKED)


class _Query(_Look):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._outline = Outline()
        self._margin = 0
        self._is_open = False

    def is_followed_by(self, line: Line) -> bool:
        is_new = "=NVSMI LOG=" in line.text or bool(re.match(r"Timestamp +: ", line.text))
        return is_new and bool(self.report.gpus or self.report.attached or self.report.time)

    def add(self, line: Line) -> bool:
        text, gpus = line.text, self.report.gpus
        name, colon, value = f"{text} ".partition(" : ")
        depth = len(text) - len(text.lstrip())
        if self.is_failure(line) or "=NVSMI LOG=" in text:
            return True
        if found := re.fullmatch(r" *GPU ([0-9A-Fa-f]{4,8}:\w\w:\w\w\.\d)", text):
            keep(self.feed, gpus, Gpu(found[1]))
            self._outline, self._margin, self._is_open = Outline(), depth, True
        elif not gpus and colon:
            self.state(name.strip().casefold(), value.strip())
        elif self._is_open and text and depth > self._margin:
            gpus[-1].add(reading_at(self._outline.path_of(text, name)), value)
        else:
            self._is_open &= not text or bool(gpus and "last" not in gpus[-1].readings)
            return False
        return True

    def results(self, shared: Result) -> Iterator[Result]:
        gpus = [gpu for gpu in self.report.gpus if "lost" not in gpu.readings]
        # Only the full report names the model. With `-d`, all that shows a cut is a GPU unlike the first.
        if any("gpu_model" in gpu.readings for gpu in gpus):
            is_whole = all({"last", "temperature", *CHECKED} <= gpu.readings.keys() for gpu in gpus)
        else:
            is_whole = all(gpu.readings.keys() == gpus[0].readings.keys() for gpu in gpus)
        if not is_whole:
            self.report.trouble = self.report.trouble or ("error", "A GPU's part is cut off or damaged")
        return super().results(shared)


class _Xml(_Look):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._lines: list[str] = []
        self._ended = False

    def is_followed_by(self, line: Line) -> bool:
        return bool(self._lines) and "<nvidia_smi_log>" in line.text

    def add(self, line: Line) -> bool:
        if self.is_failure(line):
            return True
        if self._ended or not (self._lines or "<nvidia_smi_log>" in line.text):
            return False
        text = line.text if self._lines else line.text[line.text.index("<nvidia_smi_log>") :]
        text, closing, _ = text.partition("</nvidia_smi_log>")
        keep(self.feed, self._lines, text + closing)
        self._ended = bool(closing)
        return True

    def results(self, shared: Result) -> Iterator[Result]:
        try:
            root = fromstring("\n".join(self._lines))
        except (ParseError, DefusedXmlException, ValueError):
            self.report.trouble = self.report.trouble or ("error", "The XML is cut off or damaged")
            return super().results(shared)
        for element in root:
            if element.tag == "gpu":
                self.report.gpus.append(gpu := Gpu(element.get("id")))
                _gather(gpu, element, "")
            else:
                self.state(element.tag.replace("_", " "), (element.text or "").strip())
        if root.find("attached_gpus") is None:  # its closing tag shows that it is whole
            self.report.attached = len(self.report.gpus)
        return super().results(shared)


def _gather(gpu: Gpu, element: Element, above: str) -> None:
    for child in element:
        path = above + child.tag.casefold()
        if not len(child):
            gpu.add(reading_at(path), child.text or "")
        elif path.count("/") < _MAX_DEPTH:
            _gather(gpu, child, f"{path}/")


XML = run_format("nvidia-smi XML", Signature(r"<nvidia_smi_log>"), _Xml, printed="report")
QUERY = run_format("nvidia-smi -q", Signature(r"=NVSMI LOG=|^Attached GPUs +: \d"), _Query, printed="report")
FAILURE = replace(
    run_format("nvidia-smi failure", Signature(rf"^({FAILED.pattern})"), _Query, printed="report"),
    buried=False,
)
