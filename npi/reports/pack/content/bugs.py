"""The bugs: how many there are, and which are open."""

from collections import Counter
from collections.abc import Sequence

from npi.gating.bugs.register import ListedBug
from npi.model.bugs.words import SEVERITIES
from npi.model.formatting import pluralize
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Topic, Value, brief, clauses, columns, numbers
from npi.reports.pack.document import BugChart, BugCount, State, Tone
from npi.reports.text.bugs import origin_words, state_words

_MAX_BUGS, _MAX_POINTS = 9, 60
_TONES: dict[str, Tone] = {"blocking": "bad", "waived": "warning"}


def bugs(facts: Facts) -> Topic | None:
    if not (register := facts.bugs).origins:
        return None
    counts = Counter((_severity(row), row.state) for row in register.all)
    rows: list[Sequence[Value]] = [
        (name, *(counts[name, state] for state in ("blocking", "waived", "open", "closed")))
        for name in sorted({name for name, _ in counts})
    ]
    headings = [*columns(("Severity", 2)), *numbers("Blocking", "Waived", "Other open", "Closed")]
    waived = any(row.state == "waived" for row in register.open)
    right: list[Part] = [
        brief(
            FullList("Bugs by severity", headings, rows), len(SEVERITIES) + 1, *[] if waived else ["Waived"]
        )
    ]
    days = register.counts
    if len(days) > 1:
        thinned = days[::-1][:: -(-len(days) // _MAX_POINTS)][::-1]
        right.append(
            BugChart(title="Bugs over time", points=tuple(BugCount(**day._asdict()) for day in thinned))
        )
    right.append(
        FullList("Bugs over time", [*columns(("Day", 2)), *numbers("Open", "Closed")], days, limit=0)
    )
    return Topic(_finding(facts), (), [_open_bugs(facts)], right, 0.62)


def _finding(facts: Facts) -> str:
    register, phases = facts.bugs, [phase.id for phase in facts.program.phases]
    by_now = phases[: phases.index(facts.gate.phase.id) + 1]
    states = Counter(row.state for row in register.open if row.gate in by_now)
    if any(each.rule.kind == "open_bugs" for each in facts.criteria) or states:
        blocks = (
            pluralize(states["blocking"], "bug blocks", "bugs block")
            if states["blocking"]
            else "No listed bug blocks"
        )
        verdict = f"{blocks} {facts.name}" + (
            f", and {pluralize(states['waived'], 'is', 'are')} waived" if states["waived"] else ""
        )
    else:
        verdict = f"No {facts.name} criterion counts bugs"
    closed = len(register) - len(register.open)
    return clauses(
        verdict, f"in all, {pluralize(len(register.open), 'is', 'are')} open and {closed:,} closed"
    )


def _open_bugs(facts: Facts) -> FullList:
    titles = {each.id: each.title for each in facts.program.criteria}
    rows = [
        (
            *(row.bug.id, row.severity, row.bug.title),
            State(text=state_words(facts.program, row), tone=_TONES.get(row.state, "neutral")),
            *(row.bug.owner, row.bug.fix_by, titles.get(row.bug.criterion, row.bug.criterion), row.remarks),
        )
        for row in facts.bugs.open
    ]
    headings = columns(
        *(("Bug", 1.4), ("Sev.", 0.8), ("Title", 4), ("State", 1.8)),
        *(("Owner", 1.8), ("Fix by", 1.5), ("Fixes", 1.6), ("Remarks", 3)),
    )
    origins = origin_words(facts.bugs)
    return brief(
        FullList("Open bugs", headings, rows, f"None. {origins}", origins), _MAX_BUGS, "Fixes", "Remarks"
    )


def _severity(row: ListedBug) -> str:
    return row.severity if row.severity in SEVERITIES else "Not placed"
