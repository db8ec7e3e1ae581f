"""The week's status: a short one in Markdown for a chat, and the draft of the weekly mail in plain text."""

import re
from collections.abc import Iterator, Sequence

from npi.gating.bugs.register import BugRegister
from npi.gating.gates.actions import open_actions
from npi.gating.ledger_text import awaited, describe
from npi.model.formatting import format_date, format_days, one_line, truncated_items
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import current_baseline, fever
from npi.readiness.diffs import Diff
from npi.readiness.outlook import due_blockers
from npi.readiness.risk_register import ListedRisk
from npi.readiness.updates import Update, axis_reports, updates_of
from npi.reports.text.bugs import count_words
from npi.reports.text.bugs import state_words as bug_state_words
from npi.reports.text.diffs import (
    cause_lines,
    forecast_moves,
    move_sentence,
    state_changes,
    state_words,
    work_sentence,
)
from npi.reports.text.goals import fever_sentence
from npi.reports.text.names import with_names
from npi.reports.text.status import (
    NO_PLAN,
    clears_words,
    headline,
    outlook_reasons,
    outlook_words,
    progress_words,
    ttp_words,
)
from npi.reports.text.work import axis_states, report_words, update_words

_MAX_ITEMS, _MAX_CAUSES, _MAX_UPDATES, _MAX_ASKS = 5, 10, 50, 10
_MAX_LINE = 1000
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$]"
    r"|&(?=#?\w+;)"  # an entity
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore that is not inside a word
    r"|^[#+=-]"  # a heading or a list
    r"|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )"  # a numbered list
)


def weekly_status(diff: Diff) -> str:
    assessment = diff.after.assessment
    program = assessment.program
    parts = (
        f"**{_plain(program.title)}, {format_date(diff.after.moment)}**{_sample(diff)}",
        _plain(_outlook(diff)),
        _plain(" ".join([f"Time to production: {ttp_words(assessment)}.", *_commitment(diff)])),
        _plain(f"{move_sentence(diff)} {work_sentence(diff)}"),
        _list("Why, in working days", cause_lines(diff.account, _MAX_ITEMS) if diff.account else []),
        _list("Changed", _changes(diff)),
        _list("Blockers", _blockers(diff)),
        _plain(progress_words(assessment)),
    )
    return "\n\n".join(filter(None, parts)) + "\n"


def mail_subject(diff: Diff) -> str:
    outlook = outlook_words(diff.after.assessment, diff.phase.id)
    state = {"": "has exited", NO_PLAN: "has no plan"}.get(outlook, f"is {outlook.lower()}")
    return f"Week to {format_date(diff.after.moment)}: {diff.phase.name} {state}{_sample(diff)}"


def mail_text(diff: Diff, bugs: BugRegister, risks: Sequence[ListedRisk]) -> str:
    assessment = diff.after.assessment
    causes = cause_lines(diff.account, _MAX_CAUSES) if diff.account else []
    sections = (
        _section("Outlook", f"{_outlook(diff)} {progress_words(assessment)}", _blockers(diff)),
        _section(
            "Dates",
            " ".join(_commitment(diff) or ["No date is committed."])
            + f" Time to production: {ttp_words(assessment)}.",
            list(_gate_dates(diff)),
            len(assessment.program.phases),
        ),
        _section(
            "What moved, in working days", f"{move_sentence(diff)} {work_sentence(diff)}", causes, len(causes)
        ),
        _section("Changed", "", _changes(diff)),
        _section("From the owners", "", _updates(diff, bugs), _MAX_UPDATES),
        _section("Top bugs", count_words(bugs) if bugs.origins else "", list(_bugs(bugs))),
        _section("Top risks", "", [_risk(each) for each in risks if each.status == "drawn"]),
        _section("Axes", "", list(_axes(diff)), len(assessment.program.axes)),
        _section("Asks", "", list(_asks(diff)), _MAX_ASKS),
    )
    return "\n\n".join(filter(None, sections))


def computed_text(assessment: Assessment, phase_id: str) -> str:
    """It goes under whatever the TPM has made of the draft, so that no edit or colour hides it."""
    states = axis_states(assessment)
    axes = [f"{axis.title}: {states[axis.id][1]}" for axis in assessment.program.axes]
    return _section("Computed by npi, and not edited", headline(assessment, phase_id), axes, len(axes))


def _sample(diff: Diff) -> str:
    return " (sample: invented data)" if diff.after.assessment.program.sample else ""


def _outlook(diff: Diff) -> str:
    where = diff.after.assessment, diff.phase.id
    return " ".join([headline(*where), *outlook_reasons(*where)])


def _commitment(diff: Diff) -> list[str]:
    if not (baseline := current_baseline(diff.after.assessment, diff.after.entries)):
        return []
    reading = fever(diff.after.assessment, baseline)
    return [
        f"{reading.goal.title} committed to {format_date(baseline.terms.commitment)}.",
        fever_sentence(reading),
    ]


