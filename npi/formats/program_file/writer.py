"""Writes a program file that holds all that the program took from other files and the library."""

import json
from typing import Any

import yaml

from npi.formats.plan_export import Export
from npi.formats.program_file.recognition import REVISION_COMMENT
from npi.model.program.program import Phase, Program

_FIRST, _LAST = ("id", "name", "start"), ("tasks", "criteria", "risks")
_Dumper: type[yaml.SafeDumper] = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _OneLine(dict[str, Any]):
    """A task reads best on a line of its own."""


_Dumper.add_representer(
    _OneLine, lambda dumper, task: dumper.represent_mapping("tag:yaml.org,2002:map", task, flow_style=True)
)


def write_yaml(export: Export) -> bytes:
    tree = _tree(export.program)
    tree["tasks"] = list(map(_OneLine, tree.get("tasks", ())))
    text = yaml.dump(
        tree, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=10_000
    )
    return ((f"{REVISION_COMMENT}{export.revision}\n" if export.revision else "") + text).encode()


def write_json(export: Export) -> bytes:
    return (json.dumps(_tree(export.program), indent=1) + "\n").encode()


def _tree(program: Program) -> dict[str, Any]:
    tree = program.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    if "phases" in tree:
        pairs = zip(program.phases, tree["phases"], strict=True)
        tree["phases"] = [
            phase.id if phase == Phase.model_validate(phase.id) else full for phase, full in pairs
        ]
    keys = (*_FIRST, *(key for key in tree if key not in _LAST), *_LAST)
    return {"format": program.format} | {key: tree[key] for key in keys if key in tree}
