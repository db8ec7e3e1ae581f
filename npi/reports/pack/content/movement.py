"""What moved and why, how the forecast has run, and the changes to the bar."""

from collections.abc import Iterator

from npi.gating.revisions.changes import Listed, listed_changes
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.readiness.diffs import DiffSide
from npi.readiness.journal.account import Account
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import (
    FullList,
    Part,
    Topic,
    brief,
    clauses,
    clip,
    columns,
    gate_state,
    numbers,
    state_cell,
)
from npi.reports.pack.document import (
    Bar,
    Bars,
    ForecastChart,
    ForecastPoint,
    Marker,
    State,
)
from npi.reports.text.diffs import (
    days_by_cause,
    gate_move_words,
    move_sentence,
    reason_words,
    rounded_shares,
    side_words,
    signed_days,
    state_changes,
    state_words,
    work_sentence,
)
from npi.reports.text.goals import cause_words
from npi.reports.text.names import with_names

_MAX_BARS, _MAX_CAUSES, _MAX_STATES = 5, 4, 4
_WORST_FIRST = ("bad", "warning", "neutral", "good")


def what_moved(facts: Facts) -> Topic | None:
    if facts.is_unplanned and not facts.diff.removed:
        return None
    diff, moved = facts.diff, facts.diff.account
    left: list[Part] = []
    right: list[Part] = []
    if moved and rounded_shares(moved):
        left.append(brief(_causes(moved), _MAX_CAUSES))
        right += _causes_chart(moved)
    rows = [
        (each.title, _state(diff.before, each.phase, each.before), _state(diff.after, each.phase, each.after))
        for each in state_changes(diff)
    ]
    rows.sort(key=lambda row: _WORST_FIRST.index(row[2].tone))
    headings = columns(("Gate, sign-off or criterion", 5), ("Was", 2), ("Is", 2))
    states = FullList("Changes of state", headings, rows, "No gate, sign-off or criterion changed its state.")
    left.append(brief(states, _MAX_STATES if moved and rounded_shares(moved)[2:] else _MAX_STATES + 2))
    right += filter(None, [_forecast_chart(facts)])
    return Topic(_finding(facts), [f"{move_sentence(diff)} {work_sentence(diff)}"], left, right, 0.63)


def _finding(facts: Facts) -> str:
    before = facts.diff.before
    since = f"since review {before.review}" if before.review else f"since {format_date(before.moment)}"
    if not (moved := facts.diff.account):
        return f"{facts.name} has no earlier forecast to compare with"
    if not round(moved.days, 2):
        bound = (
            ", but is now only a lower bound"
            if moved.after.unestimated_reasons and not moved.before.unestimated_reasons
            else ""
        )
        return f"{facts.name} has not moved {since}{bound}"
    same_way = [share for share, days in rounded_shares(moved) if days * moved.days > 0]
    largest = f"the largest cause is “{clip(same_way[0].subject.title, 45)}”" if same_way else ""
    return clauses(f"{facts.name} has moved {gate_move_words(moved)} {since}", largest)


def _state(side: DiffSide, phase_id: str, state: str | None) -> State:
    if state is None:
        return State(text=state_words(state), tone="neutral")
    return state_cell(gate_state(side.assessment, phase_id) if state == "ready" else state)


def _causes_chart(moved: Account) -> list[Bars]:
    """Only where the table cannot show every cause."""
    if len(rounded_shares(moved)) <= _MAX_CAUSES:
        return []
    causes = days_by_cause(moved)
    if len(causes) > _MAX_BARS:
        named, rest = causes[: _MAX_BARS - 1], causes[_MAX_BARS - 1 :]
        causes = [*named, ("other causes", sum(days for _, days in rest))]
    bars = tuple(Bar(label=cause.capitalize(), value=days, text=signed_days(days)) for cause, days in causes)
    return [Bars(title="All causes, in working days", bars=bars)]


def _causes(moved: Account) -> FullList:
    rows = [
        (each.subject.title, cause_words(each), each.subject.owner, reason_words(each), days)
        for each, days in rounded_shares(moved)
    ]
    headings = [
        *columns(("What", 3.5), ("Cause", 2.5), ("Owner", 1.8), ("Why", 4.5)),
        *numbers("Days later"),
    ]
    note = f"In working days. All the causes add up to {signed_days(moved.days)}."
    return FullList("Causes of the move", headings, rows, note=note)


def _forecast_chart(facts: Facts) -> ForecastChart | None:
    phase, reading = facts.gate.phase, facts.fever
    goals = {
        each.moment.date(): each.forecasts[phase.id] for each in facts.trend if phase.id in each.forecasts
    }
    if len(goals) < 2:
        return None
    levels = {"Deadline": phase.deadline}
    if reading and reading.goal.phase == phase.id:
        levels["Commitment"] = reading.baseline.terms.commitment
    open_ended = sum(1 for goal in goals.values() if goal.unestimated_reasons)
    last = ", including the last," if goals[max(goals)].unestimated_reasons else ""
    note = (
        f"{open_ended} of these {len(goals)} forecasts{last} had a delay with no estimate."
        if open_ended
        else ""
    )
    return ForecastChart(
        title=f"{facts.name} forecast over time",
        points=tuple(ForecastPoint(day=when, forecast=goal.date.date()) for when, goal in goals.items()),
        markers=tuple(Marker(label=label, day=date_of(when)) for label, when in levels.items() if when),
        note=note,
    )


def changed_terms(facts: Facts) -> Iterator[Part]:
    """Loosened criteria are listed in every later pack, so that freezing twice cannot hide them."""
    before = facts.diff.before
    none = f"No change to the bar, signers, roster or evidence since {side_words(before)}."
    yield _changes(facts, "Changes in this period", facts.diff.changes, none)
    earlier = [each for each in listed_changes(facts.program, before.entries) if each.change.loosens]
    yield _changes(facts, "Earlier loosening", earlier[::-1])


def _changes(facts: Facts, title: str, listed: list[Listed], empty: str = "") -> FullList:
    loosens = state_cell("waived", words="▲ Loosens")
    rows = [
        (
            facts.local(each.entry.time),
            each.change.kind.capitalize(),
            with_names(facts.program, each.change.text),
            loosens if each.change.loosens else "",
        )
        for each in sorted(listed, key=lambda each: not each.change.loosens)
    ]
    return FullList(title, columns(("When", 1.3), ("Kind", 1.1), ("Change", 7), ("Effect", 1.4)), rows, empty)
