"""Random programs go exactly to plan for twelve weeks, and no date moves."""

import random
from datetime import date, datetime, time, timedelta

import pytest

from npi.gating.gates.evaluation import without_evidence
from npi.model.program.program import Program
from npi.readiness.assessment import assess
from npi.readiness.outlook import Outlook, outlook
from tests.readiness.test_countdown import ALL_PASS, Story, march

START, DAYS = date(2027, 3, 1), 12 * 7


def random_tasks(chance, links=("FS", "FS", "FS", "FS+2d", "SS+1d", "FF")):
    tasks = [{"id": "all", "axis": "hardware", "phase": "dvt"}]
    for number in range(chance.randint(8, 14)):
        earlier = chance.sample(range(max(0, number - 3), number), min(number, chance.randint(1, 2)))
        task = {
            "id": f"t{number}",
            "axis": "hardware",
            "phase": "dvt",
            "estimate": chance.choice(["0d", "2d", "3.5d", "5d", "9d", "14d", "20d", "6ed"]),
            "after": [f"t{each} {chance.choice(links)}" for each in earlier],
        }
        if chance.random() < 0.15:
            day = START + timedelta(days=chance.randrange(40))
            task["constraint"] = {"type": "start_no_earlier_than", "date": day.isoformat()}
        tasks.append(
            task | chance.choice([{}, {}, {"calendar": "lab"}]) | ({"parent": "all"} if not number else {})
        )
    return [*tasks, {"id": "last", "phase": "dvt", "estimate": "65d", "after": [tasks[-1]["id"]]}]


def progress_by(planned, task_id, moment):
    start, finish = planned.start_of(task_id), planned.finish_of(task_id)
    known = {"actual_start": start, "actual_finish": finish}
    return {key: when for key, when in known.items() if when <= moment}


@pytest.mark.parametrize("updates", [None, "weekly"])
@pytest.mark.parametrize("seed", range(10))
def test_no_task_or_gate_moves(seed, updates):
    chance = random.Random(seed)
    lab = {"week": {day: ["08:00-16:00"] for day in ("mon", "wed", "thu", "sat")}}
    fields = {"id": "p", "start": START, "phases": ["dvt"], "axes": [{"id": "hardware"}], "updates": updates}
    program = Program.model_validate(fields | {"calendars": {"lab": lab}, "tasks": random_tasks(chance)})
    evaluation, weekday = without_evidence(program), chance.randrange(5)
    found = assess(program, evaluation, START)
    planned = found.schedule
    for today in (START + timedelta(days=number) for number in range(DAYS)):
        morning = datetime.combine(today, time(8))
        if not updates or today.weekday() == weekday:
            done = (t.model_copy(update=progress_by(planned, t.id, morning)) for t in program.tasks[1:])
            program = program.model_copy(update={"tasks": (program.tasks[0], *done)})
        found = assess(program, evaluation, today, like=found)
        for node in (*(task.id for task in program.tasks), "gate:dvt"):
            assert planned.days_between(planned.finish_of(node), found.schedule.finish_of(node)) == 0, (
                today,
                node,
            )
        assert outlook(found, "dvt") == Outlook("on_track"), today


@pytest.mark.parametrize("updates", [None, "weekly"])
@pytest.mark.parametrize("seed", range(6))
def test_a_gate_holds_still_until_its_day_with_servers_and_reports_in_the_evening(seed, updates):
    chance = random.Random(seed)
    tasks = [
        task | {"estimate": f"{chance.randint(2, 12) / 2}d", "servers": chance.choice([0, 8, 16, 24])}
        for task in random_tasks(chance, ("FS", "FS", "SS+1d"))[1:-1]
    ]
    tasks = [{"id": "all"}, *tasks, {"id": "pilot", "phase": "pvt", "estimate": "5d", "after": ["gate:dvt"]}]
    supply = [{"from": START, "count": 16}, {"from": START + timedelta(weeks=3), "count": 24}]
    fields = {"id": "p", "start": START, "phases": ["dvt", "pvt"], "axes": [{"id": "hardware"}]}
    fields |= {"calendar": {"holidays": ["2027-03-10"]}, "updates": updates, "servers": supply * (seed > 1)}
    program = Program.model_validate(fields | {"tasks": tasks})
    evaluation = without_evidence(program)
    found = assess(program, evaluation, START)
    planned = found.with_servers.schedule
    gate_day = planned.finish_of("gate:dvt").date()
    for today in (START + timedelta(days=number) for number in range((gate_day - START).days + 1)):
        for hour in (8, 18):
            if not updates or (hour == 18 and (gate_day - today).days % 7 == 0):
                now = datetime.combine(today, time(hour))
                done = (t.model_copy(update=progress_by(planned, t.id, now)) for t in program.tasks[1:-1])
                program = program.model_copy(update={"tasks": (program.tasks[0], *done, program.tasks[-1])})
            found = assess(program, evaluation, today, like=found)
            for phase in ("dvt", "pvt"):
                dated = found.with_servers.forecast(phase).date
                assert planned.days_between(planned.finish_of(f"gate:{phase}"), dated) == 0, (today, hour)
                assert found.forecast(phase).date <= dated, (today, hour)
                assert outlook(found, phase) == Outlook("on_track"), (today, hour)


@pytest.mark.parametrize("updates", ["", "updates: weekly"])
@pytest.mark.parametrize("seed", range(2))
def test_a_stored_program_with_time_left_a_criterion_and_a_review_holds_still(store, seed, updates):
    chance = random.Random(seed)
    lengths = [chance.randint(9, 13) for _ in range(5)]
    rows = (f"{{id: t{n}, axis: hardware, phase: dvt, estimate: {days}d{f', after: t{n - 1}' * bool(n)}}}"
            for n, days in enumerate(lengths))  # fmt: skip
    criteria = f"[{{id: c, axis: hardware, phase: dvt, after: t4, rule: {ALL_PASS}}}]"
    story = Story(store, f"{updates}\ntasks: [{', '.join(rows)}]\ncriteria: {criteria}", review="20d")
    planned, recorded = story.now(1).schedule, {}
    for day in range(2, DAYS + 1):
        moment = march(day, 8, 30)
        if moment.date() == planned.start_of("signoff:ads:dvt").date():
            story.report((march(day, 8), "pp"))
        for name in (f"t{n}" for n in range(5) if not updates or day % 7 == 1):
            if (known := progress_by(planned, name, moment.replace(tzinfo=None))) != recorded.get(name, {}):
                left = planned.days_between(moment.date(), planned.finish_of(name))
                stated = {"remaining": f"{left}d"} if left > 0 else {}
                story.edit(moment, name, **{key: when.isoformat() for key, when in known.items()}, **stated)
                recorded[name] = known
        if day % 3 == seed:
            assert story.now(moment).forecast("dvt").date == planned.finish_of("gate:dvt"), day
