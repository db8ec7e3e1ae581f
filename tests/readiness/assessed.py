"""Assessments made without a store."""

from dataclasses import replace

from npi.gating.gates.evaluation import without_evidence
from npi.model.program.criteria import Verdict
from npi.readiness.assessment import assess
from tests.schedule.random_programs import program, task

RULE = {"kind": "all_pass", "check": "xid errors"}


def assessed(*tasks, on=None, states=None, **settings):
    built = program(*tasks, **settings)
    evaluation = without_evidence(built)
    verdicts = {name: Verdict(state=state, summary="") for name, state in (states or {}).items()}
    return assess(built, replace(evaluation, verdicts={**evaluation.verdicts, **verdicts}), on)


def gated(*tasks, rework="4d", burnin=None, **changes):
    """Five days of burn-in, its criterion, a review of two days and the DVT gate; then three days to PVT."""
    settings = {
        "phases": ["dvt", {"id": "pvt", "signoff": False}],
        "axes": [{"id": "hardware"}, {"id": "workloads"}],
        "product_groups": [{"id": "ads", "signers": ["ads-lead"], "review": "2d"}],
        "criteria": [
            {
                "id": "xid",
                "axis": "hardware",
                "phase": "dvt",
                "after": ["burnin"],
                "rework": rework,
                "rule": RULE,
            }
        ],
    }
    work = (
        task("burnin", 5, axis="hardware", phase="dvt", owner="lab") | (burnin or {}),
        task("ramp", 3, "gate:dvt", axis="workloads", phase="pvt"),
    )
    return assessed(*work, *tasks, **settings | changes)
