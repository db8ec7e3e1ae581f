"""The risks, ranked by what retiring each would gain."""

from collections.abc import Sequence

from npi.model.formatting import format_days, pluralize
from npi.model.registers.risks import percent_text
from npi.readiness.goals import goal
from npi.readiness.risk_register import ListedRisk, listed_risks, risk_gains
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Topic, Value, brief, clip, columns, numbers
from npi.reports.pack.document import State
from npi.reports.text.registers import risk_status_words

_MAX_RISKS, _MAX_CHANGES = 6, 3


def risks(facts: Facts) -> Topic | None:
    if not (facts.program.risks or facts.diff.risk_changes):
        return None
    linked = facts.assessment.with_server_links
    phase = facts.gate.phase.id if facts.is_open and not facts.gates_ignore_plan else None
    listed = [each for each in listed_risks(linked, risk_gains(linked, phase)) if each.status != "closed"]
    headings = [
        *columns(("Risk", 3), ("Task", 2), ("Odds of a delay", 1.5)),
        *columns(("Owner", 1.4), ("State", 1.9), ("Mitigation", 3.4)),
        *numbers("P80 gain", "Mean gain"),
    ]
    rows = [_row(each) for each in listed]
    target = goal(linked, phase).title
    note = f"Gains are working days off the {target}, if that risk alone is retired."
    changes = [(text[0].upper() + text[1:],) for text in facts.diff.risk_changes]
    parts = (
        brief(FullList("Risks", headings, rows, "No risk is open.", note), _MAX_RISKS, "Task"),
        brief(FullList("Changes to the risks", columns(("Change", 10)), changes), _MAX_CHANGES),
    )
    return Topic(_finding(listed, clip(target, 30)), parts)


def _row(listed: ListedRisk) -> Sequence[Value]:
    risk, (state, _, deadline) = listed.risk, risk_status_words(listed).partition("; ")
    return (
        *(risk.title, listed.task_title, f"{percent_text(risk.probability)} of {risk.impact}", risk.owner),
        State(text=state, tone="warning" if listed.overdue else "neutral", note=deadline),
        risk.mitigation,
        *(None if days is None else round(days, 1) for days in (listed.p80_gain_days, listed.mean_gain_days)),
    )


def _finding(listed: list[ListedRisk], target: str) -> str:
    drawn = [each for each in listed if each.status == "drawn"]
    if not drawn:
        return "No open risk bears on the dates"
    count, first = pluralize(len(drawn), "risk is open", "risks are open"), drawn[0]
    if days := round(first.p80_gain_days or 0, 1):
        effect = f"“{clip(first.risk.title)}” adds {format_days(days, 'working')} to"
    else:
        effect = "none on its own moves" if drawn[1:] else "it does not move"
    return f"{count}; {effect} the P80 of the {target}"
