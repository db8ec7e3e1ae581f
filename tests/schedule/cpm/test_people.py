"""Resource calendars, days off, levelling delays and splits."""

import random
from datetime import date, timedelta

import numpy as np
import pytest

from npi.model.diagnostics import InputError
from npi.model.plan.duration import Duration
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import BITS, GAP, NEVER
from npi.schedule.batch.forward import Runs
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.cpm.sweep import Sweep
from npi.schedule.drag import drag_days
from npi.schedule.explain import explain
from npi.schedule.levelling.handovers import within_supply
from npi.schedule.levelling.level import level
from tests.schedule.plans import SEVEN_DAYS, constraint, days, floats, march, plan, scheduled, span, task
from tests.schedule.random_plans import CALENDARS, OFFICE, START, random_case
from tests.schedule.reference import Clock, hours_of

NIGHTS = {"week": dict.fromkeys(("mon", "tue", "wed", "thu", "fri"), "20:00-24:00")}


def away(who, first, last=None):
    return {"who": who, "from": march(first), "to": last and march(last)}


def reasons(schedule, task_id):
    why = explain(schedule, task_id)
    return " ".join(cause.text for cause in (*why.causes, *why.calendar))


def test_an_owners_days_off_move_only_their_tasks_in_any_spelling_of_the_name():
    tasks = task("a", "5d", owner="Lab"), task("b", "5d", owner="ops"), task("c", "1d", "a")
    schedule = scheduled(*tasks, days_off=[away("lab", 3, 4) | {"name": "Audit"}])
    assert [span(schedule, name) for name in "abc"] == [days(1, 9), days(1, 5), days(10, 10)]
    assert "Audit for lab, 3 Mar 2027 to 4 Mar 2027" in reasons(schedule, "a")
    assert not schedule.warnings


def test_a_sites_days_off_hold_whoever_works_there():
    tasks = task("a", "2d", calendar="fab"), task("b", "2d", calendar="fab", owner="owl"), task("c", "2d")
    schedule = scheduled(
        *tasks,
        calendars={"fab": {}, "nights": NIGHTS},
        resource_calendars={"owl": {"base": "nights"}},
        days_off=[away("fab", 1, 2)],
    )
    assert (span(schedule, "a"), span(schedule, "c")) == (days(3, 4), days(1, 2))
    assert schedule.start_of("b") == march(3, 20)  # with no hours in common, the person's count


def test_days_off_for_a_name_that_no_task_has_give_a_warning():
    (warning,) = scheduled(task("a", "1d", owner="lab"), days_off=[away("labs", 1)]).warnings
    assert (warning.code, '"labs"' in warning.message) == ("unused-days-off", True)


@pytest.mark.parametrize(
    ("fields", "finish"),
    [
        ({}, march(9, 17)),  # Wednesdays off, and the plan's holiday on Friday
        ({"calendar": "always"}, march(11, 15)),  # 7 hours a day in common, but Friday is still a holiday
        ({"assignments": []}, march(8, 17)),
        ({"estimate": "5ed"}, march(6, 8)),
    ],
)
def test_a_resource_calendar_follows_the_plans_and_limits_the_tasks(fields, finish):
    schedule = scheduled(
        Task(**{"id": "a", "estimate": "5d", "owner": "lab"} | fields),
        calendar={"holidays": [march(5)]},
        calendars={"always": SEVEN_DAYS},
        resource_calendars={"lab": {"week": {"wed": []}}},
    )
    assert schedule.finish == finish


def test_a_shared_task_ends_with_the_last_of_its_people_wherever_an_edit_moves_it():
    def shared(before):
        tasks = task("before", before), task("a", "5d", "before", assignments=["x", "y"])
        return scheduled(*tasks, days_off=[away("x", 1, 2), away("y", 3), away("y", 15, 19)])

    assert span(shared("0d"), "a") == days(1, 9)  # not the 10th: they are not away together
    assert span(shared("2d"), "a") == days(3, 10)
    assert span(shared("6d"), "a") == days(9, 22)
    assert floats(shared("6d")) == {"before": 0, "a": 0}
    assert "last of them" in reasons(shared("2d"), "a") and "starts after" in reasons(shared("2d"), "a")


