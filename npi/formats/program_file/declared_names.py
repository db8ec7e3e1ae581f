"""The names that a program file defines, so that a reference to a faulty item is not a second error."""

from typing import Any

from npi.model.program.program import DEFAULT_PHASES
from npi.model.program.references import Fault


class WrittenNames:
    def __init__(self, tree: dict[str, Any]) -> None:
        self._tasks, self._criteria = _names(tree.get("tasks")), _names(tree.get("criteria"))
        self._axes, self._phases = _names(tree.get("axes")), _names(tree.get("phases", [*DEFAULT_PHASES]))
        components = _names(tree.get("build"))
        for build in _items(tree.get("builds")):
            components |= _names(build.get("components") if isinstance(build, dict) else None)
        self._by_code = {
            "unknown-axis": self._axes,
            "unknown-phase": self._phases,
            "unknown-group": _names(tree.get("product_groups")),
            "unknown-calendar": _names(tree.get("calendars")),
            "unknown-component": components,
        }

    def may_have(self, fault: Fault, every_plan_read: bool) -> bool:
        """Whether the file defines the name that the fault misses, or a plan that it could not open might."""
        if not fault.unknown:
            return False
        if fault.diagnostic.code in self._by_code:
            return fault.unknown in self._by_code[fault.diagnostic.code]
        match fault.unknown.split(":"):
            case ["criterion", criterion]:
                return criterion in self._criteria
            case ["gate", phase]:
                return phase in self._phases
            case ["axis", axis, phase]:
                return phase in self._phases and (axis in self._axes or not every_plan_read)
        return fault.unknown in self._tasks or not every_plan_read


def _items(written: Any) -> list[Any]:
    """Of a list, of a mapping's keys, or of one item alone."""
    return list(written) if isinstance(written, list | dict) else [written]


def _names(written: Any) -> set[str]:
    names = (item.get("id", item.get("use")) if isinstance(item, dict) else item for item in _items(written))
    return {name for name in names if isinstance(name, str)}
