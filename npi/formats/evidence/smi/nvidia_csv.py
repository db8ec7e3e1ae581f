"""`nvidia-smi --query-gpu=... --format=csv`. Each row stands alone, since a monitor's file has no end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.printed import Line, Sender, Signature, printed_lines, printed_time
from npi.formats.evidence.smi.gpus import Gpu, gpu_results
from npi.formats.evidence.smi.nvidia import CHECKED, FAILED
from npi.formats.evidence.smi.nvidia_names import reading_at
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import GPU_HEALTH

_NAME = r"[a-z][\w.]*( \[.{1,8}\])?"
_GROUPS = r"temperature|utilization|memory|power|clocks\w*|ecc|pcie?|remapped_rows|fan"
_OWN_NAME = rf"(({_GROUPS})\.{_NAME}|driver_version|vbios_version)"
_HEADER = Signature(rf"^({_NAME}, ?)*({_NAME}, ?{_OWN_NAME}|{_OWN_NAME}, ?{_NAME})(, ?{_NAME})* *$")


def _read(feed: Feed) -> Items:
    headers: dict[Sender, list[str | None]] = {}
    seen = Counter[Sender]()
    for sender, line in printed_lines(feed, _HEADER):
        shared = Result(None, node=feed.host(sender.host), origin=feed.origin(line.number))
        columns = headers.get(sender)
        if failure := FAILED.search(line.text):
            yield shared._replace(
                check=GPU_HEALTH, status="fail", job=feed.content_id, message=failure[0][:300]
            )
        elif line.text[:1].islower() and _HEADER.is_in(line.text):
            headers[sender] = [reading_at(cell.split(" [")[0].strip()) for cell in line.text.split(",")]
            seen[sender] = 0
        elif columns and ("," in line.text or (not line.ended and re.match(r"\d", line.text))):
            items = feed.attempt(line.number, _row, feed, columns, line, seen[sender], shared)
            seen[sender] += 1
            yield from items
            if items and not isinstance(items[0], Result) and "ecc_uncorrected" in columns:
                message = "A row is cut off or damaged"
                yield shared._replace(check=GPU_HEALTH, status="error", job=feed.content_id, message=message)


def _row(
    feed: Feed, columns: Sequence[str | None], line: Line, place: int, shared: Result
) -> Iterator[Result]:
    cells = line.text.split(",")
    if len(cells) != len(columns):
        raise ValueError(f"The row has {len(cells)} cells, and its header {len(columns)}")
    if not line.ended and columns[-1] and re.fullmatch(r"[\d. ]*", cells[-1]):
        raise ValueError(
            "The last line has no end, so its last number may be cut short. End it with a line break."
        )
    gpu = Gpu(None)
    for name, cell in zip(columns, cells, strict=True):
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
