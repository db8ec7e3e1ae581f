"""What a new program begins with."""

from typing import Any, NamedTuple

from npi.model.program import DEFAULT_PHASES


class Template(NamedTuple):
    title: str
    axes: tuple[str, ...]


_PLATFORM_AXES = ("hardware", "system-software", "tooling", "fleet", "infrastructure", "workloads")

TEMPLATES = {
    "gpu": Template("GPU platform, six axes", _PLATFORM_AXES),
    "accelerator": Template("custom accelerator, eight axes", ("silicon", "firmware", *_PLATFORM_AXES)),
    "blank": Template("no axes yet", ()),
}


def template_settings(name: str, current_phase: str) -> dict[str, Any]:
    """Keys of a program file. The phases before the current one are declared as exited."""
    return {"axes": TEMPLATES[name].axes, "exited": DEFAULT_PHASES[: DEFAULT_PHASES.index(current_phase)]}
