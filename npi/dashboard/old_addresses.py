"""Where each address of a former page now leads."""

from collections.abc import Mapping

_PLAN_KEPT = ("program", "as", "gate", "task", "search", "phase", "axis", "show")
_PLAN_VIEWS = {
    "by-axis-and-phase": {"order": "phase", "show": "open"},
    "search": {"order": "start", "show": "all"},
    "add-or-edit-a-task": {},
    "not-updated": {"view": "not-updated"},
    "undo": {"view": "history"},
}
_FIRST_PLAN_VIEWS = {"schedule": {"show": "critical"}, "update": {"columns": "progress", "show": "due"}}

_VIEWS = {
    "long-poles": {
        "drag": ("options", {"view": "long-poles"}),
        "cutting-plan": ("options", {"view": "long-poles"}),
        "what-if": ("options", {}),
        "scenarios": ("options", {}),
        "playbook": ("options", {"view": "plan-health"}),
        "plan-checks": ("options", {"view": "plan-health", "part": "checks"}),
    },
    "buffer": {
        "buffer": ("forecast", {"view": "buffer"}),
        "forecasts-over-time": ("forecast", {"view": "over-time"}),
        "risk": ("forecast", {"view": "p80"}),
        "baseline": ("forecast", {}),
        "padding": ("options", {"view": "plan-health", "part": "padding"}),
    },
    "servers": {
        "demand": ("forecast", {"view": "servers"}),
        "levelled-dates": ("forecast", {"view": "servers"}),
        "how-many": ("forecast", {"view": "servers-needed"}),
    },
}
"""By former page and view: the present page, and what changes in the address. The first is the default."""
OLD_PATHS = (*_FIRST_PLAN_VIEWS, *_VIEWS)


def new_address(path: str, old: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    if path in _FIRST_PLAN_VIEWS:
        return "plan", _plan_address(path, old)
    views = _VIEWS[path]
    page, changes = views.get(old.get("view", ""), next(iter(views.values())))
    return page, {**old, **changes}


def _plan_address(path: str, old: Mapping[str, str]) -> dict[str, str]:
    first = {} if "task" in old else _FIRST_PLAN_VIEWS[path]
    address = _PLAN_VIEWS.get(old.get("view", ""), first) | {
        key: old[key] for key in _PLAN_KEPT if key in old
    }
    if phase := address.pop("phase", ""):  # a phase was shown with its finished work, and so were all, as *
        address |= {"show": "all"} | ({} if phase == "*" else {"phase": phase})
    return {key: value for key, value in address.items() if value or key == "gate"}
