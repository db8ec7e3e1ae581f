"""What the TPM brings to a pack: their own words, and the sections to leave out."""

from dataclasses import dataclass

SECTIONS = {
    "timeline": "Timeline",
    "moved": "What moved",
    "path": "Critical path",
    "axes": "Axes and groups",
    "criteria": "Criteria",
    "bugs": "Bugs",
    "builds": "Builds and yield",
    "parts": "Parts",
    "risks": "Risks",
    "options": "Options",
}
"""Those that may be left out, in the pack's order. The first slide and the decisions always stay."""
MAX_LENGTHS = {"ask": 200, "recommendation": 300, "summary": 700}
"""Together they fill half of the first slide."""


@dataclass(frozen=True)
class Agenda:
    ask: str = ""
    """By default, npi words one from the gate's state."""
    recommendation: str = ""
    summary: str = ""
    leave_out: tuple[str, ...] = ()
    """Keys of SECTIONS."""


NO_AGENDA = Agenda()
