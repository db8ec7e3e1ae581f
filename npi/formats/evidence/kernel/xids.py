"""The faults that NVIDIA's drivers log, each counted once."""

import re
from dataclasses import dataclass, field

from npi.formats.evidence.kernel.stamps import Stamp
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import XID

_CLASSES = {
    "hardware": (48, 64, 74, 79, 95, 140, 171, 172),
    "reset": (62, 109, 119, 120, 143, 154),
    "degraded": (63, 92, 94),
    "application": (13, 31, 43, 45),
}
_NVLINK_5 = range(144, 151)
_COMPANIONS = (45, 154)
_SAME_FAULT = {171: 48, 172: 48}
_OFF_THE_BUS = 79
_REPEAT_SECONDS = 600
_COMPANION_SECONDS = 60

_XID = re.compile(r"\b(S?)Xid \((?:PCI:)?([^)\s]{1,40})(?: [^)]{1,60})?\): (\d{1,9})\b")
"""A partitioned GPU adds its instance after the address."""
_GPU = re.compile(r"GPU (?:at )?(?:PCI:)?([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2})")


@dataclass
class Faults:
    """The GPU faults in one host's log."""

    counted: dict[tuple[str, str | None, int], Stamp] = field(default_factory=dict)
    last_cause: Stamp | None = None
    last_gpu: str | None = None
    """The message that a GPU has fallen off the bus may name it two lines earlier."""

    def take(self, stamp: Stamp, text: str) -> Result | None:
        if "NVRM" in text and (gpu := _GPU.search(text)):
            self.last_gpu = gpu[1].lower()
        if found := _XID.search(text):
            metric, device = "sxid" if found[1] else XID, found[2].lower().partition(".")[0]
            return self._event(stamp, text, metric, device, int(found[3]))
        if "fallen off the bus" in text:
            return self._event(stamp, text, XID, self.last_gpu, _OFF_THE_BUS)
        if "NVRM: Xid" in text and stamp.from_kernel:
            raise ValueError("This Xid line has no code. Collect the log again.")
        return None

    def _event(self, stamp: Stamp, text: str, metric: str, device: str | None, code: int) -> Result:
        fault = (metric, device, _SAME_FAULT.get(code, code))
        companion = metric == XID and code in _COMPANIONS
        # Counted from the fault's first line, so one that never stops is counted again.
        repeat = _within(stamp, self.counted.get(fault), _REPEAT_SECONDS) or (
            companion and _within(stamp, self.last_cause, _COMPANION_SECONDS)
        )
        if not repeat:
            self.counted[fault] = stamp
        if metric == XID and not companion:
            self.last_cause = stamp
        return Result(
            stamp.time,
            metric=f"{metric}_repeat" if repeat else metric,
            value=float(code),
            device=device,
            message=text if stamp.time else f"{stamp}: {text}",
            labels={"code": str(code), "class": _class(metric, code, text)},
        )


def _within(stamp: Stamp, earlier: Stamp | None, seconds: int) -> bool:
    if earlier is None:
        return False
    if not (stamp.known or earlier.known):  # in a log with no stamps, each fault counts once
        return True
    gap = stamp.seconds_after(earlier)
    return gap is not None and 0 <= gap <= seconds


def _class(metric: str, code: int, text: str) -> str:
    if metric != XID or code in _NVLINK_5:
        if re.search(r"non-?fatal", text, re.IGNORECASE):
            return "degraded"
        return "hardware" if "fatal" in text.lower() else "other"
    return next((name for name, codes in _CLASSES.items() if code in codes), "other")
