"""Printing levelled dates and demand for servers."""

import numpy as np

from npi.cli.output import print_table, print_top, say, say_if_sample
from npi.model.formatting import format_date, format_number, truncated_list
from npi.readiness.goals import goal, open_phases
from npi.readiness.servers import ForDate, LevelledProgram, ServerOutlook
from npi.reports.text.goals import date_words, days_words
from npi.reports.text.servers import drops_sentence, levelled_sentence, needed_sentence
from npi.reports.text.status import ttp_words
from npi.schedule.levelling.demand import Demand, pool_words
from npi.schedule.levelling.level import Levelled
from npi.schedule.network.network import needs_of


def print_levelled(found: LevelledProgram, top: int) -> None:
    before, after = found.unlevelled, found.assessment
    say_if_sample(after.program)
    whole = "To the plan's finish, " if found.goal.phase else ""
    say(f"{found.goal.title}: {date_words(found.goal)}. {whole}{levelled_sentence(found.levelled)}")
    if phases := open_phases(after):
        if after.ttp_days is not None:
            unlevelled = ttp_words(before, with_servers=False)
            say(f"Time to production: {ttp_words(after)} levelled, {unlevelled} unlevelled.")
        rows = [
            (after.program.phase(phase).name, *(date_words(goal(each, phase)) for each in (after, before)))
            for phase in phases
        ]
        say()
        print_table("Gates", ("Gate", "Levelled", "Unlevelled"), rows)
    else:
        say()
    _print_delays(found.levelled, top)


def _print_delays(levelled: Levelled, top: int) -> None:
    schedule = levelled.schedule
    late = np.flatnonzero((levelled.delay_days > 0) & ~schedule.network.summary)
    late = late[np.argsort(-levelled.delay_days[late], kind="stable")]
    delayed = [number for number in late.tolist() if needs_of(schedule.tasks[number])]
    rows = []
    for number in delayed[:top]:
        task, timing = schedule.tasks[number], schedule.timing(schedule.tasks[number].id)
        needs = ", ".join(pool_words(servers, pool) for pool, servers in needs_of(task).items())
        dates = format_date(timing.early_start), format_date(timing.early_finish)
        rows.append((task.id, task.title, needs, *dates, days_words(levelled.delay_days[number])))
    headers = ("Id", "Task", "Needs", "Start", "Finish", "Days later")
    print_top("Delayed work on servers", headers, rows, len(delayed))


def print_outlook(outlook: ServerOutlook) -> None:
    target = outlook.goal
    say_if_sample(outlook.assessment.program)
    say(f"{target.title}: {date_words(target)}, unlevelled. {outlook.check.sentence}")
    if outlook.check.state == "exceeded":
        when = date_words(outlook.levelled.goal) if outlook.levelled else "no date, as a task finds no room"
        say(f"With these servers: {when}.")
    say()
    _print_demand(outlook.demand)
    for pool, curve in outlook.curves.items():
        if rows := [(f"{point.servers:,}", date_words(target, point.date)) for point in curve]:
            print_table(f'Pool "{pool}"', ("Total from its first delivery", target.title), rows)
    if outlook.for_date:
        _print_for_date(outlook, outlook.for_date)


def _print_demand(demand: Demand) -> None:
    if not demand.weeks:
        return
    weeks = [
        (
            week.pool,
            format_date(week.monday),
            week.peak,
            week.supply_when_short,
            week.short or "",
            _hours(week.server_hours),
        )
        for week in demand.weeks
        if week.peak
    ]
    print_table(
        "Demand by week, unlevelled", ("Pool", "Week of", "Peak", "Supply", "Short", "Server-hours"), weeks
    )
    rows = [(f"axis {axis}" if axis else "no axis", _hours(hours)) for axis, hours in demand.by_axis.items()]
    if len(demand.by_pool) > 1:
        rows += [(f"pool {pool}", _hours(hours)) for pool, hours in demand.by_pool.items()]
    print_table("Server-hours", ("Of", "Hours"), [*rows, ("all work", _hours(demand.server_hours))])


def _print_for_date(outlook: ServerOutlook, answer: ForDate) -> None:
    say(needed_sentence(answer, outlook.goal))
    say(drops_sentence(answer, outlook.goal))
    rows = [
        (
            each.task.id,
            each.task.title,
            each.task.priority,
            _hours(each.server_hours),
            truncated_list(each.needed_by),
        )
        for each in answer.drops.tasks
    ]
    if rows:
        say()
        print_table("Work to drop", ("Id", "Task", "Priority", "Server-hours", "Needed by"), rows)


def _hours(hours: float) -> str:
    return format_number(round(hours, 1))
