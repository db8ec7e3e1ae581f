"""What the ledger says of how long things take, and on which day it was said."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from npi.gating.gates.gates import Gate
from npi.model.ledger.events import Entry, Lifted, Reopened, Restated, Vetoed, WentStale, events_of
from npi.model.nodes.node import TimeLeft
from npi.model.plan.duration import Duration
from npi.model.plan.graph_ids import signoff_node, veto_node
from npi.model.program.program import Program


@dataclass(frozen=True)
class StatedDays:
    """What the revisions say of when things were stated."""

    days: Mapping[str, date] = field(default_factory=dict)
    """By task: when it was added, or stated its time left or 100%. By criterion node: when it was defined."""
    version: str = ""
    progress: date | None = None
    """When progress was last recorded."""


def ledger_time_left(
    program: Program, entries: Sequence[Entry], gates: Sequence[Gate]
) -> dict[str, tuple[TimeLeft, ...]]:
    """By node: the open vetoes, a criterion's last restatement, or when a review was asked for again."""

    def left(entry: Entry, length: Duration | None = None, tasks: tuple[str, ...] = ()) -> TimeLeft:
        return TimeLeft(entry.time.astimezone(program.zone).date(), length, tasks, entry.time)

    found: dict[str, tuple[TimeLeft, ...]] = {}
    restated: dict[str, int] = {}
    for entry in (
        each for each in entries if each.event.kind in ("restated", "went_stale", "lifted", "reopened")
    ):
        match event := entry.event:
            case Restated():
                found[event.node], restated[event.node] = (
                    (left(entry, event.left, event.tasks),),
                    entry.number,
                )
            case Reopened():
                found |= {
                    signoff_node(each.id, event.phase): (left(entry),) for each in program.product_groups
                }
            case WentStale() | Lifted():
                found[signoff_node(event.group, event.phase)] = (left(entry),)
    for gate in gates:
        for signoff in gate.signoffs:
            said = found.pop(node := veto_node(signoff.group.id, gate.phase.id), ())
            vetoes = events_of(signoff.veto_entries, Vetoed)
            newer = [
                left(at, veto.estimate, veto.tasks)
                for at, veto in vetoes
                if at.number > restated.get(node, 0)
            ]
            if signoff.veto_entries:
                found[node] = (*(said if len(newer) < len(signoff.veto_entries) else ()), *newer)
    return found
