"""The criteria that are not plainly met, each one's evidence, and the waivers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from npi.gating.verdicts.waivers import Waiver, last_day, live_waivers
from npi.model.formatting import format_age, format_date, pluralize, truncated_list
from npi.model.plan.graph_ids import criterion_node
from npi.model.program.builds import build_text
from npi.model.program.criteria import Criterion
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import (
    MAX_APPENDIX_ROWS,
    FullList,
    Part,
    Topic,
    Value,
    brief,
    clauses,
    clip,
    columns,
    state_cell,
)
from npi.reports.text.names import with_names, without_key
from npi.reports.text.status import criterion_look, summary_beside_basis

_MAX_ON_SLIDE = 9
_TALLY = {
    "failed": "failed",
    "stale": "stale",
    "missing": "missing",
    "waived": "waived",
    "not_due": "not due yet",
    "met": "met",
}
_HEADINGS = columns(
    ("Criterion", 2.8), ("State", 1.3), ("Evidence", 4), ("Coverage", 4), ("Build", 1.8), ("Age", 1)
)


def not_plainly_met(facts: Facts) -> Topic | None:
    if not facts.criteria:
        return None
    flags = {flag.node: flag.text for flag in facts.gate.flags if flag.kind != "lapsing_waiver"}
    rows = [
        (each.title, state_cell(criterion_look(facts.assessment, each.id)), why, _owner(facts, each))
        for each in _worst_first(facts)
        if (why := _why_not_plain(facts, each, flags))
    ]
    headings = columns(("Criterion", 3), ("State", 1.3), ("Why", 6), ("Owner", 1.6))
    parts: list[Part] = [brief(FullList("Criteria not plainly met", headings, rows), _MAX_ON_SLIDE)]
    if not rows:
        parts.append(brief(replace(_of_this_gate(facts), note=""), _MAX_ON_SLIDE, "Coverage", "Build"))
    if lapsing := _lapsing(facts):
        count = pluralize(len(lapsing), "met criterion", "met criteria")
        first = f"“{clip(lapsing[0][1])}”, on {format_date(lapsing[0][0])}"
        lead = ". The first is" if lapsing[1:] else ":"
        parts.append(f"The evidence for {count} runs out before the gate{lead} {first}.")
        headings = columns(("Criterion", 6), ("Stops counting", 2))
        parts.append(FullList("Evidence that lapses", headings, [each[::-1] for each in lapsing], limit=0))
    if not facts.is_open:
        parts.append("They are judged on today's evidence, not on that of the exit.")
    return Topic(_finding(facts, len(rows)), parts)


def _finding(facts: Facts, doubtful: int) -> str:
    states = Counter(criterion_look(facts.assessment, each.id) for each in facts.criteria)
    total, met = len(facts.criteria), states.pop("met", 0)
    caveats = doubtful - states.total()
    if total == 1:
        state = next(iter(states), "met")
        said = {"failed": "has failed", "missing": "lacks evidence"}.get(state, f"is {_TALLY[state]}")
        return f"The one {facts.name} criterion {said}{', with a caveat' * caveats}"
    count = f"All {total:,}" if met == total else f"{met or 'None'} of {total:,}"
    finding = f"{count} {facts.name} criteria {'is' if met <= 1 else 'are'} met"
    others = ", ".join(f"{states[state]:,} {words}" for state, words in _TALLY.items() if states[state])
    return clauses(f"{finding} ({caveats:,} with a caveat)" if caveats else finding, others)


def _worst_first(facts: Facts) -> list[Criterion]:
    return sorted(
        facts.criteria, key=lambda each: list(_TALLY).index(criterion_look(facts.assessment, each.id))
    )


def _why_not_plain(facts: Facts, criterion: Criterion, flags: Mapping[str, str]) -> str:
    """Empty if it is met with no waiver, no flag and no fault that its tolerance lets through."""
    evaluation, node = facts.assessment.evaluation, criterion_node(criterion.id)
    verdict = evaluation.verdicts[criterion.id]
    if node in facts.assessment.graph.not_due:
        schedule = facts.assessment.schedule
        awaited = [
            schedule.task(link.predecessor).title
            for link in criterion.after
            if link.predecessor in schedule.network.index
        ]
        follows = f", after {truncated_list(awaited, 2)}" if awaited else ""
        return f"Due {format_date(schedule.finish_of(node))}{follows}"
    if verdict.state == "waived" and (waivers := live_waivers(evaluation.waivers, criterion.id)):
        return " ".join(
            f"Until {last_day(facts.program, each.terms)}: {each.terms.reason.rstrip('.')}. "
            f"It covers {each.covers}."
            for each in waivers
        )
    if verdict.state != "met" or verdict.faults or verdict.bugs:
        return without_key(criterion, verdict.summary)
    return with_names(facts.program, flags.get(node, ""))


def _owner(facts: Facts, criterion: Criterion) -> str:
    return criterion.owner or ", ".join(facts.program.axis(criterion.axis).owners if criterion.axis else ())


def evidence(facts: Facts) -> Iterator[Part]:
    yield _of_this_gate(facts)
    yield _all_criteria(facts)


def _of_this_gate(facts: Facts) -> FullList:
    verdicts = facts.assessment.evaluation.verdicts
    rows = [
        _row(facts, each, without_key(each, summary_beside_basis(verdicts[each.id])))
        for each in _worst_first(facts)
    ]
    note = "Age is that of the newest result. The workbook has every gate's criteria."
    return FullList("Criteria of this gate", _HEADINGS, rows, note=note, limit=MAX_APPENDIX_ROWS)


def _row(facts: Facts, criterion: Criterion, summary: str) -> Sequence[Value]:
    evaluation = facts.assessment.evaluation
    verdict = evaluation.verdicts[criterion.id]
    build = evaluation.builds.at(facts.now.moment, criterion.depends_on)
    return (
        criterion.title,
        state_cell(criterion_look(facts.assessment, criterion.id)),
        summary,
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
        judged = _row(facts, each, verdicts[each.id].summary)
        rows.append((each.id, each.phase, each.axis, each.group, *judged, failing, silent))
    place = columns(("Id", 2), ("Phase", 1), ("Axis", 1.6), ("Group", 1.2))
    troubled = columns(("Failing nodes", 2.5), ("Silent nodes", 2.5))
    return FullList("All criteria", [*place, *_HEADINGS, *troubled], rows, limit=0)


def waivers(facts: Facts) -> FullList:
    rows = [_waiver_row(facts, each) for each in facts.assessment.evaluation.waivers if each.state == "live"]
    headings = columns(("Criterion", 3), ("Covers", 1.5), ("Reason", 4), ("Granted", 2.2), ("Last day", 2.2))
    return FullList("Waivers in force", headings, rows, "No waiver is in force.", limit=MAX_APPENDIX_ROWS)


def _lapsing(facts: Facts) -> list[tuple[datetime, str]]:
    evaluation = facts.assessment.evaluation
    return sorted(
        (facts.local(when), each.title)
        for each in facts.criteria
        if (when := evaluation.verdicts[each.id].lapses) and _before_gate(facts, each, when)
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
