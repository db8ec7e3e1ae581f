"""A labelled series, as results."""

import re
from collections.abc import Mapping
from datetime import datetime

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.values import finite
from npi.model.evidence.results import Result

_HOST_LABELS = ("Hostname", "hostname", "node", "nodename", "kubernetes_node", "host", "host.name")
_DEVICE_LABELS = ("gpu", "gpu_id", "device")
_CONTAINER = re.compile(r"[0-9a-f]{12}|.*dcgm-exporter.*")
"""What an exporter in a container takes for its host's name: Docker's id, or the name of its pod."""
_DCGM_BLANKS = (range(0x7FFFFFF0, 0x80000000), range(2**47, 2**47 + 16), range(2**63 - 1024, 2**63 + 1))
_DCGM_UNITS = {
    "_TEMP": "C",
    "_POWER_USAGE": "W",
    "_POWER_MGMT_LIMIT": "W",
    "_ENERGY_CONSUMPTION": "mJ",
    "_CLOCK": "MHz",
    "_UTIL": "%",
    "_FB_FREE": "MiB",
    "_FB_USED": "MiB",
    "_FB_TOTAL": "MiB",
    "_FB_RESERVED": "MiB",
}


def series_of(feed: Feed, metric: str, labels: Mapping[str, str], unit: str | None = None) -> Result:
    """What all of a series' points share."""
    rest = {name: value for name, value in labels.items() if name != "__name__" and value}
    host, container = _take_host(rest)
    device = next((rest.pop(name) for name in _DEVICE_LABELS if name in rest), None)
    scraped = feed.host(re.sub(r":\d+$", "", rest.get("instance", "")))
    node = feed.host(host) or feed.supplied.node or scraped or container
    return Result(None, metric=metric, unit=unit or _dcgm_unit(metric), node=node, device=device, labels=rest)


def _take_host(labels: dict[str, str]) -> tuple[str | None, str | None]:
    """Removes and returns the host's name, and that of any container that was given as the host."""
    container = None
    for name in _HOST_LABELS:
        if name not in labels or (name == "node" and labels[name].isdigit()):  # that is a NUMA node
            continue
        if not _CONTAINER.fullmatch(host := labels.pop(name)):
            return host, container
        container = host
    return None, container


def point(series: Result, time: datetime | None, written: object) -> Result:
    value = finite(written)
    if value is None or _is_dcgm_blank(series.metric or "", value):
        return series._replace(time=time, status="error", message=f"The value is {str(written)[:40]}")
    return series._replace(time=time, value=value)


def _dcgm_unit(metric: str) -> str | None:
    known = (unit for ending, unit in _DCGM_UNITS.items() if metric.endswith(ending))
    return next(known, None) if metric.startswith("DCGM_FI_") else None


def _is_dcgm_blank(metric: str, value: float) -> bool:
    """DCGM reports a field that it cannot read as a huge number."""
    return (
        value > 2e9 and metric.startswith("DCGM_FI_") and any(int(value) in blank for blank in _DCGM_BLANKS)
    )
