"""What nvbandwidth prints without -j. It is judged as the JSON report that says the same."""

import re
from collections.abc import Iterator
from typing import Any

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.nvbandwidth import report_results
from npi.formats.evidence.printed import Line, Run, Signature, keep, run_format, spoiled
from npi.formats.evidence.values import finite
from npi.model.evidence.hostlist import fold_hosts
from npi.model.evidence.results import Result

_SIGNATURE = Signature(r"nvbandwidth Version: |Running \w*(device|host)_\w*(memcpy|latency)\w*\.")
_CORRUPT = "Invalid value when checking the pattern"
_FAILURE = re.compile(rf"ERROR: .*|\[?CUDA_ERROR_.*|.* in expression .*|{_CORRUPT}.*")
_FIRST_WITH_FOOTER = 0, 6


class _Report(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._cases: list[dict[str, Any]] = []
        self._hosts: set[str] = set()
        self._rows: list[list[str]] = []
        self._width: int | None = None
        self._error = self._previous = ""
        self._awaits_footer = self._awaits_sum = self._ended = False

    def is_followed_by(self, line: Line) -> bool:
        if found := re.fullmatch(r"Running (\w+)\.", line.text):
            return any(case["name"] == found[1] for case in self._cases[:1])
        return "nvbandwidth Version: " in line.text

    def add(self, line: Line) -> bool:
        text, previous = line.text.strip(), self._previous
        self._previous = text
        if found := re.search(r"nvbandwidth Version: v?(?:(\d{1,3})\.(\d{1,3}))?", text):
            self._awaits_footer = (int(found[1] or 0), int(found[2] or 0)) >= _FIRST_WITH_FOOTER
        elif text.startswith("NOTE: The reported results"):
            self._awaits_footer, self._ended = False, bool(self._cases)
        elif found := re.match(r"Process +\d+ \(([\w.-]+)\): device", text):
            self._hosts.add(found[1])
        elif text.startswith("Device 0: ") and re.fullmatch(r"[A-Za-z][\w.-]{0,254}", previous):
            self._hosts.add(previous)
        elif found := re.fullmatch(r"(Running|Waiving) (\w+)\.", text):
            status = "Waived" if found[1] == "Waiving" else "Cut off"
            keep(self.feed, self._cases, {"name": found[2], "status": status})
            self._awaits_sum = False
        elif not self._ended and _FAILURE.fullmatch(text):
            self._error = self._error or text
            for case in self._cases[-1:]:
                case.setdefault("error", text)
        else:
            return bool(self._cases) and self._add_to_case(self._cases[-1], text)
        return True

    def _add_to_case(self, case: dict[str, Any], text: str) -> bool:
        cells = text.split()
        if re.search(r"\((GB/s|ns)\)$", text):
            case |= {"bandwidth_description": text, "status": "Cut off"}
            self._rows, self._width, self._awaits_sum = [], None, True
        elif not (self._awaits_sum and cells):
            return False
        elif cells[0] == "SUM":
            # A case that goes both ways prints each way, and then their total.
            is_partial = bool(re.search(r"_(read|write)[12]$", cells[1] if len(cells) > 1 else ""))
            status = "Passed" if self._adds_up(finite(cells[-1])) else "Damaged"
            case |= {"bandwidth_matrix": self._rows, "status": "Cut off" if is_partial else status}
            self._awaits_sum = False
        elif self._width is None:
            self._width = len(cells)
        else:
            keep(self.feed, self._rows, cells[1:])
        return True

    def _adds_up(self, stated: float | None) -> bool:
        values = [finite(cell) for row in self._rows for cell in row if cell != "N/A"]
        if stated is None or None in values or any(len(row) != self._width for row in self._rows):
            return False
        return abs(sum(filter(None, values)) - stated) <= 0.01 * (len(values) + 1)

    def results(self, shared: Result) -> Iterator[Result]:
        is_cut = self._awaits_footer or not self._cases or self._cases[-1]["status"] == "Cut off"
        trouble = self._error or ("The run was cut off" if is_cut else None)
        report = {"Hostname": fold_hosts(self._hosts), "error": trouble, "testcases": self._cases}
        results = report_results(self.feed, report, shared)
        for result in spoiled(results, "error", trouble) if is_cut else results:
            is_corrupt = result.check == "nvbandwidth" and _CORRUPT in self._error
            yield result._replace(status="fail") if is_corrupt else result


FORMAT = run_format("nvbandwidth text", _SIGNATURE, _Report, printed="nvbandwidth")
