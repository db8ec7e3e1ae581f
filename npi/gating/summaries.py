"""A verdict in one sentence, with its numbers and its nodes."""

from collections.abc import Iterator, Sequence

from npi.gating.counting.scope import Scope
from npi.gating.rollcall import RollCall
from npi.gating.rules import subjects_of
from npi.gating.rules.findings import Mark
from npi.model.wording import count, some

_NAMED = 5


def summary_of(call: RollCall) -> str:
    text = "; ".join(filter(None, _clauses(call)))
    return text or f"No result for {some([subject.name for subject in subjects_of(call.scope.rule)], 3)}"


def _clauses(call: RollCall) -> Iterator[str]:
    finding, nodeless = call.finding, call.nodeless
    if call.whole:
        yield call.whole.note + (f" on {some(call.failing)}" if call.failing and not call.roster else "")
    if call.roster and call.failing:
        yield f"{_of_roster(len(call.failing), call)} {finding.failing} ({_failures(call)})"
    elif call.roster and not call.whole:
        yield f"{_of_roster(len(call.roster) - len(call.silent), call)} {finding.passing}"
    if nodeless:
        yield _nodeless(nodeless, call)
    if not call.whole or call.marks:
        yield from _silent(call)
    if call.roster and call.state == "met" and (call.failing or call.silent):
        yield f"within the tolerance of {count(call.tolerated, 'node')}"
    if call.marks or call.whole:
        yield call.shortfall
        yield from finding.remarks
    first = finding.first_pass
    if first and not call.whole and first.tried - first.passed > len(call.failing):
        yield f"first-pass yield {first.passed:,} of {first.tried:,}"


def _of_roster(number: int, call: RollCall) -> str:
    return f"{number:,} of {count(len(call.roster), 'node')}"


def _failures(call: RollCall) -> str:
    first, *others = call.failing
    lead = f"{call.finding.worst}: " if call.finding.worst and others else ""
    return f"{lead}{first}, {call.marks[first].note}{_also(others)}"


def _also(others: Sequence[str]) -> str:
    return f"; also {some(others, _NAMED - 1)}" if others else ""


def _nodeless(mark: Mark, call: RollCall) -> str:
    if mark.outcome == "fail":
        return f"a result that names no node is {call.finding.failing} ({mark.note})"
    if call.roster:
        return "results that name no node do not cover the roster"
    if call.whole:
        return ""
    if mark.outcome == "pass":
        return f"Results that name no node: {call.finding.passing}"
    return f"No usable result ({mark.note})"


def _silent(call: RollCall) -> Iterator[str]:
    unheard = [node for node in call.silent if node not in call.marks]
    if doubtful := [node for node in call.silent if node in call.marks]:
        first, *others = doubtful
        yield f"{_have(doubtful)} no usable result ({first}, {call.marks[first].note}{_also(others)})"
    if unheard:
        yield f"{_have(unheard)} no result ({some(unheard, _NAMED)})"


def _have(nodes: Sequence[str]) -> str:
    return f"{count(len(nodes), 'node')} {'has' if len(nodes) == 1 else 'have'}"


def off_roster_clause(marks: dict[str, Mark]) -> str:
    failing = [node for node in sorted(marks) if marks[node].outcome == "fail"]
    named = some([*failing, *sorted(marks.keys() - set(failing))], _NAMED)
    if failing:
        named += f"; {len(failing):,} failing"
    return f"{count(len(marks), 'node')} off the roster also reported ({named})"


def uncounted_clause(scope: Scope) -> str:
    """Why the newest result that was turned away does not count, if there is one."""
    subject = subjects_of(scope.rule)[0]
    if not (demands := scope.demands(subject)):
        return ""
    view = scope.unfiltered(subject)
    turned_away = (each for each in view.series.values() if not all(d.met_by(each) for d in demands))
    others = view.only(turned_away).having((None, "pass")).latest()
    newest = max(others, key=lambda record: (record.time, record.series.id), default=None)
    unmet = [demand.wording for demand in demands if newest and not demand.met_by(newest.series)]
    return f"another result does not count, as it is not {' or '.join(unmet)}" if unmet else ""
