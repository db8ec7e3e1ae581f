"""Builds a review pack's content, which is the same in every format."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

from npi.model.formatting import format_date
from npi.reports.pack.agenda import SECTIONS, Agenda
from npi.reports.pack.content import (
    bugs,
    builds,
    criteria,
    decisions,
    deliveries,
    groups,
    health,
    movement,
    options,
    path,
    risks,
    timeline,
)
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import MAX_APPENDIX_ROWS, MAX_CHARACTERS, FullList, Part, Topic, clip
from npi.reports.pack.content.summary import summary
from npi.reports.pack.document import Block, Pack, Paragraph, Section, Slide

_DRAFT, _SAMPLE = "DRAFT", "SAMPLE DATA"
_CLOSING, _APPENDIX = "Decisions and actions", "the appendix"
_TOPICS: dict[str, Callable[[Facts], Topic | None]] = {
    "timeline": timeline.timeline,
    "moved": movement.what_moved,
    "path": path.critical_path,
    "axes": groups.axes_and_groups,
    "criteria": criteria.not_plainly_met,
    "bugs": bugs.bugs,
    "builds": builds.builds,
    "parts": deliveries.parts,
    "risks": risks.risks,
    "options": options.options,
}


def draft_of(facts: Facts, agenda: Agenda) -> Pack:
    """A section that is left out loses its slide. The appendix and the workbook keep their lists."""
    blockers, needed = decisions.blockers(facts), decisions.decisions(facts)
    topics = {title: topic for key, title in SECTIONS.items() if (topic := _TOPICS[key](facts))}
    topics[_CLOSING] = decisions.closing(facts, needed)
    left_out = {SECTIONS[key] for key in agenda.leave_out}
    appendix = _appendix(facts, blockers, needed)
    parts = [
        blockers,
        *(part for each in topics.values() for part in each.parts),
        *(part for each in appendix.values() for part in each),
        path.all_tasks(facts),
    ]
    lists = {part.title: part for part in parts if isinstance(part, FullList) and part.rows}
    slides = (_slide(title, topic, needed) for title, topic in topics.items() if title not in left_out)
    sections = (Section(title=title, blocks=_blocks(parts)) for title, parts in appendix.items())
    program, moment = facts.program, facts.now.moment
    return Pack(
        title=f"{clip(program.title)}: {facts.name} review",
        subtitle=f"Draft, not frozen. {_as_of(moment)}",
        marks=(_DRAFT, _SAMPLE) if program.sample else (_DRAFT,),
        moment=moment,
        ledger_hash=facts.now.entries[-1].hash,
        footer=f"{clip(program.title, 40)} · {facts.name} · {format_date(moment)}",
        summary=summary(facts, agenda, blockers.table(_APPENDIX), len(needed.rows)),
        slides=tuple(slide for slide in slides if slide.blocks),
        sections=tuple(section for section in sections if section.blocks),
        listings=tuple(whole.listing() for whole in lists.values()),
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


def _appendix(facts: Facts, *never_hidden: FullList) -> dict[str, list[Part]]:
    return {
        "Blockers and decisions in full": [
            replace(whole, limit=MAX_APPENDIX_ROWS, characters=MAX_CHARACTERS)
            for whole in never_hidden
            if not whole.fits
        ],
        "Vetoes, waivers and conditions": [
            groups.vetoes(facts),
            criteria.waivers(facts),
            groups.conditions(facts),
        ],
        "Changes to the bar or the signers": list(movement.changed_terms(facts)),
        "Work carried over": [health.carry_over(facts)],
        "Evidence for each criterion": list(criteria.evidence(facts)),
        "Assumptions and ledger": list(health.assumptions(facts)),
    }


def _slide(title: str, topic: Topic, in_appendix: FullList) -> Slide:
    top, left, right = (_blocks(parts, in_appendix) for parts in (topic.top, topic.left, topic.right))
    return Slide(
        topic=title, finding=topic.finding, top=top, left=left, right=right, left_share=topic.left_share
    )


def _blocks(parts: Iterable[Part], in_appendix: FullList | None = None) -> tuple[Block, ...]:
    blocks: list[Block] = []
    for part in parts:
        if isinstance(part, str):
            blocks.append(Paragraph(text=part))
        elif not isinstance(part, FullList):
            blocks.append(part)
        elif part.limit and (part.rows or part.empty):
            blocks.append(part.table(_APPENDIX if part is in_appendix else ""))
    return tuple(blocks)
