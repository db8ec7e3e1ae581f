"""`nvidia-smi --query-gpu=... --format=csv`. Each row stands alone, since a monitor's file has no end."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.printed import Line, Sender, Signature, printed_lines, printed_time
from npi.formats.evidence.smi.gpus import Gpu, gpu_results
from npi.formats.evidence.smi.nvidia import CHECKED, FAILED
from npi.formats.evidence.smi.nvidia_names import reading_at
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import GPU_HEALTH

_GROUPS = r"temperature|utilization|memory|power|clocks\w*|ecc|pcie?|remapped_rows|fan"
_OWN_NAME = rf'[ "]*(({_GROUPS})\.[a-z][\w.]*( \[.{{1,8}}\])?|driver_version|vbios_version)[ "]*'
_NAME = r'[ "]*([a-z][\w. ]*(\[.{1,8}\])?[ "]*)?'
_SEPARATOR = r"[,;\t]"  # a spreadsheet may have saved it again
_HEADER = Signature(
    rf"(?i)^({_NAME}{_SEPARATOR})*({_NAME}{_SEPARATOR}{_OWN_NAME}|{_OWN_NAME}{_SEPARATOR}{_NAME})"
    rf"({_SEPARATOR}{_NAME})*$"
)


class _Header(NamedTuple):
    separator: str
    columns: list[str | None]


def _read(feed: Feed) -> Items:
    headers: dict[Sender, _Header] = {}
    seen = Counter[Sender]()
    for sender, line in printed_lines(feed, _HEADER):
        shared = Result(None, node=feed.host(sender.host), origin=feed.origin(line.number))
        header, text = headers.get(sender), line.text
        if failure := FAILED.search(text):
            yield shared._replace(
                check=GPU_HEALTH, status="fail", job=feed.content_id, message=failure[0][:300]
            )
        elif not text[:1].isdigit() and _HEADER.is_in(text):
            separator = max(",;\t", key=text.count)
            names = (cell.split(" [")[0].strip().casefold() for cell in _cells(text, separator))
            headers[sender], seen[sender] = _Header(separator, list(map(reading_at, names))), 0
        elif not (header and text.strip(' ,;\t"')):
            continue
        elif header.separator in text or (not line.ended and text[0].isdigit()):
            items = feed.attempt(line.number, _row, feed, header, line, seen[sender], shared)
            seen[sender] += 1
            yield from items
            if items and not isinstance(items[0], Result) and "ecc_uncorrected" in header.columns:
                message = "A row is cut off or damaged"
                yield shared._replace(check=GPU_HEALTH, status="error", job=feed.content_id, message=message)


def _cells(text: str, separator: str) -> list[str]:
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _row(feed: Feed, header: _Header, line: Line, place: int, shared: Result) -> Iterator[Result]:
    columns, cells = header.columns, _cells(line.text, header.separator)
    if len(cells) != len(columns):
        raise ValueError(f"The row has {len(cells)} cells, and its header {len(columns)}")
    if not line.ended and columns[-1] and re.fullmatch(r"[\d. ]*", cells[-1]):
        raise ValueError(
            "The last line has no end, so its last number may be cut short. End it with a line break."
        )
    gpu = Gpu(None)
    for name, cell in zip(columns, cells, strict=True):
        if name and not cell.strip():  # the tool prints N/A, and never nothing
            raise ValueError(f"The row's {name.replace('_', ' ')} is empty")
        gpu.add(name, cell)
    named = next((gpu.readings[name][0] for name in ("index", "bus", "uuid") if gpu.said(name)), None)
    # With no time, rows that name no GPU are those of one look at each.
    gpu.device = named or (None if gpu.said("time") else str(place))
    shared = shared._replace(node=feed.host(gpu.readings["host"][0]) if gpu.said("host") else shared.node)
    if stamp := gpu.readings["time"][0] if gpu.said("time") else line.stamp:
        shared = shared._replace(time=printed_time(stamp, feed.zone))
    else:
        shared = shared._replace(job=feed.content_id)
    return gpu_results(gpu, shared, CHECKED)


FORMAT = Format("nvidia-smi CSV", _HEADER, _read, printed="report")
