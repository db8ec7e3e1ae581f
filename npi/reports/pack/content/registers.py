"""The risks, ranked, and the open actions."""

from collections.abc import Iterator

from npi.gating.gates.actions import actions_of
from npi.model.registers.risks import percent_text
from npi.readiness.goals import goal
from npi.readiness.risk_register import listed_risks, risk_gains
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, columns, numbers
from npi.reports.pack.document import State
from npi.reports.text.registers import action_status_words, risk_status_words

_MAX_RISKS_SHOWN = 15


def risks(facts: Facts) -> Iterator[Part]:
    linked = facts.assessment.with_server_links
    phase = facts.gate.phase.id if facts.is_open and not facts.gates_ignore_plan else None
    rows = [
        (
            each.risk.title,
            each.task_title,
            f"{percent_text(each.risk.probability)} of {each.risk.impact}",
            each.p80_gain_days,
            each.mean_gain_days,
            each.risk.owner,
            State(text=risk_status_words(each), tone="warning" if each.overdue else "neutral"),
            each.risk.mitigation,
        )
        for each in listed_risks(linked, risk_gains(linked, phase))
        if each.status != "closed"
    ]
    headings = [
        *columns(("Risk", 3), ("Task", 2), ("Odds", 1.5)),
        *numbers("P80 gain", "Mean gain"),
        *columns(("Owner", 1.6), ("State", 2.4), ("Mitigation", 3)),
    ]
    if facts.program.risks:
        note = f"Gains are working days off the {goal(linked, phase).title}, if that risk alone is retired."
        yield FullList("Risks", headings, rows, "No risk is open.", note, _MAX_RISKS_SHOWN)
    if changes := [(text[0].upper() + text[1:],) for text in facts.diff.risk_changes]:
        yield FullList("Changes to the risks", columns(("Change", 10)), changes, limit=_MAX_RISKS_SHOWN)


def actions(facts: Facts) -> Iterator[Part]:
    today, since = facts.local(facts.now.moment).date(), len(facts.diff.before.entries)
    shown = [each for each in actions_of(facts.now.entries) if each.terms.open or each.latest.number > since]
    shown.sort(key=lambda each: (not each.terms.open, each.terms.due is None, each.terms.due))
    rows = [
        (
            str(each.number),
            each.terms.text,
            each.terms.owner,
            each.terms.due,
            State(
                text=action_status_words(each.terms, today),
                tone="bad" if each.terms.is_overdue(today) else "neutral",
                note=each.note,
            ),
            each.terms.review,
        )
        for each in shown
    ]
    headings = columns(
        ("No.", 0.6), ("Action", 5), ("Owner", 1.8), ("Due", 1.6), ("State", 2.8), ("Raised at", 1.6)
    )
    if rows:
        yield FullList("Actions", headings, rows, note="Actions do not block the gate.")
