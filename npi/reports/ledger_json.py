"""The ledger, its audit and a person's open items as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from npi.gating.todos import Todo
from npi.model.acts import Entry
from npi.model.audit import Audit


def entry_json(entry: Entry, text: str, waits_for: Sequence[str] = ()) -> dict[str, Any]:
    return {
        "number": entry.number,
        "time": entry.time,
        "by": entry.by,
        "via": entry.actor.via,
        "kind": entry.act.kind,
        "phase": getattr(entry.act, "phase", None),
        "group": getattr(entry.act, "group", None),
        "reason": getattr(entry.act, "reason", ""),
        "text": text,
        "waits_for": list(waits_for),
        "hash": entry.hash,
    }


def audit_json(audit: Audit) -> dict[str, Any]:
    return {"intact": audit.intact, **asdict(audit)}


def todo_json(todo: Todo) -> dict[str, Any]:
    return asdict(todo)