def test_someone_whose_part_is_done_before_their_days_off_does_not_delay_it():
    def finish(until):
        people = ["x", {"who": "y", "until": until}]
        return scheduled(task("a", "5d", assignments=people), days_off=[away("y", 3, 9)]).finish

    assert (finish("2d"), finish("3d")) == (march(5, 17), march(10, 17))


def test_a_levelling_delay_runs_from_the_working_time_at_which_the_task_could_start():
    def delayed(first, **fields):
        return scheduled(task("a", first), task("b", "1d", "a", levelling_delay="2d"), **fields)

    assert span(delayed("1d"), "b") == days(4, 4)
    assert span(delayed("3d"), "b") == days(8, 8)  # it ends on a Saturday
    assert span(delayed("5d"), "b") == days(10, 10)  # from Monday, not from Friday evening
    assert delayed("5d").path_to() == ["a", "b"]
    assert "levelling delay of 2ed" in reasons(delayed("5d"), "b")


@pytest.mark.parametrize(
    ("fields", "status", "expected"),
    [
        ({"constraint": constraint("start_no_earlier_than", 9)}, None, days(11, 11)),
        ({"after": "a FF"}, None, days(4, 4)),
        ({"constraint": constraint("must_start_on", 9)}, None, days(9, 9)),
        ({"actual_start": march(1)}, None, days(1, 1)),
        ({}, march(2), days(3, 3)),
        ({}, march(10), days(10, 10)),
    ],
)
def test_what_a_levelling_delay_adds_to(fields, status, expected):
    delayed = Task(id="b", estimate="1d", levelling_delay="2d", **fields)
    assert span(scheduled(task("a", "2d"), delayed, status=status), "b") == expected


@pytest.mark.parametrize(
    ("fields", "status", "finish"),
    [
        ({}, None, 10),
        ({"estimate": "6d"}, None, 11),
        ({"estimate": "2d"}, None, 2),  # it no longer reaches the split
        ({"actual_start": march(1)}, march(9), 10),
        ({"actual_start": march(1), "remaining": "4d"}, march(2), 10),
        ({"actual_start": march(1), "remaining": "2d"}, march(9), 10),
        ({"actual_start": march(1), "remaining": "2d"}, None, 10),
        ({"actual_start": march(1), "remaining": "3d", "resume": march(15)}, None, 17),
        ({"actual_start": march(1), "remaining": "3d", "resume": march(15)}, march(9), 17),
        ({"actual_start": march(1), "remaining": "1d", "resume": march(15)}, march(22), 22),
    ],
)
def test_only_the_splits_that_lie_ahead_lengthen_what_is_left(fields, status, finish):
    split = Task(**{"id": "a", "estimate": "5d", "splits": [{"after": "2d", "pause": "3d"}]} | fields)
    assert scheduled(split, status=status).finish == march(finish, 17)


PEOPLE = {
    "resource_calendars": {
        "owl": {"base": "nights"},
        "half": {"week": {"mon": [], "tue": "08:00-12:00", "sat": "09:00-11:00"}},
    },
    "days_off": [away("lab", 2, 4), away("lab", 15, 22), away("half", 9, 12), away("ops", 8, 10)],
}


def staffing(chance):
    names = chance.sample(["owl", "half", "lab", "ops", "anyone"], chance.choice((1, 1, 2, 3)))
    parts = [{"who": name, "until": chance.choice((None, "3h"))} for name in names[1:]]
    split = {"after": chance.choice(("0h", "2h", "9h")), "pause": chance.choice(("3h", "2d"))}
    return {
        "owner": names[0],
        "assignments": [names[0], *parts] if parts else None,
        "levelling_delay": chance.choice((None, None, "5h", "3d")),
        "splits": chance.choice(((), (), (split,))),
    }


def with_fields(original, fields):
    return Task(**original.model_dump(exclude_defaults=True) | fields)


def staffed_case(seed):
    """Every other feature of a plan, with people on its tasks and some summaries scheduled manually."""
    (original, status, pins_hold), chance = random_case(seed), random.Random(seed)
    summaries = {each.parent for each in original.tasks}
    manual = ({}, {}, {"manual": {"start": march(4)}}, {"manual": {"start": march(2), "finish": march(9)}})
    tasks = [
        with_fields(each, chance.choice(manual) if each.id in summaries else staffing(chance))
        for each in original.tasks
    ]
    return plan(*tasks, calendar=OFFICE, calendars=CALENDARS, **PEOPLE), status, pins_hold


