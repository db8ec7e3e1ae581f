"""The end of the appendix: carry-over, the audits and checks of the plan, and the assumptions."""

from collections.abc import Iterator, Mapping, Sequence

from npi.model.formatting import format_date, format_days, format_number, half_days, pluralize
from npi.readiness.goals import goal
from npi.readiness.playbook.clean_pvt import clean_pvt
from npi.readiness.playbook.findings import Audit, Work
from npi.reports.pack.advice import check_finding, quoted
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.content.lists import FullList, Part, Value, columns, numbers, state_cell
from npi.reports.text.goals import (
    METHOD_WORDS,
    date_words,
    default_range_words,
    over_supply_words,
    supply_words,
)
from npi.reports.text.registers import drawn_risks_words
from npi.reports.text.status import AUDIT_WORDS, CHECK_WORDS, progress_words

_TOO_LARGE_TO_AUDIT = "The other practices take too long on a plan of this size: run “npi playbook”."


def _playbook(facts: Facts, audits: Sequence[Audit]) -> Iterator[Part]:
    rows = [
        (
            each.title,
            state_cell(each.state, words=AUDIT_WORDS[each.state]),
            f"{each.summary} {quoted(each.remedy)}".rstrip(),
        )
        for each in audits
    ]
    note = "" if facts.audits else _TOO_LARGE_TO_AUDIT
    yield FullList(
        "Playbook", columns(("Practice", 3), ("State", 1.6), ("Finding", 7)), rows, note=note, limit=0
    )
    findings = [(each.title, found.text) for each in audits for found in each.findings]
    yield FullList("Playbook findings", columns(("Practice", 3), ("Finding", 8.6)), findings, limit=0)


def carry_over(facts: Facts) -> FullList:
    schedule = facts.assessment.schedule
    carried = [(each, name) for each in facts.assessment.evaluation.gates for name in each.carried_over]
    rows: list[Sequence[Value]] = []
    for gate, task_id in carried:
        if task_id in schedule.network.index:
            timing = schedule.timing(task_id)
            state = "Finished" if timing.done else "Open"
            rows.append((gate.phase.name, state, timing.task.title, timing.task.owner, timing.early_finish))
        else:
            rows.append((gate.phase.name, "Removed", task_id, None, None))
    headings = columns(("From", 1.2), ("Now", 1.2), ("Task", 6), ("Owner", 2), ("Finish", 1.5))
    open_first = sorted(rows, key=lambda row: row[1] != "Open")
    return FullList("Carry-over", headings, open_first, limit=20)


def _shortages(facts: Facts) -> FullList:
    supply = facts.supply
    rows = [(each.pool, each.start, each.finish, each.needed, each.supply) for each in supply.shortages]
    headings = [*columns(("Pool", 3), ("From", 2), ("To", 2)), *numbers("Needed", "Supplied")]
    return FullList("Server shortages", headings, rows, note="If no task waited for servers.", limit=0)


def _plan_checks(facts: Facts) -> Iterator[Part]:
    rows = [
        (each.name, state_cell(each.state, words=CHECK_WORDS[each.state]), each.limit, check_finding(each))
        for each in sorted(facts.checks, key=lambda each: each.state != "failed")
    ]
    yield FullList(
        "Plan checks", columns(("Check", 2.4), ("State", 1.6), ("Limit", 2.6), ("Finding", 6)), rows, limit=0
    )
    named = [(each.name, task) for each in facts.checks for task in each.tasks]
    yield FullList("Tasks that checks name", columns(("Check", 3), ("Task id", 4)), named, limit=0)


def assumptions(facts: Facts) -> Iterator[Part]:
    unestimated_reasons = facts.assessment.forecast(facts.gate.phase.id).unestimated_reasons
    progress = [("Progress", words)] if (words := progress_words(facts.assessment)) else []
    audits = facts.audits or [clean_pvt(Work(facts.assessment))]
    rows = [
        *_assumed(facts),
        *progress,
        _tally("Playbook", {each.title: each.state for each in audits}, "not followed"),
        _tally("Plan checks", {each.name: each.state for each in facts.checks}, "failed"),
        *(("No earlier than", f"{why}.") for why in unestimated_reasons),
    ]
    yield from (*_playbook(facts, audits), *_plan_checks(facts), _shortages(facts))
    yield FullList("Assumptions", columns(("Subject", 2), ("Assumption", 9)), rows)
    newest = facts.now.entries[-1]
    yield (
        f"Made from revision {facts.revision} and the ledger up to entry {newest.number:,}, whose hash is:\n"
        f"{newest.hash}\n"
        f"To check that nothing has been rewritten since, run: npi audit {facts.program.id} --hash HASH"
    )


def _tally(sheet: str, states: Mapping[str, str], fault: str) -> tuple[str, str]:
    """What could not be checked is counted apart, so that it never reads as passed."""
    names = [name for name, state in states.items() if state in ("flagged", "failed")]
    judged = len(names) + sum(state in ("clear", "passed") for state in states.values())
    found = f"{len(names)} of {judged} {fault}: {'; '.join(names)}." if names else f"{judged} passed."
    sentences = (
        found if judged else "",
        f"{len(states) - judged} could not be checked." if judged < len(states) else "",
        f'See the workbook\'s sheet "{sheet}".',
    )
    return sheet, " ".join(filter(None, sentences))


def _assumed(facts: Facts) -> Iterator[tuple[str, str]]:
    program, risk = facts.program, facts.risk
    hours = pluralize(program.minutes_per_day / 60, "hour")
    if program.sample:
        yield "The data", "This is a sample. All of its data is invented."
    yield "Forecasts", f"{supply_words(bool(program.servers))}. Unfinished work runs from the status date on."
    if facts.is_open and facts.unattached:
        left_out = pluralize(facts.unattached, "unfinished task leads", "unfinished tasks lead")
        finish = date_words(goal(facts.assessment, None))
        yield "Outside the gates", f"{left_out} to no gate. The finish of the whole plan: {finish}."
    yield (
        "Days",
        f"Working days of {hours}; time to production is in calendar days. Dates are in {program.timezone}.",
    )
    yield (
        "Evidence",
        "Only current results on the present build count. Missing or stale evidence is never met.",
    )
    runs, settings = pluralize(risk.simulation.runs, "run"), risk.simulation.settings
    drawn = f"{runs}; correlation {format_number(settings.correlation)}; {settings.distribution} ranges."
    yield (
        "P80",
        " ".join(
            filter(None, (drawn, drawn_risks_words(risk), default_range_words(risk), over_supply_words(risk)))
        ),
    )
    if facts.fever:
        baseline = facts.fever.baseline
        terms, set_by = (
            baseline.terms,
            f"{baseline.entry.by} on {format_date(facts.local(baseline.entry.time))}",
        )
        buffer = (
            f"{format_days(half_days(facts.fever.buffer_days), 'working')} ({METHOD_WORDS[terms.method]})"
        )
        sized = f"on a forecast of {format_date(terms.forecast)}, with a buffer of {buffer}"
        yield "Commitment", f"Baseline {baseline.number}, set by {set_by}, {sized}. {terms.reason}"
