"""`assess(like=...)` gives what a fresh assessment gives, and compiles or runs a pass only if it must."""

import gc
import random
import re
import weakref
from collections import Counter
from dataclasses import fields, replace
from datetime import timedelta
from functools import partial
from typing import get_args

import numpy as np
import pytest

from npi.gating.gates.evaluation import without_evidence
from npi.gating.gates.time_left import StatedDays
from npi.model.diagnostics import InputError, NpiError
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import Constraint, ConstraintType, Task
from npi.model.program.criteria import Verdict
from npi.model.program.program import Program
from npi.readiness.assessment import assess
from npi.schedule.cpm import schedule as scheduling
from npi.schedule.cpm.sweep import Sweep
from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.level import level
from npi.schedule.network import compiler, outline
from tests.readiness.assessed import RULE, gated
from tests.schedule.random_plans import START, random_case

PROGRAMS, EDITS = 60, 10
PROGRESS = ("actual_start", "actual_finish", "remaining", "percent_complete")


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()
    for owner, name in ((scheduling, "compile_plan"), (Sweep, "run")):
        real = getattr(owner, name)

        def counted(*args, name=name, real=real, **keys):
            counts[name] += 1
            return real(*args, **keys)

        monkeypatch.setattr(owner, name, counted)
    return counts


def random_program(seed, chance):
    """Tasks in `dvt` feed its criterion and gate. The rest have no phase, and one follows a criterion."""
    plan, status, pins_hold = random_case(seed)
    names = [task.id for task in plan.tasks]
    tasks = [
        task.model_copy(
            update={
                "phase": chance.choice((None, "dvt", "pvt")),
                "axis": chance.choice((None, "hw")),
                "servers": chance.choice((0, 0, 2)),
            }
        )
        for task in plan.tasks
    ]
    tasks += [
        Task(id="unused", estimate="1d", active=False),
        Task(id="follow-up", estimate="2d", after="criterion:pvt", phase=chance.choice((None, "dvt"))),
    ]
    criteria = [
        {"id": phase, "phase": phase, "axis": "hw", "rule": RULE, "after": chance.sample(names, 1)}
        | chance.choice(({}, {"rework": "3d", "rerun": "2ed"}))
        for phase in ("dvt", "pvt")
    ]
    settings = {
        "id": "p",
        "tasks": tasks,
        "phases": ["dvt", "pvt"],
        "axes": [{"id": "hw"}],
        "product_groups": [{"id": "ads", "review": "2d"}],
        "criteria": criteria,
        "servers": [{"from": START, "count": 3}],
    }
    return Program.model_validate(dict(plan) | settings), status, pins_hold


def with_task(program, number, **changes):
    tasks = list(program.tasks)
    tasks[number] = tasks[number].model_copy(update=changes)
    return program.model_copy(update={"tasks": tuple(tasks)})


def edit(chance, program, evaluation, status):
    """A new program, evaluation and status date, and the most work that the change may cost."""
    number = chance.randrange(len(program.tasks))
    task, day = program.tasks[number], START + timedelta(chance.randint(-3, 16))
    length = Duration(chance.choice((0, 3, 8, 20)), "h", chance.random() < 0.3)
    unstarted = dict.fromkeys(PROGRESS)
    is_summary = any(each.parent == task.id for each in program.tasks)
    dated = "compile" if is_summary else "patch"
    changes, cost = chance.choice(
        (
            ({"notes": str(day), "owner": "lab", "name": "New", "range": (length, length)}, "nothing"),
            ({"servers": chance.randint(0, 3)}, "nothing"),
            ({"estimate": length}, "patch"),
            ({"remaining": length}, "patch"),
            ({"percent_complete": chance.choice((None, 40, 100))}, "patch"),
            (unstarted, "patch"),
            (unstarted | {"actual_start": day}, "patch"),
            (unstarted | {"actual_finish": day}, "patch"),
            (unstarted | {"actual_start": day, "actual_finish": day + timedelta(2)}, "patch"),
            ({"deadline": day}, dated),
            ({"constraint": None, "manual": None}, dated),
            ({"after": task.after[1:]}, "compile"),
            ({"calendar": chance.choice((None, "factory"))}, "compile"),
            ({"phase": None}, "compile"),
            ("verdict", "patch"),
            ("sign-off", "patch"),
            ("viewer", "nothing"),
            ("day", "compile"),
            ("hours", "compile"),
        )
    )
    if changes == "verdict":
        verdict = Verdict(state=chance.choice(("met", "failed", "stale", "missing")), summary="")
        evaluation = replace(
            evaluation, verdicts=evaluation.verdicts | {chance.choice(("dvt", "pvt")): verdict}
        )
    elif changes == "sign-off":
        first, *others = evaluation.gates
        signoffs = tuple(replace(each, state=chance.choice(("approved", "stale"))) for each in first.signoffs)
        evaluation = replace(evaluation, gates=(replace(first, signoffs=signoffs), *others))
    elif changes == "viewer":
        program = program.model_copy(update={"viewers": (str(day),)})
    elif changes == "hours":
        program = program.model_copy(update={"minutes_per_day": chance.choice((420, 600))})
    elif changes == "day":
        status = day
    else:
        program = with_task(program, number, **changes)
    return program, evaluation, status, cost


