"""What a review pack says."""

from collections.abc import Iterable, Iterator, Sequence

from npi.model.wording import day
from npi.reports.pack.content import criteria, decisions, grids, groups, health, movement, path
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.figures import key_figures
from npi.reports.pack.content.lists import Part, WholeList, clip, tone_of
from npi.reports.pack.document import Block, Pack, Paragraph, Section, Summary
from npi.reports.words import reason_words, verdict_sentence

_FIRST_PAGE_ROWS = (6, 5, 10, 10)
"""Of the blockers, the decisions and the two grids."""
_FIRST_PAGE_CHARACTERS, _LONGEST_REASON = 140, 260
_GATES = "Gates"
_SECTIONS = {
    "What moved, and why": movement.what_moved,
    "Critical path": path.critical_path,
    "Criteria": criteria.criteria,
    "Product groups": groups.groups,
    "Waivers and lapsing evidence": criteria.lapses,
    "Changes to the bar or the signers": movement.changed_terms,
    "PVT cleanliness and carry-over": health.clean_phases,
    "Servers": health.servers,
    "Plan checks": health.plan_checks,
    "Assumptions and ledger": health.assumptions,
}


def draft_of(facts: Facts) -> Pack:
    first = [
        each(facts)
        for each in (decisions.blockers, decisions.decisions, grids.axes_by_gate, grids.groups_by_gate)
    ]
    cut = [
        each
        for each, most in zip(first, _FIRST_PAGE_ROWS, strict=True)
        if not each.fits(most, _FIRST_PAGE_CHARACTERS)
    ]
    gates = grids.all_gates(facts)
    opening: dict[str, list[Part]] = {_GATES: [gates, *cut]}
    sections = {title: list(parts(facts)) for title, parts in _SECTIONS.items()}
    lists = [*first, gates, *(part for parts in sections.values() for part in parts), path.all_tasks(facts)]
    program, newest, moment = facts.program, facts.now.entries[-1].hash, facts.now.moment
    return Pack(
        title=f"{clip(program.title, 80)}: {facts.gate.phase.name} review",
        subtitle=f"Draft, not frozen. As of {day(moment)} {moment:%H:%M %Z}",
        marks=("DRAFT", *["SAMPLE DATA"] * program.sample),
        moment=moment,
        ledger_hash=newest,
        footer=f"{clip(program.id, 40)} · {day(moment)}",
        summary=_summary(facts, first),
        sections=tuple(
            Section(title=title, blocks=tuple(_blocks(parts)))
            for title, parts in (opening | sections).items()
        ),
        listings=tuple(each.listing() for each in lists if isinstance(each, WholeList) and each.rows),
    )


def as_frozen(draft: Pack, number: int, by: str) -> Pack:
    moment = draft.moment
    named = {
        "subtitle": f"Review {number}, frozen by {by}. As of {day(moment)} {moment:%H:%M %Z}",
        "marks": draft.marks[1:],
        "footer": f"Review {number} · {draft.footer}",
    }
    return draft.model_copy(update=named)


def _summary(facts: Facts, lists: Sequence[WholeList]) -> Summary:
    assessment, phase_id = facts.assessment, facts.gate.phase.id
    blockers, needed, axes, signoffs = (
        each.table(most, _FIRST_PAGE_CHARACTERS, f'the section "{_GATES}"')
        for each, most in zip(lists, _FIRST_PAGE_ROWS, strict=True)
    )
    return Summary(
        verdict=verdict_sentence(assessment, phase_id),
        tone=tone_of(facts.gate.state),
        reason=clip(reason_words(assessment, phase_id), _LONGEST_REASON).removeprefix("."),
        figures=key_figures(facts),
        blockers=blockers,
        decisions=needed,
        axes=axes,
        groups=signoffs,
        trend=movement.fever_chart(facts) or movement.forecast_chart(facts),
    )


def _blocks(parts: Iterable[Part]) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, str):
            yield Paragraph(text=part)
        elif not isinstance(part, WholeList):
            yield part
        elif part.most and (part.rows or part.empty):
            yield part.table(part.most)
