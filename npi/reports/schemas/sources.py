"""Sources and their syncs, as JSON."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from npi.model.program.sources import EvidenceSource, Health, Synced


def health_json(source: EvidenceSource, health: Health) -> dict[str, Any]:
    error = health.last_error and {"time": _time(health.last_error_time), "message": health.last_error}
    return {
        "id": source.id,
        "kind": source.kind,
        "state": health.state,
        "last_success": _time(health.last_success),
        "last_added": _time(health.last_added),
        "last_error": error,
    }


def synced_json(synced: Synced) -> dict[str, Any]:
    return {
        "id": synced.source,
        "state": "failing" if synced.failures else "ok",
        "added": synced.added,
        "duplicates": synced.duplicates,
        "rejected": synced.rejected,
        "diagnostics": [asdict(each) for each in (*synced.failures, *synced.diagnostics)],
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