def answers(assessment):
    schedule, network = assessment.schedule, assessment.schedule.network
    names = [task.id for task in schedule.tasks]
    return {
        "plan": assessment.graph.plan.tasks,
        "open": (assessment.graph.open_tasks, assessment.graph.unestimated),
        "arrays": [
            getattr(part, field.name).tolist()
            for part in (network.nodes, network.edges)
            for field in fields(part)
        ],
        "timings": [schedule.timing(name) for name in names],
        "paths": [schedule.path_to(name) for name in (None, *names)],
        "driving": schedule.driving.declared.tolist(),
        "warnings": schedule.warnings,
        "forecasts": [assessment.forecast(phase) for phase in ("dvt", "pvt")],
        "supply": check_supply(schedule),
        "needs": {pool: rows.tolist() for pool, rows in network.server_needs.items()},
    }


def test_a_chain_of_patched_assessments_equals_fresh_ones(calls):
    costs = Counter()
    for seed in range(PROGRAMS):
        chance = random.Random(seed)
        program, status, pins_hold = random_program(seed, chance)
        evaluation = without_evidence(program)
        like = assess(program, evaluation, status, pins_hold=pins_hold)
        before = answers(like)
        for step in range(EDITS):
            program, evaluation, status, allowed = edit(chance, program, evaluation, status)
            calls.clear()
            patched = assess(program, evaluation, status, pins_hold=pins_hold, like=like)
            cost = "compile" if calls["compile_plan"] else "patch" if calls["run"] else "nothing"
            assert allowed == "compile" or cost in (allowed, "nothing"), (seed, step)
            costs[cost] += 1
            fresh = answers(assess(program, evaluation, status, pins_hold=pins_hold))
            assert answers(patched) == fresh, (seed, step)
            assert answers(like) == before, (seed, step)
            like, before = patched, fresh
    assert costs["patch"] > 150 and costs["nothing"] > 100 and costs["compile"] > 50


def restructured(chance, program):
    """It may close a cycle, or leave a link to a task that has gone."""
    tasks, number = list(program.tasks), chance.randrange(len(program.tasks))
    task, other = tasks[number], chance.choice(tasks)
    lag = chance.choice((Duration(0), Duration(2), Duration(-5, "h", True), Duration(50, "%")))
    link = Link(other.id, chance.choice(("FS", "FS", "SS", "FF", "SF")), lag)
    changes = {
        "link": {"after": (*task.after, link)},
        "unlink": {"after": task.after[:-1]},
        "indent": {"parent": other.id if tasks.index(other) < number else None},
        "switch": {"active": not task.active},
        "place": {"phase": chance.choice((None, "dvt", "pvt")), "axis": chance.choice((None, "hw"))},
    }
    kind = chance.choice((*changes, "link", "add", "remove", "remove", "reorder"))
    if kind == "add":
        added = task.model_copy(update={"id": f"new-{chance.random()}", "after": (link,), "servers": 1})
        tasks.insert(chance.randint(0, len(tasks)), added)
    elif kind == "remove":
        del tasks[number]
    elif kind == "reorder":
        tasks.insert(chance.randrange(len(tasks)), tasks.pop(number))
    else:
        tasks[number] = task.model_copy(update=changes[kind])
    return kind, program.model_copy(update={"tasks": tuple(tasks)})


def test_changed_links_and_added_removed_or_moved_tasks_give_the_fresh_answer_or_error():
    outcomes = Counter()
    for seed in range(25):
        chance = random.Random(seed)
        program, status, pins_hold = random_program(seed, chance)
        evaluation = without_evidence(program)
        like = assess(program, evaluation, status, pins_hold=pins_hold)
        for step in range(EDITS):
            kind, program = restructured(chance, like.program)
            status = chance.choice((*[status] * 8, None, START + timedelta(9)))
            attempt = partial(assess, program, evaluation, status, pins_hold=pins_hold)
            try:
                fresh = attempt()
            except NpiError as error:
                with pytest.raises(type(error)) as raised:
                    attempt(like=like)
                assert str(raised.value) == str(error), (seed, step)
                outcomes[type(error).__name__] += 1
            else:
                like = attempt(like=like)
                assert answers(like) == answers(fresh), (seed, step)
                outcomes[kind] += 1
    assert len(outcomes) == 10 and min(outcomes.values()) >= 3, outcomes


def staffed(chance, program):
    """With time that counts down, and people who are away."""
    people = ("lab", "fab", "ops", None)
    away = [
        {"who": who, "from": START + timedelta(n), "to": START + timedelta(3 * n)}
        for n, who in enumerate(people[:3])
    ]
    tasks = [task.model_copy(update={"owner": chance.choice(people)}) for task in program.tasks]
    settings = {"updates": chance.choice((None, "weekly")), "days_off": chance.choice(((), away, away))}
    return Program.model_validate(dict(program) | settings | {"tasks": tasks})


