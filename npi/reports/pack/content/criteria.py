"""Each criterion's evidence, and the waivers and evidence that run out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from npi.gating.verdicts.waivers import Waiver, last_day
from npi.model.formatting import format_age, pluralize
from npi.model.program.builds import build_text
from npi.model.program.criteria import WORST_FIRST, Criterion
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Value, columns, state_cell
from npi.reports.text.status import criterion_look, summary_beside_basis

_MAX_CRITERIA = 120
_HEADINGS = columns(
    ("Criterion", 2.8), ("State", 1.3), ("Evidence", 4), ("Coverage", 4), ("Build", 1.8), ("Age", 1)
)


def criteria(facts: Facts) -> Iterator[Part]:
    verdicts = facts.assessment.evaluation.verdicts
    yield " ".join(_opening(facts))
    worst_first = sorted(facts.criteria, key=lambda each: WORST_FIRST.index(verdicts[each.id].state))
    rows = [_row(facts, each) for each in worst_first]
    note = "Age is that of the newest result."
    yield FullList("Criteria of this gate", _HEADINGS, rows, note=note, limit=_MAX_CRITERIA)
    yield _all_criteria(facts)


def _opening(facts: Facts) -> Iterator[str]:
    verdicts, name = facts.assessment.evaluation.verdicts, facts.gate.phase.name
    states = Counter(verdicts[each.id].state for each in facts.criteria)
    if not states:
        yield f"{name} has no criteria."
    else:
        tally = ", ".join(f"{states[state]:,} {state}" for state in WORST_FIRST if states[state])
        yield f"{name} has {pluralize(len(facts.criteria), 'criterion', 'criteria')}: {tally}."
        if not facts.is_open:
            yield "They are judged on today's evidence, not on that of its exit."
    if others := len(facts.program.criteria) - len(facts.criteria):
        yield f'Other gates have {others:,}: see the workbook\'s sheet "All criteria".'


def _row(facts: Facts, criterion: Criterion) -> Sequence[Value]:
    evaluation = facts.assessment.evaluation
    verdict = evaluation.verdicts[criterion.id]
    build = evaluation.builds.at(facts.now.moment, criterion.depends_on)
    return (
        criterion.title,
        state_cell(criterion_look(facts.assessment, criterion.id)),
        summary_beside_basis(verdict),
        "; ".join(filter(None, (_nodes_heard(facts, criterion), verdict.basis))),
        build_text(build).replace(",", ", "),
        format_age(facts.now.moment - verdict.newest) if verdict.newest else "no result",
    )


def _nodes_heard(facts: Facts, criterion: Criterion) -> str:
    verdict = facts.assessment.evaluation.verdicts[criterion.id]
    if not (roster := verdict.roster_size):
        return ""
    heard = roster - len(verdict.silent) if verdict.newest else 0
    return f"{heard:,} of {pluralize(roster, 'node')} current"


def _all_criteria(facts: Facts) -> FullList:
    verdicts = facts.assessment.evaluation.verdicts
    rows = []
    for each in facts.program.criteria:
        failing, silent = ", ".join(verdicts[each.id].failing), ", ".join(verdicts[each.id].silent)
        rows.append((each.id, each.phase, each.axis, each.group, *_row(facts, each), failing, silent))
    place = columns(("Id", 2), ("Phase", 1), ("Axis", 1.6), ("Group", 1.2))
    troubled = columns(("Failing nodes", 2.5), ("Silent nodes", 2.5))
    return FullList("All criteria", [*place, *_HEADINGS, *troubled], rows, limit=0)


def lapses(facts: Facts) -> Iterator[Part]:
    evaluation = facts.assessment.evaluation
    rows = [_waiver_row(facts, each) for each in evaluation.waivers if each.state == "live"]
    headings = columns(("Criterion", 3), ("Covers", 1.5), ("Reason", 4), ("Granted", 2.2), ("Last day", 2.2))
    yield FullList("Waivers in force", headings, rows, "No waiver is in force.")
    ending = sorted(
        (facts.local(when), each.title)
        for each in facts.criteria
        if (when := evaluation.verdicts[each.id].lapses) and _before_gate(facts, each, when)
    )
    yield FullList(
        "Evidence that lapses",
        columns(("Criterion", 6), ("Stops counting", 2)),
        [(title, when) for when, title in ending],
        "No evidence that counts now lapses before the gate's forecast.",
        "These are met now, but need new evidence before the gate's forecast.",
    )


def _waiver_row(facts: Facts, waiver: Waiver) -> Sequence[Value]:
    terms, criterion = waiver.terms, facts.program.criterion(waiver.terms.criterion)
    ends = last_day(facts.program, terms)
    early = state_cell("waived", "before its gate", f"▲ {ends}")
    return (
        f"{criterion.title} ({facts.program.phase(criterion.phase).name})",
        waiver.covers,
        terms.reason,
        f"to {waiver.requester} by {waiver.approver} (entry {waiver.number})",
        early if _before_gate(facts, criterion, terms.expires) else ends,
    )


def _before_gate(facts: Facts, criterion: Criterion, moment: datetime) -> bool:
    forecast = facts.assessment.forecast(criterion.phase).date.replace(tzinfo=facts.program.zone)
    return facts.assessment.gate(criterion.phase).state != "exited" and moment <= forecast
