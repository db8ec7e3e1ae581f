"""What an approval rests on, and when that has changed."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import datetime

from npi.gating.standing import Standing
from npi.model.acts import Approved, Seen, WentStale
from npi.model.builds import build_text
from npi.model.criteria import Criterion
from npi.model.program import Program

_DEFINING = {"axis", "phase", "group", "nodes", "depends_on", "grace", "rule"}


def criteria_before(program: Program, phase_id: str, group_id: str) -> list[Criterion]:
    """The gate's shared criteria and the group's own."""
    return [each for each in program.criteria if each.phase == phase_id and each.group in (None, group_id)]


def seen_by(
    program: Program, standing: Standing, phase_id: str, group_id: str, moment: datetime
) -> dict[str, Seen]:
    return {
        criterion.id: Seen(
            definition=_definition(criterion),
            state=standing.verdicts[criterion.id].state,
            build=standing.builds.at(moment, criterion.depends_on),
        )
        for criterion in criteria_before(program, phase_id, group_id)
    }


def _definition(criterion: Criterion) -> str:
    return hashlib.sha256(
        criterion.model_dump_json(include=_DEFINING, exclude_defaults=True).encode()
    ).hexdigest()


def outdating_changes(before: Mapping[str, Seen], now: Mapping[str, Seen]) -> Iterator[str]:
    yield from (f'the criterion "{name}" was removed or moved' for name in before if name not in now)
    for name, seen in now.items():
        if name not in before:
            yield f'the criterion "{name}" was added'
        elif seen.definition != before[name].definition:
            yield f'the criterion "{name}" was redefined'
        elif seen.build != before[name].build:
            yield f'the build under "{name}" changed to {build_text(seen.build)}'
        elif seen.state == "failed" != before[name].state:
            yield f'the criterion "{name}" failed'


def newly_stale(program: Program, standing: Standing, moment: datetime) -> Iterator[WentStale]:
    for gate in standing.gates:
        for signoff in gate.signoffs if gate.state != "exited" else ():
            if (
                signoff.state == "approved"
                and signoff.decision
                and isinstance(signoff.decision.act, Approved)
            ):
                now = seen_by(program, standing, gate.phase.id, signoff.group.id, moment)
                if changes := list(outdating_changes(signoff.decision.act.seen, now)):
                    yield WentStale(phase=gate.phase.id, group=signoff.group.id, reason="; ".join(changes))
