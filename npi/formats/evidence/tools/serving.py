"""The serving benchmark of vLLM, and SGLang's copy of it, as text and as JSON."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from npi.formats.evidence.feed import Feed, Format
from npi.formats.evidence.json_text import as_object
from npi.formats.evidence.printed import Line, Run, Signature, read_reports, run_format, spoiled
from npi.formats.evidence.values import finite
from npi.model.evidence.results import Result, Status

_CHECK = "serving benchmark"
_TITLE = "Serving Benchmark Result"
_BEGUN = r"Starting initial single prompt test run|Starting main benchmark run"
_SIGNATURE = Signature(f"={{3}} {_TITLE} =|{_BEGUN}")
_JSON = Signature(r'"(median|mean)_ttft_ms"\s*:'), Signature(r'"completed"\s*:\s*\d')

_LATENCIES = {
    f"{statistic}_{kind}_ms": (f"serving_{kind}_{statistic}", "ms")
    for kind in ("ttft", "tpot", "itl")
    for statistic in ("median", "p99")
}
_METRICS = {
    "output_throughput": ("serving_output_throughput", "tokens/s"),
    "total_token_throughput": ("serving_total_throughput", "tokens/s"),
    "request_throughput": ("serving_request_throughput", None),
    **_LATENCIES,
}
"""By the key in the JSON."""
_KEYS = {
    "successful requests": "completed",
    "failed requests": "failed",
    "maximum request concurrency": "max_concurrency",
    "max request concurrency": "max_concurrency",
    "max reqeuest concurrency": "max_concurrency",  # as older SGLang spells it
    "traffic request rate": "request_rate",
    "request rate configured (rps)": "request_rate",
    "output token throughput (tok/s)": "output_throughput",
    "total token throughput (tok/s)": "total_token_throughput",
    "request throughput (req/s)": "request_throughput",
    **{key.replace("_ms", " (ms)").replace("_", " "): key for key in _LATENCIES},
}
"""The JSON's key for each line of the text."""
_LABELS = {"concurrency": "max_concurrency", "rate": "request_rate"}
_PLANNED = re.compile(r"(?:\bnum_prompts=|--num[-_]prompts?[ =]+)(\d{1,9})\b")
_PROGRESS = re.compile(r" *\d+%\|[^|]*\| *\d+/(\d{1,9}) \[")
_FAILURE = re.compile(r"(Initial test run failed|Warmup failed|All requests failed).*")


def _results(said: Mapping[str, Any], shared: Result, trouble: tuple[Status, str] | None) -> Iterator[Result]:
    # The table leaves out a load that has no limit. A run that crashed before it may have had any.
    loads = {
        label: finite(said.get(key)) for label, key in _LABELS.items() if {key, "completed"} & said.keys()
    }
    shared = shared._replace(labels={label: f"{n:g}" if n else "unlimited" for label, n in loads.items()})
    trouble = _failed_requests(said) or trouble or _damage(said)
    results = [shared._replace(check=_CHECK, status="pass")]
    results += (
        shared._replace(metric=name, value=finite(said.get(key)), unit=unit)
        for key, (name, unit) in _METRICS.items()
        if key in said or trouble
    )
    return spoiled(results, *trouble) if trouble else iter(results)


def _failed_requests(said: Mapping[str, Any]) -> tuple[Status, str] | None:
    """The figures cover only the requests that succeeded. Older versions do not count the others."""
    completed, failed = finite(said.get("completed")), finite(said.get("failed"))
    if completed is None:
        return None
    if "failed" not in said:
        failed = (finite(said.get("num_prompts")) or 0) - completed
    if failed and failed > 0:
        return "fail", f"{failed:,.0f} of {completed + failed:,.0f} requests failed"
    return None if completed > 0 else ("fail", "No request succeeded")


def _damage(said: Mapping[str, Any]) -> tuple[Status, str] | None:
    needed = ["completed", "request_throughput", *(key for key in ("failed", *_METRICS) if key in said)]
    if unread := next((key for key in needed if finite(said.get(key)) is None), None):
        return "error", f"Its {unread} is missing or not a number"
    return ("fail", "It generated no tokens") if finite(said.get("output_throughput")) == 0 else None


class _Benchmark(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._said: dict[str, str] = {}
        self._failure = ""
        self._running = self._open = self._ended = False

    def is_followed_by(self, line: Line) -> bool:
        if _TITLE in line.text:
            return self._open
        if "Starting initial" in line.text or _PLANNED.search(line.text):
            return self._open or self._running or bool(self._failure)
        return self._open and bool(re.search(_BEGUN, line.text))

    def add(self, line: Line) -> bool:
        name, colon, value = line.text.partition(":")
        if self._ended:
            return False
        if _TITLE in line.text:
            self._open = True
        elif colon and (key := _KEYS.get(name.strip().casefold())):
            self._said[key] = next(iter(value.split()), "")
        elif self._open:
            self._ended = bool(re.fullmatch(r" *={20,}", line.text))
            return self._ended
        else:
            return self._add_before_table(line.text)
        return True

    def _add_before_table(self, text: str) -> bool:
        if found := _PLANNED.search(text):
            if "shared-prefix" not in text:  # that data set has a count of its own
                self._said["num_prompts"] = found[1]
        elif self._running and (found := _PROGRESS.match(text)):
            self._said["num_prompts"] = found[1]
        elif found := _FAILURE.search(text):
            self._failure = self._failure or found[0][:300]
            return True
        elif re.search(_BEGUN, text):
            self._running = "main" in text
            return True
        return False

    def results(self, shared: Result) -> Iterator[Result]:
        if self._failure:
            return _results(self._said, shared, ("fail", self._failure))
        cut = "The table has no closing line: the run was cut off"
        return _results(self._said, shared, None if self._ended else ("error", cut))


def _report(feed: Feed, document: Any, shared: Result) -> Iterator[Result]:
    for said in map(as_object, document if isinstance(document, list) else [document]):
        time = None
        with suppress(ValueError):
            local = datetime.strptime(str(said.get("date")), "%Y%m%d-%H%M%S")
            time = local.replace(tzinfo=feed.zone).astimezone(UTC)
        yield from _results(said, shared._replace(time=time), None)


JSON = Format(
    "vLLM benchmark JSON",
    lambda source: all(each(source) for each in _JSON),
    lambda feed: read_reports(feed, _CHECK, _report),
    of_reports=True,
)
TEXT = run_format("vLLM benchmark", _SIGNATURE, _Benchmark, printed="serving")