def _changes(diff: Diff) -> list[str]:
    """Changes that loosen a gate come first, so that they are not cut from a long list."""
    return [
        with_names(diff.after.assessment.program, each.change.text)
        for each in diff.changes
        if each.change.loosens
    ] + [
        f"{each.title}: {state_words(each.after)} (was {state_words(each.before)})"
        for each in state_changes(diff)
    ]


def _blockers(diff: Diff) -> list[str]:
    assessment = diff.after.assessment
    return [
        f"{blocker.text} ({blocker.owner or 'no owner'}; {clears_words(assessment, blocker.node)})"
        for blocker in due_blockers(assessment, assessment.gate(diff.phase.id))
    ]


def _gate_dates(diff: Diff) -> Iterator[str]:
    gates = diff.after.assessment.evaluation.gates
    still_open = {gate.phase.name: gate.phase for gate in gates if gate.state != "exited"}
    for name, was, now in forecast_moves(diff):
        if phase := still_open.get(name):
            notes = (
                outlook_words(diff.after.assessment, phase.id).lower(),
                f"was {was}" if was and was != now else "",
                f"deadline {format_date(phase.deadline)}" if phase.deadline else "",
            )
            yield f"{name}: {now} ({'; '.join(filter(None, notes))})"


def _updates(diff: Diff, bugs: BugRegister) -> list[str]:
    """Each item's newest sentence, whether or not it moved the gate. Those with a new date come first."""
    program, said = diff.after.assessment.program, dict[tuple[str, str], Update]()
    for update in updates_of(program, diff.after.entries, bugs.changes):
        if update.sentence and update.entry > len(diff.before.entries):
            said[update.work, update.id] = update
    newest = sorted(said.values(), key=lambda update: (update.answer != "finish_on", -update.entry))
    return [f"{update.title} - {update_words(program.zone, update)}" for update in newest]


def _bugs(register: BugRegister) -> Iterator[str]:
    for row in register.open:
        bug = row.bug
        facts = (
            row.severity,
            bug_state_words(register.program, row) if row.gate else "",
            bug.owner or "no owner",
            f"fix by {format_date(bug.fix_by)}" if bug.fix_by else "no fix date",
        )
        yield f"{bug.id} {bug.title} ({'; '.join(filter(None, facts))})"


def _risk(listed: ListedRisk) -> str:
    risk = listed.risk
    facts = (
        f"{risk.probability:.0%} of {risk.impact} on {listed.task_title}",
        f"retiring it gains {format_days(round(listed.p80_gain_days, 1))} of P80"
        if listed.p80_gain_days
        else "",
        risk.owner or "no owner",
        risk.mitigation,
    )
    return f"{risk.name or risk.id} ({'; '.join(filter(None, facts))})"


def _axes(diff: Diff) -> Iterator[str]:
    if diff.after.assessment.is_finished:
        return
    program, states = diff.after.assessment.program, axis_states(diff.after.assessment)
    reports = axis_reports(diff.after.entries[len(diff.before.entries) :])
    for axis in program.axes:
        said = report_words(program.zone, reports[axis.id]) if axis.id in reports else "No colour this week."
        yield f"{axis.title}: {said} Computed: {states[axis.id][1]}."


def _asks(diff: Diff) -> Iterator[str]:
    assessment, today = diff.after.assessment, diff.after.moment.date()
    program, gate = assessment.program, assessment.gate(diff.phase.id)
    for signoff in gate.signoffs if gate.state == "awaiting_signoff" else ():
        if signoff.state != "approved":
            group = signoff.group
            yield f"{' or '.join(group.signers)}: sign off {gate.phase.name} for {group.title}."
    for request in assessment.evaluation.requests:
        yield f"{'; '.join(awaited(program, request))}: confirm or reject. {describe(request.entry, program)}"
    for terms in (each.terms for each in assessment.evaluation.conditions if not each.closed):
        if terms.due < today:
            yield f"{terms.owner}: {terms.text} (a condition, overdue since {format_date(terms.due)})"
    for action in (each.terms for each in open_actions(diff.after.entries)):
        if action.due and action.is_overdue(today):
            yield f"{action.owner or 'No owner'}: {action.text} (overdue since {format_date(action.due)})"


def _section(title: str, lead: str, items: Sequence[str], most: int = _MAX_ITEMS) -> str:
    texts = map(one_line, truncated_items(items, most))
    lines = [one_line(lead), *(f"- {text[:_MAX_LINE]}{'…' * (len(text) > _MAX_LINE)}" for text in texts)]
    return "\n".join([title.upper(), *filter(None, lines)]) if any(lines) else ""


def _list(title: str, items: Sequence[str]) -> str:
    lines = [f"- {_plain(item)}" for item in truncated_items(items, _MAX_ITEMS)]
    return "\n".join([f"**{title}**", *lines]) if items else ""


def _plain(text: str) -> str:
    """Escapes as few characters as possible, since some chats show the backslashes."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
