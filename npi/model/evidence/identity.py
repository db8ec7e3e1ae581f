"""Which labels of a result identify its test, and which only describe the outcome.

Stored series do not name their reader, so a tool is known here by the names that its reader gives.
"""

import re
from collections.abc import Container

from npi.model.evidence.results import Series, Subject
from npi.model.evidence.vocabulary import (
    CAVEATS,
    DELTA,
    DRIVER,
    GPU_IDENTITY,
    GPU_PRESENT,
    INCONCLUSIVE,
    SERIAL,
)

CLUSTER, DOMAIN = "cluster", "domain"
"""They tell apart two hosts of one short name. `domain` comes from the node's name."""

_ALWAYS_DESCRIBING = (INCONCLUSIVE, DELTA, SERIAL, *CAVEATS)
_DESCRIBING_BY_NAME = {
    "nccl": ("ranks", "size"),
    "dcgm ": ("error_id", "error_severity"),
    GPU_PRESENT: GPU_IDENTITY,
    "perftest": ("size",),
    "slurm": ("state", "partition", "account"),
    "xid": ("class",),
    "sxid": ("class",),
    "kernel_log": (DRIVER,),
}
"""By how the name of the check or metric begins."""
_GCM_LABELS = {"type", CLUSTER, INCONCLUSIVE, SERIAL}
_USUALLY_DESCRIBING = re.compile(
    # Exporters: who scraped it, what ran on it, and what is installed. Then MLPerf, and a team's own columns.
    r"(exported_)?(instance|job|pod|pod_uid|namespace|container|hpc_job|service|endpoint)|prometheus.*"
    r"|dcgm_fi_.*|uuid|modelname|pci_bus_id|device|gpu_i_.*|err_(code|msg)|.*version|global_batch_size"
    r"|(.*[\W_])?(operator|technician|tester|engineer|user|owner|by|run|attempt|retry|iteration|shift|station"
    r"|notes?|comments?|remarks?|reason|details|ticket|log|url|duration|elapsed)([\W_]*(id|no|number|name))?\W*"
    r"|id|error[\W_]?(id|code)"
)

_WHOLE_RUNS = {"nvidia smi ": "nvidia smi", "dcgm ": "dcgm diag", "nvbandwidth ": "nvbandwidth"}
_GPU_WITNESSES = {
    "check:dcgm diag": (Subject("check", "dcgm software"), Subject("check", "dcgm memory")),
    "check:nvbandwidth": (Subject("metric", "host_to_device_memcpy_ce"),),
}
_STORAGE_CHECK = re.compile("mount|path|disk|exist")
_GPU = re.compile(r"(?:gpu[ _-]?)?(\d{1,4})", re.IGNORECASE)


def stray_labels(series: Series) -> frozenset[str]:
    """Those that came from unknown columns of the own format."""
    if series.identifying is None:
        return frozenset()
    return frozenset(series.labels.keys() - series.identifying)


def identifying_labels(series: Series, strays: Container[str]) -> dict[str, str]:
    """`strays` are known to be stray columns. They serve for series that an older npi stored."""
    if not series.labels:
        return {}
    subject = series.subject.name.casefold()
    known = next((names for start, names in _DESCRIBING_BY_NAME.items() if subject.startswith(start)), ())
    names = series.identifying
    if names is None:
        known += ("type",) if _is_from_gcm(series) else ()
        names = tuple(
            name
            for name in series.labels
            if name not in strays and not _USUALLY_DESCRIBING.fullmatch(name.casefold())
        )
    labels = {name: series.labels[name] for name in names if name not in (*known, *_ALWAYS_DESCRIBING)}
    if (hosts := nccl_hosts(series)) and "hosts" in labels:
        # A run inside one node does not use the network. A rerun without a broken node is the same test.
        labels["hosts"] = "1" if hosts == 1 else "2 or more"
    return labels


def nccl_hosts(series: Series) -> int | None:
    """How many hosts took part, if it is of a run of nccl-tests."""
    hosts = series.labels.get("hosts", "")
    return int(hosts) if hosts.isdecimal() and series.subject.name.casefold().startswith("nccl") else None


def gpu_number(device: str | None) -> int | None:
    found = _GPU.fullmatch(device) if device else None
    return int(found[1]) if found else None


def whole_run_of(subject: Subject) -> Subject | None:
    """The check that alone is written when the tool that runs this one cannot start."""
    name = subject.name.casefold()
    whole = next((whole for start, whole in _WHOLE_RUNS.items() if name.startswith(start)), name)
    return Subject("check", whole) if subject.kind == "check" and whole != name else None


def gpu_witnesses(subject: Subject) -> tuple[Subject, ...]:
    """For a check of a whole report: the parts of that report that list its GPUs."""
    return _GPU_WITNESSES.get(subject.key, ())


def is_sample(series: Series) -> bool:
    """GCM's monitor names the job that is using a GPU, but each of its readings is a run of its own."""
    return bool(series.device) and series.subject.key.startswith("metric:gpu_")


def hides_its_mount(series: Series) -> bool:
    """GCM writes one such result for each mount or path, with no label to tell them apart."""
    return _is_from_gcm(series) and bool(_STORAGE_CHECK.search(series.subject.name))


def _is_from_gcm(series: Series) -> bool:
    return series.subject.kind == "check" and "type" in series.labels and series.labels.keys() <= _GCM_LABELS
