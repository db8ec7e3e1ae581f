"""Sentences about a goal's dates, chances and buffer. An open-ended forecast is always marked as such."""

from collections.abc import Sequence
from datetime import date

from npi.model.formatting import format_date, format_days, format_number, half_days, pluralize, truncated_list
from npi.model.nodes.kinds import NODE_KINDS
from npi.model.nodes.node import nodes_of
from npi.model.nodes.signoff import VetoNode
from npi.model.plan.scenarios import Named, Scenario
from npi.model.plan.tasks import ServerSupply, Task
from npi.readiness.buffer.fever import Fever, Zone
from npi.readiness.goals import Goal
from npi.readiness.journal.account import Share
from npi.readiness.risk import Odds, RiskAnalysis
from npi.readiness.what_if.impact import Delay, Impact, Move
from npi.reports.text.status import NO_DATE, move_words
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.demand import pool_words

ZONE_WORDS: dict[Zone, str] = {"green": "✔ Green", "amber": "◆ Amber", "red": "✖ Red", "unknown": "○ Unknown"}
METHOD_WORDS = {
    "half-chain": "half the chain",
    "root-sum-squares": "root sum of squares",
    "p80": "from P80",
    "stated": "as stated",
}
CAUSE_WORDS: dict[str, tuple[str, str]] = {
    "estimate_changed": ("estimate raised", "estimate cut"),
    "started_late": ("started late", "started early"),
    "ran_long": ("ran long", "ran short"),
    "task_added": ("task added",) * 2,
    "task_removed": ("task removed",) * 2,
    "link_changed": ("link added or changed", "link removed or changed"),
    "new_promise": ("new promise", "new, earlier promise"),
    "delivery_late": ("delivery late", "delivery early"),
    "date_constraint": ("fixed date",) * 2,
    "calendar": ("calendar",) * 2,
    "days_off": ("days off", "days off withdrawn"),
    "delay": ("levelling delay or split", "shorter levelling delay or split"),
    "servers": ("waits for servers", "servers freed"),
    "recalculated": ("baseline made without servers or by older rules",) * 2,
    "not_updated": ("not updated", "updated"),
    "time_passing": ("waited while time passed", "no longer waiting"),
    **{cause: words for kind in NODE_KINDS for cause, words in kind.slip_words.items()},
}
"""For time used, and for time returned."""


def days_words(days: float) -> str:
    return format_number(round(days, 2))


def date_words(goal: Goal, when: date | None = None) -> str:
    """The goal's own date, or another that follows from it."""
    if goal.unfit_reasons:
        return NO_DATE
    return ("no earlier than " if goal.unestimated_reasons else "") + format_date(when or goal.date)


def chance_words(odds: Odds) -> str:
    """Such as `at most 40% by 5 Mar 2027`. Empty if nothing is promised."""
    percent = percent_chance(odds)
    return f"{percent} by {format_date(odds.due)}" if odds.due and percent else ""


def percent_chance(odds: Odds) -> str:
    if odds.due is None or odds.chance is None:
        return ""
    # Rounding must not promise certainty.
    percent = format_number(100 if odds.chance == 1 else min(round(100 * odds.chance, 1), 99.9))
    bound = "at most " if odds.goal.unestimated_reasons and odds.chance else ""
    return f"{bound}{percent}%"


def default_range_words(risk: RiskAnalysis) -> str:
    """Empty if every task with work left has its own range."""
    settings, assumed = risk.simulation.settings, risk.assumed
    if not assumed:
        return ""
    return (
        f"{pluralize(assumed, 'task')} with no range took the default: "
        f"{format_number(settings.best_percent)}% to "
        f"{format_number(settings.worst_percent)}% of the estimate."
    )


def over_supply_words(risk: RiskAnalysis) -> str:
    """Empty if every run kept within the supply, or the runs took servers as no limit."""
    if not (share := risk.simulation.over_supply):
        return ""
    return (
        f"In {format_number(max(0.1, round(100 * share, 1)))}% of the runs a task keeps servers past the day "
        "that they must go, so those runs may use more than exist and end too early."
    )


def cause_words(share: Share) -> str:
    used, returned = CAUSE_WORDS[share.subject.cause]
    return returned if share.days < 0 else used


def used_words(fever: Fever) -> str:
    if fever.goal.unfit_reasons:
        return "not known, as a task can never fit the servers"
    if (days := half_days(fever.used_days)) < 0:
        none = "0% so far" if fever.goal.unestimated_reasons else "0%"
        return f"{none} ({format_days(-days)} ahead of the baseline)"
    used = f"{days_words(days)} of {format_days(half_days(fever.buffer_days))}"
    return (
        f"{'at least ' if fever.goal.unestimated_reasons else ''}{used} ({max(0, fever.used_percent):.0f}%)"
    )


def fever_sentence(fever: Fever) -> str:
    return (
        f"{ZONE_WORDS[fever.zone]}: buffer used {used_words(fever)}, "
        f"with {fever.complete_percent:.0f}% of the chain completed."
    )


def impact_sentence(impact: Impact) -> str:
    main = impact.main
    if main.after.unfit_reasons:
        return f"{main.after.title}: {NO_DATE}. {main.after.unfit_reasons[0]}."
    if impact.unfit:
        return f"{main.after.title}: {date_words(main.after)}. The plan as it is has no date: {impact.unfit}."
    if not impact.matters:
        return f"No date moves. {main.after.title}: {date_words(main.after)}."
    others = (
        ""
        if main.days or main.after.unestimated_reasons != main.before.unestimated_reasons
        else ", but other dates move"
    )
    return f"{main.after.title}: {date_words(main.after)} ({move_words(main.days)}){others}."


def critical_work_sentence(impact: Impact) -> str:
    """What sets the date then, which says why a change gains less than was hoped."""
    if not impact.critical_work or impact.main.after.unfit_reasons:
        return ""
    return f"The critical path is then: {truncated_list([task.title for task in impact.critical_work], 5)}."


def impact_move_words(move: Move) -> str:
    return move_words(move.days) if move.is_known else ""


def change_lines(scenario: Scenario, schedule: Schedule) -> list[str]:
    """As `Scenario.changes`, with names in place of ids."""

    def words(part: str | Named) -> str:
        if isinstance(part, str):
            return part
        return task.title if (task := named_node(part, schedule)) else part.typed

    return ["".join(map(words, phrase)) for phrase in scenario.phrases]


def named_node(named: Named, schedule: Schedule) -> Task | None:
    """A group that lifts its vetoes need not say at which gate."""
    if named.node in schedule.network.index:
        return schedule.task(named.node)
    vetoes = nodes_of(schedule.tasks, VetoNode)
    return next((veto for veto in vetoes if veto.id == f"{named.node}:{veto.phase}"), None)


def lost_deliveries_sentence(lost: Sequence[ServerSupply]) -> str:
    """Empty if there are none."""
    totals = [f"{pool_words(each.count, each.pool)} from {format_date(each.since)}" for each in lost]
    return f"This removes from the plan: {', '.join(totals)}." if lost else ""


def delay_sentence(delay: Delay, goal: Goal) -> str:
    if delay.float_days is None:
        return f"The {goal.title} does not wait for {delay.task.title} to finish."
    if delay.float_days <= 0:
        return f"{delay.task.title} has no float to absorb the delay."
    return (
        f"{delay.task.title} has {format_days(delay.float_days)} of float, "
        f"which absorbs {days_words(delay.absorbed_days)} of {format_days(delay.days)}."
    )


def supply_words(levelled: bool) -> str:
    return "Unpadded, " + ("within the supply of servers" if levelled else "as if servers were no limit")