def timings(schedule):
    return [schedule.timing(each.id)[1:] for each in schedule.tasks]


@pytest.fixture(params=["node by node", "level by level"])
def seeds(request, monkeypatch):
    narrow = request.param == "node by node"
    monkeypatch.setattr(Sweep, "_is_narrow", lambda sweep: narrow)
    return range(30 * narrow, 30 * narrow + 30)


def walked(whole, status):
    """Each person's work, hour by hour."""
    office, dates = Clock(whole.calendar), {}

    def clock_of(name):
        own = whole.resource_calendars.get(name)
        clock = Clock(
            own.applied_to(whole.calendars.get(own.base, whole.calendar)) if own else whole.calendar
        )
        off, works = [each for each in whole.days_off if each.who == name], clock.works
        clock.works = lambda hour: works(hour) and not any(e.first <= hour.date() <= e.until for e in off)
        return clock

    for each in whole.tasks:
        clocks = {name: clock_of(name) for name in each.people}
        ends = (
            office.add(dates[link.predecessor][link.type == "FS"], hours_of(link.lag)) for link in each.after
        )
        start = max(ends, default=office.as_start(START))
        if each.levelling_delay:
            start = min(c.resumes(start) for c in clocks.values()) + timedelta(
                hours=hours_of(each.levelling_delay)
            )
        start = min(
            c.resumes(max(start, office.as_start(status)) if status else start) for c in clocks.values()
        )
        hours = hours_of(each.estimate)
        hours += sum(hours_of(split.pause) for split in each.splits if hours_of(split.after) < hours)
        parts = dict.fromkeys(clocks, hours) | {
            p.who: hours_of(p.until) for p in each.assignments or () if p.until
        }
        dates[each.id] = start, max(clocks[name].add(start, part) for name, part in parts.items())
    return dates


def chained_plan(seed, links=("FS", "FS", "FS+1d", "SS+3h"), **settings):
    chance, tasks = random.Random(seed), []
    for n in range(8):
        after = [f"t{m} {chance.choice(links)}" for m in chance.sample(range(n), min(n, 2))]
        tasks.append(task(f"t{n}", f"{chance.choice((4, 8, 20))}h", *after, **staffing(chance)))
    return plan(*tasks, calendar=OFFICE, calendars=CALENDARS, **PEOPLE, **settings)


def test_dates_equal_those_of_walking_each_persons_hours(seeds):
    for seed in seeds:
        whole, status = chained_plan(seed), march(9) if seed % 3 == 0 else None
        schedule = schedule_plan(whole, status)
        assert {each.id: span(schedule, each.id) for each in whole.tasks} == walked(whole, status), seed


def finish_after_slip(schedule, node, minutes):
    floors = np.full_like(schedule.durations, -NEVER)
    floors[node] = (schedule.early.start[node] & ~GAP) + (minutes << BITS)
    return schedule.network.walls(schedule.passes.forward(schedule.durations, floors).finish).max()


def test_a_task_can_slip_by_its_float_and_no_more(seeds):
    for seed in seeds[:12]:
        # With SS links across calendars, a late start may lie at the far end of a break, as in any plan.
        schedule = schedule_plan(chained_plan(seed, links=("FS", "FS+1d")))
        starts = schedule.network.task_starts(np.arange(len(schedule.durations)))
        for node, float_days in zip(starts, schedule.total_float_days, strict=True):
            minutes = round(float_days * 480)
            within, beyond = (finish_after_slip(schedule, node, minutes + more) for more in (-1, 1))
            assert minutes >= 0 and within == schedule.finish_wall, seed
            assert beyond > within or node in schedule.network.shared.starts, seed


