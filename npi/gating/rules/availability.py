"""The nodes were up for enough of the time."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from math import fsum

from npi.gating.counting.scope import Scope
from npi.gating.rules.findings import Finding, Mark, Outcome, by_node, hours, percent, worst
from npi.gating.rules.grades import by_status, outcome_of
from npi.gating.rules.latest import by_time
from npi.gating.rules.watch import first_to_last
from npi.model.criteria import Sample
from npi.model.evidence import Record
from npi.model.rules import Availability
from npi.model.wording import count, some

_LONGEST_SILENCE = timedelta(days=1)
"""Of one node, while the others go on reporting."""


def judge(rule: Availability, scope: Scope) -> Finding:
    view = scope.check(rule.check)
    tallies = {
        node: own
        for node, own in by_node(view.tallies(), scope.roster).items()
        if not scope.roster.strangers(node) and any(outcome_of(t.status, t.series) != "unknown" for t in own)
    }
    if not tallies:
        return Finding()
    # Only the nodes that were ever anything but up need reading in full.
    troubled = {node for node, own in tallies.items() if any(each.status != "pass" for each in own)}
    snapshots = by_node(
        view.only(t.series for node in troubled for t in tallies[node]).records(), scope.roster
    )
    shares = {node: _shares(snapshots[node]) if node in troubled else {"pass": 1.0} for node in tallies}
    marks = {
        node: first_to_last(own).mark(rule.min_span, shares[node].get("pass", 0))
        for node, own in tallies.items()
    }
    newest = max(mark.time for mark in marks.values())
    for node, mark in marks.items():
        if newest - mark.time > _LONGEST_SILENCE:
            silence = hours((newest - mark.time).total_seconds())
            marks[node] = mark._replace(outcome="unknown", note=f"not seen in the fleet's last {silence}")
    up, unknown = (
        fsum(each.get(o, 0) for each in shares.values()) / len(shares) for o in ("pass", "unknown")
    )
    bar = rule.at_least - 1e-12
    outcome: Outcome = "pass" if up >= bar else "unknown" if up + unknown >= bar else "fail"
    note = f"{count(len(shares), 'node')} up {percent(up, rule.at_least)} of the time"
    note += f" (the bar is {percent(rule.at_least)})" + f", and unknown for {percent(unknown)}" * bool(
        unknown
    )
    lowest = sorted(filter(None, troubled), key=lambda node: (marks[node].value or 0, node))
    return Finding(
        marks,
        Mark(outcome, newest, note, up),
        sample=Sample(size=sum(each.results for own in tallies.values() for each in own), of="snapshot"),
        remarks=[f"least available: {some(lowest, 3)}"] if lowest else (),
    )


def _shares(records: Sequence[Record]) -> dict[str, float]:
    """Each state holds until the next snapshot, and the last for as long as the others did on average."""
    states = [worst([by_status(record) for record in run]) for run in reversed(by_time(records))]
    lengths = [(later.time - state.time).total_seconds() for state, later in pairwise(states)]
    lengths.append(fsum(lengths) / len(lengths) if lengths else 1)
    held = list(zip(states, lengths, strict=True))
    return {
        o: fsum(n for state, n in held if state.outcome == o) / fsum(lengths) for o in ("pass", "unknown")
    }
