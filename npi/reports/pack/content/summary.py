"""The first slide: the verdict, the ask, the key figures, and what no choice of sections may hide."""

from collections.abc import Iterator

from npi.gating.gates.flags import HOW_GREEN
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.readiness.goals import goal
from npi.reports.pack.agenda import SECTIONS, Agenda
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import clip, gate_state, tone_of
from npi.reports.pack.document import Figure, Statement, Summary, Table
from npi.reports.text.diffs import gate_move_words
from npi.reports.text.goals import ZONE_WORDS, date_words, used_words
from npi.reports.text.status import forecast_words, headline, outlook_reasons, reason_words, ttp_words

_MAX_REASON_LENGTH, _MAX_NAMED, _MAX_NAME_LENGTH = 260, 2, 40


def summary(facts: Facts, agenda: Agenda, blockers: Table, decisions: int) -> Summary:
    said = {
        "The ask": agenda.ask or _ask(facts, decisions),
        "The TPM's recommendation": agenda.recommendation or "None given.",
        "The TPM's summary": agenda.summary,
    }
    return Summary(
        verdict=headline(facts.assessment, facts.gate.phase.id),
        tone=tone_of(gate_state(facts.assessment, facts.gate.phase.id)),
        reason=_reason(facts),
        figures=tuple(each(facts) for each in (_forecast, _p80, _commitment, _ttp, _buffer, _criteria)),
        blockers=blockers,
        statements=tuple(Statement(label=label, text=text) for label, text in said.items() if text),
        caveats=tuple(_caveats(facts, agenda)),
    )


def _ask(facts: Facts, decisions: int) -> str:
    if facts.is_unplanned:
        return f"Agree a plan and exit criteria. Until then, nothing speaks for or against {facts.name}."
    if facts.gate.state == "ready":
        return f"Agree to exit {facts.name}."
    if facts.gate.state == "awaiting_signoff":
        awaited = [each.group.title for each in facts.gate.signoffs if each.state != "approved"]
        return f"{_named(awaited)} to approve or veto {facts.name}."
    state = f"{facts.name} cannot exit yet" if facts.is_open else f"{facts.name} has exited"
    if not decisions:
        return f"{state}. No decision is needed today."
    count = pluralize(decisions, "decision is", "decisions are")
    return f"{state}. {count} needed: see “Decisions and actions”."


def _reason(facts: Facts) -> str:
    if facts.gate.declared:
        return "It closed before the program was loaded, and so was declared, not judged."
    where = facts.assessment, facts.gate.phase.id
    reason = clip(" ".join([reason_words(*where), *outlook_reasons(*where)]), _MAX_REASON_LENGTH).strip()
    if not facts.program.tasks:
        return f"{reason} The plan has no tasks, so its dates say nothing yet.".lstrip()
    if not facts.gates_ignore_plan:
        return reason
    finish = date_words(goal(facts.assessment, None))
    caveat = f"No unfinished task leads to a gate, so the forecast ignores the plan. Its finish: {finish}."
    return f"{reason} {caveat}".lstrip()


def _caveats(facts: Facts, agenda: Agenda) -> Iterator[str]:
    evaluation = facts.assessment.evaluation
    vetoes = [
        f"{clip(each.group.title, 25)} at {clip(gate.phase.name, 12)}"
        for gate in evaluation.gates
        for each in gate.signoffs
        if each.state == "vetoed"
    ]
    waivers = [
        facts.program.criterion(each.terms.criterion).title
        for each in evaluation.waivers
        if each.state == "live"
    ]
    standing = [
        f"{pluralize(len(names), *nouns)}: {_named(names)}."
        for names, nouns in (
            (vetoes, ("open veto", "open vetoes")),
            (waivers, ("waiver in force", "waivers in force")),
        )
        if names
    ]
    if standing:
        yield " ".join([*standing, "Details are in the appendix."])
    if left_out := [title for key, title in SECTIONS.items() if key in agenda.leave_out]:
        yield f"Left out, but in the workbook: {', '.join(left_out)}."


def _named(names: list[str]) -> str:
    return truncated_list([clip(name, _MAX_NAME_LENGTH) for name in dict.fromkeys(names)], _MAX_NAMED)


def _forecast(facts: Facts) -> Figure:
    phase, moved = facts.gate.phase, facts.diff.account
    value = forecast_words(facts.assessment, phase.id)
    if not facts.is_open:
        recorded = f"Recorded by {facts.gate.exit.by}" if facts.gate.exit else ""
        return Figure(label=f"{phase.name} exit", value=value, note=recorded)
    if facts.is_unplanned:
        return Figure(label=f"{phase.name} forecast", value="none", note="There is no plan")
    since = f"; {gate_move_words(moved)} since {format_date(facts.diff.before.moment)}" if moved else ""
    unlimited = date_words(goal(facts.now.assessment, phase.id))
    gap = "" if unlimited == value else f"; {unlimited} with no limit on servers"
    return Figure(label=f"{phase.name} forecast", value=value, note=f"Unpadded{gap}{since}")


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
    goal, chance = facts.fever.goal, facts.chance(facts.fever.goal.phase)
    note = f"Forecast {date_words(goal)}; chance {chance}" if chance else ""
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
    if (ahead := -round(reading.used_days, 2)) > 0 and not reading.goal.unfit_reasons:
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
    if flagged := sum(flag.kind in HOW_GREEN for flag in facts.gate.flags):
        notes.append(f"{flagged} flagged")
    if signoffs:
        notes.append(f"{signoffs.count('approved')} of {pluralize(len(signoffs), 'group')} approved")
    value = f"{states.count('met')} of {len(states)} met" if states else "none"
    return Figure(label="Criteria", value=value, note="; ".join(notes))
