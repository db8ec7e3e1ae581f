"""The gates on a time axis against the baseline, and the outlook of each."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

from npi.gating.gates.gates import Gate
from npi.model.dates import date_of
from npi.model.formatting import format_date, format_days, half_days
from npi.readiness.buffer.fever import Fever
from npi.readiness.outlook import due_blockers
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import (
    FullList,
    Part,
    Topic,
    Value,
    clauses,
    clip,
    columns,
    gate_state,
    in_workbook,
    numbers,
    state_cell,
    tone_of,
)
from npi.reports.pack.document import FeverChart, FeverPoint, Marker, Stage, Timeline
from npi.reports.text.diffs import signed_days
from npi.reports.text.goals import chance_words, date_words, fever_sentence
from npi.reports.text.status import NO_DATE, NO_PLAN, STATE_WORDS, forecast_words

_MAX_STAGES = 7
_MAX_STAGES_ABOVE_BUFFER = 5
_LOWER_BOUND = "The last point is only a lower bound: some delay has no estimate."


def timeline(facts: Facts) -> Topic:
    baseline = _baseline_dates(facts)
    if facts.is_unplanned:
        return Topic(NO_PLAN, [in_workbook(_all_gates(facts, baseline))])
    chart = _chart(facts, baseline)
    top: list[Part] = [chart, in_workbook(_all_gates(facts, baseline))]
    if not facts.fever:
        return Topic(
            _finding(facts), [*top, "No baseline is set, so there is no commitment to compare with."]
        )
    outlook = _outlook(facts, facts.fever)
    if len(chart.stages) > _MAX_STAGES_ABOVE_BUFFER:
        return Topic(_finding(facts), [*top, " ".join(outlook)])
    return Topic(_finding(facts), top, outlook, [_fever_chart(facts, facts.fever)], 0.55)


def _finding(facts: Facts) -> str:
    when = forecast_words(facts.assessment, facts.gate.phase.id)
    own = f"{facts.name} forecast: {when}" if facts.is_open else f"{facts.name} has exited"
    if not (reading := facts.fever):
        return f"{own}, with no commitment yet" if facts.is_open else own
    target, commitment = reading.goal, reading.baseline.terms.commitment
    title = f"the {clip(target.title, 30)}" if target.phase else "the finish"
    if target.phase and facts.assessment.gate(target.phase).state == "exited":
        return clauses(own, f"{title} was committed for {format_date(commitment)}")
    if target.unfit_reasons:
        return clauses(own, f"{title} has no date, as work cannot fit the servers")
    subject = "it" if target.phase == facts.gate.phase.id else title
    committed = f"its commitment of {format_date(commitment)}"
    if target.date.date() > commitment:
        late = format_days(half_days(abs(reading.used_days - reading.buffer_days)), "working")
        return clauses(
            own, f"{subject} misses {committed} by {'at least ' * bool(target.unestimated_reasons)}{late}"
        )
    if chance := facts.chance(target.phase):
        return clauses(own, f"the chance that {subject} keeps {committed} is {chance}")
    return clauses(own, f"{subject} keeps {committed}")


def _outlook(facts: Facts, reading: Fever) -> list[str]:
    target, terms = reading.goal, reading.baseline.terms
    lines = [
        f"{clip(target.title)}: committed for {format_date(terms.commitment)}, "
        f"and forecast {date_words(target)}. The baseline's forecast was {format_date(terms.forecast)}.",
        fever_sentence(reading),
    ]
    if odds := facts.odds(target.phase):
        lines.append(
            f"P80, by which 80% of simulated runs finish: {date_words(target, odds.spread.date(80))}."
        )
    return lines


def _baseline_dates(facts: Facts) -> dict[str | None, datetime]:
    """Each gate's forecast when the commitment was made."""
    if not facts.fever:
        return {}
    baseline = facts.fever.baseline
    then = next((each.forecasts for each in facts.trend if each.moment == baseline.entry.time), {})
    dated = {phase: each.date for phase, each in then.items() if not each.unfit_reasons}
    return dated | {baseline.terms.phase: baseline.terms.forecast}


