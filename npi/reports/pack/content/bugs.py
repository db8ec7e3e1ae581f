"""The bugs: how many there are, and which are open."""

from collections import Counter
from collections.abc import Iterator, Sequence

from npi.gating.bugs.register import ListedBug
from npi.model.bugs.words import SEVERITIES
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Value, columns, numbers
from npi.reports.pack.document import State, Tone
from npi.reports.text.bugs import count_words, state_words

_MAX_BUGS_SHOWN = 25
_TONES: dict[str, Tone] = {"blocking": "bad", "waived": "warning"}


def bugs(facts: Facts) -> Iterator[Part]:
    if not (register := facts.bugs).origins:
        return
    yield count_words(register)
    counts = Counter((_severity(row), row.state) for row in register.all)
    rows: list[Sequence[Value]] = [
        (name, *(counts[name, state] for state in ("blocking", "waived", "open", "closed")))
        for name in sorted({name for name, _ in counts})
    ]
    headings = [*columns(("Severity", 2)), *numbers("Blocking", "Waived", "Other open", "Closed")]
    yield FullList("Bugs by severity", headings, rows)
    listed = [
        (
            *(row.bug.id, row.severity, row.bug.title),
            State(text=state_words(facts.program, row), tone=_TONES.get(row.state, "neutral")),
            *(row.bug.owner, row.bug.fix_by, row.bug.criterion, row.remarks),
        )
        for row in register.open
    ]
    headings = columns(
        *(("Bug", 1.4), ("Severity", 1.1), ("Title", 4), ("State", 1.8)),
        *(("Owner", 1.8), ("Fix by", 1.5), ("Fixes", 1.6), ("Remarks", 3)),
    )
    yield FullList("Open bugs", headings, listed, limit=_MAX_BUGS_SHOWN)
    headings = [*columns(("Day", 2)), *numbers("Open", "Closed")]
    yield FullList("Bugs over time", headings, register.counts, limit=0)


def _severity(row: ListedBug) -> str:
    return row.severity if row.severity in SEVERITIES else "Not placed"
