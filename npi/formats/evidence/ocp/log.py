"""A stream of diagnostic runs. A run's own verdict is not trusted over its diagnoses and limits."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from npi.formats.evidence.feed import Feed, Format, Items, NotCounted
from npi.formats.evidence.json_text import as_object, parse_json
from npi.formats.evidence.ocp.artifacts import (
    Diagnosis,
    Measurement,
    RunEnd,
    RunStart,
    SeriesEnd,
    Subcomponent,
)
from npi.formats.evidence.values import finite, iso_time, overall, run_id, stands_for_no_number, unreadable
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SERIAL
from npi.model.formatting import pluralize, truncated_list

_STATUS: dict[str, Status] = {"PASS": "pass", "FAIL": "fail"}
_FAULTS = ("fail", "error")

_SIGNATURE_KEY = re.compile(r'"test(?:Run|Step)Artifact"\s*:')


@dataclass
class Run:
    last: Result
    """The time and origin of its latest line."""
    started: bool = False
    name: str = "ocp"
    node: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    job: str | None = None
    """Makes its parts one run to a rule, though each has its own time."""
    devices: dict[str, str] = field(default_factory=dict)
    steps: dict[str, str] = field(default_factory=dict)
    series: dict[tuple[str, str | None], Measurement] = field(default_factory=dict)
    parts: list[Result] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    sequence_numbers: set[int] = field(default_factory=set)
    elements: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    """How many each series has had."""

    def start(self, start: RunStart, here: Result, node: str | None) -> None:
        self.started, self.name, self.node = True, f"ocp {start.name}", node
        self.job = run_id([self.name, str(here.time)])
        if len(start.dutInfo) == 1 and (serial := start.dutInfo[0].serial):
            self.labels = {SERIAL: serial}
        parts = [part for dut in start.dutInfo for part in dut.parts]
        names = Counter(part.name for part in parts)
        self.devices = {
            part.hardwareInfoId: part.name for part in parts if part.name and names[part.name] == 1
        }

    def take(self, artifact: dict[str, Any]) -> None:
        step, earlier_element = str(artifact.get("testStepId", "")), artifact.get("measurementElement")
        if (written := artifact.get("testStepStart")) is not None:
            self.steps[step] = str(as_object(written).get("name", step))
        elif (written := artifact.get("diagnosis")) is not None:
            self.parts += self._diagnosed(self.steps.get(step, step), Diagnosis.model_validate(written))
        elif (written := artifact.get("measurementSeriesStart")) is not None:
            series = Measurement.model_validate(written)
            self.series[step, series.measurementSeriesId] = series
            self.elements[step, series.measurementSeriesId] = 0
        elif (written := artifact.get("measurementSeriesEnd")) is not None:
            self._end_series(step, SeriesEnd.model_validate(written))
        elif (written := artifact.get("measurementSeriesElement", earlier_element)) is not None:
            element = Measurement.model_validate(written)
            if (step, element.measurementSeriesId) not in self.series:
                raise ValueError("The element's series was never started")
            self.elements[step, element.measurementSeriesId] += 1
            self.parts.append(self._measured(self.series[step, element.measurementSeriesId], element))
        elif (written := artifact.get("measurement")) is not None:
            measurement = Measurement.model_validate(written)
            self.parts.append(self._measured(measurement, measurement))
        elif (written := artifact.get("error")) is not None:
            self.errors.append(str(as_object(written).get("symptom") or "an error"))
        elif as_object(artifact.get("testStepEnd", {})).get("status") == "ERROR":
            self.errors.append(f"step {self.steps.get(step, step)} ended in an error")

    def _end_series(self, step: str, end: SeriesEnd) -> None:
        if end.totalCount not in (None, have := self.elements[step, end.measurementSeriesId]):
            self.errors.append(f"a series has {have:,} of its {end.totalCount:,} measurements")

    def results(self, end: RunEnd | None) -> Iterator[Result]:
        # Threads may write their lines out of order, so only the whole run shows a gap.
        numbers = self.sequence_numbers
        if numbers and (lost := max(numbers) - min(numbers) + 1 - len(numbers)):
            self.errors.append(f"{pluralize(lost, 'line')} lost, by the sequence numbers")
        found = [part for part in self.parts if part.status in _FAULTS]
        status = overall([self._declared(end), *(part.status for part in found)])
        causes = [*self.errors, *(str(part.message) for part in found)]
        if end is None:
            causes.append("The run has no end")
        whole = self.last._replace(check=self.name, status=status, message=truncated_list(causes) or None)
        yield whole._replace(node=self.node, job=self.job, labels=self.labels)
        # Where a whole run names the parts that failed, its other parts passed.
        explained = end is not None and end.status == "COMPLETE" and not self.errors and bool(found)
        for part in _with_faults_last(self.parts):
            doubted = status != "pass" and not explained and part.status in (None, "pass")
            yield part._replace(
                node=self.node, job=self.job, labels=self.labels, status=status if doubted else part.status
            )

    def _declared(self, end: RunEnd | None) -> Status:
        if end and end.result == "FAIL":
            return "fail"
        if self.errors or not self.started or end is None:
            return "error"
        if end.status in ("SKIP", "SKIPPED"):
            return "skipped"
        return "pass" if (end.status, end.result) == ("COMPLETE", "PASS") else "error"

    def _diagnosed(self, step: str, diagnosis: Diagnosis) -> Iterator[Result]:
        result = self.last._replace(
            check=f"{self.name}/{step}",
            status=_STATUS.get(diagnosis.type, "error"),
            message=": ".join(filter(None, (diagnosis.verdict, diagnosis.message))),
        )
        for part in diagnosis.hardwareInfoId or [""]:
            yield result._replace(device=self._device(part, diagnosis.subcomponent))

    def _measured(self, what: Measurement, element: Measurement) -> Result:
        if not what.name:
            raise KeyError("name")
        value = finite(element.value) if not isinstance(element.value, str) else None
        device = self._device(what.hardwareInfoId, what.subcomponent)
        result = self.last._replace(metric=what.name, value=value, unit=what.unit or None, device=device)
        if stands_for_no_number(element.value) and (what.unit or what.validators or element.validators):
            return unreadable(result, element.value)
        limits = [*what.validators, *(element.validators if element is not what else ())]
        if broken := next((limit for limit in limits if not limit.accepts(element.value)), None):
            return result._replace(status="fail", message=f"{what.name} is {element.value}; wanted {broken}")
        if value is None and isinstance(element.value, float):
            return result._replace(status="error", message=f"{what.name} is {element.value}")
        if value is None:
            raise NotCounted("measurements that are not numbers")
        return result

    def _device(self, part: str | None, within: Subcomponent | None) -> str | None:
        names = [part and self.devices.get(part, part)]
        if within:
            names += within.name, within.location
        return "/".join(filter(None, names)) or None


def _with_faults_last(parts: Sequence[Result]) -> Iterator[Result]:
    """A fault takes the time of the last result of its name, so that the same run does not clear it."""
    ends = {(part.check, part.metric): part.time for part in parts}
    for part in parts:
        yield part._replace(time=ends[part.check, part.metric]) if part.status in _FAULTS else part


@dataclass
class _Log:
    feed: Feed
    run: Run | None = None
    has_version: bool = False
    """Logs from before version 2.0 state no version, and may skip sequence numbers without being damaged."""

    def take(self, number: int, line: str) -> Iterator[Result]:
        if not (line.lstrip().startswith("{") or '"sequenceNumber"' in line or _SIGNATURE_KEY.search(line)):
            raise NotCounted("lines of plain text")
        record = as_object(parse_json(line[max(0, line.find("{")) :]))
        if "schemaVersion" in record:
            self.has_version = True
            return
        artifact = as_object(record.get("testRunArtifact") or record["testStepArtifact"])
        here = Result(iso_time(str(record["timestamp"]), self.feed.zone), origin=self.feed.origin(number))
        if "testRunStart" in artifact:
            start = RunStart.model_validate(artifact["testRunStart"])
            if self.run and self.run.started:
                yield from self.finish(None)
            self.run = self.run or Run(here)
            self.run.start(start, here, self._node(start))
        elif self.run is None and "log" in artifact:
            return
        self.run = self.run or Run(here)
        self.run.last = here
        if self.has_version and (nth := finite(record.get("sequenceNumber"))) is not None:
            self.run.sequence_numbers.add(int(nth))
        if "testRunEnd" in artifact:
            yield from self.finish(RunEnd.model_validate(artifact["testRunEnd"]))
        else:
            self.run.take(artifact)

    def finish(self, end: RunEnd | None) -> Iterator[Result]:
        run, self.run = self.run, None
        if run:
            yield from run.results(end)

    def _node(self, start: RunStart) -> str | None:
        """Only the layout before 2.0 is sure to name a host. The supplied node wins over any other name."""
        if self.feed.supplied.node and not any(dut.hostname for dut in start.dutInfo):
            return self.feed.supplied.node
        names = (dut.hostname or dut.name or dut.dutInfoId for dut in start.dutInfo)
        return self.feed.host(",".join(filter(None, names)))


def _read(feed: Feed) -> Items:
    log = _Log(feed)
    for number, line in feed.lines():
        for item in feed.attempt(number, log.take, number, line) if line.strip() else ():
            if isinstance(item, Diagnostic) and log.run:
                log.run.errors.append(f"line {number} is damaged, and may hide a failure")
            yield item
    yield from log.finish(None)


FORMAT = Format(
    "OCP Test and Validation",
    lambda source: bool(_SIGNATURE_KEY.search(source.head)),
    _read,
    buried=True,
    of_runs=True,
)
