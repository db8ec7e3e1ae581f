"""What nvidia-smi calls each reading: in `-q`, in its XML, and in `--query-gpu`."""

import re
from functools import lru_cache

_REASON = r"clocks[_ ](event|throttle)[_ ]reasons?"
_ECC = r"ecc[_ ]errors/volatile/"
# Each is a pattern for the reading's path below the GPU, in lower case.
_PATHS = {
    "index": r"index",
    "time": r"timestamp",
    "host": r"hostname",
    "bus": r"pci\.bus_id|gpu_bus_id",
    "gpu_model": r"product[_ ]name|(gpu_)?name",
    "gpu_serial": r"(gpu_)?serial( number)?",
    "uuid": r"(gpu[_ ])?uuid",
    "vbios_version": r"vbios[_ ]version",
    "driver_version": r"driver[_ ]version",
    "inforom_version": r"inforom[_ ]version/(image version|img_version)|inforom\.(img|image)",
    "temperature": r"temperature/(gpu current temp|gpu_temp|gpu)|temperature\.gpu",
    "memory_temperature": r"temperature/(memory current temp|memory_temp)|temperature\.memory",
    "power": r"(gpu[_ ])?power[_ ]readings/(average[_ ]|instant\w*[_ ])?power[_ ]draw|power\.draw(\.\w+)?",
    "utilization": r"utilization[/.]gpu(_util)?",
    "sm_clock": r"clocks/sm(_clock)?|clocks\.(current\.)?sm",
    "pcie_width": r"pci/.*/(link width/current|current_link_width)|pcie\.link\.width\.current",
    "max_pcie_width": r"pci/.*/(link width/max|max_link_width)|pcie\.link\.width\.max",
    "pcie_replays": r"pci/(replays since reset|replay_counter)",
    "ecc_corrected": rf"{_ECC}([sd]ram[_ ]correctable|single[_ ]bit/total)"
    r"|ecc\.errors\.corrected\.volatile\.total",
    "ecc_uncorrected": rf"{_ECC}([sd]ram[_ ]uncorrectable.*|double[_ ]bit/total)"
    r"|ecc\.errors\.uncorrected\.volatile\.total",
    "remapped_rows": r"remapped[_ ]rows[/.]((un)?correctable( error)?|remapped_row_(corr|unc))",
    "remap_failed": r"remapped[_ ]rows[/.](remapping failure occurred|remapped_row_failure|failure)",
    "remap_pending": r"remapped[_ ]rows[/.](remapped_row_)?pending",
    "retirement_pending": r"retired[_ ]pages[/.]pending.*",
    "repair_pending": r"(ecc[_ ]errors/)?(channel|tpc)[_ ]repair[_ ]pending",
    "unrepairable": r"(ecc[_ ]errors/(aggregate/)?)?(sram[_ ]threshold[_ ]exceeded|unrepairable[_ ]memory)",
    "reset_required": r"gpu[_ ]recovery[_ ]action|(gpu[_ ])?reset[_ ]status[/.].*",
    "hardware_slowdown": rf"{_REASON}[/.](hw slowdown/)?({_REASON}_)?"
    r"hw[_ ](thermal[_ ]|power[_ ]brake[_ ])?slowdown",
    "thermal_slowdown": rf"{_REASON}[/.]({_REASON}_)?sw[_ ]thermal[_ ]slowdown",
    "fabric_state": r"fabric[/.]state",
    "fabric_status": r"fabric[/.]status",
    "fabric_health": r"fabric[/.]health[/.]summary",
    "last": r"(compute )?processes",
}
_ANY = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATHS.items()))


@lru_cache(maxsize=4096)
def reading_at(path: str) -> str | None:
    found = _ANY.fullmatch(path[:300])
    return found.lastgroup if found else None
