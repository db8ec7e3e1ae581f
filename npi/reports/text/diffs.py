"""Sentences about the difference between two moments."""

import math
from collections import Counter

from npi.model.formatting import format_date, half_days, pluralize
from npi.readiness.diffs import Diff, DiffSide, StateChange, forecast_phases
from npi.readiness.journal.account import Account, Share
from npi.reports.text.goals import cause_words, date_words, days_words
from npi.reports.text.status import STATE_WORDS, forecast_words, move_words

_MAX_REASONS, _MAX_REASON_LENGTH = 3, 200


def side_words(snapshot: DiffSide) -> str:
    when = format_date(snapshot.moment)
    return f"review {snapshot.review} ({when})" if snapshot.review else when


def gate_move_words(moved: Account) -> str:
    """If only one of the two dates is open-ended, the move is given as "at least" or "at most"."""
    if moved.before.unestimated_reasons or not moved.after.unestimated_reasons or not round(moved.days, 2):
        return move_words(moved.days)
    return f"{'at least' if moved.days > 0 else 'at most'} {move_words(moved.days)}"


def move_sentence(diff: Diff) -> str:
    since, moved = f"Since {side_words(diff.before)}", diff.account
    if moved is None:
        return f"{since}: the {diff.phase.name} gate has no earlier forecast to compare with."
    was, now = date_words(moved.before), date_words(moved.after)
    if not round(moved.days, 2):
        formerly = f" (was {was})" if was != now else ""
        return f"{since}, the {moved.after.title} has not moved: {now}{formerly}."
    return f"{since}, the {moved.after.title} has moved {gate_move_words(moved)}: it was {was}, and is {now}."


def work_sentence(diff: Diff) -> str:
    finished = pluralize(len(diff.finished), "task") if diff.finished else "No task"
    others = {"added": diff.added, "removed": diff.removed}
    return f"{finished} finished{''.join(f'; {len(ids):,} {verb}' for verb, ids in others.items() if ids)}."


def rounded_shares(moved: Account) -> list[tuple[Share, float]]:
    """In whole or half days that add up to the rounded total. A share that rounds to nothing is left out."""
    exact = [2 * share.exact_days for share in moved.shares]
    halves = list(map(math.floor, exact))
    largest_remainders = sorted(range(len(exact)), key=lambda n: halves[n] - exact[n])
    for n in largest_remainders[: round(2 * half_days(moved.days)) - sum(halves)]:
        halves[n] += 1
    return [(share, count / 2) for share, count in zip(moved.shares, halves, strict=True) if count]


def days_by_cause(moved: Account) -> list[tuple[str, float]]:
    """The largest first. Time used and time returned are kept apart."""
    halves: Counter[str] = Counter()
    for share, days in rounded_shares(moved):
        halves[cause_words(share)] += round(2 * days)
    return [(cause, n / 2) for cause, n in sorted(halves.items(), key=lambda each: -abs(each[1]))]


def signed_days(days: float) -> str:
    return ("+" if half_days(days) > 0 else "") + days_words(half_days(days))


def reason_words(share: Share) -> str:
    """The newest few."""
    reasons = (" ".join(reason.split()) for reason in share.reasons[-_MAX_REASONS:])
    return "; ".join(
        text if len(text) <= _MAX_REASON_LENGTH else text[:_MAX_REASON_LENGTH] + "…" for text in reasons
    )


def cause_lines(moved: Account, most: int) -> list[str]:
    """Such as `Parts, estimate raised: +8 (supply-lead: Held at customs)`."""
    lines, shares = [], rounded_shares(moved)
    rest = shares[most - 1 :] if len(shares) > most else []
    for share, days in shares[: len(shares) - len(rest)]:
        said = ": ".join(filter(None, (share.subject.owner, reason_words(share))))
        line = f"{share.subject.title}, {cause_words(share)}: {signed_days(days)}"
        lines.append(f"{line} ({said})" if said else line)
    if rest:
        lines.append(f"{len(rest):,} other causes: {signed_days(sum(days for _, days in rest))}")
    return lines


def state_changes(diff: Diff) -> list[StateChange]:
    """The changes of state, with those of the diff's own gate first."""
    changes = [*diff.gates, *diff.signoffs, *diff.criteria]
    return sorted(changes, key=lambda change: change.phase != diff.phase.id)


def state_words(state: str | None) -> str:
    return STATE_WORDS[state] if state else "not in the program"


def forecast_moves(diff: Diff) -> list[tuple[str, str, str]]:
    """Each gate's name, with its forecast before and after."""
    before, after = diff.before.assessment.with_servers, diff.after.assessment.with_servers
    had, has = forecast_phases(before), forecast_phases(after)
    return [
        (each.name, forecast_words(before, each.id) if each.id in had else "", forecast_words(after, each.id))
        for each in after.program.phases
        if each.id in has
    ]
