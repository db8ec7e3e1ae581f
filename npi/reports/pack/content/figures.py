"""The key figures of page one."""

from npi.model.formatting import format_date, pluralize
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.document import Figure
from npi.reports.text.diffs import gate_move_words
from npi.reports.text.goals import ZONE_WORDS, chance_words, date_words, used_words
from npi.reports.text.status import forecast_words, ttp_words


def key_figures(facts: Facts) -> tuple[Figure, ...]:
    return tuple(each(facts) for each in (_forecast, _p80, _commitment, _ttp, _buffer, _criteria))


def _forecast(facts: Facts) -> Figure:
    phase, moved = facts.gate.phase, facts.diff.account
    value = forecast_words(facts.assessment, phase.id)
    if not facts.is_open:
        recorded = f"Recorded by {facts.gate.exit.by}" if facts.gate.exit else ""
        return Figure(label=f"{phase.name} exit", value=value, note=recorded)
    since = f"; {gate_move_words(moved)} since {format_date(facts.diff.before.moment)}" if moved else ""
    return Figure(label=f"{phase.name} forecast", value=value, note=f"Unpadded{since}")


def _p80(facts: Facts) -> Figure:
    phase = facts.gate.phase
    if not (odds := facts.odds(phase.id)):
        why = "No work leads to this gate" if facts.is_open else "The gate has exited"
        return Figure(label=f"{phase.name} P80", value="none", note=why)
    value = date_words(odds.goal, odds.spread.date(80))
    return Figure(label=f"{phase.name} P80", value=value, note="80% of simulated runs finish by then")


def _commitment(facts: Facts) -> Figure:
    if not facts.fever:
        deadline = facts.gate.phase.deadline
        return Figure(
            label="Commitment", value="none", note=f"Deadline {format_date(deadline)}" if deadline else ""
        )
    goal, odds = facts.fever.goal, facts.odds(facts.fever.goal.phase)
    note = f"Forecast {date_words(goal)}; chance {chance_words(odds).partition(' by ')[0]}" if odds else ""
    return Figure(
        label=f"Commitment: {goal.title}", value=format_date(facts.fever.baseline.terms.commitment), note=note
    )


def _ttp(facts: Facts) -> Figure:
    supplier_ga, last = facts.program.supplier_ga, facts.program.production_phase.name
    note = (
        f"Supplier GA, {format_date(supplier_ga)}, to {last} exit"
        if supplier_ga
        else "No supplier GA is stated"
    )
    return Figure(label="Time to production", value=ttp_words(facts.assessment), note=note)


def _buffer(facts: Facts) -> Figure:
    if not (reading := facts.fever):
        return Figure(label="Buffer", value="no baseline")
    note = f"Used {used_words(reading)}"
    if (ahead := -round(reading.used_days, 2)) > 0:
        note = f"{pluralize(ahead, 'day')} ahead of the baseline"
        if reading.goal.unestimated_reasons:
            note += ", at best"
    return Figure(label="Buffer", value=ZONE_WORDS[reading.zone], note=note)


def _criteria(facts: Facts) -> Figure:
    states = [facts.assessment.evaluation.verdicts[each.id].state for each in facts.criteria]
    signoffs = [each.state for each in facts.gate.signoffs]
    notes = []
    if waived := states.count("waived"):
        notes.append(f"{waived} waived")
    if signoffs:
        notes.append(f"{signoffs.count('approved')} of {pluralize(len(signoffs), 'group')} approved")
    value = f"{states.count('met')} of {len(states)} met" if states else "none"
    return Figure(label="Criteria", value=value, note="; ".join(notes))