def test_a_patched_schedule_equals_a_fresh_one(seeds):
    for seed in seeds[:15]:
        (whole, status, pins_hold), chance = staffed_case(seed), random.Random(seed)
        schedule = schedule_plan(whole, status, pins_hold=pins_hold)
        edits = [
            *({key: value} for key, value in staffing(chance).items()),
            *({"estimate": length} for length in ("0h", "7h", "9eh")),
            {"actual_start": march(2), "actual_finish": None},
            {"percent_complete": 100},
            {"constraint": constraint("must_start_on", 9)},
            {"servers": 1},
        ]
        for fields in chance.sample(edits, 4):
            tasks = list(whole.tasks)
            tasks[n] = with_fields(tasks[n := chance.randrange(len(tasks))], fields)
            whole = whole.model_copy(update={"tasks": tuple(tasks)})
            schedule = schedule_plan(whole, status, pins_hold=pins_hold, like=schedule)
            assert timings(schedule) == timings(schedule_plan(whole, status, pins_hold=pins_hold)), (
                seed,
                fields,
            )
        assert all(explain(schedule, each.id).causes for each in schedule.tasks)


def test_risk_runs_and_drag_equal_a_recomputation():
    for seed in range(40):
        whole, status, _ = staffed_case(seed)
        schedule, chance = schedule_plan(whole, status, pins_hold=False), random.Random(seed)
        runs, durations, count = Runs(schedule.network), schedule.durations.copy(), len(schedule.tasks)
        durations[:count] *= [chance.randint(0, 3) for _ in range(count)]
        ran = runs.forward(durations[runs.layout.order, None])
        assert runs.finish_of(ran, None)[0] == Schedule(schedule.passes, durations).finish_wall, seed
        for n, drag in enumerate(drag_days(schedule)):
            durations = schedule.durations.copy()
            durations[n] *= schedule.network.nodes.done[n]
            after = Schedule(schedule.passes, durations).finish_wall
            assert drag * 480 == pytest.approx(schedule.calendar.work_between(after, schedule.finish_wall)), (
                seed
            )


def test_other_lengths_give_the_dates_of_a_plan_with_those_estimates():
    whole = plan(
        task("a", "2d", owner="lab"),
        task("b", "4d", "a", assignments=["lab", "ops"], levelling_delay="1d"),
        **PEOPLE,
    )
    schedule = schedule_plan(whole)
    for minutes in (240, 2400, 6000):
        durations, longer = schedule.durations.copy(), {"estimate": Duration(minutes, "m")}
        durations[1] = minutes
        edited = whole.model_copy(
            update={"tasks": (whole.tasks[0], whole.tasks[1].model_copy(update=longer))}
        )
        assert timings(Schedule(schedule.passes, durations)) == timings(schedule_plan(edited))


def test_with_weekly_updates_work_that_goes_to_plan_keeps_its_dates():
    for seed in range(12):
        whole = chained_plan(seed, updates="weekly")
        planned = schedule_plan(whole)
        for day in range(2, 9):
            today = schedule_plan(whole, march(day))
            assert [span(today, t.id) for t in whole.tasks] == [span(planned, t.id) for t in whole.tasks], (
                seed,
                day,
            )
            assert not today.overdue.any()


@pytest.mark.parametrize(
    "levelled", [lambda each: level(each).schedule, lambda each: within_supply(each, ()).schedule]
)
def test_levelling_keeps_to_peoples_calendars_and_delays(levelled):
    tasks = (
        task("a", "2d", servers=1, actual_start=march(1)),
        task("b", "2d", servers=1, owner="x"),
        task("c", "3d", "b", assignments=["x", "y"], levelling_delay="1d"),
    )
    off = [away("x", 4, 5), away("x", 12), away("y", 15, 16)]
    schedule = levelled(scheduled(*tasks, servers=[{"from": date(2027, 1, 1), "count": 1}], days_off=off))
    assert [span(schedule, name) for name in "abc"] == [days(1, 2), days(3, 8), days(10, 15)]


@pytest.mark.parametrize("fields", [{"to": "2027-02-01"}, {"to": "2028-03-01"}, {"who": ""}])
def test_days_off_run_forward_for_at_most_a_year(fields):
    with pytest.raises(ValueError, match="days_off"):
        Plan(start=START, days_off=[away("lab", 1) | fields])


def test_too_many_different_teams_are_refused(monkeypatch):
    monkeypatch.setattr("npi.model.plan.staffing.MAX_ADDED_CALENDARS", 3)
    tasks = task("a", "1d", assignments=["lab", "ops"]), task("b", "1d", assignments=["lab", "anyone"])
    assert scheduled(tasks[0], **PEOPLE).finish == march(1, 17)
    with pytest.raises(InputError, match="over 3 different calendars"):
        scheduled(*tasks, **PEOPLE)
