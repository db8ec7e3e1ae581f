"""Sentences about the difference between two moments."""

from collections import Counter
from itertools import accumulate, pairwise

from npi.model.formatting import format_date, pluralize
from npi.readiness.diffs import Diff, DiffSide, StateChange, forecast_phases
from npi.readiness.slips.account import Account, Share
from npi.reports.text.goals import cause_words, date_words, days_words
from npi.reports.text.status import STATE_WORDS, forecast_words, move_words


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
    finished = pluralize(len(diff.finished), "task")
    return f"{finished} finished, {len(diff.added):,} added and {len(diff.removed):,} removed."


def rounded_shares(moved: Account) -> list[tuple[Share, float]]:
    """Each share with its days to two decimal places, rounded so that they add up to the total."""
    running = [round(100 * days) for days in accumulate((share.days for share in moved.shares), initial=0.0)]
    running[-1] = round(100 * round(moved.days, 2))
    return [
        (share, (to - so_far) / 100)
        for share, (so_far, to) in zip(moved.shares, pairwise(running), strict=True)
    ]


def days_by_cause(moved: Account) -> list[tuple[str, float]]:
    """The largest first. Time used and time returned are kept apart."""
    totals: Counter[str] = Counter()
    for share, days in rounded_shares(moved):
        totals[cause_words(share)] += round(100 * days)
    return [(cause, n / 100) for cause, n in sorted(totals.items(), key=lambda each: -abs(each[1]))]


def signed_days(days: float) -> str:
    return ("+" if round(days, 2) > 0 else "") + days_words(days)


def state_changes(diff: Diff) -> list[StateChange]:
    """The changes of state, with those of the diff's own gate first."""
    changes = [*diff.gates, *diff.signoffs, *diff.criteria]
    return sorted(changes, key=lambda change: change.phase != diff.phase.id)


def state_words(state: str | None) -> str:
    return STATE_WORDS[state] if state else "not in the program"


def forecast_moves(diff: Diff) -> list[tuple[str, str, str]]:
    """Each gate's name, with its forecast before and after."""
    before, after = diff.before.assessment, diff.after.assessment
    had, has = forecast_phases(before), forecast_phases(after)
    return [
        (each.name, forecast_words(before, each.id) if each.id in had else "", forecast_words(after, each.id))
        for each in after.program.phases
        if each.id in has
    ]
