"""Playbook audits as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from npi.readiness.playbook.arrivals import Arrival
from npi.readiness.playbook.findings import Audit


def playbook_json(audits: Sequence[Audit], arrivals: Sequence[Arrival]) -> dict[str, Any]:
    builds = [
        {
            "build": dict(each.build),
            "arrived": each.arrived,
            "first_workload_result": each.first.time if each.first else None,
            "hours": each.hours,
        }
        for each in arrivals
    ]
    return {"audits": [asdict(audit) for audit in audits], "builds": builds}
