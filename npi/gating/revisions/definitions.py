"""What a criterion means, apart from its name, its owner and its place in the schedule."""

import hashlib
import json
from functools import lru_cache
from typing import Any

from npi.model.evidence.hostlist import expand_hosts
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program

_INCIDENTAL = {"id", "name", "owner", "after", "rework", "rerun", "rationale", "source", "nodes"}


def keys_of(program: Program, criterion: Criterion) -> dict[str, Any]:
    """The criterion's own keys and its rule's, in one flat mapping, without the defaults."""
    keys = criterion.model_dump(mode="json", exclude=_INCIDENTAL, exclude_defaults=True)
    rule = keys.pop("rule")
    if criterion.group and (stack := program.group(criterion.group).stack):
        keys["production_stack"] = stack
    if criterion.rule.kind == "open_bugs" and (words := program.bugs.model_dump(exclude_defaults=True)):
        keys["bugs"] = words
    return {**rule, **keys}


def definition_of(program: Program, criterion: Criterion) -> str:
    return _digest(json.dumps(keys_of(program, criterion), sort_keys=True))


def definitions_of(program: Program) -> dict[str, str]:
    return {criterion.id: definition_of(program, criterion) for criterion in program.criteria}


def roster_digest(program: Program, criterion: Criterion) -> str:
    return _hosts_digest(criterion.nodes or program.nodes or "") if criterion.counts_roster else ""


def value_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {value_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(value_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


@lru_cache(maxsize=256)
def _hosts_digest(hostlist: str) -> str:
    return _digest(",".join(sorted(expand_hosts(hostlist))))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
