"""Sentences about server supply and levelled dates."""

from npi.model.formatting import format_date, format_days, pluralize
from npi.readiness.goals import Goal
from npi.readiness.servers import ForDate
from npi.reports.text.goals import date_words, days_words
from npi.schedule.levelling.demand import pool_words
from npi.schedule.levelling.level import Levelled


def levelled_sentence(levelled: Levelled) -> str:
    days = format_days(levelled.duration_days, "working")
    if levelled.schedule is levelled.unlevelled:
        return f"{days}: no task waits for servers."
    bound = "is shorter" if levelled.optimal else f"takes under {days_words(levelled.lower_bound_days)}"
    return (
        f"{days} levelled, {days_words(levelled.unlevelled.duration_days)} unlevelled. No levelling {bound}."
    )


def needed_sentence(answer: ForDate, goal: Goal) -> str:
    needed, when = answer.needed, date_words(goal, answer.needed.date)
    if needed.servers is None:
        return f"No number of servers meets {format_date(answer.by)}. The best is {when}."
    servers = " and ".join(pool_words(number, pool) for pool, number in needed.servers.items())
    gives = "" if when == format_date(answer.by) else f", for a date of {when}"
    return f"{format_date(answer.by)} takes {servers or 'no servers'}{gives}."


def drops_sentence(answer: ForDate, goal: Goal) -> str:
    drops = answer.drops
    when = date_words(goal, drops.date) if drops.date else "none, as a task finds no room"
    if drops.meets and drops.tasks:
        given = "Even with no limit on servers" if answer.supply_unstated else "With the servers as they are"
        return f"{given}, {pluralize(len(drops.tasks), 'task')} must go: {when}."
    if drops.meets and answer.supply_unstated:
        return "Whether any work must go is not known: the plan states no supply under `servers`."
    if drops.meets:
        return f"With the servers as they are, nothing need go: {when}."
    if not drops.candidates:
        return "No work is marked as able to go: give such work a lower `priority` than the rest."
    lesser = pluralize(drops.candidates, "task")
    return f"Dropping all lower-priority work ({lesser}) is not enough: the date is {when}."
