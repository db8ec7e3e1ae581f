"""A short status in Markdown, to paste into a chat."""

import re
from collections.abc import Sequence

from npi.model.formatting import format_date
from npi.readiness.buffer.fever import current_baseline, fever
from npi.readiness.diffs import Diff
from npi.readiness.outlook import due_blockers
from npi.reports.text.diffs import (
    cause_lines,
    move_sentence,
    state_changes,
    state_words,
    work_sentence,
)
from npi.reports.text.goals import fever_sentence
from npi.reports.text.status import (
    clears_words,
    headline,
    outlook_reasons,
    progress_words,
    ttp_words,
)

_MAX_ITEMS = 5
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
    sample = " (sample: invented data)" if program.sample else ""
    parts = (
        f"**{_plain(program.title)}, {format_date(diff.after.moment)}**{sample}",
        _plain(" ".join([headline(assessment, diff.phase.id), *outlook_reasons(assessment, diff.phase.id)])),
        _plain(" ".join([f"Time to production: {ttp_words(assessment)}.", *_commitment(diff)])),
        _plain(f"{move_sentence(diff)} {work_sentence(diff)}"),
        _list("Why, in working days", cause_lines(diff.account, _MAX_ITEMS) if diff.account else []),
        _list("Changed", _changes(diff)),
        _list("Blockers", _blockers(diff)),
        _plain(progress_words(assessment)),
    )
    return "\n\n".join(filter(None, parts)) + "\n"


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
    return [each.change.text for each in diff.changes if each.change.loosens] + [
        f"{each.title}: {state_words(each.after)} (was {state_words(each.before)})"
        for each in state_changes(diff)
    ]


def _blockers(diff: Diff) -> list[str]:
    assessment = diff.after.assessment
    return [
        f"{blocker.text} ({blocker.owner or 'no owner'}; {clears_words(assessment, blocker.node)})"
        for blocker in due_blockers(assessment, assessment.gate(diff.phase.id))
    ]


def _list(title: str, items: Sequence[str]) -> str:
    lines = [f"- {_plain(item)}" for item in items[:_MAX_ITEMS]]
    if len(items) > _MAX_ITEMS:
        lines.append(f"- and {len(items) - _MAX_ITEMS:,} more")
    return "\n".join([f"**{title}**", *lines]) if items else ""


def _plain(text: str) -> str:
    """Escapes as few characters as possible, since some chats show the backslashes."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