def recast(chance, program):
    shared = Task(id="t", assignments=[{"who": "lab"}, {"who": "fab"}]).assignments
    changes = (
        {"owner": chance.choice(("lab", "fab", "ops", "new"))},
        {"assignments": chance.choice((None, shared))},
        {"levelling_delay": Duration(2, "d", True)},
        {"constraint": Constraint(type=chance.choice(get_args(ConstraintType)), date=START + timedelta(12))},
    )
    return with_task(program, chance.randrange(len(program.tasks)), **chance.choice(changes))


def test_any_mix_of_edits_gives_the_fresh_answer_with_servers_people_and_time_that_counts_down():
    outcomes = Counter()
    for seed in range(16):
        chance = random.Random(seed)
        program, _, _ = random_program(seed, chance)
        program, status = staffed(chance, program), START + timedelta(chance.randint(2, 12))
        days = {task.id: START + timedelta(chance.randint(0, 9)) for task in program.tasks[::2]}
        evaluation = replace(without_evidence(program), stated=StatedDays(days))
        like = assess(program, evaluation, status)
        for step in range(EDITS):
            program = like.program
            for change in chance.choices(("cell", "structure", "people"), k=chance.randint(1, 2)):
                if change == "cell":
                    program, evaluation, *_ = edit(chance, program, evaluation, status)
                else:
                    program = (
                        recast(chance, program) if change == "people" else restructured(chance, program)[1]
                    )
            try:
                fresh = assess(program, evaluation, status)
            except NpiError as error:
                with pytest.raises(type(error), match=re.escape(str(error))):
                    assess(program, evaluation, status, like=like)
                outcomes[type(error).__name__] += 1
                continue
            like = assess(program, evaluation, status, like=like)
            assert answers(like) == answers(fresh), (seed, step)
            if fresh.with_servers is not fresh:
                assert answers(like.with_servers) == answers(fresh.with_servers), (seed, step)
            outcomes["waits for servers" if fresh.with_servers is not fresh else "has enough"] += 1
    assert len(outcomes) == 4 and min(outcomes.values()) >= 3, outcomes


def test_a_new_task_is_compiled_without_reading_the_others(monkeypatch):
    like = gated(*({"id": f"t{n}", "estimate": f"{n + 1}d", "after": ["ramp"]} for n in range(40)))
    program = like.program.model_copy(update={"tasks": (Task(id="new", estimate="1d"), *like.program.tasks)})
    read, limits_of, read_outline = [], compiler.limits_of, outline.read_outline
    monkeypatch.setattr(compiler, "limits_of", lambda *given: read.append(given[0]) or limits_of(*given))
    monkeypatch.setattr(outline, "read_outline", lambda *given: read.extend(given[1]) or read_outline(*given))
    assess(program, like.evaluation, None, like=like)
    assert [task.id for task in read if task.is_task] == ["new", "new"]


def test_unestimated_reasons_are_those_of_the_nodes_with_float_to_that_one():
    found = 0
    for seed in range(40):
        program, status, pins_hold = random_program(seed, random.Random(seed))
        failed = dict.fromkeys(("dvt", "pvt"), Verdict(state="failed", summary=""))
        evaluation = replace(without_evidence(program), verdicts=failed)
        assessment = assess(program, evaluation, status, pins_hold=pins_hold)
        schedule, unestimated = assessment.schedule, assessment.graph.unestimated
        for task in schedule.tasks:
            leads = np.isfinite(schedule.float_days_to(task.id))
            expected = tuple(why for node, why in unestimated.items() if leads[schedule.position(node)])
            assert assessment.unestimated_reasons(task.id) == expected, (seed, task.id)
            found += len(expected)
    assert found > 100


@pytest.mark.parametrize("change", [{"notes": "x"}, {"estimate": Duration(9)}])
def test_the_result_does_not_keep_the_earlier_assessment_alive(change):
    like = gated()
    answers(like)
    patched = assess(with_task(like.program, 0, **change), like.evaluation, None, like=like)
    parts = (like, like.graph, like.graph.plan, like.program, like.schedule, like.schedule.network)
    references = [weakref.ref(part) for part in parts]
    del like, parts
    gc.collect()
    assert [each() for each in references] == [None] * len(references)
    assert patched.forecast("dvt")


def test_a_levelled_or_unrelated_assessment_may_be_given_too():
    crowd = [{"id": name, "estimate": "9d", "servers": 1, "phase": "dvt"} for name in "ab"]
    fresh = gated(*crowd, servers=[{"from": START, "count": 1}])
    levelled = replace(fresh, schedule=level(fresh.schedule).schedule)
    assert levelled.schedule.finish > fresh.schedule.finish
    for like in (levelled, gated()):
        assert answers(assess(fresh.program, fresh.evaluation, None, like=like)) == answers(fresh)


@pytest.mark.parametrize(
    ("change", "error"),
    [({"after": (Link("ramp"),)}, "in a circle"), ({"estimate": Duration(1e9)}, "outside the years")],
)
def test_an_edit_that_cannot_be_scheduled_is_refused_as_it_is_afresh(change, error):
    like = gated()
    with pytest.raises(InputError, match=error):
        assess(with_task(like.program, 0, **change), like.evaluation, None, like=like)
