"""The ledger, its audit and a person's open items as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from npi.gating.gates.inbox import Todo
from npi.model.ledger.audit import Audit
from npi.model.ledger.events import Entry


def entry_json(entry: Entry, text: str, waits_for: Sequence[str] = ()) -> dict[str, Any]:
    return {
        "number": entry.number,
        "time": entry.time,
        "by": entry.by,
        "via": entry.actor.via,
        "kind": entry.event.kind,
        "phase": getattr(entry.event, "phase", None),
        "group": getattr(entry.event, "group", None),
        "reason": getattr(entry.event, "reason", ""),
        "text": text,
        "waits_for": list(waits_for),
        "hash": entry.hash,
    }


def audit_json(audit: Audit) -> dict[str, Any]:
    return {"intact": audit.intact, **asdict(audit)}


def todo_json(todo: Todo) -> dict[str, Any]:
    return asdict(todo)
