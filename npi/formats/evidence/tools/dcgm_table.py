"""The table that `dcgmi diag` prints without -j. It is judged as the JSON report that says the same."""

import re
from collections.abc import Iterator
from typing import Any

from npi.formats.evidence.dcgm import report_results
from npi.formats.evidence.feed import Feed
from npi.formats.evidence.printed import Line, Run, Signature, keep, run_format, spoiled
from npi.model.evidence.results import Result

_NOT_RUN = r"Error: (Unable to complete diagnostic|Diagnostic (could not be run|can only be performed)).*"
_SIGNATURE = Signature(rf"\| *Diagnostic +\| +Result +\||\|-+ +Deployment +-+\+|{_NOT_RUN}")
_TITLE = re.compile(r"\| *Diagnostic +\| +Result")
_SECTION = re.compile(r"[|+] ?-+ +(\w+) +-")
_RULE = re.compile(r"\+-+\+-+\+")
_ROW = re.compile(r"\|([^|]*)\| ?(.*?) {0,2}\|")
_REMARK = re.compile(r"(Warning|Error|Info)(?:: ([A-Za-z]+) ?(\d+))?")
_OUTCOME = r"(?P<status>Pass|Fail|Warn|Skip|Not Run)"
_OF_GPUS = re.compile(rf"{_OUTCOME}(?: - (?:(?P<all>All)|(?P<kind>GPU|CPU)s?: (?P<ids>\d[\d, ]*)))?")
_OF_ENTITY = re.compile(rf"(?P<kind>[A-Za-z ]+?) ?(?P<ids>\d+): {_OUTCOME}")


class _Table(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._rows: list[tuple[str, str]] = []
        self._gpus = 0
        self._section = self._error = self._damage = self._metadata = ""
        self._open = self._ended = False

    def is_followed_by(self, line: Line) -> bool:
        return bool(_TITLE.search(line.text) or (self._ended and re.search(_NOT_RUN, line.text)))

    def add(self, line: Line) -> bool:
        text = line.text.strip()
        if found := re.search(_NOT_RUN, text):
            self._error = found[0]
        elif self._ended:
            return False
        elif _TITLE.search(text):
            self._open = True
        elif found := _SECTION.match(text):
            self._open, self._section = True, found[1]
        elif not self._open or not text.startswith(("|", "+")):
            self._damage = self._damage or (
                f"Line {line.number} is damaged" if self._open and "|" in text else ""
            )
            return False
        elif _RULE.fullmatch(text):
            self._ended = bool(self._rows)
        elif found := _ROW.fullmatch(text):
            self._row(found[1].strip(), found[2])
        elif not text.startswith("+="):
            self._damage = self._damage or f"Line {line.number} is damaged"
        return True

    def _row(self, name: str, text: str) -> None:
        if self._section != "Metadata":
            keep(self.feed, self._rows, (name, text))
            return
        self._metadata = name or self._metadata
        if self._metadata == "GPU Device IDs Detected":
            self._gpus += len(re.findall(r"\w{4}", text))

    def results(self, shared: Result) -> Iterator[Result]:
        tests = _tests(self._rows, self._gpus)
        cut = "" if self._ended or self._error else "The table has no closing line: it was cut off"
        report = {"test_categories": [{"tests": tests}], "runtime_error": self._error or self._damage or cut}
        results = report_results(self.feed, {"DCGM Diagnostic": report}, shared)
        return spoiled(results, "error", self._damage or cut) if self._damage or cut else results


def _tests(rows: list[tuple[str, str]], gpus: int) -> list[dict[str, Any]]:
    grouped: list[tuple[str, list[str], list[list[str]]]] = []
    remark: list[str] | None = None
    for name, text in rows:
        if grouped and _REMARK.fullmatch(name):
            grouped[-1][2].append(remark := [name, text])
        elif name or not grouped:
            grouped.append((name or "unnamed", [text.strip()], []))
            remark = None
        elif remark and not (_OF_ENTITY.fullmatch(text.strip()) or _OF_GPUS.fullmatch(text.strip())):
            remark[1] += text  # it is wrapped at any character
        elif re.fullmatch(r"[\d, ]+", text):
            grouped[-1][1][-1] += text.strip()
        else:
            grouped[-1][1].append(text.strip())
            remark = None
    named = {int(n) for _, said, _ in grouped for text in said for n in re.findall(r"\b\d{1,4}\b", text)}
    # The table counts its GPUs, but numbers them only where they differ.
    every = sorted(named) if named and max(named) >= gpus else range(gpus)
    return [_test(name, said, remarks, ",".join(map(str, every))) for name, said, remarks in grouped]


def _test(name: str, said: list[str], remarks: list[list[str]], every: str) -> dict[str, Any]:
    outcomes = []
    for text in said:
        found = _OF_ENTITY.fullmatch(text) or _OF_GPUS.fullmatch(text)
        cells = found.groupdict() if found else {"status": "Fail" if text.startswith("Fail") else text}
        kind, ids = cells.get("kind") or "GPU", every if cells.get("all") else cells.get("ids") or ""
        outcomes.append({"status": cells["status"], "entity_group": kind, "entity_id": ids.strip(", ")})
    # DCGM 4 states the whole test first, and then each GPU.
    summary = outcomes.pop(0) if len(outcomes) > 1 and not outcomes[0]["entity_id"] else None
    for heading, text in remarks:
        level, kind, number = _REMARK.findall(heading)[0]
        own = [each for each in outcomes if (each["entity_group"], each["entity_id"]) == (kind, number)]
        adverse = [each for each in outcomes if each["status"] != "Pass"]
        for outcome in (own or adverse or outcomes) if level != "Info" else ():
            outcome["warnings"] = f"{outcome.get('warnings', '')} {' '.join(text.split())}".strip()
    return {"name": name, "results": outcomes, "test_summary": summary}


FORMAT = run_format("dcgmi diag table", _SIGNATURE, _Table, printed="dcgm")
