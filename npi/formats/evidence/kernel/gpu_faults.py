"""The faults that NVIDIA's and AMD's drivers log, with an Xid or without."""

import re
from dataclasses import dataclass, field

from npi.formats.evidence.kernel.stamps import Stamp
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import XID

# Grouped by the action that NVIDIA's Xid catalogue gives for each.
_CLASSES = {
    "hardware": (48, 54, 64, 74, 79, 95, 136, 140, 171, 172),
    "reset": (46, 62, 109, 110, 119, 120, 143, 151, 154, 155, 156, 158, 159),
    "degraded": (63, 92, 94),
    "application": (
        *(8, 11, 13, 25, 31, 32, 39, 40, 41, 43, 45, 60, 75, 76, 77, 80, 88, 89, 139),
        *(*range(68, 73), *range(82, 87), *range(96, 106), *range(126, 136)),
    ),
    "notice": (14, 37, 38, 44, 66, 67, 93, 106, 107, 108, 121, 137, 141, 152, 153, 157, 160, 161),
}
_NVLINK_5 = range(144, 151)
_COMPANIONS = (45, 154)
_SAME_FAULT = {171: 48, 172: 48}
_OFF_THE_BUS = 79
_REPEAT_SECONDS = 600
_COMPANION_SECONDS = 60

_XID = re.compile(r"\b(S?)Xid \((?:PCI:)?([^)\s]{1,40})(?: [^)]{1,60})?\): (\d{1,9})\b")
"""A partitioned GPU adds its instance after the address."""
_ADDRESS = r"([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2})"
_GPU = re.compile(rf"GPU (?:at )?(?:PCI:)?{_ADDRESS}")

_NVIDIA = re.compile(r"\bNVRM: |\bnvidia(?:-\w+)?[: ]")
_AMD = re.compile(r"\bamdgpu\b|\bkfd\b")
_PROBE = r"probe of \S+ failed|probe with driver \S+ failed"
_COUNTED = r"(?<!\b0 )(?<!\b0 new )\b"  # AMD's driver also reports that it found none
_WITHOUT_XID = [
    (driver, code, kind, re.compile(pattern, re.IGNORECASE))
    for driver, code, kind, pattern in (
        (_NVIDIA, "lost", "hardware", r"NV_ERR_GPU_IS_LOST|GPU lost from the bus|GPU is lost"),
        (_NVIDIA, "uncorrectable", "hardware", r"uncorrectable ECC error|NV_ERR_ECC_ERROR"),
        (_NVIDIA, "power", "hardware", r"necessary power cables"),
        (
            _NVIDIA,
            "init",
            "reset",
            rf"RmInitAdapter failed|rm_init_adapter failed|failed to load GSP|{_PROBE}",
        ),
        (
            _NVIDIA,
            "hang",
            "reset",
            r"waiting for RPC response|GSP Timeout|waiting for GPU progress|GPU is probably locked",
        ),
        (
            _NVIDIA,
            "reset",
            "reset",
            r"NV_ERR_RESET_REQUIRED|marked for reset|may need to be reset|marking GPU for reset",
        ),
        (
            _AMD,
            "uncorrectable",
            "hardware",
            rf"{_COUNTED}uncorrectable hardware error|poison (?:is consumed|consumption)",
        ),
        (
            _AMD,
            "bad-pages",
            "hardware",
            r"bad pages .{0,20}reaches threshold|RAS records:\S+ exceed threshold",
        ),
        (_AMD, "lost", "hardware", r"device lost from bus|PCI error: detected"),
        (_AMD, "temperature", "hardware", r"over temperature range|critical temperature fault"),
        (_AMD, "init", "reset", rf"fatal error during GPU init|ring \S+ test failed|{_PROBE}"),
        (
            _AMD,
            "hang",
            "reset",
            r"ring \S+ timeout|MES\S* failed to respond|fence wait loop timeout|unrecoverable state",
        ),
        (_AMD, "hang", "reset", r"queue preemption (?:time out|failed)|not done with your previous command"),
        (
            _AMD,
            "reset",
            "reset",
            r"GPU reset begin|GPU recovery failed|ASIC reset failed|GPU reset\(\d+\) failed",
        ),
        (_AMD, "corrected", "degraded", rf"{_COUNTED}(?:correctable|deferred) hardware error"),
        (_AMD, "page-fault", "application", r"\] (?:(?:no-)?retry )?page fault|GPU fault detected"),
    )
]


