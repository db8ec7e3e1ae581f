"""The stream of records, which may hold several runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from npi.formats.evidence.feed import Feed, Format, Items, NotCounted
from npi.formats.evidence.json_text import as_object, parse_json
from npi.formats.evidence.ocp.artifacts import RunEnd, RunStart
from npi.formats.evidence.ocp.runs import Run
from npi.formats.evidence.values import iso_time
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result

_SIGNATURE_KEY = re.compile(r'"test(?:Run|Step)Artifact"\s*:')


@dataclass
class _Log:
    feed: Feed
    run: Run | None = None

    def take(self, number: int, line: str) -> Iterator[Result]:
        if not (line.lstrip().startswith("{") or '"sequenceNumber"' in line or _SIGNATURE_KEY.search(line)):
            raise NotCounted("lines of plain text")
        record = as_object(parse_json(line[max(0, line.find("{")) :]))
        if "schemaVersion" in record:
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
