"""The serials and versions in what nvidia-smi or amd-smi printed, as changes to the units table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from hashlib import blake2b

from npi.formats.evidence import read_results
from npi.formats.evidence.feed import Format
from npi.formats.evidence.smi import amd, nvidia, nvidia_csv
from npi.formats.input_file import InputFile
from npi.formats.units import UnitEdit
from npi.model.base import MAX_ID_LENGTH
from npi.model.diagnostics import raise_errors
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import GPU_HEALTH, GPU_PRESENT

_COMPONENTS = {"driver": "driver_version", "vbios": "vbios_version", "inforom": "inforom_version"}
_GPU_COLUMN = re.compile(r"^(.*, )?(index|uuid|pci\.bus_id|gpu_\w+)(, |$)", re.MULTILINE)


def gpu_report_format(source: InputFile) -> Format | None:
    forms = [nvidia.XML, nvidia.QUERY, amd.JSON, amd.TEXT]
    # A sheet of units may have the columns `serial` and `driver_version` too.
    forms += [nvidia_csv.FORMAT] if _GPU_COLUMN.search(source.head[:10_000]) else []
    return next((form for form in forms if form.recognises(source)), None)


def gpu_edits(
    source: InputFile, form: Format, zone: tzinfo, serial_of: Callable[[str | None], str]
) -> Iterator[UnitEdit]:
    """One for each node. `serial_of` finds its unit: the serial of a GPU is never the unit's own."""
    by_node = defaultdict[str | None, dict[str | None, Result]](dict)
    for item in read_results(source, zone=zone, form=form):
        if not isinstance(item, Result):
            raise_errors([item])
        elif item.check == GPU_HEALTH and not item.device and item.status != "pass":
            raise source.error(
                "bad-report", f"{item.node or 'The report'}: {item.message}", "Collect it again."
            )
        elif item.check == GPU_PRESENT:
            by_node[item.node][item.device] = item
    if not by_node:
        raise source.error(
            "no-units", "It holds no serial or version", "Give `nvidia-smi -q` or `amd-smi static`."
        )
    for node, found in by_node.items():
        gpus = list(found.values())
        versions = {name: " ".join(sorted(set(_said(gpus, label)))) for name, label in _COMPONENTS.items()}
        versions["gpu_serials"] = _fitted(_said(gpus, "gpu_serial"))
        times = [each.time for each in gpus if each.time]
        since = {"from": max(times).isoformat()} if times else {}
        stated = {name: text for name, text in versions.items() if text}
        yield UnitEdit.model_validate({"serial": serial_of(node), "versions": stated} | since)


def _said(gpus: Sequence[Result], label: str) -> list[str]:
    return [each.labels[label] for each in gpus if label in each.labels]


def _fitted(serials: Sequence[str]) -> str:
    """Where they are too many for a cell, a digest still shows that a GPU was swapped."""
    text = " ".join(serials)
    digest = blake2b(text.encode(), digest_size=6).hexdigest()
    return text if len(text) <= MAX_ID_LENGTH else f"{len(serials)} GPUs {digest}"
