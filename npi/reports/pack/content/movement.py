"""What moved and why, and how the forecast and the buffer have run."""

from collections.abc import Iterator

from npi.gating.revisions.changes import Listed, listed_changes
from npi.model.dates import date_of
from npi.readiness.diffs import DiffSide
from npi.readiness.journal.account import Account
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, columns, gate_state, numbers, state_cell
from npi.reports.pack.document import (
    Bar,
    Bars,
    FeverChart,
    FeverPoint,
    ForecastChart,
    ForecastPoint,
    Marker,
    State,
)
from npi.reports.text.diffs import (
    days_by_cause,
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

_MAX_BARS = 12
_LOWER_BOUND = "The last point is only a lower bound: some delay has no estimate."


def what_moved(facts: Facts) -> Iterator[Part]:
    diff = facts.diff
    yield f"{move_sentence(diff)} {work_sentence(diff)}"
    if diff.account and rounded_shares(diff.account):
        yield _causes_chart(diff.account)
        yield _causes(diff.account)
    rows = [
        (each.title, _state(diff.before, each.phase, each.before), _state(diff.after, each.phase, each.after))
        for each in state_changes(diff)
    ]
    headings = columns(("Gate, sign-off or criterion", 5), ("Was", 2), ("Is", 2))
    yield FullList("Changes of state", headings, rows, "No gate, sign-off or criterion changed its state.")
    if facts.fever and (chart := forecast_chart(facts)):  # with no baseline, it is on page one
        yield chart


def _state(side: DiffSide, phase_id: str, state: str | None) -> State:
    if state is None:
        return State(text=state_words(state), tone="neutral")
    return state_cell(gate_state(side.assessment, phase_id) if state == "ready" else state)


def _causes_chart(moved: Account) -> Bars:
    causes = days_by_cause(moved)
    if len(causes) > _MAX_BARS:
        named, rest = causes[: _MAX_BARS - 1], causes[_MAX_BARS - 1 :]
        causes = [*named, ("other causes", sum(days for _, days in rest))]
    bars = tuple(Bar(label=cause.capitalize(), value=days, text=signed_days(days)) for cause, days in causes)
    return Bars(
        title="The move by cause, in working days", bars=bars, note=f"Total: {signed_days(moved.days)}."
    )


def _causes(moved: Account) -> FullList:
    rows = [
        (each.subject.title, cause_words(each), each.subject.owner, reason_words(each), days)
        for each, days in rounded_shares(moved)
    ]
    headings = [
        *columns(("What", 3.5), ("Cause", 2.5), ("Owner", 1.8), ("Reason", 4)),
        *numbers("Working days"),
    ]
    note = f"All the causes add up to {signed_days(moved.days)}. Each was charged when it moved the date."
    return FullList("Causes of the move", headings, rows, note=note, limit=20)


def fever_chart(facts: Facts) -> FeverChart | None:
    if not (reading := facts.fever):
        return None
    points = tuple(
        FeverPoint(
            day=point.moment.date(), complete_percent=then.complete_percent, used_percent=then.used_percent
        )
        for point in facts.trend
        if (then := point.fever) and then.baseline.number == reading.baseline.number
    )
    zones, title = facts.program.buffer, f"Buffer trend: {reading.goal.title}"
    note = _LOWER_BOUND if reading.goal.unestimated_reasons else ""
    return FeverChart(title=title, points=points, amber=zones.amber, red=zones.red, note=note)


def forecast_chart(facts: Facts) -> ForecastChart | None:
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
    last = ", including the last" if goals[max(goals)].unestimated_reasons else ""
    note = (
        f'Only "no earlier than": {open_ended} of these {len(goals)} forecasts{last}.' if open_ended else ""
    )
    return ForecastChart(
        title=f"{phase.name} forecast over time",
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
            each.change.text,
            loosens if each.change.loosens else "",
        )
        for each in sorted(listed, key=lambda each: not each.change.loosens)
    ]
    return FullList(title, columns(("When", 1.3), ("Kind", 1.1), ("Change", 7), ("Effect", 1.4)), rows, empty)
