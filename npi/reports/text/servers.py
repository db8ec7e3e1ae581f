"""Sentences about server supply and levelled dates."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from npi.model.formatting import format_date, format_days, half_days, pluralize, truncated_list
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal
from npi.reports.text.goals import date_words, days_words
from npi.schedule.levelling.demand import Shortage, check_supply, pool_words

if TYPE_CHECKING:
    from npi.readiness.servers import ForDate
    from npi.schedule.levelling.level import Levelled

_MAX_UNFIT = 3


def supply_sentence(assessment: Assessment, phase_id: str | None) -> str:
    """What the supply does to that date, and what would close the gap. `assessment` takes it as no limit."""
    check, within = check_supply(assessment.schedule), assessment.with_servers
    if within is assessment:
        return check.sentence
    unlimited, real = goal(assessment, phase_id), goal(within, phase_id)
    days = assessment.schedule.days_between(unlimited.date, real.date)
    if not days and not real.unfit_reasons:
        unfit = "".join(f" {reason}." for reason in islice(within.graph.unfit.values(), _MAX_UNFIT))
        return f"Some work waits for servers, which does not move the {real.title}.{unfit}"
    effect = f"Waiting for servers costs the {real.title} {format_days(half_days(days) or days, 'working')}"
    if real.unfit_reasons:
        effect = f"{truncated_list(real.unfit_reasons, _MAX_UNFIT)}, so the {real.title} has no date"
    needs = _closing_the_gap([each for each in check.shortages if each.start < unlimited.date])
    return f"{effect}. With {needs} it would be {date_words(unlimited)}."


def _closing_the_gap(shortages: Sequence[Shortage]) -> str:
    """For each pool, the most that is needed at once, from its first shortage on. Fewer may do."""
    first: dict[str, datetime] = {}
    most: Counter[str] = Counter()
    for each in shortages:
        first.setdefault(each.pool, each.start)
        most[each.pool] = max(most[each.pool], each.needed)
    needs = (f"{pool_words(most[pool], pool)} from {format_date(since)}" for pool, since in first.items())
    return " and ".join(needs) or "no limit on servers"


def levelled_sentence(levelled: "Levelled") -> str:
    days = format_days(levelled.duration_days, "working")
    if levelled.schedule is levelled.unlevelled:
        return f"{days}: no task waits for servers."
    bound = "is shorter" if levelled.optimal else f"takes under {days_words(levelled.lower_bound_days)}"
    return (
        f"{days} levelled, {days_words(levelled.unlevelled.duration_days)} unlevelled. No levelling {bound}."
    )


def needed_sentence(answer: "ForDate", goal: Goal) -> str:
    needed, when = answer.needed, date_words(goal, answer.needed.date)
    if needed.servers is None:
        return f"No number of servers meets {format_date(answer.by)}. The best is {when}."
    servers = " and ".join(
        f"{pool_words(number, pool)} from {format_date(answer.since[pool])}"
        for pool, number in needed.servers.items()
    )
    gives = "" if when == format_date(answer.by) else f", for a date of {when}"
    actual = f" With the deliveries as planned: {date_words(answer.actual)}." if answer.actual else ""
    return f"{format_date(answer.by)} takes {servers or 'no servers'}{gives}.{actual}"


def drops_sentence(answer: "ForDate", goal: Goal) -> str:
    drops = answer.drops
    when = date_words(goal, drops.date) if drops.date else "none, as a task finds no room"
    if drops.meets and drops.tasks:
        given = "Even with no limit on servers" if answer.supply_unstated else "With the servers as they are"
        return f"{given}, {pluralize(len(drops.tasks), 'task')} must go: {when}."
    if drops.meets and answer.supply_unstated:
        return "Whether any work must go is not known: the plan states no supply of servers."
    if drops.meets:
        return f"With the servers as they are, nothing need go: {when}."
    if not drops.candidates:
        return "No work is marked as able to go: give such work a lower priority than the rest."
    lesser = pluralize(drops.candidates, "task")
    return f"Dropping all lower-priority work ({lesser}) is not enough: the date is {when}."