@dataclass
class Faults:
    """The GPU faults in one host's log."""

    counted: dict[tuple[str, str | None, int], Stamp] = field(default_factory=dict)
    counted_by_class: dict[tuple[str, str | None], Stamp] = field(default_factory=dict)
    """By class and GPU. Under no GPU is the class's latest on any."""
    last_cause: Stamp | None = None
    last_gpu: str | None = None
    """The message that a GPU has fallen off the bus may name it two lines earlier."""

    def take(self, stamp: Stamp, text: str) -> Result | None:
        if "NVRM" in text and (gpu := _GPU.search(text)):
            self.last_gpu = gpu[1].lower()
        if found := _XID.search(text):
            metric, device = "sxid" if found[1] else XID, found[2].lower().partition(".")[0]
            return self._xid(stamp, text, metric, device, int(found[3]))
        if "fallen off the bus" in text:
            return self._xid(stamp, text, XID, self.last_gpu, _OFF_THE_BUS)
        if "NVRM: Xid" in text and stamp.from_kernel:
            raise ValueError("This Xid line has no code. Collect the log again.")
        return self._without_xid(stamp, text) if stamp.from_kernel else None

    def _xid(self, stamp: Stamp, text: str, metric: str, device: str | None, code: int) -> Result:
        fault, kind = (metric, device, _SAME_FAULT.get(code, code)), _class(metric, code, text)
        companion = metric == XID and code in _COMPANIONS
        # Counted from the fault's first line, so one that never stops is counted again.
        repeat = stamp.is_within(_REPEAT_SECONDS, self.counted.get(fault)) or (
            companion and stamp.is_within(_COMPANION_SECONDS, self.last_cause)
        )
        if not repeat:
            self.counted[fault] = stamp
        if metric == XID and not repeat:
            self.counted_by_class[kind, device] = self.counted_by_class[kind, None] = stamp
        if metric == XID and not companion:
            self.last_cause = stamp
        event = _event(stamp, text, f"{metric}_repeat" if repeat else metric, device, str(code), kind)
        return event._replace(value=float(code))

    def _without_xid(self, stamp: Stamp, text: str) -> Result | None:
        """One fault writes many such lines, and often an Xid too. So they count once for each class."""
        if not (driver := next((each for each in (_NVIDIA, _AMD) if each.search(text)), None)):
            return None
        for its_driver, code, kind, pattern in _WITHOUT_XID:
            if its_driver is driver and pattern.search(text):
                device = address[1].lower() if (address := re.search(_ADDRESS, text)) else None
                if stamp.is_within(_REPEAT_SECONDS, self.counted_by_class.get((kind, device))):
                    return _event(stamp, text, f"{XID}_repeat", device, code, kind)
                self.counted_by_class[kind, device] = self.counted_by_class[kind, None] = stamp
                return _event(stamp, text, XID, device, code, kind)
        return None


def _event(stamp: Stamp, text: str, metric: str, device: str | None, code: str, kind: str) -> Result:
    message = text if stamp.time else f"{stamp}: {text}"
    labels = {"code": code, "class": kind}
    return Result(stamp.time, metric=metric, value=1.0, device=device, message=message, labels=labels)


def _class(metric: str, code: int, text: str) -> str:
    if metric != XID or code in _NVLINK_5:
        if re.search(r"non-?fatal", text, re.IGNORECASE):
            return "degraded"
        return "hardware" if "fatal" in text.lower() else "other"
    return next((name for name, codes in _CLASSES.items() if code in codes), "other")
