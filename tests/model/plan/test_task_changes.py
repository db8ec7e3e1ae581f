"""Finding what an edit changed, and checking only that."""

import random

import pytest

from npi.model.nodes.task_index import index_tasks
from npi.model.plan.links import Link
from npi.model.plan.task_changes import changed_positions
from npi.model.plan.tasks import Task
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program import references
from npi.model.program.program import Program
from tests.readiness.assessed import RULE

TASKS = tuple(Task(id=f"t{n}", estimate="1d") for n in range(12))


def rearranged(chance, tasks, **choices):
    """With a few tasks added, removed, moved, or given one of those values."""
    tasks = list(tasks)
    for _ in range(chance.randint(1, 2)):
        number, place = chance.randrange(len(tasks)), chance.randrange(len(tasks))
        match chance.choice(["add", "remove", "move", *choices]):
            case "add":
                tasks.insert(place, tasks[number].model_copy(update={"id": f"new-{chance.random()}"}))
            case "remove":
                del tasks[number]
            case "move":
                tasks.insert(place, tasks.pop(number))
            case key:
                tasks[number] = tasks[number].model_copy(update={key: chance.choice(choices[key])})
    return tuple(tasks)


def test_removing_and_inserting_the_changed_positions_gives_the_new_list():
    for seed in range(500):
        new = rearranged(random.Random(seed), TASKS, notes=["x"])
        removed, inserted = changed_positions(TASKS, new)
        made = [task for number, task in enumerate(TASKS) if number not in removed]
        for number in inserted:
            made.insert(number, new[number])
        assert list(map(id, made)) == list(map(id, new)), seed
        assert len(removed) <= 2 and len(inserted) <= 2, seed


@pytest.mark.parametrize(("old", "new"), [((), TASKS), (TASKS, ()), ((), ())])
def test_either_list_may_be_empty(old, new):
    assert changed_positions(old, new) == ([*range(len(old))], [*range(len(new))])


def test_a_patched_index_equals_a_fresh_one():
    choices = {
        "parent": [None, "t0", "t1", "t2"],
        "phase": [None, "dvt", "pvt"],
        "axis": [None, "hw"],
        "active": [True, False],
        "percent_complete": [None, 100],
    }
    for seed in range(60):
        chance, index = random.Random(seed), index_tasks(TASKS)
        for step in range(25):
            index = index_tasks(rearranged(chance, index.tasks, **choices), index)
            fresh = index_tasks(index.tasks)
            assert index == fresh and list(index.work) == list(fresh.work), (seed, step)
            for cell in fresh.work:
                assert index.links_from_work(cell, "") == fresh.links_from_work(cell, ""), (seed, step)


@pytest.mark.parametrize("count", [12, 1200])
def test_what_is_taken_over_from_an_earlier_version_equals_what_is_read_afresh(count):
    def answers(tasks):
        lookups = [(name in tasks, tasks.positions.get(name), tasks.children(name)) for name in asked]
        found = tasks.called("x"), tasks.waiting_for({"t3"}), tasks.waiting_for({"t3", "t4"})
        return list(tasks.positions.items()), len(tasks.positions), tasks.numbered, lookups, found

    choices = {"parent": [None, "t0", "t1"], "name": ["X", "y"], "after": [(Link("t3"),), (Link("t4"),), ()]}
    first = tuple(Task(id=f"t{n}") for n in range(count))
    for seed in range(2 + 400 // count):
        chance, tasks = random.Random(seed), TasksById(first)
        for step in range(25):
            asked = [*tasks.ids[:: count // 12], "absent"]
            before = answers(tasks)
            later = tasks.for_tasks(rearranged(chance, tasks.tasks, **choices))
            assert answers(later) == answers(TasksById(later.tasks)), (seed, step)
            assert answers(tasks) == before, (seed, step)
            tasks = later


def test_checking_the_changed_tasks_finds_what_checking_all_finds():
    tasks = [*TASKS, Task(id="last", estimate="1d", after="t1", parent="t2")]
    criteria = [{"id": "c", "phase": "dvt", "rule": RULE, "after": ["t3"]}]
    old = Program(id="p", start="2027-03-01", phases=["dvt"], tasks=tasks, criteria=criteria)
    choices = {
        "after": [(Link(name),) for name in ("t4", "gate:dvt", "absent")],
        "parent": ["t5", "absent"],
        "phase": ["dvt", "absent"],
        "id": ["t6", "gate:x", "renamed"],
    }
    codes = set()
    for seed in range(400):
        new = old.model_copy(update={"tasks": rearranged(random.Random(seed), old.tasks, **choices)})
        faults = references.new_reference_faults(old, new)
        assert faults == references.reference_faults(new), seed
        codes |= {fault.diagnostic.code for fault in faults} or {"none"}
    assert codes == {"none", "unknown-link", "unknown-parent", "unknown-phase", "duplicate-id", "reserved-id"}
