"""SuperBench's summaries: one flat object for each node."""

import re
from collections.abc import Iterator
from typing import Any

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import as_object, read_documents
from npi.formats.evidence.values import finite, overall, run_id, stands_for_no_number
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result, Status

_CHECK = "superbench"
_OPENING = re.compile(r'\s*(?:\[\s*)?\{[^{}]*?"[\w:.-]{1,200}/[^"\n]{1,400}"\s*:\s*(?:-?\d|null|NaN)')
_OWN_VERDICT = re.compile(r"/gpu_\d+_pass$|_correctness$")
"""1 or 0. A benchmark that finds a faulty GPU still returns 0."""
_MAX_MISSING = 1_000_000


def _figures(feed: Feed, document: Any, line: int) -> Iterator[Result]:
    for summary in map(as_object, document if isinstance(document, list) else [document]):
        node = feed.host(str(summary["node"])) if summary.get("node") else None
        shared = Result(None, node=node, job=run_id([repr(summary)]), origin=feed.origin(line))
        for key, written in summary.items():
            if "/" in key and (isinstance(written, int | float | None) or stands_for_no_number(written)):
                metric, _, rank = key.rpartition(":") if re.search(r":\d+$", key) else (key, "", "")
                yield shared._replace(metric=metric, device=rank or None, value=finite(written))
            elif key != "node":
                feed.not_counted["values that are not a benchmark's figure"] += 1


def _read(feed: Feed) -> Items:
    runs: dict[str | None, list[Result]] = {}
    for item in read_documents(feed, _figures):
        if isinstance(item, Diagnostic):
            yield item
        else:
            runs.setdefault(item.job, []).append(item)
    everywhere = dict.fromkeys((each.metric, each.device) for figures in runs.values() for each in figures)
    if len(everywhere) * len(runs) - sum(map(len, runs.values())) > _MAX_MISSING:
        raise feed.source.error(
            "too-large", "Its nodes ran different benchmarks", "Give one file for each run."
        )
    for figures in runs.values():
        present = {(each.metric, each.device) for each in figures}
        missing = [
            figures[0]._replace(metric=metric, device=device, value=None)
            for metric, device in everywhere
            if (metric, device) not in present
        ]
        yield from _judged(figures + missing)


def _judged(figures: list[Result]) -> Iterator[Result]:
    """One node's results. A figure that the other nodes have and it lacks counts as an error."""
    codes = [figure for figure in figures if _is_return_code(figure)]
    faulty = {
        _benchmark(each) for each in figures if each.value == 0 and _OWN_VERDICT.search(str(each.metric))
    }
    failed = faulty | {_benchmark(code) for code in codes if code.value}
    results = [_return_code(code, _benchmark(code) in faulty) for code in codes]
    for figure in figures:
        if not _is_return_code(figure):
            lacking: Status | None = "error" if figure.value is None else None
            results.append(figure._replace(status="fail" if _benchmark(figure) in failed else lacking))
    status = overall(result.status or "pass" for result in results)
    yield figures[0]._replace(check=_CHECK, status=status, metric=None, value=None, device=None)
    yield from results


def _return_code(code: Result, faulty: bool) -> Result:
    check = code._replace(check=f"{_CHECK} {_benchmark(code)}", metric=None)
    if code.value or faulty:
        return check._replace(status="fail")
    return check._replace(status="error" if code.value is None else "pass")


def _is_return_code(figure: Result) -> bool:
    return str(figure.metric).endswith("/return_code")


def _benchmark(figure: Result) -> str:
    return str(figure.metric).rpartition("/")[0]


def _recognises(source: InputFile) -> bool:
    return bool(_OPENING.match(source.head)) and ('"node"' in source.head or "/return_code" in source.head)


FORMAT = Format("SuperBench", _recognises, _read)
