"""Every decision on a gate, under one name for the front ends."""

from npi.services.approving import NewCondition, approve
from npi.services.exits import exit_gate, reopen
from npi.services.vetoes import lift, veto

__all__ = ["NewCondition", "approve", "exit_gate", "lift", "reopen", "veto"]