def _chart(facts: Facts, baseline: Mapping[str | None, datetime]) -> Timeline:
    """From the gate before the one under review, or before the next one if that is earlier."""
    gates = facts.assessment.evaluation.gates
    here = next(n for n, gate in enumerate(gates) if gate is facts.gate)
    exited = sum(gate.state == "exited" for gate in gates)
    first = max(0, min(here, exited - 1), here - _MAX_STAGES + 1)
    stages, start = [], date_of(facts.program.start)
    for number, gate in enumerate(gates[: first + _MAX_STAGES]):
        if gate.declared and not gate.exited_on:
            continue
        stage = _stage(facts, gate, start, baseline.get(gate.phase.id))
        stages += [stage] * (number >= first)
        start = stage.finish
    markers = [Marker(label="Today", day=facts.now.moment.date())]
    if facts.fever:
        markers.append(Marker(label="Commitment", day=facts.fever.baseline.terms.commitment))
    if facts.is_open and (deadline := facts.gate.phase.deadline):
        markers.append(Marker(label=f"{facts.name} deadline", day=date_of(deadline)))
    notes = (
        "In brackets: working days later than the baseline." * any("(" in each.note for each in stages),
        "≥ marks a lower bound: some delay has no estimate." * any("≥" in each.text for each in stages),
        'Later gates are in the workbook\'s sheet "Gates".' * (len(gates) > first + _MAX_STAGES),
    )
    note = " ".join(filter(None, notes))
    return Timeline(title="", stages=tuple(stages), markers=tuple(markers), note=note)


def _stage(facts: Facts, gate: Gate, start: date, baseline: datetime | None) -> Stage:
    assessment, phase = facts.assessment, gate.phase
    forecast, odds, state = (
        assessment.forecast(phase.id),
        facts.odds(phase.id),
        gate_state(assessment, phase.id),
    )
    finish = date_of(gate.exited_on if gate.declared and gate.exited_on else forecast.date)
    bound = "≥ " if forecast.unestimated_reasons and not gate.declared else ""
    note = f"Baseline: {format_date(baseline)}" if baseline else ""
    if (
        baseline
        and not forecast.unestimated_reasons
        and (days := assessment.schedule.days_between(baseline, forecast.date))
    ):
        note += f" ({signed_days(days)})"
    words = STATE_WORDS[state].partition(" ")[2]  # a chart's font lacks the symbol
    return Stage(
        label=clip(phase.name, 30),
        start=min(start, finish),
        finish=finish,
        tone=tone_of(state),
        text=f"{words}: {NO_DATE if forecast.unfit_reasons else bound + format_date(finish)}",
        note=note,
        baseline=baseline and baseline.date(),
        p80=odds.spread.date(80).date() if odds and not forecast.unfit_reasons else None,
    )


def _fever_chart(facts: Facts, reading: Fever) -> FeverChart:
    points = tuple(
        FeverPoint(
            day=point.moment.date(), complete_percent=then.complete_percent, used_percent=then.used_percent
        )
        for point in facts.trend
        if (then := point.fever) and then.baseline.number == reading.baseline.number
    )
    zones, note = facts.program.buffer, _LOWER_BOUND if reading.goal.unestimated_reasons else ""
    return FeverChart(title="", points=points, amber=zones.amber, red=zones.red, note=note)


def _all_gates(facts: Facts, baseline: Mapping[str | None, datetime]) -> FullList:
    headings = columns(("Gate", 1.5), ("State", 2), ("Unpadded forecast", 2.6), ("P80", 2.6))
    rows = [
        (*_gate_row(facts, gate), baseline.get(gate.phase.id)) for gate in facts.assessment.evaluation.gates
    ]
    return FullList(
        "Gates",
        [*headings, *columns(("Chance of its date", 2.8)), *numbers("Blockers"), *columns(("Baseline", 1.5))],
        rows,
    )


def _gate_row(facts: Facts, gate: Gate) -> Sequence[Value]:
    odds = facts.odds(gate.phase.id)
    return (
        gate.phase.name,
        state_cell(gate_state(facts.assessment, gate.phase.id)),
        forecast_words(facts.assessment, gate.phase.id),
        date_words(odds.goal, odds.spread.date(80)) if odds else "",
        chance_words(odds) if odds else "",
        len(due_blockers(facts.assessment, gate)),
    )
