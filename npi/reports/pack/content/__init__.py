"""Builds a review pack's content, which is the same in every format."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from npi.model.formatting import format_date
from npi.readiness.goals import goal
from npi.reports.pack.content import (
    bugs,
    criteria,
    decisions,
    deliveries,
    health,
    movement,
    path,
    registers,
    summary,
)
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, clip, gate_state, tone_of
from npi.reports.pack.content.summary import key_figures
from npi.reports.pack.document import Block, Pack, Paragraph, Section, Summary
from npi.reports.text.goals import date_words
from npi.reports.text.status import headline, outlook_reasons, reason_words

_MAX_BLOCKERS, _MAX_DECISIONS, _MAX_GRID_ROWS = 6, 5, 10  # on page one
_FIRST_PAGE_CHARACTERS, _MAX_REASON_LENGTH = 160, 260
_DRAFT, _SAMPLE = "DRAFT", "SAMPLE DATA"
_GATES = "Gates"
_SECTIONS = {
    "What moved, and why": movement.what_moved,
    "Critical path": path.critical_path,
    "Criteria": criteria.criteria,
    "Bugs": bugs.bugs,
    "Parts": deliveries.parts,
    "Risks": registers.risks,
    "Actions": registers.actions,
    "Product groups": decisions.groups,
    "Waivers and lapsing evidence": criteria.lapses,
    "Changes to the bar or the signers": movement.changed_terms,
    "PVT cleanliness and carry-over": health.clean_phases,
    "Plan checks": health.plan_checks,
    "Servers": health.servers,
    "Assumptions and ledger": health.assumptions,
}


def draft_of(facts: Facts) -> Pack:
    first_page = [
        (decisions.blockers(facts), _MAX_BLOCKERS),
        (decisions.decisions(facts), _MAX_DECISIONS),
        (summary.axes_by_gate(facts), _MAX_GRID_ROWS),
        (summary.groups_by_gate(facts), _MAX_GRID_ROWS),
    ]
    shortened = [whole for whole, limit in first_page if not whole.fits(limit, _FIRST_PAGE_CHARACTERS)]
    gates = summary.all_gates(facts)
    opening: dict[str, list[Part]] = {_GATES: [gates, *shortened]}
    sections = {title: list(parts(facts)) for title, parts in _SECTIONS.items()}
    for_workbook = [
        *(whole for whole, _ in first_page),
        gates,
        *(part for parts in sections.values() for part in parts if isinstance(part, FullList)),
        path.all_tasks(facts),
    ]
    program, moment = facts.program, facts.now.moment
    return Pack(
        title=f"{clip(program.title)}: {facts.gate.phase.name} review",
        subtitle=f"Draft, not frozen. {_as_of(moment)}",
        marks=(_DRAFT, _SAMPLE) if program.sample else (_DRAFT,),
        moment=moment,
        ledger_hash=facts.now.entries[-1].hash,
        footer=f"{clip(program.id, 40)} · {format_date(moment)}",
        summary=_summary(facts, first_page),
        sections=tuple(
            Section(title=title, blocks=tuple(_blocks(parts)))
            for title, parts in (opening | sections).items()
            if parts
        ),
        listings=tuple(whole.listing() for whole in for_workbook if whole.rows),
    )


def as_frozen(draft: Pack, number: int, by: str) -> Pack:
    named = {
        "subtitle": f"Review {number}, frozen by {by}. {_as_of(draft.moment)}",
        "marks": tuple(mark for mark in draft.marks if mark != _DRAFT),
        "footer": f"Review {number} · {draft.footer}",
    }
    return draft.model_copy(update=named)


def _as_of(moment: datetime) -> str:
    return f"As of {format_date(moment)} {moment:%H:%M %Z}"


def _summary(facts: Facts, first_page: Iterable[tuple[FullList, int]]) -> Summary:
    blockers, needed, axes, signoffs = (
        whole.table(limit, _FIRST_PAGE_CHARACTERS, f'the section "{_GATES}"') for whole, limit in first_page
    )
    return Summary(
        verdict=headline(facts.assessment, facts.gate.phase.id),
        tone=tone_of(gate_state(facts.assessment, facts.gate.phase.id)),
        reason=_reason(facts),
        figures=key_figures(facts),
        blockers=blockers,
        decisions=needed,
        axes=axes,
        groups=signoffs,
        trend=movement.fever_chart(facts) or movement.forecast_chart(facts),
    )


def _reason(facts: Facts) -> str:
    if facts.gate.declared:
        return "It closed before the program was loaded, and so was declared, not judged."
    where = facts.assessment, facts.gate.phase.id
    reason = clip(" ".join([reason_words(*where), *outlook_reasons(*where)]), _MAX_REASON_LENGTH)
    if not facts.gates_ignore_plan:
        return reason
    finish = date_words(goal(facts.assessment, None))
    caveat = f"No unfinished task leads to a gate, so the forecast ignores the plan. Its finish: {finish}."
    return f"{reason} {caveat}".lstrip()


def _blocks(parts: Iterable[Part]) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, str):
            yield Paragraph(text=part)
        elif not isinstance(part, FullList):
            yield part
        elif part.limit and (part.rows or part.empty):
            yield part.table(part.limit)
